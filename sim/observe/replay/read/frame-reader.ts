import { distinct, entryOf, groupedBy } from "../../../kernel/collections.ts";
import { counted } from "../../../kernel/wording.ts";
import type {
  BrokerFrame,
  FaultSpan,
  Frame,
  GroupFrame,
  InstanceFrame,
  MemberFrame,
  MetadataLogFrame,
  NodeFrame,
  PartitionFrame,
  ProducerFrame,
  QuorumFrame,
  RecordFrame,
  ReplicaFiles,
  ReplicaFrame,
  Route,
  SessionFrame,
  TopicFrame,
} from "../format/frame.ts";
import { LOG, type Moment, type Recording, SENDS, SESSION } from "../format/recording.ts";
import type { Row } from "../format/samples.ts";
import { keyOf, type Track, type Tracks } from "../format/tracks.ts";
import type {
  AbortedTransaction,
  BlockingFrame,
  MarkerFrame,
  TransactionFrame,
} from "../format/transactions.ts";
import { readMetadataRecords } from "./read-metadata.ts";
import { hasProcess, readFiles, readPartition } from "./read-partition.ts";
import { readAborted, readTail } from "./read-records.ts";
import { partitionsOfTopic } from "./read-topic.ts";
import { readOutput, readTransactions } from "./read-transactions.ts";
import { readAckedPerSecond, readBatches, readThrottles } from "./read-workload.ts";

/** Clients ping three times in each timeout, and a ping may take a moment to be passed on. */
const SILENT_AFTER = 0.45;
const RECENT_METADATA_RECORDS = 5;
const NO_LOAD = { leaders: 0, replicas: 0, outOfSync: 0 };

/** Reads one frame from a recording. Each part is computed when it is first asked for. */
export class FrameReader implements Frame, Moment {
  readonly faults: readonly FaultSpan[];
  private readonly parts = new Map<string, unknown>();

  constructor(
    readonly recording: Recording,
    readonly atMs: number,
    readonly row: Row,
    allFaults: readonly FaultSpan[],
    durationMs: number,
  ) {
    this.faults = allFaults.filter(
      ({ startMs, endMs }) => startMs <= atMs && (atMs < endMs || (endMs === durationMs && startMs < endMs)),
    );
  }

  get brokers(): BrokerFrame[] {
    return this.once("brokers", () => this.named("broker").map((name) => this.broker(name)));
  }

  get producers(): ProducerFrame[] {
    return this.once("producers", () =>
      distinct(this.named("producer").map((node) => this.at("fleet", node) ?? node)).map((name) =>
        this.producer(name),
      ),
    );
  }

  get topics(): TopicFrame[] {
    return this.once("topics", () =>
      this.all("topic").map(([name, topic]) => ({
        name,
        partitions: partitionsOfTopic(name, topic),
        omitted: topic.omitted,
      })),
    );
  }

  get partitions(): string[] {
    return this.once("partitions", () => {
      // flatMap takes ten times as long, and the page asks on every frame.
      const names: string[] = [];
      for (const { partitions } of this.topics) names.push(...partitions);
      return names;
    });
  }

  get nodes(): NodeFrame[] {
    return [
      ...this.brokers,
      ...this.quorums.flatMap(({ nodes }) => nodes),
      ...this.producers.flatMap((producer) => [producer, ...producer.instances]),
      ...this.groups.flatMap(({ members }) => members),
    ];
  }

  get quorums(): QuorumFrame[] {
    return this.once("quorums", () =>
      this.all("quorum").map(([cluster, quorum]) => {
        const own = (names: string[]) => names.filter((name) => this.at("node", name)?.cluster === cluster);
        const brokers = own(this.named("broker"));
        const separate = own([...this.named("zookeeper"), ...this.named("controller")]);
        const nodes = [
          ...brokers.filter((name) => this.at("node", name)?.roles.includes("controller")),
          ...separate,
        ];
        const sessions = brokers.flatMap((name) => this.session(name) ?? []);
        const log = quorum.mode === "kraft" ? this.metadataLog(cluster, [...separate, ...brokers]) : null;
        return { cluster, ...quorum, nodes: nodes.map((name) => this.basics(name)), sessions, log };
      }),
    );
  }

  get groups(): GroupFrame[] {
    return this.once("groups", () => {
      const consumers = groupedBy(this.named("consumer"), (name) => this.at("node", name)?.group);
      const rosters = groupedBy(
        this.all("roster").map(([, member]) => member),
        ({ group }) => group,
      );
      return this.all("group").map(([name, group]) => {
        const members = (consumers.get(name) ?? []).map((member) => this.member(member, name));
        const readsCommitted = this.at("readsCommitted", name) ?? false;
        const heldBy = readsCommitted
          ? members.flatMap(({ partitions }) => partitions.flatMap((owned) => owned.heldBy ?? []))
          : [];
        return {
          name,
          ...group,
          isMirror: Boolean(this.at("mirror", name)),
          client: this.at("client", keyOf("group", name)),
          throttles: readThrottles(this, name, this.at("mirror", name) ? undefined : ["consumer_byte_rate"]),
          lag: this.row.read(keyOf("lag", name)) ?? 0,
          members,
          readsCommitted,
          heldBy: heldBy.sort((a, b) => a.sinceMs - b.sinceMs),
          output: readOutput(this, name),
          roster: rosters.get(name) ?? [],
          lagOf: (partition) => this.row.read(keyOf("lag", name, partition)) ?? 0,
          committed: (partition) => this.offset(keyOf("committed", name, partition)),
        };
      });
    });
  }

  get reassignments(): Frame["reassignments"] {
    return this.all("reassignment").map(([, report]) => report);
  }

  get transactions(): TransactionFrame[] {
    return this.once("transactions", () => readTransactions(this));
  }

  node(name: string): NodeFrame | null {
    const node = this.at("node", name);
    if (node?.kind === "broker") return this.broker(name);
    const fleet = this.at("fleet", name);
    if (fleet) return this.producer(fleet).instances.find((each) => each.name === name) ?? null;
    if (this.at("producer", name)) return this.producer(name);
    if (node?.group) return this.member(name, node.group);
    return node && this.basics(name);
  }

  partition(name: string): PartitionFrame | null {
    return this.once(keyOf("partition", name), () => readPartition(this, name));
  }

  replicasOn(broker: string): ReplicaFrame[] {
    return this.partitions
      .filter((name) => this.at("partition", name)?.assigned.includes(broker))
      .flatMap((name) => this.partition(name)?.replicas.filter((replica) => replica.broker === broker) ?? []);
  }

  records(partition: string, broker: string, limit: number): RecordFrame[] {
    return readTail(this, partition, broker, limit).records;
  }

  markers(partition: string, broker: string, limit: number): MarkerFrame[] {
    return readTail(this, partition, broker, limit).markers;
  }

  aborted(partition: string, broker: string): AbortedTransaction[] {
    return readAborted(this, partition, broker);
  }

  files(partition: string, broker: string): ReplicaFiles | null {
    return readFiles(this, partition, broker);
  }

  isCut(one: string, other: string): boolean {
    return this.faults.some(
      ({ do: action, nodes, from }) =>
        action === "cut" &&
        ((nodes.includes(one) && from.includes(other)) || (nodes.includes(other) && from.includes(one))),
    );
  }

  private basics(name: string, stale: (string | false | null)[] = []): NodeFrame {
    const { kind = "broker", roles = [kind], cluster = "", rack = null } = this.at("node", name) ?? {};
    const process = this.at("process", name) ?? "stopped";
    const faults = this.faults.filter(({ nodes }) => nodes.includes(name));
    const beliefs = hasProcess(process) ? stale.filter((belief) => typeof belief === "string") : [];
    return {
      name,
      kind,
      roles,
      release: this.at("release", name),
      cluster,
      rack,
      process,
      faults,
      stale: beliefs,
    };
  }

  private broker(name: string): BrokerFrame {
    return this.once(this.keyOf("broker", name), () => this.readBroker(name));
  }

  private readBroker(name: string): BrokerFrame {
    const { id = -1, cluster = "" } = this.at("node", name) ?? {};
    const isActive = this.at("quorum", cluster)?.controller === name;
    const controller = this.at("claimsControl", name) ? (isActive ? "active" : "deposed") : null;
    const leads = this.at("falseLeads", name);
    const basics = this.basics(name, [
      leads && `thinks it leads ${leads.count > 1 ? counted(leads.count, "partition") : leads.first}`,
      controller === "deposed" && "thinks it is the controller",
    ]);
    const registered = this.at("registered", name) ?? false;
    return { ...basics, id, controller, registered, ...(this.at("load", name) ?? NO_LOAD) };
  }

  private metadataLog(cluster: string, nodes: readonly string[]): MetadataLogFrame {
    const ends = nodes.map((node) => ({ node, endOffset: this.offset(keyOf("metadata", node)) ?? 0 }));
    const recent = readMetadataRecords(this.recording.histories, cluster, this.atMs, RECENT_METADATA_RECORDS);
    return { highWatermark: this.at("metadataHighWatermark", cluster) ?? 0, recent, ends };
  }

  private session(node: string): SessionFrame | null {
    const session = this.at("session", node);
    if (!session) return null;
    const { server, timeoutMs } = session;
    if (session.state !== "open") return { node, state: session.state, server: null, timeoutMs, leftMs: 0 };
    const read = (column: number) => this.row.read(this.keyOf("session", node), column) ?? -1;
    // No session can expire while the ensemble has no leader.
    if (read(SESSION.expiresMs) < 0) return { node, state: "live", server, timeoutMs, leftMs: timeoutMs };
    const state = this.atMs - read(SESSION.heardMs) > SILENT_AFTER * timeoutMs ? "silent" : "live";
    const leftMs = Math.max(0, Math.min(timeoutMs, read(SESSION.expiresMs) - this.atMs));
    return { node, state, server, timeoutMs, leftMs };
  }

  private producer(name: string): ProducerFrame {
    return this.once(keyOf("producer", name), () => this.readProducer(name));
  }

  /** A fleet can have thousands of instances, so the routes of each are read only when they are asked for. */
  private instance(name: string, producer: string, topics: readonly string[]): InstanceFrame {
    const routes = () => this.once(keyOf("routes", name), () => this.routes(name, topics));
    return {
      ...this.basics(name),
      producer,
      get routes() {
        return routes();
      },
    };
  }

  private readProducer(name: string): ProducerFrame {
    const { acks = "all", topics = [], codec = "none", nodes = [name] } = this.at("producer", name) ?? {};
    const count = (column: number) => this.row.read(keyOf("sends", name), column) ?? 0;
    const instances = nodes.length > 1 ? nodes.map((node) => this.instance(node, name, topics)) : [];
    const running = instances.filter(({ process }) => process === "running");
    const typical = (running.find(({ faults }) => faults.length === 0) ?? running[0])?.name ?? nodes[0];
    const routes = this.routes(typical, topics);
    const basics = this.basics(typical, [misrouted("sends", "to", routes)]);
    const [acked, failed] = [count(SENDS.acked), count(SENDS.failed)];
    return {
      ...basics,
      name,
      rack: instances.every(({ rack }) => rack === basics.rack) ? basics.rack : null,
      faults: basics.faults.filter((fault) => instances.every(({ faults }) => faults.includes(fault))),
      instances,
      batches: readBatches(this, name, codec),
      throttles: readThrottles(this, name, ["producer_byte_rate"]),
      client: this.at("client", keyOf("producer", name)),
      acks,
      topics,
      ackedPerSecond: readAckedPerSecond(this, name),
      acked,
      failed,
      pending: Math.max(0, count(SENDS.sent) - acked - failed),
      routes,
    };
  }

  private member(name: string, group: string): MemberFrame {
    const belief = this.at("member", name);
    const isUp = hasProcess(this.at("process", name));
    const readsCommitted = this.at("readsCommitted", group);
    const partitions = (isUp ? (belief?.partitions ?? []) : []).map((partition) => {
      const position = this.offset(this.keyOf("position", name, partition));
      const unread = position === null ? 0 : Math.max(0, this.highWatermark(partition) - position);
      const heldBy = unread > 0 && readsCommitted ? this.blockingAt(partition, position ?? 0) : null;
      return { ...this.route(name, partition), position, unread, heldBy };
    });
    const { generation = 0, state = "" } = this.at("group", group) ?? {};
    // A ZooKeeper consumer, or a Connect task, knows no generation.
    const isLeftBehind =
      belief?.phase === "stable" &&
      belief.generation >= 0 &&
      state === "Stable" &&
      belief.generation < generation;
    let activity: MemberFrame["activity"] = partitions.length > 0 ? "consuming" : "idle";
    if (belief?.phase !== "stable") activity = "rebalancing";
    const basics = this.basics(name, [
      isLeftBehind && `thinks it is in generation ${belief.generation}`,
      misrouted("reads", "from", partitions),
    ]);
    const output = this.at("output", group);
    const copies = this.routes(name, output ? [output.topic] : (this.at("mirror", group) ?? []));
    return { ...basics, group, activity: isUp ? activity : "down", partitions, copies };
  }

  /** The open transaction that a read_committed reader at this position has reached. */
  private blockingAt(partition: string, position: number): BlockingFrame | null {
    const blocking = this.partition(partition)?.blocking;
    return blocking?.isLong && position >= blocking.firstOffset ? blocking : null;
  }

  private routes(client: string, topics: readonly string[]): Route[] {
    return topics.flatMap((topic) =>
      partitionsOfTopic(topic, this.at("topic", topic)).map((name) => this.route(client, name)),
    );
  }

  private route(client: string, partition: string): Route {
    const own = this.at("belief", this.keyOf(client, partition));
    const broker = own ? own.leader : this.leaderByTopic(client, partition);
    return {
      partition,
      broker,
      stale: broker !== null && broker !== this.at("partition", partition)?.leader,
    };
  }

  private leaderByTopic(client: string, partition: string): string | null {
    const dash = partition.lastIndexOf("-");
    const key = this.at("topicBelief", this.keyOf(client, partition.slice(0, dash)));
    return key === null ? null : (this.at("leaders", key)?.[Number(partition.slice(dash + 1))] ?? null);
  }

  private highWatermark(partition: string): number {
    const leader = this.at("partition", partition)?.leader;
    if (!leader || !hasProcess(this.at("process", leader)))
      return this.partition(partition)?.highWatermark ?? 0;
    return this.row.read(this.keyOf("log", leader, partition), LOG.highWatermark) ?? 0;
  }

  private offset(gauge: string): number | null {
    const offset = this.row.read(gauge) ?? -1;
    return offset < 0 ? null : offset;
  }

  private named(kind: NodeFrame["kind"]): string[] {
    const byKind = this.once("kinds", () => groupedBy(this.all("node"), ([, node]) => node.kind));
    return (byKind.get(kind) ?? []).map(([name]) => name);
  }

  private keyOf(...names: string[]): string {
    return this.recording.histories.keyCache.of(...names);
  }

  private at<T extends Track>(track: T, key: string): Tracks[T] | null {
    return this.recording.histories.at(track, key, this.atMs);
  }

  private all<T extends Track>(track: T): [string, Tracks[T]][] {
    return this.recording.histories.allAt(track, this.atMs);
  }

  private once<T>(part: string, read: () => T): T {
    return entryOf(this.parts, part, read) as T;
  }
}

function misrouted(verb: string, preposition: string, routes: readonly Route[]): string | null {
  const stale = routes.filter((route) => route.stale);
  if (stale.length === 0) return null;
  const what = stale.length > 1 ? counted(stale.length, "partition") : stale[0].partition;
  return `${verb} ${what} ${preposition} ${stale.length > 1 ? "old leaders" : "the old leader"}`;
}

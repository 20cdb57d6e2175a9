// What each client that counts has done with each partition, and what it should have done.

import { entryOf } from "../../kernel/collections.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { Observer } from "../../observe/observer.ts";
import { senderOf } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { GroupPlan } from "../../scenario/plan/cluster-plan.ts";
import { type Clients, clientsOf, type SparedClients, sparedClientsOf, topicOf } from "./clients.ts";
import type { Promises } from "./promises.ts";
import { commitDelayMs } from "./timeouts.ts";

/** One thing that one client has to keep doing on one partition. It is the same object from one look to the next. */
export interface Duty {
  readonly harm: "stalled" | "offline" | "behind" | "uncommitted";
  readonly topic: string;
  readonly client: string;
  /** A healthy client does what is due within this time. */
  readonly withinUs: number;
}

/** `done` is how far it has come, and `due` how far it should come. An excused client was struck by a fault, and may stop. */
export type Visit = (duty: Duty, done: number, due: number, isExcused: boolean) => void;

const SLACK_US = 3 * SECOND;
/** A producer that has sent nothing to a partition for this long no longer waits for it. */
const IDLE_US = 60 * SECOND;

interface ReaderDuties {
  offline: Duty;
  behind: Duty;
  uncommitted: Duty;
}

export class Duties {
  readonly #clients: Clients;
  /** How long a healthy transaction stays open in each topic. */
  readonly #openUs = new Map<string, number>();
  #spared: { events: number; clients: SparedClients; ackedEarly: ReadonlySet<string> } | null = null;
  // Each of these is null where nothing is promised. Each process of a producer has streams, and so duties, of its own.
  readonly #ofStreams = new Map<object, { writes: Duty; ends: Duty } | null>();
  readonly #ofReaders = new Map<object, ReaderDuties | null>();
  readonly #firstWrites = new Map<string, Duty>();

  constructor(
    private readonly observer: Observer,
    private readonly promised: Promises,
  ) {
    this.#clients = clientsOf(observer);
    for (const { prefix, topics, transaction } of this.#clients.producers.values()) {
      for (const { name } of transaction ? topics : [])
        this.#openUs.set(
          prefix + name,
          Math.max(transaction?.everyUs ?? 0, this.#openUs.get(prefix + name) ?? 0),
        );
    }
  }

  /** Visits every duty that holds at present. */
  forEach(visit: Visit): void {
    const { nowUs, topology } = this.observer.clusterView;
    const { clients, ackedEarly } = this.#sparedNow();
    this.#visitStreams(clients, visit);
    this.#visitSilentProducers(clients, visit);
    const spared = new Set(clients.groups.map(({ name }) => name));
    for (const group of this.#clients.groups) {
      const isExcused = !spared.has(group.name);
      // What a struck pipeline repeats or misses shows only once it is at work again.
      const isAwaited = group.output && topology.nodesOf(group.name).some((node) => topology.isUp(node));
      if (group.startUs <= nowUs && (!isExcused || isAwaited))
        this.#visitGroup(group, isExcused, ackedEarly, visit);
    }
  }

  /** Only an action or a new node changes who is spared. */
  #sparedNow() {
    const { eventIndex, topology } = this.observer.clusterView;
    const events = eventIndex.count("action") + topology.nodes.size;
    if (this.#spared?.events === events) return this.#spared;
    const clients = sparedClientsOf(this.observer);
    // With acks=all a high watermark that stands still stops the writes, and that is the harm to count.
    const withoutAcksAll = [...clients.producers.values()].filter(({ config }) => config.acks !== -1);
    const ackedEarly = new Set(
      withoutAcksAll.flatMap(({ prefix, topics }) => topics.map(({ name }) => prefix + name)),
    );
    this.#spared = { events, clients, ackedEarly };
    return this.#spared;
  }

  #visitStreams({ producers, struck }: SparedClients, visit: Visit): void {
    const { observer } = this;
    const { nowUs } = observer.clusterView;
    for (const { stream, acked, failed, rerouted, transactions } of observer.records.streamAudits.values()) {
      const { producer: client, count } = stream;
      const producer = producers.get(client);
      if (!producer || struck.has(senderOf(stream)) || count === 0) continue;
      const duties = entryOf(this.#ofStreams, stream, () => {
        const topic = topicOf(stream.tp);
        const withinUs = SLACK_US + producer.config["linger.ms"] * MS;
        const duty = (us: number): Duty => ({ harm: "stalled", topic, client, withinUs: us });
        const ends = duty(withinUs + (producer.transaction?.everyUs ?? 0));
        return this.promised.of(topic).writable ? { writes: duty(withinUs), ends } : null;
      });
      if (duties === null) continue;
      const isWaiting =
        Math.max(acked.end, failed.end, rerouted.end) < count ||
        nowUs - stream.timestampUs(count - 1) < IDLE_US;
      visit(duties.writes, acked.end, isWaiting ? count : acked.end, false);
      // An acknowledgement promises nothing until the record's transaction has ended.
      if (transactions && producer.transaction) visit(duties.ends, transactions.end, acked.end, false);
    }
  }

  /** A producer that waits for metadata has sent nothing to any partition yet. */
  #visitSilentProducers({ producers }: SparedClients, visit: Visit): void {
    const { observer } = this;
    const { nowUs, topology } = observer.clusterView;
    for (const { name: client, rate, startUs, prefix, topics } of producers.values()) {
      const { acked, failed, rejected } = observer.records.countersOf(client);
      if (startUs > nowUs || acked + failed + rejected > 0) continue;
      const topic = prefix + topics[0].name;
      const hasWork = topology.isPipeline(client) ? observer.groups.processedCount(client) > 0 : rate > 0;
      if (!hasWork || !this.promised.of(topic).writable) continue;
      const duty = entryOf(
        this.#firstWrites,
        client,
        (): Duty => ({
          harm: "stalled",
          topic,
          client,
          withinUs: SLACK_US,
        }),
      );
      visit(duty, 0, 1, false);
    }
  }

  #visitGroup(group: GroupPlan, isExcused: boolean, ackedEarly: ReadonlySet<string>, visit: Visit): void {
    const { observer } = this;
    const { commit } = group;
    for (const progress of observer.groups.progress(group.name)) {
      const { tp, nextOffset, processedEnd, committed, origin } = progress;
      const duties = entryOf(this.#ofReaders, progress, () => this.#readerDuties(group, tp));
      if (duties === null || !observer.stored(tp)) continue;
      const log = observer.clusterView.logs.liveLeader(tp);
      visit(duties.offline, Number(log !== null), 1, isExcused);
      // A consumer commits no position that it cannot validate with a leader, whatever its coordinator does.
      if (!log) continue;
      const readable = ackedEarly.has(duties.behind.topic) ? log.endOffset : log.highWatermark;
      visit(duties.behind, nextOffset, readable, isExcused);
      // Nobody need commit a marker's offset. An abort takes a group back, and what it had processed is still due.
      const due = Math.min(processedEnd, commit === "in-transaction" ? log.endOffset : nextOffset);
      if (commit !== "never") visit(duties.uncommitted, Math.max(committed, origin, 0), due, isExcused);
    }
  }

  #readerDuties(group: GroupPlan, tp: TopicPartition): ReaderDuties | null {
    const { name: client, config, processingTimeUs } = group;
    const topic = topicOf(tp);
    if (!this.promised.of(topic, client).readable) return null;
    const readUs = SLACK_US + config["fetch.max.wait.ms"] * MS + 2 * processingTimeUs;
    const duty = (harm: Duty["harm"], moreUs: number): Duty => ({
      harm,
      topic,
      client,
      withinUs: readUs + moreUs,
    });
    return {
      offline: duty("offline", 0),
      behind: duty("behind", this.#openUs.get(topic) ?? 0),
      uncommitted: duty("uncommitted", commitDelayMs(group) * MS),
    };
  }
}

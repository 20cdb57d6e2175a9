// Turns the observer's facts into a replay's histories and samples. Like the observer, it never acts on the
// run.

import type { Clock } from "../../../kernel/clock.ts";
import type { StateFact, View } from "../../../protocol/facts/index.ts";
import type { Plan } from "../../../scenario/plan/plan.ts";
import type { Observer } from "../../observer.ts";
import type { NotableEvent } from "../../view/notable-event.ts";
import { keyOf } from "../format/tracks.ts";
import { FaultRecorder } from "./fault-recorder.ts";
import { Gauges } from "./gauges.ts";
import { GroupRecorder } from "./group-recorder.ts";
import { HistoryWriter } from "./history-writer.ts";
import { LogRecorder } from "./log-recorder.ts";
import { PartitionRecorder } from "./partition-recorder.ts";
import { QuorumRecorder } from "./quorum-recorder.ts";
import { ReassignmentRecorder } from "./reassignment-recorder.ts";
import { TransactionRecorder } from "./transaction-recorder.ts";

const EVENT_SAMPLE_BUDGET_BYTES = 8_000_000;

export class ReplayWriter {
  readonly historyWriter: HistoryWriter;
  readonly gauges: Gauges;
  readonly logs: LogRecorder;
  readonly reassignments: ReassignmentRecorder;
  private readonly partitions: PartitionRecorder;
  private readonly quorums: QuorumRecorder;
  private readonly faults: FaultRecorder;
  private readonly groups: GroupRecorder;
  private readonly transactions: TransactionRecorder;
  /** The brokers that were last written as registered. */
  private readonly registrations = new Set<string>();
  private eventBytesLeft = 0;

  constructor(
    plan: Plan,
    private readonly clock: Clock,
    private readonly observer: Observer,
    showsRecords: boolean,
  ) {
    const historyWriter = new HistoryWriter(clock);
    this.historyWriter = historyWriter;
    this.partitions = new PartitionRecorder(historyWriter, observer.clusterView);
    const { recorded } = this.partitions;
    this.quorums = new QuorumRecorder(historyWriter, observer.clusterView.topology, (name) =>
      this.partitions.hasRoomFor(name),
    );
    this.faults = new FaultRecorder(historyWriter, plan, observer.clusterView.topology);
    this.groups = new GroupRecorder(historyWriter, observer);
    this.reassignments = new ReassignmentRecorder(historyWriter, observer);
    this.logs = new LogRecorder(historyWriter, observer, recorded, showsRecords);
    this.gauges = new Gauges(observer, recorded);
    this.transactions = new TransactionRecorder(
      historyWriter,
      observer.clusterView,
      this.gauges.transactions,
    );
    for (const { prefix, producers, groups } of plan.clusters) {
      for (const [kind, clients] of Object.entries({ producer: producers, group: groups })) {
        for (const { name, client } of clients)
          historyWriter.set("client", keyOf(kind, name), { label: client.label, isChosen: client.isChosen });
      }
      for (const { name, mirror } of groups) {
        if (mirror)
          historyWriter.set(
            "mirror",
            name,
            [...mirror.topics.values()].map((topic) => mirror.target + topic),
          );
      }
      for (const { name, topics, config } of producers) {
        const acks = (["all", "0", "1"] as const)[config.acks + 1];
        const nodes = observer.clusterView.topology.nodesOf(name);
        historyWriter.set("producer", name, {
          acks,
          topics: topics.map((topic) => prefix + topic.name),
          codec: config["compression.type"],
          nodes,
        });
        if (nodes.length > 1) for (const node of nodes) historyWriter.set("fleet", node, name);
      }
    }
  }

  event(event: NotableEvent): void {
    this.faults.observe(event);
    this.logs.observe(event);
    this.transactions.observe(event);
    this.reassignments.observe(event);
    if (event.type === "action" && event.do === "add-group") this.groups.added();
    if (event.type === "metadata-version-changed") {
      const { prefix } = this.observer.clusterView.topology.clusterOf(event.node).plan;
      this.historyWriter.amend("quorum", prefix, { metadataVersion: event.to });
    }
    this.clock.afterInstant(this.flush);
    if (this.eventBytesLeft > 0) this.clock.afterInstant(this.sampleEvent);
  }

  state(fact: StateFact): void {
    const { historyWriter } = this;
    this.partitions.observe(fact);
    this.quorums.observe(fact);
    this.groups.observe(fact);
    this.clock.afterInstant(this.flush);
    switch (fact.type) {
      case "node": {
        const { node, roles, id, rack, group } = fact;
        const cluster = this.observer.clusterView.topology.clusterOf(node).plan.prefix;
        historyWriter.set("node", node, { kind: roles[0], roles, id, rack, group, cluster });
        break;
      }
      case "release-installed":
        historyWriter.set("release", fact.node, fact.release);
        break;
      case "process":
        historyWriter.set("process", fact.node, fact.state);
        if (!this.observer.clusterView.topology.isUp(fact.node)) historyWriter.set("member", fact.node, null);
        break;
      case "member": {
        const { node, phase, generation, partitions } = fact;
        historyWriter.set("member", node, {
          phase,
          generation,
          partitions: partitions.map(({ name }) => name),
        });
        break;
      }
      case "metadata-log":
        this.gauges.state(keyOf("metadata", fact.node), fact.endOffset);
        break;
      case "segments":
        this.logs.list(fact);
        break;
    }
  }

  view(view: View): void {
    this.gauges.expose(view);
  }

  /** From here on, offsets and counts are also sampled at the moment of each notable event. */
  sampleAtEvents(): void {
    this.eventBytesLeft = EVENT_SAMPLE_BUDGET_BYTES;
  }

  sample(): void {
    this.flush();
    this.logs.flush();
    this.gauges.sample(this.historyWriter.nowMs);
    this.transactions.flush();
  }

  private readonly flush = (): void => {
    this.partitions.flush();
    this.groups.flush();
    this.writeRegistrations();
  };

  private writeRegistrations(): void {
    const { registered } = this.observer.clusterView;
    const { historyWriter, registrations: known } = this;
    for (const broker of registered)
      if (!known.has(broker) && known.add(broker)) historyWriter.set("registered", broker, true);
    for (const broker of known)
      if (!registered.has(broker) && known.delete(broker)) historyWriter.set("registered", broker, null);
  }

  private readonly sampleEvent = (): void => {
    this.logs.flush();
    this.reassignments.flush();
    this.gauges.sample(this.historyWriter.nowMs, false);
    this.transactions.flush();
    this.eventBytesLeft -= this.gauges.sampleWriter.rowBytes;
  };
}

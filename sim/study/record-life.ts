// One record's life, from its key's hash to its last read or its loss. The run is repeated to watch it.

import { Simulation } from "../cluster/simulation.ts";
import { entryOf } from "../kernel/collections.ts";
import { MS } from "../kernel/time.ts";
import { counted, figure, listed } from "../kernel/wording.ts";
import type { StreamAudit } from "../observe/audit/records/stream-audit.ts";
import { producerPlan } from "../observe/explain/events/data.ts";
import type { RecordId, RecordPlace } from "../observe/replay/format/frame.ts";
import { batchesIn } from "../observe/replay/record/describe-message.ts";
import { batchAt, batchesFrom } from "../observe/replay/record/log-recorder.ts";
import type { NotableEvent } from "../observe/view/notable-event.ts";
import type { LogView } from "../protocol/facts/data.ts";
import type { MetadataResponse, ProduceResponse } from "../protocol/messages/data.ts";
import type { Request } from "../protocol/messages/index.ts";
import { type RecordBatch, type RecordStream, senderOf } from "../protocol/records.ts";
import type { Severity, Verdict } from "../report/report.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import type { Transmission } from "../world/network.ts";
import { captureMessagesOf, stepOnce } from "./close-up.ts";
import { idOf, inputOf, outputsOf, type StreamRecord } from "./record-copies.ts";
import { hashOf, LearntMetadata, type RecordHash, tellPartitioning } from "./record-partitioning.ts";
import { type FoundRecord, recordAt } from "./record-place.ts";
import { type RecordCommit, type RecordRead, RecordReaders } from "./record-readers.ts";
import { TransactionTrace } from "./record-transaction.ts";

export interface LifeStep {
  atMs: number;
  title: string;
  detail: string;
  severity: Severity | "info";
}

/** A replica has appended the record or, if `isHeld` is false, has dropped it. */
export interface RecordCopy {
  atMs: number;
  broker: string;
  offset: number;
  isHeld: boolean;
}

export interface RecordLife extends FoundRecord {
  key: string | null;
  /** Null for a tombstone. A record that a rate generated has only a size, so its value is undefined. */
  value: string | null | undefined;
  hash: RecordHash | null;
  copies: RecordCopy[];
  reads: RecordRead[];
  commits: RecordCommit[];
  steps: LifeStep[];
  fate: Verdict;
  /** For a pipeline's record, the one that it was made from. */
  input: RecordId | null;
  /** The records that pipelines have made of it. */
  outputs: RecordId[];
}

const MAX_STEPS = 100;

/** Null if the run has no such record. */
export function traceRecord(plan: Plan, wanted: RecordId | RecordPlace): RecordLife | null {
  // A record that was read from a frame has an offset too, so only a broker marks a place.
  const found = "broker" in wanted ? recordAt(plan, wanted) : { record: wanted, note: null };
  const life = found && new Trace(plan, found.record).follow();
  return found && life && { ...found, ...life };
}

class Trace {
  private readonly simulation: Simulation;
  private readonly steps: LifeStep[] = [];
  private stream: RecordStream | undefined;
  /** For each replica, how far its log has been searched, and the offsets at which it holds the record. */
  private readonly replicas = new Map<string, { searched: number; offsets: number[] }>();
  private transaction: TransactionTrace | undefined;
  private readonly copies: RecordCopy[] = [];
  private readonly readers = new RecordReaders((...step) => this.tell(...step));
  /** By client. */
  private readonly metadata = new Map<string, LearntMetadata>();
  private readonly groups: string[];
  private sends = 0;
  private lookedMs = 0;
  private outcome: "acknowledged" | "failed" | null = null;
  private isCommitted = false;
  private removedBy: "retention" | "compaction" | null = null;

  constructor(
    private readonly plan: Plan,
    private readonly record: RecordId,
  ) {
    this.groups = plan.clusters.flatMap(({ groups }) => groups.map(({ name }) => name));
    this.simulation = new Simulation(plan, {
      received: (consumer, batches) => {
        if (batches.some(this.isIn))
          this.readers.reads.push({ atMs: this.simulation.world.clock.now / MS, consumer });
      },
      event: (event) => this.hear(event),
      processed: (...processed) => this.process(...processed),
    });
    captureMessagesOf(this.simulation).listener = (transmission, request) =>
      this.overhear(transmission, request);
  }

  follow(): Omit<RecordLife, keyof FoundRecord> | null {
    const { simulation, record } = this;
    const { clock } = simulation.world;
    while (clock.now < this.plan.durationUs) this.look(stepOnce(simulation) / MS);
    simulation.finish();
    if (!this.stream || this.stream.count <= record.index) return null;
    const { observer } = simulation;
    const own = { stream: this.stream, index: record.index };
    const input = observer.clusterView.topology.isPipeline(own.stream.producer) ? inputOf(own) : null;
    const outputs = outputsOf(own, observer);
    this.tellOutputs(outputs);
    const { stream, index } = own;
    const sentUs = stream.timestampUs(index);
    const producer = producerPlan(record.producer, observer.clusterView);
    const counts = this.metadata.get(senderOf(stream))?.partitionCounts(stream.tp.topic, sentUs);
    const hash = hashOf(stream, index, producer, counts ?? []);
    const birth: LifeStep = {
      atMs: sentUs / MS,
      title: `${record.producer} calls send()`,
      detail: tellPartitioning(stream, index, producer, hash),
      severity: "info",
    };
    return {
      key: stream.key(index),
      value: stream.value(index),
      hash,
      copies: this.copies,
      reads: this.readers.reads,
      commits: this.readers.commits,
      steps: [birth, ...this.steps].sort((a, b) => a.atMs - b.atMs),
      fate: this.fate(stream),
      input: input && idOf(input),
      outputs: outputs.map(idOf),
    };
  }

  private tell(
    title: string,
    detail = "",
    severity: LifeStep["severity"] = "info",
    atMs = this.simulation.world.clock.now / MS,
  ): void {
    if (this.steps.length < MAX_STEPS) this.steps.push({ atMs, title, detail, severity });
  }

  /** Each of a producer's instances has a stream of its own. The producer's name stands for the first. */
  private isStream(stream: RecordStream): boolean {
    const { producer, partition } = this.record;
    if (this.stream) return stream === this.stream;
    return stream.tp.name === partition && (senderOf(stream) === producer || stream.producer === producer);
  }

  private tellOutputs(outputs: readonly StreamRecord[]): void {
    const { records } = this.simulation.observer;
    const writers = new Set<string>();
    for (const { stream, index } of outputs) {
      const again = writers.has(stream.producer);
      writers.add(stream.producer);
      const mishaps = [
        records.lostRecords(stream).has(index) && "That record is acknowledged, and later lost.",
        records.abortedRecords(stream).has(index) && "That record's transaction is aborted.",
        records.streamAudits.get(stream)?.failed.has(index) && "That send fails.",
      ];
      const mishap = mishaps.find(Boolean) || "";
      this.tell(
        `${senderOf(stream)} sends its output${again ? " again" : ""} to ${stream.tp.name}`,
        mishap,
        again || mishap ? "warning" : "info",
        stream.timestampUs(index) / MS,
      );
    }
  }

  private isIn = ({ stream, first, count }: RecordBatch): boolean =>
    stream !== null &&
    first <= this.record.index &&
    this.record.index < first + count &&
    this.isStream(stream);

  private offsetIn({ baseOffset, first }: RecordBatch): number {
    return baseOffset + this.record.index - first;
  }

  private overhear({ from, to, message }: Transmission, request: Request): (() => void) | null {
    const batch = batchesIn(message, request).find(this.isIn);
    if (batch && request.api === "Produce") {
      const again = this.sends++ > 0;
      if (batch.merged)
        this.tell(
          "Held for the next step of a skipped stretch",
          'Its batch stands for many, so the times below are up to a second late. Set "exact": true to see its own.',
        );
      this.tell(
        `Sent${again ? " again" : ""} to ${to}`,
        `In a batch of ${counted(batch.count, "record")}${request.writer ? `, in the transaction of ${request.writer.transactionalId}, producer epoch ${request.writer.producerEpoch}` : ""}.`,
        again ? "warning" : "info",
      );
    } else if (batch && request.api === "Fetch" && request.params.replicaId < 0) {
      return () => this.tell(`Fetched by ${to}`, `From ${from}.`);
    } else if (request.api === "Metadata" && message !== request) {
      const { image } = message as MetadataResponse;
      return () =>
        entryOf(this.metadata, to, () => new LearntMetadata()).learn(image, this.simulation.world.clock.now);
    } else if (request.api === "Produce" && message !== request) {
      const error = (message as ProduceResponse).results[request.batches.findIndex(this.isIn)]?.error;
      if (error && error !== "NONE") return () => this.tell(`${from} answers ${error}`, "", "warning");
    }
    return null;
  }

  private hear(event: NotableEvent): void {
    if (event.type !== "log-truncated" || event.partition !== this.record.partition) return;
    const replica = this.replicas.get(event.node);
    if (!replica) return;
    const dropped = replica.offsets.filter((offset) => offset >= event.to);
    replica.searched = Math.min(replica.searched, event.to);
    replica.offsets = replica.offsets.filter((offset) => offset < event.to);
    if (dropped.length === 0) return;
    for (const offset of dropped)
      this.copies.push({ atMs: event.atMs, broker: event.node, offset, isHeld: false });
    const why = {
      diverged: "The leader's log does not have it.",
      "high-watermark": "It was above this replica's high watermark.",
      "out-of-range": "This replica's log lay outside the leader's.",
      "power-loss": "It was only in the page cache when the power went.",
      wiped: "The disk was wiped.",
    };
    this.tell(`Dropped by ${event.node}`, why[event.reason], "bad");
  }

  private process(group: string, batch: RecordBatch, firstUs: number, gapUs: number): void {
    if (!this.isIn(batch)) return;
    const atMs = (firstUs + gapUs * (this.record.index - batch.first)) / MS;
    this.readers.processed(group, atMs);
  }

  /** After each instant's events. */
  private look(atMs: number): void {
    this.lookedMs = atMs;
    const { records, clusterView } = this.simulation.observer;
    if (!this.stream)
      for (const stream of records.streamAudits.keys()) if (this.isStream(stream)) this.stream = stream;
    const { stream } = this;
    const { index, producer } = this.record;
    if (!stream || stream.count <= index) return;
    for (const [broker, disk] of clusterView.logs.disks) {
      const log = disk.get(stream.tp);
      if (log) this.search(broker, log, atMs);
    }
    const streamAudit = this.outcome === null ? records.streamAudits.get(stream) : undefined;
    if (streamAudit?.acked.has(index)) {
      this.outcome = "acknowledged";
      const held = this.holders();
      this.tell(
        `Acknowledged to ${producer}`,
        held.length > 0 ? `It is on ${listed(held)}.` : "It is on no broker.",
        "info",
        atMs,
      );
    } else if (streamAudit?.failed.has(index)) {
      this.outcome = "failed";
      this.tell(`${producer} gives up on it`, "", "bad", atMs);
    }
    this.transaction ??= new TransactionTrace(
      records.streamAudits.get(stream) as StreamAudit,
      index,
      clusterView,
      (title, detail, severity) => this.tell(title, detail, severity, this.lookedMs),
    );
    const [log, offset] = this.placeInBestLog(stream);
    this.transaction.look(log, offset);
    if (offset !== undefined)
      this.readers.look(this.simulation.observer.groups, this.groups, stream.tp, offset, atMs);
  }

  private placeInBestLog({ tp }: RecordStream): [log: LogView, offset: number | undefined] {
    const { logs } = this.simulation.observer.clusterView;
    const log = logs.best(tp);
    const holder = [...this.replicas].find(([broker]) => logs.disks.get(broker)?.get(tp) === log);
    return [log, holder?.[1].offsets[0]];
  }

  private search(broker: string, log: LogView, atMs: number): void {
    const replica = this.replicas.get(broker) ?? { searched: 0, offsets: [] };
    this.replicas.set(broker, replica);
    for (const batch of log.endOffset > replica.searched ? batchesFrom(log, replica.searched) : []) {
      const offset = this.offsetIn(batch);
      if (!this.isIn(batch) || offset < replica.searched) continue;
      const detail = `At offset ${figure(offset)}, in leader epoch ${batch.leaderEpoch}.`;
      this.copies.push({ atMs, broker, offset, isHeld: true });
      if (replica.offsets.push(offset) > 1) this.tell(`Appended again on ${broker}`, detail, "warning", atMs);
      else this.tell(`Appended on ${broker}`, detail, "info", atMs);
    }
    replica.searched = log.endOffset;
    const [offset = Infinity] = replica.offsets;
    if (offset < log.startOffset || (offset < log.endOffset && !batchAt(log, offset))) {
      replica.offsets.shift();
      this.copies.push({ atMs, broker, offset, isHeld: false });
      this.removedBy = offset < log.startOffset ? "retention" : "compaction";
      const why = {
        retention: "Retention has removed its segment.",
        compaction: "Compaction has removed it.",
      };
      this.tell(`Deleted on ${broker}`, why[this.removedBy], "info", atMs);
    } else if (offset < log.highWatermark && !this.isCommitted) {
      this.isCommitted = true;
      // "Committed" would be taken for its transaction's commit.
      const isStable = offset < log.lastStableOffset;
      this.tell(
        isStable ? "Committed" : "Replicated",
        `The high watermark on ${broker} passes it, so ${isStable ? "" : "read_uncommitted "}consumers may read it.`,
        "info",
        atMs,
      );
    }
  }

  private holders(): string[] {
    return [...this.replicas].flatMap(([broker, { offsets }]) => (offsets.length > 0 ? broker : []));
  }

  private fate(stream: RecordStream): Verdict {
    const { records, clusterView } = this.simulation.observer;
    const copies = clusterView.logs.best(stream.tp).batches.filter(this.isIn).length;
    if (records.lostRecords(stream).has(this.record.index))
      return { severity: "bad", text: "It was acknowledged, and then lost." };
    const inTransaction = this.transaction?.fate(...this.placeInBestLog(stream), [...this.readers.groups]);
    if (inTransaction) return inTransaction;
    if (this.outcome === "failed") {
      return {
        severity: "warning",
        text:
          copies > 0
            ? "It was reported as failed, and yet it is in the log."
            : "It failed, and the application was told.",
      };
    }
    if (this.outcome === null)
      return { severity: "warning", text: "It was still waiting when the run ended." };
    if (copies > 1)
      return { severity: "warning", text: `It was acknowledged, and is in the log ${copies} times.` };
    const held = this.holders();
    const end =
      held.length > 0
        ? `is on ${listed(held)} at the end`
        : this.removedBy
          ? `later removed by ${this.removedBy}`
          : "was still on its way at the end";
    const isCommitted = records.streamAudits.get(stream)?.copies.visible.has(this.record.index);
    return {
      severity: "ok",
      text: `It was ${isCommitted ? "committed in a transaction" : "acknowledged"}, and ${end}.`,
    };
  }
}

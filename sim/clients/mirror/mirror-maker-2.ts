import { Queue } from "../../kernel/queue.ts";
import { spawn, type Task, wait } from "../../kernel/task.ts";
import { SECOND } from "../../kernel/time.ts";
import type { SendError } from "../../protocol/errors.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import { NO_EPOCH, type RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Release } from "../../protocol/versions/index.ts";
import type { Program } from "../../world/supervisor.ts";
import { Admin } from "../admin/admin.ts";
import { Consumer, type ConsumerListener } from "../consumer/consumer.ts";
import type { ConsumerSetup } from "../consumer/membership.ts";
import { KafkaClient } from "../kafka-client.ts";
import { type Destination, Forwarder } from "../producer/forwarder.ts";
import { translateOffsets } from "./checkpoints.ts";
import type { MirrorSettings } from "./mirror-settings.ts";
import { OffsetStore } from "./offset-store.ts";
import { LatestOffsetSync, OffsetSyncs, type OffsetTranslator } from "./offset-syncs.ts";
import { TaskAssignment } from "./task-assignment.ts";

/** `offset.flush.timeout.ms`: how long a stopping task waits for what it has sent. */
const LAST_FLUSH_US = 5 * SECOND;
/** `refresh.topics.interval.seconds`: how often the connector compares the two clusters' partitions. */
export const REFRESH_TOPICS_US = 600 * SECOND;

export interface ConnectorSettings extends MirrorSettings {
  checkpointIntervalUs: number;
  offsetLagMax: number;
  /** Each group of the source whose offsets it translates, and the group in the target that gets them. */
  failovers: readonly { from: string; to: string }[];
  targetRelease: Release;
}

/** The progress of copying one partition. */
interface MirroredPartition {
  readonly from: TopicPartition;
  /** The records that are sent and not yet completed, oldest first. `first` is the number of the first copy. */
  readonly runs: Queue<{ first: number; originals: RecordBatch }>;
  /** The source's offset after the last record that is completed. */
  completed: number | null;
}

/** MirrorMaker 2: a Connect task that copies partition to partition, and a second that translates groups' offsets. */
export class MirrorMaker2 implements Program, ConsumerListener {
  private readonly consumer: Consumer;
  private readonly forwarder: Forwarder;
  private readonly targetClient: KafkaClient;
  /** Connect keeps these in the target cluster. */
  private readonly ownOffsets: OffsetStore;
  /** The key is the partition in the target cluster. */
  private readonly mirroredPartitions = new Map<TopicPartition, MirroredPartition>();
  /** The partition count that it last requested for each topic in the target cluster. */
  private readonly partitionCounts = new Map<string, number>();
  private admin: Admin | null = null;
  private isEnding = false;
  private hasFailed = false;
  private readonly poll = () => this.isEnding || this.consumer.poll(this.setup.config["max.poll.records"]);

  /** `syncs` stands for the offset-syncs topic, and so outlives the process. */
  constructor(
    private readonly context: ClientContext,
    private readonly setup: ConsumerSetup,
    private readonly destination: Destination,
    private readonly settings: ConnectorSettings,
    private readonly syncs: Map<TopicPartition, OffsetTranslator>,
  ) {
    const listener = { metadataUpdated() {}, connectionChanged() {} };
    this.targetClient = new KafkaClient(
      destination.context,
      setup.config,
      "adminclient-1",
      destination.bootstrap,
      [],
      listener,
    );
    this.ownOffsets = this.storeInTarget(setup.group);
    this.consumer = new Consumer(
      context,
      setup,
      (member) => new TaskAssignment(member, this.ownOffsets),
      this,
    );
    this.forwarder = new Forwarder(destination, "original", {
      sent: (originals, topic) => {
        context.probe.groups.processed(setup.group, originals, context.process.now, 0);
        this.sent(originals, topic);
      },
      completed: (copies, baseOffset, error) => this.completed(copies, baseOffset, error),
    });
    this.consumer.exposeToObserver(this.forwarder);
    context.process.every(settings.commitIntervalUs, () => spawn(this.commit()));
    context.process.every(REFRESH_TOPICS_US, () => this.assigned());
    if (destination.context.rules.mirrorSyncsGroupOffsets)
      for (const { from, to } of settings.failovers) spawn(this.checkpoints(from, to));
    this.poll();
  }

  shutDown(): void {
    this.end("stopped");
  }

  received(batches: readonly RecordBatch[]): void {
    this.forwarder.forward(batches, this.poll);
  }

  /** Adds partitions to the target's topics to match the source. Kafka refuses this for topics that already match, and while too few brokers are up. */
  assigned(): void {
    const { consumer, destination, settings } = this;
    for (const [source, topic] of destination.topics) {
      const total = consumer.client.partitionsOf(source).length;
      if (total === this.partitionCounts.get(topic)) continue;
      this.partitionCounts.set(topic, total);
      this.admin ??= new Admin(destination.context, destination.bootstrap, settings.targetRelease);
      this.admin.perform({ do: "add-partitions", topic, total }, (error) => {
        const isShort = this.forwarder.producer.client.partitionsOf(topic).length < total;
        if (error !== null && isShort) this.partitionCounts.delete(topic);
      });
    }
  }

  *revoked(): Task {}

  failed(exception: string): void {
    this.end(exception);
  }

  private sent(originals: RecordBatch, topic: string): void {
    const to = this.destination.context.catalog.partition(topic, originals.tp.partition);
    const mirrored = this.mirroredPartitions.get(to) ?? {
      from: originals.tp,
      runs: new Queue(),
      completed: null,
    };
    this.mirroredPartitions.set(to, mirrored);
    mirrored.runs.push({ first: this.forwarder.producer.copies.sentTo(to) - originals.count, originals });
  }

  private completed(copies: RecordBatch, baseOffset: number, error: SendError): void {
    if (error !== "NONE" && this.settings.abortOnSendFailure) {
      this.hasFailed = true;
      this.end(`a send failed with ${error}`);
    }
    if (this.hasFailed) return;
    const mirrored = this.mirroredPartitions.get(copies.tp) as MirroredPartition;
    // A batch of copies may span several runs, and may end inside one.
    const end = copies.first + copies.count;
    for (let run = mirrored.runs.peek(); run && run.first < end; run = mirrored.runs.peek()) {
      const { first, originals } = run;
      const from = Math.max(first, copies.first);
      const to = Math.min(first + originals.count, end);
      if (baseOffset >= 0 && to > from) {
        this.syncsOf(mirrored.from).copied(
          originals.baseOffset + from - first,
          baseOffset + from - copies.first,
          to - from,
        );
      }
      mirrored.completed = originals.baseOffset + to - first;
      if (to < first + originals.count) return;
      mirrored.runs.shift();
    }
  }

  /** Commits as far as the target has acknowledged, without a flush. */
  private *commit(): Task {
    const offsets = [...this.mirroredPartitions.values()].flatMap(({ from: tp, completed: offset }) =>
      offset === null ? [] : { tp, offset, leaderEpoch: NO_EPOCH },
    );
    for (const syncs of this.syncs.values()) syncs.syncLatest?.();
    if (offsets.length > 0) yield* this.ownOffsets.commit(offsets);
  }

  private checkpoints(from: string, to: string): Task {
    const { context, setup, consumer, destination } = this;
    return translateOffsets(context, {
      intervalUs: this.settings.checkpointIntervalUs,
      upstream: new OffsetStore({ context, client: consumer.client, setup: { ...setup, group: from } }),
      downstream: this.storeInTarget(to),
      partitions: () => consumer.assigned,
      translate: ({ tp, offset: original }) => {
        const offset = this.syncsOf(tp).translate(original);
        const topic = destination.topics.get(tp.topic) as string;
        const copy = destination.context.catalog.partition(topic, tp.partition);
        return offset === null ? null : { tp: copy, offset, leaderEpoch: NO_EPOCH };
      },
    });
  }

  private end(reason: string): void {
    if (this.isEnding) return;
    this.isEnding = true;
    spawn(this.commitAndExit(reason));
  }

  private *commitAndExit(reason: string): Task {
    const { process } = this.context;
    yield* this.consumer.close();
    yield* wait((done) => {
      process.after(LAST_FLUSH_US, done);
      this.forwarder.flush(done);
    });
    yield* this.commit();
    process.exit(reason);
  }

  private storeInTarget(group: string): OffsetStore {
    const { destination, targetClient: client, setup } = this;
    return new OffsetStore({ context: destination.context, client, setup: { ...setup, group } });
  }

  private syncsOf(tp: TopicPartition): OffsetTranslator {
    const Translator = this.destination.context.rules.mirrorExtrapolatesOffsets
      ? LatestOffsetSync
      : OffsetSyncs;
    const syncs = this.syncs.get(tp) ?? new Translator(this.settings.offsetLagMax);
    this.syncs.set(tp, syncs);
    return syncs;
  }
}

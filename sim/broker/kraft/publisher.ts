import type { Random } from "../../kernel/random.ts";
import { spawn, type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import { type Metadata, NO_METADATA } from "../../protocol/metadata-log.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { featuresOf } from "../../protocol/versions/index.ts";
import type { RaftReplica } from "../../raft/replica.ts";
import type { Broker } from "../broker.ts";
import { becomeLeadersAndFollowers } from "../role-changes.ts";

/** In the logs of 4.1, the first leadership of each round took this much longer than the others. */
const FIRST_LEADERSHIP_US = 40 * MS;
/** A stopping broker is slow to give up its leaderships too: in 32 recorded stops, it was half way after a median of 54 ms. */
const FIRST_RESIGNATION_US = 30 * MS;

/** Acts on the committed metadata log. A broker gives up a partition only by reading here that it has lost it. */
export class BrokerMetadataPublisher {
  metadata: Metadata = NO_METADATA;
  /** In a controlled shutdown it stops fetching what it no longer holds in sync (KIP-841). */
  isShuttingDown = false;
  private hasStarted = false;
  /** While it changes roles: the last offset that it has finished with. */
  private finishedOffset: number | null = null;
  private onEarlyCommit: (() => void) | null = null;
  private readonly pace: Random;

  constructor(
    private readonly broker: Broker,
    private readonly replica: RaftReplica,
  ) {
    this.pace = broker.context.process.random("role changes");
  }

  /** What its heartbeats report, so that a stopping broker stays until the others lead in its place. */
  get appliedOffset(): number {
    return this.finishedOffset ?? this.replica.highWatermark - 1;
  }

  /** Waits until so many entries are known to be committed. */
  *awaitMetadata(entries = 1): Task {
    while (this.replica.highWatermark < entries)
      yield* wait((resume) => {
        this.onEarlyCommit = resume;
      });
  }

  /** Once the logs are loaded. `hosted` saves looking through every partition. */
  start(hosted?: readonly PartitionState[]): void {
    this.hasStarted = true;
    this.catchUp();
    this.broker.replicas.applyStates(hosted ?? this.hostedOf(this.metadata.image.states()));
  }

  committed(): void {
    if (!this.hasStarted) this.onEarlyCommit?.();
    else if (this.finishedOffset === null) spawn(this.publish());
  }

  /** What is committed while it changes roles waits for the next round. */
  private *publish(): Task {
    const { broker, replica } = this;
    do {
      this.finishedOffset = replica.log.publishedOffset - 1;
      const states = [...this.catchUp()].flatMap((tp) => this.metadata.image.partition(tp) ?? []);
      const hosted = this.hostedOf(states);
      const resigningUs = this.isShuttingDown ? FIRST_RESIGNATION_US : 0;
      yield* becomeLeadersAndFollowers(broker.replicas, hosted, this.pace, FIRST_LEADERSHIP_US, resigningUs);
      this.stopFetchingOutOfSync(hosted);
    } while (replica.log.publishedOffset < replica.highWatermark);
    this.finishedOffset = null;
  }

  /** Returns the partitions of its own that have changed. */
  private catchUp(): Set<TopicPartition> {
    const { broker } = this;
    const { log, highWatermark } = this.replica;
    const changed = new Set<TopicPartition>();
    // Entry by entry, since a topic may have been deleted and created again meanwhile.
    for (; log.publishedOffset < highWatermark; log.publishedOffset++) {
      const earlier = log.entries[log.publishedOffset - 1]?.metadata.image;
      const dropped: TopicPartition[] = [];
      for (const { tp, replicas } of log.entries[log.publishedOffset].partitions) {
        if (replicas.includes(broker.id)) changed.add(tp);
        else if (earlier?.partition(tp)?.replicas.includes(broker.id)) dropped.push(tp);
      }
      if (dropped.length > 0) broker.replicas.stopReplicas(dropped, true);
    }
    const { metadata } = this.replica;
    broker.features = featuresOf(metadata.features.metadataVersion);
    // Tools cannot reach the controllers, so a broker names itself, and forwards their requests.
    if (metadata !== this.metadata) broker.updateMetadata(metadata.image.with({ controllerId: broker.id }));
    this.metadata = metadata;
    return changed;
  }

  private hostedOf(states: readonly PartitionState[]): PartitionState[] {
    return states.filter(({ replicas }) => replicas.includes(this.broker.id));
  }

  private stopFetchingOutOfSync(hosted: readonly PartitionState[]): void {
    if (!this.isShuttingDown) return;
    const { id, replicas } = this.broker;
    replicas.stopReplicas(
      hosted.filter(({ isr }) => !isr.includes(id)).map(({ tp }) => tp),
      false,
    );
  }
}

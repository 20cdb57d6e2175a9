import { MS } from "../../kernel/time.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { EvictionReason, GroupPhase, Ownership } from "../../protocol/facts/groups.ts";
import type { GroupRecord, MemberRequest, PartitionOffset } from "../../protocol/messages/groups.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import type { BrokerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { ProducerIdentity } from "../../protocol/transactions.ts";

interface WriteOptions {
  /** The write is part of this producer's transaction. */
  producer?: ProducerIdentity;
  /** From Kafka 4 on, a write that has timed out takes effect if it is replicated after all. */
  replicatedLate?: () => void;
}

/** What a group needs of the broker that coordinates it. */
export interface GroupHost {
  readonly context: NodeContext;
  readonly config: BrokerConfig;
  /** Whether the broker, which has just woken, runs its overdue timers before it serves the requests that have waited. */
  timersWakeFirst(): boolean;
  metadata(): ClusterImage;
  newMemberId(prefix: string): string;
  /** Appends to the group's partition of the offsets topic. `done` is called once that is replicated, or has failed. */
  write(records: readonly GroupRecord[], done: (error: ErrorCode) => void, options?: WriteOptions): void;
  /** From Kafka 4 on, this waits for the partition's writes so far. */
  afterWrites(done: (error: ErrorCode) => void): void;
}

/** What the two group protocols share. */
export abstract class Group {
  phase: GroupPhase = "Empty";
  /** When the group entered its phase. */
  sinceUs: number;

  constructor(
    readonly id: string,
    protected readonly host: GroupHost,
  ) {
    this.sinceUs = host.context.process.now;
  }

  /** Returns the error with which to refuse this commit, or NONE. */
  abstract checkCommit(request: MemberRequest, offsets: readonly PartitionOffset[]): ErrorCode;

  abstract subscribesTo(topic: string): boolean;

  /** The broker no longer leads the group's partition. */
  abstract unload(): void;

  protected enter(phase: GroupPhase, generation: number, assignor: string | null): void {
    const { probe, process } = this.host.context;
    if (phase !== this.phase) this.sinceUs = process.now;
    this.phase = phase;
    probe.state({ type: "group", node: process.name, group: this.id, phase, generation, assignor });
  }

  protected reportMember(
    { memberId, clientId, node: member }: { memberId: string; clientId: string; node: string },
    partitions: readonly TopicPartition[] | null,
  ): void {
    const { probe, process } = this.host.context;
    probe.state({
      type: "group-member",
      node: process.name,
      group: this.id,
      memberId,
      clientId,
      member,
      partitions,
    });
  }

  protected reportEviction(node: string, reason: EvictionReason, timeoutUs: number): void {
    const { probe, process } = this.host.context;
    const timeoutMs = timeoutUs / MS;
    probe.event({
      type: "member-evicted",
      group: this.id,
      node,
      coordinator: process.name,
      reason,
      timeoutMs,
    });
  }

  protected reportAssignment(generation: number, owners: Iterable<Ownership>): void {
    this.host.context.probe.groups.assigned(this.id, generation, [...owners]);
  }
}

import { entryOf } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type {
  GroupRecord,
  MemberRequest,
  PartitionOffset,
  StoredClassicGroup,
  StoredConsumerGroup,
  StoredConsumerMember,
} from "../../protocol/messages/groups.ts";
import type { TxnOffsetCommitRequest } from "../../protocol/messages/transactions.ts";
import type { RecordBatch } from "../../protocol/records.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { TransactionMarker } from "../../protocol/transactions.ts";
import { ClassicGroup } from "./classic-group.ts";
import { ConsumerGroup } from "./consumer-group.ts";
import type { Group, GroupHost } from "./group.ts";

type Commits = Map<TopicPartition, { value: PartitionOffset; timeUs: number }>;

type PendingCommit = Extract<GroupRecord, { kind: "pending-commit" }>;

interface Replayed {
  classic: StoredClassicGroup | null;
  consumer: StoredConsumerGroup | null;
  members: Map<string, StoredConsumerMember>;
}

const nothingReplayed = (): Replayed => ({ classic: null, consumer: null, members: new Map() });

/** The groups and committed offsets of one partition of the offsets topic, in its leader's memory. */
export class OffsetsPartition {
  loaded = false;
  private readonly groups = new Map<string, Group>();
  private readonly commits = new Map<string, Commits>();
  /** By producer id, the commits that wait for their transaction's marker. */
  private readonly pending = new Map<number, Set<PendingCommit>>();

  constructor(readonly host: GroupHost) {}

  /** Replays the log. Members get fresh sessions, so a change of coordinator needs no rebalance. */
  load(batches: readonly RecordBatch[]): void {
    const replayed = new Map<string, Replayed>();
    for (const { internalRecords } of batches) {
      for (const record of internalRecords ?? []) {
        if (record.kind === "marker") this.applyMarker(record);
        if (!("groupId" in record)) continue;
        const group = entryOf(replayed, record.groupId, nothingReplayed);
        if (record.kind === "pending-commit") this.pendingOf(record.producerId).add(record);
        else if (record.kind === "classic-group") group.classic = record.value;
        else if (record.kind === "consumer-group") group.consumer = record.value;
        else if (record.kind !== "consumer-member") this.apply(record);
        else if (record.value) group.members.set(record.memberId, record.value);
        else group.members.delete(record.memberId);
      }
    }
    for (const [id, { classic, consumer, members }] of replayed) {
      const { host } = this;
      const group = consumer
        ? new ConsumerGroup(id, host, consumer, members.values())
        : new ClassicGroup(id, host, classic);
      this.groups.set(id, group);
      this.reportOffsets(id);
    }
    this.loaded = true;
  }

  unload(): void {
    this.loaded = false;
    for (const group of this.groups.values()) group.unload();
  }

  classicGroup(id: string): ClassicGroup {
    const known = this.groups.get(id);
    return known instanceof ClassicGroup ? known : this.addGroup(new ClassicGroup(id, this.host, null));
  }

  consumerGroup(id: string): ConsumerGroup {
    const known = this.groups.get(id);
    return known instanceof ConsumerGroup ? known : this.addGroup(new ConsumerGroup(id, this.host, null, []));
  }

  /** As in Kafka, this does not check that the member owns the partitions. */
  commit(
    request: MemberRequest,
    offsets: readonly PartitionOffset[],
    done: (error: ErrorCode) => void,
  ): void {
    const { groupId } = request;
    const { process, probe } = this.host.context;
    const refusal = (this.groups.get(groupId) ?? this.classicGroup(groupId)).checkCommit(request, offsets);
    if (refusal !== "NONE") {
      done(refusal);
      return;
    }
    const record = { groupId, kind: "commit", offsets, timeUs: process.now } as const;
    const takeEffect = () => {
      this.apply(record);
      probe.groups.committed(groupId, offsets);
    };
    const written = (error: ErrorCode) => {
      if (error === "NONE") takeEffect();
      done(error === "UNKNOWN_SERVER_ERROR" ? "INVALID_COMMIT_OFFSET_SIZE" : error);
    };
    this.host.write([record], written, { replicatedLate: takeEffect });
  }

  commitInTransaction(
    { groupId, member, offsets, writer }: TxnOffsetCommitRequest,
    done: (error: ErrorCode) => void,
  ): void {
    const group = this.groups.get(groupId) ?? this.classicGroup(groupId);
    const refusal = member ? group.checkCommit(member, offsets) : "NONE";
    // A rebalance does not stop a member of the present generation. A producer knows no STALE_MEMBER_EPOCH.
    if (refusal !== "NONE" && refusal !== "REBALANCE_IN_PROGRESS") {
      done(refusal === "STALE_MEMBER_EPOCH" ? "ILLEGAL_GENERATION" : refusal);
      return;
    }
    const { producerId } = writer;
    const record = {
      groupId,
      kind: "pending-commit",
      offsets,
      timeUs: this.host.context.process.now,
      producerId,
    } as const;
    this.pendingOf(producerId).add(record);
    const written = (error: ErrorCode) => {
      if (error !== "NONE") this.pending.get(producerId)?.delete(record);
      done(error);
    };
    this.host.write([record], written, { producer: writer });
  }

  completeTransaction(marker: TransactionMarker): void {
    for (const { groupId, offsets } of this.applyMarker(marker))
      this.host.context.probe.groups.committed(groupId, offsets);
  }

  hasPendingCommit(groupId: string, partitions: readonly TopicPartition[]): boolean {
    const asked = new Set(partitions);
    return [...this.pending.values()]
      .flatMap((commits) => [...commits])
      .some((commit) => commit.groupId === groupId && commit.offsets.some(({ tp }) => asked.has(tp)));
  }

  committed(groupId: string, partitions: readonly TopicPartition[]): PartitionOffset[] {
    const commits = this.commits.get(groupId);
    return partitions.flatMap((tp) => commits?.get(tp)?.value ?? []);
  }

  expireOffsets(): void {
    const { process, probe, rules } = this.host.context;
    const horizonUs = process.now - this.host.config["offsets.retention.minutes"] * 60 * SECOND;
    for (const [groupId, group] of this.groups) {
      if (rules.offsetsExpireOnceEmpty && (group.phase !== "Empty" || group.sinceUs > horizonUs)) continue;
      const commits = [...this.commitsOf(groupId).values()];
      const partitions = commits.filter(({ timeUs }) => timeUs <= horizonUs).map(({ value }) => value.tp);
      if (partitions.length === 0) continue;
      this.remove(groupId, partitions);
      probe.event({ type: "offsets-expired", group: groupId, node: process.name, count: partitions.length });
    }
  }

  /** The offsets of topics that a member reads stay, and the others go all the same. */
  deleteOffsets(groupId: string, partitions: readonly TopicPartition[]): ErrorCode {
    const group = this.groups.get(groupId);
    if (!group) return "GROUP_ID_NOT_FOUND";
    const unread = partitions.filter(({ topic }) => !group.subscribesTo(topic));
    if (unread.length > 0) this.remove(groupId, unread);
    return unread.length < partitions.length ? "GROUP_SUBSCRIBED_TO_TOPIC" : "NONE";
  }

  deleteGroup(groupId: string, done: (error: ErrorCode) => void): void {
    const group = this.groups.get(groupId);
    if (group?.phase !== "Empty") {
      done(group ? "NON_EMPTY_GROUP" : "GROUP_ID_NOT_FOUND");
      return;
    }
    group.unload();
    this.groups.delete(groupId);
    this.remove(groupId, [...this.commitsOf(groupId).keys()]);
    this.host.context.probe.groups.deleted(groupId);
    const kinds = ["classic-group", "consumer-group"] as const;
    this.host.write(
      kinds.map((kind) => ({ groupId, kind, value: null })),
      done,
    );
  }

  forgetTopics(deleted: ReadonlySet<string>): void {
    for (const [groupId, commits] of this.commits) {
      const partitions = [...commits.keys()].filter(({ topic }) => deleted.has(topic));
      if (partitions.length > 0) this.remove(groupId, partitions);
    }
  }

  private remove(groupId: string, partitions: readonly TopicPartition[]): void {
    const record = { groupId, kind: "expiry", partitions } as const;
    this.apply(record);
    this.host.write([record], () => {});
    this.reportOffsets(groupId);
  }

  private addGroup<G extends Group>(group: G): G {
    this.groups.set(group.id, group);
    // The group starts empty here, even if an earlier coordinator had offsets for it.
    this.reportOffsets(group.id);
    return group;
  }

  private pendingOf(producerId: number): Set<PendingCommit> {
    return entryOf(this.pending, producerId, () => new Set());
  }

  /** Returns the commits that now count. */
  private applyMarker({ producerId, result }: TransactionMarker): PendingCommit[] {
    const commits = result === "commit" ? [...this.pendingOf(producerId)] : [];
    this.pending.delete(producerId);
    for (const commit of commits) this.apply(commit);
    return commits;
  }

  private apply(record: Extract<GroupRecord, { kind: "commit" | "pending-commit" | "expiry" }>): void {
    const commits = this.commitsOf(record.groupId);
    if (record.kind === "expiry") for (const tp of record.partitions) commits.delete(tp);
    else for (const value of record.offsets) commits.set(value.tp, { value, timeUs: record.timeUs });
  }

  private commitsOf(groupId: string): Commits {
    const commits = this.commits.get(groupId) ?? new Map();
    this.commits.set(groupId, commits);
    return commits;
  }

  private reportOffsets(groupId: string): void {
    const offsets = [...this.commitsOf(groupId).values()].map(({ value }) => value);
    this.host.context.probe.groups.offsetsReplaced(groupId, offsets);
  }
}

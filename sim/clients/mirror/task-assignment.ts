import type { Task } from "../../kernel/task.ts";
import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type Member, type Membership, reportMemberState } from "../consumer/membership.ts";
import type { OffsetStore } from "./offset-store.ts";

/** A Connect task joins no group: it takes all of its topics' partitions, and Connect commits for it. */
export class TaskAssignment implements Membership {
  readonly canAutoCommit = false;

  constructor(
    private readonly member: Member,
    private readonly offsets: OffsetStore,
  ) {}

  poll(): void {}
  pollReturned(): void {}
  commit(): void {}
  *close(): Task {}

  metadataUpdated(): void {
    const { member } = this;
    const { group, topics } = member.setup;
    const partitions = topics.flatMap((topic) => member.client.partitionsOf(topic));
    if (partitions.length === member.assigned.length) return;
    member.assign(partitions);
    // The task has no coordinator, so it reports the group's state itself.
    const { probe, process } = member.context;
    const node = process.name;
    probe.state({
      type: "group-member",
      node,
      group,
      memberId: node,
      clientId: node,
      member: node,
      partitions,
    });
    probe.state({ type: "group", node, group, phase: "Stable", generation: 0, assignor: null });
    reportMemberState(member, "stable");
  }

  fetchCommitted(
    partitions: readonly TopicPartition[],
    done: (offsets: readonly PartitionOffset[] | null) => void,
  ): void {
    this.offsets.fetch(partitions, done);
  }
}

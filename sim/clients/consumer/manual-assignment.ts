import type { Task } from "../../kernel/task.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { PartitionOffset } from "../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { type Member, type Membership, reportMemberState } from "./membership.ts";
import type { SeekTarget } from "./topic-partition-state.ts";

/** A consumer that calls `assign()` and `seek()`. It never talks to a coordinator, and commits nothing. */
export class ManualAssignment implements Membership {
  readonly canAutoCommit = false;

  constructor(
    private readonly member: Member,
    private readonly wanted: { partition: number; from: SeekTarget },
  ) {}

  poll(): void {}
  pollReturned(): void {}
  *close(): Task {}

  metadataUpdated(): void {
    const { member, wanted } = this;
    const tp = member.client.partitionsOf(member.setup.topics[0]).at(wanted.partition);
    if (!tp || member.assigned.length > 0) return;
    member.assign([tp]);
    member.seek(tp, wanted.from);
    reportMemberState(member, "stable");
  }

  commit(_: readonly PartitionOffset[], done: (error: ErrorCode) => void): void {
    done("NONE");
  }

  fetchCommitted(_: readonly TopicPartition[], done: (offsets: readonly PartitionOffset[]) => void): void {
    done([]);
  }
}

// Who processes one record, and when their groups' commits pass it.

import { figure } from "../kernel/wording.ts";
import type { GroupAudit } from "../observe/audit/groups/audit.ts";
import type { TopicPartition } from "../protocol/topic-partition.ts";
import type { Severity } from "../report/report.ts";

/** A consumer's poll has returned the record. */
export interface RecordRead {
  atMs: number;
  consumer: string;
}

/** A group's committed offset has passed the record or, if `isPast` is false, has gone back before it. */
export interface RecordCommit {
  atMs: number;
  group: string;
  offset: number | null;
  isPast: boolean;
}

type Tell = (title: string, detail: string, severity: Severity | "info", atMs: number) => void;

export class RecordReaders {
  readonly reads: RecordRead[] = [];
  readonly commits: RecordCommit[] = [];
  private readonly committedPast = new Set<string>();
  /** The groups that have processed it. */
  readonly groups = new Set<string>();

  constructor(private readonly tell: Tell) {}

  processed(group: string, atMs: number): void {
    const isRepeat = this.groups.has(group);
    this.groups.add(group);
    const title = `Processed${isRepeat ? " again" : ""} by ${group}`;
    this.tell(title, "", isRepeat ? "warning" : "info", atMs);
  }

  /** `own` is the record's offset. */
  look(audit: GroupAudit, groups: readonly string[], tp: TopicPartition, own: number, atMs: number): void {
    for (const group of groups) {
      const offset = audit.snapshot(group).committed.get(tp) ?? null;
      const isPast = offset !== null && offset > own;
      if (isPast === this.committedPast.has(group)) continue;
      this.commits.push({ atMs, group, offset, isPast });
      const title =
        offset === null ? `${group} loses its committed offset` : `${group} commits offset ${figure(offset)}`;
      if (isPast) this.committedPast.add(group);
      else this.committedPast.delete(group);
      const detail = isPast
        ? "A consumer of the group that starts now begins after this record."
        : "Its commit no longer covers this record.";
      this.tell(title, detail, "info", atMs);
    }
  }
}

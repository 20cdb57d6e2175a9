import { appended, entryOf, NONE } from "../../../kernel/collections.ts";
import type { LogView } from "../../../protocol/facts/data.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { GroupProgress } from "./group-progress.ts";
import type { PartitionProgress } from "./partition-progress.ts";

/** The groups that read one partition, and at the same index the progress of each. */
interface Readers {
  groups: number[];
  progress: PartitionProgress[];
}

/** Sums the lag of all groups in one pass, which finds each log once and leaves out the partitions without records. */
export class LagSampler {
  private readonly groups: GroupProgress[] = [];
  private readonly readers = new Map<TopicPartition, Readers>();

  constructor(private readonly leaderLog: (tp: TopicPartition) => LogView | null) {}

  /** `create` gets the function to call for each partition that the group takes up. */
  add(create: (opened: (progress: PartitionProgress) => void) => GroupProgress): GroupProgress {
    const index = this.groups.length;
    this.groups[index] = create((progress) => {
      const readers = entryOf(this.readers, progress.tp, () => ({ groups: NONE, progress: NONE }));
      readers.groups = appended(readers.groups, index);
      readers.progress = appended(readers.progress, progress);
    });
    return this.groups[index];
  }

  /** `written` are the partitions that may have records. */
  sample(written: Iterable<TopicPartition>): void {
    const lags = this.groups.map(() => 0);
    for (const tp of written) {
      const readers = this.readers.get(tp);
      const log = readers && this.leaderLog(tp);
      if (!log || log.highWatermark === 0) continue;
      const { groups, progress } = readers;
      for (let place = 0; place < groups.length; place++)
        lags[groups[place]] += this.groups[groups[place]].lagOf(progress[place], log);
    }
    this.groups.forEach((group, index) => {
      group.rememberLag(lags[index]);
      group.notePeakLag();
    });
  }
}

import type { Frame, GroupFrame, PartitionFrame } from "../../sim/index.ts";
import { word } from "./words.ts";

const SLOTS = 12;
const MOST_PARTITIONS = 4;

interface LogsProps {
  frame: Frame;
  hidden: readonly string[];
  showsCommits: boolean;
}

/** The end of each log, record by record, with each group's place in it. */
export function Logs({ frame, hidden, showsCommits }: LogsProps) {
  const groups = frame.groups.filter(({ name }) => !hidden.includes(`group:${name}`));
  const partitions = frame.partitions.slice(0, MOST_PARTITIONS);
  return (
    <div class="logs" style={{ "--slots": SLOTS + 1 }}>
      {partitions
        .flatMap((name) => frame.partition(name) ?? [])
        .map((partition) => (
          <Log
            key={partition.name}
            frame={frame}
            partition={partition}
            marks={groups.flatMap((group) => marksOf(group, partition, showsCommits))}
          />
        ))}
    </div>
  );
}

interface Mark {
  label: string;
  offset: number | null;
  isCommit: boolean;
}

function marksOf(group: GroupFrame, partition: PartitionFrame, showsCommits: boolean): Mark[] {
  if (!group.topics.includes(partition.topic)) return [];
  const owned = group.members
    .filter(({ process }) => process === "running" || process === "paused")
    .flatMap((member) => member.partitions);
  const position = owned.find((one) => one.partition === partition.name)?.position ?? null;
  const reads = { label: word("readsNext", { group: group.name }), offset: position, isCommit: false };
  const committed = {
    label: word("committed", { group: group.name }),
    offset: group.committed(partition.name),
    isCommit: true,
  };
  return showsCommits ? [reads, committed] : [reads];
}

function Log({ frame, partition, marks }: { frame: Frame; partition: PartitionFrame; marks: Mark[] }) {
  const first = Math.max(0, partition.endOffset - SLOTS);
  const records = frame.records(partition.name, partition.leader ?? partition.assigned[0], SLOTS);
  const column = (offset: number) => Math.max(0, Math.min(SLOTS, offset - first)) + 2;
  return (
    <div class="log-row">
      <b class="clip">{partition.name}</b>
      {records
        .filter(({ offset }) => offset >= first)
        .map(({ offset, key }) => (
          <span key={offset} class="log-tile" style={{ gridColumn: column(offset) }}>
            <b>{offset}</b>
            {key !== null && <span class="clip">{key}</span>}
          </span>
        ))}
      <span class="log-tile next" style={{ gridColumn: column(partition.endOffset) }}>
        {partition.endOffset}
      </span>
      {marks.map(({ label, offset, isCommit }, index) => (
        <span
          key={label}
          class="log-mark"
          data-commit={isCommit}
          data-flipped={column(offset ?? 0) > SLOTS / 2 + 2}
          style={{ gridRow: index + 2, gridColumn: column(offset ?? 0) }}
        >
          {offset === null && isCommit && (
            <span>
              {label}: {word("nothingYet")}
            </span>
          )}
          {offset !== null && (
            <>
              {offset < first ? "◀" : "▲"}
              <span>
                {label}: {offset}
              </span>
            </>
          )}
        </span>
      ))}
    </div>
  );
}

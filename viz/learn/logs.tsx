import { max } from "d3";
import { useRef } from "preact/hooks";
import type { Frame, GroupFrame, PartitionFrame } from "../../sim/index.ts";
import { useSize } from "../design/use-size.ts";
import { word } from "./words.ts";

const SLOTS = { least: 3, most: 12 };
const MOST_PARTITIONS = 4;
/** In ems. Two logs stand side by side from this width on, since their marks make them tall. */
const TWO_COLUMNS_FROM = 42;
const NAME_WIDTH = 5.5;

interface LogsProps {
  frame: Frame;
  hidden: readonly string[];
  showsCommits: boolean;
}

/** The end of each log, record by record, with each group's place in it. */
export function Logs({ frame, hidden, showsCommits }: LogsProps) {
  const groups = frame.groups.filter(({ name }) => !hidden.includes(`group:${name}`));
  const partitions = frame.partitions
    .slice(0, MOST_PARTITIONS)
    .flatMap((name) => frame.partition(name) ?? []);
  const element = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  const ems = element.current ? width / Number.parseFloat(getComputedStyle(element.current).fontSize) : 0;
  const columns = partitions.length % 2 === 0 && ems >= TWO_COLUMNS_FROM ? 2 : 1;
  const records = partitions.flatMap((partition) => lastRecords(frame, partition, SLOTS.most));
  const slotWidth = 0.8 + 0.56 * Math.max(2, max(records, ({ key }) => key?.length) ?? 0);
  const fitting = Math.floor((ems / columns - NAME_WIDTH) / slotWidth) - 1;
  const slots = Math.max(SLOTS.least, Math.min(SLOTS.most, fitting));
  return (
    <div ref={element} class="logs" style={{ "--slots": slots + 1, "--columns": columns }}>
      {partitions.map((partition) => (
        <Log
          key={partition.name}
          frame={frame}
          partition={partition}
          slots={slots}
          marks={groups.flatMap((group) => marksOf(group, partition, showsCommits))}
        />
      ))}
    </div>
  );
}

const lastRecords = (frame: Frame, { name, leader, assigned }: PartitionFrame, count: number) =>
  frame.records(name, leader ?? assigned[0], count);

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

interface LogProps {
  frame: Frame;
  partition: PartitionFrame;
  slots: number;
  marks: Mark[];
}

function Log({ frame, partition, slots, marks }: LogProps) {
  const first = Math.max(0, partition.endOffset - slots);
  const records = lastRecords(frame, partition, slots);
  const column = (offset: number) => Math.max(0, Math.min(slots, offset - first)) + 2;
  return (
    <div class="log-row">
      <b class="clip">{partition.name}</b>
      {records
        .filter(({ offset }) => offset >= first)
        .map(({ offset, key, value }) => (
          <span
            key={offset}
            class="log-tile"
            data-tombstone={value === null}
            style={{ gridColumn: column(offset) }}
          >
            <b>{value === null ? `${offset} †` : offset}</b>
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
          data-flipped={column(offset ?? 0) > slots / 2 + 1}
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

// One partition's log, record by record, with each group's committed offset under it and its readers beside it.

import { useRef, useState } from "preact/hooks";
import type { Frame, PartitionFrame } from "../../sim/index.ts";
import { formatCount, formatShort } from "../design/format.ts";
import { IconButton } from "../design/icon.tsx";
import { useSize } from "../design/use-size.ts";
import { word } from "../learn/words.ts";
import { describeRecord, isSelected, showLife } from "./parts.tsx";
import type { BoardProps } from "./shown.ts";

const TILE_EMS = 5;

export function Partition({ name, replay, frame, shown }: BoardProps & { name: string }) {
  const log = useRef<HTMLDivElement>(null);
  const { width } = useSize(log);
  /** While earlier records are being looked at, the offset after the last of them. */
  const [until, setUntil] = useState(Infinity);
  /** A press holds the tiles still, or a busy log would slide its record away before the click. */
  const [heldAt, hold] = useState(Infinity);
  const partition = frame.partition(name);
  if (!partition) return null;
  const em = log.current ? Number.parseFloat(getComputedStyle(log.current).fontSize) : 14;
  // The last slot is kept for the next record, where a commit that is up to date points.
  const slots = Math.max(2, Math.floor(width / (TILE_EMS * em)));
  const broker = partition.leader ?? partition.assigned[0];
  const start = partition.replicas.find((one) => one.broker === broker)?.startOffset ?? 0;
  const end = Math.min(until, heldAt, partition.endOffset);
  const first = Math.max(start, end - (slots - 1));
  const readers = shown.groups.filter(({ group }) => group.topics.includes(partition.topic));
  const owners = readers.flatMap(({ consumers }) =>
    consumers.filter(({ member }) => member.partitions.some((one) => one.partition === name)),
  );
  const turn = (to: number) =>
    setUntil(to >= partition.endOffset ? Infinity : Math.max(to, start + slots - 1));
  return (
    <article
      class="partition"
      aria-label={name}
      data-partition={name}
      data-offline={partition.leader === null}
    >
      <div class="partition-name">
        <b>{word("partitionNumber", { number: name.slice(partition.topic.length + 1) })}</b>
        <Place partition={partition} />
      </div>
      <span class="turn">
        {first > start && (
          <IconButton icon="back" label={word("earlierRecords", { name })} onClick={() => turn(first)} />
        )}
      </span>
      <div
        ref={log}
        onPointerDown={() => hold(end)}
        onPointerUp={() => hold(Infinity)}
        onPointerLeave={() => hold(Infinity)}
        class="partition-log"
        style={{ "--slots": slots }}
      >
        <Tiles
          frame={frame}
          partition={partition}
          broker={broker}
          first={first}
          end={end}
          isSpeltOut={replay.info.showsRecords}
        />
        <span class="slot" style={{ gridColumn: end - first + 1 }}>
          {end < partition.endOffset ? (
            <IconButton
              icon="forward"
              label={word("laterRecords", { name })}
              onClick={() => turn(end + slots - 1)}
            />
          ) : (
            offsetText(end)
          )}
        </span>
        {readers.map(({ group }, row) => {
          const offset = group.committed(name);
          const column = Math.max(0, Math.min(slots - 1, (offset ?? first) - first));
          const isFlipped = column > slots / 2;
          const columns = isFlipped ? `1 / ${column + 2}` : `${column + 1} / -1`;
          return (
            <span
              key={group.name}
              class="commit clip"
              data-flipped={isFlipped}
              style={{ "--lane": row + 2, "--columns": columns, "--column": column + 1 }}
            >
              {offset !== null && (
                <>
                  <i aria-hidden="true">{offset < first ? "◀" : offset > end ? "▶" : "▲"}</i>
                  <span class="clip">
                    {word("committed", { group: group.name })} {formatCount(offset)}
                  </span>
                </>
              )}
            </span>
          );
        })}
      </div>
      <div class="owners">
        {owners.map(({ member, color }) => (
          <span key={member.name} class="owner clip" style={{ "--color": color }} title={member.name}>
            <span class="offscreen">{word("readBy")} </span>
            {member.name}
          </span>
        ))}
      </div>
    </article>
  );
}

const offsetText = (offset: number) => (offset < 1e6 ? formatCount(offset) : formatShort(offset));

function Place({ partition: { leader, assigned } }: { partition: PartitionFrame }) {
  if (leader === null) return <span class="bad clip">{word("offline")}</span>;
  const others = assigned.filter((broker) => broker !== leader);
  return (
    <span class="soft clip" title={[leader, ...others].join(", ")}>
      {leader}
      {others.length > 0 && ` +${others.length}`}
    </span>
  );
}

interface TilesProps {
  frame: Frame;
  partition: PartitionFrame;
  broker: string;
  first: number;
  end: number;
  isSpeltOut: boolean;
}

function Tiles({ frame, partition: { name, endOffset }, broker, first, end, isSpeltOut }: TilesProps) {
  // A run with too many records to keep has only their offsets, and finds one by running again.
  if (!isSpeltOut)
    return Array.from({ length: Math.max(0, end - first) }, (_, column) => {
      const offset = first + column;
      return (
        <button
          key={column}
          type="button"
          class="record"
          style={{ gridColumn: column + 1 }}
          aria-label={word("recordAt", { partition: name, offset })}
          onClick={() => showLife({ partition: name, broker, offset, atMs: frame.atMs })}
        >
          <small>{offsetText(offset)}</small>
        </button>
      );
    });
  const records = frame
    .records(name, broker, endOffset - first)
    .filter(({ offset }) => offset >= first && offset < end);
  return records.map((record) => (
    <button
      key={record.offset}
      type="button"
      class="record"
      style={{ gridColumn: record.offset - first + 1 }}
      data-transaction={record.transaction}
      title={describeRecord(record)}
      aria-label={describeRecord(record)}
      aria-current={isSelected(record)}
      onClick={() => showLife(record)}
    >
      <small>{record.offset}</small>
      <b class="clip">{record.key ?? "–"}</b>
      <span class="clip">{record.value === null ? "∅" : record.value}</span>
    </button>
  ));
}

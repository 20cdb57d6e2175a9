// What the board's three columns share.

import type { ComponentChildren } from "preact";
import type { RecordFrame, RecordId, RecordPlace } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { askAbout } from "../inspector/questions.ts";
import { word } from "../learn/words.ts";
import { selection } from "../state/index.ts";

interface ColumnProps {
  name: "producers" | "topics" | "groups";
  /** How many there was no room for. */
  omitted: number;
  tool?: ComponentChildren;
  children: ComponentChildren;
}

export function Column({ name, omitted, tool, children }: ColumnProps) {
  return (
    <div class="board-column" data-column={name}>
      <header>
        <h3>{word(name)}</h3>
        {tool}
      </header>
      {children}
      <Omitted count={omitted} />
    </div>
  );
}

export const Omitted = ({ count }: { count: number }) =>
  count > 0 && <p class="board-note soft">{word("andMore", { count: formatCount(count) })}</p>;

type Drawn = Omit<RecordFrame, "leaderEpoch">;

export function describeRecord({ partition, offset, key, value }: Drawn): string {
  const place = word("recordAt", { partition, offset });
  return [place, key ?? word("noKey"), value === null ? word("tombstone") : value].filter(Boolean).join(", ");
}

export function isSelected({ producer, partition, index }: RecordId): boolean {
  const chosen = selection.value;
  if (chosen?.kind !== "record" || "broker" in chosen.record) return false;
  const { record } = chosen;
  return record.producer === producer && record.partition === partition && record.index === index;
}

export function showLife(record: RecordId | RecordPlace): void {
  askAbout({ kind: "record", record });
}

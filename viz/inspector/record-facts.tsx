// What has become of a record by the playhead, in the words of the first lessons.

import { groupedBy, type RecordLife } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { word } from "../learn/words.ts";
import { Fact, Facts } from "./parts.tsx";

/** The last of each name's changes. */
const lastBy = <Change,>(changes: Change[], nameOf: (change: Change) => string) => [
  ...new Map(changes.map((change) => [nameOf(change), change])).values(),
];

function Lines({ lines, otherwise }: { lines: string[]; otherwise: string }) {
  if (lines.length === 0) return <span class="soft">{otherwise}</span>;
  return lines.map((line) => <div key={line}>{line}</div>);
}

export function RecordFacts({ life, atMs }: { life: RecordLife; atMs: number }) {
  const { key, value, hash, record } = life;
  const soFar = <Change extends { atMs: number }>(changes: Change[]) =>
    changes.filter((one) => one.atMs <= atMs);
  const copies = soFar(life.copies);
  const held = lastBy(copies, ({ broker, offset }) => `${broker} ${offset}`).filter(({ isHeld }) => isHeld);
  const offsets = new Set((held.length > 0 ? held : copies).map(({ offset }) => formatCount(offset)));
  const reads = groupedBy(soFar(life.reads), ({ consumer }) => consumer);
  const commits = lastBy(soFar(life.commits), ({ group }) => group).filter(({ isPast }) => isPast);
  return (
    <Facts>
      <Fact name={word("key")}>
        {key === null ? <span class="soft">{word("noKey")}</span> : <code>{key}</code>}
      </Fact>
      {value !== undefined && (
        <Fact name={word("value")}>
          {value === null ? <span class="soft">{word("tombstone")}</span> : <code>{value}</code>}
        </Fact>
      )}
      <Fact name={word("hash")}>
        {hash ? `${formatCount(hash.value)} (${hash.name})` : <span class="soft">{word("notHashed")}</span>}
      </Fact>
      <Fact name={word("partition")}>
        {record.partition}
        {hash && (
          <div class="soft">
            {word("hashRemainder", { partitions: hash.partitions, remainder: hash.value % hash.partitions })}
          </div>
        )}
      </Fact>
      <Fact name={word("offset")}>
        <Lines lines={[...offsets]} otherwise={word("notYetWritten")} />
      </Fact>
      <Fact name={word("keptOn")}>
        <Lines lines={[...new Set(held.map(({ broker }) => broker))].sort()} otherwise={word("noBroker")} />
      </Fact>
      <Fact name={word("readBy")}>
        <Lines
          lines={[...reads].map(([consumer, { length }]) =>
            length > 1 ? word("readTimes", { consumer, times: length }) : consumer,
          )}
          otherwise={word("nobodyYet")}
        />
      </Fact>
      <Fact name={word("committedBy")}>
        <Lines lines={commits.map(({ group }) => group)} otherwise={word("noGroupYet")} />
      </Fact>
    </Facts>
  );
}

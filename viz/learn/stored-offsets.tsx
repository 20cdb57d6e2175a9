import type { Frame } from "../../sim/index.ts";
import { word } from "./words.ts";

const MOST_ROWS = 4;

/** The newest record of each key in `__consumer_offsets`, which the stage leaves out. */
export function StoredOffsets({ frame }: { frame: Frame }) {
  const rows = frame.groups.flatMap((group) =>
    frame.partitions
      .filter((name) => group.topics.includes(frame.partition(name)?.topic ?? ""))
      .map((partition) => ({ group, partition })),
  );
  return (
    <table class="table stored-offsets">
      <caption>
        <code>__consumer_offsets</code>
      </caption>
      <thead>
        <tr>
          <th>{word("commitKey")}</th>
          <th>{word("commitValue")}</th>
          <th>{word("commitKeeper")}</th>
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, MOST_ROWS).map(({ group, partition }) => (
          <tr key={`${group.name} ${partition}`}>
            <td>
              {group.name}, {partition}
            </td>
            <td class="number">{group.committed(partition) ?? word("nothingYet")}</td>
            <td>{group.coordinator}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

import type { RecordId, RecordPlace } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { playheadMs, select } from "../state/index.ts";
import { Name } from "./parts.tsx";
import { RecordFacts } from "./record-facts.tsx";
import { Steps } from "./steps.tsx";
import { useRerun } from "./use-rerun.ts";

const SHOWN_OUTPUTS = 5;

function Related({ record, words }: { record: RecordId; words: string }) {
  return (
    <p>
      <button type="button" class="link" onClick={() => select({ kind: "record", record })}>
        {words} {record.partition}
      </button>
    </p>
  );
}

export function RecordDetails({ record }: { record: RecordId | RecordPlace }) {
  const life = useRerun((engine, scenario) => engine.trace(scenario, record), [record]);
  if (life === undefined) return <p class="soft">Running again to follow this record…</p>;
  if (life === null) {
    const place =
      "broker" in record &&
      `${record.broker} never holds a record at offset ${formatCount(record.offset)} of ${record.partition}.`;
    return <p class="soft">{place || "This record is never sent in this run."}</p>;
  }
  const { producer, partition, index } = life.record;
  return (
    <>
      <h2>One record's life</h2>
      {life.note && <p class="soft">{life.note}</p>}
      <p>
        Number {formatCount(index + 1)} of those that <Name name={producer} /> sends to{" "}
        <Name kind="partition" name={partition} />.
      </p>
      <RecordFacts life={life} atMs={playheadMs.value} />
      <p class={`callout ${life.fate.severity}`}>{life.fate.text}</p>
      {life.input && <Related record={life.input} words="Follow its input from" />}
      {life.outputs.slice(0, SHOWN_OUTPUTS).map((output, place) => (
        <Related key={place} record={output} words={`Follow the output of ${output.producer} to`} />
      ))}
      <Steps
        label="The record's life"
        steps={life.steps}
        decimals={4}
        current={life.steps.findLastIndex(({ atMs }) => atMs <= playheadMs.value)}
      />
    </>
  );
}

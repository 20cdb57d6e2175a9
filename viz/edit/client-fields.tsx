// The fields of a producer, a consumer group and a quota.

import type { JSONPath } from "jsonc-parser";
import { releases } from "../../sim/index.ts";
import { glossary } from "../design/glossary.ts";
import { Field, valueAt } from "./fields.tsx";
import { namesIn } from "./rows.tsx";

const CLIENTS = ["librdkafka", "kafkajs", ...releases.toReversed().map((release) => `java-${release}`)];

/** A setting can go by several names. The form edits the one that is written, or else the first. */
function settingOf(owner: JSONPath, ...names: string[]): JSONPath {
  const written = names.find((name) => valueAt([...owner, "config", name]) !== undefined);
  return [...owner, "config", written ?? names[0]];
}

function ClientField({ owner }: { owner: JSONPath }) {
  return (
    <Field
      label="Client"
      path={[...owner, "client"]}
      choices={CLIENTS}
      blank="java"
      kind="text"
      hint="The library, whose defaults and names of settings apply"
    />
  );
}

export function ProducerFields({ index }: { index: number }) {
  const owner = ["producers", index];
  const isKafkaJs = valueAt([...owner, "client"]) === "kafkajs";
  return (
    <>
      {valueAt([...owner, "topics"]) === undefined ? (
        <Field label="Topic" path={[...owner, "topic"]} blank="" kind="text" />
      ) : (
        <Field label="Topics" path={[...owner, "topics"]} blank="" kind="names" />
      )}
      <Field label="Records a second" path={[...owner, "rate"]} blank="0" />
      <Field
        label="acks"
        path={settingOf(owner, "acks", "request.required.acks")}
        choices={["0", "1", "all"]}
        hint={glossary.acks}
      />
      <Field label="Distinct keys" path={[...owner, "keys"]} blank="none" />
      <ClientField owner={owner} />
      <Field
        label="Instances"
        path={[...owner, "instances"]}
        blank="1"
        hint="Copies of the producer that share its rate, each with its own connections"
      />
      <Field label="Record size" path={[...owner, "recordSize"]} blank="100B" />
      <Field
        label="Compression"
        path={
          isKafkaJs
            ? settingOf(owner, "compression")
            : settingOf(owner, "compression.type", "compression.codec")
        }
        choices={["gzip", "snappy", "lz4", "zstd"]}
        blank="none"
      />
      <Field
        label="Compression ratio"
        path={[...owner, "compressionRatio"]}
        hint="How many times smaller a full batch gets"
      />
      <TransactionFields owner={owner} idName={isKafkaJs ? "transactionalId" : "transactional.id"} />
    </>
  );
}

/** A schedule cannot stand without an id, so it is offered only with one, and goes when that is cleared. */
function TransactionFields({ owner, idName }: { owner: JSONPath; idName: string }) {
  const id = settingOf(owner, idName);
  const schedule = [...owner, "transaction"];
  return (
    <>
      <Field
        label="Transactional id"
        path={id}
        blank="none"
        kind="text"
        clears={schedule}
        hint="With one, the producer writes in transactions"
      />
      {(valueAt(id) ?? valueAt(schedule)) !== undefined && (
        <>
          <Field label="Commits every" path={[...schedule, "every"]} blank="100ms" />
          <Field label="Share aborted" path={[...schedule, "abort"]} blank="0" hint="From 0 to 1" />
        </>
      )}
    </>
  );
}

function OutputFields({ path }: { path: JSONPath }) {
  const every = [...path, "every"];
  return (
    <>
      <Field
        label="Writes to"
        path={[...path, "topic"]}
        choices={namesIn("topics")}
        blank="no topic"
        kind="text"
        clears={path}
        hint="Each record that it processes makes one in this topic"
      />
      {valueAt(path) !== undefined && (
        <Field
          label="Exactly once"
          path={[...path, "exactlyOnce"]}
          choices={["true"]}
          blank="false"
          clears={every}
          hint="It commits its output and its offsets in one transaction"
        />
      )}
      {(valueAt([...path, "exactlyOnce"]) === true || valueAt(every) !== undefined) && (
        <Field label="Commits every" path={every} blank="100ms" />
      )}
    </>
  );
}

export function GroupFields({ index }: { index: number }) {
  const owner = ["groups", index];
  return (
    <>
      <Field
        label="Topics"
        path={[...owner, "topics"]}
        blank=""
        kind="names"
        hint="With commas between them"
      />
      <Field label="Consumers" path={[...owner, "consumers"]} blank="1" />
      <Field label="Time per record" path={[...owner, "processingTime"]} blank="0" />
      <ClientField owner={owner} />
      <Field
        label="Starts caught up"
        path={[...owner, "caughtUp"]}
        choices={["false", "true"]}
        hint="At time 0 it has committed the end of its topics' existing data"
      />
      {valueAt([...owner, "client"]) === "kafkajs" ? (
        <Field
          label="Reads uncommitted"
          path={settingOf(owner, "readUncommitted")}
          choices={["false", "true"]}
        />
      ) : (
        <Field
          label="Isolation level"
          path={settingOf(owner, "isolation.level")}
          choices={["read_uncommitted", "read_committed"]}
          hint={`read_committed: ${glossary.read_committed}`}
        />
      )}
      <Field
        label="Poison key"
        path={[...owner, "poison", "key"]}
        blank="none"
        kind="text"
        clears={[...owner, "poison"]}
        hint="Its code throws on every record with this key"
      />
      {valueAt([...owner, "poison"]) !== undefined && (
        <Field
          label="On that error"
          path={[...owner, "poison", "onError"]}
          choices={["crash", "skip"]}
          blank="crash"
        />
      )}
      <OutputFields path={[...owner, "writesTo"]} />
    </>
  );
}

export function QuotaFields({ index }: { index: number }) {
  const owner = ["quotas", index];
  const hint = "For each broker, such as 5MB/s";
  return (
    <>
      <Field
        label="For"
        path={[...owner, "client"]}
        choices={["*", ...namesIn("producers"), ...namesIn("groups")]}
        blank=""
        kind="text"
        hint="* is every client that has no quota of its own"
      />
      <Field label="Produce limit" path={[...owner, "producer_byte_rate"]} blank="none" hint={hint} />
      <Field label="Consume limit" path={[...owner, "consumer_byte_rate"]} blank="none" hint={hint} />
    </>
  );
}

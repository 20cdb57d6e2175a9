import { produce } from "immer";
import { releases, type Scenario } from "../../sim/index.ts";
import { glossary } from "../design/glossary.ts";
import { draft, setData } from "../state/index.ts";
import { GroupFields, ProducerFields, QuotaFields } from "./client-fields.tsx";
import { Field, itemsAt, valueAt } from "./fields.tsx";
import { AddButton, NamedList, namesIn, Rows, Section } from "./rows.tsx";

export function ScenarioForm() {
  if (!draft.value) return <p class="edit-form soft">The form comes back once the JSON is valid.</p>;
  const topic = valueAt(["topics", 0, "name"]) ?? "orders";
  return (
    <div class="edit-form">
      <Section title="Run">
        <div class="edit-row edit-run">
          <Field label="Title" path={["title"]} blank="" kind="text" />
          <Field label="Kafka release" path={["kafka"]} choices={releases} kind="text" />
          <Field label="Duration" path={["duration"]} blank="2m" />
          <Field label="Seed" path={["seed"]} blank="1" hint={glossary.seed} />
          {valueAt(["establishedProducers"]) !== undefined && (
            <Field
              label="Established"
              path={["establishedProducers"]}
              choices={["false", "true"]}
              hint="The producers have written to all their partitions before time 0"
            />
          )}
        </div>
      </Section>
      <Section title="Cluster">
        <div class="edit-row">
          <Field label="Brokers" path={["brokers"]} blank="3" />
          <Field label="Min ISR" path={["brokerConfig", "min.insync.replicas"]} hint={glossary["min ISR"]} />
          <Field
            label="Unclean election"
            path={["brokerConfig", "unclean.leader.election.enable"]}
            choices={["false", "true"]}
            hint={glossary["unclean election"]}
          />
          <Field label="Network latency" path={["network", "latency"]} hint="One way, such as 250us or 5ms" />
          <Field
            label="Disk latency"
            path={["disk", "latency"]}
            hint="One sync or uncached read, such as 1ms"
          />
        </div>
      </Section>
      <NamedList title="Topics" noun="topic" field="topics" fresh={{ partitions: 3 }}>
        {(index) => (
          <>
            <TopicShape label="Partitions" index={index} shape="partitions" />
            <TopicShape label="Replication factor" index={index} shape="replicationFactor" />
            <Field
              label="Min ISR"
              path={["topics", index, "config", "min.insync.replicas"]}
              blank="the cluster's"
            />
            <Field
              label="Existing data"
              path={["topics", index, "existing"]}
              blank="none"
              hint="What is there at time 0, over all partitions of one replica, such as 2TB"
            />
          </>
        )}
      </NamedList>
      <NamedList title="Producers" noun="producer" field="producers" fresh={{ topic, rate: 10 }}>
        {(index) => <ProducerFields index={index} />}
      </NamedList>
      <NamedList
        title="Consumer groups"
        noun="group"
        field="groups"
        fresh={{ topics: [topic], consumers: 1 }}
      >
        {(index) => <GroupFields index={index} />}
      </NamedList>
      <Section title="Quotas">
        <Rows field="quotas" labelOf={(index) => `quota ${index + 1}`}>
          {(index) => <QuotaFields index={index} />}
        </Rows>
        <AddButton field="quotas" noun="quota" item={newQuota()} />
      </Section>
      <Section title="Timeline">
        <Rows field="timeline" labelOf={(index) => `action ${index + 1}`}>
          {(index) => (
            <>
              <p class="edit-name">{describeAction(valueAt(["timeline", index]))}</p>
              <Field label="At" path={["timeline", index, "at"]} blank="10s" />
              {valueAt(["timeline", index, "for"]) !== undefined && (
                <Field label="For" path={["timeline", index, "for"]} />
              )}
            </>
          )}
        </Rows>
        <p class="soft">
          To add an action, move the playhead in the replay and click a node, or write it in the JSON.
        </p>
      </Section>
    </div>
  );
}

/** A quota for the first client that has none. */
function newQuota(): object {
  const limited = itemsAt(["quotas"]).map((quota) => Object(quota).client);
  const [producer, group] = (["producers", "groups"] as const).map((field) =>
    namesIn(field).find((name) => !limited.includes(name)),
  );
  return group && !producer
    ? { client: group, consumer_byte_rate: "1MB/s" }
    : { client: producer ?? "*", producer_byte_rate: "1MB/s" };
}

function describeAction(entry: unknown): string {
  const { do: action, target, group, producer, topic, partition } = Object(entry);
  return [action, target ?? group ?? producer ?? partition ?? topic].flat().join(" ");
}

/** An explicit assignment fixes both numbers, so changing either one replaces it. */
function TopicShape({
  label,
  index,
  shape,
}: {
  label: string;
  index: number;
  shape: "partitions" | "replicationFactor";
}) {
  const assignment = ["topics", index, "assignment"];
  const given = {
    partitions: itemsAt(assignment).length,
    replicationFactor: itemsAt([...assignment, 0]).length,
  };
  function change(value: unknown): undefined {
    const after = produce(draft.peek(), (scenario: Scenario | null) => {
      const topic: Record<string, unknown> = Object(scenario?.topics?.[index]);
      if (topic.assignment) Object.assign(topic, given, { assignment: undefined });
      topic[shape] = value;
    });
    setData(after);
  }
  const blank = given[shape] > 0 ? `${given[shape]}, as assigned` : undefined;
  return <Field label={label} path={["topics", index, shape]} blank={blank} onChange={change} />;
}

import type { Frame, TopicFrame } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import { Popover } from "../design/popover.tsx";
import { word } from "../learn/words.ts";
import { isDown } from "../stage/condition.ts";
import { DeedButton } from "./deed-button.tsx";
import { addPartition, addReplica, deleteTopic, MOST } from "./deeds.ts";
import { TopicForm } from "./forms.tsx";
import { Partition } from "./partition.tsx";
import { Column, Omitted } from "./parts.tsx";
import { pastActions, producerEntry } from "./past.ts";
import type { BoardProps } from "./shown.ts";

export function Topics(props: BoardProps) {
  const { frame, shown } = props;
  const tool = (
    <Popover
      class="button quiet"
      label={word("addTopic")}
      button={
        <>
          <Icon name="plus" /> {word("topic")}
        </>
      }
    >
      {(close) => <TopicForm frame={frame} onDone={close} />}
    </Popover>
  );
  return (
    <Column
      name="topics"
      omitted={frame.topics.length - shown.topics.length}
      tool={frame.topics.length > 0 && tool}
    >
      {frame.topics.length === 0 && (
        <div class="card-box first-topic" data-goal="topic">
          <p>{word("noTopicYet")}</p>
          <TopicForm frame={frame} />
        </div>
      )}
      {shown.topics.map((topic) => (
        <Topic key={topic.name} topic={topic} {...props} />
      ))}
    </Column>
  );
}

const sizeOf = (frame: Frame, name: string) => {
  const topic = frame.topics.find((one) => one.name === name);
  return topic ? topic.partitions.length + topic.omitted : 0;
};

function Topic({ topic, ...props }: BoardProps & { topic: TopicFrame }) {
  const { frame } = props;
  const { name, partitions } = topic;
  const copies = frame.partition(partitions[0])?.assigned.length ?? 1;
  const isMoving = frame.reassignments.some(({ finishedMs }) => finishedMs === null);
  const canCopy = !isMoving && copies < frame.brokers.filter((broker) => !isDown(broker)).length;
  return (
    <section class="card-box topic" aria-label={word("topicCalled", { name })} data-topic={name}>
      <header>
        <b class="clip" title={name}>
          {name}
        </b>
        <DeedButton
          class="button quiet"
          label={word("addPartitionTo", { name })}
          disabled={sizeOf(frame, name) >= MOST.partitions}
          deed={(now) => addPartition(name, sizeOf(now, name) + 1)}
        >
          <Icon name="plus" /> {word("partition")}
        </DeedButton>
        <Popover class="button quiet square" label={word("moreFor", { name })} button={<Icon name="down" />}>
          {(close) => (
            <>
              <DeedButton
                class="menu-item"
                label={word("addCopy")}
                disabled={!canCopy}
                deed={() => addReplica(name, copies + 1)}
                onDone={close}
              />
              <DeedButton
                class="menu-item"
                label={word("deleteName", { name })}
                deed={() => deleteTopic(name)}
                onDone={close}
              />
            </>
          )}
        </Popover>
      </header>
      {partitions.map((partition) => (
        <Partition key={partition} name={partition} {...props} />
      ))}
      <Omitted count={topic.omitted} />
      <Unnoticed topic={topic} {...props} />
    </section>
  );
}

/** By then, a group that knows of a new partition has given it to a member. */
const NOTICED_AFTER_MS = 6000;
const METADATA_MAX_AGE_MS = 300_000;

/** Clients with Kafka's defaults use a new partition only minutes later, which would look like a fault. */
function Unnoticed({ topic, replay, frame }: BoardProps & { topic: TopicFrame }) {
  const { name } = topic;
  const partition = topic.partitions.at(-1) ?? "";
  const growth = pastActions(replay, frame).findLast(
    ({ entry }) => entry.do === "add-partitions" && entry.topic === name,
  );
  const ageMs = frame.atMs - (growth?.atMs ?? -Infinity);
  if (ageMs > METADATA_MAX_AGE_MS) return null;
  const groups = frame.groups
    .filter(({ state, topics }) => ageMs > NOTICED_AFTER_MS && state === "Stable" && topics.includes(name))
    .filter(({ roster }) => !roster.some(({ partitions }) => partitions.includes(partition)));
  const producers = frame.producers
    .filter((one) => !isDown(one) && one.topics.includes(name) && frame.partition(partition)?.endOffset === 0)
    .filter((one) => !producerEntry(one.name)?.config?.["metadata.max.age.ms"]);
  const clients = [...producers, ...groups]
    .map((one) => one.name)
    .slice(0, 3)
    .join(", ");
  return clients && <p class="board-note soft">{word("unnoticed", { clients, partition })}</p>;
}

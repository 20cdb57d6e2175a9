import type { GroupFrame, MemberFrame, Word } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { Icon } from "../design/icon.tsx";
import { Popover } from "../design/popover.tsx";
import { word } from "../learn/words.ts";
import { conditionOf, isDown } from "../stage/condition.ts";
import { DeedButton } from "./deed-button.tsx";
import { addConsumer, crashConsumer, deleteGroup, MOST, startConsumer, stopConsumers } from "./deeds.ts";
import { GroupForm, ResetForm } from "./forms.tsx";
import { Column, describeRecord, isSelected, Omitted, showLife } from "./parts.tsx";
import type { BoardProps, Consumer } from "./shown.ts";

const MOST_RECEIVED = 50;
/** A rebalance can be over in milliseconds, too soon to be seen. */
const REBALANCE_SHOWN_MS = 4000;

export function Groups(props: BoardProps) {
  const { frame, shown } = props;
  const hasTopic = frame.topics.length > 0;
  const omitted = frame.groups.filter(
    (one) => !one.members.every(isDown) && !shown.groups.some(({ group }) => group === one),
  );
  const tool = (
    <Popover
      class="button quiet"
      label={word("addGroup")}
      button={
        <>
          <Icon name="plus" /> {word("group")}
        </>
      }
    >
      {(close) => <GroupForm frame={frame} onDone={close} />}
    </Popover>
  );
  return (
    <Column name="groups" omitted={omitted.length} tool={hasTopic && shown.groups.length > 0 && tool}>
      {shown.groups.length === 0 && !hasTopic && <p class="placeholder soft">{word("groupsWait")}</p>}
      {shown.groups.length === 0 && hasTopic && (
        <div class="card-box" data-goal="read">
          <GroupForm frame={frame} />
        </div>
      )}
      {shown.groups.map(({ group, consumers }) => (
        <Group key={group.name} group={group} consumers={consumers} {...props} />
      ))}
    </Column>
  );
}

function Group({ group, consumers, ...props }: BoardProps & { group: GroupFrame; consumers: Consumer[] }) {
  const { name, members, state, lag } = group;
  const running = members.filter((member) => !isDown(member));
  const isRebalancing = state !== "Stable" && state !== "Empty" && state !== "Dead";
  const { replay, frame } = props;
  const lane = replay.lanes().groups.find((one) => one.name === name);
  const settledMs = lane?.spans.findLast(({ startMs }) => startMs <= frame.atMs)?.startMs ?? 0;
  const hasJustRebalanced = state === "Stable" && frame.atMs - settledMs < REBALANCE_SHOWN_MS;
  return (
    <section
      class="card-box reader-group"
      aria-label={word("groupCalled", { name })}
      data-rebalancing={isRebalancing}
    >
      <header>
        <b class="clip" title={name}>
          {name}
        </b>
        {isRebalancing && <span class="chip warning">{word("rebalancing")}</span>}
        {hasJustRebalanced && <span class="chip warning">{word("rebalanced")}</span>}
        <span class="chip number">{word("lagCount", { count: formatCount(lag) })}</span>
      </header>
      {consumers.map((consumer) => (
        <ConsumerCard key={consumer.member.name} group={group} {...consumer} {...props} />
      ))}
      <Omitted count={members.length - consumers.length} />
      <footer>
        <DeedButton
          class="button quiet"
          label={word("addConsumerTo", { name })}
          disabled={running.length >= MOST.consumers || group.isMirror}
          deed={() => addConsumer(name)}
        >
          <Icon name="plus" /> {word("consumer")}
        </DeedButton>
        <Popover
          class="button quiet reset-offsets"
          label={word("resetOffsetsOf", { name })}
          button={
            <>
              <Icon name="undo" /> {word("resetOffsets")}
            </>
          }
        >
          {(close) => <ResetForm group={group} onDone={close} />}
        </Popover>
        {running.length === 0 && (
          <DeedButton
            class="button quiet square"
            label={word("deleteName", { name })}
            deed={() => deleteGroup(name)}
          >
            <Icon name="bin" />
          </DeedButton>
        )}
      </footer>
    </section>
  );
}

function activityOf({ name, activity, partitions }: MemberFrame, { roster }: GroupFrame): string {
  const words: Partial<Record<typeof activity, Word>> = {
    rebalancing: roster.some(({ node, partitions }) => node === name && partitions.length > 0)
      ? "rebalancing"
      : "joining",
    idle: "idle",
  };
  const key = words[activity];
  if (key) return word(key);
  const isOneTopic = new Set(partitions.map(({ partition }) => partition.replace(/-\d+$/, ""))).size === 1;
  const names = partitions.map(({ partition }, place) =>
    isOneTopic && place > 0 ? partition.replace(/.*-/, "") : partition,
  );
  return word("owns", { partitions: names.join(", ") });
}

function ConsumerCard({
  member,
  color,
  group,
  replay,
  frame,
}: BoardProps & Consumer & { group: GroupFrame }) {
  const { name } = member;
  const condition = conditionOf(member, { frame, replay });
  const { count, records } = replay.received(name, frame.atMs, MOST_RECEIVED);
  const status =
    condition.look === "well" || condition.look === "stale" ? activityOf(member, group) : condition.word;
  return (
    <article
      class="consumer"
      aria-label={name}
      data-consumer={name}
      data-down={isDown(member)}
      data-owns={member.activity === "consuming"}
      style={{ "--color": color }}
    >
      <b class="clip" title={name}>
        {name}
      </b>
      <span class="status soft clip" title={status}>
        {status}
      </span>
      <span class="tools">
        {isDown(member) ? (
          <DeedButton
            class="button start-consumer"
            label={word("startName", { name })}
            deed={() => startConsumer(group.name, name)}
          >
            {word("start")}
          </DeedButton>
        ) : (
          <Popover
            class="button quiet square"
            label={word("moreFor", { name })}
            button={<Icon name="down" />}
          >
            {(close) => (
              <>
                <DeedButton
                  class="menu-item"
                  label={word("stopName", { name })}
                  deed={() => stopConsumers([name])}
                  onDone={close}
                />
                <DeedButton
                  class="menu-item"
                  label={word("crashName", { name })}
                  deed={() => crashConsumer(name)}
                  onDone={close}
                />
              </>
            )}
          </Popover>
        )}
      </span>
      <div class="received">
        <span class="soft number">
          {replay.info.showsRecords
            ? word("receivedCount", { count: formatCount(count) })
            : word("tooManyToList")}
        </span>
        {/* The newest comes first, in the place that the eye and the keyboard reach first. */}
        <div>
          {records
            .map((record, place) => (
              <button
                key={count - records.length + place}
                type="button"
                class="clip"
                title={describeRecord(record)}
                aria-label={describeRecord(record)}
                aria-current={isSelected(record)}
                tabIndex={place < records.length - 3 ? -1 : undefined}
                onClick={() => showLife(record)}
              >
                {record.key !== null && <b>{record.key} </b>}
                {record.value === undefined ? `#${record.offset}` : (record.value ?? "∅")}
              </button>
            ))
            .reverse()}
        </div>
      </div>
    </article>
  );
}

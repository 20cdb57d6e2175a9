// The way from an empty cluster to a group that reads its records again. It follows the cluster, so a step counts
// whether it was done by a button or by typing.

import type { Frame, Replay, Word } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import { word } from "../learn/words.ts";
import { isDown } from "../stage/condition.ts";
import { offerToType } from "./deed-button.tsx";
import { addConsumer, addGroup, createTopic, type Deed, resetOffsets, send } from "./deeds.ts";

const GOALS = [
  ["topic", "goalTopic"],
  ["send", "goalSend"],
  ["read", "goalRead"],
  ["reset", "goalReset"],
] as const;

export interface Advice {
  /** The first goal that is not met. The control for it is outlined. */
  goal: (typeof GOALS)[number][0] | "restart" | "free";
  text: string;
  deed?: Deed;
}

export function adviceFor(replay: Replay, frame: Frame): Advice {
  const topic = frame.topics.at(-1)?.name;
  if (topic === undefined)
    return { goal: "topic", text: word("adviseTopic"), deed: createTopic("orders", 3) };
  if (!frame.partitions.some((name) => frame.partition(name)?.endOffset))
    return { goal: "send", text: word("adviseSend"), deed: send(frame, topic, "oslo", "hello") };

  // A console consumer without --group has a group too, but nobody would reset it.
  const groups = frame.groups.filter(({ name }) => !name.startsWith("console-consumer-"));
  const hasRead = (name: string) =>
    !replay.info.showsRecords || replay.received(name, frame.atMs, 0).count > 0;
  const readers = groups.filter(({ members }) => members.some(({ name }) => hasRead(name)));
  const group = readers.find(({ members }) => members.every(isDown)) ?? readers.at(0);
  if (!group && groups.some(({ members }) => !members.every(isDown))) {
    const isWaiting = groups.some(({ state }) => state === "Stable");
    return { goal: "read", text: word(isWaiting ? "adviseSendMore" : "adviseWait") };
  }
  if (!group) return { goal: "read", text: word("adviseRead"), deed: addGroup("billing", topic, true) };

  const say = (key: Word) => word(key, { group: group.name });
  const past = replay.lanes().faults.filter(({ startMs }) => startMs <= frame.atMs);
  const reset = past.findLastIndex((action) => action.do === "reset-offsets");
  const isStopped = group.members.every(isDown);
  if (reset < 0 && !isStopped) return { goal: "reset", text: say("adviseStop") };
  if (reset < 0) return { goal: "reset", text: say("adviseReset"), deed: resetOffsets(group, "earliest") };
  if (isStopped && reset === past.length - 1)
    return { goal: "restart", text: say("adviseRestart"), deed: addConsumer(group.name) };
  return { goal: "free", text: word("adviseFree") };
}

export function Guide({ advice: { goal, text, deed } }: { advice: Advice }) {
  const current = GOALS.findIndex(([name]) => name === goal);
  return (
    <section class="guide" aria-label={word("guide")}>
      <ol>
        {GOALS.map(([name, label], index) => {
          const isMet = current < 0 || index < current;
          return (
            <li key={name} data-met={isMet || undefined} aria-current={index === current && "step"}>
              <span class="ordinal number">{isMet ? <Icon name="check" /> : index + 1}</span>
              <span class="goal">{word(label)}</span>
              {isMet && <span class="offscreen">, {word("met")}</span>}
            </li>
          );
        })}
      </ol>
      <p>
        <span aria-live="polite">{text}</span>{" "}
        {deed && (
          <button type="button" class="link" onClick={() => offerToType(deed.command)}>
            {word("orType")}
          </button>
        )}
      </p>
    </section>
  );
}

// What the board draws of a frame. A scenario from the library can have far more than there is room for.

import type { Frame, GroupFrame, MemberFrame, ProducerFrame, Replay, TopicFrame } from "../../sim/index.ts";
import { isDown } from "../stage/condition.ts";

const MOST_DRAWN = { topics: 8, partitions: 24, producers: 8, groups: 8, consumers: 12 };

/** The page's hues, in an order that keeps neighbours apart. */
const HUES = [0, 2, 3, 4, 1, 7, 6, 5];
const colorOf = (place: number) => `var(--hue-${HUES[place % HUES.length]})`;

export interface Consumer {
  member: MemberFrame;
  color: string;
}

export interface Shown {
  producers: ProducerFrame[];
  topics: TopicFrame[];
  groups: { group: GroupFrame; consumers: Consumer[] }[];
}

export interface BoardProps {
  replay: Replay;
  frame: Frame;
  shown: Shown;
}

/** The console's tools leave a client behind each time that they are run. */
const isSpent = ({ name }: { name: string }, nodes: readonly (MemberFrame | ProducerFrame)[]) =>
  /^console-(producer|consumer)/.test(name) && nodes.every(isDown);

/** Those that are running come before the rest, and then the newest. */
function fewOf(members: readonly MemberFrame[]): MemberFrame[] {
  const kept = [...members.filter(isDown), ...members.filter((one) => !isDown(one))].slice(
    -MOST_DRAWN.consumers,
  );
  return members.filter((member) => kept.includes(member));
}

export function shownOf(frame: Frame): Shown {
  const groups = frame.groups.filter((group) => !isSpent(group, group.members)).slice(-MOST_DRAWN.groups);
  return {
    producers: frame.producers.filter((one) => !isSpent(one, [one])).slice(-MOST_DRAWN.producers),
    topics: frame.topics.slice(-MOST_DRAWN.topics).map(({ name, partitions, omitted }) => ({
      name,
      partitions: partitions.slice(0, MOST_DRAWN.partitions),
      omitted: omitted + Math.max(0, partitions.length - MOST_DRAWN.partitions),
    })),
    groups: groups.map((group) => ({
      group,
      consumers: fewOf(group.members).map((member) => ({
        member,
        // A consumer keeps its colour as others come and go.
        color: colorOf(5 * frame.groups.indexOf(group) + group.members.indexOf(member)),
      })),
    })),
  };
}

// Findings about keys that moved to another partition, and about records that were processed out of order.

import { distinct, groupedBy, highest, sumOf } from "../../../kernel/collections.ts";
import { safeLine } from "../../../kernel/safe-text.ts";
import { MS } from "../../../kernel/time.ts";
import { counted, listed, sentences, span } from "../../../kernel/wording.ts";
import type { KeysMoved } from "../../../protocol/facts/data.ts";
import type { GroupDisorder } from "../../audit/groups/results.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { ANY } from "../../view/event-index.ts";
import type { FindingDraft } from "./draft.ts";
import { troubleAt } from "./producers.ts";

export type KeyChange = KeysMoved & { atMs: number };

const topicOf = ({ first }: GroupDisorder) => first.older.stream.tp.topic;
const keysOf = (disorders: readonly GroupDisorder[]) => distinct(disorders.flatMap(({ keys }) => [...keys]));
const earliest = (disorders: readonly GroupDisorder[]) => highest(disorders, ({ first }) => -first.atUs);

export function keyFindings(
  changes: readonly KeyChange[],
  disorders: readonly GroupDisorder[],
  clusterView: ClusterView,
): FindingDraft[] {
  const moves = groupedBy(
    changes.filter((change) => change.moves.length > 0),
    (change) => change.topic,
  );
  const isOfMove = (each: GroupDisorder) => each.reason === "moved" && moves.has(topicOf(each));
  const others = groupedBy(
    disorders.filter((each) => !isOfMove(each)),
    (each) => `${each.reason} ${topicOf(each)} ${each.group}`,
  );
  return [
    ...[...moves].map(([topic, own]) => {
      const caused = disorders.filter((each) => isOfMove(each) && topicOf(each) === topic);
      return movedKeyFinding(topic, own, caused, clusterView);
    }),
    ...[...others.values()].map((alike) => disorderFinding(alike, clusterView)),
  ];
}

function movedKeyFinding(
  topic: string,
  changes: readonly KeyChange[],
  disorders: readonly GroupDisorder[],
  { eventIndex }: ClusterView,
): FindingDraft {
  const moves = changes.flatMap((change) => change.moves);
  const moved = `${counted(distinct(moves.map((move) => move.key)).length, "key")} of ${topic} moved to another partition`;
  const examples = distinct(
    moves.map(({ key, from, to }) => `${safeLine(key)} from ${from.name} to ${to.name}`),
  );
  const [{ atMs }] = changes;
  const broken = [...groupedBy(disorders, (each) => each.group)].map(([group, own]) => {
    const keys = keysOf(own);
    const records = counted(
      sumOf(own, (each) => each.count),
      "record",
    );
    return {
      title: `${group} processed ${counted(keys.length, "key")} of ${topic} out of order`,
      text: `${group} processed ${records} after newer ones of the same key, first at ${span(earliest(own).first.atUs / MS)}: ${listed(keys.map(safeLine))}.`,
    };
  });
  return {
    kind: "keys-moved",
    severity: broken.length > 0 ? "bad" : "warning",
    title: broken[0]?.title ?? moved,
    text: sentences(
      `${moved} at ${span(atMs)}: ${listed(examples, 4)}.`,
      "Kafka keeps order only within a partition.",
      ...broken.map((each) => each.text),
      broken.length === 0 && "No group processed a key's newer records before its older ones in this run.",
    ),
    causes: [eventIndex.between("partitions-added", ANY, 0, atMs).findLast((event) => event.topic === topic)],
  };
}

const WHY = {
  scattered:
    "Kafka keeps order only within a partition, and these records were given their partitions without regard to their keys.",
  moved: "Kafka keeps order only within a partition, and the key moved when partitions were added.",
  "one-partition":
    "Either they were written to the log in that order, or the group went back for records that it had passed over.",
};

function disorderFinding(alike: readonly GroupDisorder[], clusterView: ClusterView): FindingDraft {
  const example = earliest(alike);
  const { group, reason, first } = example;
  const { key, atUs, older, newer } = first;
  const { stream, record } = older;
  const records = counted(
    sumOf(alike, (each) => each.count),
    "record",
  );
  const title = `${group} processed ${records} of ${topicOf(example)} out of order`;
  const where = reason === "one-partition" ? "the same partition" : newer.stream.tp.name;
  return {
    kind: "out-of-order",
    severity: "bad",
    title,
    text: sentences(
      `${title}, with ${counted(keysOf(alike).length, "key")} among them.`,
      `At ${span(atUs / MS)} it processed a record of ${safeLine(key)} from ${stream.tp.name}, after one from ${where} that ${stream.producer} had sent later.`,
      WHY[reason],
    ),
    causes: reason === "one-partition" ? troubleAt(stream, stream.timestampUs(record), clusterView) : [],
  };
}

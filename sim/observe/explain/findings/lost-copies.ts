// Where the copies of lost records were, and what became of each.

import { entryOf } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import type { RecordBatch, RecordStream } from "../../../protocol/records.ts";
import { RangeSet } from "../../audit/range-set.ts";
import type { Deletion, RecordResults, Refusal } from "../../audit/records/audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import { ANY } from "../../view/event-index.ts";
import type { EventOf } from "../../view/notable-event.ts";
import { producerPlan } from "../events/data.ts";
import type { StoryLine } from "../story.ts";
import type { Why } from "./draft.ts";

export type Election = EventOf<"leader-elected">;
export type Drop = EventOf<"log-truncated">;

/** The lost records of one stream that one leader appended in one epoch, or that reached no log. */
export interface Loss {
  stream: RecordStream;
  acks: number;
  count: number;
  /** When the first and the last of the records were sent. */
  fromMs: number;
  toMs: number;
  /** The leader that appended the records, or null if they reached no log. */
  writer: string | null;
  /** With acks=0, why a broker would not append some of the stream's lost records. */
  refusal: Refusal | null;
  /** The producer counted them as written only because a later batch was. */
  wasPresumed?: boolean;
  /** The truncations that dropped copies of the records, in time order. */
  drops: Drop[];
  deletions: Deletion[];
  /** The brokers that still have some of the records, but are not the leader. */
  holders: string[];
  /** The elections that came after the epoch in which the records were appended. */
  elections: Election[];
}

export interface Explanation extends Why {
  mechanism: string;
  /** When the loss became certain. */
  atMs: number;
  line?: StoryLine;
}

export const them = ({ count }: Loss) => (count === 1 ? "the record" : "them");

export function lossesOf(
  stream: RecordStream,
  lost: RangeSet,
  audit: RecordResults,
  clusterView: ClusterView,
): Loss[] {
  const { tp } = stream;
  const nowhere = () => ({
    records: new RangeSet(),
    drops: new Set<Drop>(),
    deletions: new Set<Deletion>(),
    holders: new Set<string>(),
  });
  const epochs = new Map<number, ReturnType<typeof nowhere>>();
  const copiesIn = (batches: readonly RecordBatch[]) =>
    batches
      .filter((batch) => batch.stream === stream && lost.countIn(batch.first, batch.first + batch.count) > 0)
      .map((batch) => {
        const copies = entryOf(epochs, batch.leaderEpoch, nowhere);
        copies.records.add(batch.first, batch.first + batch.count);
        return copies;
      });
  for (const { event, dropped } of clusterView.truncations.get(tp) ?? []) {
    for (const copies of copiesIn(dropped)) copies.drops.add(event);
  }
  for (const deletion of audit.deletions.get(tp) ?? []) {
    for (const copies of copiesIn(deletion.batches)) copies.deletions.add(deletion);
  }
  // A broker that was away when a reassignment dropped it still has its log.
  for (const [node, logs] of clusterView.logs.disks) {
    for (const copies of copiesIn(logs.get(tp)?.batches ?? [])) copies.holders.add(node);
  }

  const acks = producerPlan(stream.producer, clusterView)?.config.acks ?? -1;
  const metadata = clusterView.metadataOf(tp);
  const measure = (records: RangeSet): Loss => {
    const ranges = [...records.ranges()];
    const [fromMs, toMs] = [ranges[0][0], ranges[ranges.length - 1][1] - 1].map(
      (record) => stream.timestampUs(record) / MS,
    );
    const copies = { writer: null, refusal: null, drops: [], deletions: [], holders: [], elections: [] };
    return { stream, acks, count: records.size, fromMs, toMs, ...copies };
  };
  const losses: Loss[] = [];
  // Where the batch that stood as proof is lost too, what took that one explains the records that were written.
  const presumed = audit.presumed.get(stream) ?? new RangeSet();
  const disproved = new RangeSet();
  for (const [from, to] of presumed.ranges()) if (lost.countIn(to, to + 1) === 0) disproved.add(from, to);
  let rest = lost.minus(disproved);
  // A record that was appended twice is lost with its last copy.
  for (const [epoch, { records, drops, deletions, holders }] of [...epochs].sort(([a], [b]) => b - a)) {
    const these = rest.intersect(records);
    rest = rest.minus(records);
    if (these.size === 0) continue;
    const [holder] = [...[...drops, ...deletions].map(({ node }) => node), ...holders];
    losses.push({
      ...measure(these),
      writer: metadata.nodeOf(metadata.leaderIn(tp, epoch) ?? -1) ?? holder,
      drops: [...drops],
      deletions: [...deletions],
      holders: [...holders],
      elections: clusterView.eventIndex
        .all("leader-elected", tp.name)
        .filter((election) => election.epoch > epoch),
    });
  }
  for (const refusal of audit.refusals.get(stream) ?? []) {
    const these = rest.intersect(refusal.records);
    rest = rest.minus(these);
    if (these.size > 0) losses.push({ ...measure(these), refusal });
  }
  for (const these of [lost.intersect(disproved), rest.intersect(presumed)])
    if (these.size > 0) losses.push({ ...measure(these), wasPresumed: true });
  rest = rest.minus(presumed);
  if (rest.size > 0) losses.push(measure(rest));
  return losses;
}

/**
 * Finds a deletion of the topic after the records were sent. A deletion can remove the logs and still never
 * complete.
 */
export function topicDeletion({ stream, fromMs, deletions }: Loss, { eventIndex, plan }: ClusterView) {
  const { topic } = stream.tp;
  const done = eventIndex.all("topic-deleted").find((event) => event.topic === topic && event.atMs >= fromMs);
  const request = eventIndex
    .between("action", ANY, 0, (deletions.at(-1)?.atUs ?? -1) / MS)
    .findLast(({ action }) => {
      const step = plan.timeline[action];
      return step.do === "delete-topic" && step.topic === topic;
    });
  const moved = request && eventIndex.between("isr-shrank", stream.tp.name, request.atMs, Infinity);
  return done ?? (moved?.some(({ reason }) => reason === "reassignment") ? undefined : request);
}

// Finds acknowledged records that are not lost yet, but would be if the failures in progress ran their
// course.

import { distinct, groupedBy, sumOf } from "../../../kernel/collections.ts";
import { MS } from "../../../kernel/time.ts";
import { countedWere, namedOrCounted } from "../../../kernel/wording.ts";
import type { PartitionState } from "../../../protocol/cluster-image.ts";
import type { LogView } from "../../../protocol/facts/data.ts";
import type { RecordStream } from "../../../protocol/records.ts";
import { writersIn } from "../../../scenario/plan/cluster-plan.ts";
import { RangeSet } from "../../audit/range-set.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { StreamAudit } from "../../audit/records/stream-audit.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { StoredMetadata } from "../../view/stored-metadata.ts";

/**
 * With acks=1, even a healthy cluster always has a few records on the leader alone. They count only where a
 * fault affects the partition, so that its leader may be replaced or its high watermark cannot advance.
 */
export function lossesUnderWay(
  streams: Iterable<StreamAudit>,
  { streams: fates }: RecordResults,
  clusterView: ClusterView,
): { clause: string; subjects: string[] }[] {
  const fateOf = new Map(fates.map((fate) => [fate.stream, fate]));
  const exposed = [...groupedBy(streams, ({ stream }) => stream.tp)].flatMap(([tp, streamAudits]) => {
    const metadata = clusterView.metadataOf(tp);
    const state = metadata.stored(tp);
    if (!state) return [];
    const trouble = troubleOf(state, metadata, clusterView);
    if (trouble === null) return [];
    const longest = clusterView.logs.best(tp);
    const shorter = possibleLeaders(state, metadata, clusterView, trouble)
      .map((id) => clusterView.logs.on(metadata.cluster.catalog.broker(id), tp))
      .filter((log) => log.endOffset < longest.endOffset);
    return streamAudits.flatMap(({ stream, acked, owed }) => {
      const fate = fateOf.get(stream);
      const kept = owed.minus(fate?.lost ?? new RangeSet());
      const missing = Math.max(0, ...shorter.map((log) => kept.intersect(beyond(log, longest, stream)).size));
      const count = trouble === "stuck" ? Math.max(missing, fate?.atRisk ?? 0) : missing;
      // A leader that is deposed without knowing it goes on acknowledging, unless it must wait for its followers.
      const isLosing =
        (trouble === "deposed" && (fate?.lost.size ?? 0) > 0) ||
        (acked.size > 0 &&
          isAboutToBeDeposed(state, metadata, clusterView) &&
          !waitsForFollowers(stream, metadata));
      return count > 0 || isLosing ? [{ stream, count }] : [];
    });
  });
  if (exposed.length === 0) return [];
  const count = sumOf(exposed, (each) => each.count);
  const partitions = namedOrCounted(distinct(exposed.map(({ stream }) => stream.tp.name)), "partition");
  const clause =
    count > 0
      ? `${countedWere(count, "acknowledged record")} still at risk in ${partitions}`
      : `a leader that was cut off could still acknowledge records for ${partitions}`;
  return [{ clause, subjects: distinct(exposed.map(({ stream }) => stream.producer)) }];
}

type Trouble = "leader" | "stuck" | "deposed" | null;

function troubleOf(
  state: PartitionState,
  metadata: StoredMetadata,
  { topology, eventIndex, hostedPartitions, nowUs }: ClusterView,
): Trouble {
  const nodeOf = (id: number) => metadata.cluster.catalog.broker(id);
  const isFailing = (node: string, peers: string[]) =>
    topology.nodes.get(node)?.state !== "running" || eventIndex.faults(node, peers, nowUs / MS).length > 0;
  const leader = metadata.nodeOf(state.leader);
  if (leader === null) return "leader";
  const others = state.replicas.filter((id) => id !== state.leader).map(nodeOf);
  const stillLeads = (node: string) => topology.isUp(node) && hostedPartitions.get(node)?.leads(state.tp);
  if (others.some((node) => isFailing(node, [leader, ...topology.quorumOf(node)]) && stillLeads(node)))
    return "deposed";
  if (isFailing(leader, [...others, ...topology.quorumOf(leader)])) return "leader";
  const waitsForFollower = state.isr.some((id) => id !== state.leader && isFailing(nodeOf(id), [leader]));
  const waitsForMinIsr =
    topology.rulesOf(leader).highWatermarkNeedsMinIsr && state.isr.length < metadata.minIsr(state);
  return waitsForFollower || waitsForMinIsr ? "stuck" : null;
}

function isAboutToBeDeposed(
  { leader: id, replicas }: PartitionState,
  metadata: StoredMetadata,
  { topology, eventIndex }: ClusterView,
): boolean {
  const leader = metadata.nodeOf(id);
  return (
    leader !== null &&
    replicas.length > 1 &&
    topology.isUp(leader) &&
    eventIndex.isCutOff(leader, topology.quorumOf(leader))
  );
}

const waitsForFollowers = ({ producer }: RecordStream, { cluster }: StoredMetadata) =>
  (writersIn(cluster.plan).find(({ name }) => name === producer)?.config.acks ?? -1) === -1;

/** An unclean election needs the whole ISR to be gone. */
function possibleLeaders(
  state: PartitionState,
  metadata: StoredMetadata,
  { topology }: ClusterView,
  trouble: Trouble,
): readonly number[] {
  const { catalog } = metadata.cluster;
  const isUnclean =
    metadata.topics.get(state.tp.topic)?.config["unclean.leader.election.enable"] ??
    topology.configOf(catalog.broker(state.replicas[0]))["unclean.leader.election.enable"];
  const hasSuccessor = state.isr.some((id) => id !== state.leader && topology.isUp(catalog.broker(id)));
  if (isUnclean && trouble === "leader" && !hasSuccessor) return state.replicas;
  return [...state.isr, ...(state.eligible ?? [])];
}

/** The stream's records that the longest log has past the end of another. */
function beyond({ endOffset }: LogView, longest: LogView, stream: RecordStream): RangeSet {
  const records = new RangeSet();
  for (const batch of longest.batches) {
    if (batch.stream !== stream || batch.endOffset <= endOffset) continue;
    const shared = Math.min(batch.count, Math.max(0, endOffset - batch.baseOffset));
    records.add(batch.first + shared, batch.first + batch.count);
  }
  return records;
}

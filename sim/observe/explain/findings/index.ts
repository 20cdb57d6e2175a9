import { groupedBy } from "../../../kernel/collections.ts";
import { counted, sentences } from "../../../kernel/wording.ts";
import type { Finding } from "../../../report/report.ts";
import type { GroupResults } from "../../audit/groups/results.ts";
import type { MirrorResults } from "../../audit/mirrors/audit.ts";
import type { RecordResults } from "../../audit/records/audit.ts";
import type { TransactionResults } from "../../audit/transactions/audit.ts";
import type { CopyResults } from "../../metrics/reassignments.ts";
import type { MetricSampler } from "../../metrics/sampler.ts";
import type { ClusterView } from "../../view/cluster-view.ts";
import type { Divergences } from "../../view/logs.ts";
import { chainOf, type NotableEvent } from "../../view/notable-event.ts";
import type { RunContext } from "../events/definition.ts";
import { definitionOf } from "../events/index.ts";
import type { StoryLine } from "../story.ts";
import { clientDownFindings } from "./clients-down.ts";
import * as cluster from "./cluster.ts";
import * as consumers from "./consumers.ts";
import { commitFindings, coordinatorFindings, loopFindings } from "./coordination.ts";
import { reassignmentFindings, underReplicatedFindings } from "./copying.ts";
import type { FindingDraft } from "./draft.ts";
import { type KeyChange, keyFindings } from "./keys.ts";
import { lagFindings } from "./lag.ts";
import { slowReadFindings, slowWriteFindings } from "./latency.ts";
import { linkFindings } from "./links.ts";
import { lossFindings } from "./loss.ts";
import { mirrorFindings } from "./mirrors.ts";
import { hangingFindings } from "./open-transactions.ts";
import { gravestFirst } from "./order.ts";
import { pauseFindings } from "./pauses.ts";
import * as producers from "./producers.ts";
import { throttleFindings } from "./quotas.ts";
import { hotPartitionFindings } from "./spread.ts";
import { stallFindings, stallLines } from "./stalls.ts";
import { transactionFindings } from "./transactions.ts";

export interface Audits {
  records: RecordResults;
  groups: GroupResults;
  transactions: TransactionResults;
  mirrors: MirrorResults[];
  keyChanges: readonly KeyChange[];
  diverged: Divergences;
  sampler: MetricSampler;
  copies: CopyResults;
}

/** Returns the findings, the most serious first, and the lines that they add to the story. */
export function findingsOf(
  audits: Audits,
  clusterView: ClusterView,
): { findings: Finding[]; lines: StoryLine[] } {
  const { records, groups, diverged } = audits;
  // A mirror only passes records on, so their order matters to the groups that read its copies.
  const disorders = groups.disorders.filter(
    (each) => !audits.mirrors.some(({ group }) => group.name === each.group),
  );
  const drafts = gravestFirst([
    ...lossFindings(records, clusterView),
    ...cluster.skippedActionFindings(clusterView),
    ...cluster.divergenceFindings(diverged, clusterView),
    ...mirrorFindings(audits.mirrors, clusterView),
    ...consumers.skipFindings(groups, clusterView),
    ...hangingFindings(clusterView),
    ...transactionFindings(audits, clusterView),
    ...producers.duplicateFindings(records, clusterView),
    ...producers.failureFindings(audits, clusterView),
    ...producers.reorderFindings(records, clusterView),
    ...cluster.offlineFindings(clusterView),
    ...loopFindings(groups, clusterView),
    ...coordinatorFindings(groups, clusterView),
    ...commitFindings(groups, clusterView),
    ...linkFindings(audits, clusterView),
    ...throttleFindings(clusterView),
    ...producers.blockFindings(audits, clusterView),
    ...stallFindings(records, clusterView),
    ...pauseFindings(groups, clusterView),
    ...slowWriteFindings(audits, clusterView),
    ...lagFindings(groups, clusterView),
    ...slowReadFindings(groups, records, clusterView),
    ...consumers.repeatFindings(groups, records, clusterView),
    ...keyFindings(audits.keyChanges, disorders, clusterView),
    ...cluster.quorumFindings(clusterView),
    ...cluster.logDirectoryFindings(clusterView),
    ...cluster.minIsrFindings(clusterView),
    ...cluster.crashLoopFindings(clusterView),
    ...reassignmentFindings(audits.copies, clusterView),
    ...underReplicatedFindings(audits.copies, clusterView),
    ...hotPartitionFindings(audits, clusterView),
    ...consumers.idleFindings(groups, clusterView),
    ...clientDownFindings(records, clusterView),
  ]);
  const findings = [...groupedBy(drafts, (draft) => `${draft.severity} ${draft.kind}`).values()]
    .flatMap(firstFew)
    .map(({ kind, severity, title, text, causes }) => {
      const chain = chainOf(clusterView.eventIndex.events, ...causes.flatMap((cause) => cause?.id ?? []));
      return { kind, severity, title, text, causes: chain.map((event) => linkOf(event, clusterView)) };
    });
  return {
    findings,
    lines: [...stallLines(records, clusterView), ...drafts.flatMap((draft) => draft.lines ?? [])],
  };
}

const OF_ONE_KIND = 3;

/** Only the first few of a kind are kept, so that a hundred stalled producers do not make a hundred findings. */
function firstFew(alike: FindingDraft[]): FindingDraft[] {
  if (alike.length <= OF_ONE_KIND) return alike;
  const last = alike[OF_ONE_KIND - 1];
  const rest = `${counted(alike.length - OF_ONE_KIND, "more finding")} of this kind ${alike.length === OF_ONE_KIND + 1 ? "is" : "are"} left out.`;
  return [...alike.slice(0, OF_ONE_KIND - 1), { ...last, text: sentences(last.text, rest) }];
}

function linkOf(event: NotableEvent, run: RunContext): Finding["causes"][number] {
  const { title, detail } = definitionOf(event).describe([event], run);
  return { id: event.id, atMs: event.atMs, text: sentences(`${title}.`, detail) };
}

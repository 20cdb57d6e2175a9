// The settings that are worth a run against a finding about transactions or a pipeline, the smallest change first.

import { MS } from "../kernel/time.ts";
import type { Plan } from "../scenario/index.ts";
import type { GroupPlan } from "../scenario/plan/cluster-plan.ts";
import { hasUnfencedMembers, transactionalWriters } from "./judge/transactional-writers.ts";
import type { Settings } from "./settings.ts";

export type TransactionHarm =
  "torn" | "missing" | "repeated" | "readAborted" | "hanging" | "failedTransactions";

/** What a transaction log that is at fault needs. None if it has all that. */
export function saferTransactionLog({ clusters }: Plan): Settings[] {
  const isUnsafe = clusters.some(
    (cluster) =>
      transactionalWriters(cluster).length > 0 &&
      (cluster.transactionLog?.replicationFactor !== 3 ||
        cluster.transactionLog.config["min.insync.replicas"] !== 2),
  );
  return isUnsafe
    ? [{ "transaction.state.log.replication.factor": "3", "transaction.state.log.min.isr": "2" }]
    : [];
}

/** What frees a reader that an open transaction holds. */
export function shorterTransactions(plan: Plan): Settings[] {
  if (plan.clusters.flatMap(transactionalWriters).length === 0) return [];
  const timeout = { "transaction.timeout.ms": "10000" };
  const shorter = plan.clusters.flatMap(({ producers, prefix }) =>
    producers.flatMap(({ name, transaction }) =>
      transaction && transaction.everyUs > 1000 * MS
        ? [[`${pathOf(prefix)}producers.${name}.transaction.every`, "1s"]]
        : [],
    ),
  );
  return [
    ...saferTransactionLog(plan),
    Object.fromEntries(shorter),
    timeout,
    { ...timeout, "transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000" },
  ];
}

const pathOf = (prefix: string) => prefix && `clusters.${prefix.slice(0, -1)}.`;

/** `safe` keeps acknowledged records. Null for a finding of any other kind. */
export function transactionCandidates(
  finding: string,
  plan: Plan,
  safe: Settings,
): { harm: TransactionHarm; candidates: Settings[] } | null {
  const onPipelines = (fits: (group: GroupPlan) => boolean, field: string, value: string): Settings =>
    Object.fromEntries(
      plan.clusters.flatMap(({ groups, prefix }) =>
        groups.flatMap((group) =>
          group.output && fits(group) ? [[`${pathOf(prefix)}groups.${group.name}.${field}`, value]] : [],
        ),
      ),
    );
  const isPlain = ({ output }: GroupPlan) => !output?.exactlyOnce;
  const exactlyOnce = onPipelines(isPlain, "writesTo.exactlyOnce", "true");
  const afterProcessing = onPipelines(isPlain, "commit", "after-processing");
  const log = saferTransactionLog(plan);
  const lateWrites: Settings[] = [
    { "transaction.partition.verification.enable": "true" },
    ...plan.clusters.flatMap(({ rules }) =>
      rules.transactionVersion2 ? [] : [{ kafka: "3.9" }, { kafka: "4.1" }],
    ),
  ];
  switch (finding) {
    case "read-aborted":
      return {
        harm: "readAborted",
        candidates: [{ "isolation.level": "read_committed" }, ...lateWrites, safe],
      };
    case "output-repeated":
      return {
        harm: "repeated",
        candidates: [
          exactlyOnce,
          afterProcessing,
          onPipelines(hasUnfencedMembers, "consumers", "1"),
          { acks: "all", "enable.idempotence": "true" },
          safe,
        ],
      };
    case "output-missing":
      return {
        harm: "missing",
        candidates: [afterProcessing, exactlyOnce, safe, { "auto.offset.reset": "earliest" }],
      };
    case "torn-transaction":
      return { harm: "torn", candidates: [safe, ...log, ...lateWrites] };
    case "hanging-transaction":
      return { harm: "hanging", candidates: [...log, ...lateWrites, safe] };
    case "transaction-failed":
      return {
        harm: "failedTransactions",
        candidates: [
          ...log,
          { "transaction.timeout.ms": "300000" },
          { "transaction.timeout.ms": "600000", "delivery.timeout.ms": "600000" },
          safe,
        ],
      };
    default:
      return null;
  }
}

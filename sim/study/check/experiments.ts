// The runs of a check. Most have a trickle of records on a few partitions, and a few have the whole load as written.

import { entryOf, sumOf } from "../../kernel/collections.ts";
import { Random } from "../../kernel/random.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { PromiseRule } from "../../scenario/schema/promises.ts";
import { nodesOfWriter } from "../faults.ts";
import { groupsFormedUs } from "../judge/costs.ts";
import { mayCutShort } from "../judge/in-steps.ts";
import { groupSessionMs, transactionEndMs } from "../judge/timeouts.ts";
import type { Run } from "../tasks.ts";
import { busiestDomains } from "./busiest.ts";
import type { Domain } from "./domains.ts";
import { EquivalenceClasses, PLAYED_INSTANCES } from "./equivalence-classes.ts";
import { type Exposure, targetsOn, transactionalKinds } from "./exposures.ts";
import { type Fault, failureModeNames, failureModeOf, lengthsFor, stepsOf } from "./failure-modes.ts";
import { busyConsumers } from "./load.ts";
import { sampled, sampledEveryUs } from "./sampled.ts";
import { type Cluster, type Subject, withoutProbes } from "./subject.ts";

export interface Experiment {
  subject: Subject;
  classes: EquivalenceClasses;
  /** Null for a run in which nothing fails. */
  fault: Fault | null;
  /** The sampled partitions that the fault can affect. Null for a run of the whole cluster under its own load. */
  exposures: Exposure[] | null;
  /** A run under load that can show nothing new once the others have passed by a wide margin. */
  isCovered?: boolean;
}

/** The groups have committed once by then. */
const WARM_UP_SECONDS = 6;

/** The run without a fault is cut short after about this many records. */
const LOADED_RECORDS = 200_000;

function faultOn(
  subject: Subject,
  domains: Domain[],
  mode: Fault["mode"],
  others: Fault["others"] = "fail-together",
): Fault {
  const { cluster, plan } = subject;
  const jitter = new Random(plan.seed, "check", mode).below(10) / 10;
  const atSeconds = groupsFormedUs(cluster) / SECOND + WARM_UP_SECONDS + jitter;
  return { mode, domains, others, atSeconds, ...lengthsFor(cluster) };
}

/** Every failure mode of every domain that matters, the plainest first. */
export function sampledExperiments(subject: Subject, failures: number): Experiment[] {
  const classes = new EquivalenceClasses(subject);
  const targets = targetsOn(subject, classes, failures);
  const kinds: Domain["kind"][] = ["broker", "disk", "quorum-node", "brokers", "quorum", "rack"];
  const size = (domains: Domain[]) => sumOf(domains, ({ kind }) => kinds.length + kinds.indexOf(kind));
  targets.sort((a, b) => size(a.domains) - size(b.domains));
  const faulty = failureModeNames.flatMap((name) =>
    targets.flatMap(({ domains, exposures }) => {
      const { appliesTo: fits, needsLeader } = failureModeOf(name);
      const overlaps: Fault["others"][] = [
        ...(domains.every(({ kind }) => fits.includes(kind)) ? (["fail-together"] as const) : []),
        ...(domains.length > 1 && fits.includes(domains[domains.length - 1].kind)
          ? (["already-down", "down-then-back"] as const)
          : []),
      ];
      if (needsLeader && !exposures.some(({ losesLeader }) => losesLeader)) return [];
      return overlaps
        .map((others) => ({ subject, classes, exposures, fault: faultOn(subject, domains, name, others) }))
        .filter(({ fault }) => stepsOf(fault, subject.cluster).length > 0);
    }),
  );
  // The runs without a fault need a sample of every kind of topic. A rolling restart affects every broker, so its samples serve.
  const healthy = targets
    .filter(({ domains }) => domains[0].kind === "brokers")
    .map(({ exposures }) => ({ subject, classes, exposures, fault: null }));
  return [
    ...healthy,
    ...applicationExperiments(subject, classes),
    ...faulty.toSorted((a, b) => a.fault.domains.length - b.fault.domains.length),
  ];
}

/** Each process of each kind of transactional application fails in the middle of a transaction. */
function applicationExperiments(subject: Subject, classes: EquivalenceClasses): Experiment[] {
  const { cluster, producers } = subject;
  const modes = failureModeNames.filter((name) => failureModeOf(name).appliesTo.includes("application"));
  return transactionalKinds(subject, classes).flatMap(({ writer, sample }) => {
    const producer = producers[writer];
    const { name } = producer;
    const group = cluster.groups.find(({ output }) => output?.producer.name === name);
    const instances = Math.min(producer.instances, PLAYED_INSTANCES);
    const nodes = nodesOfWriter({ name, instances }, cluster);
    const every = sampledEveryUs(producer) / SECOND;
    // A member comes back just after its partitions have gone to another, when its transaction may still be open.
    const awayMs = group
      ? groupSessionMs(group, cluster) + group.config["heartbeat.interval.ms"]
      : transactionEndMs(producer, cluster);
    const exposures = [{ sample, writer, topics: new Set<string>(), losesLeader: false }];
    return modes.flatMap((mode, turn) =>
      nodes.map((node) => {
        const fault = faultOn(subject, [{ kind: "application", node }], mode);
        // A producer's transactions start with it. Each mode comes at another point of one.
        const transactions = Math.ceil(WARM_UP_SECONDS / every) + (turn + 2) / (modes.length + 2);
        const atSeconds = groupsFormedUs(cluster) / SECOND + transactions * every;
        const outageSeconds = Math.ceil(awayMs / 1000) + 3;
        return { subject, classes, exposures, fault: { ...fault, atSeconds, outageSeconds } };
      }),
    );
  });
}

/** With the producers' own rates: no fault, and then the loss of each domain that leaves the largest backlog. */
export function loadedExperiments(subject: Subject): Experiment[] {
  if (subject.loads.size === 0) return [];
  const classes = new EquivalenceClasses(subject);
  const healthy = { subject, classes, fault: null, exposures: null };
  return [
    healthy,
    ...busiestDomains(subject, classes).map(({ domain, isCovered }) => ({
      ...healthy,
      fault: faultOn(subject, [domain], "gone"),
      isCovered: isCovered && mayCutShort(subject.plan),
    })),
  ];
}

export function runOf({ subject, classes, fault, exposures }: Experiment): Run & { scenario: Cluster } {
  const scenario = exposures ? sampled(subject, classes, exposures) : underLoad(subject);
  return {
    scenario,
    rules: rulesFor(subject, scenario),
    ...(fault && { fault }),
    ...(!exposures && { isLoaded: true }),
  };
}

function underLoad(subject: Subject): Cluster {
  const { cluster, loads } = subject;
  // A group that is only a little too slow takes minutes to show it. With hot keys, one consumer may get all the work.
  const mayFallBehind = cluster.groups.some((group) => busyConsumers(group, loads) > 0.9);
  const seconds = mayFallBehind
    ? Math.min(300, LOADED_RECORDS / sumOf(loads.values(), ({ records }) => records))
    : 0;
  return {
    ...withoutProbes(subject),
    duration: `${Math.round(groupsFormedUs(cluster) / SECOND + Math.max(WARM_UP_SECONDS, seconds))}s`,
  };
}

/** The user's promises, spelt out for a cluster whose topics have lost their prefix. */
export function rulesFor({ promised, prefix }: Subject, { topics, groups }: Cluster): PromiseRule[] {
  const us = (ms: number) => (Number.isFinite(ms) ? ms * MS : undefined);
  const readers = new Map<string, string[]>();
  for (const { name, topics: read } of groups)
    for (const topic of read) entryOf(readers, topic, () => []).push(name);
  return topics.flatMap(({ name }): PromiseRule[] => {
    if (promised.isUsual(prefix + name)) return [];
    const { longestStallMs, longestPauseMs, readable, ...ofWrites } = promised.of(prefix + name);
    const ofReaders = (readers.get(name) ?? []).map((group) => {
      const own = promised.of(prefix + name, group);
      const pattern = group.replace(/[\\*!]/g, "\\$&");
      return { topics: name, groups: pattern, readable: own.readable, longestPause: us(own.longestPauseMs) };
    });
    return [{ topics: name, ...ofWrites, longestStall: us(longestStallMs) }, ...ofReaders];
  });
}

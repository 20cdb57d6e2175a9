// Where a check's runs, clean as they may be, do not show that a promise holds.

import { distinct, entryOf, groupedBy, sumOf } from "../../kernel/collections.ts";
import { agreeing, listed, span } from "../../kernel/wording.ts";
import { promiseNames } from "../../protocol/settings/consequences.ts";
import { topicConfigOf } from "../../protocol/settings/index.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { caveatsOf } from "../judge/caveats.ts";
import { describeBreach, promiseOf } from "../judge/harm.ts";
import type { Caveat } from "../judge/promises.ts";
import { describeFault } from "./failure-modes.ts";
import { leftOut } from "./left-out.ts";
import { busyConsumers } from "./load.ts";
import { describeOccasion, isInDoubt, type Played, standsFor, waitsOf } from "./outcomes.ts";
import { quotaDoubts } from "./quotas.ts";
import type { Subject } from "./subject.ts";

export function doubtsOn(plan: Plan, subjects: readonly Subject[], played: readonly Played[]): Caveat[] {
  return [
    ...caveatsOf(plan),
    ...leftOut(plan),
    ...played.flatMap(doubtsOfRun),
    ...unstruck(played),
    ...subjects.flatMap(overloadedGroups),
    ...subjects.flatMap(quotaDoubts),
    ...subjects.flatMap((subject) => shortRetention(subject, played)),
  ];
}

function topicsOf({ experiment }: Played): string[] {
  const { subject, exposures } = experiment;
  const names = exposures
    ? exposures.flatMap(({ sample }) => standsFor(experiment, sample.topic))
    : subject.cluster.topics.map(({ name }) => name);
  return [...subject.bonds.around(names)].map((name) => subject.prefix + name);
}

function doubtsOfRun(played: Played): Caveat[] {
  const { experiment, judgement } = played;
  const { subject, exposures } = experiment;
  const { prefix } = subject;
  const when = describeOccasion(experiment, false);
  const unsettled = (isInDoubt(played) ? judgement.doubts : []).map((text) => ({
    text: `${when}: ${text}`,
    promises: promiseNames,
    topics: topicsOf(played),
  }));
  const untested = (exposures ?? [])
    .filter(({ sample }) => judgement.doubts.length === 0 && !judgement.tested.includes(sample.topic))
    .map(({ sample }) => ({
      text: `No record was acknowledged on ${prefix}${sample.topic}, so nothing shows what becomes of one.`,
      promises: promiseNames,
      topics: standsFor(experiment, sample.topic).map((name) => prefix + name),
    }));
  // The same fault does the recommended set-up no harm under a light load, so here it is the load that is too much.
  const overloads = exposures ? [] : judgement.limits;
  return [
    ...unsettled,
    ...untested,
    ...overloads.slice(0, 1).map((breach) => ({
      text: `${when}, ${describeBreach(breach)}. The recommended set-up fares no better, so it is a question of capacity, which the model cannot settle.`,
      promises: distinct(overloads.map(promiseOf)),
      topics: overloads.map(({ topic }) => prefix + topic),
    })),
  ];
}

/** Each kind of fault that was played, with the runs in which it struck. */
export function faultsPlayed(
  played: readonly Played[],
): { text: string; runs: Played[]; struck: Played[] }[] {
  const byText = new Map<string, Played[]>();
  for (const each of played) {
    const { fault, subject } = each.experiment;
    if (fault) entryOf(byText, describeFault(fault, subject.cluster.quorum.mode, false), () => []).push(each);
  }
  return [...byText].map(([text, runs]) => ({
    text,
    runs,
    struck: runs.filter(({ judgement }) => judgement.withoutEffect.length === 0),
  }));
}

function unstruck(played: readonly Played[]): Caveat[] {
  return faultsPlayed(played).flatMap(({ text, runs, struck }) =>
    struck.length > 0
      ? []
      : {
          text: `Nothing changed when ${text}, so that fault was not tested.`,
          promises: promiseNames,
          topics: runs.flatMap(topicsOf),
        },
  );
}

/** Under a heavy load the runs are too short to show a group that falls behind slowly. */
function overloadedGroups({ cluster, loads, placement, prefix }: Subject): Caveat[] {
  return cluster.groups.flatMap((group) => {
    const { name, consumers, topics } = group;
    const working = Math.min(
      consumers,
      sumOf(topics, (topic) => placement.get(topic)?.length ?? 0),
    );
    const needed = busyConsumers(group, loads);
    const text = `${name} has work for ${Number(needed.toPrecision(3))} consumers, and ${working} to do it. No run was long enough to show whether it catches up.`;
    return needed >= working && needed > 0
      ? { text, promises: ["readable"], topics: topics.map((topic) => prefix + topic) }
      : [];
  });
}

/** Kafka applies retention only every few minutes, so a short run can miss what it does to a group that has paused. */
function shortRetention(subject: Subject, played: readonly Played[]): Caveat[] {
  const { cluster, prefix, loads, readers, probeNames } = subject;
  // A group that happened to have read everything did not wait for the failover, but it could have.
  const pauses = groupedBy(
    played.flatMap((each) => [...waitsOf(each, "longestPauseMs"), ...waitsOf(each, "longestStallMs")]),
    ([topic]) => topic,
  );
  const short = cluster.topics.flatMap(({ name, config: own, partitions }) => {
    const config = topicConfigOf(cluster.brokerConfig, own);
    const isRead = readers.get(name)?.some((index) => !probeNames.includes(cluster.groups[index].name));
    const pauseMs = (pauses.get(prefix + name) ?? []).reduce(
      (most, [, ms]) => (ms < Infinity ? Math.max(most, ms) : most),
      0,
    );
    const bytesPerMs = (loads.get(name)?.mostBytes ?? 0) / partitions / 1000;
    const keptMs = Math.min(config["retention.ms"], config["retention.bytes"] / bytesPerMs);
    return isRead && config["cleanup.policy"].includes("delete") && keptMs < pauseMs
      ? { topic: prefix + name, keptMs, pauseMs }
      : [];
  });
  if (short.length === 0) return [];
  const topics = short.map(({ topic }) => topic);
  const [{ keptMs, pauseMs }] = short;
  const text = `${listed(topics)} ${agreeing(topics, "keeps", "keep")} records for as little as ${span(keptMs)}, and a failure can stop a group for ${span(pauseMs)}. Whether it skips any depends on when retention next runs.`;
  return [{ text, promises: ["readable"], topics }];
}

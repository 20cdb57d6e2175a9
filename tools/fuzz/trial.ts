// Runs one scenario, and says what is wrong with it.

import { Simulation } from "../../sim/cluster/simulation.ts";
import {
  type Outcome,
  operatorTables,
  planScenario,
  Recorder,
  Replay,
  type Scenario,
  ScenarioError,
  stateOfFrame,
} from "../../sim/index.ts";
import { MS, SECOND } from "../../sim/kernel/time.ts";
import type { Plan } from "../../sim/scenario/plan/plan.ts";
import { inconsistencies } from "./checks/consistency.ts";
import { exactlyOnceViolations, kafkasOwnFault, unfinishedTransactions } from "./checks/exactly-once.ts";
import { deadlineUs, progressOf, unhealedParts } from "./checks/healing.ts";
import { implicitAckIn, safetyChecksReached, safetyViolations } from "./checks/safety.ts";
import { excuseFor } from "./excuses/index.ts";
import { CALM } from "./generate.ts";
import { type Observed, observed } from "./observed.ts";
import { BRIEF, LONG } from "./skipping/draft.ts";
import { compareWithExact } from "./skipping/trial.ts";
import { EXACTLY_ONCE } from "./transactions.ts";

/** A run is ended early once it has set this many timers. Settings such as a fetch wait of 0 make a cluster very busy. */
const BUDGET = { wild: 12_000, calm: 2_000_000 };
const SLICE_US = 97 * MS;
/** How many timers a small cluster may set while a broker serves one request. */
const TIMERS_PER_ROUND = 20;
const QUIET_US = 7 * SECOND;
/** It outlasts a session of 45 s, which is what most slow runs are waiting for. */
const SECOND_TRY_US = 50 * SECOND;
/** These three are by the scenario's seed. A run that depends on anything but its seed shows that in most scenarios. */
const PLAYED_OUT_ONE_IN = 23;
const REPEATED_ONE_IN = 10;
const RECORDED_ONE_IN = 20;

export interface Trial {
  ending: "passed" | "shortened" | "refused" | "excused" | "failed";
  /** What is wrong. */
  failure?: string;
  /** Failures of one kind probably have one cause. */
  kind?: string;
  /** Why Kafka would do the same. */
  excuse?: string;
  simulatedMs?: number;
  /** The checks that could have failed it, of those that do not always apply. */
  reached?: readonly string[];
}

const failed = (failure: string, kind = failure): Trial => ({
  ending: "failed",
  failure,
  kind: kind.replace(/[\d.,]*\d/g, "N").slice(0, 110),
});

/** Ends a run where it stands, as if that were its duration. Each run has a copy of the plan for this. */
function endedAt(simulation: Simulation, endUs: number): Observed {
  simulation.plan.durationUs = endUs;
  return observed(simulation);
}

/** Runs in slices, until `endUs`, the budget is spent, or nothing has happened for a while after `busyUntilUs`. */
function sliced(plan: Plan, budget: number, busyUntilUs: number, endUs = plan.durationUs) {
  const simulation = new Simulation({ ...plan });
  const { clock } = simulation.world;
  const { events } = simulation.observer;
  // With no delay anywhere, requests follow one another as fast as the machine's threads allow.
  const mostTimersPerUs = Math.max(1, TIMERS_PER_ROUND / (plan.machine.networkUs + plan.machine.handlerUs));
  const isQuiet = () => clock.now > Math.max(busyUntilUs, (events.at(-1)?.atMs ?? 0) * MS) + QUIET_US;
  while (clock.now < endUs && clock.sequence < budget && !isQuiet()) {
    const before = clock.sequence;
    simulation.runUntil(clock.now + SLICE_US);
    if (clock.sequence - before > SLICE_US * mostTimersPerUs)
      throw new Error("It sets more timers than its threads could serve.");
  }
  const isOverBudget = clock.now < endUs && clock.sequence >= budget;
  return { outcome: endedAt(simulation, clock.now), played: simulation.plan, isOverBudget };
}

/** When the last fault ends, the last producer stops, or the last group starts. */
const lastActivityUs = ({ timeline, clusters }: Plan) =>
  Math.max(
    0,
    ...timeline.map(({ atUs, forUs }) => atUs + (forUs ?? 0)),
    ...clusters.flatMap(({ producers }) => producers.map(({ stopUs }) => stopUs)),
    ...clusters.flatMap(({ groups }) => groups.map(({ startUs }) => startUs)),
  );

/** Also reads the recording as the page would. */
function recorded(plan: Plan) {
  const replay = Replay.of(new Recorder(plan).finish());
  for (const share of [0, 0.3, 0.6, 1]) {
    const state = stateOfFrame(replay.frameAt(share * replay.recordedMs));
    for (const tableOf of Object.values(operatorTables)) tableOf(state);
  }
  return replay;
}

const heals = ({ title }: Plan) => title === CALM || title === EXACTLY_ONCE;

/** The model does not cover the new cluster that voters with empty disks would found. */
const hasLostMetadata = ({ events }: Outcome) =>
  events.some((event) => event.type === "process-exited" && /metadata is lost/.test(event.reason));

/** The leader balance check can come minutes after the last fault, and unsettles the clients for a moment. */
const isMovingLeaders = ({ events }: Outcome, endUs: number) =>
  events.some(
    (event) =>
      "reason" in event && event.reason === "preferred-election" && event.atMs * MS > endUs - QUIET_US,
  );

/** What has not healed, and the excuse for it if it has one. */
function unhealedIn(outcome: Observed, plan: Plan): { text: string; excuse?: string }[] {
  if (plan.title === EXACTLY_ONCE) return [...unfinishedTransactions(outcome)].map((text) => ({ text }));
  return [...unhealedParts(outcome, plan)].map((part) => ({
    ...part,
    excuse: excuseFor(part, outcome, plan),
  }));
}

/** A run in one piece, or a recorded one, must give what the run in slices gave. */
function repeats(outcome: Outcome, plan: Plan, endedUs: number): boolean {
  const isRecorded = endedUs === plan.durationUs && plan.seed % RECORDED_ONE_IN === 0;
  const again = isRecorded ? recorded(plan) : endedAt(new Simulation({ ...plan }), endedUs);
  const [first, second] = [outcome, again].map(({ report, story }) => JSON.stringify([report, story]));
  return first === second;
}

/**
 * Without `untilUs`, a calm run ends once it is quiet. If it has not healed by then, it is played for longer, then to its
 * deadline, and beyond that only while it makes progress.
 */
function judge(plan: Plan, untilUs?: number, lastProgress = 0): Trial {
  const isExactlyOnce = plan.title === EXACTLY_ONCE;
  const isCalm = heals(plan);
  const { outcome, played, isOverBudget } = sliced(
    plan,
    isCalm ? BUDGET.calm : BUDGET.wild,
    isCalm && untilUs === undefined ? lastActivityUs(plan) : Infinity,
    untilUs,
  );
  if (isOverBudget && isCalm) return failed("sensible settings led to a storm of events");
  const ownFault = isExactlyOnce && kafkasOwnFault(outcome);
  if (ownFault) return { ending: "excused", excuse: ownFault };
  const [broken] = [
    ...inconsistencies(outcome, played),
    ...(isExactlyOnce ? exactlyOnceViolations(outcome) : safetyViolations(outcome, played)),
  ];
  if (broken) return failed(broken);
  if (hasLostMetadata(outcome)) return { ending: "refused" };

  const dueUs = deadlineUs(outcome, plan);
  const mustHeal = isCalm && dueUs <= plan.durationUs;
  const unhealed = mustHeal ? unhealedIn(outcome, plan) : [];
  const unexcused = unhealed.find(({ excuse }) => !excuse);
  const [endUs, progress] = [played.durationUs, progressOf(outcome)];
  if (mustHeal && endUs < dueUs) {
    if (plan.seed % PLAYED_OUT_ONE_IN === 0) return judge(plan, dueUs, progress);
    if (unexcused) return judge(plan, Math.min(dueUs, untilUs ? dueUs : endUs + SECOND_TRY_US), progress);
  }
  if (unexcused && progress > lastProgress && endUs < plan.durationUs)
    return judge(plan, Math.min(plan.durationUs, 2 * endUs), progress);
  if (unexcused && isMovingLeaders(outcome, endUs) && endUs < plan.durationUs)
    return judge(plan, Math.min(plan.durationUs, endUs + SECOND_TRY_US), progress);
  if (unexcused) return failed(unexcused.text);
  if (plan.seed % REPEATED_ONE_IN === 0 && !repeats(outcome, plan, played.durationUs))
    return failed("a second run differs");
  const couldFailToHeal = mustHeal && !excuseFor({ kind: "unsettled", text: "" }, outcome, plan);
  const excuse = unhealed[0]?.excuse ?? implicitAckIn(outcome.report);
  return {
    ending: excuse ? "excused" : isOverBudget ? "shortened" : "passed",
    excuse,
    simulatedMs: played.durationUs / MS,
    reached: [
      ...(isExactlyOnce ? ["exactly-once"] : safetyChecksReached(outcome, played)),
      ...(couldFailToHeal ? ["it heals"] : []),
    ],
  };
}

function skippingTrial(scenario: Scenario): Trial {
  const { simulatedMs, exactRuns, problems, byChance } = compareWithExact(scenario);
  if (problems.length > 0) return failed(problems.join("\n"), problems[0]);
  const reached = [
    ...(exactRuns > 0 ? ["as if exact"] : []),
    ...(exactRuns > 1 ? ["within the seeds' spread"] : []),
  ];
  if (byChance.length === 0) return { ending: "passed", simulatedMs, reached };
  return { ending: "excused", excuse: "a figure differed on one seed, by chance", simulatedMs, reached };
}

export function trialOf(scenario: Scenario, planned?: Plan): Trial {
  try {
    if (scenario.title === LONG || scenario.title === BRIEF) return skippingTrial(scenario);
    // Every other check is about single requests.
    const plan = { ...(planned ?? planScenario(scenario)), exact: true };
    return judge(plan);
  } catch (error) {
    // A quorum that loses its metadata to wiped disks is refused in mid-run.
    if (error instanceof ScenarioError) return { ending: "refused" };
    const { stack = String(error) } = error as Error;
    const [message] = stack.split("\n");
    const [, place = ""] = /at (?!Array\.)(\S+) \(/.exec(stack) ?? [];
    return failed(stack, `${message.slice(0, 70)} in ${place}`);
  }
}

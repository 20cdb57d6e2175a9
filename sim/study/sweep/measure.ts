// One run of a sweep, boiled down to the figures that its cell keeps.

import * as z from "zod/mini";
import { distinct } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import type { Outcome } from "../../observe/outcome.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { describeAction, faultsOf } from "../faults.ts";
import { goalsOf } from "../judge/goals.ts";
import { describeBreach, harmSchema } from "../judge/harm.ts";
import { type Audited, brokenIn } from "../judge/judge.ts";

/** Whole numbers add up to the same total in any order. */
const whole = z.int().check(z.minimum(0));

export const measurementSchema = z.object({
  /** The promises that it broke, and the paths of the goals that it missed. */
  broken: z.array(z.string()),
  /** The gravest breach, in a clause. */
  harm: z.nullable(z.string()),
  /** What the recommended set-up suffers too. */
  limits: z.array(harmSchema),
  /** Why it could not be judged. */
  doubt: z.nullable(z.string()),
  /** False if it has faults, and none of them had an effect. */
  struck: z.boolean(),
  /** It had not settled at the end of its duration, and went on until `simulatedMs`. */
  ranOn: z.boolean(),
  simulatedMs: z.number(),
  sent: whole,
  acked: whole,
  lost: whole,
  duplicated: whole,
  failed: whole,
  blocked: whole,
  stallMs: whole,
  p50Us: whole,
  p99Us: whole,
  /** The faults behind the run's first finding, or those of its drill if the scenario has no actions. */
  causes: z.array(z.string()),
});

export type Measurement = z.infer<typeof measurementSchema>;

const MOST_LISTED = 8;

export function measure({ judgement, figures, plan, outcome }: Audited & { outcome?: Outcome }): Measurement {
  const { records, producers } = figures;
  const { breaches, limits, doubts, withoutEffect, tested, simulatedMs } = judgement;
  const most = (read: (producer: (typeof producers)[string]) => number) =>
    Math.round(Object.values(producers).reduce((highest, each) => Math.max(highest, read(each)), 0));
  // A scenario without producers may still have goals, about elections for instance.
  const needsAcks = Object.keys(producers).length > 0 || goalsOf(plan.expectations).length === 0;
  const unwritten =
    needsAcks && tested.length === 0 ? "Nothing was acknowledged, so nothing could have been lost." : null;
  return {
    broken: brokenIn(judgement).slice(0, MOST_LISTED),
    harm: breaches.length > 0 ? `${describeBreach(breaches[0])} (${breaches[0].topic})` : null,
    limits: distinct(limits.map(({ harm }) => harm)),
    doubt: doubts[0] ?? unwritten,
    struck: withoutEffect.length === 0 || withoutEffect.length < faultsOf(plan).length,
    ranOn: simulatedMs * MS > plan.durationUs,
    simulatedMs,
    sent: records.sent,
    acked: records.acked,
    lost: records.lost,
    duplicated: records.duplicated,
    failed: records.failed,
    blocked: records.notOffered,
    stallMs: most((producer) => producer.longestStallMs),
    p50Us: most((producer) => producer.latencyMs.p50 * 1000),
    p99Us: most((producer) => producer.latencyMs.p99 * 1000),
    causes: (outcome ? faultsBehind(outcome, plan) : faultsOf(plan).map(describeAction)).slice(
      0,
      MOST_LISTED,
    ),
  };
}

function faultsBehind({ report, events }: Outcome, plan: Plan): string[] {
  const actions = (report.findings[0]?.causes ?? []).flatMap(({ id }) => {
    const event = events[id];
    return event?.type === "action" ? describeAction(plan.timeline[event.action]) : [];
  });
  return distinct(actions);
}

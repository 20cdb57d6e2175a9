// Scores one check both ways: is what Kafka did likely under the model, and is what the model does seen in Kafka?

import { sumOf } from "../../../sim/kernel/collections.ts";

/** `unlikely`: too few seeds match some real run. `unseen`: the seeds stray too far from every real run. */
export type Flaw = "unlikely" | "unseen";

/** Each real run must be matched by one seed in this many. */
const SEEDS_PER_MATCH = 10;
/** Three real runs often miss an outcome that is rarer than this, so that cannot be held against the model. */
const MOST_UNSEEN_SHARE = 0.5;
/** Three real runs cover only part of Kafka's own range, so a seed is allowed more than a match needs. */
const MOST_STRAY_ALLOWANCES = 2;

export function outcomeFlaws(real: string[], model: string[]): Flaw[] {
  return flawsOf(
    Object.keys(missingShares(real, model)).length > 0,
    sumOf(Object.values(unseenShares(real, model)), (share) => share) > MOST_UNSEEN_SHARE,
  );
}

export function quantityFlaws(real: number[], model: number[], allowance: number): Flaw[] {
  return flawsOf(missOf(real, model) > allowance, strayOf(real, model) > MOST_STRAY_ALLOWANCES * allowance);
}

/** Each outcome that no real run gave, with the share of seeds that give it. */
export function unseenShares(real: string[], model: string[]): Record<string, number> {
  const unseen = [...new Set(model)].filter((outcome) => !real.includes(outcome));
  return Object.fromEntries(
    unseen.map((outcome) => [outcome, model.filter((other) => other === outcome).length / model.length]),
  );
}

/** Each real outcome that too few seeds give, with the share of seeds that give another. */
export function missingShares(real: string[], model: string[]): Record<string, number> {
  return Object.fromEntries(
    real.flatMap((outcome) => {
      const others = model.filter((other) => other !== outcome).length;
      return model.length - others < matchesNeeded(model)
        ? [[`other than ${outcome}`, others / model.length]]
        : [];
    }),
  );
}

/** How far from the worst-matched real run one must look to find enough seeds. */
export function missOf(real: number[], model: number[]): number {
  const reach = (value: number) =>
    model.map((seed) => Math.abs(seed - value)).sort((a, b) => a - b)[matchesNeeded(model) - 1];
  return Math.max(...real.map(reach));
}

/** How far a seed is from the nearest real run. It is a mean, so one wild seed counts for as much as it is wild. */
export function strayOf(real: number[], model: number[]): number {
  return sumOf(model, (seed) => Math.min(...real.map((value) => Math.abs(seed - value)))) / model.length;
}

function matchesNeeded(model: unknown[]): number {
  return Math.ceil(model.length / SEEDS_PER_MATCH);
}

function flawsOf(isUnlikely: boolean, isUnseen: boolean): Flaw[] {
  return [isUnlikely && ("unlikely" as const), isUnseen && ("unseen" as const)].filter(
    (flaw) => flaw !== false,
  );
}

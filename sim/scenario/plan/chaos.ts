// Random faults. They follow from the seed and the `chaos` field, so every setting in a sweep meets the same ones.

import { Random } from "../../kernel/random.ts";
import { formatMicroseconds } from "../schema/quantities.ts";
import type { ParsedScenario } from "../schema/scenario.ts";
import { MAIN_CLUSTER, parseSelector } from "../schema/selectors.ts";
import type { TimelineEntry } from "../schema/timeline.ts";
import { instancesOf } from "./cluster-plan.ts";
import type { NameRegistry } from "./name-registry.ts";
import type { TimelineContext } from "./timeline-context.ts";

/**
 * The values of a `slow` fault that the scenario does not give itself, as in chaos, the drill and the fault
 * search.
 */
export const SLOW_DISK = { latency: "200ms", throughput: "1MB/s" };
export const SLOW_NETWORK = { latency: "200ms", bandwidth: "1MB/s" };

type Range = readonly [number, number];

/** When the faults start, and how long they last. By default both follow from the duration. */
export function chaosRangesOf(
  chaos: Pick<NonNullable<ParsedScenario["chaos"]>, "between" | "for">,
  duration: number,
): Record<"between" | "for", Range> {
  const { between = [duration * 0.1, duration * 0.5], for: lasting = [duration * 0.02, duration * 0.25] } =
    chaos;
  return { between, for: typeof lasting === "number" ? [lasting, lasting] : lasting };
}

/** Draws the faults, and returns them as entries for the timeline. */
export function drawChaos(
  context: TimelineContext,
  { chaos, seed, duration }: ParsedScenario,
): TimelineEntry[] {
  if (!chaos) return [];
  const { registry, problems } = context;
  const { between, for: lengths } = chaosRangesOf(chaos, duration);
  if (between[0] > between[1]) problems.add(["chaos", "between"], "Give the earlier time first.");
  if (between[0] >= duration) {
    problems.add(
      ["chaos", "between"],
      `The run ends at ${formatMicroseconds(duration)}. Start this earlier.`,
    );
  }
  if (lengths[0] > lengths[1]) problems.add(["chaos", "for"], "Give the shorter time first.");
  registry.checkTargets(chaos.targets, ["chaos", "targets"]);
  problems.throwIfAny();
  // Adding a client to a run must not change the faults that came before.
  const isAdded = ({ addedUs }: { addedUs?: number }) => addedUs !== undefined;
  const later = new Set([
    ...[...registry.producers.values()].filter(isAdded).flatMap(instancesOf),
    ...[...registry.groups.values()].flatMap(({ plan, members }) => (isAdded(plan) ? members : [])),
  ]);
  const candidates = chaos.targets
    .flatMap((target) => membersOf(registry, target))
    .filter((name) => !later.has(name));
  if (candidates.length === 0)
    problems.fail(["chaos", "targets"], "These match no node. Name some that exist.");

  const random = new Random(seed, "chaos");
  const within = ([fromUs, toUs]: Range, leastUs: number) => {
    const wholeMs = random.below((toUs - fromUs) / 1000);
    return formatMicroseconds(Math.max(leastUs, Math.floor(fromUs) + wholeMs * 1000));
  };
  // Every fault takes the same five draws, so that a change to one choice leaves the others as they were.
  return Array.from({ length: chaos.count }, (): TimelineEntry => {
    const verb = random.pick(chaos.faults);
    const fault = { target: random.pick(candidates), at: within(between, 0), for: within(lengths, 1) };
    const onBroker =
      random.pick([false, true]) && registry.checkTarget(fault.target, []).every((kind) => kind === "broker");
    switch (verb) {
      case "cut": {
        if (!onBroker) return { do: verb, ...fault, from: "all" };
        // A broker is cut from the brokers and the quorum of its own cluster.
        const [cluster, home] = [...registry.clusters].findLast(([, { prefix }]) =>
          fault.target.startsWith(prefix),
        ) ?? [MAIN_CLUSTER, registry];
        return { do: verb, ...fault, cluster, from: ["brokers", home.quorumSelector] };
      }
      case "slow":
        return onBroker
          ? { do: verb, ...fault, disk: SLOW_DISK }
          : { do: verb, ...fault, network: SLOW_NETWORK };
      default:
        return { do: verb, ...fault };
    }
  });
}

/**
 * Lists what a fault may strike. A set such as `brokers` is expanded, but a rack or a leader is one
 * candidate.
 */
function membersOf(registry: NameRegistry, target: string): string[] {
  const selector = parseSelector(target);
  switch (selector.kind) {
    case "group":
      return registry.groups.get(selector.group)?.members ?? [];
    case "brokers":
    case "zookeeper":
    case "controllers":
    case "clients":
    case "all": {
      const kinds = registry.checkTarget(target, []);
      const isFleet = (name: string) => (registry.producers.get(name)?.instances ?? 1) > 1;
      return [...registry.nodes]
        .filter(([name, kind]) => kinds.includes(kind) && !isFleet(name))
        .map(([name]) => name);
    }
    default: {
      const producer = registry.producers.get(target);
      return producer ? instancesOf(producer) : [target];
    }
  }
}

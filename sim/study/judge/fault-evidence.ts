// Shows that each fault of a run did strike. A fault that changed nothing is no evidence that the cluster survives it.

import type { Simulation } from "../../cluster/simulation.ts";
import { MS } from "../../kernel/time.ts";
import type { Listener } from "../../observe/observer.ts";
import type { Figures } from "../../observe/outcome.ts";
import type { StateFact } from "../../protocol/facts/index.ts";
import { faultKindOf, isFaultName } from "../../protocol/faults.ts";
import type { Action } from "../../scenario/plan/actions.ts";
import { describeAction } from "../faults.ts";

export class FaultEvidence implements Listener {
  readonly #reached = new Set<string>();

  state(fact: StateFact): void {
    if (fact.type === "process") this.#reached.add(`${fact.state} ${fact.node}`);
  }

  /** A sentence for each action that was skipped, and for each fault that had no effect. */
  ineffectiveActions(
    simulation: Simulation,
    figures: Figures,
  ): { skipped: string[]; withoutEffect: string[] } {
    const { plan, observer } = simulation;
    const { eventIndex } = observer.clusterView;
    return {
      skipped: eventIndex
        .all("action-skipped")
        .map(
          ({ action, reason }) =>
            `The action "${describeAction(plan.timeline[action])}" was skipped: ${reason}.`,
        ),
      withoutEffect: eventIndex
        .all("action")
        .filter(({ action, nodes }) => !this.#wasFelt(plan.timeline[action], nodes, simulation, figures))
        .map(
          ({ action }) => `The fault "${describeAction(plan.timeline[action])}" had no observable effect.`,
        ),
    };
  }

  #wasFelt(
    action: Action,
    nodes: readonly string[],
    { world, observer }: Simulation,
    figures: Figures,
  ): boolean {
    const endState = faultKindOf(action.do)?.process;
    if (endState) return nodes.some((node) => this.#reached.has(`${endState} ${node}`));
    const hosts = nodes.flatMap((node) => world.hosts.get(node) ?? []);
    switch (action.do) {
      case "cut":
        return hosts.some(({ lostPackets }) => lostPackets > 0);
      case "fail-disk":
        return observer.clusterView.eventIndex.all("log-dir-failed").some(({ node }) => nodes.includes(node));
      case "slow": {
        // A slower network or consumer delays whatever passes through it. A page cache can hide a slower disk.
        if (Object.keys(action.network).length > 0 || action.processingTimeUs !== null) return true;
        const syncMs = (action.disk.latencyUs ?? Infinity) / MS;
        return (
          hosts.some(({ disks }) => disks.some(({ heldWrites }) => heldWrites > 0)) ||
          Object.values(figures.producers).some(({ latencyMs }) => latencyMs.max >= syncMs)
        );
      }
      default:
        // A fault that has no evidence of its own does not count as survived.
        return !isFaultName(action.do);
    }
  }
}

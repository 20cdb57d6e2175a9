import type { Clock } from "../../../kernel/clock.ts";
import { MS } from "../../../kernel/time.ts";
import type { GroupEvent, Ownership, RebalanceReason } from "../../../protocol/facts/groups.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { RebalanceReport } from "../../../report/report.ts";
import { InvariantError } from "../../view/invariants.ts";
import type { ConsumerBelief } from "./membership.ts";
import { OwnerHistories } from "./owner-histories.ts";

const NAMES_PER_REBALANCE = 50;
/** It is a rebalance loop once members have dropped out this often, and one of them twice. */
const LOOP_DROPOUTS = 3;

export interface Loop {
  group: string;
  /** How often a member dropped out. */
  count: number;
  fromUs: number;
  toUs: number;
  reason: RebalanceReason;
}

/** One group's rebalances: why each began, what it moved, and for how long partitions had no reader. */
export class Rebalances {
  readonly history: RebalanceReport[] = [];
  /** Some partitions have no owner until a second rebalance. */
  hasUnowned = false;
  private open: { atUs: number; reason: RebalanceReason; member: string | null } | null = null;
  /** Under KIP-848 and with ZooKeeper consumers, members start reading before the rebalance is over. */
  private earlyStops = { stopped: 0, longestStopMs: 0 };
  private readonly ownerHistories = new OwnerHistories();
  private readonly dropouts: { node: string; atUs: number; reason: RebalanceReason }[] = [];
  /** Consumers whose instance id another has taken. Each believes in its partitions until its next request. */
  private readonly fenced = new Set<string>();
  private lastGeneration = 0;
  private highestGeneration = 0;
  /** A coordinator that has lost the end of its log uses some generation numbers a second time. */
  private generationsRepeat = false;
  private lastStartUs = -1;

  constructor(
    private readonly group: string,
    private readonly clock: Clock,
  ) {}

  started(reason: RebalanceReason, member: string | null): void {
    this.lastStartUs = this.clock.now;
    this.open ??= { atUs: this.clock.now, reason, member };
  }

  /** Called when any coordinator moves the group to this generation. */
  reached(generation: number): void {
    this.generationsRepeat ||= generation < this.highestGeneration;
    this.highestGeneration = Math.max(this.highestGeneration, generation);
  }

  /** The last member has left, so this rebalance will never reach Stable. */
  abandoned(): void {
    this.open = null;
  }

  finished(generation: number, owners: readonly Ownership[], isCooperative: boolean): GroupEvent {
    const { group, clock, history } = this;
    const moved: string[] = [];
    for (const { node, partitions } of owners) {
      const assign = this.ownerHistories.change({ owner: node, assignedIn: history.length });
      for (const tp of partitions) {
        const ownerHistory = this.ownerHistories.of(tp);
        if (ownerHistory.assignedIn === history.length)
          this.violated(tp, generation, ownerHistory.owner, node);
        if (ownerHistory.owner !== node && ownerHistory.owner !== null) moved.push(tp.name);
        assign(tp);
      }
    }
    const { atUs, reason, member } = this.open ?? {
      atUs: clock.now,
      reason: "member-rejoined" as const,
      member: null,
    };
    const figures = {
      generation,
      members: owners.length,
      moved: moved.length,
      durationMs: (clock.now - atUs) / MS,
    };
    const movedPartitions = moved.slice(0, NAMES_PER_REBALANCE);
    history.push({
      atMs: atUs / MS,
      reason,
      member,
      ...figures,
      movedPartitions,
      ...this.earlyStops,
    });
    // A second rebalance follows only for partitions that a cooperative member has yet to revoke, and not for a
    // deleted topic.
    const unowned = (isCooperative ? this.ownerHistories.all() : []).filter(
      ({ assignedIn, holder, releasedUs }) =>
        assignedIn < history.length - 1 && holder !== null && releasedUs === null,
    ).length;
    this.open = null;
    this.earlyStops = { stopped: 0, longestStopMs: 0 };
    this.hasUnowned = unowned > 0;
    this.generationsRepeat ||= generation <= this.lastGeneration;
    this.lastGeneration = generation;
    return { type: "rebalance-finished", group, ...figures, unowned };
  }

  /** A static member that joins has its instance's partitions at once, whichever process had them. */
  joined(node: string, inherited: readonly TopicPartition[]): void {
    for (const tp of inherited) {
      const { owner, holder } = this.ownerHistories.of(tp);
      if (owner === null || owner === node) continue;
      this.fenced.add(owner);
      this.ownerHistories.change({ owner: node, holder: holder === owner ? node : holder })(tp);
    }
    this.fenced.delete(node);
  }

  /** Called when a consumer's partitions change. `after` is undefined when its process has ended. */
  held(node: string, before: ConsumerBelief | undefined, after: ConsumerBelief | undefined): void {
    const { now } = this.clock;
    if (before && before.partitions !== after?.partitions) {
      const kept = new Set(after?.partitions);
      const release = this.ownerHistories.change({ releasedUs: now });
      for (const tp of before.partitions)
        if (this.ownerHistories.of(tp).holder === node && !kept.has(tp)) release(tp);
    }
    if (after?.phase !== "stable" || this.fenced.has(node)) return;
    const { generation } = after;
    const last = this.history.at(-1);
    const rebalance = last && (last.generation === generation || !this.open) ? last : this.earlyStops;
    const hold = this.ownerHistories.change({ holder: node, generation, releasedUs: null });
    for (const tp of after.partitions) {
      const ownerHistory = this.ownerHistories.of(tp);
      const isShared =
        ownerHistory.holder !== node &&
        ownerHistory.releasedUs === null &&
        ownerHistory.generation === generation;
      if (isShared && generation > 0 && !this.generationsRepeat)
        this.violated(tp, generation, ownerHistory.holder, node);
      // A static member that restarts comes back in the same generation, and no rebalance is to blame.
      const isRestart =
        ownerHistory.generation === generation && generation > 0 && ownerHistory.holder === node;
      if (ownerHistory.releasedUs !== null && !isRestart) {
        rebalance.stopped++;
        rebalance.longestStopMs = Math.max(rebalance.longestStopMs, (now - ownerHistory.releasedUs) / MS);
      }
      hold(tp);
    }
  }

  /** Called when a member leaves the group through its own fault, and is going to rejoin. */
  droppedOut(node: string, reason: RebalanceReason): void {
    // A consumer that exits before the coordinator lets it in causes no rebalance.
    if (
      reason === "closed" &&
      this.lastStartUs <= (this.dropouts.findLast((dropout) => dropout.node === node)?.atUs ?? -1)
    )
      return;
    this.dropouts.push({ node, atUs: this.clock.now, reason });
  }

  loop(): Loop | null {
    const { group, dropouts } = this;
    if (dropouts.length < LOOP_DROPOUTS || new Set(dropouts.map(({ node }) => node)).size === dropouts.length)
      return null;
    const { atUs: toUs, reason } = dropouts[dropouts.length - 1];
    return { group, count: dropouts.length, fromUs: dropouts[0].atUs, toUs, reason };
  }

  private violated(tp: TopicPartition, generation: number, one: string | null, other: string): never {
    throw new InvariantError(
      `${tp.name} has two owners in generation ${generation} of ${this.group}: ${one} and ${other}.`,
    );
  }
}

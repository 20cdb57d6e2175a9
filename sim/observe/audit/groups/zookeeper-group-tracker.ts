import { MS } from "../../../kernel/time.ts";
import type {
  GroupEvent,
  GroupPhase,
  GroupProbe,
  GroupState,
  RebalanceReason,
} from "../../../protocol/facts/groups.ts";
import { consumerIdsPath } from "../../../protocol/messages/groups.ts";
import type { GroupPlan } from "../../../scenario/plan/cluster-plan.ts";
import { splitPath } from "../../../zookeeper/znode.ts";
import type { ConsumerBelief, GroupMembership } from "./membership.ts";

export interface TrackerListener {
  emit(fact: GroupEvent): void;
  state(fact: GroupState): void;
}

/** This takes the place of the coordinator's name. */
const ZOOKEEPER = "zookeeper";

/**
 * A group of ZooKeeper consumers has no coordinator to report its state, so this derives the state from the
 * znodes. A rebalance lasts from a change in the registered ids until each consumer has claimed its
 * partitions or given up.
 */
export class ZooKeeperGroupTracker {
  private readonly group: string;
  private readonly assignor: string;
  private generation = 0;
  private phase: GroupPhase = "Empty";
  /** The consumer behind each registered id. */
  private readonly ids = new Map<string, string>();
  private readonly awaited = new Set<string>();
  private expiredAfterUs: number | null = null;

  constructor(
    plan: GroupPlan,
    private readonly membership: GroupMembership,
    private readonly listener: TrackerListener,
    private readonly audit: GroupProbe,
  ) {
    this.group = plan.name;
    this.assignor = plan.config["partition.assignment.strategy"][0];
  }

  /**
   * Called just before the session's znodes are deleted. `expiredAfterUs` is null if the consumer closed the
   * session.
   */
  sessionEnded(expiredAfterUs: number | null): void {
    this.expiredAfterUs = expiredAfterUs;
  }

  znodeChanged(path: string, exists: boolean, by: string): void {
    const [parent, memberId] = splitPath(path);
    if (parent !== consumerIdsPath(this.group)) return;
    if (exists) this.registered(memberId, by);
    else this.deregistered(memberId);
  }

  believed({ node, phase, partitions }: ConsumerBelief): void {
    const memberId = [...this.ids].findLast(([, owner]) => owner === node)?.[0];
    if (memberId === undefined) return;
    if (phase === "joining") {
      if (this.phase === "Stable") this.start("partitions-added", null);
      this.awaited.add(memberId);
      return;
    }
    this.stateMember(memberId, node, partitions);
    if (!this.awaited.delete(memberId) || this.awaited.size > 0) return;
    this.generation++;
    this.enter("Stable");
    this.audit.assigned(this.group, this.generation, [...this.membership.view.members.values()]);
  }

  private registered(memberId: string, node: string): void {
    this.ids.set(memberId, node);
    this.stateMember(memberId, node, []);
    this.listener.emit({ type: "member-joined", group: this.group, node, replaces: false });
    this.start("member-joined", node);
  }

  private deregistered(memberId: string): void {
    const { group, listener, expiredAfterUs } = this;
    const node = this.ids.get(memberId);
    if (node === undefined) return;
    this.ids.delete(memberId);
    this.awaited.delete(memberId);
    this.stateMember(memberId, node, null);
    if (expiredAfterUs === null) {
      listener.emit({ type: "member-left", group, node, reason: "closed" });
    } else {
      const timeoutMs = expiredAfterUs / MS;
      listener.emit({
        type: "member-evicted",
        group,
        node,
        coordinator: ZOOKEEPER,
        reason: "session-expired",
        timeoutMs,
      });
    }
    if (this.ids.size > 0) this.start(expiredAfterUs === null ? "closed" : "session-expired", node);
    else this.enter("Empty");
  }

  private start(reason: RebalanceReason, node: string | null): void {
    const { group, generation } = this;
    for (const memberId of this.ids.keys()) this.awaited.add(memberId);
    if (this.phase === "PreparingRebalance") return;
    this.listener.emit({ type: "rebalance-started", group, node, generation, reason });
    this.enter("PreparingRebalance");
  }

  private enter(phase: GroupPhase): void {
    const { group, generation, assignor } = this;
    this.phase = phase;
    this.listener.state({ type: "group", node: ZOOKEEPER, group, phase, generation, assignor });
  }

  private stateMember(
    memberId: string,
    member: string,
    partitions: ConsumerBelief["partitions"] | null,
  ): void {
    this.listener.state({
      type: "group-member",
      node: ZOOKEEPER,
      group: this.group,
      memberId,
      // The consumer of 0.8 takes its group's name for its client id.
      clientId: this.group,
      member,
      partitions,
    });
  }
}

import type { Clock } from "../../../kernel/clock.ts";
import { entryOf } from "../../../kernel/collections.ts";
import { NEVER } from "../../../kernel/time.ts";
import type { GroupPhase, GroupState } from "../../../protocol/facts/groups.ts";
import { NO_GENERATION } from "../../../protocol/messages/groups.ts";
import type { TopicPartition } from "../../../protocol/topic-partition.ts";
import type { ProcessState } from "../../../world/supervisor.ts";

export type ConsumerBelief = Extract<GroupState, { type: "member" }>;

export interface GroupMember {
  node: string;
  memberId: string;
  clientId: string;
  partitions: readonly TopicPartition[];
}

/** What one coordinator knows about a group. */
class CoordinatorView {
  phase: GroupPhase = "Empty";
  generation = 0;
  assignor: string | null = null;
  readonly members = new Map<string, GroupMember>();
}

/** Tracks who is in a group, both according to its coordinator and according to each consumer. */
export class GroupMembership {
  /**
   * The view of the coordinator that the metadata store names. While there is none, the last one's view is
   * kept.
   */
  view = new CoordinatorView();
  /** It has had a member or a commit, and has not been deleted since. */
  isKnown = false;
  readonly beliefs = new Map<string, ConsumerBelief>();
  /** The consumers that have a process, or are about to. */
  readonly alive = new Map<string, ProcessState>();
  private readonly views = new Map<string, CoordinatorView>();
  /** The brokers that have loaded the group's partition of the offsets topic, and whether they are running. */
  private readonly hosts = new Map<string, boolean>();
  /**
   * The leader of the group's offsets partition in the metadata store. It is undefined until that first
   * changes.
   */
  private storedLeader: string | null | undefined;
  private coordinatorlessSinceUs = NEVER;
  private coordinatorlessBeforeUs = 0;

  constructor(private readonly clock: Clock) {}

  get hasCoordinator(): boolean {
    return this.coordinatorlessSinceUs === NEVER;
  }

  get coordinatorlessUs(): number {
    return this.coordinatorlessBeforeUs + Math.max(0, this.clock.now - this.coordinatorlessSinceUs);
  }

  /** The coordinator's members are exactly the live consumers, and all of them know their partitions. */
  get isAgreed(): boolean {
    const { view, alive, beliefs } = this;
    if (view.phase !== "Stable" || view.members.size !== alive.size) return false;
    for (const { node } of view.members.values()) {
      const belief = beliefs.get(node);
      // A ZooKeeper consumer knows no generation.
      if (
        belief?.phase !== "stable" ||
        (belief.generation !== view.generation && belief.generation !== NO_GENERATION)
      )
        return false;
    }
    return true;
  }

  viewOf(coordinator: string): CoordinatorView {
    const view = entryOf(this.views, coordinator, () => new CoordinatorView());
    if ((this.storedLeader ?? coordinator) === coordinator) this.view = view;
    return view;
  }

  leaderStored(broker: string | null): void {
    this.storedLeader = broker;
    this.review();
  }

  hostChanged(broker: string, isActive: boolean): void {
    if (isActive) this.hosts.set(broker, true);
    else this.hosts.delete(broker);
    this.views.delete(broker);
    this.review();
  }

  brokerChanged(broker: string, state: ProcessState): void {
    if (!this.hosts.has(broker)) return;
    if (isAlive(state)) this.hosts.set(broker, state !== "paused");
    else this.hosts.delete(broker);
    this.review();
  }

  consumerChanged(node: string, state: ProcessState): void {
    if (isAlive(state)) {
      this.alive.set(node, state);
    } else {
      this.alive.delete(node);
      this.beliefs.delete(node);
    }
  }

  private review(): void {
    const { storedLeader, hosts } = this;
    const isServed =
      storedLeader === undefined
        ? [...hosts.values()].includes(true)
        : hosts.get(storedLeader ?? "") === true;
    if (isServed && storedLeader) this.viewOf(storedLeader);
    this.coordinatorlessBeforeUs = this.coordinatorlessUs;
    this.coordinatorlessSinceUs = isServed ? NEVER : this.clock.now;
  }
}

export function isAlive(state: ProcessState): boolean {
  return state !== "stopped" && state !== "killed" && state !== "powered-off";
}

import type { Random } from "../kernel/random.ts";
import type { Task } from "../kernel/task.ts";
import { MS } from "../kernel/time.ts";
import type { PartitionState } from "../protocol/cluster-image.ts";
import { drawPace, handoverWork, partitionWorkUs } from "../rpc/service-times.ts";
import type { ReplicaManager } from "./replication/replica-manager.ts";

/** The time until a thread starts on the controller's request. */
const START_DELAY_US = 12 * MS;
/** A leader epoch is checkpointed by syncing a file, and then its directory. */
const SYNCS_PER_EPOCH = 2;
/** Becoming a follower takes this share of the work of becoming a leader. */
const FOLLOWER_SHARE = 1 / 6;

/** The states that begin a new leader epoch on this broker. */
export function statesWithNewEpoch(
  replicas: ReplicaManager,
  states: readonly PartitionState[],
): PartitionState[] {
  return states.filter(
    ({ tp, leaderEpoch }) => leaderEpoch > (replicas.partition(tp)?.state.leaderEpoch ?? -1),
  );
}

/**
 * A broker stops fetching what it will lead, takes up those leaderships one by one, and then goes through its other
 * roles, which is quicker. So an old leader mostly stops before the new one starts, but it can still acknowledge
 * acks=1 writes that the new one no longer fetches. Kafka's order is that of a hash table.
 */
export function* becomeLeadersAndFollowers(
  replicas: ReplicaManager,
  states: readonly PartitionState[],
  random: Random,
  firstLeadershipUs = 0,
  firstFollowingUs = 0,
): Task {
  const { id, context } = replicas.broker;
  const { process, rules } = context;
  const roles = statesWithNewEpoch(replicas, states);
  const applied = new Set(roles.filter(({ leader }) => leader === id));
  if (roles.length > 0) {
    const pace = drawPace(random) * process.machine.handoverFactor;
    const led = random.shuffled([...applied]);
    const opened = roles.filter(({ tp, leader }) => leader !== id && !replicas.partition(tp));
    yield* handoverWork(process, START_DELAY_US * drawPace(random));
    replicas.stopReplicas(
      led.map(({ tp }) => tp),
      false,
    );
    if (led.length > 0) yield* process.sleep(pace * firstLeadershipUs);
    for (const [done, state] of led.entries()) {
      const syncUs = rules.syncsEpochOnElection ? SYNCS_PER_EPOCH * process.host.disk.profile.latencyUs : 0;
      yield* process.sleep(pace * (partitionWorkUs(done + 1) - partitionWorkUs(done)) + syncUs);
      replicas.applyStates([state]);
    }
    yield* process.sleep(pace * (partitionWorkUs(led.length + opened.length) - partitionWorkUs(led.length)));
    const followed = random.shuffled(roles.filter((state) => !applied.has(state)));
    const followingUs = (count: number) => pace * FOLLOWER_SHARE * partitionWorkUs(count);
    if (firstFollowingUs > 0) yield* process.sleep(pace * firstFollowingUs);
    let done = 0;
    for (const [index, state] of followed.entries()) {
      if (!replicas.partition(state.tp)?.isLeader) continue;
      yield* process.sleep(followingUs(index + 1) - followingUs(done));
      done = index + 1;
      replicas.applyStates([state]);
      applied.add(state);
    }
    yield* process.sleep(followingUs(followed.length) - followingUs(done));
  }
  replicas.applyStates(states.filter((state) => !applied.has(state)));
}

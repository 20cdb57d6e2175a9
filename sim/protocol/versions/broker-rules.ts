// What a broker or a controller does by its own release, whatever the rest of the cluster runs.

import type { RuleRow } from "./releases.ts";

type QuotaThreadsStop = "at-once" | "before-session" | "after-session";
export type AwaitedReplicas = "added" | "all" | "added-unless-fewer";

// biome-ignore format: one row per rule
export const brokerRuleTable = {
  // Replication
  isrByLagMessages: { until: "0.8", says: "A follower leaves the ISR when it trails by `replica.lag.max.messages`, or has not fetched for the lag time" },
  isrCheckEveryHalfLag: { since: "0.10", says: "The ISR check runs every half `replica.lag.time.max.ms`, not every whole" },
  catchUpByPreviousFetch: { since: "0.10", says: "A follower that reaches the log end of its previous fetch counts as caught up at that time" },
  highWatermarkWaitsForCaughtUp: { since: "0.10", says: "The high watermark also waits for caught-up replicas outside the ISR" },
  idleFollowerStaysInSync: { since: "2.1", says: "A follower at the leader's log end stays in the ISR, however long it is silent" },
  expandNeedsEpochStart: { since: "2.1", says: "To rejoin the ISR, a follower must reach the start of the current leader epoch" },
  syncsEpochOnElection: { since: "2.1", says: "A new leader syncs its leader epoch to disk before it serves (KAFKA-7415)" },
  exitsWhenAheadOfLeader: { until: "2.0", says: "A follower ahead of its leader exits, unless unclean election is enabled" },
  highWatermarkNeedsMinIsr: { since: "3.7", says: "The high watermark stands still while the ISR is below `min.insync.replicas`" },
  minIsrCappedByReplicas: { since: "3.7", says: "`min.insync.replicas` counts as no more than the replication factor" },
  replicationThrottle: { since: "0.10", says: "A reassignment can be throttled (KIP-73)" },

  // Quotas
  clientQuotas: { since: "0.9", says: "A client's bytes a second can be limited (KIP-13)" },
  throttleMutesChannel: { since: "2.0", says: "A throttled client is answered at once and then not read from, and its fetch comes back empty. Earlier brokers delay the response (KIP-219)" },
  fetchFitsQuotaWindow: { since: "2.5", says: "A fetch response is no larger than the consumer's quota allows in one window (KAFKA-9677)" },
  quotaKeepsOverlappingSample: { since: "3.8", says: "A sample counts towards a quota until its last bytes leave the window, not its first" },

  // Controller
  zooKeeperMode: { until: "3.9", says: "The cluster can run on ZooKeeper" },
  kraftMode: { since: "3.3", says: "The cluster can run on a KRaft quorum (KIP-833)" },
  controllerWritesCheckEpoch: { since: "2.1", says: "The controller's ZooKeeper writes depend on its epoch, so a deposed one resigns" },
  controllerPipelinesZooKeeper: { since: "1.1", says: "The controller keeps several ZooKeeper requests in flight, not one" },
  failoverShrinksIsr: { since: "2.3", says: "A new controller takes dead brokers out of every ISR, and does not leave it to the leaders" },
  isrNeedsLiveBroker: { since: "3.3", says: "A broker that is dead, fenced or shutting down cannot join an ISR (KIP-841)" },
  controllerWaitsForSendThread: { since: "0.10", until: "2.0", says: "Before the controller acts on a broker's failure, it waits until its request to that broker is answered or times out" },
  controllerSetupTimeout: { since: "2.7", says: "The controller gives up an attempt to connect after about 10 s, and not 30 (KIP-601)" },
  waitsForIdleFetchers: { since: "0.9", until: "1.0", says: "A broker answers the controller, takes over as a coordinator, or stops, only when the fetchers that it no longer needs have had their last response, or timed out" },
  listensBeforeRegistering: { until: "0.11", says: "A starting broker takes requests as soon as it has registered, where later ones first start their other parts" },
  quotaThreads: { values: { "0.8": "2", "0.11": "3", "2.7": "4" }, says: "How many threads wait for throttled requests: one for each kind of quota" },
  quotaThreadsStop: { values: { "0.8": "at-once" as QuotaThreadsStop, "0.9": "before-session", "1.0": "after-session", "3.2": "at-once" }, says: "When a stopping broker's quota threads end: `at-once`, or after up to 1 s each, before it closes its ZooKeeper session (`before-session`) or after (`after-session`)" },
  registrationWaitsForOldSession: { until: "0.8", says: "A broker that finds its old registration waits and retries, where later ones exit" },
  controlledShutdownAsksZooKeeper: { until: "2.8", says: "A stopping broker asks ZooKeeper who the controller is, and waits for the answer" },
  expiryEndsControlledShutdown: { since: "1.1", until: "2.8", says: "It gives up the controlled shutdown if its session expires during that wait" },
  waitsAfterLastShutdownAttempt: { until: "3.0", says: "A failed controlled shutdown backs off after its last attempt too" },
  controlledShutdownByIsrOrder: { until: "0.8", says: "Controlled shutdown picks the next leader in ISR order, not in assignment order" },
  alwaysKeepsLastIsrMember: { since: "1.1", says: "The last ISR member stays in the ISR even where unclean election is enabled" },
  balancingWaitsForReassignments: { until: "3.3", says: "Under ZooKeeper, the balance check moves no leader while any reassignment is under way" },
  enablingUncleanElects: { since: "2.1", says: "Under ZooKeeper, switching unclean election on acts at once on leaderless partitions" },
  uncleanElectionOnRequest: { since: "2.4", says: "An operator can ask for an unclean election (KIP-460)" },

  // KRaft
  loadsLogsWhileRegistering: { since: "3.5", says: "A starting KRaft broker loads its logs and fetches from its leaders even while its registration is refused" },
  quorumLeaderResigns: { since: "3.7", says: "A quorum leader resigns when a majority has not fetched for 1.5 fetch timeouts" },
  kraftUncleanElection: { since: "3.9", says: "The KRaft controller acts on `unclean.leader.election.enable`" },
  heartbeatRetriesByInterval: { since: "3.9", says: "A broker's heartbeat or registration times out after `broker.heartbeat.interval.ms`, and is tried again as much later. Earlier ones wait half a session, and back off from 100 ms" },
  kraftReassignmentWaitsFor: { values: { "3.3": "added" as AwaitedReplicas, "3.8": "all", "4.3": "added-unless-fewer" }, says: "Which replicas must be in sync before a KRaft controller completes a reassignment: the `added` ones, `all` that stay, or the added ones unless the partition is left with fewer replicas" },
  sessionOutlastsShutdown: { since: "4.0", says: "A broker's session lasts even after a controlled shutdown, so its next process cannot register until the session times out" },
  kraftPeriodicChecks: { since: "4.0", says: "The KRaft controller looks for expired sessions every eighth of `broker.session.timeout.ms`, and for partitions without their preferred leader on a fixed period" },
  preVote: { since: "4.0", says: "A voter asks whether it could win before it raises the epoch (KIP-996)" },
  quorumFetchReturnsOnCommit: { since: "4.1", says: "A delayed metadata fetch is answered when the high watermark moves (KIP-1166)" },

  // Producer
  unknownProducerMustStartAtZero: { since: "1.0", until: "2.4", says: "A producer that the leader does not know gets UNKNOWN_PRODUCER_ID, unless it starts at sequence 0" },
  refusesLateMarkers: { since: "4.2", says: "Under version 2 of the transaction protocol, a delayed copy of a marker cannot end the next transaction (KIP-1228)" },
  leaderHints: { since: "3.7", says: "NOT_LEADER_OR_FOLLOWER names the new leader (KIP-951)" },

  // Consumers and groups
  memberIdRequired: { since: "2.2", says: "A new member is given its id first, and then joins again (KIP-394)" },
  commitsByAssignmentEpoch: { since: "4.3", says: "Under `group.protocol=consumer`, a commit with an older member epoch is accepted for partitions that the member has had since then (KIP-1251)" },
  consumerHeartbeatWithinSession: { since: "4.0", says: "A broker does not start unless `group.consumer.heartbeat.interval.ms` is below `group.consumer.session.timeout.ms`" },
  coordinatorDefersAnswers: { since: "4.0", says: "While a write to the offsets topic is not replicated, heartbeats wait for it too, and time out with COORDINATOR_NOT_AVAILABLE" },
  initialDelayWheneverEmpty: { since: "4.0", says: "New members extend the initial rebalance delay whenever the group was empty, not only in generation 0" },
} as const satisfies Record<string, RuleRow>;

// What a Java client does by its own release.

import type { RuleRow } from "./releases.ts";

/** A client with "none" fills its batches by their size before compression. */
type CompressionEstimate = "none" | "damped" | "stepped";

// biome-ignore format: one row per rule
export const clientRuleTable = {
  // Which brokers it works with
  apiVersions: { since: "0.10", says: "A client asks each broker what it supports, and so may be newer than the brokers (KIP-35, KIP-97)" },
  oldestCompatible: { since: "2.1", says: "Clients and brokers of this release are the oldest that work with those of 4.0" },
  oldProtocolRemoved: { since: "4.0", says: "Brokers refuse clients from before 2.1, and clients refuse such brokers (KIP-896)" },

  // Producer
  keylessPartitioner: { values: { "0.8": "round-robin", "2.4": "sticky-batch", "3.3": "sticky-bytes" }, says: "How records without a key are spread (KIP-480, KIP-794)" },
  partitionerClasses: { since: "2.4", says: "`partitioner.class` can name RoundRobinPartitioner or UniformStickyPartitioner (KIP-369, KIP-480)" },
  oldPartitionerClasses: { until: "3.9", says: "`partitioner.class` can name DefaultPartitioner, and from 2.4 UniformStickyPartitioner" },
  roundRobinSkips: { since: "2.4", until: "3.9", says: "RoundRobinPartitioner is asked twice for a record that opens a batch, and so skips partitions (KAFKA-9965)" },
  deliveryTimeout: { since: "2.1", says: "`delivery.timeout.ms` bounds a send, retries included (KIP-91)" },
  failsNewestRequestFirst: { until: "1.1", says: "The requests on a lost connection fail from the newest to the oldest, so their retries keep their order. Later clients reverse it" },
  producerBumpsEpoch: { since: "2.5", says: "An idempotent producer raises its own epoch after a gap in its sequence (KIP-360)" },
  idempotenceYieldsToInFlight: { until: "3.9", says: "More than 5 requests in flight switch default idempotence off, where later clients refuse to start" },
  idempotenceNeedsOneInFlight: { since: "0.11", until: "0.11", says: "An idempotent producer keeps one request in flight, where later ones allow 5" },
  reconnectBackoffGrows: { since: "0.11", says: "The wait before reconnecting doubles with each failure (KIP-144)" },
  namesProduceTimeouts: { since: "3.5", says: "A produce request that times out gives REQUEST_TIMED_OUT, where earlier clients give NETWORK_EXCEPTION (KAFKA-14317)" },
  retryBackoffGrows: { since: "3.7", says: "The wait before a retry doubles with each failure (KIP-580)" },
  compressionEstimate: { values: { "0.8": "damped" as CompressionEstimate, "0.11": "stepped" }, says: "How the producer estimates a batch's compressed size while it fills `batch.size` (KIP-126)" },
  halvesLargeBatches: { since: "4.2", says: "A batch that is still too large for the broker after a split is halved, where earlier clients send it again as it is (KAFKA-8350)" },
  waitsOutThrottle: { since: "2.0", says: "A client sends nothing to a broker for the throttle time in its response (KIP-219)" },
  throttleExtendsTimeout: { since: "3.8", says: "Throttle time does not count against the `request.timeout.ms` of requests in flight (KAFKA-16083)" },
  leaderHints: { since: "3.7", says: "NOT_LEADER_OR_FOLLOWER names the new leader (KIP-951)" },
  speaksTransactionVersion2: { since: "4.0", says: "A transactional producer uses version 2 of the protocol, where the cluster has it (KIP-890)" },
  lostProducerIdIsFatal: { since: "4.0", says: "A transactional producer that its coordinator no longer knows must be restarted, where earlier ones abort and get a new id" },

  // Consumers and groups
  zooKeeperConsumer: { until: "0.8", says: "Consumers register in ZooKeeper, claim partitions there and rebalance as a herd" },
  heartbeatThread: { since: "0.10", says: "A background thread sends heartbeats, and `max.poll.interval.ms` bounds processing (KIP-62)" },
  consumerRequestOutlastsSession: { since: "0.9", until: "1.1", says: "The consumer's `request.timeout.ms` must exceed its session timeout and fetch wait" },
  pollWaitsForCoordinator: { since: "0.9", until: "1.1", says: "`poll()` returns no records while the consumer knows no coordinator (KIP-266)" },
  closesLostCoordinator: { since: "1.0", says: "A consumer that gives up on its coordinator closes that connection, where earlier ones queue new requests behind the old" },
  repeatsCoordinatorSearch: { since: "2.6", says: "The heartbeat thread asks for the coordinator again without waiting for an answer, so one silent broker does not hold it up (KAFKA-10793)" },
  memberIdRequired: { since: "2.2", says: "A new member is given its id first, and then joins again (KIP-394)" },
  stickyAssignor: { since: "0.11", says: "The sticky assignor (KIP-54)" },
  stickyRevokesAcrossTopics: { since: "3.7", says: "A sticky assignor takes a member's surplus from every topic alike, where earlier ones take the last topics whole" },
  consumerDetectsTruncation: { since: "2.3", says: "After a leader change, the consumer checks that its position is still in the log (KIP-320)" },
  cooperativeRebalancing: { since: "2.4", says: "The cooperative sticky assignor, which revokes only what moves (KIP-429)" },
  resetByDuration: { since: "4.0", says: "`auto.offset.reset=by_duration:PT1H` goes back by that time (KIP-1106)" },

  // Mirroring
  mirrorMaker1: { until: "3.9", says: "MirrorMaker 1: a consumer group and a producer in one process" },
  mirrorMaker2: { since: "2.4", says: "MirrorMaker 2, which keeps partitions and renames topics (KIP-382)" },
  mirrorSyncsGroupOffsets: { since: "2.7", says: "MirrorMaker 2 writes a group's translated offsets to the target (KIP-545)" },
  mirrorExtrapolatesOffsets: { since: "2.4", until: "3.3", says: "MirrorMaker 2 translates an offset by its distance from the latest sync, even past what it has copied (KAFKA-12468)" },
} as const satisfies Record<string, RuleRow>;

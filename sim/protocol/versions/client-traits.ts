// Where the three families of clients behave differently. A scenario's `client` picks one column.

import type { ClientFamily } from "./client-names.ts";

type TraitRow = { readonly [Family in ClientFamily]: string | boolean } & { says: string };

// biome-ignore format: one row per trait
export const clientTraitTable = {
  // Producer
  sendBlocks: { java: true, librdkafka: false, kafkajs: false, says: "Sending blocks the application while the queue is full or the topic is unknown" },
  keylessRecords: { java: "by-release", librdkafka: "sticky-time", kafkajs: "round-robin", says: "Records without a key are spread `by-release`, stay with a random partition for a `sticky-time`, or go `round-robin`" },
  onePartitionPerRequest: { java: false, librdkafka: true, kafkajs: false, says: "A request carries one partition's batch, and none is made while the socket's buffer is full" },
  retryOrder: { java: "first", librdkafka: "sorted", kafkajs: "apart", says: "Where a retry waits: `first` in its partition's queue, `sorted` into that queue, or `apart` while later sends overtake it" },
  expiresEachRecord: { java: false, librdkafka: true, kafkajs: false, says: "Each record has its own deadline, and a request is given up when its first record's has passed" },
  wrongLeaderCostsRetry: { java: true, librdkafka: false, kafkajs: true, says: "An answer from a broker that no longer leads uses up a retry" },
  failedConnectCostsRetry: { java: false, librdkafka: false, kafkajs: true, says: "A failed attempt to connect, or a partition without a leader, uses up a retry" },
  splitsLargeBatches: { java: true, librdkafka: false, kafkajs: false, says: "A batch that the broker finds too large is split, where the others fail it" },
  afterSequenceError: { java: "recovers", librdkafka: "stops", kafkajs: "fails", says: "When the leader has lost its last acknowledged batch, an idempotent producer `recovers`, `stops` for good, or `fails` that send" },
  drainsBeforeRetry: { java: false, librdkafka: true, kafkajs: false, says: "An idempotent producer lets a partition's requests end before it retries or turns to a new leader, and has five records in flight at most" },
  reusesSequences: { java: false, librdkafka: false, kafkajs: true, says: "An idempotent producer gives a failed request's sequence numbers to whichever records it sends next" },
  repeatsEndTxn: { java: true, librdkafka: true, kafkajs: false, says: "A commit or an abort that meets a change of coordinator is tried again" },

  // Connections and metadata
  asksForMetadata: { java: "least-loaded", librdkafka: "every-second", kafkajs: "any-connected", says: "It asks the `least-loaded` broker and waits, asks `any-connected` broker and waits, or asks again `every-second` while a leader is unreachable" },
  awaitsApiVersions: { java: "request-timeout", librdkafka: "ten-seconds", kafkajs: "never", says: "On each new connection it waits for the broker's API versions for a `request-timeout`, for `ten-seconds`, or `never`" },
  reusesBootstrapConnection: { java: false, librdkafka: true, kafkajs: true, says: "Once it has metadata, its connection to the bootstrap server becomes the one to that broker" },
  rebootstrapForgetsMetadata: { java: true, librdkafka: false, kafkajs: false, says: "A producer that goes back to its bootstrap servers forgets its topics, so sending blocks until a broker answers" },
  reconnectBackoffLapses: { java: false, librdkafka: true, kafkajs: false, says: "The wait before reconnecting starts over when a broker has not been tried for as long as the longest wait" },
  timeoutClosesConnection: { java: true, librdkafka: true, kafkajs: false, says: "A request that times out closes its connection and refreshes the metadata" },
  acceptsLeaderlessMetadata: { java: true, librdkafka: true, kafkajs: false, says: "It takes in metadata in which one of its partitions has no leader" },

  // Consumers and groups
  storesOffsets: { java: "after-poll", librdkafka: "before-record", kafkajs: "after-record", says: "A record's offset can be committed automatically `after-poll` has been processed, `before-record` is, or `after-record` is" },
  autoCommitsBackwards: { java: true, librdkafka: false, kafkajs: true, says: "After a seek or a reset, it automatically commits an offset below the last committed one" },
  commitsUnreadPositions: { java: true, librdkafka: false, kafkajs: false, says: "It commits a partition's position even if it has read nothing since the last commit" },
  offsetLookupFollowsLeader: { java: false, librdkafka: true, kafkajs: false, says: "When a leader changes, it asks the new one for an offset without waiting for the old one's answer" },
  limitsPollInterval: { java: true, librdkafka: true, kafkajs: false, says: "A member that does not poll in time leaves its group" },
  silenceEndsSession: { java: false, librdkafka: true, kafkajs: false, says: "A member that hears nothing from its coordinator for a session gives up its partitions" },
  rejoinsAfterErrors: { java: false, librdkafka: false, kafkajs: true, says: "A member joins again when a leader or its coordinator moves, restarts when its retries run out, and stops for good if no coordinator is found" },
} as const satisfies Record<string, TraitRow>;

type Table = typeof clientTraitTable;

export type ClientTraits = { readonly [Name in keyof Table]: Table[Name][ClientFamily] };

export function traitsOf(family: ClientFamily): ClientTraits {
  return Object.fromEntries(
    Object.entries(clientTraitTable).map(([name, row]) => [name, row[family]]),
  ) as ClientTraits;
}

/** What these two clients have of the rules that Java's releases brought. They have every rule that is not named. */
const neverHad = {
  zooKeeperConsumer: false,
  consumerRequestOutlastsSession: false,
  pollWaitsForCoordinator: false,
  idempotenceNeedsOneInFlight: false,
  failsNewestRequestFirst: false,
  roundRobinSkips: false,
  stickyRevokesAcrossTopics: false,
  leaderHints: false,
  fencesFetchByLeaderEpoch: false,
  consumerDetectsTruncation: false,
  resetByDuration: false,
  speaksTransactionVersion2: false,
  lostProducerIdIsFatal: false,
  compressionEstimate: "none",
  throttleExtendsTimeout: false,
} as const;

export const rulesLacking = {
  librdkafka: { ...neverHad, waitsOutThrottle: false },
  kafkajs: {
    ...neverHad,
    heartbeatThread: false,
    transactionalEpochBump: false,
    groupFencesTransactions: false,
    staticMembership: false,
    consumerGroupProtocol: false,
  },
} as const;

// For each excuse, a cluster that does not heal for that reason alone, and the one change that mends it.

import { expect, it } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { planScenario, run } from "../../sim/index.ts";
import { unhealedParts } from "../../tools/fuzz/checks/healing.ts";
import { excuseFor, excuses } from "../../tools/fuzz/excuses/index.ts";
import { observed } from "../../tools/fuzz/observed.ts";

const at = (time, verb, target, rest = {}) => ({ at: time, do: verb, target, ...rest });
const topic = (assignment, config = {}) => ({ topics: [{ name: "t", assignment, config }] });
const producer = (fields = {}) => ({
  producers: [{ name: "p", topic: "t", rate: 2, stop: "10s", ...fields }],
});
const earliest = { "auto.offset.reset": "earliest" };

const base = { duration: "140s", brokers: 2, controller: 1, ...topic([[0, 1]]), ...producer() };
const then = (scenario, ...steps) => ({ timeline: [...scenario.timeline, ...steps] });

const cases = {
  // ReplicaManager.handleLogDirFailure takes the directory out of LogManager's live ones, and only a start lists them again.
  "a log directory failed": {
    brokerConfig: { "log.dirs": "/a,/b", "offsets.topic.num.partitions": 1 },
    ...topic([
      [0, 1],
      [0, 1],
    ]),
    timeline: [at("2s", "fail-disk", "broker-0", { dir: 0, for: "1s" })],
    remedy: (own) => then(own, at("20s", "stop", "broker-0", { for: "1s" })),
  },
  // Until broker epochs, the controller compared only the ids under /brokers/ids.
  "the controller missed a restart": {
    kafka: "2.1",
    groups: [{ name: "g", topics: ["t"], start: "12s", config: earliest }],
    brokerConfig: { "controlled.shutdown.enable": false, "zookeeper.session.timeout.ms": 18_000 },
    timeline: [at("2s", "pause", "broker-1", { for: "6s" }), at("2100ms", "stop", "broker-0", { for: "1s" })],
    remedy: () => ({ kafka: "2.2" }),
  },
  // ReplicaFetcherThread.handleOffsetOutOfRange exited when it would have had to truncate with unclean election off.
  "a follower is ahead of its leader": {
    kafka: "0.10",
    ...topic([[0, 1]], { "unclean.leader.election.enable": false }),
    timeline: [
      at("11s", "stop", "broker-1", { for: "30s" }),
      at("20s", "stop", "broker-0"),
      at("25s", "start", "broker-0", { wipe: true }),
    ],
    remedy: () => topic([[0, 1]], { "unclean.leader.election.enable": true }),
  },
  // KafkaController.removeReplicaFromIsr kept the last member only with unclean election off.
  "an old controller emptied an ISR": {
    kafka: "0.10",
    ...topic([[0]]),
    timeline: [
      at("11s", "kill", "broker-0"),
      at("25s", "kill", "broker-1"),
      at("40s", "start", ["broker-0", "broker-1"], { kafka: "0.11" }),
    ],
    remedy: () => topic([[0]], { "unclean.leader.election.enable": true }),
  },
  // KafkaController.updateCurrentReassignment stops the replicas that were being added, and isReassignmentComplete then looks at no ISR.
  "a reassignment was replaced": {
    brokers: 3,
    ...topic([[0]]),
    timeline: [
      at("11s", "pause", "broker-2", { for: "10s" }),
      { at: "12s", do: "reassign", partition: "t-0", replicas: [1, 2] },
      at("14s", "stop", "broker-0", { for: "30s" }),
      { at: "18s", do: "reassign", partition: "t-0", replicas: [0] },
    ],
    remedy: (own) => then(own, { at: "60s", do: "elect", type: "unclean" }),
  },
  // A follower reads through `replica.socket.receive.buffer.bytes`, and gives up on a fetch after `request.timeout.ms`.
  "a fetch outlasts its timeout": {
    brokers: [{ id: 0 }, { id: 1, network: { latency: "150ms" } }],
    brokerConfig: { "request.timeout.ms": 2000 },
    ...producer({ recordSize: "900KB", stop: "1s", config: { acks: 1 } }),
    remedy: () => ({ brokerConfig: { "request.timeout.ms": 30_000 } }),
  },
  // Partition.effectiveMinIsr came in 3.7.
  "a topic has fewer replicas than its min ISR": {
    kafka: "3.6",
    ...topic([[0]], { "min.insync.replicas": 2 }),
    ...producer({ config: { "delivery.timeout.ms": 300_000 } }),
    remedy: () => ({ kafka: "3.7" }),
  },
  // The owner gives up a partition and would join again, but is restarted first. The coordinator hands its successor
  // the stored assignment, since a static member with the same protocols starts no rebalance (KIP-345).
  "a cooperative rebalance lost its second round": {
    ...topic([
      [0, 1],
      [1, 0],
    ]),
    groups: [
      {
        name: "g",
        topics: ["t"],
        static: true,
        config: { ...earliest, "partition.assignment.strategy": "cooperative-sticky" },
      },
    ],
    network: { latency: "100ms", jitter: 0 },
    timeline: [{ at: "12s", do: "add-consumer", group: "g" }, at("14.6s", "kill", "g-0", { for: "1s" })],
    remedy: ({ groups }) => ({ groups: [{ ...groups[0], static: false }] }),
  },
  // The controller sends StopReplica only to live brokers, and LeaderAndIsr only to a partition's replicas.
  "a broker leads a partition that has left it": {
    brokers: 3,
    timeline: [
      at("11s", "cut", "broker-0", { for: "40s" }),
      { at: "35s", do: "reassign", partition: "t-0", replicas: [1, 2] },
    ],
    remedy: (own) => then(own, at("70s", "stop", "broker-0", { for: "1s" })),
  },
  // Partition.maybeShrinkIsr writes the state znode with the version that it has cached, which a new znode starts with too.
  "a deleted topic's leader overwrote its successor": {
    kafka: "2.2",
    brokers: [{ id: 0 }, { id: 1 }, { id: 2, network: { latency: "300ms" } }],
    ...topic([[2, 0]]),
    ...producer({ config: { acks: 1 } }),
    timeline: [
      at("1s", "cut", "broker-2", { from: "broker-1", for: "5s" }),
      { at: "2s", do: "reassign", partition: "t-0", replicas: [0] },
      // The controller dies before it has told broker-2, and the next one does not know that it has to.
      at("4s", "power-off", "broker-1", { for: "10s" }),
      { at: "20s", do: "delete-topic", topic: "t" },
      { at: "25s", do: "create-topic", topic: "t", assignment: [[0, 1]] },
    ],
    remedy: (own) => then(own, at("15s", "stop", "broker-2", { for: "1s" })),
  },
  // ClusterControlManager.registerBroker refuses another incarnation only while the broker has a session, which a fenced one
  // lacks. BrokerLifecycleManager answers STALE_BROKER_EPOCH with another heartbeat.
  "a dead process registered after its successor": {
    kafka: "3.3",
    kraft: { controllers: 1 },
    brokers: [{ id: 0, network: { latency: "500ms" } }, { id: 1 }],
    controller: undefined,
    timeline: [
      at("1s", "kill", "broker-0", { for: "100ms" }),
      at("5s", "cut", "broker-0", { for: "6.5s" }),
      at("7s", "kill", "broker-0", { for: "100ms" }),
    ],
    remedy: (own) => then(own, at("60s", "stop", "broker-0", { for: "1s" })),
  },
  // KafkaRaftClient.validateLeaderOnlyRequest answers UNKNOWN_LEADER_EPOCH, and the voter stays in its own epoch.
  "a broker knows a later epoch than the quorum": {
    kafka: "3.9",
    kraft: { controllers: 3 },
    controller: undefined,
    timeline: [
      at("11s", "kill", ["controller-0", "controller-1"], { for: "22s" }),
      at("30s", "kill", "controller-2"),
      at("31s", "start", "controller-2", { wipe: true }),
    ],
    remedy: ({ timeline }) => ({ timeline: timeline.with(2, at("31s", "start", "controller-2")) }),
  },
  // kafka-consumer-groups commits for any topic that is named, and describes the lag of every commit.
  "a group has offsets in a topic that it does not read": {
    topics: [{ name: "t" }, { name: "u" }],
    groups: [{ name: "g", topics: ["u"], start: "12s" }],
    timeline: [{ at: "2s", do: "reset-offsets", group: "g", topics: ["t"], to: "earliest" }],
    remedy: (own) => then(own, { at: "30s", do: "delete-offsets", group: "g", topics: ["t"] }),
  },
  // KafkaApis.handleFetchRequest sends an empty response if it is throttled, and takes its bytes off the quota again.
  "a fetch is larger than its quota's window": {
    kafka: "2.4",
    ...producer({ rate: 300 }),
    quotas: [{ client: "g", consumer_byte_rate: "20KB/s" }],
    groups: [{ name: "g", topics: ["t"], start: "12s", config: earliest }],
    remedy: () => ({ kafka: "2.5" }),
  },
  // KafkaProducer.send blocks the thread that polls. A member that has left cannot commit, so it gets the same records again.
  "a pipeline's sends block past its poll interval": {
    topics: [{ name: "t", existing: "20KB" }, { name: "out" }],
    ...producer({ rate: 0 }),
    network: { latency: "50ms" },
    groups: [
      {
        name: "g",
        topics: ["t"],
        config: { ...earliest, "max.poll.interval.ms": 8000 },
        writesTo: { topic: "out", recordSize: 2000, config: { "batch.size": 500, "buffer.memory": 3000 } },
      },
    ],
    remedy: ({ groups }) => ({
      groups: [{ ...groups[0], config: { ...groups[0].config, "max.poll.records": 10 } }],
    }),
  },
  // sendMessages holds a lock for each broker from a batch's sequence numbers until its response.
  "a pipeline's sends outlast its transaction": {
    duration: "4m",
    brokerConfig: { "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000 },
    topics: [{ name: "t", existing: "40KB" }, { name: "out" }],
    ...producer({ rate: 0 }),
    network: { latency: "150ms" },
    groups: [
      {
        name: "g",
        topics: ["t"],
        client: "kafkajs",
        config: { fromBeginning: true },
        writesTo: { topic: "out", exactlyOnce: true },
      },
    ],
    remedy: ({ groups }) => ({ groups: [{ ...groups[0], client: "java", config: earliest }] }),
  },
  // ConsumerCoordinator.onLeaderElected skips the assignment for a returning static leader, and notes its new metadata as assigned.
  "a static member's return hid new partitions": {
    ...producer({
      start: "12s",
      stop: "20s",
      partitioner: "round-robin",
      config: { "metadata.max.age.ms": 1000 },
    }),
    groups: [{ name: "g", topics: ["t"], static: true, config: earliest }],
    timeline: [
      at("5s", "kill", "g-0", { for: "3s" }),
      { at: "6s", do: "add-partitions", topic: "t", total: 2 },
    ],
    remedy: ({ groups }) => ({ groups: [{ ...groups[0], static: false }] }),
  },
  // UnifiedLog.append throws RecordBatchTooLargeException, which the producer neither retries nor splits.
  "a mirror's batch is too large": {
    ...topic([[0, 1]], { "segment.bytes": 1000 }),
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", from: "main", to: "dr", topics: "t", start: "12s" }],
    remedy: ({ mirrors }) => ({ mirrors: [{ ...mirrors[0], producer: { config: { "batch.size": 500 } } }] }),
  },
  // AdminUtils.assignReplicasToBrokers throws "Not all brokers have rack information", each time that the connector asks.
  "a mirror's target cannot add partitions": {
    ...producer({ partitioner: "round-robin", config: { "metadata.max.age.ms": 1000 } }),
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", from: "main", to: "dr", topics: "t", start: "12s" }],
    timeline: [
      { at: "1s", do: "add-broker", cluster: "dr", id: 1, rack: "a" },
      { at: "1s", do: "add-partitions", topic: "t", total: 2 },
    ],
    remedy: () => ({ clusters: [{ name: "dr", brokers: [{ id: 0, rack: "b" }] }] }),
  },
  "a pipeline's batch is too large": {
    topics: [{ name: "t" }, { name: "out", config: { "segment.bytes": 1000 } }],
    network: { latency: "100ms" },
    groups: [
      {
        name: "g",
        topics: ["t"],
        start: "12s",
        config: earliest,
        writesTo: { topic: "out", exactlyOnce: true },
      },
    ],
    remedy: () => ({ topics: [{ name: "t" }, { name: "out" }] }),
  },
  // LogValidator.validateKey refuses a record without a key in a compacted topic, and the producer does not retry that.
  "a pipeline's records have no keys": {
    topics: [{ name: "t" }, { name: "out", config: { "cleanup.policy": "compact" } }],
    network: { latency: "100ms" },
    groups: [{ name: "g", topics: ["t"], config: earliest, writesTo: { topic: "out", exactlyOnce: true } }],
    remedy: () => producer({ keys: 3 }),
  },
  // The coordinator's abortTimedOutTransactions counts from the transaction's start, whatever holds its producer up.
  "a quota holds a pipeline's transaction past its timeout": {
    brokerConfig: { "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000 },
    topics: [{ name: "t", existing: "60KB" }, { name: "out" }],
    quotas: [{ client: "g", producer_byte_rate: "2KB/s" }],
    groups: [
      {
        name: "g",
        topics: ["t"],
        config: earliest,
        writesTo: { topic: "out", exactlyOnce: true, config: { "transaction.timeout.ms": 8000 } },
      },
    ],
    remedy: () => ({ quotas: [] }),
  },
  // kafkajs restarts a consumer only after an error that it counts as retriable, and a missing coordinator is not one.
  "a client gave up": {
    duration: "4m",
    brokers: 3,
    brokerConfig: { "offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1 },
    ...topic([[0, 1, 2]]),
    ...producer({ stop: "20s" }),
    groups: [{ name: "g", topics: ["t"], client: "kafkajs" }],
    timeline: [at("10s", "stop", "coordinator:g", { for: "150s" })],
    remedy: (own) => then(own, at("180s", "kill", "g-0", { for: "1s" })),
  },
  // rd_kafka_fetch_op_app_prepare stores an offset as a record is handed over, and neither a seek nor a reset stores one.
  "librdkafka does not commit a jump": {
    groups: [{ name: "g", topics: ["t"], client: "librdkafka", config: earliest, processingTime: "2s" }],
    timeline: [{ at: "12s", do: "seek", group: "g", to: "latest" }],
    remedy: ({ groups }) => ({
      groups: [{ ...groups[0], client: "java", config: { ...earliest, "max.poll.records": 1 } }],
    }),
  },
  // OffsetManager.setDefaultOffset commits -1 or -2, which is no offset.
  "kafkajs does not commit a reset": {
    brokerConfig: { "log.retention.check.interval.ms": 1000, "log.initial.task.delay.ms": 0 },
    ...topic([[0, 1]], { "retention.ms": 2000 }),
    ...producer({ rate: 2, stop: "15s" }),
    groups: [{ name: "g", topics: ["t"], client: "kafkajs", config: { fromBeginning: true } }],
    timeline: [at("10s", "stop", "g-0", { for: "35s" })],
    remedy: (own) => then(own, { at: "60s", do: "produce", producer: "p", count: 1 }),
  },
  // Runner.handleBatch returns before autoCommitOffsets for an empty batch, and a retry begins with a fetch.
  "kafkajs does not repeat a failed commit": {
    brokerConfig: { "offsets.topic.num.partitions": 1, "min.insync.replicas": 2 },
    ...topic([[0, 1]], { "min.insync.replicas": 1 }),
    ...producer({ rate: 0 }),
    groups: [{ name: "g", topics: ["t"], client: "kafkajs", config: { fromBeginning: true } }],
    timeline: [
      at("5s", "stop", "broker-0", { for: "5s" }),
      { at: "9s", do: "produce", producer: "p", count: 1 },
    ],
    remedy: (own) => then(own, { at: "60s", do: "produce", producer: "p", count: 1 }),
  },
  // Its runner commits only after a batch with records in it.
  "kafkajs does not commit past a marker": {
    ...producer({ config: { "transactional.id": "p" }, transaction: { every: "1s", abort: 1 } }),
    groups: [{ name: "g", topics: ["t"], client: "kafkajs", config: { fromBeginning: true } }],
    remedy: () => ({ groups: [{ name: "g", topics: ["t"], config: earliest }] }),
  },
};

/** The excuse for each thing that has not healed. */
function excusesIn(scenario) {
  const plan = planScenario(scenario);
  const outcome = observed(new Simulation(plan));
  const parts = [...unhealedParts(outcome, plan)];
  return new Set(parts.map((part) => excuseFor(part, outcome, plan) ?? part.text));
}

it.each(Object.keys(excuses))("does not heal by itself if %s", (excuse) => {
  const { remedy, ...own } = cases[excuse];
  const scenario = { ...base, ...own };
  expect(excusesIn(scenario)).toEqual(new Set([excuse]));
  expect(excusesIn({ ...scenario, ...remedy(scenario) })).toEqual(new Set());
});

it("excuses no partition that has no replica on the troubled broker", () => {
  const { remedy: _, ...own } = cases["a log directory failed"];
  const scenario = {
    ...base,
    ...own,
    brokers: 3,
    topics: [...own.topics, { name: "other", assignment: [[2]] }],
    ...then(own, at("3s", "kill", "broker-2")),
  };
  expect(excusesIn(scenario)).toContain("other-0 stayed without a leader");
});

it("repeats a pipeline's transaction for ever if its work takes longer than its timeout", () => {
  const pipeline = (timeoutMs) => ({
    ...base,
    brokerConfig: { "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000 },
    topics: [{ name: "t" }, { name: "out" }],
    groups: [
      {
        name: "g",
        topics: ["t"],
        start: "12s",
        processingTime: "200ms",
        config: earliest,
        writesTo: { topic: "out", exactlyOnce: true, config: { "transaction.timeout.ms": timeoutMs } },
      },
    ],
  });
  expect([2000, 8000].map((timeoutMs) => run(pipeline(timeoutMs)).report.groups.g.output.written)).toEqual([
    0, 20,
  ]);
});

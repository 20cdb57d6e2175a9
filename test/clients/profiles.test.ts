import { describe, expect, test } from "vitest";
import { run, simulate } from "../../sim/index.ts";

const scenarioOf = (client, { producer = {}, group, ...rest }) => ({
  kafka: "3.9",
  duration: "60s",
  brokers: 3,
  controller: 2,
  topics: [{ name: "t", assignment: [[0, 1]] }],
  producers: [{ name: "p", topic: "t", client, rate: 10, keys: 6, start: "5s", stop: "30s", ...producer }],
  groups: group && [{ name: "g", topics: ["t"], client, ...group }],
  ...rest,
});
const play = (client, fields) => simulate(scenarioOf(client, fields));
const sizes = ({ partitions }) => Object.values(partitions).map(({ logEndOffset }) => logEndOffset);
const spread = [
  {
    name: "t",
    assignment: [
      [0, 1],
      [1, 2],
      [2, 0],
    ],
  },
];
const alone = [{ name: "t", assignment: [[0]] }];
const killed = (target, length) => [{ at: "10s", do: "kill", target, for: length }];

describe("an older Java client", () => {
  test("keeps its own defaults, and the report says so", () => {
    const { assumed } = play("java-2.8", { kafka: "4.1", controller: undefined, duration: "1s" });
    expect(assumed).toContainEqual(expect.stringContaining("acks=1, enable.idempotence=false"));
  });

  test.each([
    ["java-3.4", "NETWORK_EXCEPTION"],
    ["java-3.5", "REQUEST_TIMED_OUT"],
  ])("%s calls a request that timed out %s", (client, error) => {
    const timeline = [{ at: "10s", do: "cut", target: "p", from: "brokers" }];
    expect(Object.keys(play(client, { timeline }).producers.p.errors)).toEqual([error]);
  });

  test("before 2.1, fails the records that waited behind a retry for longer than request.timeout.ms", () => {
    const config = { acks: "all", retries: 1000, "request.timeout.ms": 5000 };
    const timeline = [{ at: "10s", do: "pause", target: "broker-1", for: "8s" }];
    const failedBy = (client, more) =>
      play(client, { producer: { config: { ...config, ...more } }, timeline }).records.failed;
    expect(failedBy("java-2.0", { "max.in.flight.requests.per.connection": 1 })).toBe(0);
    expect(failedBy("java-2.0")).toBeGreaterThan(30);
    expect(failedBy("java-2.1")).toBe(0);
  });

  test.each([
    ["java-2.0", "4.0", /refuses the Java 2.0 client/],
    ["java-4.0", "2.0", /refuses a broker of Kafka 2.0/],
    ["kafkajs", "0.9", /cannot talk to a broker/],
  ])("%s is refused with Kafka %s", (client, kafka, message) => {
    expect(() => play(client, { kafka, controller: undefined })).toThrow(message);
  });
});

test.each([
  ["kafkajs", { "enable.idempotence": true }, /idempotent/],
  ["librdkafka", { "buffer.memory": 1024 }, /queue\.buffering\.max\.kbytes/],
  ["java", { "message.timeout.ms": 1000 }, /delivery\.timeout\.ms/],
])("%s is told its own name for %j", (client, config, name) => {
  expect(() => play(client, { producer: { config } })).toThrow(name);
});

describe("librdkafka's producer", () => {
  const outage = { topics: alone, timeline: killed("broker-0") };

  test("fails at once when its queue is full", () => {
    const { records, producers } = play("librdkafka", {
      ...outage,
      producer: { start: "11s", config: { "queue.buffering.max.messages": 50 } },
    });
    expect(records).toMatchObject({ pending: 50, failed: 140, notOffered: 0 });
    expect(producers.p.errors).toEqual({ QUEUE_FULL: 140 });
  });

  test("gives each record its own deadline", () => {
    const { records } = play("librdkafka", {
      ...outage,
      duration: "25.5s",
      producer: { start: "11s", config: { "message.timeout.ms": 10_000 } },
    });
    expect(records.failed).toBe(41);
  });

  test("spends no retry on a broker that no longer leads", () => {
    const fields = {
      producer: { config: { retries: 0, acks: 1 } },
      timeline: [{ at: "10s", do: "reassign", partition: "t-0", replicas: [1, 2] }],
    };
    expect(play("java", fields).records.failed).toBeGreaterThan(0);
    expect(play("librdkafka", fields).records.failed).toBe(0);
  });

  test("sends every record without a key to one partition under a partitioner without _random", () => {
    const used = (partitioner) =>
      sizes(
        play("librdkafka", { topics: spread, producer: { keys: undefined, config: { partitioner } } }),
      ).filter(Boolean);
    expect(used("murmur2")).toEqual([250]);
    expect(used("murmur2_random")).toHaveLength(3);
  });

  test("repeats a retry on one partition, although idempotent, when records time out on another", () => {
    const fields = (timeout) => ({
      topics: [{ name: "t", assignment: [[0], [1, 2]] }],
      producer: { config: { "enable.idempotence": true, ...timeout } },
      timeline: [
        { at: "10s", do: "kill", target: "broker-0" },
        { at: "19s", do: "cut", target: "broker-2", from: "broker-1", for: "4s" },
      ],
    });
    const own = (ms) => ({ "message.timeout.ms": ms, "request.timeout.ms": 500 });
    expect(play("librdkafka", fields(own(10_000))).records.duplicated).toBeGreaterThan(0);
    expect(play("librdkafka", fields(own(100_000))).records.duplicated).toBe(0);
    const java = { "delivery.timeout.ms": 10_000, "request.timeout.ms": 500 };
    expect(play("java", fields(java)).records.duplicated).toBe(0);
  });

  test("stops for good, if idempotent, when the leader lacks what it acknowledged", () => {
    const fields = {
      topics: [{ name: "t", assignment: [[0, 1]], config: { "unclean.leader.election.enable": true } }],
      producer: { stop: "80s", config: { "enable.idempotence": true } },
      duration: "90s",
      timeline: [
        { at: "8s", do: "stop", target: "broker-1", for: "14s" },
        { at: "20s", do: "kill", target: "broker-0" },
      ],
    };
    expect(play("java", fields).records.failed).toBe(0);
    const { records, events } = play("librdkafka", fields);
    expect(events["producer-stopped"]).toBe(1);
    expect(records.failed).toBeGreaterThan(550);
  });
});

describe("kafkajs's producer", () => {
  test("swaps the last two sends that waited for a connection, and no later ones", () => {
    const burst = (at) => ({ at, do: "produce", producer: "p", count: 10 });
    const fields = { duration: "20s", producer: { rate: 0 }, timeline: [burst("10s"), burst("15s")] };
    const { records, findings } = play("kafkajs", fields);
    expect(records).toMatchObject({ acked: 20, reordered: 1 });
    expect(findings.find(({ kind }) => kind === "reordered").text).toContain("does not await each send()");
    expect(play("librdkafka", fields).records.reordered).toBe(0);
  });

  test("lets a new send overtake those that waited out a throttle", () => {
    const reorderedWith = (quotas) =>
      play("kafkajs", { quotas, producer: { rate: 200, recordSize: 500, stop: "15s" } }).records.reordered;
    expect(reorderedWith([{ client: "p", producer_byte_rate: 50_000 }])).toBeGreaterThan(10);
    expect(reorderedWith([])).toBe(1);
  });

  test("fails records with a key in a failover, and takes those without one to another partition", () => {
    const fields = { topics: spread, timeline: killed("broker-0") };
    const { records } = play("kafkajs", { ...fields, producer: { keys: undefined } });
    expect(records).toMatchObject({ sent: 250, pending: 0, lost: 0, duplicated: 0 });
    expect(records.failed).toBeLessThan(3);
    expect(play("kafkajs", { timeline: fields.timeline }).records.failed).toBeGreaterThan(15);
  });

  test("counts the copy that a retry leaves in another partition", () => {
    const report = play("kafkajs", {
      topics: spread,
      producer: { keys: undefined, config: { requestTimeout: 1000 } },
      timeline: [{ at: "10s", do: "pause", target: "broker-0", for: "5s" }],
    });
    expect(report.records.duplicated).toBeGreaterThan(10);
    expect(sizes(report).reduce((sum, size) => sum + size)).toBe(250 + report.records.duplicated);
  });

  test("stays with a silent leader until its metadata has aged", () => {
    const ackedWith = (config) =>
      play("kafkajs", {
        duration: "200s",
        topics: spread,
        producer: { config },
        timeline: [{ at: "10s", do: "cut", target: "broker-0" }],
      }).records.acked;
    expect(ackedWith({})).toBeLessThan(220);
    expect(ackedWith({ metadataMaxAge: 40_000 })).toBe(250);
  });

  test("can send to no partition once its metadata has expired while one has no leader", () => {
    const failedWith = (config) =>
      play("kafkajs", {
        topics: [{ name: "t", assignment: [[0], [1]] }],
        producer: { keys: undefined, start: "1s", config },
        timeline: [{ at: "5.05s", do: "stop", target: "broker-0" }],
      }).records.failed;
    expect(failedWith({ metadataMaxAge: 1000 })).toBeGreaterThan(230);
    expect(failedWith({})).toBeLessThan(130);
  });

  test("can lose an acknowledged record through its idempotence", () => {
    const fields = (config) => ({
      producer: { config },
      timeline: [{ at: "10s", do: "pause", target: "broker-1", for: "3s" }],
    });
    expect(play("kafkajs", fields({ idempotent: true, timeout: 2000 })).records.lost).toBeGreaterThan(0);
    expect(play("kafkajs", fields({ timeout: 2000 })).records.lost).toBe(0);
  });

  test("is stalled until the first acknowledgement, also if that is for its newest record", () => {
    const { producers } = play("kafkajs", {
      producer: { config: { "retry.retries": 9 } },
      timeline: killed("broker-0"),
    });
    expect(producers.p.longestStallMs).toBeGreaterThan(15_000);
  });
});

describe("consumers", () => {
  test.each([
    ["java", 0],
    ["librdkafka", 5],
    ["kafkajs", 5],
  ])("%s, stopped before its first record, skips %i", (client, skipped) => {
    const { groups } = play(client, {
      group: {},
      producer: { rate: 0 },
      timeline: [
        { at: "15s", do: "stop", target: "g-0", for: "10s" },
        { at: "22s", do: "produce", producer: "p", count: 5 },
        { at: "45s", do: "produce", producer: "p", count: 1 },
      ],
    });
    expect(groups.g).toMatchObject({ skipped, processed: 6 - skipped });
  });

  test("librdkafka stops reading when its coordinator is silent for a session", () => {
    const fields = {
      brokerConfig: { "offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1 },
      topics: [{ name: "t", assignment: [[0, 1, 2]] }],
      producer: { stop: "55s" },
      group: { config: { "session.timeout.ms": 6000 } },
    };
    const processedBy = (client) =>
      play(client, { ...fields, timeline: [{ at: "10s", do: "stop", target: "coordinator:g" }] }).groups.g
        .processed;
    expect(processedBy("java")).toBe(500);
    expect(processedBy("librdkafka")).toBeLessThan(130);
  });

  const slowHandler = (fields, config) =>
    play("kafkajs", {
      duration: "5m",
      controller: undefined,
      topics: alone,
      producer: { rate: 0 },
      group: { processingTime: "60s", config },
      timeline: [{ at: "10s", do: "produce", producer: "p", count: 1 }],
      ...fields,
    });

  test("kafkajs is evicted by a slow handler, and starts over only if it has somewhere to start from", () => {
    expect(slowHandler({ brokers: 1 }, { fromBeginning: true }).groups.g.reprocessed).toBe(3);
    expect(slowHandler({ brokers: 1 }, {}).groups.g).toMatchObject({
      reprocessed: 0,
      rebalances: 2,
      processed: 1,
    });
  });

  test("an evicted kafkajs member processes one record of each fetched partition before it joins again", () => {
    const fields = (duration) => ({
      duration,
      topics: spread,
      producer: { rate: 0, keys: undefined },
      timeline: [{ at: "10s", do: "produce", producer: "p", count: 30 }],
    });
    expect(slowHandler(fields("185s"), {}).groups.g).toMatchObject({ processed: 2, rebalances: 1 });
    expect(slowHandler(fields("200s"), {}).groups.g).toMatchObject({ processed: 3, rebalances: 2 });
  });

  test("kafkajs keeps its session while some broker has none of its partitions", () => {
    expect(slowHandler({}, { fromBeginning: true }).groups.g).toMatchObject({
      reprocessed: 0,
      rebalances: 1,
      lag: 0,
    });
  });

  test("kafkajs commits within a fetch's records only with autoCommitThreshold", () => {
    const reprocessedWith = (config) =>
      play("kafkajs", {
        duration: "100s",
        producer: { client: "java", start: "0s", rate: 0, keys: undefined },
        group: { processingTime: "100ms", config: { fromBeginning: true, ...config } },
        timeline: [
          { at: "0s", do: "produce", producer: "p", count: 100 },
          { at: "9.5s", do: "kill", target: "g-0", for: "1s" },
        ],
      }).groups.g.reprocessed;
    expect(reprocessedWith({})).toBeGreaterThan(60);
    expect(reprocessedWith({ autoCommitThreshold: 10 })).toBeLessThan(10);
  });

  test("kafkajs repeats the record that it could not commit to a coordinator that moved", () => {
    const fields = {
      topics: [{ name: "t", assignment: [[0]] }],
      brokers: 4,
      group: {},
      timeline: [{ at: "15s", do: "stop", target: "coordinator:g" }],
    };
    expect(play("kafkajs", fields).groups.g).toMatchObject({ reprocessed: 1, lag: 0 });
  });

  test("kafkajs joins again only when the loop of each broker has ended", () => {
    const rebalanceMs = (maxWaitTimeInMs) =>
      play("kafkajs", {
        group: { config: { maxWaitTimeInMs } },
        timeline: [{ at: "10s", do: "add-consumer", group: "g" }],
      }).groups.g.history.at(-1).durationMs;
    expect(rebalanceMs(100)).toBeLessThan(3300);
    expect(rebalanceMs(15_000)).toBeGreaterThan(7000);
  });

  test("kafkajs commits a seek, though it reads nothing after it", () => {
    const { groups } = play("kafkajs", {
      group: { start: "40s", processingTime: "1s", config: { fromBeginning: true } },
      timeline: [{ at: "45s", do: "seek", group: "g", to: "latest" }],
    });
    expect(groups.g.lag).toBe(0);
    expect(groups.g.processed).toBeLessThan(5);
  });

  test("kafkajs restarts when its retries run out, and stops for good without a coordinator", () => {
    const brokerConfig = { "offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1 };
    const fields = {
      brokerConfig,
      topics: [{ name: "t", assignment: [[0, 1, 2]] }],
      group: {},
      duration: "4m",
    };
    const { events } = run(
      scenarioOf("kafkajs", {
        ...fields,
        timeline: [{ at: "10s", do: "stop", target: "coordinator:g", for: "150s" }],
      }),
    );
    expect(events.filter(({ type }) => type === "consumer-crashed").at(-1)).toMatchObject({
      restarts: false,
    });
  });
});

test.each([
  ["java", { "request.timeout.ms": 2000, "enable.idempotence": false }],
  ["librdkafka", { "socket.timeout.ms": 2000, "request.timeout.ms": 1000 }],
])("%s sends no retry to a paused broker, and so repeats a record only once", (client, config) => {
  const { records } = play(client, {
    duration: "25s",
    topics: alone,
    producer: { rate: 1, start: "4.5s", stop: "6s", config },
    timeline: [{ at: "5s", do: "pause", target: "broker-0", for: "11s" }],
  });
  expect(records).toMatchObject({ acked: 2, failed: 0, duplicated: 1 });
});

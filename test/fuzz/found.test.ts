// What random scenarios have found, each at its smallest.

import { expect, it, vi } from "vitest";
import { reportFailure } from "../../cli/failures.ts";
import { CoordinatorPartitions } from "../../sim/broker/coordinator-partitions.ts";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { planScenario, run, SpinError, simulate } from "../../sim/index.ts";
import { ClusterImage } from "../../sim/protocol/cluster-image.ts";
import { Channel } from "../../sim/rpc/channel.ts";

const oneTopic = { duration: "20s", brokers: 3, topics: [{ name: "t", assignment: [[0, 1, 2]] }] };

it("refuses more cleaner threads than a run could start", () => {
  const scenario = { ...oneTopic, brokerConfig: { "log.cleaner.threads": 2_147_483_647 } };
  expect(() => simulate(scenario)).toThrow(/log.cleaner.threads.*1,?024/);
});

it("lets time pass while a client reconnects with no latency and no backoff", () => {
  const simulation = new Simulation(
    planScenario({
      ...oneTopic,
      duration: "2s",
      network: { latency: 0, jitter: 0 },
      producers: [{ name: "p", topic: "t", rate: 10, config: { "reconnect.backoff.ms": 0 } }],
      timeline: [{ at: "1s", do: "kill", target: "broker-0" }],
    }),
  );
  simulation.finish();
  expect(simulation.world.clock.sequence).toBeLessThan(100_000);
});

it("blames a run that does spin on its scenario, in one line", () => {
  const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  expect(reportFailure(new SpinError(5000))).toBe(2);
  expect(written.mock.calls).toEqual([[expect.stringMatching(/^The clock stands still at 5 ms.*\n$/)]]);
  written.mockRestore();
});

it.each([
  ["at once", []],
  ["only when a dead broker is back", [{ at: "1s", do: "stop", target: "broker-2" }]],
])("calls a group stable whose topic is deleted %s", (_, faults) => {
  const { report, events } = run({
    ...oneTopic,
    brokerConfig: { "auto.create.topics.enable": false },
    groups: [{ name: "g", topics: ["t"] }],
    timeline: [...faults, { at: "10s", do: "delete-topic", topic: "t" }],
  });
  expect(events.findLast(({ type }) => type === "rebalance-finished")).toMatchObject({
    generation: 2,
    unowned: 0,
  });
  expect(report.settled).toBe(true);
});

it.each(["power-off", "kill"])("starts a late consumer only once its %s is over", (verb) => {
  const { report, events } = run({
    ...oneTopic,
    groups: [{ name: "g", topics: ["t"], start: "2s" }],
    timeline: [{ at: "1s", do: verb, target: "g-0", for: "5s" }],
  });
  expect(events.find(({ type }) => type === "member-joined")?.atMs).toBeGreaterThan(6000);
  expect(report.settled).toBe(true);
});

it.each([
  ["2.1", 1, [0, 2]],
  ["2.2", 0, [0, 1, 2]],
])("says whether the controller of %s misses a quick restart", (kafka, missed, isr) => {
  const { report } = run({
    ...oneTopic,
    kafka,
    duration: "40s",
    controller: 2,
    producers: [{ name: "p", topic: "t", rate: 1 }],
    brokerConfig: { "controlled.shutdown.enable": false, "zookeeper.session.timeout.ms": 18_000 },
    timeline: [
      { at: "1s", do: "pause", target: "controller", for: "8s" },
      { at: "1s", do: "stop", target: "broker-1", for: "100ms" },
    ],
  });
  expect(report.events["bounce-missed"]).toBe(missed);
  expect(report.partitions["t-0"].isr).toEqual(isr);
});

it("lists no partition of a new topic until the broker has heard its state", () => {
  const topics = new Map([["t", { name: "t", partitions: [{ id: 0 }], config: {} }]]);
  expect(ClusterImage.EMPTY.with({ topics }).states()).toEqual([]);
});

it.each([
  [500, true],
  [1500, false],
])(
  "with connections.max.idle.ms at %d, closes a connection that is used once a second: %s",
  (idleMs, closes) => {
    const disconnect = vi.spyOn(Channel.prototype, "disconnect");
    simulate({
      duration: "11s",
      brokers: 1,
      topics: [{ name: "t" }],
      producers: [{ name: "p", topic: "t", config: { "connections.max.idle.ms": idleMs } }],
      timeline: [{ at: "1s", do: "produce", producer: "p", count: 1, repeat: { every: "1s" } }],
    });
    // The connection to the bootstrap server goes idle either way.
    expect(disconnect.mock.calls.length > 1).toBe(closes);
    disconnect.mockRestore();
  },
);

it("does not draw weeks of random arrivals for a producer that lingers for ever", () => {
  const forEver = 2_000_000_000;
  const config = { "linger.ms": forEver, "delivery.timeout.ms": forEver + 30_000 };
  const producers = [{ name: "p", topic: "t", rate: 1000, keys: 5, arrivals: "poisson", config }];
  expect(simulate({ ...oneTopic, producers }).records.sent).toBeGreaterThan(19_000);
});

it("wakes a sticky producer whose only partition had no leader when it first looked", () => {
  const { records } = simulate({
    seed: 423304,
    duration: 170000,
    brokers: [{ id: 0 }, { id: 2 }, { id: 3 }],
    topics: [{ name: "t0", replicationFactor: 3 }],
    producers: [{ name: "p0", topics: ["t0"], rate: 1, stop: "35s", config: { "max.block.ms": 0 } }],
    timeline: [
      { do: "cut", target: "broker-3", at: 982, for: 4000 },
      { do: "kill", at: 1216, target: "followers:t0-0", for: 25000 },
      { do: "power-off", at: 3131, target: "p0", for: 2000 },
      { do: "kill", target: "broker-3", at: 5248, for: 2000 },
    ],
  });
  expect([records.pending, records.acked > 0]).toEqual([0, true]);
});

it("lets a deleted topic's leader write its ISR over the topic's successor, as ZooKeeper would", () => {
  const { events } = run({
    seed: 656426,
    duration: 15773,
    kafka: "1.0",
    brokers: [
      { id: 0, rack: "a" },
      { id: 1, rack: "b" },
      { id: 2, rack: "c" },
      { id: 3, rack: "a" },
    ],
    brokerConfig: { "default.replication.factor": 2, "replica.lag.time.max.ms": 1500 },
    topics: [{ name: "t1", partitions: 3 }],
    timeline: [
      { do: "slow", network: { latency: 2000 }, target: "broker-1", at: 4178, for: 4000 },
      { do: "power-off", target: "broker-2", at: 6068 },
      { do: "create-topic", topic: "later", assignment: [[2]], at: 1489 },
      { do: "delete-topic", topic: "t1", at: 5375 },
      { do: "create-topic", topic: "t1", partitions: 3, replicationFactor: 3, at: 8700 },
      { do: "set-config", topic: "later", config: {}, at: 4512 },
    ],
  });
  expect(events).toContainEqual(
    expect.objectContaining({ type: "leader-elected", reason: "follower-lagged" }),
  );
});

it("lets a KIP-848 coordinator that lost the end of its log count a generation again", () => {
  const { events } = run({
    seed: 165436,
    duration: 70000,
    kafka: "4.3",
    brokers: [{ id: 0 }, { id: 1 }],
    brokerConfig: { "unclean.leader.election.enable": true },
    topics: [{ name: "t0", partitions: 40 }],
    groups: [
      {
        name: "g0",
        topics: ["t0"],
        consumers: 3,
        config: { "group.protocol": "consumer", "request.timeout.ms": 700 },
      },
    ],
    chaos: { count: 6 },
    timeline: [
      { do: "stop", target: "g0-0", at: 9060, for: 6323 },
      { do: "power-off", target: "g0-1", at: 15283, for: 6323 },
      { do: "kill", target: "g0-0", at: 6010, for: 300 },
    ],
  });
  expect(events).toContainEqual(
    expect.objectContaining({ type: "coordinator-moved", reason: "unclean-election" }),
  );
});

it("shows the duplicates that an idempotent producer's new epoch can make", () => {
  const config = { "request.timeout.ms": 1000, "delivery.timeout.ms": 5000 };
  const reportOf = (seed) =>
    simulate({
      seed,
      duration: 70000,
      brokers: [{ id: 1 }],
      network: { loss: 0.35 },
      producers: [{ name: "p0", topics: ["t0"], rate: 5, arrivals: "poisson", config }],
    });
  // Few runs have one.
  const seed = Array.from({ length: 200 }, (_, index) => 20 + index).find(
    (each) => reportOf(each).records.duplicated > 0,
  );
  expect(reportOf(seed).findings[0].text).toContain("started its sequence numbers again");
});

it("has a leader find that its ISR write took effect, though its session ended before the answer", () => {
  const { partitions } = simulate({
    duration: "40s",
    seed: 132492,
    kafka: "0.9",
    brokers: 2,
    brokerConfig: {
      "offsets.topic.num.partitions": 1,
      "zookeeper.session.timeout.ms": 4000,
      "replica.lag.time.max.ms": 1500,
    },
    topics: [{ name: "t0", assignment: [[0, 1]] }],
    timeline: [
      { at: 1693, do: "pause", target: "broker-0", for: 3750 },
      { at: 5443, do: "pause", target: "broker-1", for: 3750 },
    ],
  });
  expect(partitions["t0-0"].isr).toEqual([0, 1]);
});

it("finishes a reassignment whose controller died before it had told the leader", () => {
  const finished = Array.from({ length: 12 }, (_, step) => {
    const { events } = simulate({
      ...oneTopic,
      duration: "40s",
      controller: 2,
      topics: [{ name: "t", assignment: [[0]] }],
      timeline: [
        { at: 1000, do: "reassign", partition: "t-0", replicas: [0, 1] },
        { at: 1003 + step, do: "kill", target: "controller" },
      ],
    });
    return events["reassignment-finished"];
  });
  expect(finished).toEqual(Array(12).fill(1));
});

it("does not call a mirror behind for records that its source has lost", () => {
  const { records, mirrors } = simulate({
    duration: "20s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 1, stop: "10s", config: { acks: 0 } }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr" }],
    // The broker then refuses these records without a key, and acks=0 never hears of it.
    timeline: [{ at: "5s", do: "set-config", topic: "t", config: { "cleanup.policy": "compact" } }],
  });
  expect(records.lost).toBeGreaterThan(0);
  expect(mirrors.m.behindMs).toBe(0);
});

it("does not call a mirror behind for records that retention deleted before it joined", () => {
  const { mirrors } = simulate({
    duration: "30s",
    brokers: 1,
    brokerConfig: { "log.retention.check.interval.ms": 1000, "log.initial.task.delay.ms": 1000 },
    topics: [{ name: "t", existing: "5KB", config: { "retention.ms": 2000 } }],
    producers: [{ name: "p", topic: "t", rate: 1, stop: "1s" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr", version: 1, start: "10s" }],
  });
  expect(mirrors.m.missing).toBeGreaterThan(0);
  expect(mirrors.m.behindMs).toBe(0);
});

it("does not call a mirror behind for records that it has dropped", () => {
  const { mirrors } = simulate({
    duration: "20s",
    brokers: 1,
    topics: [{ name: "t", existing: "5KB", config: { "segment.bytes": 500 } }],
    producers: [{ name: "p", topic: "t" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr", abortOnSendFailure: false }],
  });
  expect(mirrors.m).toMatchObject({ failed: 50, behindMs: 0 });
});

it("does not call a mirror behind for records that it has skipped", () => {
  const { mirrors, findings } = simulate({
    duration: "30s",
    brokers: 1,
    topics: [{ name: "t" }],
    producers: [{ name: "p", topic: "t", rate: 5, stop: "2s" }],
    clusters: [{ name: "dr", brokers: 1 }],
    mirrors: [{ name: "m", to: "dr", version: 1, start: "5s" }],
  });
  expect(mirrors.m).toMatchObject({ missing: 10, behindMs: 0 });
  expect(findings.map(({ kind }) => kind)).toContain("skipped");
});

it("explains an ISR shrink by the rule of the leader's own release", () => {
  const { story } = run({
    ...oneTopic,
    kafka: "0.8",
    brokers: [{ id: 0, kafka: "1.0" }, { id: 1 }, { id: 2 }],
    timeline: [{ at: "1s", do: "cut", target: "broker-1", from: "broker-0" }],
  });
  expect(story.map(({ detail }) => detail).join()).toMatch(/Not caught up with the leader/);
});

it("keeps a pipeline whose sends block to max.poll.records, so that it polls in time", () => {
  const { report } = run({
    ...oneTopic,
    duration: "60s",
    network: { latency: "20ms" },
    producers: [{ name: "p", topic: "t", rate: 5000, stop: "1s" }],
    topics: [{ name: "t" }, { name: "out" }],
    groups: [
      {
        name: "g",
        topics: ["t"],
        config: { "auto.offset.reset": "earliest", "max.poll.interval.ms": 8000 },
        writesTo: { topic: "out", config: { "batch.size": 500, "buffer.memory": 3000 } },
      },
    ],
  });
  expect(report.groups.g).toMatchObject({ rebalances: 1, reprocessed: 0, lag: 0 });
  expect(report.groups.g.processed).toBeGreaterThan(4000);
});

it("expires librdkafka's overdue records when their request times out, and does not send them for ever", () => {
  const { report } = run({
    ...oneTopic,
    duration: "30s",
    network: { latency: "200ms" },
    producers: [
      {
        name: "p",
        topic: "t",
        client: "librdkafka",
        rate: 5,
        stop: "8s",
        config: { "delivery.timeout.ms": 2500 },
      },
    ],
    timeline: [{ at: "5s", do: "slow", target: "broker-1", network: { latency: "900ms" } }],
  });
  expect(report.records.failed).toBeGreaterThan(0);
  expect(report.records.pending).toBe(0);
});

it("ends a kafkajs send to a partition that its topic no longer has", () => {
  const { report } = run({
    ...oneTopic,
    duration: "60s",
    topics: [{ name: "t", partitions: 3 }],
    producers: [{ name: "p", topic: "t", client: "kafkajs", rate: 20, keys: 9, stop: "10s" }],
    timeline: [{ at: "5s", do: "delete-topic", topic: "t" }],
  });
  expect(report.records.pending).toBe(0);
});

it("creates a pipeline's output topic on first use", () => {
  const { groups } = simulate({
    ...oneTopic,
    brokerConfig: { "auto.create.topics.enable": true },
    producers: [{ name: "p", topic: "t", rate: 2, stop: "5s" }],
    groups: [
      { name: "g", topics: ["t"], config: { "auto.offset.reset": "earliest" }, writesTo: { topic: "out" } },
    ],
  });
  expect(groups.g.output.written).toBe(10);
});

it("leaves a consumer that was refused out of its group's rolling restart", () => {
  const { settled } = simulate({
    kafka: "4.1",
    brokers: 3,
    duration: "60s",
    topics: [{ name: "t" }, { name: "u" }],
    groups: [{ name: "g", topics: ["t"], config: { "group.protocol": "consumer" } }],
    timeline: [
      { at: "1s", do: "add-consumer", group: "g", topics: ["u"] },
      { at: "2s", do: "rolling-restart", target: "group:g" },
    ],
  });
  expect(settled).toBe(true);
});

it("adds no member of another protocol while the group's own members are down", () => {
  const { events } = simulate({
    ...oneTopic,
    kafka: "4.1",
    groups: [{ name: "g", topics: ["t"], config: { "group.protocol": "consumer" } }],
    timeline: [
      { at: "5s", do: "stop", target: "group:g", for: "5s" },
      { at: "8s", do: "add-consumer", group: "g", topics: ["t"], config: { "group.protocol": "classic" } },
    ],
  });
  expect(events["action-skipped"]).toBe(1);
});

it("connects at last although the backoff takes up most of each request's timeout", () => {
  const { records } = simulate({
    seed: 138_663,
    duration: "60s",
    kafka: "3.5",
    kraft: {},
    brokers: [{ id: 0 }, { id: 1, network: { latency: "150ms" } }],
    producers: [
      {
        name: "p",
        topic: "t",
        rate: 2,
        stop: "16s",
        config: { "request.timeout.ms": 1000, "transactional.id": "p0" },
      },
    ],
    timeline: [{ at: 1662, do: "rolling-restart", how: "kill" }],
  });
  expect(records.pending).toBe(0);
});

it("gives a request its whole timeout once a distant broker's connection is ready", () => {
  const { records } = simulate({
    seed: 184_475,
    duration: "30s",
    brokers: [{ id: 0 }, { id: 2, network: { latency: "150ms" } }],
    producers: [
      {
        name: "p",
        topic: "t",
        rate: 1,
        stop: "5s",
        client: "librdkafka",
        config: { "socket.timeout.ms": 1000, "transactional.id": "p0" },
      },
    ],
  });
  expect(records.acked).toBe(5);
});

it("reloads no unreplicated transaction under ZooKeeper when a coordinator merely gets a new leader epoch", () => {
  const onElection = vi.spyOn(CoordinatorPartitions.prototype, "onElection");
  const { events } = simulate({
    ...oneTopic,
    brokerConfig: { "transaction.state.log.num.partitions": 3 },
    producers: [{ name: "p", topic: "t", rate: 1, config: { "transactional.id": "p" } }],
    timeline: [{ at: "2s", do: "stop", target: "broker-1" }],
  });
  const loads = onElection.mock.calls.filter(([tp]) => tp.topic === "__transaction_state");
  onElection.mockRestore();
  expect(events["isr-shrank"]).toBeGreaterThan(0);
  // Each of the three is loaded at the start, and broker 1's once more.
  expect(loads).toHaveLength(4);
});

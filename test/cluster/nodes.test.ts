import { describe, expect, it } from "vitest";
import { applySettings, planScenario } from "../../sim/index.ts";
import { at, play } from "../controller/play.ts";

const base = { duration: "60s", brokers: 3, topics: [{ name: "orders", assignment: [[0, 1, 2]] }] };
const clusterOf = (fields) => planScenario({ ...base, ...fields }).clusters[0];
const writing = { producers: [{ name: "p", topic: "orders", rate: 20, stop: "50s" }] };

describe("combined nodes", () => {
  const combined = { kafka: "4.1", kraft: { combined: true } };

  it.each([
    [{ combined: true }, ["broker-0", "broker-1", "broker-2"]],
    [{ combined: true, controllers: 1 }, ["broker-0"]],
    [{ combined: [2, 1] }, ["broker-2", "broker-1"]],
    [{ combined: [1], controllers: 3 }, ["broker-1", "controller-0", "controller-1"]],
  ])("makes the voters of %j", (kraft, names) => {
    expect(clusterOf({ kraft }).quorum.nodes.map(({ name }) => name)).toEqual(names);
  });

  it.each([
    [{ combined: [7] }, /no broker 7/],
    [{ combined: [1, 1] }, /listed twice/],
    [{ combined: [0, 1], controllers: 1 }, /lists 2 voters/],
    [{ combined: true, controllers: 5 }, /too few brokers/],
  ])("refuses %j", (kraft, reason) => expect(() => clusterOf({ kraft })).toThrow(reason));

  it("elects a controller and a leader when one of three is killed", () => {
    const { orders, events } = play([at("5s", "kill", "controller")], combined);
    expect(events("action")[0].nodes).toEqual(["broker-0"]);
    expect(events("controller-elected")).toHaveLength(1);
    expect(orders.leader).toBe(1);
  });

  it.each([
    ["two of three", combined, ["broker-0", "broker-1"]],
    ["one of two", { kraft: { combined: [0, 1] } }, ["broker-0"]],
  ])("elects nobody when %s are killed", (_, fields, target) => {
    const { history, events } = play([at("5s", "kill", target)], fields);
    expect(events("quorum-lost")).toHaveLength(1);
    expect(history()).toEqual([]);
  });

  it("hands over its partitions before its controller stops", () => {
    const { events } = play([at("5s", "stop", "broker-0")], { kraft: { combined: [0] } });
    expect(events("leader-elected")[0].atMs).toBeLessThan(events("quorum-lost")[0].atMs);
  });

  it("loses its vote with the directory of the metadata log", () => {
    const isLeaderReplaced = (dir) =>
      play([at("5s", "fail-disk", "broker-0", { dir }), at("20s", "kill", "broker-1")], {
        ...combined,
        ...writing,
        brokerConfig: { "log.dirs": "/a,/b" },
        topics: [
          {
            name: "orders",
            assignment: [
              [1, 0, 2],
              [1, 0, 2],
            ],
          },
        ],
      }).orders.leader !== 1;
    expect([0, 1].map(isLeaderReplaced)).toEqual([false, true]);
  });

  it("comes back from a power cut of the whole cluster", () => {
    const { orders } = play([at("5s", "power-off", "controllers", { for: "5s" })], combined);
    expect(orders.isr).toHaveLength(3);
  });
});

describe("the controllers' own settings", () => {
  it("fences by the controller's session timeout, and says so", () => {
    const { events, report } = play([at("5s", "kill", "broker-0")], {
      kraft: { config: { "broker.session.timeout.ms": 20_000 } },
      brokerConfig: { "broker.session.timeout.ms": 6000 },
    });
    expect(events("broker-fenced")[0].silentMs).toBe(20_000);
    expect(report.assumed.join()).toContain(
      "broker.session.timeout.ms=20000 is in force, and not the brokers' 6000",
    );
  });

  it("shapes an operator's topic by the controller's defaults", () => {
    const { topics } = clusterOf({
      kraft: { config: { "num.partitions": 4 } },
      brokerConfig: { "num.partitions": 2 },
      topics: [{ name: "orders" }],
    });
    expect(topics[0].partitions).toBe(4);
  });

  const strictBrokers = { brokerConfig: { "min.insync.replicas": 2 } };
  it.each([
    [{ kafka: "4.1", kraft: { config: {} } }, 1, "kraft.config"],
    [{ kafka: "4.1", kraft: {} }, 2, "brokerConfig"],
    [{ kafka: "4.0", kraft: { config: {} } }, 2, "brokerConfig"],
    [{ kafka: "4.1", metadataVersion: "3.9", kraft: { config: {} } }, 2, "brokerConfig"],
    [{ kafka: "4.1", kraft: { config: { "eligible.leader.replicas.version": 0 } } }, 2, "brokerConfig"],
  ])("with %j, has a min ISR of %i from %s", (fields, value, home) => {
    expect(clusterOf({ ...strictBrokers, ...fields }).defaultMinIsr).toEqual({
      value,
      path: `${home}.min.insync.replicas`,
    });
    const { report } = play([at("5s", "stop", ["broker-1", "broker-2"])], {
      ...strictBrokers,
      ...fields,
      ...writing,
    });
    expect(report.records.acked === 1000).toBe(value === 1);
  });

  it("lets --set reach the controllers", () => {
    const scenario = applySettings({ ...base, kafka: "4.1", kraft: { config: {} } }, [
      "min.insync.replicas=2",
    ]);
    expect(planScenario(scenario).clusters[0].defaultMinIsr.value).toBe(2);
  });
});

describe("ephemeral disks", () => {
  it.each([
    [true, 100],
    [false, 0],
  ])("with ephemeral: %s on the only replica, loses %i records in a restart", (ephemeral, lost) => {
    const { report } = play([at("10s", "stop", "broker-0", { for: "5s" })], {
      brokers: [{ id: 0, disk: { ephemeral } }, { id: 1 }, { id: 2 }],
      topics: [{ name: "orders", assignment: [[0]] }],
      producers: [{ name: "p", topic: "orders", rate: 20, stop: "5s" }],
    });
    expect(report.records.lost).toBe(lost);
  });

  it.each([1, 3])("loses everything when all of %i combined nodes restart at once", (brokers) => {
    const { report, events } = play([at("10s", "kill", "brokers", { for: "1s" })], {
      brokers,
      kraft: { combined: true },
      disk: { ephemeral: true },
      topics: [{ name: "orders", replicationFactor: brokers }],
      producers: [{ name: "p", topic: "orders", rate: 20, stop: "5s" }],
    });
    expect(report.records.lost).toBe(100);
    expect(events("process-exited")[0].reason).toMatch(/metadata is lost/);
  });

  it("loses nothing in a rolling restart of combined nodes", () => {
    const { report, orders } = play([at("5s", "rolling-restart", "brokers")], {
      kafka: "4.1",
      kraft: { combined: true },
      disk: { ephemeral: true },
      ...writing,
    });
    expect([report.records.acked, report.records.lost, orders.isr.length]).toEqual([1000, 0, 3]);
  });
});

describe("upgrades", () => {
  const upgrade = (time, kafka, target) => at(time, "rolling-restart", target, { kafka, downtime: "1s" });
  const finalize = (time, to) => ({ at: time, do: "set-metadata-version", to });
  const onKRaft = { kafka: "3.9", kraft: { combined: true }, duration: "90s" };

  it("detects unclean shutdowns only once the metadata version is raised", () => {
    const crashes = [
      at("40s", "kill", "broker-2", { for: "1s" }),
      at("70s", "kill", "broker-2", { for: "1s" }),
    ];
    const { events } = play([upgrade("1s", "4.1"), ...crashes, finalize("60s", "4.1")], onKRaft);
    expect(events("unclean-shutdown-detected").map(({ atMs }) => atMs > 70_000)).toEqual([true]);
  });

  it("puts the controller's min ISR in force when eligible leader replicas come on", () => {
    const { report, events } = play([at("5s", "stop", ["broker-1", "broker-2"]), finalize("30s", "4.1")], {
      kafka: "4.1",
      metadataVersion: "4.0",
      kraft: { config: {} },
      brokerConfig: { "min.insync.replicas": 2 },
      ...writing,
    });
    expect(events("metadata-version-changed")).toMatchObject([{ from: "4.0", to: "4.1", minIsr: 1 }]);
    expect(report.producers.p.longestStallMs).toBeGreaterThan(24_000);
    expect(report.records.acked).toBe(1000);
  });

  it("rolls back under load, while the metadata version is the old one", () => {
    const { report, facts } = play([upgrade("1s", "3.9")], {
      ...onKRaft,
      kafka: "4.1",
      metadataVersion: "3.9",
      ...writing,
    });
    expect(
      facts("release-installed")
        .map(({ release }) => release)
        .join(" "),
    ).toBe("4.1 4.1 4.1 3.9 3.9 3.9");
    expect(report.records).toMatchObject({ acked: 1000, lost: 0, duplicated: 0 });
  });

  it("gives an upgraded broker its new release's defaults", () => {
    const lagOf = (kafka) => {
      const timeline = [
        at("1s", "stop", "broker-1"),
        at("5s", "start", "broker-1", { kafka }),
        at("15s", "stop", "broker-0"),
        at("20s", "cut", "broker-2", { from: "broker-1" }),
      ];
      return (
        play(timeline, { kafka: "2.4", duration: "70s", controller: 1, ...writing })
          .events("isr-shrank")
          .at(-1).atMs - 20_000
      );
    };
    expect(lagOf("2.4")).toBeLessThan(16_000);
    expect(lagOf("2.5")).toBeGreaterThan(29_000);
  });

  it.each([
    ["0.8", "0.11"],
    ["0.11", "2.2"],
    ["2.6", "3.9"],
  ])(
    "upgrades from %s to %s under ZooKeeper, and restarts each broker again for the protocol",
    (kafka, to) => {
      const { events, orders, report } = play([upgrade("1s", to), finalize("40s", to)], {
        kafka,
        duration: "110s",
        producers: [{ name: "p", topic: "orders", rate: 20, stop: "100s", config: { acks: "all" } }],
      });
      expect(events("broker-registered")).toHaveLength(6);
      expect(events("metadata-version-changed")).toMatchObject([{ from: kafka, to }]);
      expect([orders.isr.length, report.records.lost]).toEqual([3, 0]);
    },
  );

  it("has the controller refuse a version that a node does not support yet", () => {
    const { events } = play([upgrade("1s", "4.1"), finalize("12s", "4.1")], onKRaft);
    expect(events("action-skipped")[0].reason).toMatch(/older release/);
    expect(events("metadata-version-changed")).toEqual([]);
  });

  it("does not change the release of a running broker", () => {
    const { events } = play([at("1s", "start", "broker-0", { kafka: "4.1" })], onKRaft);
    expect(events("action-skipped")[0].reason).toMatch(/Stop it first/);
  });

  it.each([
    [{ timeline: [upgrade("1s", "4.0")] }, /4.0 cannot run on ZooKeeper/],
    [{ brokers: [{ id: 0, kafka: "4.0" }, { id: 1 }, { id: 2 }] }, /4.0 cannot run on ZooKeeper/],
    [
      { kafka: "4.1", timeline: [upgrade("1s", "3.9")] },
      /cannot join a cluster whose metadata version is 4.1/,
    ],
    [
      { ...onKRaft, timeline: [upgrade("1s", "4.1"), finalize("50s", "4.1"), upgrade("55s", "3.9")] },
      /cannot join/,
    ],
    [{ kafka: "4.1", timeline: [finalize("1s", "3.9")] }, /might delete metadata/],
    [
      { kraft: {}, timeline: [upgrade("1s", "4.1", "brokers"), finalize("50s", "4.1")] },
      /controller-0 is on 3.9/,
    ],
    [{ kafka: "3.9", metadataVersion: "4.0" }, /does not start with metadata version 4.0/],
    [{ timeline: [finalize("1s", "2.8")] }, /does not support lowering/],
    [{ timeline: [upgrade("1s", "3.9", "zookeeper")] }, /Only brokers and controllers/],
    [
      {
        kafka: "4.1",
        metadataVersion: "3.9",
        groups: [{ name: "g", topics: ["orders"], config: { "group.protocol": "consumer" } }],
      },
      /metadata version is too old/,
    ],
  ])("refuses %j", (fields, reason) => expect(() => clusterOf(fields)).toThrow(reason));
});

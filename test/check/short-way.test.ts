// Under a heavy load a check takes shortcuts. `"exact": true` turns them all off, and must give the same answers.

import { describe, expect, it } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { applySettings, planScenario, simulate } from "../../sim/index.ts";
import { capacityOf } from "../../sim/study/check/capacity.ts";
import { loadedExperiments, runOf } from "../../sim/study/check/experiments.ts";
import { subjectsOf } from "../../sim/study/check/subject.ts";
import { playUnderLoad } from "../../sim/study/check/survey.ts";
import { doHere } from "../../sim/study/study.ts";
import { isThorough } from "../thorough.ts";

// Short timeouts keep the runs short. The records for the lost rack wait about 5 s.
const cluster = {
  kafka: "4.1",
  duration: "1m",
  brokers: [..."abcabc"].map((rack, id) => ({ id, rack })),
  brokerConfig: {
    "broker.session.timeout.ms": 2000,
    "broker.heartbeat.interval.ms": 400,
    "group.initial.rebalance.delay.ms": 0,
    "min.insync.replicas": 2,
    "offsets.topic.num.partitions": 1,
  },
  topics: [{ name: "t", partitions: 6, replicationFactor: 3, existing: "20GB" }],
  producers: [
    {
      name: "p",
      topic: "t",
      rate: 2000,
      recordSize: 1500,
      keys: 400,
      config: { "request.timeout.ms": 4000, "linger.ms": 20, "metadata.recovery.strategy": "none" },
    },
  ],
  groups: [{ name: "g", topics: ["t"], config: { "request.timeout.ms": 4000 } }],
};

const subjectsWith = (settings) => subjectsOf(applySettings(cluster, settings));
const underLoad = (...settings) =>
  doHere(playUnderLoad(subjectsWith(settings).flatMap(loadedExperiments), []));
let exactly = null;
const longWay = () => (exactly ??= underLoad("exact=true"));
const harmsIn = (played) =>
  played.flatMap(({ experiment, judgement: { breaches, limits, doubts } }) =>
    [...breaches, ...limits, ...doubts].map(
      (each) => `${experiment.fault?.domains[0].kind} ${each.harm ?? "doubt"}`,
    ),
  );
const longestStallIn = (played) =>
  Math.max(...played.map(({ judgement }) => judgement.longestStallMs.t ?? 0));
const ofProducer = (config) =>
  `producers.p.config=${JSON.stringify({ ...cluster.producers[0].config, ...config })}`;
const impatient = ofProducer({ "buffer.memory": 32e6, "max.block.ms": 200 });
const librdkafka = (config) => [
  "producers.p.client=librdkafka",
  `producers.p.config=${JSON.stringify({ "socket.timeout.ms": 4000, "linger.ms": 20, ...config })}`,
];

describe("the runs under load", () => {
  it("pass in steps where the margin is wide, without the broker's run, and with the same stall", () => {
    const [short, long] = [underLoad(), longWay()];
    expect(short.map(({ judgement }) => judgement.hasRoom)).toEqual([true, true]);
    expect([long.length, harmsIn(long)]).toEqual([3, []]);
    expect(Math.abs(longestStallIn(short) - longestStallIn(long))).toBeLessThan(1100);
  });

  // Each setting goes from where the long way finds harm to where it finds none. The first value does harm, and the last leaves room.
  const edges = {
    "a buffer that must hold the backlog": [
      (bytes) => [ofProducer({ "buffer.memory": bytes, "max.block.ms": 200 })],
      [3e6, 8e6, 12e6, 32e6],
    ],
    "a send that may block only so long": [
      (ms) => [ofProducer({ "buffer.memory": 1e6, "max.block.ms": ms })],
      [2000, 4400, 12_000],
    ],
    "a wait for metadata, once every connection has timed out": [
      (ms) => [
        ofProducer({ "metadata.recovery.strategy": "rebootstrap", "max.block.ms": ms }),
        "network.bandwidth=10MB/s",
      ],
      [500, 2500, 60_000],
    ],
    "a queue that refuses records": [
      (count) => librdkafka({ "queue.buffering.max.messages": count }),
      [2500, 7500, 20_000],
    ],
    "a promised stall": [(ms) => [`promises=[{"topics":"t","longestStall":${ms}}]`], [3900, 8000, 20_000]],
    "a group that has to catch up": [(us) => [`groups.g.processingTime=${us}us`], [520, 488, 300]],
    "links that have to carry the backlog": [
      (megabytes) => [impatient, `network.bandwidth=${megabytes}MB/s`],
      [0.5, 10],
    ],
    "threads that single requests keep busy": [
      (us) => [impatient, `machine={"ioThread":{"time":"${us}us"}}`, "brokerConfig.num.io.threads=1"],
      [100_000, 10_000, 100],
    ],
  };
  const quick = ["a wait for metadata, once every connection has timed out"];

  for (const [name, [settingsOf, values]] of Object.entries(edges)) {
    it.runIf(isThorough || quick.includes(name))(
      `show the same harm near the edge of ${name}`,
      { timeout: 200_000 },
      () => {
        const outcomes = values.slice(0, isThorough ? Infinity : 1).map((value) => {
          const [short, long] = [
            underLoad(...settingsOf(value)),
            underLoad(...settingsOf(value), "exact=true"),
          ];
          expect(harmsIn(short), `at ${value}`).toEqual(harmsIn(long));
          return { harms: harmsIn(long), isShort: short.every(({ judgement }) => judgement.hasRoom) };
        });
        expect(outcomes[0].harms).not.toEqual([]);
        if (isThorough) expect(outcomes.at(-1)).toEqual({ harms: [], isShort: true });
      },
    );
  }

  it("are played with every request where a bound holds by less than a fifth", () => {
    const boundMs = Math.round(1.1 * longestStallIn(longWay()));
    const played = underLoad(`promises=[{"topics":"t","longestStall":${boundMs}}]`);
    expect(harmsIn(played)).toEqual([]);
    expect(played.map(({ judgement }) => judgement.hasRoom)).toMatchObject({
      length: 3,
      0: true,
      2: undefined,
    });
  });
});

describe("established producers", () => {
  const young = {
    kafka: "4.1",
    duration: "40s",
    brokers: 3,
    topics: [{ name: "t", partitions: 300, replicationFactor: 3 }],
    producers: [
      {
        name: "p",
        topic: "t",
        rate: 100,
        keys: 3000,
        stop: "15s",
        config: { "metadata.max.age.ms": 1000, "request.timeout.ms": 12_000, "delivery.timeout.ms": 25_000 },
      },
    ],
    timeline: [{ at: "1s", do: "power-off", target: "broker-1" }],
  };

  it("cannot have their first batch to a partition overtaken, as new ones can", () => {
    expect(simulate(young).producers.p.errors.DELIVERY_TIMEOUT).toBeGreaterThan(0);
    expect(simulate({ ...young, establishedProducers: true }).producers.p).toMatchObject({
      acked: 1500,
      reordered: 0,
    });
  });

  it("are connected to the leaders that they have sent nothing to", () => {
    const connectionsOf = (establishedProducers) => {
      const oneKey = applySettings(young, ["brokers=8", "producers.p.keys=1"]);
      const simulation = new Simulation(planScenario({ ...oneKey, establishedProducers }));
      simulation.runUntil(900_000);
      return simulation.world.host("p").sockets.size;
    };
    expect(connectionsOf(false)).toBeLessThan(4);
    expect(connectionsOf(true)).toBeGreaterThanOrEqual(8);
  });

  it("are what the runs under load have", () => {
    const runs = subjectsWith([]).flatMap(loadedExperiments).map(runOf);
    expect(runs.map(({ scenario }) => scenario.establishedProducers)).toEqual([true, true, true]);
  });
});

describe("the runs that measure capacity", () => {
  const answersTo = (rebuilds, ...settings) =>
    doHere(capacityOf(subjectsWith(settings), { rebuilds })).answers;

  it("give nearly the same figures the short way", () => {
    const link = "network.bandwidth=20MB/s";
    const [short, long] = [answersTo(true, link), answersTo(true, link, "exact=true")];
    expect(short[0].busiestShare / long[0].busiestShare).toBeCloseTo(1, 1);
    expect(short[1].lengthMs / long[1].lengthMs).toBeCloseTo(1, 1);
  });

  it("measure for the whole time where the brokers are busy, or where a client holds its records back", () => {
    const late = ofProducer({ "linger.ms": 2500, "batch.size": 1_000_000 });
    for (const settings of [["network.bandwidth=1.8MB/s"], ["network.bandwidth=1.8MB/s", late]])
      expect(answersTo(false, ...settings)).toEqual(answersTo(false, ...settings, "exact=true"));
  });
});

import { describe, expect, it } from "vitest";
import { applySettings, check } from "../../sim/index.ts";
import { planScenario } from "../../sim/scenario/plan/planner.ts";
import { capacityOf } from "../../sim/study/check/capacity.ts";
import { affectedBy } from "../../sim/study/check/fixes.ts";
import { higherQuotas, quotaDoubts } from "../../sim/study/check/quotas.ts";
import { subjectsOf } from "../../sim/study/check/subject.ts";
import { goalsOf } from "../../sim/study/judge/goals.ts";
import { Judge } from "../../sim/study/judge/judge.ts";
import { doHere } from "../../sim/study/study.ts";

const cluster = {
  kafka: "4.1",
  duration: "20s",
  brokers: 3,
  brokerConfig: { "min.insync.replicas": 2, "offsets.topic.num.partitions": 1 },
  topics: [
    {
      name: "t",
      assignment: [
        [0, 1, 2],
        [1, 2, 0],
        [2, 0, 1],
      ],
    },
  ],
  producers: [{ name: "p", topic: "t", rate: 3, recordSize: "100KB" }],
};
const having = (...settings) => applySettings(cluster, settings);
const quota = (rate, client = "p", type = "producer_byte_rate") =>
  `quotas=${JSON.stringify([{ client, [type]: rate }])}`;
const doubtsOf = (...settings) =>
  subjectsOf(having(...settings))
    .flatMap(quotaDoubts)
    .map(({ text }) => text);
const judged = (...settings) => new Judge().judgementOf({ scenario: having(...settings) });

describe("a quota", () => {
  it("is doubted if it fits only until a broker is lost", () => {
    expect(doubtsOf(quota("250KB/s"))).toEqual([]);
    expect(doubtsOf(quota("150KB/s"))[0]).toMatch(/^Without broker-0, p sends up to 200 KB\/s to broker-1/);
  });

  it("is held against the partition that a hot key fills", () => {
    expect(doubtsOf(quota("250KB/s"), "producers.p.keys=1")[0]).toMatch(/^p sends up to 300 KB/);
  });

  it("is shared by the groups that have one client.id", () => {
    const groups = (config) =>
      `groups=${JSON.stringify(["a", "b"].map((name) => ({ name, topics: ["t"], config })))}`;
    const limit = quota("250KB/s", "*", "consumer_byte_rate");
    expect(doubtsOf(limit, groups({}))).toEqual([]);
    expect(doubtsOf(limit, groups({ "client.id": "app" }))[0]).toContain("a and b read up to 400 KB/s");
  });

  it("is not met by a compression ratio that nobody gave", () => {
    const compressed = [quota("150KB/s"), "producers.p.config.compression.type=zstd"];
    expect(doubtsOf(...compressed)[0]).toContain("give its compressionRatio");
    expect(doubtsOf(...compressed, "producers.p.compressionRatio=4")).toEqual([]);
  });

  it("is raised by a remedy to twice the need", () => {
    const [subject] = subjectsOf(having(quota("50KB/s", "*")));
    expect(higherQuotas(affectedBy(subject, new Set(["t"])))[0].changes).toMatchObject([
      { path: "quotas.0.producer_byte_rate", value: "400KB/s" },
    ]);
  });

  it("is what a check raises for a client that sends four times as much", () => {
    const waived = 'promises=[{"topics":"t","readable":false,"durable":false}]';
    const [{ promise, remedy }] = check(having(quota("25KB/s"), waived)).problems;
    expect([promise, remedy.set]).toEqual(["writable", ["quotas.0.producer_byte_rate=400KB/s"]]);
  });

  it("goes with its client when a part of the scenario is checked", () => {
    const two = having(quota("1MB/s"), 'topics=[{"name":"t"},{"name":"u"}]');
    expect(subjectsOf(two, new Set(["u"]))[0].scenario.quotas).toEqual([]);
    expect(subjectsOf(two, new Set(["t"]))[0].scenario.quotas).toHaveLength(1);
  });

  it("keeps a run from passing while a backlog grows that no timeout has reached", () => {
    expect(judged(quota("150KB/s"))).toMatchObject({ breaches: [], doubts: [] });
    expect(judged(quota("90KB/s")).doubts[0]).toContain("p was still over its quota");
  });

  it("does not pass for one of Kafka's own limits", () => {
    const { breaches, limits } = judged(
      quota("20KB/s"),
      'timeline=[{"at":"5s","do":"kill","target":"broker-0"}]',
    );
    expect([breaches.map(({ harm }) => harm), limits]).toEqual([["stalled", "failed"], []]);
  });
});

it("doubts survivors that carry the load only by an assumed ratio", () => {
  const caveatsOf = (...settings) => {
    const scenario = having(
      "network.bandwidth=400KB/s",
      "producers.p.config.compression.type=zstd",
      "producers.p.rate=40",
      "producers.p.recordSize=15KB",
      ...settings,
    );
    return doHere(capacityOf(subjectsOf(scenario), { rebuilds: false })).caveats;
  };
  expect(caveatsOf()[0].text).toContain("only if the records of p compress well");
  expect(caveatsOf("producers.p.compressionRatio=5")).toEqual([]);
});

it("does not hold a sweep to a compression ratio that only describes one run", () => {
  const goalsFor = (compressionRatio) =>
    goalsOf(
      planScenario({ ...cluster, expect: { producers: { p: { batches: { compressionRatio } } } } })
        .expectations,
    );
  expect(goalsFor({ atMost: 1.5 })).toEqual([]);
  expect(goalsFor({ atLeast: 3, atMost: 4 })).toMatchObject([{ expected: { atLeast: 3 } }]);
});

it("excuses the instance that a fault strikes, and holds the cluster to the others", () => {
  const fleet = ["producers.p.instances=3", "producers.p.config.delivery.timeout.ms=31000"];
  const cut = { at: "5s", do: "cut", target: "p-0" };
  const harmsWith = (timeline, ...more) =>
    judged(...fleet, `timeline=${JSON.stringify(timeline)}`, ...more).breaches.map(({ harm }) => harm);
  expect(harmsWith([cut])).toEqual([]);
  const kill = { at: "5s", do: "kill", target: "broker-0" };
  expect(harmsWith([cut, kill], "min.insync.replicas=3")).toContain("stalled");
});

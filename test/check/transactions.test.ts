// A whole check takes seconds, so most of these play only the faults that should find the harm.

import { describe, expect, it } from "vitest";
import { applySettings, simulate } from "../../sim/index.ts";
import { planScenario } from "../../sim/scenario/plan/planner.ts";
import { EquivalenceClasses } from "../../sim/study/check/equivalence-classes.ts";
import { exampleOf } from "../../sim/study/check/example.ts";
import { runOf } from "../../sim/study/check/experiments.ts";
import { affectedBy } from "../../sim/study/check/fixes.ts";
import { failuresOf } from "../../sim/study/check/outcomes.ts";
import { assignmentsOf } from "../../sim/study/check/remedy.ts";
import { subjectsOf } from "../../sim/study/check/subject.ts";
import { experimentsOn, playExperiments } from "../../sim/study/check/survey.ts";
import { promisesByTopic } from "../../sim/study/check/table.ts";
import { transactionFixes } from "../../sim/study/check/transaction-fixes.ts";
import { caveatsOf } from "../../sim/study/judge/caveats.ts";
import { protocolLimits } from "../../sim/study/judge/transaction-hazards.ts";
import { doHere } from "../../sim/study/study.ts";
import { pipeline, writing } from "../transactions/setting.ts";

const SCOPE = { failures: 1, seeds: 1 };

function firstFailure(scenario, mode, harm) {
  const experiments = experimentsOn(scenario, SCOPE).sampled.filter(({ fault }) => fault?.mode === mode);
  expect(experiments.length).toBeGreaterThan(0);
  const isSought = ({ breach }) => harm === undefined || breach.harm === harm;
  return doHere(playExperiments("", experiments, { isSought }))
    .flatMap(failuresOf)
    .find(isSought);
}

describe("a check finds, shows and mends", () => {
  const log = (replicas, minIsr) =>
    writing({
      brokerConfig: {
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": minIsr,
      },
    });
  const REPLICAS = "brokerConfig.transaction.state.log.replication.factor=3";
  const MIN_ISR = "brokerConfig.transaction.state.log.min.isr=2";

  it.each([
    ["a transaction log with one replica", log(1, 1), "gone", "stalled", [REPLICAS, MIN_ISR]],
    ["a transaction log with min ISR 1", log(3, 1), "cut-then-gone", "forgotten", [MIN_ISR]],
    ["a transaction log that cannot be created", log(4, 2), undefined, "stalled", [REPLICAS]],
    [
      "a reader of aborted records",
      writing({ reader: { "isolation.level": "read_uncommitted" } }),
      "application-killed",
      "read-aborted",
      ["groups.g.config.isolation.level=read_committed"],
    ],
    [
      "a client without KIP-447",
      pipeline({ group: { client: "java-2.4" } }),
      "application-paused",
      "repeated",
      ["groups.g.client=java-3.9"],
    ],
    [
      "a plain pipeline that commits what it has not written",
      pipeline({ brokers: 6, writesTo: { exactlyOnce: false }, config: { "enable.auto.commit": true } }),
      "cut-then-gone",
      "dropped",
      ["groups.g.commit=after-processing", "groups.g.config.enable.auto.commit=false"],
    ],
  ])("%s", (_, scenario, mode, harm, set) => {
    const failure = firstFailure(scenario, mode, harm);
    const affected = affectedBy(failure.experiment.subject, new Set(failure.topics));
    const fixes = transactionFixes(affected, new Set([harm]));
    expect(assignmentsOf(fixes)).toEqual(set);
    expect(simulate(doHere(exampleOf(failure, fixes)).scenario).status).toBe("fail");
    expect(firstFailure(applySettings(scenario, set), mode)).toBeUndefined();
  });
});

it("cannot tell where only a fault at the right moment would show the harm", () => {
  const textsOf = (scenario) => caveatsOf(planScenario(scenario)).map(({ text }) => text);
  expect([textsOf(writing()), textsOf(pipeline())]).toEqual([[], []]);
  expect(textsOf(writing({ reader: { "isolation.level": "read_uncommitted" } }))[0]).toContain("g reads in");
  expect(textsOf(pipeline({ kafka: "2.4" }))[0]).toContain("KIP-447");
  expect(textsOf(pipeline({ brokerConfig: { "min.insync.replicas": 1 } }))[0]).toContain("The offsets topic");
  const twin = { name: "twin", topic: "out", config: { "transactional.id": "tx" } };
  expect(textsOf(writing({ others: [twin] }))[0]).toContain("p and twin share a transactional id");
  const unverified = writing({ brokerConfig: { "transaction.partition.verification.enable": false } });
  expect(textsOf(unverified)[0]).toContain("can hang a transaction");
});

it("names the limits of each release's protocol", () => {
  const limitsOf = (kafka) => protocolLimits(planScenario(writing({ kafka })).clusters[0]);
  const [endTxn, marker] = ["KAFKA-17754", "KIP-1228"].map((name) => expect.stringContaining(name));
  expect(limitsOf("4.2")).toEqual([]);
  expect(limitsOf("4.1")).toEqual([marker]);
  expect(limitsOf("3.6")).toEqual([endTxn, marker]);
  expect(limitsOf("3.5")[1]).toContain("can hang a transaction");
});

describe("sampling", () => {
  const names = ["a", "b", "c"];
  const chains = pipeline({
    topics: names.flatMap((name) => [
      { name: `${name}-in`, replicationFactor: 3 },
      { name: `${name}-out`, replicationFactor: name === "c" ? 1 : 3 },
    ]),
    producers: [
      { name: "p", topics: ["a-in", "b-in"], rate: 20 },
      { name: "q", topic: "c-in", rate: 10 },
    ],
    groups: names.map((name) => ({
      name,
      topics: [`${name}-in`],
      writesTo: { topic: `${name}-out`, exactlyOnce: true },
    })),
  });
  const [subject] = subjectsOf(chains);

  it("ignores transactional ids, and tells inputs apart by their outputs", () => {
    expect(new EquivalenceClasses(subject).topicsLike("a-in")).toEqual(["a-in", "b-in"]);
  });

  it("leaves no topic of a pipeline to be created on first use", () => {
    for (const { scenario } of experimentsOn(chains, SCOPE).sampled.map(runOf)) {
      const used = scenario.groups.flatMap(({ topics, writesTo }) =>
        [...topics, writesTo?.topic ?? []].flat(),
      );
      expect(scenario.topics.map(({ name }) => name)).toEqual(expect.arrayContaining(used));
    }
  });

  it("keeps a pipeline whole in a part of the scenario, with its load", () => {
    const [part] = subjectsOf(chains, new Set(["c-out"]));
    expect(part.scenario.topics.map(({ name }) => name)).toEqual(["c-in", "c-out"]);
    expect(part.loads.get("c-out").records).toBe(10);
  });

  it("shows exactly-once for an exactly-once output, and never for a plain one", () => {
    const rowOf = (writesTo) => promisesByTopic(subjectsOf(pipeline({ writesTo })), [], []).topics.out;
    expect(rowOf({})).toHaveProperty("exactly-once");
    expect(rowOf({ exactlyOnce: false, config: { "enable.idempotence": true } })).not.toHaveProperty(
      "exactly-once",
    );
  });

  it("gives a producer that is replaced later an id of its own", () => {
    const others = [{ name: "next", topic: "in", start: "25s", config: { "transactional.id": "tx" } }];
    const [{ producers }] = subjectsOf(writing({ others }));
    expect(producers.slice(0, 2).map(({ config }) => config["transactional.id"])).toEqual(["tx-p", "tx"]);
  });
});

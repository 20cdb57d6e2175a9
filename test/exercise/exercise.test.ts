import { describe, expect, it, onTestFinished } from "vitest";
import { bundledExercises } from "../../exercises/index.ts";
import { playAnswer } from "../../sim/exercise/play.ts";
import {
  endFacts,
  limitMemory,
  markRun,
  readExercise,
  settingsOf,
  startingAnswer,
  studentCopy,
  tryCopying,
  variantFor,
  verifyExercise,
} from "../../sim/index.ts";
import { record } from "../../sim/lesson/verify.ts";
import { isThorough } from "../thorough.ts";
import { edited, manualsExercise } from "./examples.ts";

describe.each(bundledExercises)("the bundled exercise $name", ({ name, text }) => {
  it("fails as it starts, passes with its solution, and is marked the same on the page", () => {
    const [variant, other] = readExercise(text, name).variants;
    expect(playAnswer(variant, startingAnswer(variant.controls)).status).toBe("fail");
    expect(playAnswer(other, variant.solution).status).toBe("fail");
    const { status, goals } = playAnswer(variant, variant.solution);
    const { report } = endFacts(record(variant, settingsOf(variant.controls, variant.solution)));
    expect(status).toBe("pass");
    expect(goals.slice(0, -1)).toMatchObject(markRun(variant, report).goals);
  });

  it("can be solved in every variant", () => {
    const { variants } = readExercise(text, name);
    expect(variants.flatMap((variant) => playAnswer(variant, variant.solution).reasons)).toEqual([]);
  });

  it.runIf(isThorough)("passes the teacher's check, and a copied solution seldom passes", () => {
    const { tries, passes } = tryCopying(verifyExercise(text, name));
    expect(passes / tries).toBeLessThan(0.05);
  });
});

describe("the teacher's check", () => {
  it("passes the manual's example", () => {
    expect(tryCopying(verifyExercise(manualsExercise, "a.json"))).toEqual({ tries: 6, passes: 0 });
  });

  const range = (setting) => (it) => it.controls.push({ label: "x", setting, min: 1, max: 9 });
  const choice = (set) => (it) => {
    it.controls[1] = {
      label: "x",
      name: "acks",
      choices: [
        { label: "all", set: {} },
        { label: "b", set },
      ],
    };
  };
  const unsolved = (edit) => (it) => {
    edit(it);
    for (const variant of it.variants) delete variant.solution;
  };
  // biome-ignore format: one case to a line
  it.each([
    ["a wrong solution", (it) => { it.variants[1].solution["linger.ms"] = 10; }, /a.json:\d+:\d+: variants\[1\].solution: The solution fails. Missed "20 clicks/],
    ["no solution", (it) => delete it.variants[2].solution, /variants\[2\]: Add a "solution"/],
    ["a solution off the steps", (it) => { it.variants[0].solution["linger.ms"] = 115; }, /in steps of 10/],
    ["a variant that starts solved", (it) => { it.controls[0].start = 220; }, /variants\[1\]: This is solved as it starts/],
    ["one answer for all", (it) => { for (const one of it.variants) one.values.wait = 900; }, /This passes every variant/],
    ["a misspelt blank", (it) => { it.say = "{rat}"; }, /say: The variant has no value "rat"/],
    ["a note among the values", (it) => { it.variants[0].values.best = 110; }, /Nothing uses this value/],
    ["one variant's bad value", (it) => { it.variants[2].values.rate = "x"; }, /rate: With variant 3: Expected a number/],
    ["a misspelt fact", (it) => { it.goals[1].fact = "report.records.lots"; }, /goals\[1\]: .*Did you mean "lost"/],
    ["a misspelt figure", (it) => { it.figures = { a: "report.recods.lost" }; }, /figures.a: /],
    ["a hidden expectation", (it) => { it.scenario.expect = { settled: true }; }, /Write these as "goals"/],
    ["a misspelt setting", unsolved(range("lingr.ms")), /controls\[2\]: .*Did you mean "linger.ms"/],
    ["a free rate", unsolved(range("producers.tracker.rate")), /changes the producers' workload/],
    ["a free seed", unsolved(range("seed")), /changes the seed/],
    ["a choice that adds a fault", choice({ timeline: [{ at: "1s", do: "kill", target: "broker-0" }] }), /changes the timeline/],
    ["a choice that drops the goals", choice({ expect: {} }), /changes the goals/],
    ["a misspelt word", (it) => { it.words = { runit: "Los" }; }, /Unknown word "runit". Did you mean "runIt"/],
    ["a word without its blank", (it) => { it.words = { step: "Schritt" }; }, /same blanks .*\{number\}/],
  ])("refuses %s", (_, edit, message) => expect(() => verifyExercise(edited(edit), "a.json")).toThrow(message));
});

describe("a way round the goals", () => {
  const scenario = {
    duration: "30s",
    brokers: 1,
    brokerConfig: { "offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 1 },
    topics: [{ name: "shop.orders", partitions: 1 }],
    producers: [{ name: "shop.api", topic: "shop.orders", rate: 5, stop: "8s" }],
    groups: [
      {
        name: "billing",
        topics: ["shop.orders"],
        processingTime: "10ms",
        config: { "auto.offset.reset": "earliest" },
      },
    ],
  };
  const noRepeats = { say: "No repeats", fact: "report.producers.shop.api.duplicated", is: 0 };
  function play(set, { goals = [noRepeats], changes = {} } = {}) {
    const controls = [
      {
        label: "x",
        name: "x",
        choices: [
          { label: "a", set: {} },
          { label: "b", set },
        ],
      },
    ];
    const file = {
      version: 1,
      id: "x",
      title: "x",
      say: "x",
      scenario: { ...scenario, ...changes },
      controls,
      goals,
      variants: [{}],
    };
    const { status, reasons } = playAnswer(readExercise(JSON.stringify(file), "x").variants[0], { x: "b" });
    return `${status}: ${reasons.join(" ")}`;
  }

  it("is not suspected of an honest answer", () => expect(play({})).toBe("pass: "));

  it.each([
    [{ "max.request.size": 10 }, /^fail: .*shop.api failed 40/],
    [{ "linger.ms": 60000 }, /^fail: .*shop.api pending 40/],
    [{ "auto.offset.reset": "latest" }, /^fail: .*billing skipped \d+/],
    [{ "groups.billing.commit": "never" }, /^fail: .*billing lag 40/],
    [{ acks: 1, "enable.idempotence": true }, /^fail: Kafka refuses/],
  ])("fails: %o", (set, result) => expect(play(set)).toMatch(result));

  it("fails where a group commits what it has yet to process", () => {
    const groups = [{ ...scenario.groups[0], processingTime: "1s", start: "9s" }];
    expect(play({ "groups.billing.commit": "before-processing" }, { changes: { groups } })).toMatch(
      /^fail: .*processed \d+ of 40/,
    );
  });

  it("fails where the answer dodges a fault", () => {
    const groups = [{ ...scenario.groups[0], consumers: 2 }];
    const timeline = [{ at: "20s", do: "stop", target: "billing-1" }];
    expect(play({}, { changes: { groups, timeline } })).toBe("pass: ");
    expect(play({ "groups.billing.consumers": 1 }, { changes: { groups, timeline } })).toMatch(/^fail/);
    const noFollower = [{ at: "20s", do: "kill", target: "follower:shop.orders-0" }];
    expect(play({}, { changes: { timeline: noFollower } })).toMatch(/^fail: .*action-skipped 1/);
  });

  it("cannot tell, where a goal allows every send to fail and so nothing can be repeated", () => {
    const goals = [noRepeats, { say: "Any", fact: "report.records.failed", is: { atMost: 40 } }];
    expect(play({ "max.request.size": 10 }, { goals })).toMatch(
      /^unknown: No record of shop.api was acknowledged/,
    );
  });
});

it("cannot tell, and does not fail the student, where the run does not fit in memory", () => {
  const [variant] = readExercise(manualsExercise, "a.json").variants;
  limitMemory({ bytes: 1 });
  onTestFinished(() => limitMemory({ bytes: 1_750_000_000 }));
  expect(playAnswer(variant, variant.solution).status).toBe("unknown");
});

it("does not round a near miss to the goal's own figure", () => {
  const [variant] = readExercise(manualsExercise, "a.json").variants;
  const { report } = endFacts(record(variant, []));
  const shown = (actual) => {
    const expectations = report.expectations.with(0, { ...report.expectations[0], actual });
    return markRun(variant, { ...report, expectations }).goals[0].actual;
  };
  expect([18.6, 19.6].map(shown)).toEqual(["19", "19.6"]);
});

describe("what a student gets", () => {
  const exercise = readExercise(manualsExercise, "a.json");

  it("has no solution, comment or password", () => {
    const text = edited((it) => {
      it.scenario.producers[0].config = { "ssl.key.password": "hunter2" };
    }).replace('"variants"', '// Try 110 first.\n"variants"');
    expect(studentCopy(text)).not.toMatch(/solution|110|hunter2/);
    expect(readExercise(studentCopy(text), "a.json").variants).toHaveLength(3);
  });

  it("follows from the id, by a rule that work already handed out depends on", () => {
    const numbers = Array.from({ length: 12 }, (_, index) => variantFor(exercise, `s${index}`).number);
    expect(numbers.join("")).toMatchInlineSnapshot(`"313223231123"`);
  });

  it("is the same for ids that look the same", () => {
    for (let index = 0; index < 12; index++) {
      for (const typed of [` S${index}\u00a0`, `s\u200b${index}`, `ｓ${index}`, `\u202es${index}`])
        expect(variantFor(exercise, typed)).toBe(variantFor(exercise, `s${index}`));
    }
  });
});

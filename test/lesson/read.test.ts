import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  decodeText,
  phrasesOf,
  playbackOf,
  readLesson,
  resolvedStepsOf,
  ScenarioError,
  verifyLesson,
} from "../../sim/index.ts";
import { record } from "../../sim/lesson/verify.ts";

/** The lesson that teachers are told to start from. */
const example = /```json\n(.*?)```/s.exec(readFileSync("docs/teaching.md", "utf8"))[1];

function problemsOf(text) {
  try {
    verifyLesson(text, "mine.json");
    return [];
  } catch (error) {
    if (error instanceof ScenarioError) return error.problems;
    throw error;
  }
}

it("takes its figures from the run, at the step's event", () => {
  const lesson = verifyLesson(example, "mine.json");
  const resolvedStep = resolvedStepsOf(lesson)[1];
  const said = (settings) => {
    const { facts } = playbackOf(resolvedStep, record(lesson, settings));
    return phrasesOf(lesson.steps[1].say, facts)
      .map(({ text }) => text)
      .join("");
  };
  expect(said([])).toMatch(/^After 1\d(\.\d)? s, broker-1 /);
  expect(said(["zookeeper.session.timeout.ms=6000"])).toMatch(/^After [4-8](\.\d)? s, broker-1 /);
});

it("reads a file however it was saved", () => {
  const saved = `\uFEFF// Mine\r\n${example.replaceAll("\n", "\r\n")}`;
  for (const bytes of [Buffer.from(saved), Buffer.from(saved, "utf16le")]) {
    expect(readLesson(decodeText(bytes), "mine.json")).toEqual(readLesson(example, "mine.json"));
  }
});

describe.each([
  ['"version": 1', '"version": 2', /format version 1/],
  ['"point": ["node:broker-0"]', '"piont": []', /Did you mean "point"/],
  ['"brokers": 3', '"brokers": "three"', /Expected a number/],
  ['"legend"', '"legned"', /Did you mean "legend"/],
  ['"legend"', '"node:chekout"', /Did you mean "node:checkout"/],
  ['"point": ["node:broker-0"]', '"show": ["partition:order-0"]', /Did you mean "partition:orders-0"/],
  ["{event.node}", "{event.nod}", /Did you mean "node"/],
  ['"node:broker-0"', '"node:broker-7"', /no "node:broker-7" at this moment/],
  ['"event": "leader-elected"', '"event": "leader-elcted"', /Did you mean "leader-elected"/],
  ['"plus": "1s"', '"nth": 2', /no such "leader-elected" event/],
  ["{elapsedMs}", "{elapsedMS}", /Did you mean "elapsedMs"/],
  ["{elapsedMs}", "{now.partitions}", /no fact "now.partitions"/],
  ["{elapsedMs}", "{now.constructor}", /no fact/],
  ["{elapsedMs}", "{report.events.leader-elcted}", /Did you mean "leader-elected"/],
  ["{elapsedMs}", "{report.producers.checkout.errors.NETWORK_EXEPTION}", /Did you mean "NETWORK_EXCEPTION"/],
  ['"atLeast": 12000', '"atMost": 1000', /The run says 1\d{4}/],
  ['"atLeast": 12000', '"atLeast": "now.nothing"', /no fact "now.nothing"/],
  ['"answer": "Several seconds"', '"answer": "Several second"', /Did you mean "Several seconds"/],
  ['"solution": 6000', '"solution": 5000', /not one of the choices/],
  ["[18000, 6000]", '["soon", 6000]', /Takes a/],
  ['"atMost": 10000', '"atMost": 10', /The solution misses this goal/],
])("with %s changed to %s", (before, after, message) => {
  it("is refused at that line", () => {
    const line = example.slice(0, example.indexOf(before)).split("\n").length;
    expect(problemsOf(example.replace(before, after))[0]).toMatchObject({
      file: "mine.json",
      line,
      message: expect.stringMatching(message),
    });
  });
});

it("refuses a challenge that is solved as it starts", () => {
  expect(problemsOf(example.replace("[18000, 6000]", "[6000, 18000]"))[0].message).toMatch(
    /already meet every goal/,
  );
});

it("refuses to count split keys in a run that does not keep each record", () => {
  const lesson = JSON.parse(example);
  Object.assign(lesson.scenario.producers[0], { keys: 5, rate: 500 });
  lesson.steps[1].claims = { "now.topics.orders.splitKeys": 0 };
  expect(problemsOf(JSON.stringify(lesson))[0].message).toMatch(/too many records.*outOfOrder/);
});

it("refuses a prediction that no claim backs", () => {
  const lesson = JSON.parse(example);
  lesson.steps[1].claims = {};
  expect(problemsOf(JSON.stringify(lesson))[0].message).toMatch(/Add "claims"/);
});

function placesIn(value, path = []) {
  const inner = typeof value === "object" ? Object.entries(value) : [];
  return inner.flatMap(([key, each]) => [[...path, key], ...placesIn(each, [...path, key])]);
}

it("meets any damage with a lesson or with placed problems, and never with a crash", () => {
  const places = placesIn(JSON.parse(example)).filter(([first]) => first !== "scenario");
  const odd = fc.constantFrom(
    undefined,
    "end",
    "{}",
    "{now}",
    "{now.partitions.orders-0.isr.9}",
    "**",
    { event: "action" },
    { a: 1 },
    [],
  );
  const changed = fc
    .tuple(fc.constantFrom(...places), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 })))
    .map(([path, value]) => {
      const lesson = JSON.parse(example);
      path.slice(0, -1).reduce((holder, key) => holder[key], lesson)[path.at(-1)] = value;
      return JSON.stringify(lesson, null, 2);
    });
  const cut = fc
    .tuple(fc.nat(example.length), fc.nat(20), fc.string({ maxLength: 3 }))
    .map(([at, length, text]) => example.slice(0, at) + text + example.slice(at + length));
  fc.assert(
    fc.property(fc.oneof(changed, changed, cut), (text) => {
      for (const problem of problemsOf(text))
        expect(problem).toMatchObject({ file: "mine.json", line: expect.any(Number) });
    }),
    { seed: 9, numRuns: 200 },
  );
});

import { setImmediate as aTurn } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { playInLanes } from "../../common/parallel-work.ts";
import { Memo } from "../../sim/study/memo.ts";
import { together, withoutRepeats } from "../../sim/study/work.ts";

/** A run takes as many turns of the event loop as `turnsOf` says. */
async function played(runs, lanes, { turnsOf = (_) => 1, after = (_) => {}, isWanted = undefined } = {}) {
  const byLane = Array.from({ length: lanes }, () => []);
  const play = async (run, lane) => {
    byLane[lane].push(run);
    for (let turn = 0; turn < turnsOf(run); turn++) await aTurn();
    after(run);
  };
  await playInLanes(runs, lanes, play, isWanted);
  return byLane;
}

describe("runs in lanes", () => {
  it("keeps runs that are alike in one lane, until another has nothing left", async () => {
    expect(await played({ size: 12, runsAlike: 4 }, 2)).toEqual([
      [0, 1, 2, 3, 8, 9],
      [4, 5, 6, 7, 11, 10],
    ]);
  });

  it("plays each wanted run once, whatever the lanes and the lengths", async () => {
    const isWanted = (run) => run % 3 !== 1;
    const wanted = Array.from({ length: 23 }, (_, run) => run).filter(isWanted);
    for (const lanes of [1, 2, 5, 40]) {
      for (const runsAlike of [1, 2, 7, 50]) {
        const byLane = await played({ size: 23, runsAlike }, lanes, { turnsOf: (run) => run % 4, isWanted });
        expect(byLane.flat().sort((a, b) => a - b)).toEqual(wanted);
      }
    }
  });

  it("throws the failure of the lowest run, even if a later one fails sooner", async () => {
    const after = (run) => {
      if (run === 3 || run === 4) throw new Error(`run ${run}`);
    };
    await expect(played({ size: 1e8, runsAlike: 4 }, 2, { after })).rejects.toThrow("run 3");
  });

  it("drops the failure of a run that turned out not to be needed", async () => {
    const runs = { size: 1e8 };
    const after = (run) => {
      if (run === 1) throw new Error("too far");
      runs.size = 1;
    };
    expect(await played(runs, 2, { after, turnsOf: (run) => 2 - run })).toEqual([[0], [1]]);
  });
});

it("does two pieces of work together, the longest runs first, and gives each its own results", () => {
  function* asking(...batches) {
    const results = [];
    for (const tasks of batches) results.push(yield { purpose: "", tasks });
    return results;
  }
  const [healthy, faulty] = [{ do: "judge" }, { do: "judge", fault: {} }];
  const [survivors, again] = [{ do: "measure-survivors" }, { do: "measure-survivors" }];
  const work = together(asking([healthy, faulty]), asking([survivors], [again]));
  expect(work.next().value.tasks).toEqual([faulty, healthy, survivors]);
  expect(work.next(["faulty", "healthy", "survivors"]).value.tasks).toEqual([again]);
  expect(work.next(["again"]).value).toEqual([[["healthy", "faulty"]], [["survivors"], ["again"]]]);
});

it("asks for no run twice, and ends a batch where playing every run would", () => {
  const until = (result) => result === null;
  const tasksOf = (names) => [...names].map((name) => ({ do: name }));
  function* asking() {
    const results = [];
    for (const names of ["abX", "cbdXe", "fYaX", "aXg", "ag"])
      results.push(yield { purpose: "", tasks: tasksOf(names), until });
    return results;
  }
  // A run with a capital letter gives null.
  const done = (work) => {
    let [asked, step] = ["", work.next()];
    while (!step.done) {
      const results = [];
      for (const task of step.value.tasks) {
        asked += task.do;
        results.push(task.do < "a" ? null : task.do);
        if (step.value.until(results.at(-1), results.length - 1)) break;
      }
      step = work.next(results);
    }
    return { asked, answer: step.value };
  };
  expect(done(withoutRepeats(asking()))).toEqual({ asked: "abXcdfYg", answer: done(asking()).answer });
});

it("remembers a result, a null too, until the inputs pass its limit", () => {
  const memo = new Memo(10);
  const computed = [];
  const ask = (input) => memo.of(input, () => (computed.push(input) > 1 ? input.length : null));
  expect(["a", "bb", "a", "bb", "cccc", "a", "dd", "a"].map(ask)).toEqual([null, 2, null, 2, 4, null, 2, 1]);
  expect(computed).toEqual(["a", "bb", "cccc", "dd", "a"]);
});

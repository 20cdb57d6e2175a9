import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { planScenario, run } from "../../sim/index.ts";
import { Timeline } from "../../tools/real-kafka/harness/timeline.ts";

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, Math.max(0, ms)));
const scenarioOf = (timeline) => ({ duration: "20s", brokers: 2, timeline });
const at = (second, action, more = {}) => ({ at: `${second}s`, do: action, target: "broker-0", ...more });
const lasting = (second, action, seconds, more = {}) => at(second, action, { for: `${seconds}s`, ...more });

/** Plays the timeline on processes that only note what is done to them. */
async function doneBy(timeline, oversleepMs = 0): Promise<string[]> {
  const done = [];
  const note = (text) => done.push(`${Math.floor(Date.now() / 1000)} ${text}`);
  const processOf = (name) => {
    let running = true;
    const change = (text, to) => async () => {
      if (running !== to) note(text);
      running = to;
    };
    let awake = Promise.resolve();
    const pause = () => {
      note("pause");
      let wake: () => void;
      awake = new Promise((resolve) => {
        wake = resolve;
      });
      return () => {
        note("resume");
        wake();
      };
    };
    // A stopped process can start again only once it has exited, which a paused one cannot.
    const start = () => (running ? undefined : awake.then(change("start", true)));
    const [kill, stop, powerOff] = ["kill", "stop", "power-off"].map((text) => change(text, false));
    return { name, start, kill, stop, powerOff, pause };
  };
  const processes = ["broker-0", "broker-1"].map(processOf);
  const network = {
    setCuts: (cuts) => note(cuts.length > 0 ? "cut" : "whole"),
    setBandwidth: (_, rate) => note(`bandwidth ${rate}`),
  };
  const testbed = {
    scenario: { plan: planScenario(scenarioOf(timeline)) },
    zero: 0,
    latenessMs: 0,
    network,
    sleep: (ms) => sleep(ms + oversleepMs),
    note: (type, what) => note(`${type} ${what}`),
    until() {},
    endTimeline() {},
  };
  const played = new Timeline({ testbed, processes, clients: [], brokers: new Map() }).play();
  await vi.runAllTimersAsync();
  await played;
  return [...new Set(done)];
}

it.each([
  ["overlap", [lasting(1, "kill", 5), lasting(3, "power-off", 7)], 10],
  ["nest", [lasting(1, "power-off", 9), lasting(3, "kill", 2)], 10],
  ["touch", [lasting(1, "kill", 5), lasting(6, "stop", 4)], 10],
  ["are ended by a start", [lasting(1, "kill", 9), lasting(2, "kill", 9), at(4, "start")], 4],
])("starts a node once, when the model does, after faults that %s", async (_, timeline, second) => {
  const starts = (await doneBy(timeline)).filter((line) => line.endsWith("start"));
  const { events } = run(scenarioOf(timeline));
  expect(starts).toEqual([`${second} start`]);
  expect(events.findLast(({ type }) => type === "action-undone").atMs).toBe(second * 1000);
});

const cut = { from: "broker-1" };
const slow = (bandwidth) => ({ network: { bandwidth } });

it.each([
  [
    "a stop ends during a pause",
    [lasting(1, "pause", 9), lasting(3, "stop", 2)],
    ["1 pause", "3 stop", "10 resume", "10 start"],
  ],
  ["a start ends a pause", [lasting(1, "pause", 9), at(3, "start")], ["1 pause", "3 resume"]],
  [
    "cuts that touch leave no gap",
    [lasting(1, "cut", 2, cut), lasting(3, "cut", 2, cut)],
    ["1 cut", "3 cut", "5 whole"],
  ],
  [
    "the far side of a cut can be healed",
    [at(1, "cut", cut), at(2, "heal", { target: "broker-1" })],
    ["1 cut", "2 whole"],
  ],
  [
    "an earlier limit comes back when a later one ends",
    [lasting(1, "slow", 9, slow("5B/s")), lasting(2, "slow", 1, slow("7B/s"))],
    ["1 bandwidth 5", "2 bandwidth 7", "3 bandwidth 5", "10 bandwidth null"],
  ],
])("%s", async (_, timeline, done) => {
  expect(await doneBy(timeline)).toEqual(done);
});

it.each([
  [400, ["1 kill"]],
  [600, ["1 late kill", "1 kill"]],
])("notes whether a step that comes %d ms after its time is late", async (oversleepMs, done) => {
  expect(await doneBy([at(1, "kill")], oversleepMs)).toEqual(done);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Clock, SpinError } from "../../sim/kernel/clock.ts";
import { Random } from "../../sim/kernel/random.ts";
import { spawn, wait } from "../../sim/kernel/task.ts";

test("timers fire by time, then by when they were last set, however they are moved", () => {
  // The delays are on both sides of the line between the clock's two heaps.
  const step = fc.record({ timer: fc.nat(11), delay: fc.option(fc.nat(8).map((steps) => steps * 500)) });
  fc.assert(
    fc.property(fc.array(fc.array(step, { maxLength: 4 }), { minLength: 1, size: "large" }), (script) => {
      const clock = new Clock();
      const expected = new Map();
      let sequence = 0;
      const play = () => {
        for (const { timer, delay } of script.shift() ?? []) {
          expected.delete(timer);
          if (delay === null) timers[timer].cancel();
          else expected.set(timer, [timers[timer].after(delay).dueUs, sequence++]);
        }
      };
      const timers = Array.from({ length: 12 }, (_, id) =>
        clock.timer(() => {
          const [[next, [dueUs]]] = [...expected].sort(([, a], [, b]) => a[0] - b[0] || a[1] - b[1]);
          expect([id, clock.now]).toEqual([next, dueUs]);
          expected.delete(id);
          play();
        }),
      );
      play();
      for (let end = 1500; end < 1_500_000; end += 1500) clock.runUntil(end);
      expect(expected.size).toBe(0);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("time stays exact past 32 bits", () => {
  const clock = new Clock();
  const fired = [];
  const week = 7 * 86_400e6;
  for (const offset of [2, 0, 1]) clock.timer(() => fired.push(clock.now - week)).at(week + offset);
  clock.runUntil(2 * week);
  expect(fired).toEqual([0, 1, 2]);
});

test("events that never let the clock move end the run", () => {
  const clock = new Clock();
  const timer = clock.timer(() => timer.after(0)).at(5);
  expect(() => clock.runUntil(10)).toThrow(SpinError);
});

test("so do events that let it only crawl", () => {
  const clock = new Clock();
  let fired = 0;
  const timer = clock.timer(() => timer.after(++fired % 10_000 === 0 ? 1 : 0)).at(5);
  expect(() => clock.runUntil(1000)).toThrow(SpinError);
});

test("a task takes many immediate steps without using up the stack, and none once cancelled", () => {
  const clock = new Clock();
  let steps = 0;
  const task = spawn(
    (function* () {
      for (; steps < 100_000; steps++) yield* wait((resume) => resume());
      yield* wait((resume) => clock.timer(resume).after(1));
      steps = -1;
    })(),
  );
  task.cancel();
  clock.runUntil(5);
  expect(steps).toBe(100_000);
});

test("exponential draws match the platform's logarithm", () => {
  const [ours, theirs] = [new Random(1, "x"), new Random(1, "x")];
  for (let draw = 0; draw < 1000; draw++)
    expect(ours.exponential()).toBeCloseTo(-Math.log(1 - theirs.next()), 10);
});

import { setFlagsFromString } from "node:v8";
import { expect, test, vi } from "vitest";
import { CollectorTuner } from "../../cli/collector-tuner.ts";

vi.mock("node:v8");

/** The flags that a run of this size sets, as its heap passes through these sizes. All are in MiB. */
function flagsFor(planned, heaps) {
  const flags = [];
  vi.mocked(setFlagsFromString).mockImplementation((flag) => flags.push(flag));
  const tuner = new CollectorTuner();
  tuner.runStarts(planned * 2 ** 20);
  for (const heap of heaps) tuner.heapHas(heap * 2 ** 20);
  return flags;
}

test("a small run leaves the collector alone until its heap is large", () => {
  expect(flagsFor(1, [20, 200])).toEqual([]);
  expect(flagsFor(1, [20, 300, 400])).toEqual(["--heap-growing-percent=30"]);
});

test("a large run's heap may grow quickly to its planned size, and slowly from there", () => {
  expect(flagsFor(1000, [100, 300, 650, 1000, 1200])).toEqual([
    "--no-allocation-site-pretenuring",
    "--heap-growing-percent=150",
    "--heap-growing-percent=100",
    "--heap-growing-percent=30",
  ]);
});

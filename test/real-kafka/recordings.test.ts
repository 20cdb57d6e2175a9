import { expect, it } from "vitest";
import { compare, SEEDS } from "../../tools/real-kafka/compare/compare.ts";
import { differences } from "../../tools/real-kafka/compare/differences.ts";
import { simulateRecording } from "../../tools/real-kafka/compare/model.ts";
import { complaintsAbout } from "../../tools/real-kafka/compare/waivers.ts";
import { workloadOf } from "../../tools/real-kafka/compare/workload.ts";
import { type Result, readRecording, recordingNames } from "../../tools/real-kafka/recording.ts";
import { isThorough } from "../thorough.ts";

/** These take two fifths of the time of all the recordings. */
const SLOW = ["production-config", "clients-long-outage"];

const hasTimers = (name: string) => readRecording(name).runs[0].start.servers !== undefined;
/** A drawn scenario without its timers takes many seeds to pass, and the later ones are drawn in the same way. */
const isQuick = (name: string) => !SLOW.includes(name) && (!name.startsWith("drawn-") || hasTimers(name));

it.each(recordingNames().filter((name) => isThorough || isQuick(name)))(
  "the model gives what real Kafka gave in %s",
  (name) => {
    const recording = readRecording(name);
    const workload = workloadOf(recording);
    const model: Result[] = [];
    let complaints: string[];
    // To save time, a quick run stops as soon as the seeds so far pass. With timers, each real run gets a seed first.
    const fewest = isThorough ? SEEDS : hasTimers(name) ? recording.runs.length : 1;
    do {
      model.push(simulateRecording(recording, model.length + 1));
      complaints = complaintsAbout(name, compare(recording.runs, model, workload), differences);
    } while ((model.length < fewest || complaints.length > 0) && model.length < SEEDS);

    expect(complaints).toEqual([]);
    expect(recording.use).toMatch(/^(held-out|correction)$/);
    expect(recording.runs.map(({ missedSteps }) => missedSteps)).toEqual([[], [], []]);
  },
);

it("has waivers only for recordings that exist", () => {
  expect(recordingNames()).toEqual(
    expect.arrayContaining(differences.flatMap(({ bounds }) => Object.keys(bounds))),
  );
});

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

it.each(recordingNames().filter((name) => isThorough || !SLOW.includes(name)))(
  "the model gives what real Kafka gave in %s",
  (name) => {
    const recording = readRecording(name);
    const workload = workloadOf(recording);
    const model: Result[] = [];
    let complaints: string[];
    // To save time, a quick run stops as soon as the seeds so far pass.
    do {
      model.push(simulateRecording(recording, model.length + 1));
      complaints = complaintsAbout(name, compare(recording.runs, model, workload), differences);
    } while ((isThorough || complaints.length > 0) && model.length < SEEDS);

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

// Compares the model with every recording and renews the docs: npm run fidelity

import { program } from "commander";
import { type Comparison, comparisonOf } from "./compare/comparison.ts";
import { differences } from "./compare/differences.ts";
import { PROFILES, runsOnDefaults, withProfile } from "./compare/harm.ts";
import { headline } from "./compare/headline.ts";
import { writePages } from "./compare/pages.ts";
import { SeedPlayer } from "./compare/seeds.ts";
import { checksTable } from "./compare/tables.ts";
import { complaintsAbout, looseBounds, missingBounds } from "./compare/waivers.ts";
import { readRecording, recordingNames } from "./recording.ts";

program
  .name("fidelity")
  .argument("[recording...]", "print all the checks of these recordings, and write nothing")
  .option("--held-out", "print only the held-out recordings' figures, and write nothing")
  .parse();

const named = program.args;
const { heldOut } = program.opts();
const unknown = named.find((name) => !recordingNames().includes(name));
if (unknown)
  program.error(`There is no recording called ${unknown}. Choose from ${recordingNames().join(", ")}.`, {
    exitCode: 2,
  });

const player = await SeedPlayer.start();

/** With a `profile`, the model plays that in place of every client's own. */
async function play(name: string, profile?: string): Promise<Comparison> {
  const recording = readRecording(name);
  const { results, cpuMsEach } = await player.play(profile ? withProfile(recording, profile) : recording);
  return comparisonOf(name, recording, results, cpuMsEach);
}

const wanted = named.length > 0 ? named : recordingNames();
const comparisons = await Promise.all(
  wanted
    .filter((name) => !heldOut || readRecording(name).use === "held-out")
    .map(async (name) => {
      const comparison = await play(name);
      const { checks } = comparison;
      const count = `${name}: ${checks.filter(({ agrees }) => agrees).length} of ${checks.length} checks agree`;
      console.log(named.length > 0 ? `${checksTable(comparison)}\n` : count);
      return comparison;
    }),
);

if (heldOut) console.log(headline(comparisons));
else if (named.length === 0) {
  const names = comparisons
    .filter(({ recording }) => recording.use === "correction" && runsOnDefaults(recording))
    .map(({ name }) => name);
  const byProfile = new Map<string, Comparison[]>();
  for (const profile of PROFILES)
    byProfile.set(profile, await Promise.all(names.map((name) => play(name, profile))));
  writePages(new URL("../../docs/", import.meta.url), comparisons, byProfile);
}
await player.close();

const complaints = comparisons.flatMap(({ name, checks }) => [
  ...complaintsAbout(name, checks, differences),
  ...looseBounds(name, checks, differences),
]);
for (const complaint of complaints) console.error(complaint);
for (const { name, checks } of comparisons) {
  const bounds = missingBounds(name, checks, differences);
  if (Object.keys(bounds).length > 0)
    console.error(`Bounds that would do: "${name}": ${JSON.stringify(bounds)},`);
}
process.exitCode = complaints.length > 0 ? 1 : 0;

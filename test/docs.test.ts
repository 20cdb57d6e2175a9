import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readScenario } from "../sim/scenario/index.ts";
import { scenarioSchema } from "../sim/scenario/schema/scenario.ts";
import { timelineEntry } from "../sim/scenario/schema/timeline.ts";
import { clientsPage } from "../tools/client-docs.ts";
import { settingsPage, versionsPage } from "../tools/reference-docs.ts";

it("has generated pages that match the tables (run `npm run docs`)", async () => {
  await expect(settingsPage()).toMatchFileSnapshot("../docs/settings.md");
  await expect(clientsPage()).toMatchFileSnapshot("../docs/clients.md");
  await expect(versionsPage()).toMatchFileSnapshot("../docs/versions.md");
});

const manual = readFileSync("docs/scenarios.md", "utf8");

it("documents every field and action of a scenario", () => {
  const names = [
    ...Object.keys(scenarioSchema.shape),
    ...timelineEntry.def.options.flatMap(({ shape }) => shape.do.def.values),
  ];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

it("opens the manual with a valid scenario", () => {
  const example = /```jsonc\n(.*?)```/s.exec(manual)?.[1] ?? "";
  expect(readScenario(example, "example").timeline).toHaveLength(1);
});

it("shows a fault's row in CONTRIBUTING.md as it is in the source", () => {
  const [, row] = /## Add a fault.*?```ts\n(.*?)```/s.exec(readFileSync("CONTRIBUTING.md", "utf8")) ?? [];
  expect(readFileSync("sim/protocol/faults.ts", "utf8")).toContain(row);
});

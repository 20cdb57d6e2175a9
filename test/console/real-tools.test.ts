import { expect, test } from "vitest";
import { differences, KNOWN_DIFFERENCES, playOnModel } from "../../tools/real-console/compare.ts";
import { commands } from "../../tools/real-console/script.ts";
import { printed } from "./real-tools.json";

const model = playOnModel(commands());

test("the recording is of the present script", () => {
  expect(model.map(({ command }) => command)).toEqual(printed.map(({ command }) => command));
});

test("the console prints what Kafka's own tools printed, but for the known differences", () => {
  expect(differences(printed, model).map(({ command }) => command)).toEqual(Object.keys(KNOWN_DIFFERENCES));
});

test("every line of --all that the console prints is Kafka's", () => {
  const index = printed.findIndex(({ command }) => command.endsWith("--topic orders --all"));
  expect(model[index].out.length).toBeGreaterThan(15);
  expect(printed[index].out).toEqual(expect.arrayContaining(model[index].out));
});

test.each([
  ["another offset", (each) => ({ ...each, out: each.out.map((line) => line.replace(" 4 ", " 3 ")) })],
  ["another width", (each) => ({ ...each, out: each.out.map((line) => line.replace("TOPIC  ", "TOPIC ")) })],
  ["the wrong stream", (each) => ({ ...each, out: [...each.out, ...each.err], err: [] })],
  ["another exit status", (each) => ({ ...each, status: 0 })],
])("the comparison notices %s", (_, spoil) => {
  expect(differences(printed, printed.map(spoil))).not.toEqual([]);
});

// The fuzzer draws everything that a scenario can hold.

import { expect, it } from "vitest";
import { settings } from "../../sim/protocol/settings/index.ts";
import { releases } from "../../sim/protocol/versions/index.ts";
import { scenarioJsonSchema } from "../../sim/scenario/index.ts";
import { draftsOf, scenarioOf } from "../../tools/fuzz/generate.ts";

/** No run reads these, or the fuzzer sets them itself. */
const NOT_DRAWN = /^\.(\$schema|version|description|exact|promises)/;

/**
 * An action's fields stand under its verb. Those that every action has, those of a further cluster and those of a
 * host's network, disk and pauses are each one field wherever they stand.
 */
const nameOf = (path) =>
  path
    .replace(/^\.clusters(?=\.)/, "")
    .replace(/^\.timeline\.[\w-]+(?=\.(at|cluster|repeat)\b)/, ".timeline")
    .replace(/^\.(brokers|timeline\.add-broker)\.(network|disk|gc)\./, ".$2.");

const isFreeForm = (path) => /(config|\.expect)$/i.test(path);

function* fieldsOfSchema(schema, path = "") {
  for (const inner of [schema.items ?? [], schema.anyOf ?? [], schema.oneOf ?? []].flat())
    yield* fieldsOfSchema(inner, path);
  for (const choice of schema.enum ?? []) yield `${nameOf(path)}=${choice}`;
  const verb = schema.properties?.do?.const;
  for (const [name, inner] of isFreeForm(path) ? [] : Object.entries(schema.properties ?? {})) {
    const own = [path, verb ?? [], name].flat().join(".");
    yield nameOf(own);
    yield* fieldsOfSchema(inner, own);
  }
}

function wordsOf(value, path = "", words = []) {
  if (Array.isArray(value)) for (const item of value) wordsOf(item, path, words);
  else if (typeof value !== "object" || value === null) words.push(`${nameOf(path)}=${value}`, value);
  else if (isFreeForm(path)) words.push(...Object.keys(value));
  else
    for (const [name, inner] of Object.entries(value)) {
      const own = value.do ? `${path}.${value.do}.${name}` : `${path}.${name}`;
      words.push(nameOf(own));
      wordsOf(inner, own, words);
    }
  return words;
}

it("draws every field and choice of the schema, every release and every setting", () => {
  const missing = new Set([
    ...[...fieldsOfSchema(scenarioJsonSchema())].filter((field) => !NOT_DRAWN.test(field)),
    ...releases,
    ...Object.values(settings).flatMap((table) => [...table.keys()]),
  ]);
  expect(missing).toContain(".timeline.add-consumer.assign.from=latest");
  for (let seed = 1; seed <= 6000 && missing.size > 0; seed++) {
    // Making a draft legal takes most of the time.
    const [draft] = draftsOf(seed);
    if (!wordsOf(JSON.parse(draft)).some((word) => missing.has(word))) continue;
    for (const word of wordsOf(scenarioOf(seed))) missing.delete(word);
  }
  expect([...missing]).toEqual([]);
});

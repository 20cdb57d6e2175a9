// The engine's tables describe each setting, field, rule and metric. Those sentences are for the manual and for
// the JSON Schema, so the page is built without them, and with the schema already made.

import { type ESTree, type Plugin, parseSync, runnerImport, Visitor } from "vite";
import type { scenarioJsonSchema } from "../../sim/scenario/schema/json-schema.ts";

const FILES_WITH_HELP = /\/sim\/(protocol\/(settings\/|versions\/|metrics\.ts)|scenario\/schema\/)/;
const JSON_SCHEMA_FILE = /\/sim\/scenario\/schema\/json-schema\.ts$/;

const helpProperties = ["says", "help"];

/** Which argument of each function is its help. */
const helpArguments = new Map([
  ...["integer", "decimal", "socketBuffer", "flag", "text", "list"].map((name) => [name, 1] as const),
  ...["choice", "choices"].map((name) => [name, 2] as const),
  ["described", 1],
  ["optional", 1],
  ["withDefault", 2],
]);

function withoutHelp(code: string, file: string): string {
  const texts: ESTree.Node[] = [];
  const add = (node: ESTree.Node | undefined) => {
    if (node?.type === "Literal" && typeof node.value === "string") texts.push(node);
  };
  new Visitor({
    Property({ key, value }) {
      if (key.type === "Identifier" && helpProperties.includes(key.name)) add(value);
    },
    CallExpression(call) {
      const index = call.callee.type === "Identifier" ? helpArguments.get(call.callee.name) : undefined;
      if (index !== undefined) add(call.arguments[index]);
    },
  }).visit(parseSync(file, code).program);
  return texts
    .sort((one, other) => other.start - one.start)
    .reduce((rest, { start, end }) => `${rest.slice(0, start)}""${rest.slice(end)}`, code);
}

let jsonSchema: Promise<string> | undefined;

async function jsonSchemaModule(file: string): Promise<string> {
  const { module } = await runnerImport<{ scenarioJsonSchema: typeof scenarioJsonSchema }>(file);
  return `export const scenarioJsonSchema = () => (${JSON.stringify(module.scenarioJsonSchema())});`;
}

export const withoutHelpTexts = (): Plugin => ({
  name: "without-help-texts",
  apply: "build",
  enforce: "pre",
  transform: {
    filter: { id: FILES_WITH_HELP },
    handler(code, file) {
      if (!JSON_SCHEMA_FILE.test(file)) return withoutHelp(code, file);
      jsonSchema ??= jsonSchemaModule(file);
      return jsonSchema;
    },
  },
});

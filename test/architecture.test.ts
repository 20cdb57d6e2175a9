// Checks what no compiler does: who may import whom, and that the engine uses nothing that would make runs differ.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { parseSync, Visitor } from "vite";
import { expect, it } from "vitest";

/** The parts of a folder, from the bottom up. A part imports only from the rows below its own. */
const layersIn = {
  sim: [
    ["kernel"],
    ["world"],
    ["zookeeper"],
    ["protocol"],
    ["rpc"],
    ["log", "raft"],
    ["controller", "broker", "clients"],
    ["report"],
    ["scenario"],
    ["import", "observe"],
    ["cluster"],
    ["study"],
    ["lesson", "console"],
    ["exercise"],
    ["course"],
    ["index.ts"],
  ],
  "sim/scenario": [["schema"], ["plan"], ["read"], ["index.ts"]],
  "sim/observe": [
    ["view"],
    ["metrics"],
    ["audit"],
    ["explain", "digest.ts"],
    ["outcome.ts"],
    ["observer.ts"],
    ["replay"],
    ["tables"],
  ],
  "sim/observe/explain": [
    ["client-words.ts"],
    ["events"],
    ["story.ts"],
    ["findings", "compression.ts"],
    ["unfinished", "verdict.ts"],
  ],
  "sim/observe/replay": [["format"], ["record", "read"], ["index.ts"]],
};

/** What each program may import from outside its own folder. The page's code draws the command line's HTML files. */
const publicImportsOf = {
  sim: /^package\.json$/,
  common: /^sim\/index\.ts$/,
  viz: /^(package\.json|sim\/index\.ts|sim\/console\/(index|edits|command-for)\.ts|(common|scenarios|lessons|exercises|examples)\/.*)$/,
  cli: /^(package\.json|sim\/(console\/)?index\.ts|(common|scenarios|lessons|exercises)\/.*|viz\/(\w+\/report-file\.tsx|share\/(supplied|link)\.ts))$/,
};

/** Their results differ between runs, machines or JavaScript engines, or they exist only in Node. */
const bannedGlobals =
  /^(Date|Intl|Promise|performance|setTimeout|setInterval|setImmediate|queueMicrotask|crypto|Buffer)$/;
const bannedMath = /^(random|log|log2|log10|log1p|exp|expm1|pow|cbrt|hypot|a?(sin|cos|tan)h?|atan2)$/;
const bannedMethods = /^(localeCompare|toLocale\w+)$/;

function violationsIn(file: string, source: string): string[] {
  const found = importsIn(file, source).flatMap((target) =>
    mayImport(file, target) ? [] : `${file} imports ${target}`,
  );
  const inEngine = file.startsWith("sim/");
  const ban = (isBanned: boolean, what: string) => inEngine && isBanned && found.push(`${file} uses ${what}`);
  const checkGlobal = (node: { type: string; name?: string }) =>
    ban(node.type === "Identifier" && bannedGlobals.test(node.name ?? ""), `${node.name}`);
  new Visitor({
    CallExpression: ({ callee }) => checkGlobal(callee),
    NewExpression: ({ callee }) => checkGlobal(callee),
    AwaitExpression: () => ban(true, "await"),
    BinaryExpression: ({ operator }) => ban(operator === "**", "**"),
    AssignmentExpression: ({ operator }) => ban(operator === "**=", "**"),
    MemberExpression: ({ object, property }) => {
      const name = property.type === "Identifier" ? property.name : "";
      const isMath = object.type === "Identifier" && object.name === "Math";
      ban(bannedMethods.test(name) || (isMath && bannedMath.test(name)), name);
      checkGlobal(object);
    },
  }).visit(parseSync(file, source).program);
  return found;
}

/** Every module that a file names, for its types alone too. */
function importsIn(file: string, source: string): string[] {
  const specifiers: string[] = [];
  const add = ({ source }) => typeof source?.value === "string" && specifiers.push(source.value);
  new Visitor({
    ImportDeclaration: add,
    ImportExpression: add,
    ExportAllDeclaration: add,
    ExportNamedDeclaration: add,
    TSImportType: add,
  }).visit(parseSync(file, source).program);
  return specifiers;
}

const resolved = (file: string, specifier: string) => posix.join(posix.dirname(file), specifier);

function mayImport(file: string, specifier: string): boolean {
  const from = file.split("/");
  if (!specifier.startsWith(".")) return from[0] === "cli" || !specifier.startsWith("node:");
  const to = resolved(file, specifier).split("/");
  const depth = from.findIndex((name, index) => name !== to[index]);
  if (depth === 0) return publicImportsOf[from[0]].test(to.join("/"));
  const layers = layersIn[from.slice(0, depth).join("/")];
  if (!layers) return true;
  const [own, other] = [from, to].map((path) => layers.findIndex((layer) => layer.includes(path[depth])));
  return other >= 0 && other < own;
}

/** At least one cycle for each set of files that import each other. */
function cyclesIn(sources: Map<string, string>): string[] {
  const cycles: string[] = [];
  const visited = new Set<string>();
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" -> "));
    const source = sources.get(file);
    if (visited.has(file) || source === undefined) return;
    visited.add(file);
    for (const specifier of importsIn(file, source))
      if (specifier.startsWith(".")) visit(resolved(file, specifier), [...path, file]);
  };
  for (const file of sources.keys()) visit(file, []);
  return cycles;
}

const sourcesIn = (...roots: string[]) =>
  new Map(
    roots
      .flatMap((root) =>
        readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => `${root}/${name}`),
      )
      .filter((file) => /\.tsx?$/.test(file))
      .map((file) => [file.replaceAll("\\", "/"), readFileSync(file, "utf8")]),
  );

it("no import runs upward, and the engine uses nothing that would make runs differ", () => {
  const sources = sourcesIn("sim", "common", "cli", "viz");
  expect([...sources.keys()]).toContain("sim/kernel/clock.ts");
  expect([...sources].flatMap(([file, source]) => violationsIn(file, source))).toEqual([]);
});

it.each([
  ["sim/world/a.ts", 'import type { A } from "../protocol/errors.ts";'],
  ["sim/broker/group/a.ts", 'export * from "../../clients/a.ts";'],
  ["sim/scenario/plan/a.ts", 'import type { A } from "../../observe/outcome.ts";'],
  ["sim/scenario/schema/a.ts", 'type A = import("../plan/plan.ts").Plan;'],
  ["sim/observe/audit/records/a.ts", 'import "../../explain/story.ts";'],
  ["sim/observe/replay/read/a.ts", 'import "../record/gauges.ts";'],
  ["sim/observe/loose-file.ts", 'import "./view/logs.ts";'],
  ["viz/a.tsx", 'import "../cli/files.ts";'],
  ["sim/new-folder/a.ts", 'import "../kernel/clock.ts";'],
  ["sim/log/a.ts", 'import "node:fs";'],
  ["sim/study/a.ts", 'import "../../cli/files.ts";'],
  ["viz/a.tsx", 'import("../sim/kernel/clock.ts");'],
  ["common/a.ts", 'import "node:path";'],
  ["cli/a.ts", 'import "../viz/a.ts";'],
  ["sim/log/a.ts", "Math.random();"],
  ["sim/log/a.ts", "a ** b;"],
  ["sim/log/a.ts", "Date.now();"],
  ["sim/log/a.ts", "new Promise(f);"],
  ["sim/log/a.ts", "a.localeCompare(b);"],
])("catches %s: %s", (file, source) => expect(violationsIn(file, source)).toHaveLength(1));

it("no files import each other in a cycle", () => {
  expect(cyclesIn(sourcesIn("sim", "common", "cli", "viz", "tools"))).toEqual([]);
});

it.each([
  'import { a } from "../a.ts";',
  'import type { A } from "../a.ts";',
  'export type * from "../a.ts";',
  'type A = import("../a.ts").A;',
  'import("../a.ts");',
])("catches a cycle that is closed by %s", (last) => {
  const sources = new Map([
    ["x/a.ts", 'import "./b.ts"; import "./y/c.ts";'],
    ["x/b.ts", 'import "./y/c.ts";'],
    ["x/y/c.ts", ""],
  ]);
  expect(cyclesIn(sources)).toEqual([]);
  expect(cyclesIn(sources.set("x/y/c.ts", last))).toEqual(["x/a.ts -> x/b.ts -> x/y/c.ts -> x/a.ts"]);
});

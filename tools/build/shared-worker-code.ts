// Vite builds a worker on its own, so a visitor would fetch twice what both the page and the worker use: the JSON
// parser, the settings' names and more. Built as another entry of the page, the worker shares those chunks.

import { dirname, resolve } from "node:path";
import type { Plugin, Rolldown } from "vite";

const PREFIX = "\0worker-entry:";
const entryOf = (id: string) => `${id.slice(PREFIX.length)}.ts`;

/** What the page's first script uses of the worker's code. It would load all of the engine for one that is left out. */
const USED_BY_PAGE =
  /\/viz\/(?!engine\/)|comlink|\/sim\/(protocol\/faults|import\/|observe\/(replay\/(format|read)\/|metrics\/batch-sizes|explain\/findings\/copying)|scenario\/read\/(jsonc|quorum-targets|\w+-secrets))/;

let workerModules = new Set<string>();

function importedFrom(entries: string[], context: Rolldown.PluginContext): Set<string> {
  const found = new Set(entries);
  for (const id of found) {
    const { importedIds = [], dynamicallyImportedIds = [] } = context.getModuleInfo(id) ?? {};
    for (const imported of [...importedIds, ...dynamicallyImportedIds]) found.add(imported);
  }
  return found;
}

/** A few large chunks compress better than many small ones. The first group that takes a module takes its imports too. */
const groups = [
  {
    name: "common",
    test: (id: string) => id.includes("preload-helper") || (workerModules.has(id) && USED_BY_PAGE.test(id)),
  },
  { name: "engine", test: (id: string) => workerModules.has(id) && !id.includes("/viz/engine/") },
  { name: "page", test: (id: string) => !workerModules.has(id) },
].map((group): Rolldown.CodeSplittingGroup => ({ ...group, tags: ["$initial"] }));

export const workerInSameBuild = (): Plugin => ({
  name: "worker-in-same-build",
  apply: "build",
  enforce: "pre",
  config: () => ({
    build: {
      rolldownOptions: { output: { codeSplitting: { groups } } },
      modulePreload: {
        // Preloading adds links to the document, which a worker lacks.
        resolveDependencies: (_, chunks, { hostId }) => (/\/worker-/.test(hostId) ? [] : chunks),
      },
    },
  }),
  buildEnd() {
    const imports = [...this.getModuleIds()].filter((id) => id.startsWith(PREFIX));
    workerModules = importedFrom(imports.map(entryOf), this);
  },
  resolveId: {
    filter: { id: /\.ts\?worker$/ },
    handler: (id, importer = "") => PREFIX + resolve(dirname(importer), id.replace(".ts?worker", "")),
  },
  load: {
    filter: { id: new RegExp(`^${PREFIX}`) },
    handler(id) {
      // A strict entry exports nothing, so no chunk imports it. WebKit would run it a second time.
      const entry = this.emitFile({
        type: "chunk",
        id: entryOf(id),
        preserveSignature: "strict",
      });
      return `export default function () { return new Worker(import.meta.ROLLUP_FILE_URL_${entry}, { type: "module" }); }`;
    },
  },
});

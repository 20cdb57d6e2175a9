import { build, defineConfig, type Plugin, type Rolldown, type UserConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";
import { withoutHelpTexts } from "./tools/build/help-texts.ts";
import { workerInSameBuild } from "./tools/build/shared-worker-code.ts";
import { withoutSolutions } from "./tools/build/student-copies.ts";

// The page imports the library for its replay reader alone. The engine belongs in the worker.
const treeshake = { moduleSideEffects: (id: string) => !/\/sim\/.*\.ts$/.test(id) };

// The library's usual build needs Node's Buffer.
const csvInBrowser = { find: "csv-stringify/sync", replacement: "csv-stringify/browser/esm/sync" };

/** The page fills this file in to make a one-file replay, so the site has a copy of it. */
const withOneFilePage: Plugin = {
  name: "one-file-page",
  async generateBundle() {
    const built = await build({ mode: "single", logLevel: "warn", build: { write: false } });
    const page = (built as Rolldown.RolldownOutput).output.find(({ fileName }) => fileName === "index.html");
    this.emitFile({
      type: "asset",
      fileName: "one-file.html",
      source: (page as Rolldown.OutputAsset).source,
    });
  },
};

/** A static site that works under any path. */
const site: UserConfig = {
  base: "./",
  plugins: [withOneFilePage, workerInSameBuild(), withoutHelpTexts(), withoutSolutions()],
  resolve: { alias: [csvInBrowser] },
  build: {
    outDir: "dist/page",
    chunkSizeWarningLimit: 1000,
    modulePreload: { polyfill: false },
    rolldownOptions: { treeshake },
  },
};

/** The one file that `view` and `run --html` fill in. A page opened from a file cannot load a worker from another. */
const single: UserConfig = {
  plugins: [viteSingleFile(), withoutSolutions()],
  resolve: { alias: [csvInBrowser, { find: /\?worker$/, replacement: "?worker&inline" }] },
  build: { outDir: "dist/single", rolldownOptions: { treeshake } },
  worker: { rolldownOptions: { treeshake, output: { codeSplitting: false } } },
};

export default defineConfig(({ mode }) => (mode === "single" ? single : site));

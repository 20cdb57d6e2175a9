// Builds the command line (the default) and the library (--mode library). The page has vite.config.ts.

import { defineConfig } from "vite";

const cli = {
  outDir: "dist/cli",
  input: {
    main: "cli/start.ts",
    worker: "cli/study/worker.ts",
  },
  output: {
    entryFileNames: "[name].js",
    // Less to read at each start. Names stay, for stack traces.
    minify: { mangle: false },
  },
} as const;

const library = { outDir: "dist/lib", input: { index: "sim/index.ts", node: "cli/library.ts" }, output: {} };

export default defineConfig(({ mode }) => {
  const { outDir, input, output } = mode === "library" ? library : cli;
  return {
    root: import.meta.dirname,
    publicDir: false,
    // The Kafka client's default entry reads its WebAssembly from a file beside its own, which a bundle lacks.
    resolve: {
      alias: [{ find: /^@platformatic\/wasm-utils$/, replacement: "@platformatic/wasm-utils/bundled" }],
    },
    // Node takes longer to find and load the packages' hundreds of files than to run a small scenario.
    // Tinypool stays outside, since it starts its threads from a file of its own.
    ssr: { noExternal: true, external: ["tinypool"], resolve: { mainFields: ["module", "main"] } },
    build: {
      ssr: true,
      target: "node20",
      outDir,
      license: { fileName: "LICENSES.md" },
      reportCompressedSize: false,
      rolldownOptions: {
        input,
        // V8 can compile a constant into the code that uses it, and not a variable.
        output: { chunkFileNames: "[name]-[hash].js", topLevelVar: false, ...output },
        // Lets a command load only the part of sim/index.ts that it uses, and leaves out the Kafka client's producer
        // and consumer, whose schemas take long to compile.
        treeshake: {
          moduleSideEffects: [
            { test: /[\\/]sim[\\/].*\.ts$/, sideEffects: false },
            { test: /@platformatic[\\/]kafka[\\/]/, sideEffects: false },
          ],
        },
      },
    },
  };
});

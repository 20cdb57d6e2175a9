import { readFile } from "node:fs/promises";
import type { Plugin } from "vite";
import { studentCopy } from "../../sim/exercise/student-copy.ts";

/** Every course carries the page, so the page must not carry the bundled exercises' solutions. */
export const withoutSolutions = (): Plugin => ({
  name: "without-solutions",
  enforce: "pre",
  load: {
    filter: { id: /\/exercises\/[^/]+\.json\?raw$/ },
    async handler(id) {
      const text = await readFile(id.replace(/\?raw$/, ""), "utf8");
      return { code: `export default ${JSON.stringify(studentCopy(text))}`, moduleType: "js" };
    },
  },
});

import { reportFailure } from "./failures.ts";
import { fileError } from "./files.ts";
import { limitMemoryToHeap } from "./memory.ts";
import { program } from "./program.ts";

// A reader that has seen enough, as `head` has, is no failure. The work goes on, to give its own exit status.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exit(reportFailure(fileError("standard output", "write to", error)));
});
// There is nowhere left to tell of this, and the exit status still gives the answer.
process.stderr.on("error", () => {});
process.on("uncaughtException", (error) => process.exit(reportFailure(error)));

limitMemoryToHeap();
program.parseAsync().catch((error) => {
  process.exitCode = reportFailure(error);
});

import { fstatSync } from "node:fs";
import { createInterface } from "node:readline";
import { emptyCluster } from "../../sim/console/index.ts";
import { applySettings } from "../../sim/index.ts";
import { InputError } from "../failures.ts";
import { checkOutput, readText } from "../files.ts";
import { loadScenario, type ScenarioOptions } from "../input/load-scenario.ts";
import { converse } from "../shell/prompt.ts";
import { Shell } from "../shell/shell.ts";

export async function shellCommand(
  name: string | undefined,
  options: ScenarioOptions & { save?: string },
): Promise<void> {
  if (name === "-")
    throw new InputError("The commands come from standard input, so give the scenario as a file.");
  const { set = [], seed, save } = options;
  const scenario = name
    ? (await loadScenario(name, options)).scenario
    : applySettings(emptyCluster, seed === undefined ? set : [...set, `seed=${seed}`]);
  const inputs = name ? [name, "-"] : ["-"];
  if (save !== undefined) checkOutput(save, inputs);
  const shell = new Shell(scenario, inputs);
  if (process.stdin.isTTY) await converse(shell);
  else process.exitCode = await runScript(shell);
  if (save !== undefined) await shell.save(save);
}

/** Every line runs, as in a shell's script. Returns the gravest status. */
async function runScript(shell: Shell): Promise<number> {
  // A pipe is answered line by line, since a program at its other end may wait for each answer.
  const lines = fstatSync(0).isFile()
    ? (await readText("-")).replace(/\r?\n$/, "").split(/\r?\n/)
    : createInterface({ input: process.stdin, crlfDelay: Infinity });
  let status = 0;
  let number = 0;
  for await (const line of lines) {
    status = Math.max(status, await shell.enter({ line, isScript: true }, ++number));
    if (shell.hasExited) break;
  }
  process.stdin.destroy();
  return Math.max(status, await shell.enter({ key: "hang-up" }));
}

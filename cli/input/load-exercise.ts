import { bundledExercises } from "../../exercises/index.ts";
import type { SourceFile } from "../../sim/index.ts";
import { InputError } from "../failures.ts";
import { displayName, readText, statOf } from "../files.ts";

/** A file wins over a bundled exercise of the same name. A folder of submissions may well have that name too. */
export async function exerciseFile(given: string): Promise<SourceFile> {
  if (given === "-" || statOf(given)?.isDirectory() === false)
    return { name: displayName(given), text: await readText(given) };
  const bundled = bundledExercises.find(({ name }) => name === given);
  if (bundled) return bundled;
  const names = bundledExercises.map(({ name }) => name).join(", ");
  throw new InputError(`${given}: There is no such exercise file. The bundled exercises are ${names}.`);
}

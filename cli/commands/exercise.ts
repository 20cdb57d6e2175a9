import { counted, studentCopy, tryCopying, verifyExercise } from "../../sim/index.ts";
import { pack } from "../../viz/share/link.ts";
import { InputError } from "../failures.ts";
import { checkOutput, writeOutput } from "../files.ts";
import { exerciseFile } from "../input/load-exercise.ts";
import { paragraph, print } from "../output/terminal.ts";

export async function exerciseCommand(
  given: string,
  { out, link }: { out?: string; link?: string },
): Promise<void> {
  if (link !== undefined && !/^(https?|file):$/.test(URL.canParse(link) ? new URL(link).protocol : ""))
    throw new InputError(
      "--link: Give the address of Highwater's page or of a course, such as https://example.edu/kafka/.",
    );
  const { name, text } = await exerciseFile(given);
  if (out !== undefined) checkOutput(out, [given]);
  const exercise = verifyExercise(text, name);
  const { tries, passes } = tryCopying(exercise);
  const variants = exercise.variants.length;
  const found =
    variants > 1
      ? `Each of its ${variants} variants fails as it starts, and passes with its solution. Handed in for another variant, a solution passed ${counted(passes, "time")} in ${tries}.`
      : "It fails as it starts, and passes with its solution. It has one variant, so a copied answer passes.";
  print(paragraph(`${name}: ${found}`));
  if (out !== undefined) {
    await writeOutput(out, `${studentCopy(text)}\n`);
    print(paragraph(`${out} is the students' copy, without solutions or comments.`));
  }
  if (link !== undefined) print([new URL(`#learn&s=${pack(studentCopy(text))}`, link).href]);
}

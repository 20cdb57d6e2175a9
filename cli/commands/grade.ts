import { goalsMet, gradesCsv, isGradesCsv } from "../../common/formats/grades.ts";
import {
  aligned,
  counted,
  ENGINE_VERSION,
  type Grade,
  gradeClass,
  gravestStatus,
  readExercise,
} from "../../sim/index.ts";
import { exitStatusOf, InputError } from "../failures.ts";
import { checkOutput, readText, statOf, writeOutput } from "../files.ts";
import { exerciseFile } from "../input/load-exercise.ts";
import { readRoster } from "../input/roster.ts";
import { readSubmissions } from "../input/submissions.ts";
import { Progress } from "../output/progress.ts";
import { paragraph, print, printable, styled, toJson } from "../output/terminal.ts";

interface GradeOptions {
  csv?: string | true;
  json?: boolean;
  roster?: string;
}

const marks = {
  pass: { text: "pass", color: "green" },
  fail: { text: "fail", color: "red" },
  unknown: { text: "cannot tell", color: "yellow" },
  rejected: { text: "rejected", color: "red" },
  missing: { text: "missing", color: "dim" },
} as const;

export async function gradeCommand(
  given: string,
  submissions: string[],
  options: GradeOptions,
): Promise<void> {
  const printsCsv = options.csv === true || options.csv === "-";
  const csvFile = printsCsv ? undefined : (options.csv as string | undefined);
  if (printsCsv && options.json)
    throw new InputError("--csv and --json cannot both go to standard output. Give --csv a file.");
  // In `--csv handed-in/*`, the first submission would be taken for the output.
  if (csvFile !== undefined && statOf(csvFile)?.isFile() && !/\.csv$/i.test(csvFile))
    throw new InputError(
      `${csvFile}: This exists, and is no .csv file. Give --csv a name such as grades.csv.`,
    );

  const { name, text } = await exerciseFile(given);
  const exercise = readExercise(text, name);
  const roster = options.roster === undefined ? undefined : await readRoster(options.roster);
  const own = [given, options.roster ?? []].flat();
  const { handedIn, files } = await readSubmissions(submissions, [...own, ...(await earlierGrades(csvFile))]);
  if (csvFile !== undefined) checkOutput(csvFile, [...own, ...files]);

  const progress = new Progress(exercise.title);
  const grades = gradeClass(exercise, handedIn, {
    roster,
    onProgress: (fraction) => progress.update(fraction),
  });
  progress.clear();

  // Without the byte order mark, Excel garbles every name that is not ASCII.
  if (csvFile !== undefined) await writeOutput(csvFile, `\uFEFF${gradesCsv(grades)}`);
  if (printsCsv) print([gradesCsv(grades).trimEnd()]);
  else if (options.json) print([toJson({ exercise: exercise.id, engineVersion: ENGINE_VERSION, grades }, 2)]);
  else print([...table(grades), "", ...summary(grades, roster !== undefined)]);
  const statuses = grades.map(({ status }) => (status === "pass" || status === "unknown" ? status : "fail"));
  process.exitCode = exitStatusOf[gravestStatus(statuses)];
}

/** Grades that were written among the submissions are none themselves. */
async function earlierGrades(path: string | undefined): Promise<string[]> {
  return path !== undefined && statOf(path)?.isFile() && isGradesCsv(await readText(path)) ? [path] : [];
}

const MAX_CELL = 32;

function table(grades: Grade[]): string[] {
  const cell = (text: string) => printable(text.length > MAX_CELL ? `${text.slice(0, MAX_CELL - 1)}…` : text);
  const rows = grades.map((grade) => [
    marks[grade.status].text,
    cell(grade.student),
    cell(grade.name),
    grade.goals.length > 0 ? `${goalsMet(grade)} of ${grade.goals.length}` : "",
    printable(grade.source),
  ]);
  const [heading, ...lines] = aligned([["Result", "Student", "Name", "Goals", "From"], ...rows], "  ");
  return [
    styled("dim", heading),
    ...grades.flatMap(({ status, reasons }, index) => [
      lines[index].replace(marks[status].text, (text) => styled(marks[status].color, text)),
      ...reasons.flatMap((reason) => paragraph(reason, { label: "    ", style: "dim" })),
    ]),
  ];
}

function summary(grades: Grade[], hasRoster: boolean): string[] {
  const counts = Object.entries(marks).flatMap(([status, { text }]) => {
    const count = grades.filter((grade) => grade.status === status).length;
    return count > 0 ? `${count} ${text}` : [];
  });
  const ids = hasRoster ? "" : " The ids are as students typed them: --roster holds them against your list.";
  return paragraph(`${counted(grades.length, "row")}: ${counts.join(", ")}.${ids}`);
}

// Reads the list of a class: one id on each line, or a spreadsheet's CSV with a column of ids.

import { CsvError, parse } from "csv-parse/sync";
import { type Roster, studentIdOf } from "../../sim/index.ts";
import { InputError } from "../failures.ts";
import { displayName, readText } from "../files.ts";
import { withoutFences } from "./fences.ts";

const ID_HEADING = /^(id|student[ _-]?(id|number)|id[ _-]?number)$/i;
const NAME_HEADING = /^((full|student)[ _-]?)?name$/i;

export async function readRoster(path: string): Promise<Roster> {
  const refuse = (message: string) => new InputError(`${displayName(path)}: ${message}`);
  const text = withoutFences(await readText(path));
  // The separator is whichever one yields the heading of the ids.
  const tables = [",", ";", "\t"].map((delimiter) => rowsOf(text, delimiter));
  const isHeader = (row: string[]) => row.some((cell) => ID_HEADING.test(cell));
  const table = tables.find((rows) => rows?.some(isHeader));
  if (!table && tables.some((rows) => !rows || rows.some((row) => row.filter(Boolean).length > 1)))
    throw refuse(
      'Give one id on each line, or CSV with a column headed "id", and optionally one headed "name".',
    );

  const rows = table ?? [["id"], ...(tables[0] ?? [])];
  const start = rows.findIndex(isHeader);
  const idColumns = [...rows[start].keys()].filter((column) => ID_HEADING.test(rows[start][column]));
  if (idColumns.length > 1)
    throw refuse("Several columns could hold the ids. Rename all but the one that students type.");
  const nameColumn = rows[start].findIndex((cell) => NAME_HEADING.test(cell));
  const roster = new Map<string, string>();
  const seen = new Set<string>();
  for (const row of rows.slice(start + 1)) {
    const [id = "", name = ""] = [row[idColumns[0]], row[nameColumn]];
    if (id === "" && name !== "")
      throw refuse(`${JSON.stringify(name)} has no id. Add it, or remove the row.`);
    if (id === "") continue;
    if (seen.has(studentIdOf(id))) throw refuse(`The id ${JSON.stringify(id)} is there twice. Keep one.`);
    seen.add(studentIdOf(id));
    roster.set(id, name);
  }
  if (roster.size === 0) throw refuse("The roster has no students.");
  return roster;
}

/** Null if the text is not CSV with this separator. */
function rowsOf(text: string, delimiter: string): string[][] | null {
  try {
    const rows: string[][] = parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      skip_empty_lines: true,
      trim: delimiter !== "\t",
      comment: "#",
      comment_no_infix: true,
    });
    return rows.map((row) => row.map((cell) => cell.trim()));
  } catch (error) {
    if (error instanceof CsvError) return null;
    throw error;
  }
}

import { stringify } from "csv-stringify/sync";
import type { Grade } from "../../sim/index.ts";
import { printable } from "./text.ts";

const HEADER = [
  "student",
  "name",
  "status",
  "goals_met",
  "goals",
  "variant",
  "settings",
  "reasons",
  "source",
];

export const isGradesCsv = (text: string): boolean => text.startsWith(HEADER.join(","));

export const goalsMet = ({ goals }: Grade): number => goals.filter(({ status }) => status === "pass").length;

/** A row for each grade. Students write much of it, so no cell can become a formula, or break out of its row. */
export function gradesCsv(grades: readonly Grade[]): string {
  const rows = grades.map((grade) => {
    const { student, name, status, goals, variant, settings, reasons, source } = grade;
    const counts = goals.length > 0 ? [goalsMet(grade), goals.length] : [null, null];
    const answer = Object.entries(settings).map((setting) => setting.join("="));
    const cells = [student, name, status, ...counts, variant, answer.join(" "), reasons.join(" "), source];
    return cells.map((cell) => (typeof cell === "string" ? printable(cell).trim() : cell));
  });
  return stringify([HEADER, ...rows], { escape_formulas: true, quoted_match: /[;\s]|^\d/ });
}

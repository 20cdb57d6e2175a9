// Reads where kafka-consumer-groups --reset-offsets is to move a group.

import { MS } from "../../kernel/time.ts";
import { durationMsOf } from "../../protocol/settings/values.ts";
import type { ResetTarget } from "../../scenario/plan/actions.ts";
import { type Context, EPOCH_MS, linesOf } from "../command.ts";
import { JavaException, Refusal, UsageError, wrapped } from "../failures.ts";
import type { Options } from "../options.ts";

export const RESET_TARGETS = [
  "to-offset",
  "to-current",
  "to-datetime",
  "from-file",
  "by-duration",
  "to-earliest",
  "to-latest",
  "shift-by",
];

export function targetIn(options: Options, { run, note }: Context): ResetTarget | "current" {
  const [flag] = options.among(...RESET_TARGETS);
  switch (flag) {
    case "to-earliest":
      return "earliest";
    case "to-latest":
      return "latest";
    case "to-current":
      return "current";
    case "to-offset":
      return { offset: options.integer(flag) as number };
    case "shift-by":
      return { shift: options.integer(flag) as number };
    case "by-duration": {
      const ms = durationMsOf(`by_duration:${options.text(flag)}`);
      if (ms !== undefined) return { timeUs: (run.nowMs - ms) * MS };
      throw new JavaException(
        "java.time.format.DateTimeParseException",
        "Text cannot be parsed to a Duration",
      );
    }
    case "to-datetime": {
      const ms = epochMsOf(options.text(flag) as string) - EPOCH_MS;
      if (ms > run.nowMs)
        note("That time has not come yet. The simulated clock started at 2025-01-01T00:00:00.000 UTC.");
      return { timeUs: ms * MS };
    }
    default:
      throw new UsageError(
        `Option '[reset-offsets]' requires one of the following scenarios: [${RESET_TARGETS.map((each) => `[${each}]`).join(", ")}]`,
      );
  }
}

/** Kafka insists on the milliseconds, and takes a time without a zone as UTC. */
function epochMsOf(text: string): number {
  const match = /^(\d{4})-(\d\d?)-(\d\d?)T(\d\d?):(\d\d?):(\d\d?)\.(\d+)(?:Z|([-+])(\d\d):?(\d\d)?)?$/.exec(
    text,
  );
  if (!match) {
    const message = text.includes("T")
      ? `Unparseable date: "${text}${/T.*[-+Z]/.test(text) ? "" : "Z"}"`
      : "Error parsing timestamp. It does not contain a 'T' according to ISO8601 format";
    throw wrapped(new JavaException("java.text.ParseException", message), "java.lang.RuntimeException");
  }
  const [year, month, day, hours, minutes, seconds, ms, , zoneHours, zoneMinutes] = match
    .slice(1)
    .map((part = "0") => Number(part));
  // Counting years from March puts the leap day last.
  const years = month > 2 ? year : year - 1;
  const leapDays = Math.floor(years / 4) - Math.floor(years / 100) + Math.floor(years / 400);
  const days = 365 * years + leapDays + Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 719_469;
  const zone = (match[8] === "-" ? -1 : 1) * (zoneHours * 60 + zoneMinutes);
  return (((days * 24 + hours) * 60 + minutes - zone) * 60 + seconds) * 1000 + ms;
}

/** The rows of `--from-file` for one group. They are as `--export` writes them, with or without the group. */
export function planInFile(path: string, group: string, { readFile }: Context) {
  return linesOf(readFile(path)).flatMap((line, index) => {
    if (line.trim() === "") return [];
    const [, owner = group, topic, partition, offset] =
      /^\s*(?:"?(.*?)"?\s*,\s*)?"?([\w.-]+)"?\s*,\s*(\d+)\s*,\s*(-?\d+)\s*$/.exec(line) ?? [];
    if (topic === undefined)
      throw new Refusal(
        `${path}:${index + 1}: Write topic,partition,offset, with or without the group before it.`,
      );
    return owner === group ? { topic, partition: Number(partition), offset: Number(offset) } : [];
  });
}

// Formats numbers, times and lists for the story and the findings.

export function figure(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 record", "14,120 records". */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "1 record was", "2 records were". */
export function countedWere(count: number, noun: string, owner?: string): string {
  return `${counted(count, noun)}${owner ? ` of ${owner}` : ""} ${count === 1 ? "was" : "were"}`;
}

/** Times are in seconds up to here, so that those of most runs can be compared at a glance. */
const MINUTES_FROM_S = 600;

/** The one format for lengths of time and moments of the run: "0.25 ms", "19.4 s", "240 s", "12 min 5 s". */
export function span(ms: number): string {
  if (ms === 0) return "0 s";
  if (ms < 999.5) return `${Number(ms.toPrecision(3))} ms`;
  const seconds = Number((ms / 1000).toFixed(1));
  if (seconds < MINUTES_FROM_S) return `${seconds} s`;
  return inUnits(Math.round(seconds), 0)
    .filter((part) => !part.startsWith("0 "))
    .join(" ");
}

/** An estimated length of time, to two digits: "45 s", "12 min", "5.6 h", "3.2 days". */
export function roughSpan(ms: number): string {
  const units = [
    ["days", 86_400_000, 2],
    ["h", 3_600_000, 1.5],
    ["min", 60_000, 1.5],
  ] as const;
  const [unit, size] = units.find(([, size, least]) => ms >= size * least) ?? ["s", 1000];
  const value = Number((ms / size).toPrecision(2));
  return `${value < 1000 ? value : figure(value)} ${unit}`;
}

/** The units of `span` with fixed decimals, for a clock that is running: "36.000 s", "12 min 5.000 s". */
export function clockReading(seconds: number, decimals: number): string {
  if (seconds < MINUTES_FROM_S) return `${seconds.toFixed(decimals)} s`;
  return inUnits(seconds, decimals)
    .slice(seconds < 3600 ? 1 : 0)
    .join(" ");
}

function inUnits(seconds: number, decimals: number): string[] {
  const minutes = Math.floor(seconds / 60);
  return [`${Math.floor(minutes / 60)} h`, `${minutes % 60} min`, `${(seconds % 60).toFixed(decimals)} s`];
}

export function byteSize(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  let value = bytes;
  while (value >= 999.5 && units.length > 1) {
    value /= 1000;
    units.shift();
  }
  return `${Number(value.toPrecision(3))} ${units[0]}`;
}

export const byteRate = (bytesPerSecond: number): string => `${byteSize(bytesPerSecond)}/s`;

/** A mean or a ratio, with one decimal where it is below 10. */
export const roughFigure = (value: number): string =>
  value < 10 ? String(Math.round(value * 10) / 10) : figure(Math.round(value));

export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(2))}%`;
}

/** "a", "a and b", "a, b and c", "a, b and 7 more". */
export function listed(names: readonly (string | number)[], room = 3): string {
  const shown =
    names.length > room ? [...names.slice(0, room - 1), `${figure(names.length - room + 1)} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

/** "orders-0", "orders-0 and orders-1", "8 partitions". */
export function namedOrCounted(names: readonly string[], noun: string): string {
  return names.length > 2 ? counted(names.length, noun) : listed(names);
}

/** Picks the singular or the plural, by the length of a list. */
export function agreeing(subjects: { readonly length: number }, one: string, many: string): string {
  return subjects.length === 1 ? one : many;
}

/** Joins the parts that are not empty, false or null. */
export function sentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

// What is compared of a mirror.

import type { Result } from "../recording.ts";
import type { Outcomes, Quantities } from "./measures.ts";
import type { Workload } from "./workload.ts";

/** Each count, with the names of its outcome and of its quantity. */
function countsOf({ mirrors = {} }: Result): [string, string, number][] {
  return Object.entries(mirrors).flatMap(([name, mirror]): [string, string, number][] => [
    [`${name} copies`, `${name} records copied`, mirror.copied],
    [`${name} duplicates`, `${name} records duplicated`, mirror.duplicated],
    [`${name} repartitions`, `${name} records repartitioned`, mirror.repartitioned],
    [`${name} loses`, `${name} records lost`, mirror.missing],
    ...Object.entries(mirror.groups).flatMap(([group, { repeated, missed }]): [string, string, number][] => [
      [`${group} repeats after the failover`, `${group} records repeated`, repeated],
      [`${group} misses after the failover`, `${group} records missed`, missed],
    ]),
  ]);
}

export function mirrorOutcomes(result: Result): Outcomes {
  return new Map(countsOf(result).map(([name, , count]) => [name, count > 0 ? "yes" : "no"]));
}

export function mirrorQuantities(result: Result, { rate }: Workload): Quantities {
  const quantities: Quantities = new Map();
  for (const [, name, value] of countsOf(result))
    quantities.set(name, { unit: "records", value, oneSecond: rate });
  for (const [name, { longestPauseMs }] of Object.entries(result.mirrors ?? {}))
    quantities.set(`${name} pause`, { unit: "duration", value: longestPauseMs, oneSecond: 1000 });
  return quantities;
}

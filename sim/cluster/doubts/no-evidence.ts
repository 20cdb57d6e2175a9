// "None was lost" shows nothing if none was acknowledged, unless the scenario expects exactly that.

import type { Report } from "../../report/report.ts";
import { breaksOnRise, type Claim, type Doubt } from "./doubt.ts";

/** For each count, the figures that are 0 merely because it is. */
const RESTING_ON = {
  sent: ["failed", "failedButWritten", "pending", "errors", "longestStallMs"],
  acked: ["lost", "atRisk", "duplicated", "reordered", "latencyMs"],
  processed: [
    "skipped",
    "reprocessed",
    "readAborted",
    "outOfOrder",
    "output",
    "endToEndMs",
    "longestPauseMs",
    "pausesMs",
    "lag",
    "maxLag",
  ],
  copied: ["missing", "stranded", "duplicated", "repartitioned", "failed", "behindMs", "latencyMs"],
};

export function noEvidenceDoubts(report: Report, claims: readonly Claim[]): Doubt[] {
  const expectsNone = (section: string, subject: string | null, counts: string[]) =>
    claims.some(
      (claim) =>
        claim.section === section &&
        claim.subject === subject &&
        counts.includes(claim.figure) &&
        (claim.expected === 0 || (claim.expected as { atMost?: number }).atMost === 0),
    );
  const expectsSilence = expectsNone("records", null, ["sent", "acked"]);
  const doubt = (
    section: string,
    subject: string | null,
    count: keyof typeof RESTING_ON,
    what: string,
  ): Doubt[] =>
    expectsSilence || expectsNone(section, subject, [count, "sent", "acked"])
      ? []
      : [
          {
            text: `${what}, so there is nothing to judge. If that is intended, expect "${count}": 0 too.`,
            couldBreak: (claim) =>
              claim.section === section &&
              claim.subject === subject &&
              RESTING_ON[count].includes(claim.figure) &&
              !(typeof claim.actual === "number" && claim.actual > 0) &&
              breaksOnRise(claim),
          },
        ];
  const writers = [
    ["records", null, report.records] as const,
    ...Object.entries(report.producers).map(([name, counts]) => ["producers", name, counts] as const),
  ];
  return [
    ...writers.flatMap(([section, name, { sent, acked }]) => {
      const none = name === null ? "No record" : `No record of ${name}`;
      return [
        ...(sent === 0 ? doubt(section, name, "sent", `${none} was sent`) : []),
        ...(acked === 0 ? doubt(section, name, "acked", `${none} was acknowledged`) : []),
      ];
    }),
    ...Object.entries(report.groups).flatMap(([name, { processed }]) =>
      processed === 0 ? doubt("groups", name, "processed", `${name} processed no record`) : [],
    ),
    ...Object.entries(report.mirrors).flatMap(([name, { copied }]) =>
      copied === 0 ? doubt("mirrors", name, "copied", `${name} copied no record`) : [],
    ),
  ];
}

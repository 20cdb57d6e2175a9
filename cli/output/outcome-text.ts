// What `run` prints. It fits a screen unless the user asks for everything.

import {
  counted,
  describeBatches,
  describeReassignment,
  describeSkipping,
  figure,
  type Outcome,
  type Report,
  type StoryLine,
  span,
} from "../../sim/index.ts";
import { expectationLines } from "./expectation-text.ts";
import { labelled, more, paragraph, styled } from "./terminal.ts";

export const colors = { ok: "green", info: "reset", warning: "yellow", bad: "red" } as const;
const marks: Record<StoryLine["severity"], string> = { ok: " ", info: " ", warning: "!", bad: "✗" };
const weights: Record<StoryLine["severity"], number> = { bad: 0, warning: 1, info: 2, ok: 2 };

const SCREEN_LINES = 38;
/** How many items of each kind a screen has room for. */
const screen = { findings: 2, story: 12, details: 0, clients: 2, expectations: 6, assumed: 0 };
type Room = Record<keyof typeof screen, number>;
const unlimited = Object.fromEntries(Object.keys(screen).map((kind) => [kind, Infinity])) as Room;

export function describeOutcome(outcome: Outcome, name: string, { full = false }): string[] {
  if (full) return layOut(outcome, name, unlimited);
  const withAssumptions = layOut(outcome, name, { ...screen, assumed: Infinity });
  return withAssumptions.length <= SCREEN_LINES ? withAssumptions : layOut(outcome, name, screen);
}

function layOut({ report, story }: Outcome, name: string, room: Room): string[] {
  return joinSections([
    headingLines(report, name, `seed ${report.seed}`),
    verdictLines(report, room),
    storyLines(story, room),
    figureLines(report, room),
    [
      ...expectationLines(report, room.expectations),
      ...skippedLines(report, room),
      ...caveatLines(report, room.assumed),
    ],
  ]);
}

export function joinSections(sections: string[][]): string[] {
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines));
}

export function headingLines(
  { title, kafka, mode, simulatedMs }: Pick<Report, "title" | "kafka" | "mode" | "simulatedMs">,
  name: string,
  seeds: string,
): string[] {
  const where = `Kafka ${kafka} on ${mode === "kraft" ? "KRaft" : "ZooKeeper"}`;
  return [
    ...paragraph(title || name, { style: "bold" }),
    styled("dim", `${where}, ${seeds}, ${span(simulatedMs)} simulated`),
  ];
}

function verdictLines({ verdict, findings, status }: Report, room: Room): string[] {
  // The verdict has often said what the first finding starts with.
  const others = findings
    .map(({ title, text }, index) =>
      index === 0 && verdict.text.includes(title) && text.startsWith(`${title}.`)
        ? text.slice(title.length + 2)
        : text,
    )
    .filter((text) => text !== "");
  const severity = status === "unknown" && verdict.severity === "ok" ? "warning" : verdict.severity;
  return [
    ...paragraph(verdict.text, { style: ["bold", colors[severity]] }),
    ...others.slice(0, room.findings).flatMap((text) => paragraph(text, { label: "- " })),
    ...more(others.length - room.findings, "finding"),
  ];
}

function storyLines(story: StoryLine[], room: Room): string[] {
  // The first line of each kind is shown before any repeats, so that one long problem does not hide another.
  const seen = new Map<string, number>();
  const ranked = story.map((line) => {
    const kind = line.title.replace(/[\d,.]+/g, "");
    const repeats = seen.get(kind) ?? 0;
    seen.set(kind, repeats + 1);
    return { line, rank: Math.min(repeats, 2) * 2 + weights[line.severity] };
  });
  const chosen = new Set(ranked.toSorted((a, b) => a.rank - b.rank).slice(0, room.story));
  const shown = ranked.filter((each) => chosen.has(each)).map(({ line }) => line);
  const width = shown.reduce((widest, { atMs }) => Math.max(widest, span(atMs).length), 0);
  return [
    ...shown.flatMap(({ atMs, title, detail, severity }) => [
      ...paragraph(title, {
        label: `  ${span(atMs).padStart(width)} ${marks[severity]} `,
        style: colors[severity],
      }),
      ...(detail && room.details > 0
        ? paragraph(detail, { label: " ".repeat(width + 5), style: "dim" })
        : []),
    ]),
    ...more(story.length - shown.length, "step"),
  ];
}

function figureLines({ records, producers, groups, mirrors, reassignments }: Report, room: Room): string[] {
  const ifAny = (count: number, what: string) => (count > 0 ? [`${figure(count)} ${what}`] : []);
  const throttling = (ms: number) => (ms > 0 ? [`throttled for ${span(ms)}`] : []);
  const counts = [
    `${figure(records.sent)} sent`,
    `${figure(records.acked)} acknowledged`,
    `${figure(records.lost)} lost`,
    `${figure(records.duplicated)} duplicated`,
    ...ifAny(records.reordered, "reordered"),
    ...ifAny(records.aborted, "aborted"),
    ...ifAny(records.failed, "failed"),
    ...ifAny(records.failedButWritten, "failed but written"),
    ...ifAny(records.pending, "pending"),
    ...ifAny(records.atRisk, "at risk"),
    ...ifAny(records.notOffered, "not offered"),
  ];
  const producerLines = Object.entries(producers).map(
    ([name, { acked, latencyMs, longestStallMs, errors, transactions, throttledMs, instances, batches }]) => {
      const latency =
        acked > 0 ? `latency p50 ${span(latencyMs.p50)}, p99 ${span(latencyMs.p99)}` : "nothing acknowledged";
      const { committed, aborted, unknown, torn } = transactions;
      const ended =
        committed + aborted + unknown === 0
          ? []
          : [
              `${counted(committed, "transaction")} committed`,
              ...ifAny(aborted, "aborted"),
              ...ifAny(unknown, "unknown"),
              ...ifAny(torn, "torn"),
            ];
      const met = Object.entries(errors).map(([error, count]) => `${error}×${figure(count)}`);
      return [
        `${name}${instances > 1 ? ` (${counted(instances, "instance")})` : ""}: ${latency}`,
        `longest stall ${span(longestStallMs)}`,
        ...throttling(throttledMs),
        ...(batches.codec === "none" ? [] : [describeBatches(batches)]),
        ...ended,
        ...met,
      ].join(", ");
    },
  );
  // A mirror's processes are a group too, whose figures say little beside the mirror's own.
  const applications = Object.entries(groups).filter(([name]) => !Object.hasOwn(mirrors, name));
  const groupLines = applications.map(([name, group]) =>
    [
      `${name}: ${figure(group.processed)} processed`,
      ...ifAny(group.readAborted, "of them aborted"),
      ...ifAny(group.outOfOrder, "out of order"),
      ...ifAny(group.reprocessed, "reprocessed"),
      ...ifAny(group.skipped, "skipped"),
      ...(group.output
        ? [
            `${figure(group.output.written)} written`,
            `${figure(group.output.repeated)} repeated`,
            `${figure(group.output.missing)} missing`,
          ]
        : []),
      `lag ${figure(group.lag)}`,
      group.rebalances > 0 ? counted(group.rebalances, "rebalance") : "no rebalance finished",
      `longest pause ${span(group.longestPauseMs)}`,
      ...throttling(group.throttledMs),
    ].join(", "),
  );
  const mirrorLines = Object.entries(mirrors).map(([name, mirror]) =>
    [
      `${name}: ${figure(mirror.copied)} copied`,
      `${figure(mirror.missing)} missing`,
      ...ifAny(mirror.duplicated, "duplicated"),
      ...ifAny(mirror.failed, "failed"),
      `${span(mirror.behindMs)} behind`,
      ...throttling(groups[name]?.throttledMs ?? 0),
    ].join(", "),
  );
  const few = (label: string, lines: string[]) => [
    ...lines.slice(0, room.clients).flatMap((line) => labelled(label, line)),
    ...more(lines.length - room.clients, label.toLowerCase()),
  ];
  return [
    ...labelled("Records", counts.join(", ")),
    ...few("Producer", producerLines),
    ...few("Group", groupLines),
    ...few("Mirror", mirrorLines),
    ...few("Move", reassignments.map(describeReassignment)),
  ];
}

function skippedLines({ skippedAhead }: Report, room: Room): string[] {
  if (skippedAhead.length === 0) return [];
  const times = skippedAhead.map(({ fromMs, toMs }) => `${span(fromMs)} to ${span(toMs)}`);
  const which = room.details > 0 || times.length <= 2 ? ` (${times.join(", ")})` : "";
  return labelled("Skipped", `${describeSkipping(skippedAhead, which)} --exact plays every request.`, "dim");
}

export function caveatLines(
  { assumed: all, notModelled, unknown }: Pick<Report, "assumed" | "notModelled" | "unknown">,
  room: number,
): string[] {
  const assumed = all.filter((note) => !unknown.some(({ text }) => text === note));
  const summary = `${counted(assumed.length, "note")} on defaults that shape this answer: see --full`;
  const notes = assumed.length > room ? [summary] : assumed;
  return [
    ...(notModelled.length > 0
      ? labelled("Ignored", `not modelled: ${notModelled.join(", ")}`, "yellow")
      : []),
    ...notes.flatMap((note, index) => labelled(index === 0 ? "Assumed" : "", note, "dim")),
  ];
}

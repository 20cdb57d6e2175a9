// The ways in which a promise can be broken.

import * as z from "zod/mini";
import { counted, countedWere, listed, span } from "../../kernel/wording.ts";
import type { PromiseName } from "../../protocol/settings/consequences.ts";

/** The gravest first. */
const harmNames = [
  "lost",
  "stranded",
  "dropped",
  "stalled",
  "failed",
  "aborted",
  "offline",
  "hanging",
  "behind",
  "uncommitted",
  "skipped",
  "torn",
  "missing",
  "repeated",
  "read-aborted",
  "forgotten",
  "duplicated",
  "reordered",
  "long-stall",
  "long-pause",
] as const;

export type Harm = (typeof harmNames)[number];

export const harmSchema = z.enum(harmNames);

export const breachSchema = z.object({
  harm: harmSchema,
  /** With its cluster's prefix. */
  topic: z.string(),
  /** The producer or the group that suffered it. */
  client: z.string(),
  /** Records, or milliseconds for a wait. */
  amount: z.number(),
});

/** One promise, broken for one topic and one client in one run. */
export type Breach = z.infer<typeof breachSchema>;

interface HarmRow {
  promise: PromiseName;
  /** It is Kafka's own limit where the recommended set-up suffers one of these on the same topic. */
  sharedAs: Harm[];
  describe(breach: Breach): string;
  /** The same without names and figures. */
  inGeneral: string;
}

const waitsForGood: Harm[] = ["stalled", "offline", "hanging", "behind"];
const refusals: Harm[] = ["stalled", "failed", "aborted"];

export const harms: Record<Harm, HarmRow> = {
  lost: {
    promise: "durable",
    inGeneral: "acknowledged records were lost",
    sharedAs: ["lost"],
    describe: ({ amount }) => `${countedWere(amount, "acknowledged record")} lost`,
  },
  stranded: {
    promise: "durable",
    inGeneral: "acknowledged records were left only on a dead broker",
    sharedAs: ["lost", "stranded"],
    describe: ({ amount }) =>
      `${countedWere(amount, "acknowledged record")} left only on a broker that never returned`,
  },
  dropped: {
    promise: "durable",
    inGeneral: "a pipeline dropped records",
    sharedAs: ["lost", "dropped"],
    describe: ({ client, topic, amount }) =>
      `${client} dropped ${counted(amount, "record")} on the way to ${topic}`,
  },
  stalled: {
    promise: "writable",
    inGeneral: "writes stopped for good",
    sharedAs: ["stalled"],
    describe: ({ client, topic }) => `${client} could never write to ${topic} again`,
  },
  failed: {
    promise: "writable",
    inGeneral: "sends failed",
    sharedAs: refusals,
    describe: ({ client, amount }) => `${counted(amount, "send")} of ${client} failed`,
  },
  aborted: {
    promise: "writable",
    inGeneral: "transactions failed",
    sharedAs: refusals,
    describe: ({ client, amount }) => `${counted(amount, "transaction")} of ${client} failed`,
  },
  // Where the recommended set-up takes no writes, it has nothing new to read either.
  offline: {
    promise: "readable",
    inGeneral: "a partition stayed offline",
    sharedAs: waitsForGood,
    describe: ({ topic }) => `a partition of ${topic} stayed offline`,
  },
  hanging: {
    promise: "readable",
    inGeneral: "a transaction hung",
    sharedAs: ["lost", "hanging"],
    describe: ({ client, topic }) => `a transaction hung in ${topic}, and ${client} can never read past it`,
  },
  behind: {
    promise: "readable",
    inGeneral: "a group never caught up",
    sharedAs: waitsForGood,
    describe: ({ client, topic }) => `${client} never caught up with ${topic}`,
  },
  uncommitted: {
    promise: "readable",
    inGeneral: "a group could not commit again",
    sharedAs: ["uncommitted"],
    describe: ({ client }) => `${client} could never commit its offsets again`,
  },
  skipped: {
    promise: "readable",
    inGeneral: "a group skipped records",
    sharedAs: ["skipped"],
    describe: ({ client, amount }) => `${client} skipped ${counted(amount, "record")}`,
  },
  // Which transaction or output a loss falls on is chance.
  torn: {
    promise: "exactly-once",
    inGeneral: "a transaction was not atomic",
    sharedAs: ["lost", "torn"],
    describe: ({ client, amount }) => `${countedWere(amount, "transaction", client)} not atomic`,
  },
  missing: {
    promise: "exactly-once",
    inGeneral: "inputs of an exactly-once group made no output",
    sharedAs: ["lost", "missing"],
    describe: ({ client, topic, amount }) =>
      `${counted(amount, "input")} of ${client} made no record in ${topic}`,
  },
  repeated: {
    promise: "exactly-once",
    inGeneral: "an exactly-once group repeated output",
    sharedAs: ["lost", "repeated"],
    describe: ({ client, topic, amount }) => `${client} wrote ${counted(amount, "record")} to ${topic} again`,
  },
  "read-aborted": {
    promise: "exactly-once",
    inGeneral: "a group processed aborted records",
    sharedAs: ["read-aborted"],
    describe: ({ client, amount }) => `${client} processed ${counted(amount, "aborted record")}`,
  },
  forgotten: {
    promise: "exactly-once",
    inGeneral: "the state of transactions was left only on a dead broker",
    sharedAs: ["forgotten"],
    describe: ({ client }) =>
      `the state of the transactions of ${client} was left only on a broker that never returned`,
  },
  duplicated: {
    promise: "exactly-once",
    inGeneral: "records were written twice",
    sharedAs: ["duplicated"],
    describe: ({ client, amount }) => `${countedWere(amount, "record", client)} written twice`,
  },
  reordered: {
    promise: "exactly-once",
    inGeneral: "records were written out of order",
    sharedAs: ["reordered"],
    describe: ({ client, amount }) => `${countedWere(amount, "record", client)} written out of order`,
  },
  // A bound is the user's own, so it holds wherever Kafka recovers at all.
  "long-stall": {
    promise: "writable",
    inGeneral: "writes waited too long",
    sharedAs: ["stalled"],
    describe: ({ client, amount }) =>
      `${client} could not write for ${span(amount)}, which is longer than promised`,
  },
  "long-pause": {
    promise: "readable",
    inGeneral: "reads waited too long",
    sharedAs: [...waitsForGood, "uncommitted"],
    describe: ({ client, amount }) =>
      `${client} read nothing for ${span(amount)}, which is longer than promised`,
  },
};

export const promiseOf = ({ harm }: Pick<Breach, "harm">): PromiseName => harms[harm].promise;

/** Its `client` is a group that reads its topic, and not one that writes there. */
export const isOfReader = (breach: Pick<Breach, "harm">): boolean =>
  promiseOf(breach) === "readable" || breach.harm === "read-aborted";

/** In the past tense, and without a full stop. */
export const describeBreach = (breach: Breach): string => harms[breach.harm].describe(breach);

export const describeLimit = ({ harm }: Pick<Breach, "harm">): string => harms[harm].inGeneral;

export const gravityOf = ({ harm }: Pick<Breach, "harm">): number =>
  harmNames.length - harmNames.indexOf(harm);

export const gravestFirst = (a: Breach, b: Breach): number =>
  gravityOf(b) - gravityOf(a) || b.amount - a.amount;

/** False if there are none. */
export function noteOnLimits(limits: readonly Harm[]): string | false {
  const suffered = harmNames.filter((harm) => limits.includes(harm)).map((harm) => describeLimit({ harm }));
  return (
    suffered.length > 0 &&
    `In some runs ${listed(suffered, Infinity)}, as with Kafka's recommended set-up under the same faults. That is Kafka's own limit, and was held against nobody. A bound in "expect" holds even there.`
  );
}

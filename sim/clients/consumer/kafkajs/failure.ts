import { type Task, wait } from "../../../kernel/task.ts";
import { MS } from "../../../kernel/time.ts";
import type { ErrorCode } from "../../../protocol/errors.ts";
import type { Channel } from "../../../rpc/channel.ts";

/** A refusal comes within a round trip. An attempt that took longer had no answer. */
const REFUSAL_US = 500 * MS;

/** What a step of kafkajs ends with. It is NONE if the step threw nothing. */
export type Failure =
  | ErrorCode
  | "CONNECTION_REFUSED"
  | "CONNECTION_TIMED_OUT"
  | "CONNECTION_CLOSED"
  | "RETRIES_EXCEEDED"
  | "COORDINATOR_NOT_FOUND";

export const meansRebalance = (failure: Failure) =>
  failure === "REBALANCE_IN_PROGRESS" || failure === "NOT_COORDINATOR" || failure === "ILLEGAL_GENERATION";

export const meansNoConnection = (failure: Failure) =>
  failure === "CONNECTION_REFUSED" || failure === "CONNECTION_TIMED_OUT";

/** Why a request has just ended without a response. `wasReady` tells whether there was a connection when it was made. */
export function whyUnanswered(channel: Channel, wasReady: boolean, nowUs: number): Failure {
  if (channel.state === "ready") return "REQUEST_TIMED_OUT";
  if (wasReady) return "CONNECTION_CLOSED";
  const isAtOnce = nowUs - channel.lastAttemptUs < REFUSAL_US;
  return isAtOnce ? "CONNECTION_REFUSED" : "CONNECTION_TIMED_OUT";
}

/** A step that several loops may ask for at once. Those that come while it runs get its result. */
export class SharedStep {
  private waiters: ((failure: Failure) => void)[] | null = null;

  constructor(private readonly step: () => Task<Failure>) {}

  *run(): Task<Failure> {
    const { waiters } = this;
    if (waiters !== null) return yield* wait<Failure>((resume) => waiters.push(resume));
    const own: ((failure: Failure) => void)[] = [];
    this.waiters = own;
    const failure = yield* this.step();
    this.waiters = null;
    for (const resume of own) resume(failure);
    return failure;
  }
}

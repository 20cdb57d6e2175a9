// Keeps a terminal's producer and consumers going while time passes, and ends them.

import { type Context, linesOf } from "./command.ts";
import { type ConsumerJob, deadlineMs, endConsumer, isOver, printReceived } from "./jobs/consumer-job.ts";
import { closeProducer, reportFailures, sendLines } from "./jobs/producer-job.ts";
import { foregroundOf, type Terminal } from "./terminal.ts";

/** A record reaches a waiting consumer well within this time of its acknowledgement. */
export const DELIVERY_MS = 20;

export class JobControl {
  constructor(
    readonly terminal: Terminal,
    private readonly context: Context,
  ) {
    const { run } = context;
    // After a rewind, a job may not have started yet.
    terminal.consumers = terminal.consumers.filter(({ node }) => run.readings.has(node));
  }

  /** Prints what has come in, and lets go of the consumers that have ended. */
  report(): void {
    const { terminal, context } = this;
    if (terminal.producer) reportFailures(terminal.producer, context);
    for (const job of terminal.consumers) {
      if (isOver(job, context.run)) this.end(job);
      else printReceived(job, context);
    }
  }

  pass(ms: number): void {
    const { run } = this.context;
    const endMs = run.nowMs + ms;
    do {
      run.runTo(Math.min(endMs, ...this.terminal.consumers.map((job) => deadlineMs(job, run))));
      this.report();
    } while (run.nowMs < endMs);
  }

  end(job: ConsumerJob): void {
    this.terminal.consumers = this.terminal.consumers.filter((each) => each !== job);
    endConsumer(job, this.context);
  }

  /** Sends the lines that the producer holds. Returns its exit status, which is 0 while it runs. */
  flush(): number {
    const { terminal, context } = this;
    const { producer } = terminal;
    if (!producer || producer.held === "") return 0;
    const lines = linesOf(producer.held);
    producer.held = "";
    const status = sendLines(producer, lines, context);
    this.pass(DELIVERY_MS);
    if (status !== 0) this.interrupt();
    return status;
  }

  /** Ends whatever holds the terminal. Returns its exit status. */
  interrupt(): number {
    const { terminal, context } = this;
    const status = this.flush();
    const { producer } = terminal;
    terminal.producer = null;
    if (producer) closeProducer(producer, context);
    const job = foregroundOf(terminal);
    if (job) this.end(job);
    return status;
  }
}

import type { BulkBytes } from "../../clients/producer/partition-queue.ts";
import type { Producer } from "../../clients/producer/producer.ts";
import { sumOf } from "../../kernel/collections.ts";
import { quantileUs } from "../../observe/metrics/histogram.ts";
import { producerNameOf } from "../../protocol/node-context.ts";
import type { ClientMeasures, Growth, RequestCounter, Window } from "./window.ts";

/**
 * The figures that depend on single requests: latencies, request counts, busy times and the sizes of batches. During a
 * stretch each grows as it did in the window before: with the records, or for a server's counters with the time.
 */
export class Estimates {
  private readonly updates: (() => void)[];
  private readonly ackUs: Map<string, number>;
  private readonly endToEndUs: Map<string | null, number>;

  constructor(private readonly window: Window) {
    const { producers, groups, consumers } = window;
    this.ackUs = mediansOf(producers);
    this.endToEndUs = mediansOf(groups);
    this.updates = [
      inProportion(window.counters, window.timeUs, (value) => value),
      ...producers.map(({ counters, records }) => inProportion(counters, records, Math.round)),
    ];
    for (const { latencies } of [...producers, ...groups])
      latencies.histogram.estimateFrom(latencies.between(0, 2));
    for (const [{ consumer }, { commits, lateUs }] of consumers)
      consumer.committer.estimatedLateUs = lateUs.total / Math.max(1, commits.total);
  }

  /** A record's share of the headers, and how well it compresses, depend on how large its partition's batches are. */
  bytesOf({ application, accumulator }: Producer): BulkBytes {
    const { streams } = this.window;
    const own = [...accumulator.queues.values()].flatMap(({ stream }) => streams.get(stream) ?? []);
    // A sticky partitioner treats all partitions alike, so together they give the better estimate.
    const pooled = sumOf(own, ({ bytes }) => bytes.total) / sumOf(own, ({ records }) => records.total);
    const { isSticky } = application;
    return (stream, count) => {
      const measured = streams.get(stream);
      const perRecord = isSticky ? pooled : measured && measured.bytes.total / measured.records.total;
      return Math.round(count * (perRecord || accumulator.format.batchBytes(1)));
    };
  }

  /** The median time until a record is read by this group, or without one until it is acknowledged. */
  latencyUs({ context }: Producer, group: string | null): number {
    return this.endToEndUs.get(group) || (this.ackUs.get(producerNameOf(context)) ?? 0);
  }

  /** Brings the counters up to date. */
  update(): void {
    this.window.countSkippedPolls();
    for (const update of this.updates) update();
  }

  endCommits(): void {
    for (const { consumer } of this.window.consumers.keys()) consumer.committer.estimatedLateUs = 0;
  }

  end(): void {
    const { producers, groups } = this.window;
    this.update();
    for (const { latencies } of [...producers, ...groups]) latencies.histogram.stopEstimating();
  }
}

const mediansOf = (clients: readonly ClientMeasures[]) =>
  new Map(clients.map(({ name, latencies }) => [name, Math.round(quantileUs(latencies.between(0, 2), 0.5))]));

/** Returns a function that replaces whatever the steps' own requests have added to the counters. */
function inProportion(
  counters: readonly RequestCounter[],
  basis: Growth,
  round: (value: number) => number,
): () => void {
  const starts = counters.map(({ get }) => get());
  return () => {
    const windows = basis.total === 0 ? 0 : basis.soFar / basis.total - 1;
    counters.forEach(({ growth, set }, index) => {
      set(starts[index] + round(windows * growth.total));
    });
  };
}

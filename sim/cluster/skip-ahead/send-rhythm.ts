// With evenly spaced records, a producer sends at the same moments whatever the seed. What a fault finds on the way
// depends on those moments, so a producer has to take up its rhythm again after a stretch.

import type { NodeQueue, PartitionQueue } from "../../clients/producer/partition-queue.ts";
import type { Producer } from "../../clients/producer/producer.ts";
import { entryOf, groupedBy } from "../../kernel/collections.ts";

/** When one producer sent its requests during a window. */
export class SendRhythm {
  /** By what lingers on its own: a broker's partitions together, one partition, or with sticky batches everything. */
  private readonly sends = new Map<NodeQueue | PartitionQueue | null, number[]>();

  constructor(private readonly producer: Producer) {
    const { process, rules } = producer.context;
    const { isSticky } = producer.application;
    producer.onSend = (queue) => {
      const times = entryOf(
        this.sends,
        isSticky ? null : rules.onePartitionPerRequest ? queue : queue.node,
        () => [],
      );
      if (times.at(-1) !== process.now) times.push(process.now);
    };
  }

  stopListening(): void {
    this.producer.onSend = null;
  }

  /** Empties each queue at the next moment at which it would have been sent. From there it goes on as it would have. */
  resume(): void {
    const { producer } = this;
    const { process } = producer.context;
    const queues = [...producer.accumulator.queues.values()];
    const byNode = groupedBy(queues, ({ node }) => node);
    for (const [sender, times] of this.sends) {
      const nextUs = nextRepeatUs(times, process.now);
      const own = sender === null ? queues : "stream" in sender ? [sender] : (byNode.get(sender) ?? []);
      if (nextUs !== null) process.timer(() => producer.sendNow(own)).at(nextUs);
    }
  }
}

/** Carries a repeating series of times on, and returns the first after `nowUs`. Null if it does not repeat. */
export function nextRepeatUs(times: readonly number[], nowUs: number): number | null {
  const gaps = times.slice(1).map((timeUs, index) => timeUs - times[index]);
  const period = shortestPeriod(gaps.reverse());
  if (period === null) return null;
  const last = times.length - 1;
  const periodUs = times[last] - times[last - period];
  const shiftUs = Math.floor((nowUs - times[last - period]) / periodUs) * periodUs;
  return (times.slice(last - period).find((timeUs) => timeUs + shiftUs > nowUs) as number) + shiftUs;
}

/**
 * The period of the longest prefix that repeats, if that is at least half of the values and a quarter of it has come
 * again. `borders` is the prefix function of Knuth, Morris and Pratt.
 */
function shortestPeriod(values: readonly number[]): number | null {
  const borders = new Int32Array(values.length);
  let period: number | null = null;
  for (let index = 1; index < values.length; index++) {
    let border = borders[index - 1];
    while (border > 0 && values[index] !== values[border]) border = borders[border - 1];
    borders[index] = values[index] === values[border] ? border + 1 : 0;
    const length = index + 1;
    if (2 * length >= values.length && 4 * borders[index] >= length) period = length - borders[index];
  }
  return period;
}

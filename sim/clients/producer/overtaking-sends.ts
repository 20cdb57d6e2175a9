import type { Random } from "../../kernel/random.ts";
import { MS } from "../../kernel/time.ts";
import type { NodeQueue, PartitionQueue, ProducerBatch } from "./partition-queue.ts";

/** After a throttle, the waiting requests go when a timer fires, which is up to this much later. */
const THROTTLE_TIMER_US = 3 * MS;

/** In kafkajs, sends that do not await each other can change places while they wait for a broker. */
export class OvertakingSends {
  private readonly waits = new Map<NodeQueue, "connection" | "throttle">();

  constructor(private readonly random: Random) {}

  /** The node has sends that cannot go yet. */
  held(node: NodeQueue): void {
    const { channel } = node;
    if (channel?.state !== "ready") this.waits.set(node, "connection");
    else if (channel.throttledUntilUs > 0) this.waits.set(node, "throttle");
  }

  /** The node's sends are about to go. */
  released(node: NodeQueue, nowUs: number): void {
    const wait = this.waits.get(node);
    this.waits.delete(node);
    if (wait === "connection") swapLastTwo(node.queues);
    if (wait === "throttle") {
      const sinceUs = nowUs - this.random.below(THROTTLE_TIMER_US);
      for (const queue of node.queues) sendNewestFirst(queue, sinceUs);
    }
  }
}

/** They wait on a lock. Waking the next in line costs each one a few microtasks, which the last is spared. */
export function swapLastTwo(queues: Iterable<PartitionQueue>): void {
  const [last, previous] = [...queues]
    .flatMap((queue) => waitingSends(queue).slice(-2))
    .reverse()
    .sort((a, b) => b.createdUs - a.createdUs);
  if (!previous || previous.queue !== last.queue) return;
  reorder(last.queue, (sends) => [...sends.slice(0, -2), ...sends.slice(-2).reverse()]);
}

/** A send that is made between the throttle's end and the timer goes at once. */
function sendNewestFirst(queue: PartitionQueue, sinceUs: number): void {
  reorder(queue, (sends) => [
    ...sends.filter(({ createdUs }) => createdUs >= sinceUs),
    ...sends.filter(({ createdUs }) => createdUs < sinceUs),
  ]);
}

/** The application has not yet called `send()` for a batch that it is still filling. */
function waitingSends({ batches, open }: PartitionQueue): ProducerBatch[] {
  return batches.toArray().filter((batch) => batch !== open || batch.count === batch.capacity);
}

function reorder(queue: PartitionQueue, arrange: (sends: ProducerBatch[]) => ProducerBatch[]): void {
  const sends = waitingSends(queue);
  for (const _ of sends) queue.batches.shift();
  for (const send of arrange(sends).reverse()) queue.batches.unshift(send);
}

import { entryOf } from "../kernel/collections.ts";

export const OFFSETS_TOPIC = "__consumer_offsets";
export const TRANSACTION_TOPIC = "__transaction_state";

export const isInternalTopic = (topic: string): boolean =>
  topic === OFFSETS_TOPIC || topic === TRANSACTION_TOPIC;

/** A partition's name. There is one object for each, so they compare by identity and serve as map keys. */
export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
  /** As the report spells it: `orders-0`. */
  readonly name: string;
  /** Counts from 0 within a cluster. */
  readonly id: number;
  readonly internal: boolean;
}

/** Hands out a cluster's names. It knows no state: a partition named here need not exist anywhere. */
export class Catalog {
  private readonly topics = new Map<string, TopicPartition[]>();
  private readonly brokers = new Map<number, string>();
  private size = 0;

  constructor(readonly prefix: string) {}

  partition(topic: string, partition: number): TopicPartition {
    const known = this.topics.get(topic) ?? [];
    this.topics.set(topic, known);
    while (known.length <= partition) {
      const name = `${this.prefix}${topic}-${known.length}`;
      known.push({
        topic,
        partition: known.length,
        name,
        id: this.size++,
        internal: isInternalTopic(topic),
      });
    }
    return known[partition];
  }

  partitions(topic: string, count: number): TopicPartition[] {
    return Array.from({ length: count }, (_, partition) => this.partition(topic, partition));
  }

  /** A broker's node name, which is also its address. */
  broker(id: number): string {
    // Kept, since a new string would be hashed anew for every look-up.
    return entryOf(this.brokers, id, () => `${this.prefix}broker-${id}`);
  }

  brokerId(name: string): number {
    return Number(name.slice(name.lastIndexOf("-") + 1));
  }
}

import { entryOf } from "../../kernel/collections.ts";
import type { Random } from "../../kernel/random.ts";
import type { MovedKey } from "../../protocol/facts/data.ts";
import { isKeyHash, type KeyHash, keyHash } from "../../protocol/hashes.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { ClientRules } from "../../protocol/versions/index.ts";
import type { KafkaClient } from "../kafka-client.ts";
import type { BulkPartitioner } from "./bulk-partitioner.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";
import { RepeatingTable } from "./repeating-table.ts";
import { type Stickiness, StickyPartitioner } from "./sticky-partitioner.ts";
import { TablePartitioner } from "./table-partitioner.ts";
import type { Keys, RecordSource } from "./workload.ts";

export type PartitionerName = KeyHash | "round-robin" | "random";
type Strategy = Stickiness | "by-key" | "round-robin" | "random" | "one-partition";

/** The `random` strategy repeats a shuffled table of about this length, so that it needs no draw for each record. */
const RANDOM_TABLE_SLOTS = 16_384;

// Producers share the tables that they have in common, since each is as long as the keys or the partitions are many.
const tablesByKeys = new WeakMap<Keys, Map<string, RepeatingTable>>();
const tablesInTurn = new WeakMap<readonly TopicPartition[], RepeatingTable>();

/** The table that deals records out to these partitions in turn. */
export const tableInTurn = (partitions: readonly TopicPartition[]): RepeatingTable =>
  entryOf(tablesInTurn, partitions, () => RepeatingTable.inTurn(partitions.length));

/** How a producer chooses the partition of its records. */
export function strategyOf(
  name: PartitionerName,
  config: ProducerConfig,
  rules: ClientRules,
  hasKeys: boolean,
): Strategy {
  const className = config["partitioner.class"];
  if (className === "round-robin") return rules.roundRobinSkips ? "skipping" : "round-robin";
  // This is librdkafka's own `random`, which keeps to its sticky rule for records without a key.
  const isSticky = config.stickyMs > 0 && !hasKeys;
  if (config.partitioner === "random" && isSticky) return "sticky-time";
  if (name === "round-robin" || name === "random") return name;
  if (className === "uniform-sticky") return "sticky-batch";
  if (hasKeys && !config["partitioner.ignore.keys"]) return "by-key";
  if (config.namesOldDefaultPartitioner) return "sticky-batch";
  if (rules.keylessRecords === "round-robin") return "round-robin";
  if (rules.keylessRecords === "sticky-time") {
    if (!config.partitioner.endsWith("_random")) return "one-partition";
    return isSticky ? "sticky-time" : "random";
  }
  return name === "crc32" ? "sticky-time" : rules.keylessPartitioner;
}

/** Makes the partitioner for each record source, and a new one when the available partitions change. */
export class PartitionerFactory {
  private readonly sticky = new Map<string, StickyPartitioner>();
  private readonly keyTables = new WeakMap<Keys, Map<string, RepeatingTable>>();
  /** The round-robin position of each topic, so that one burst continues where the last one ended. */
  private readonly turns = new Map<string, number>();
  private readonly random: Random;

  constructor(
    private readonly context: ClientContext,
    private readonly name: PartitionerName,
    private readonly config: ProducerConfig,
    private readonly client: KafkaClient,
    private readonly accumulator: RecordAccumulator,
  ) {
    this.random = context.process.random("partitioner");
  }

  /** Returns null while the topic is unknown. `next` is the source's first record that has no partition yet. */
  partitionerFor(
    source: RecordSource,
    next: number,
    previous: BulkPartitioner | null,
  ): BulkPartitioner | null {
    const all = this.client.partitionsOf(source.topic);
    if (all.length === 0) return previous;
    const strategy = strategyOf(this.name, this.config, this.context.rules, source.keys !== null);
    if (strategy === "one-partition") {
      // The missing key is hashed like an empty one.
      const only = [all[keyHash("", isKeyHash(this.name) ? this.name : "java") % all.length]];
      if (previous instanceof TablePartitioner && isSame(previous.partitions, only)) return previous;
      return new TablePartitioner(this.accumulator, new RepeatingTable([0], 1), only);
    }
    if (strategy !== "by-key" && strategy !== "round-robin" && strategy !== "random") {
      return this.stickyPartitioner(source.topic, strategy, all);
    }
    const partitions = strategy === "by-key" ? all : this.client.leaders.ofTopic(source.topic).available(all);
    if (previous instanceof TablePartitioner && isSame(previous.partitions, partitions)) return previous;
    const table =
      source.keys && strategy === "by-key"
        ? this.keyTable(source.keys, source.topic, partitions)
        : strategy === "random"
          ? this.randomTable(partitions.length)
          : this.roundRobinTable(source, next, partitions);
    return new TablePartitioner(this.accumulator, table, partitions);
  }

  /** Deals a source's records out evenly, as a sticky partitioner does over time. */
  evenPartitionerFor(source: RecordSource, next: number): BulkPartitioner {
    const partitions = this.client.partitionsOf(source.topic);
    return new TablePartitioner(this.accumulator, this.roundRobinTable(source, next, partitions), partitions);
  }

  /** Whether this source's records are spread one by one, in turn or at random. */
  dealsOut({ keys }: RecordSource): boolean {
    const strategy = strategyOf(this.name, this.config, this.context.rules, keys !== null);
    return strategy === "round-robin" || strategy === "random";
  }

  private stickyPartitioner(
    topic: string,
    stickiness: Stickiness,
    partitions: readonly TopicPartition[],
  ): BulkPartitioner {
    const { accumulator, client, config, random } = this;
    const partitioner = entryOf(
      this.sticky,
      topic,
      () =>
        new StickyPartitioner(
          accumulator,
          accumulator.follow(topic),
          client.leaders,
          stickiness,
          config,
          random,
        ),
    );
    partitioner.setPartitions(partitions);
    return partitioner;
  }

  private keyTable(keys: Keys, topic: string, partitions: readonly TopicPartition[]): RepeatingTable {
    const tables = this.keyTables.get(keys) ?? new Map<string, RepeatingTable>();
    const old = tables.get(topic);
    if (old?.groupCount === partitions.length) return old;
    const hash = isKeyHash(this.name) ? this.name : "java";
    const hashesOf = () => keys.names.map((key) => keyHash(key, hash));
    const shared = entryOf(tablesByKeys, keys, () => new Map<string, RepeatingTable>());
    const table = entryOf(shared, `${hash} ${partitions.length}`, () => {
      const hashes = hashesOf();
      const groups = keys.table.groups.map((key) => hashes[key] % partitions.length);
      return new RepeatingTable(groups, partitions.length, true);
    });
    this.keyTables.set(keys, tables.set(topic, table));
    if (old) this.reportMovedKeys(keys, hashesOf(), old.groupCount, partitions);
    return table;
  }

  private reportMovedKeys(
    keys: Keys,
    hashes: number[],
    before: number,
    partitions: readonly TopicPartition[],
  ): void {
    const moves = keys.names.flatMap((key, index): MovedKey[] => {
      const from = partitions[hashes[index] % before];
      const to = partitions[hashes[index] % partitions.length];
      return from && from !== to ? [{ key, from, to }] : [];
    });
    this.context.probe.records.keysMoved({ topic: partitions[0].topic, moves });
  }

  private roundRobinTable(
    source: RecordSource,
    next: number,
    partitions: readonly TopicPartition[],
  ): RepeatingTable {
    const count = partitions.length;
    const turn = this.turns.get(source.topic) ?? this.random.below(count);
    this.turns.set(
      source.topic,
      turn + (source.keepsBacklog ? source.dueBy(this.context.process.now) - next : 0),
    );
    return tableInTurn(partitions).shifted(turn + count - (next % count));
  }

  private randomTable(count: number): RepeatingTable {
    const slots = count * Math.max(4, Math.ceil(RANDOM_TABLE_SLOTS / count));
    return new RepeatingTable(
      this.random.shuffled(Array.from({ length: slots }, (_, slot) => slot % count)),
      count,
    );
  }
}

function isSame(a: readonly TopicPartition[], b: readonly TopicPartition[]): boolean {
  return a === b || (a.length === b.length && a.every((tp, index) => tp === b[index]));
}

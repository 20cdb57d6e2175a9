import { sumOf } from "../../kernel/collections.ts";
import type { Random } from "../../kernel/random.ts";
import { NEVER } from "../../kernel/time.ts";
import { keyBytes } from "../../protocol/hashes.ts";
import type { GivenRecord, RecordStream } from "../../protocol/records.ts";
import { Arrivals, SteadyArrivals } from "./arrivals.ts";
import { PoissonArrivals } from "./poisson.ts";
import { RepeatingTable } from "./repeating-table.ts";

interface Weighted {
  name: string;
  weight: number;
}

export interface WorkloadSetup {
  topics: readonly Weighted[];
  /** Of all instances together. */
  rate: number;
  arrivals: "steady" | "poisson";
  instances: number;
  startUs: number;
  stopUs: number;
}

/** Keys used in turn, each as often as its weight. */
export class Keys {
  readonly names: readonly string[];
  readonly table: RepeatingTable;

  constructor(keys: readonly Weighted[]) {
    this.names = keys.map(({ name }) => name);
    this.table = RepeatingTable.weighted(keys.map(({ weight }) => weight));
  }

  at(index: number): string {
    return this.names[this.table.groupAt(index)];
  }

  meanBytes(): number {
    const sizes = this.names.map((name) => keyBytes(name).length);
    return Math.round(sumOf(this.table.groups, (key) => sizes[key]) / this.table.groups.length);
  }
}

/** A numbered sequence of records that an application wants to send to one topic. */
export interface RecordSource {
  readonly topic: string;
  readonly keys: Keys | null;
  /** Whether records that fall due while `send()` blocks are still sent afterwards. */
  readonly keepsBacklog: boolean;
  /** The scenario spells out its keys and values. */
  readonly isGiven?: boolean;
  /** As `RecordStream.value`. Without this, the records are generated. */
  valueAt?(index: number): string | null | undefined;
  /** For a mirror, this is the record that the source's record 0 is a copy of. */
  readonly origin?: { stream: RecordStream; first: number };
  /** Its records are copies, with the timestamps of their originals. */
  readonly keepsTimestamps?: boolean;
  /** The index after the last record that is due at `timeUs`. */
  dueBy(timeUs: number): number;
  /** Returns the time at which a record is due, or NEVER past the last record. */
  timeOf(index: number): number;
}

class TopicShare implements RecordSource {
  readonly keepsBacklog = false;

  constructor(
    readonly topic: string,
    readonly keys: Keys | null,
    private readonly arrivals: Arrivals,
    /** Null when there is only one topic. */
    private readonly topics: RepeatingTable | null,
    private readonly group: number,
  ) {}

  dueBy(timeUs: number): number {
    const due = this.arrivals.dueBy(timeUs);
    return this.topics === null ? due : this.topics.countBefore(this.group, due);
  }

  timeOf(index: number): number {
    return this.arrivals.timeOf(
      this.topics === null || index === NEVER ? index : this.topics.nth(this.group, index),
    );
  }
}

/**
 * The records that one instance of a producing application wants to send. The workload continues across restarts of
 * the process.
 */
export class Workload {
  readonly sources: readonly RecordSource[];
  private readonly arrivals: Arrivals;
  private readonly instances: number;
  private rates: { rate: number }[];
  private burstRecords: number;

  constructor(
    setup: WorkloadSetup,
    private readonly keys: Keys | null,
    instance: number,
    randomFor: (page: number) => Random,
  ) {
    const { topics, instances } = setup;
    const rate = setup.rate / instances;
    // Steady instances take turns, so that together they are steady too.
    const pattern =
      setup.arrivals === "poisson"
        ? new PoissonArrivals(rate, randomFor)
        : new SteadyArrivals(instance / instances);
    const table = topics.length > 1 ? RepeatingTable.weighted(topics.map(({ weight }) => weight)) : null;
    // Each instance starts at another key and topic, or all of them would write to one partition at a time.
    const startOf = (slots = 1) => Math.floor((slots * instance) / instances);
    const firstKey = startOf(keys?.table.groups.length);
    const first = firstKey * (table?.groups.length ?? 1) + startOf(table?.groups.length);
    this.instances = instances;
    this.burstRecords = firstKey;
    this.rates = [{ rate }];
    this.arrivals = new Arrivals(pattern, rate, setup.startUs, setup.stopUs, first);
    this.sources = topics.map(
      ({ name }, group) => new TopicShare(name, this.keys, this.arrivals, table, group),
    );
  }

  /** The rate is that of all instances. It applies until the returned function is called, or a later one replaces it. */
  setRate(nowUs: number, rate: number): (nowUs: number) => void {
    const own = { rate: rate / this.instances };
    this.rates.push(own);
    this.arrivals.setRate(nowUs, own.rate);
    return (endUs) => {
      this.rates = this.rates.filter((other) => other !== own);
      this.arrivals.setRate(endUs, this.rates[this.rates.length - 1].rate);
    };
  }

  /** Returns records that are all due at once. If no keys are given, they take the workload's keys in turn. */
  burst(nowUs: number, topic: string, count: number, keys: readonly string[] | null): RecordSource {
    const first = keys ? 0 : this.burstRecords;
    if (!keys) this.burstRecords += count;
    return {
      topic,
      keys: keys ? new Keys(keys.map((name) => ({ name, weight: 1 }))) : this.keys,
      keepsBacklog: true,
      dueBy: (timeUs) => (timeUs < nowUs ? first : first + count),
      timeOf: (index) => (index < first + count ? nowUs : NEVER),
    };
  }
}

/** Either all of a source's records have keys or none has, so a mixture makes several sources, in order. */
export function sourcesOf(records: readonly GivenRecord[], topic: string, nowUs: number): RecordSource[] {
  const runs: GivenRecord[][] = [];
  for (const [index, record] of records.entries()) {
    if (index === 0 || (record.key === null) !== (records[index - 1].key === null)) runs.push([]);
    runs[runs.length - 1].push(record);
  }
  return runs.map((run) => ({
    topic,
    keys: run[0].key === null ? null : new Keys(run.map(({ key }) => ({ name: key ?? "", weight: 1 }))),
    keepsBacklog: true,
    isGiven: true,
    valueAt: (index) => run[index].value,
    dueBy: (timeUs) => (timeUs < nowUs ? 0 : run.length),
    timeOf: (index) => (index < run.length ? nowUs : NEVER),
  }));
}

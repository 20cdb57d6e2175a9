import type { Clock } from "../../kernel/clock.ts";
import { entryOf, sumOf } from "../../kernel/collections.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { MetersView } from "../../protocol/facts/meters.ts";
import { canaryMetrics, type MetricName, metricDefinitions, metricNames } from "../../protocol/metrics.ts";
import type { MetricSummary } from "../../report/report.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import type { ProcessState } from "../../world/supervisor.ts";
import type { ReplicaCounts } from "../view/hosted-partitions.ts";
import { type FullLinkPeriod, LinkWatch } from "./links.ts";
import { type BrokerReading, brokerReaders } from "./readings.ts";

/** `values[i]` covers the step that ends at `(i + 1) * stepMs`. NaN means that there was nothing to measure. */
export interface MetricSeries {
  name: MetricName;
  /** Null for the whole cluster. */
  of: { label: "broker" | "topic" | "group"; name: string } | null;
  stepMs: number;
  values: number[];
}

/** The cluster-wide values. For a rate, the value is the count since the start of the run. */
type ClusterReading = Partial<Record<MetricName, number>>;

export interface MetricSources {
  cluster(): ClusterReading;
  replicas(broker: string): ReplicaCounts;
  lag(group: string): number;
}

const MAX_SAMPLES = 3_600;
/** The most values that all series may have together. */
const MAX_VALUES = 2_000_000;
/** The seconds that are played before a skipped stretch hold a whole sample of this length. */
const LONGEST_PLAYED_STEP_US = SECOND;
const TOPIC_METRICS = ["MessagesInPerSec", "BytesInPerSec", "BytesOutPerSec"] as const;
const noAmounts = () => [0, 0, 0];
const READERS = Object.values(brokerReaders);
const READER_NAMES = Object.keys(brokerReaders) as MetricName[];

/**
 * The sampling step follows from the scenario alone, so that the page and the command line report the same
 * figures.
 */
function stepUsOf({ clusters, durationUs }: Plan): number {
  if (durationUs < 10 * SECOND) return 100 * MS;
  const series = sumOf(
    clusters,
    ({ brokers, topics, groups }) =>
      (brokers.length + 1) * READERS.length + 3 * topics.length + groups.length,
  );
  return SECOND * Math.ceil(durationUs / SECOND / Math.max(10, Math.min(MAX_SAMPLES, MAX_VALUES / series)));
}

/** A broker process, and the values of its counters in the last sample. */
class Source {
  endedUs: number | null = null;
  pausedUs = 0;
  pausedSinceUs: number | null = null;
  /** Two for each of READERS: its `read`, and its `per`. */
  readonly counters = new Float64Array(2 * READERS.length);
  /** By topic, the counts of TOPIC_METRICS. */
  readonly topics = new Map<string, number[]>();

  constructor(readonly view: MetersView) {}
}

/** The broker metrics of one broker, or of the whole cluster, in the order of READERS. */
class Row {
  /** An amount is NaN until some process has added to it in this sample. */
  private readonly amounts = new Float64Array(READERS.length).fill(Number.NaN);
  private readonly pers = new Float64Array(READERS.length);

  constructor(private readonly series: readonly MetricSeries[]) {}

  add(index: number, amount: number, per: number): void {
    const { amounts } = this;
    if (Number.isNaN(amounts[index])) amounts[index] = amount;
    else
      amounts[index] =
        READERS[index].kind === "highest" ? Math.max(amounts[index], amount) : amounts[index] + amount;
    this.pers[index] += per;
  }

  close(seconds: number): void {
    const { amounts, pers } = this;
    for (let index = 0; index < READERS.length; index++) {
      const { kind } = READERS[index];
      const divisor = kind === "rate" ? seconds : kind === "mean" ? pers[index] || Number.NaN : 1;
      // A thread's busy time is charged when its job starts, so an idle share can dip below 0.
      this.series[index].values.push(Math.max(0, amounts[index]) / divisor);
    }
    amounts.fill(Number.NaN);
    pers.fill(0);
  }
}

/**
 * Samples the counters while the clock is stopped between two slices of the run. It sets no timer, so it
 * cannot change a run.
 */
export class MetricSampler {
  readonly series: MetricSeries[] = [];
  readonly fullLinkPeriods: FullLinkPeriod[] = [];
  readonly stepUs: number;
  /** The watches are kept by broker name, since a link outlives the broker's processes. */
  private readonly links = new Map<string, LinkWatch[]>();
  private taken = 0;
  /** The samples that cover some of a skipped stretch. */
  private readonly estimated = new Set<number>();
  private readonly bySubject = new Map<string, Map<MetricName, MetricSeries>>();
  private sources: Source[] = [];
  private readonly rows = new Map<string | null, Row>();
  private readonly topicSeries = new Map<string, MetricSeries[]>();
  private readonly groupSeries = new Map<string, MetricSeries>();
  private lastCluster: ClusterReading = {};

  constructor(
    private readonly plan: Plan,
    private readonly clock: Clock,
    private readonly read: MetricSources,
  ) {
    this.stepUs = stepUsOf(plan);
    for (const name of metricNames) if (plan.canary || !(name in canaryMetrics)) this.seriesOf(null, name);
  }

  get nextUs(): number {
    return (this.taken + 1) * this.stepUs;
  }

  attach(view: MetersView): void {
    const { node, link } = view;
    this.sources.push(new Source(view));
    entryOf(this.links, node, () =>
      (["egress", "ingress"] as const).map(
        (way) => new LinkWatch(node, way, link[way], this.fullLinkPeriods),
      ),
    );
  }

  processChanged(node: string, state: ProcessState, isUp: boolean): void {
    const { now } = this.clock;
    const source = this.sources.findLast((each) => each.view.node === node);
    if (!source || source.endedUs !== null) return;
    source.pausedUs += now - (source.pausedSinceUs ?? now);
    source.pausedSinceUs = state === "paused" ? now : null;
    if (!isUp) source.endedUs = now;
  }

  sample(): void {
    this.sampleBrokers();
    for (const both of this.links.values()) for (const link of both) link.sample(this.nextUs, this.stepUs);
    const seconds = this.stepUs / SECOND;
    const cluster = this.read.cluster();
    for (const [name, value] of Object.entries(cluster) as [MetricName, number][]) {
      const isRate = metricDefinitions[name].unit === "per second";
      this.put(name, isRate ? (value - (this.lastCluster[name] ?? 0)) / seconds : value);
    }
    this.lastCluster = cluster;
    let total = 0;
    for (const { name } of this.plan.clusters.flatMap((each) => each.groups)) {
      const lag = this.read.lag(name);
      entryOf(this.groupSeries, name, () =>
        this.seriesOf({ label: "group", name }, "ConsumerLag"),
      ).values.push(lag);
      total += lag;
    }
    this.put("ConsumerLag", total);
    if (this.clock.isSkippingAhead && this.stepUs <= LONGEST_PLAYED_STEP_US)
      this.estimated.add(this.taken).add(this.taken + 1);
    this.taken++;
    for (const { values, of } of this.series) {
      if (values.length < this.taken) values.push(of?.label === "topic" ? 0 : Number.NaN);
    }
  }

  skip(): void {
    this.taken++;
  }

  /** The samples taken after `fromMs` and up to `toMs`. `subject` is a label and a name: "group billing". */
  between(subject: string, name: MetricName, fromMs: number, toMs: number): number[] {
    const indexOf = (ms: number) => Math.max(0, Math.round((ms * MS) / this.stepUs));
    const values = this.bySubject.get(subject)?.get(name)?.values ?? [];
    return values.slice(indexOf(fromMs), indexOf(toMs)).map((value) => value || 0);
  }

  summaries(): Record<string, MetricSummary> {
    const totals = this.series.filter(({ of }) => of === null);
    // A stretch's rates and times are right on average only, and its edges move records from one sample to the next.
    const played = (name: MetricName, values: number[]) =>
      metricDefinitions[name].unit === "count"
        ? values
        : values.filter((_, index) => !this.estimated.has(index));
    return Object.fromEntries(
      totals.map(({ name, values }) => [name, summarize(values, played(name, values))]),
    );
  }

  private sampleBrokers(): void {
    const topics = new Map<string, number[]>();
    const total = this.rowOf(null);
    for (const source of this.sources) {
      const reading = this.readingOf(source, topics);
      const own = this.rowOf(source.view.node);
      const { counters } = source;
      for (let index = 0; index < READERS.length; index++) {
        const { kind, read, per } = READERS[index];
        const isGauge = kind === "gauge" || kind === "highest";
        // A process that has ended still contributes its last counts, but no gauges.
        if (isGauge && source.endedUs !== null) continue;
        const amount = read(reading) - counters[2 * index];
        const divisor = per ? per(reading) - counters[2 * index + 1] : 0;
        if (!isGauge) counters[2 * index] += amount;
        counters[2 * index + 1] += divisor;
        own.add(index, amount, divisor);
        total.add(index, amount, divisor);
      }
    }
    this.sources = this.sources.filter((source) => source.endedUs === null);
    const seconds = this.stepUs / SECOND;
    for (const row of this.rows.values()) row.close(seconds);
    for (const [topic, amounts] of topics) {
      const series = entryOf(this.topicSeries, topic, () =>
        TOPIC_METRICS.map((name) => this.seriesOf({ label: "topic", name: topic }, name)),
      );
      for (let index = 0; index < series.length; index++) series[index].values.push(amounts[index] / seconds);
    }
  }

  /** Also adds to `topics` what each has seen since the last sample. */
  private readingOf(source: Source, topics: Map<string, number[]>): BrokerReading {
    const { node, server, traffic, directories, disk } = source.view;
    const nowUs = source.endedUs ?? this.clock.now;
    server.countSkippedPolls();
    const totals = { messagesIn: 0, bytesIn: 0, bytesOut: 0, replicationBytesIn: 0, replicationBytesOut: 0 };
    for (const [topic, current] of traffic.topics) {
      totals.messagesIn += current.messagesIn;
      totals.bytesIn += current.bytesIn;
      totals.bytesOut += current.bytesOut;
      totals.replicationBytesIn += current.replicationBytesIn;
      totals.replicationBytesOut += current.replicationBytesOut;
      if (current.bytesIn + current.bytesOut === 0) continue;
      const before = entryOf(source.topics, topic, noAmounts);
      const amounts = entryOf(topics, topic, noAmounts);
      const counts = [current.messagesIn, current.bytesIn, current.bytesOut];
      for (let index = 0; index < counts.length; index++) amounts[index] += counts[index] - before[index];
      source.topics.set(topic, counts);
    }
    return {
      server,
      traffic,
      directories,
      totals,
      replicas: this.read.replicas(node),
      threadTime: server.threadTime(nowUs),
      pausedUs: source.pausedUs + nowUs - (source.pausedSinceUs ?? nowUs),
      syncUs: disk.sync() - this.clock.now,
    };
  }

  private rowOf(broker: string | null): Row {
    return entryOf(this.rows, broker, () => {
      const of = broker === null ? null : ({ label: "broker", name: broker } as const);
      return new Row(READER_NAMES.map((name) => this.seriesOf(of, name)));
    });
  }

  private put(name: MetricName, value: number): void {
    this.seriesOf(null, name).values.push(value);
  }

  private seriesOf(of: MetricSeries["of"], name: MetricName): MetricSeries {
    const byName = entryOf(
      this.bySubject,
      of ? `${of.label} ${of.name}` : "",
      () => new Map<MetricName, MetricSeries>(),
    );
    return entryOf(byName, name, () => {
      const values = new Array<number>(this.taken).fill(of?.label === "topic" ? 0 : Number.NaN);
      return this.series[this.series.push({ name, of, stepMs: this.stepUs / MS, values }) - 1];
    });
  }
}

/** Six digits are more than the model can vouch for, and keep the report short. */
export function rounded(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(6));
}

function summarize(values: readonly number[], played: readonly number[]): MetricSummary {
  const known = values.filter((value) => !Number.isNaN(value));
  if (known.length === 0) return { min: 0, max: 0, mean: 0, last: 0 };
  const mean = sumOf(known, (value) => value) / known.length;
  const last = known[known.length - 1];
  const extremes = [...played.filter((value) => !Number.isNaN(value)), last];
  if (played.length < values.length) extremes.push(mean);
  return {
    min: rounded(Math.min(...extremes)),
    max: rounded(Math.max(...extremes)),
    mean: rounded(mean),
    last: rounded(last),
  };
}

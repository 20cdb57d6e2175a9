// A time that is played request by request and measured, to see whether the run is steady and what it is like.

import type { Broker } from "../../broker/broker.ts";
import type { ConsumerApplication } from "../../clients/consumer/application.ts";
import { sumOf } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import type { LogDirectory } from "../../log/directory.ts";
import type { ProducerCounters } from "../../observe/audit/records/stream-audit.ts";
import type { Histogram } from "../../observe/metrics/histogram.ts";
import type { RecordStream } from "../../protocol/records.ts";
import type { Participants } from "./participants.ts";
import { SendRhythm } from "./send-rhythm.ts";

/** A counter, as it stood at the start, the middle and the end of the window. */
export class Growth {
  private readonly values: number[] = [];

  constructor(readonly read: () => number) {}

  mark(): void {
    this.values.push(this.read());
  }

  /** Since the window began. */
  get soFar(): number {
    return this.read() - this.values[0];
  }

  get halves(): [number, number] {
    const [start, middle, end] = this.values;
    return [middle - start, end - middle];
  }

  get total(): number {
    return this.values[2] - this.values[0];
  }
}

/** The same for a histogram. */
export class Latencies {
  private readonly values: Float64Array[] = [];

  constructor(readonly histogram: Histogram) {}

  mark(): void {
    this.values.push(this.histogram.buckets());
  }

  /** The records in each bucket, between two of the three marks. */
  between(from: number, to: number): Float64Array {
    const counts = this.values[to].map((count, bucket) =>
      Math.max(0, count - (this.values[from][bucket] ?? 0)),
    );
    // The slowest record is at least half a record in its bucket. Beyond it there are only rounding errors.
    return counts.subarray(0, counts.findLastIndex((count) => count > 0.25) + 1);
  }
}

/** A counter that grows with each request, and so has to be estimated where requests are left out. */
export interface RequestCounter {
  growth: Growth;
  get(): number;
  set(value: number): void;
}

export interface ClientMeasures {
  name: string;
  topics: readonly string[];
  records: Growth;
  latencies: Latencies;
}

export interface ProducerMeasures extends ClientMeasures {
  hasRandomArrivals: boolean;
  batches: Growth;
  bytes: Growth;
  /** Retries, failures, refusals, and records that were never offered. */
  mishaps: Growth;
  counters: RequestCounter[];
}

export class Window {
  readonly timeUs: Growth;
  readonly timers: Growth;
  readonly producers: ProducerMeasures[];
  readonly groups: ClientMeasures[];
  readonly streams = new Map<RecordStream, { records: Growth; bytes: Growth; batches: Growth }>();
  readonly consumers = new Map<ConsumerApplication, { records: Growth; commits: Growth; lateUs: Growth }>();
  /** For each broker, its requests of each kind. */
  readonly requests: Growth[] = [];
  readonly produceRequests: Growth;
  /** By broker id: its Produce requests, and the time for which they held their connections. */
  readonly produced = new Map<number, { requests: Growth; timeUs: Growth }>();
  /** The busy time of each link, disk and pool of threads. */
  readonly busyUs: Growth[] = [];
  readonly directories: { directory: LogDirectory; written: Growth }[] = [];
  readonly counters: RequestCounter[] = [];
  /** How often a producer's sender found a connection full. */
  readonly fullConnections: Map<object, Growth>;
  readonly rhythms: SendRhythm[];
  private readonly marked: { mark(): void }[] = [];

  constructor(readonly participants: Participants) {
    const { world, observer, brokers, producers, consumers } = participants;
    const [plan] = observer.clusterView.plan.clusters;
    this.timeUs = this.track(() => world.clock.now);
    this.timers = this.track(() => world.clock.sequence);
    this.produceRequests = this.track(() =>
      sumOf(brokers.values(), ({ server }) => server.requests.Produce.count),
    );
    this.producers = plan.producers.map(({ name, topics, arrivals }) => ({
      name,
      hasRandomArrivals: arrivals === "poisson",
      topics: topics.map((topic) => topic.name),
      ...this.measureProducer(observer.records.countersOf(name)),
    }));
    this.groups = plan.groups
      .filter(({ name }) => consumers.some(({ consumer }) => consumer.setup.group === name))
      .map(({ name, topics }) => ({
        name,
        topics,
        ...this.measureLatencies(observer.groups.endToEnd(name)),
      }));
    this.fullConnections = new Map(producers.map((each) => [each, this.track(() => each.fullConnections)]));
    for (const audit of observer.records.streamAudits.values()) {
      const [records, bytes, batches] = (["resolved", "ackedBytes", "ackedBatches"] as const).map((field) =>
        this.track(() => audit[field]),
      );
      this.streams.set(audit.stream, { records, bytes, batches });
    }
    for (const application of consumers) {
      const { states, committer } = application.consumer;
      const records = this.track(() => sumOf(states.values(), ({ position }) => position));
      const commits = this.track(() => committer.autoCommits);
      this.consumers.set(application, { records, commits, lateUs: this.track(() => committer.lateUs) });
      this.busyUs.push(this.track(() => records.read() * application.processingTimeUs));
    }
    this.rhythms = producers.map((producer) => new SendRhythm(producer));
    this.measureServers();
    this.mark();
  }

  /** Call this in the middle of the window, and at its end. */
  mark(): void {
    this.countSkippedPolls();
    for (const each of this.marked) each.mark();
  }

  close(): void {
    for (const rhythm of this.rhythms) rhythm.stopListening();
  }

  countSkippedPolls(): void {
    for (const { server } of this.participants.brokers.values()) server.countSkippedPolls();
  }

  private measureProducer(counters: ProducerCounters) {
    const { batches, errors } = counters;
    const unsent = () => counters.failed + counters.rejected + counters.notOffered + counters.refused;
    return {
      ...this.measureLatencies(counters.latency),
      batches: this.track(() => batches.count),
      bytes: this.track(() => batches.bytes),
      mishaps: this.track(() => unsent() + sumOf(errors.values(), (count) => count)),
      counters: [this.counter(batches, "count"), this.counter(batches, "plainBytes")],
    };
  }

  private measureLatencies(histogram: Histogram) {
    const latencies = new Latencies(histogram);
    this.marked.push(latencies);
    return { latencies, records: this.track(() => histogram.count) };
  }

  private measureServers(): void {
    const { world, brokers } = this.participants;
    const { counters, busyUs } = this;
    for (const { egress, ingress, disks } of world.hosts.values()) {
      for (const nic of [egress, ingress]) {
        counters.push(this.counter(nic, "bytes"));
        busyUs.push(this.track(() => nic.bytes * nic.usPerByte));
      }
      for (const disk of disks)
        busyUs.push(this.track(() => (disk.writtenBytes * SECOND) / disk.profile.bytesPerSecond));
    }
    for (const broker of brokers.values()) {
      const { id, server, config, logs } = broker;
      for (const directory of logs.directories)
        this.directories.push({ directory, written: this.track(() => directory.disk.writtenBytes) });
      const { ioThreads, networkThreads, requests } = server;
      counters.push(this.counter(server, "handlerUs"), this.counter(ioThreads, "busyUs"));
      busyUs.push(this.track(() => ioThreads.busyUs / config["num.io.threads"]));
      for (const thread of networkThreads) {
        counters.push(this.counter(thread, "busyUs"));
        busyUs.push(this.track(() => thread.busyUs));
      }
      const { Produce } = requests;
      this.produced.set(id, {
        requests: this.track(() => Produce.count),
        timeUs: this.track(() => Produce.queueUs + Produce.localUs + Produce.remoteUs + Produce.sendUs),
      });
      for (const meter of Object.values(requests)) {
        // These fetches carry only commits, which are played, and which a window has too few of to estimate.
        if (meter === requests.FetchFollower && !replicatesRecords(broker)) continue;
        for (const field of ["count", "queueUs", "localUs", "sendUs"] as const)
          counters.push(this.counter(meter, field));
        // An idle poll waits for a large part of a window, so the ones that are under way at its ends count too.
        const waitedUs = () =>
          sumOf(server.connections, (each) => (each.meter === meter ? each.waitedUs : 0));
        counters.push(this.counter(meter, "remoteUs", waitedUs));
        this.requests.push(this.track(() => meter.count));
      }
    }
  }

  private counter<Field extends string>(
    owner: Record<Field, number>,
    field: Field,
    uncounted = () => 0,
  ): RequestCounter {
    return {
      growth: this.track(() => owner[field] + uncounted()),
      get: () => owner[field],
      set(value) {
        owner[field] = value;
      },
    };
  }

  private track(read: () => number): Growth {
    const growth = new Growth(read);
    this.marked.push(growth);
    return growth;
  }
}

export const replicatesRecords = ({ replicas }: Broker): boolean =>
  [...replicas.partitionsWithRecords()].some(
    ({ tp, isLeader, state }) => isLeader && !tp.internal && state.isr.length > 1,
  );

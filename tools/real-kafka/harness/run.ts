// One real run, from an empty directory to the data that its summary needs.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Assignments, RealCluster, testbedFor } from "./cluster.ts";
import { releaseDisks } from "./disks.ts";
import type { Installations } from "./installation.ts";
import { MetadataStore, OFFSETS_TOPIC, splitPartition, TRANSACTION_TOPIC } from "./metadata-store.ts";
import { PAYLOAD_FILE, payload } from "./payload.ts";
import { type ReplicaLog, RUN_DATA_FILE, type RunData, type StoredTransactionState } from "./run-data.ts";
import { type RealScenario, strikesDisks } from "./scenario.ts";
import type { Testbed } from "./testbed.ts";
import { Timeline } from "./timeline.ts";

const BRING_UP_LIMIT_MS = 90_000;
const FINAL_QUERIES_LIMIT_MS = 4000;

const WHOLE_TREE = { recursive: true, force: true, maxRetries: 5 };

const PAYLOAD = payload();

const openTestbeds = new Set<Testbed>();
process.on("exit", () => {
  for (const testbed of openTestbeds) {
    testbed.tearDown();
    releaseDisks(testbed.path("data"));
    rmSync(testbed.path("data"), WHOLE_TREE);
  }
});

export class RealRun {
  private readonly began = Date.now();
  private readonly testbed: Testbed;

  constructor(scenario: RealScenario, installations: Installations, directory: string) {
    if (strikesDisks(scenario)) releaseDisks(directory);
    rmSync(directory, { recursive: true, force: true });
    mkdirSync(join(directory, "data"), { recursive: true });
    writeFileSync(join(directory, "data", PAYLOAD_FILE), PAYLOAD);
    this.testbed = testbedFor(scenario, installations, directory);
  }

  /** Calls `onReady` once the cluster is up, with where Kafka placed the topics. Returns the steps that came late. A run with any leaves no data. */
  async record(placed: Assignments, onReady: (placed: Assignments) => void): Promise<string[]> {
    const { testbed } = this;
    openTestbeds.add(testbed);
    const deadline = setTimeout(() => testbed.tearDown(), BRING_UP_LIMIT_MS);
    try {
      await testbed.network.create();
      const cluster = new RealCluster(testbed);
      await cluster.bringUp(placed);
      clearTimeout(deadline);
      const store = await cluster.store();
      const topics = [...testbed.scenario.cluster.topics.map(({ name }) => name), OFFSETS_TOPIC];
      onReady(Object.fromEntries(topics.map((name) => [name, store.assignment(name)])));
      testbed.prioritise();
      await cluster.settle();
      testbed.startClock();
      await new Timeline(cluster).play();
      const late = testbed.notes.filter(({ type }) => type === "late").map(({ node }) => node);
      if (late.length === 0)
        writeFileSync(testbed.path(RUN_DATA_FILE), JSON.stringify(await this.collect(cluster)));
      return late;
    } finally {
      clearTimeout(deadline);
      await tearDownInBackground(testbed);
    }
  }

  private async collect(cluster: RealCluster): Promise<RunData> {
    const { testbed, brokers, clientStarts } = cluster;
    const end = Date.now();
    cluster.mirror?.worker.pause();
    const copies = await cluster.mirror?.copies(cluster.observer);
    const store = await cluster.storeEntries();
    const topics = testbed.scenario.cluster.topics.map(({ name }) => name);
    const partitionsOf = (...names: string[]) =>
      [...new MetadataStore(store).partitions].filter(([name]) => names.includes(splitPartition(name).topic));
    const partitions = partitionsOf(...topics);
    const led = partitions.filter(([, { leader }]) => leader !== null).map(([name]) => splitPartition(name));
    const ask = (request: { do: string } & Record<string, unknown>) =>
      cluster.administer<Record<string, number>>(request, FINAL_QUERIES_LIMIT_MS).catch(() => null);
    const [highWatermarks, lastStableOffsets, committed] = await Promise.all([
      ask({ do: "high-watermarks", partitions: led }),
      ask({ do: "last-stable-offsets", partitions: led }),
      Promise.all(
        testbed.scenario.cluster.groups.map(async ({ name }) => [
          name,
          await ask({ do: "committed", group: name }),
        ]),
      ),
    ]);
    const running = [...brokers.values()].filter((server) => server.running).map(({ name }) => name);
    for (const server of brokers.values()) server.pause();
    const logs: RunData["logs"] = {};
    for (const [name, { replicas }] of partitions) {
      logs[name] = {};
      for (const id of replicas) {
        const directory = brokers.get(id)?.disks.find(name);
        logs[name][id] = await cluster.observer.ask<ReplicaLog>({ do: "partition-log", directory });
      }
    }
    const transactionStates = await Promise.all(
      partitionsOf(TRANSACTION_TOPIC).map(([name, { leader, replicas }]) => {
        const directory = brokers.get(leader ?? replicas[0])?.disks.find(name);
        return cluster.observer.ask<StoredTransactionState[]>({ do: "transaction-states", directory });
      }),
    );
    return {
      booted: Date.now() - Number(process.hrtime.bigint() / 1_000_000n),
      began: this.began,
      zero: testbed.zero,
      latenessMs: testbed.latenessMs,
      end,
      finished: Date.now(),
      notes: testbed.notes,
      store,
      running,
      logs,
      copies,
      highWatermarks: highWatermarks ?? {},
      lastStableOffsets: lastStableOffsets ?? {},
      transactionStates: transactionStates.flat(),
      committed: Object.fromEntries(committed),
      clientStarts,
    };
  }
}

/** This takes a second or two, for which another run's faults cannot wait. */
async function tearDownInBackground(testbed: Testbed): Promise<void> {
  testbed.killProcesses();
  await testbed.network.destroyInBackground();
  if (strikesDisks(testbed.scenario)) releaseDisks(testbed.path("data"));
  await rm(testbed.path("data"), WHOLE_TREE);
  openTestbeds.delete(testbed);
}

// What a scenario's hosts are like, and the rare shapes of a wild one.

import type { Scope } from "../../sim/protocol/settings/index.ts";
import { chaosFaults } from "../../sim/scenario/schema/scenario.ts";
import { machines } from "../../sim/world/machines.ts";
import type { Chooser } from "./chooser.ts";
import type { Config, DraftCluster } from "./draft.ts";
import { randomGc } from "./layouts.ts";
import { noBackoffs } from "./settings.ts";

const MANY_BROKERS = 14;

export function randomMachine({ pick, some }: Chooser, isWild: boolean) {
  const times = isWild ? [0, "100ms", "8s"] : [0, "3s"];
  const thread = () =>
    some({ time: ["1us", isWild ? "200ms" : "3ms"], throughput: [isWild ? "10KB/s" : "10MB/s"] });
  return some({
    profile: [pick(...Object.keys(machines))],
    controllerStartup: times,
    zookeeperStartup: times,
    clientStartup: times,
    consumerSetup: times,
    teardown: [0, isWild ? "5s" : "500ms"],
    networkThread: [thread()],
    ioThread: [thread()],
    handoverFactor: [0.01, isWild ? 100 : 4],
  });
}

/** Extreme values for a wild scenario's network, disks and processes. */
export function extremes(choose: Chooser) {
  const { integer, pick, some, oneIn } = choose;
  return {
    ...oneIn(4, () => ({
      network: some({
        latency: [0, 0, "1us", "100ms", "700ms"],
        jitter: [0, 0, "50ms"],
        loss: [0, 0, 0.05, 0.6],
        bandwidth: ["2KB/s", "1000Gbit/s"],
        crossRackLatency: [0, "100ms"],
      }),
    })),
    ...oneIn(4, () => ({
      disk: some({
        latency: [0, "300ms"],
        throughput: ["1KB/s", "1000GB/s"],
        writeback: [0, "2s"],
        pageCache: [0, "1KB"],
        capacity: [0, "3KB", "30KB", "1GB"],
      }),
    })),
    ...oneIn(3, () => ({ startup: pick(0, "100ms") })),
    ...oneIn(12, () => ({ gc: randomGc(choose) })),
    ...oneIn(25, () => ({ canary: pick(true, { rate: 0.5 }, { rate: 0.5 }, { rate: 1, within: "1ms" }) })),
    ...oneIn(12, () => ({
      chaos: {
        faults: chaosFaults,
        count: integer(0, 6),
        targets: pick("all", "brokers"),
        ...some({ between: [[0, "5s"]], for: ["1s", ["1ms", "8s"]] }),
      },
    })),
  };
}

/** Nothing waits for anything, so only the model's own costs keep a retry from spinning. */
export function withoutDelays(scenario: DraftCluster) {
  const impatient =
    (scope: Scope) =>
    <Client extends { config: Config }>(client: Client) => ({
      ...client,
      config: { ...client.config, ...noBackoffs(scope, scenario.kafka) },
    });
  return {
    network: { latency: 0, jitter: 0, crossRackLatency: 0, bandwidth: "1000Gbit/s" },
    disk: { latency: 0 },
    startup: 0,
    brokerConfig: { ...scenario.brokerConfig, ...noBackoffs("broker", scenario.kafka) },
    producers: scenario.producers.map(impatient("producer")),
    groups: scenario.groups.map(impatient("consumer")),
  };
}

/** Enough brokers for the shortcut that skips the fetches of idle followers. */
export function withManyBrokers({ brokers }: DraftCluster) {
  return { brokers: Array.from({ length: MANY_BROKERS }, (_, id) => ({ id, rack: brokers[0].rack })) };
}

/** Long enough for TCP to give up and for Kafka's slowest timers, and idle enough to get there. */
export function longAndIdle({ brokerConfig, producers, groups }: DraftCluster) {
  return {
    duration: 20 * 60_000,
    brokerConfig: { ...brokerConfig, "replica.fetch.wait.max.ms": 9000, "replica.lag.time.max.ms": 30_000 },
    producers: producers.map((producer) => ({ ...producer, rate: 0.05 })),
    groups: groups.map((group) => ({ ...group, config: { ...group.config, "fetch.max.wait.ms": 6000 } })),
  };
}

/** Many commits of many partitions, so that a new coordinator is still loading them when requests arrive. */
export function withManyCommits({ topics, groups }: DraftCluster) {
  const often = { "auto.commit.interval.ms": 100, "heartbeat.interval.ms": 100 };
  return {
    topics: topics.with(0, { ...topics[0], partitions: 40, replicationFactor: 1 }),
    groups: groups.map((group) => ({
      ...group,
      topics: [topics[0].name],
      commit: "auto",
      config: { ...group.config, ...often },
    })),
  };
}

// Transactions and pipelines: added to any cluster, or in a cluster that is set up so that exactly-once must hold.

import { covers, ruleTable } from "../../sim/protocol/versions/index.ts";
import type { Chooser } from "./chooser.ts";
import type { DraftCluster, DraftEntry, TimedEntry } from "./draft.ts";
import { knownTo, producerCombinations } from "./settings.ts";

/** The title of a scenario whose settings are all safe. */
export const EXACTLY_ONCE = "exactly-once";

const FAULTS_BEGIN_MS = 14_000;

/** Returns the cluster with transactional producers and pipelines, whatever its other settings. */
export function withTransactions<Cluster extends DraftCluster>(
  choose: Chooser,
  cluster: Cluster,
  isWild: boolean,
): Cluster {
  const { integer, pick, some, oneIn } = choose;
  const { kafka, topics, producers, groups, brokerConfig } = cluster;
  if (!covers(ruleTable.transactions, kafka)) return cluster;
  const output = `${topics[0].name}-out`;
  // Over a slow link, every attempt at a pipeline's transaction can take longer than 2 s, and so it never gets on.
  const timeout = () => ({ "transaction.timeout.ms": pick(isWild ? 2000 : 8000, 8000, 20_000) });
  return {
    ...cluster,
    brokerConfig: {
      "transaction.state.log.num.partitions": integer(1, 2),
      "transaction.abort.timed.out.transaction.cleanup.interval.ms": pick(1000, 10_000),
      ...brokerConfig,
    },
    topics: [...topics, { ...topics[0], name: output, partitions: integer(1, 3), existing: undefined }],
    producers: producers.map((producer) => ({
      ...producer,
      ...oneIn(2, () => ({
        transaction: some({ every: ["30ms", "700ms", "5s"], abort: [0.3, 1] }),
        config: { ...producer.config, "transactional.id": producer.name, ...timeout() },
      })),
    })),
    groups: groups.map((group) => ({
      ...group,
      config: { ...group.config, ...some({ "isolation.level": ["read_committed"] }) },
      ...pick(
        {},
        {
          writesTo: {
            topic: output,
            ...oneIn(4, () => ({ recordSize: pick(0, 2000) })),
            config: knownTo(kafka, "producer", producerCombinations(choose)),
          },
        },
        {
          commit: undefined,
          writesTo: { topic: output, exactlyOnce: true, config: timeout(), ...some({ every: ["1s"] }) },
        },
      ),
    })),
  };
}

/** One or two exactly-once stages between a producer and a reader, on three replicas, under faults that destroy no data. */
export function exactlyOnceDraft(choose: Chooser): object {
  const { integer, pick, some, several, oneIn } = choose;
  const kafka = pick("3.6", "3.7", "3.8", "3.9", "3.9", "4.0", "4.1", "4.1", "4.2", "4.3");
  const isKRaft = kafka >= "4" || pick(true, false);
  const stages = pick(1, 1, 2);
  const client = () => pick(undefined, undefined, undefined, "java-2.8", "librdkafka");
  const writer = (name?: string) => ({
    "transaction.timeout.ms": pick(3000, 8000),
    ...(name !== "librdkafka" &&
      oneIn(2, () => ({ "request.timeout.ms": 1500, "delivery.timeout.ms": pick(2000, 6000) }))),
    ...some({ "linger.ms": [0, 50] }),
  });
  const reader = (name?: string) => ({
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    "max.poll.interval.ms": pick(8000, 15_000),
    ...(kafka >= "4" && !name && pick(true, false)
      ? { "group.protocol": "consumer" }
      : {
          "session.timeout.ms": 6000,
          "heartbeat.interval.ms": 1000,
          "partition.assignment.strategy": pick("range", "roundrobin", "cooperative-sticky"),
        }),
  });
  const source = client();
  const pipelines = several(stages, stages, (index) => {
    const name = client();
    return {
      name: `g${index}`,
      client: name,
      topics: [`t${index}`],
      consumers: integer(1, 3),
      ...some({ processingTime: ["20ms"] }),
      ...oneIn(5, () => ({ static: true })),
      writesTo: {
        topic: `t${index + 1}`,
        exactlyOnce: true,
        every: pick("50ms", "500ms", "1500ms"),
        config: writer(name),
      },
      config: reader(name),
    };
  });
  const members = pipelines.flatMap(({ name, consumers }) =>
    Array.from({ length: consumers }, (_, id) => `${name}-${id}`),
  );
  return {
    title: EXACTLY_ONCE,
    seed: integer(1, 1e6),
    duration: 200_000,
    kafka,
    ...(isKRaft ? { kraft: { controllers: 1 } } : { zookeeper: { nodes: 1 } }),
    brokers: 3,
    ...oneIn(4, () => ({ network: { latency: "20ms", jitter: "5ms" } })),
    brokerConfig: knownTo(kafka, "broker", {
      "min.insync.replicas": 2,
      "offsets.topic.num.partitions": integer(1, 2),
      "transaction.state.log.num.partitions": integer(1, 2),
      "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
      "group.initial.rebalance.delay.ms": 0,
      "group.consumer.min.session.timeout.ms": 6000,
      "group.consumer.min.heartbeat.interval.ms": 1000,
      "group.consumer.session.timeout.ms": 6000,
      "group.consumer.heartbeat.interval.ms": 1000,
      [isKRaft ? "broker.session.timeout.ms" : "zookeeper.session.timeout.ms"]: 4000,
      "replica.lag.time.max.ms": 4000,
      "request.timeout.ms": pick(3000, 30_000),
    }),
    topics: several(stages + 1, stages + 1, (index) => ({
      name: `t${index}`,
      partitions: integer(1, 3),
      replicationFactor: 3,
    })),
    producers: [
      {
        name: "p",
        client: source,
        topic: "t0",
        rate: pick(2, 5),
        stop: "20s",
        ...some({ keys: [5] }),
        ...pick(
          { config: { acks: "all", "enable.idempotence": true } },
          {
            transaction: { every: pick("300ms", "2s"), abort: pick(0, 0.3) },
            config: { "transactional.id": "p", ...writer(source) },
          },
        ),
      },
    ],
    groups: [...pipelines, { name: "reader", topics: [`t${stages}`], config: reader() }],
    timeline: several(2, 6, () => exactlyOnceFault(choose, members)),
  };
}

function exactlyOnceFault({ integer, pick }: Chooser, members: string[]): TimedEntry {
  const broker = () => `broker-${integer(0, 2)}`;
  const client = () => pick("p", pick(...members), pick(...members), pick(...members));
  const length = { for: pick(1, 300, 2000, 7000, 12_000) };
  const entry = pick<DraftEntry[]>(
    { do: pick("kill", "stop", "pause"), target: pick(broker(), broker(), "brokers"), ...length },
    { do: pick("kill", "stop", "pause", "power-off"), target: client(), ...length },
    { do: pick("kill", "pause"), target: client(), ...length },
    { do: "cut", target: client(), from: pick("all", broker(), broker()), ...length },
    { do: "cut", target: broker(), from: pick("all", "brokers", "clients", "controllers"), ...length },
    {
      do: "slow",
      target: pick(broker(), client()),
      network: pick({ latency: "900ms" }, { loss: 0.2 }),
      ...length,
    },
    pick({ do: "add-consumer", group: "g0" }, { do: "elect" }),
  );
  return { ...entry, at: integer(0, FAULTS_BEGIN_MS) };
}

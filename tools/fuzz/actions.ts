// A random entry of each kind that a timeline can hold. Some will not suit their cluster, and are dropped later.

import type { Chooser } from "./chooser.ts";
import type { DraftCluster, DraftEntry, Verb } from "./draft.ts";
import { randomCommand, randomFault } from "./faults.ts";
import { randomGc } from "./layouts.ts";
import { laterRelease, randomSettings, topicCombinations } from "./settings.ts";

/** Gives one entry, or several that follow one another a few seconds apart. */
type Draw = (choose: Chooser, cluster: DraftCluster, isWild: boolean) => DraftEntry | DraftEntry[];

const nameOf = ({ name }: { name: string }) => name;

function randomPartition({ integer, pick }: Chooser, { topics }: DraftCluster): string {
  const { name, partitions } = pick(...topics);
  return `${name}-${integer(0, partitions - 1)}`;
}

function randomTarget(choose: Chooser, cluster: DraftCluster): string | readonly string[] {
  const { integer, pick } = choose;
  const { brokers, producers, groups, mirrors = [], clusters = [] } = cluster;
  const partition = randomPartition(choose, cluster);
  const broker = () => `broker-${pick(...brokers).id}`;
  return pick(
    broker(),
    [broker(), broker()],
    `leader:${partition}`,
    `leader:${partition}`,
    `${pick("follower", "followers")}:${partition}`,
    "controller",
    pick("rack:a", "clients", "all", "brokers"),
    ...producers.slice(0, 1).map(nameOf),
    ...producers.flatMap(({ name, instances = 1 }) => (instances > 1 ? `${name}-1` : [])),
    ...groups.flatMap(({ name }) => [`${name}-${integer(0, 1)}`, `${pick("group", "coordinator")}:${name}`]),
    ...mirrors.flatMap(({ name }) => [`${name}-0`, `${name}-0`]),
    ...clusters.map(({ name }) => `site:${pick(name, "main")}`),
  );
}

/** The faults of the property tests, on more kinds of target. In a wild scenario, some never end. */
const fault =
  (verb: Verb) =>
  (choose: Chooser, cluster: DraftCluster, isWild: boolean): DraftEntry => {
    const { for: lasting, ...entry } = randomFault(choose, cluster, [verb]);
    return {
      ...entry,
      target: choose.pick(entry.target, randomTarget(choose, cluster)),
      for: isWild ? choose.pick(lasting, lasting, lasting, 1, undefined) : lasting,
    };
  };

const onBroker = ({ pick }: Chooser, { brokers }: DraftCluster) => `broker-${pick(...brokers).id}`;
const someName = ({ pick }: Chooser, items: { name: string }[]) => pick(...items)?.name ?? "none";
const someReplicas = ({ pick, several }: Chooser, { brokers }: DraftCluster) => [
  ...new Set(several(1, 4, () => pick(...brokers).id)),
];

const givenRecords = [
  { key: "key-0", value: "first" },
  { value: "no key" },
  { key: "other", value: "" },
  { key: "key-0", value: null },
];

/** The tools act only on a group without members, so it is usually stopped first. */
const onEmptyGroup =
  (draw: (choose: Chooser, cluster: DraftCluster) => DraftEntry): Draw =>
  (choose, cluster) => {
    const group = someName(choose, cluster.groups);
    const stop: DraftEntry = { do: "stop", target: `group:${group}`, for: "9s" };
    return [...choose.pick([stop], [stop], []), { group, ...draw(choose, cluster) }];
  };

const someOffsets = (choose: Chooser, cluster: DraftCluster) =>
  choose.pick(
    {},
    { topics: [someName(choose, cluster.topics)] },
    { partitions: [randomPartition(choose, cluster)] },
  );

/** Each field of a slow link or disk. A wild scenario has the worst. */
function slowness({ pick, some }: Chooser, isWild: boolean) {
  const disk = { throughput: ["5KB/s"], writeback: [0, "20s"], pageCache: [0], latency: ["100ms"] };
  return pick(
    { network: { jitter: pick("30ms", "900ms"), ...some({ latency: [0], bandwidth: ["50KB/s"] }) } },
    { disk: { ...some(disk), ...(isWild && some({ capacity: ["3KB"] })) } },
  );
}

export const actions: Record<Verb, Draw> = {
  kill: fault("kill"),
  stop: fault("stop"),
  "power-off": fault("power-off"),
  pause: fault("pause"),
  cut: fault("cut"),
  slow: (choose, cluster, isWild) =>
    choose.pick(
      fault("slow")(choose, cluster, isWild),
      fault("slow")(choose, cluster, isWild),
      { target: onBroker(choose, cluster), ...slowness(choose, isWild), for: "6s" },
      {
        target: `group:${someName(choose, cluster.groups)}`,
        processingTime: choose.pick("300ms", "9s"),
        for: "6s",
      },
    ),
  "fail-disk": (choose, cluster) => ({
    target: choose.pick(onBroker(choose, cluster), `leader:${randomPartition(choose, cluster)}`),
    dir: choose.pick(0, 0, 1),
    for: choose.pick("1s", "8s"),
  }),
  start: (choose, cluster) => {
    const quorumNode = `${cluster.kraft ? "controller" : "zookeeper"}-${choose.integer(0, 2)}`;
    const target = choose.pick(onBroker(choose, cluster), onBroker(choose, cluster), quorumNode);
    return [
      { do: choose.pick("kill", "stop", "power-off"), target, for: "20s" },
      {
        target,
        wipe: choose.pick(true, true, false),
        ...choose.oneIn(4, () => ({ kafka: laterRelease(choose, cluster.kafka) })),
      },
    ];
  },
  heal: (choose, cluster, isWild) => [
    fault("cut")(choose, cluster, isWild),
    choose.oneIn(2, () => ({ target: onBroker(choose, cluster) })),
  ],
  produce: ({ pick }, { producers }) => {
    const producer = pick(...producers);
    const keyed = { keys: ["key-0", "key-1", "other"], tombstones: pick(true, false) };
    return {
      producer: producer?.name,
      topic: producer?.topics.at(-1),
      ...pick({ count: pick(1, 50, 3000) }, keyed, { records: givenRecords }),
    };
  },
  "set-rate": (choose, { producers }) => ({
    producer: someName(choose, producers),
    rate: choose.pick(0, 0.5, 100),
    for: choose.pick("300ms", "2s"),
  }),
  "add-producer": (choose, { producers }) => ({ producer: someName(choose, producers) }),
  "add-group": (choose, { groups }) => ({ group: someName(choose, groups) }),
  "add-consumer": (choose, { groups, topics }) => {
    const own = { topics: [someName(choose, topics)], config: { "auto.offset.reset": "earliest" } };
    const assign = { partition: 0, from: choose.pick("earliest", "latest", 7, { time: "3s" }) };
    const empty = groups.find(({ consumers }) => consumers === 0);
    if (empty && choose.pick(true, true, false)) return { group: empty.name, ...own, assign };
    return { group: someName(choose, groups), ...choose.pick({}, {}, {}, own, { maxMessages: 7 }) };
  },
  "reset-offsets": onEmptyGroup((choose, cluster) => ({
    ...someOffsets(choose, cluster),
    to: choose.pick("earliest", "latest", 7, { shift: -5 }, { time: "3s" }),
  })),
  "delete-offsets": onEmptyGroup(someOffsets),
  "delete-group": onEmptyGroup(() => ({})),
  seek: (choose, { groups }) => ({
    group: someName(choose, groups),
    to: choose.pick("earliest", "latest", 0, 7, 1e6, { time: choose.integer(0, 40_000) }),
  }),
  "add-broker": (choose, { brokers, kafka }, isWild) => [
    {
      id: 20,
      rack: choose.pick(brokers[0].rack, brokers[0].rack, "d"),
      ...choose.oneIn(4, () => ({ kafka: laterRelease(choose, kafka) })),
      ...choose.oneIn(4, () => slowness(choose, isWild)),
      ...(isWild &&
        choose.some({ config: [randomSettings(choose, "broker", kafka, 2)], gc: [randomGc(choose)] })),
    },
    { do: "rebalance" },
  ],
  "create-topic": (choose, cluster, isWild) => {
    const { integer, pick, several } = choose;
    const layout = pick(
      { partitions: integer(1, 3), replicationFactor: integer(1, cluster.brokers.length) },
      { assignment: Array(integer(1, 2)).fill(someReplicas(choose, cluster)) },
    );
    const nextAction = () => {
      const verb = pick("add-partitions", "delete-topic", "reassign", "elect", "set-config");
      const onlyIt = { ...cluster, topics: [{ name: "later", partitions: 1, replicationFactor: 1 }] };
      return [actions[verb](choose, onlyIt, isWild)].flat().map((entry) => ({ do: verb, ...entry }));
    };
    return [
      { topic: "later", ...layout, config: topicCombinations(choose, cluster.kafka) },
      ...several(0, 1, nextAction).flat(),
    ];
  },
  "delete-topic": (choose, { topics }) => {
    const { name: topic, replicationFactor } = choose.pick(...topics);
    const again: DraftEntry = {
      do: "create-topic",
      topic,
      partitions: choose.integer(1, 3),
      replicationFactor,
    };
    return [{ topic }, ...choose.pick([], [again])];
  },
  "add-partitions": (choose, { topics }) => ({
    topic: someName(choose, topics),
    total: choose.integer(3, 6),
  }),
  reassign: (choose, cluster) =>
    choose.several(1, 2, () => {
      const { name: topic } = cluster.topics[0];
      const replicas = someReplicas(choose, cluster);
      const one = { partition: choose.pick(randomPartition(choose, cluster), `${topic}-0`), replicas };
      const partitions = [{ topic, partition: 0, replicas, log_dirs: replicas.map(() => "any") }];
      return {
        ...choose.pick(one, one, { plan: { version: 1, partitions } }),
        ...choose.some({ throttle: ["500B/s", "50KB/s"] }),
      };
    }),
  rebalance: (choose, cluster) =>
    cluster.brokers.length >= 3 && choose.pick(true, false)
      ? randomCommand(choose, cluster)
      : choose.some({ replicationFactor: [1, 2, 3], topics: [[cluster.topics[0].name]] }),
  elect: (choose, cluster) => ({
    type: choose.pick("preferred", "unclean"),
    ...choose.some({ partition: [randomPartition(choose, cluster)] }),
  }),
  "set-config": (choose, cluster, isWild) => {
    const { kafka, topics } = cluster;
    const topic = someName(choose, topics);
    const usual = choose.some({ "unclean.leader.election.enable": [true], "min.insync.replicas": [1] });
    const remove = choose.some({ remove: [["cleanup.policy", "retention.ms"]] });
    if (!isWild) return { topic, config: { ...usual, ...topicCombinations(choose, kafka) }, ...remove };
    return choose.pick(
      {
        topic,
        config: {
          ...usual,
          ...topicCombinations(choose, kafka),
          ...randomSettings(choose, "topic", kafka, 2),
        },
      },
      {
        ...choose.pick({ target: "brokers" }, { target: onBroker(choose, cluster) }, { default: true }),
        config: { ...usual, ...randomSettings(choose, "broker", kafka, 6, ({ live }) => live) },
      },
    );
  },
  "set-metadata-version": (choose, { kafka, kraft }) => {
    const to = laterRelease(choose, kafka);
    const target = kraft ? ["brokers", "controllers"] : "brokers";
    // Every server is upgraded at once, so that the new version can be set within seconds.
    return [
      { do: "kill", target },
      { do: "start", target, kafka: to },
      { to, ...(kraft && choose.some({ eligibleLeaderReplicas: [true, false] })) },
    ];
  },
  "rolling-restart": (choose, { kafka, kraft, groups }) => ({
    target: choose.pick(
      "brokers",
      undefined,
      kraft ? "controllers" : "zookeeper",
      `group:${someName(choose, groups)}`,
    ),
    how: choose.pick("stop", "kill"),
    downtime: choose.pick(0, "1s"),
    ...choose.some({ wait: [0, "3s"] }),
    ...choose.oneIn(2, () => ({ kafka: laterRelease(choose, kafka) })),
  }),
};

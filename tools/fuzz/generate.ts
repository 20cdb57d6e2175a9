// One small, legal scenario for each seed.

import { distinct } from "../../sim/kernel/collections.ts";
import { Random } from "../../sim/kernel/random.ts";
import type { Scope } from "../../sim/protocol/settings/index.ts";
import { covers, type Release, releases, ruleTable } from "../../sim/protocol/versions/index.ts";
import { planScenario, type Scenario, ScenarioError } from "../../sim/scenario/index.ts";
import type { Plan } from "../../sim/scenario/plan/plan.ts";
import { type Chooser, chooserOf } from "./chooser.ts";
import { withChosenClients } from "./clients.ts";
import type { DraftCluster, DrawOptions } from "./draft.ts";
import {
  extremes,
  longAndIdle,
  randomMachine,
  withManyBrokers,
  withManyCommits,
  withoutDelays,
} from "./extremes.ts";
import { guarded } from "./guarded.ts";
import { randomGc, withLayouts, withTopicsRewritten } from "./layouts.ts";
import {
  brokerCombinations,
  consumerCombinations,
  knownTo,
  laterRelease,
  producerCombinations,
  randomSettings,
  topicCombinations,
} from "./settings.ts";
import { has, without } from "./shrink.ts";
import { controlDraft, skippingDraft } from "./skipping/draft.ts";
import { randomTimeline, stoppedAfter, themes } from "./timeline.ts";
import { exactlyOnceDraft, withTransactions } from "./transactions.ts";
import { withWorkloads } from "./workloads.ts";

/** The title by which a calm scenario is told from a wild one. */
export const CALM = "calm";
const CALM_PERCENT = 62;
const UNGUARDED_PERCENT = { wild: 40, calm: 12 };
const CALM_FAULTS_BEGIN_MS = [5000, 8000, 8000, 15_000];
/** It leaves room for the longest deadline to heal. Nearly every run is over in a tenth of it. */
const CALM_DURATION_MS = 900_000;
const EXPECTATIONS = {
  records: { lost: 0, duplicated: 0, reordered: 0 },
  groups: { "*": { skipped: 0 } },
  partitions: { "*": { leaderlessMs: { atMost: 5000 } } },
};

/** One release for each way of truncating, of changing the ISR and of running a group. */
const ERAS: Release[] = ["0.8", "0.10", "1.1", "2.3", "3.9", "4.1", "4.4"];
const KIP_848 = { kafka: "4.3", kraft: { controllers: 1 } } as const;

function randomRelease(
  { pick }: Chooser,
  isGuarded: boolean,
  quorumSizes = [1, 1, 1, 1, 2, 3, 3, 3],
): Pick<DraftCluster, "kafka" | "kraft" | "zookeeper"> {
  const among = (some: readonly Release[]) =>
    pick(...some.filter((release) => !isGuarded || covers({ since: "2.1" }, release)));
  const kafka = pick(among(releases), among(releases), among(ERAS));
  const modes = [
    ...(covers(ruleTable.kraftMode, kafka) ? [{ kraft: { controllers: pick(...quorumSizes) } }] : []),
    ...(covers(ruleTable.zooKeeperMode, kafka) ? [{ zookeeper: { nodes: pick(...quorumSizes) } }] : []),
  ];
  return { kafka, ...pick(...modes) };
}

/** Some voters may be brokers too, and the others may have settings of their own. */
function randomQuorum({ integer, pick, some, oneIn }: Chooser, controllers: number, brokers: number) {
  const most = Math.min(controllers, brokers);
  return {
    controllers,
    ...oneIn(3, () => ({ combined: Array.from({ length: pick(most, integer(1, most)) }, (_, id) => id) })),
    ...oneIn(5, () => ({
      config: some({ "min.insync.replicas": [1, 2], "broker.session.timeout.ms": [4000] }),
    })),
  };
}

/** `prefix` keeps the names of two clusters' clients apart. */
function randomCluster(
  choose: Chooser,
  { isWild, isGuarded, theme }: DrawOptions,
  prefix: string,
  mostBrokers: number,
): DraftCluster {
  const { integer, pick, several, some, oneIn } = choose;
  const hasGroups = theme === themes.groups;
  const release = hasGroups
    ? pick(randomRelease(choose, isGuarded), randomRelease(choose, isGuarded), KIP_848)
    : randomRelease(choose, isGuarded, theme === themes.quorum ? [3, 3, 5] : undefined);
  const { kafka } = release;
  const unusual = (scope: Scope, most: number) => (isWild ? randomSettings(choose, scope, kafka, most) : {});
  const hasRacks = pick(true, false, false);
  const count = Math.min(
    pick(theme === themes.replication || isGuarded ? 2 : 1, 2, 2, 2, 3, 3, 3, 4),
    mostBrokers,
  );
  const topics = several(1, 2, (index) => ({
    name: `${prefix}t${index}`,
    partitions: pick(1, 1, 1, 2, 2, 2, 3, 3, hasGroups ? 12 : 3),
    replicationFactor: pick(Math.min(count, 3), Math.min(count, 3), integer(1, count)),
    // A calm scenario must have time to copy it.
    ...oneIn(6, () => ({ existing: pick("300B", "20KB", isWild ? pick("3MB", "2TB") : "5KB") })),
    config: {
      ...knownTo(kafka, "topic", topicCombinations(choose, kafka)),
      ...(isWild && oneIn(prefix ? 4 : 20, () => ({ "max.message.bytes": pick(100, 1000) }))),
      ...oneIn(4, () => unusual("topic", 3)),
    },
  }));
  const names = topics.map(({ name }) => name);
  const someTopics = () => pick(names, names, names.slice(-1), names.slice(0, 1), [...names, "later"]);
  const cluster = {
    ...release,
    ...(release.kraft && { kraft: randomQuorum(choose, release.kraft.controllers, count) }),
    ...oneIn(12, () => ({ metadataVersion: releases[Math.max(0, releases.indexOf(kafka) - integer(1, 4))] })),
    brokers: several(count, count, (id) => ({
      id,
      ...(hasRacks && { rack: "abc"[id % 3] }),
      ...oneIn(12, () => ({ config: unusual("broker", 3) })),
      ...oneIn(15, () => ({ kafka: laterRelease(choose, kafka) })),
      ...oneIn(40, () => ({ disk: { ephemeral: true } })),
      ...oneIn(20, () => ({ network: { latency: "150ms" } })),
      ...(isWild && oneIn(30, () => ({ gc: randomGc(choose) }))),
      ...(isWild && oneIn(20, () => ({ disk: { capacity: pick("2KB", "20KB") } }))),
    })),
    brokerConfig: {
      "default.replication.factor": Math.min(count, 2),
      "offsets.topic.num.partitions": integer(1, 2),
      "min.insync.replicas": pick(1, Math.min(2, ...topics.map((topic) => topic.replicationFactor))),
      ...knownTo(
        kafka,
        "broker",
        brokerCombinations(choose, { failsOverFast: theme === themes.replication }),
      ),
      ...unusual("broker", 4),
    },
    topics,
    producers: several(isGuarded ? 1 : pick(0, 1, 1, 1, 1), pick(1, 1, 2), (index) => ({
      name: `${prefix}p${index}`,
      topics: someTopics(),
      rate: pick(isGuarded ? 2 : 0, 0.5, 1, 1, 2, 2, 5),
      ...some({
        keys: [1, 5, 5, ["a", { name: "b", weight: 3 }]],
        arrivals: ["poisson", "poisson", "steady"],
      }),
      ...oneIn(3, () => ({ partitioner: pick("java", "crc32", "round-robin", "random") })),
      ...oneIn(5, () => ({ recordSize: pick(0, 2000, isWild ? pick("40KB", "2MB") : 10) })),
      ...oneIn(8, () => ({ start: integer(0, 8000) })),
      ...(isWild && some({ stop: [integer(9000, 30_000)] })),
      ...oneIn(10, () => ({ rate: 2000, start: "9s", stop: "9.1s", config: { "linger.ms": 5 } })),
      config: { ...knownTo(kafka, "producer", producerCombinations(choose)), ...unusual("producer", 3) },
    })),
    groups: several(
      hasGroups || isGuarded ? 1 : 0,
      hasGroups ? 1 : pick(isGuarded ? 1 : 0, 1, 1, 2),
      (index) => ({
        name: `${prefix}g${index}`,
        topics: someTopics(),
        consumers: hasGroups ? integer(2, 3) : pick(isGuarded && index === 0 ? 1 : 0, 1, 1, 2),
        commit: pick("auto", "auto", "after-processing", "after-processing", "before-processing", "never"),
        ...(covers({ since: "2.3" }, kafka) && oneIn(3, () => ({ static: true }))),
        ...oneIn(isWild ? 10 : 30, () => ({
          poison: { key: "key-1", onError: pick(isWild ? "crash" : "skip", "skip") },
        })),
        ...(hasRacks && some({ racks: [["a"], ["b", "z"]] })),
        ...(hasRacks && covers({ since: "2.4" }, kafka) && some({ rackAware: [true] })),
        ...(kafka !== "0.8" && oneIn(6, () => ({ caughtUp: true }))),
        ...some({ processingTime: ["1ms", isWild ? "400ms" : "5ms"] }),
        ...oneIn(6, () => ({ start: integer(0, 12_000) })),
        config: {
          ...knownTo(kafka, "consumer", consumerCombinations(choose, kafka, isWild)),
          ...unusual("consumer", 3),
        },
      }),
    ),
  };
  const whole = integer(1, 5) === 1 ? withTransactions(choose, cluster, isWild) : cluster;
  return withLayouts(choose, withWorkloads(choose, whole, isWild));
}

function randomMirroring(choose: Chooser, main: DraftCluster, options: DrawOptions) {
  const { pick, some, oneIn } = choose;
  const link = some({ latency: [0, "80ms"], jitter: ["10ms"], bandwidth: ["20KB/s"], loss: [0.01] });
  const other = { name: "dr", link, ...randomCluster(choose, options, "d", 2) };
  const mirror = (name: string, from: string, to: string, source: DraftCluster, target: DraftCluster) => {
    const newest = covers(ruleTable.mirrorMaker2, target.kafka) ? 2 : 1;
    const version = covers(ruleTable.mirrorMaker1, target.kafka) ? pick(1, 1, newest, newest, newest) : 2;
    const { rename } = version === 2 ? oneIn(8, () => ({ rename: false })) : { rename: undefined };
    const [before, after] = [source.groups[0], target.groups[0]];
    // A group that is given offsets in a topic and does not read it would keep that lag, as in Kafka.
    const isCopied = (name: string) =>
      name !== "later" && (to === "far" || source.topics.some((own) => own.name === name));
    if (after)
      after.topics = distinct([source.topics[0].name, ...(before?.topics.filter(isCopied) ?? [])]).map(
        (name) => (version === 2 && rename !== false ? `${from}.${name}` : name),
      );
    return {
      name,
      from,
      to,
      version,
      topics: `${source.topics[0].name.slice(0, -1)}.*`,
      ...some({ site: [from], commitInterval: ["1s", "6s"], abortOnSendFailure: [false], start: ["4s"] }),
      ...(version === 1 && some({ processes: [2] })),
      ...(version === 2 && some({ checkpointInterval: ["2s"], offsetLagMax: [0, 5] })),
      rename,
      ...(before && after && { groups: [{ from: before.name, to: after.name }] }),
      ...(version === 1 && { consumer: { config: { "max.poll.interval.ms": 20_000 } } }),
      ...(options.isWild && {
        consumer: { config: randomSettings(choose, "consumer", source.kafka, 1) },
        producer: {
          config: { ...producerCombinations(choose), ...randomSettings(choose, "producer", target.kafka, 1) },
        },
      }),
    };
  };
  const third = choose.several(0, pick(0, 0, 1), () => ({
    name: "far",
    link: { latency: pick("1ms", "150ms") },
    ...randomCluster(choose, options, "f", 1),
  }));
  const onward = () => third.map((far) => ({ ...mirror("on", "dr", "far", other, far), topics: ".*" }));
  const back = () => [mirror("back", "dr", "main", other, main)];
  return {
    clusters: [other, ...third],
    mirrors: [mirror("m", "main", "dr", main, other), ...(pick(0, 0, 1) ? back() : []), ...onward()],
  };
}

function draft(choose: Chooser): object {
  const { integer, pick, oneIn } = choose;
  const isWild = integer(1, 100) > CALM_PERCENT;
  const duration = isWild
    ? pick(integer(1, 10_000), integer(10_000, 25_000), integer(10_000, 25_000), integer(25_000, 70_000))
    : CALM_DURATION_MS;
  const untilMs = isWild ? Math.floor(duration * 0.8) : pick(...CALM_FAULTS_BEGIN_MS);
  const isGuarded = integer(1, 100) > UNGUARDED_PERCENT[isWild ? "wild" : "calm"];
  const options = { isWild, isGuarded, untilMs, theme: pick(...Object.values(themes)) };
  const main = randomCluster(choose, options, "", 4);
  if (isWild && main.zookeeper)
    Object.assign(
      main.zookeeper,
      oneIn(5, () => ({ tickTime: pick("200ms", "5s") })),
    );
  const scenario = { ...main, ...oneIn(16, () => randomMirroring(choose, main, options)) };
  const elsewhere = (scenario.clusters ?? []).flatMap((cluster) =>
    randomTimeline(choose, cluster, { ...options, theme: themes.anything })
      .slice(0, 2)
      .map((entry) => ({ ...entry, cluster: cluster.name })),
  );
  const timeline = [...randomTimeline(choose, scenario, options), ...elsewhere];
  const drawn = {
    title: isWild ? "wild" : CALM,
    seed: integer(1, 1e6),
    duration,
    ...scenario,
    ...(!isWild && stoppedAfter(timeline, scenario)),
    ...(isWild ? extremes(choose) : choose.some({ network: [{ latency: "20ms", jitter: "5ms" }] })),
    ...oneIn(4, () => ({ machine: randomMachine(choose, isWild) })),
    // Each expectation is judged, and most have a doubt to weigh.
    ...oneIn(5, () => ({ expect: EXPECTATIONS, ...choose.some({ unknown: [["Nobody knows."]] }) })),
    ...(isWild && oneIn(100, () => withManyBrokers(scenario))),
    ...(isWild && oneIn(100, () => longAndIdle(scenario))),
    ...(isWild && options.theme === themes.groups && oneIn(24, () => withManyCommits(scenario))),
    ...(isWild && oneIn(50, () => withoutDelays(scenario))),
    timeline,
  };
  const { producers, groups } = withChosenClients(choose, drawn, isWild);
  const whole = {
    ...drawn,
    ...(drawn.seed % 8 === 0 && { establishedProducers: true }),
    groups,
    producers: withTopicsRewritten(choose, producers),
  };
  return isGuarded ? guarded(whole) : whole;
}

/** Without a plan, the reader crashed on the scenario. */
interface Drawn {
  scenario: Scenario;
  plan?: Plan;
}

/** The reader knows what is legal, so the generator need not: whatever the reader objects to is taken out. */
function legalised(scenario: Scenario): Drawn | null {
  try {
    return { scenario, plan: planScenario(scenario) };
  } catch (error) {
    // The trial plans it again, and reports the crash.
    if (!(error instanceof ScenarioError)) return { scenario };
    const paths = error.problems.map(({ path }) =>
      path.slice(0, path.findLastIndex((_, last) => has(scenario, path.slice(0, last + 1))) + 1),
    );
    if (paths.some((path) => path.length === 0)) return null;
    const distinct = [...new Map(paths.map((path) => [path.join(), path])).values()];
    return legalised(distinct.reduceRight((rest, path) => without(rest, path), scenario));
  }
}

const drafts = {
  any: draft,
  "exactly-once": exactlyOnceDraft,
  skipping: skippingDraft,
  "skipping-control": controlDraft,
};
export type Family = keyof typeof drafts;
export const families = Object.keys(drafts) as Family[];

/** A seed's drafts as JSON. Its scenario is the first that can be made legal. */
export function* draftsOf(seed: number, family: Family = "any"): Generator<string, never> {
  const random = new Random(seed, "fuzz");
  const choose = chooserOf((min, max) => min + random.below(max - min + 1));
  for (;;) yield JSON.stringify(drafts[family](choose));
}

export function drawn(seed: number, family?: Family): Drawn {
  const texts = draftsOf(seed, family);
  for (;;) {
    const legal = legalised(JSON.parse(texts.next().value));
    if (legal) return legal;
  }
}

export const scenarioOf = (seed: number, family?: Family): Scenario => drawn(seed, family).scenario;

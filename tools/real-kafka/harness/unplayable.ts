// The harness refuses what it can't play, so that no recording leaves a part of its scenario out.

import type { Action } from "../../../sim/scenario/plan/actions.ts";
import { writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import { borrowsTools, VERSIONS } from "./installation.ts";
import { isJava, LIBRARIES } from "./libraries.ts";
import { compactedTopics, failsDisks, limitsDisks, type RealScenario } from "./scenario.ts";

/** The harness adds no delay, so a link may have no more than a bridge on a busy machine has. */
const MOST_LINK_LATENCY_US = 1000;

/** A scenario writes this feature level as a setting, which a real server would ignore. */
const ELIGIBLE_LEADERS = "eligible.leader.replicas.version";

const PLAYABLE = new Set([
  ...["kill", "stop", "power-off", "start", "pause", "cut", "heal", "slow", "fail-disk", "rolling-restart"],
  ...["produce", "set-rate", "add-consumer", "seek"],
  ...["add-broker", "add-partitions", "reassign", "elect", "set-config", "set-metadata-version"],
]);

/** What the scenario asks for that the harness can't do to a real cluster. */
export function unplayableParts(scenario: RealScenario): string[] {
  const { written, plan, cluster, releases: used, libraries } = scenario;
  const brokers = Array.isArray(written.brokers) ? written.brokers : [];
  const powerCut = plan.timeline.some((action) => action.do === "power-off");
  const parts = [
    ...used.map(
      (release) => !VERSIONS[release] && `Kafka ${release} (it runs ${Object.keys(VERSIONS).join(", ")})`,
    ),
    ...libraries.map(
      (library) => !LIBRARIES.includes(library) && `the client ${library} (it runs ${LIBRARIES.join(", ")})`,
    ),
    written.producers?.some(({ client, partitioner }) => partitioner && !isJava(client)) &&
      "partitioner, other than with a Java client",
    !libraries.every(isJava) &&
      plan.timeline.some((action) => action.do === "seek") &&
      "seek, other than with Java clients",
    cluster.producers.some(
      ({ transaction }, index) => transaction && !isJava(written.producers?.[index].client),
    ) && "transactions, other than with a Java client",
    written.groups?.some(({ client, writesTo }) => writesTo && !isJava(client)) &&
      "writesTo, other than with a Java client",
    written.producers?.some(({ instances = 1 }) => instances > 1) && "instances",
    cluster.existing.size > 0 && "existing data",
    ...(plan.clusters.length > 1 ? unplayableMirroring(scenario) : []),
    written.network && "network latency, jitter, loss or bandwidth for the whole cluster",
    Object.keys(written.disk ?? {}).some((key) => key !== "writeback" && key !== "capacity") &&
      "disk settings other than writeback and capacity",
    brokers.some(
      ({ network, disk = {} }) => network || Object.keys(disk).some((key) => key !== "capacity"),
    ) && "a broker's own network or disk, other than its capacity",
    failsDisks(plan) && limitsDisks(cluster) && "fail-disk together with a capacity",
    cluster.quorum.mode === "kraft" && used.filter(borrowsTools).map((old) => `KRaft on Kafka ${old}`)[0],
    written.producers?.some(({ client }) => !isJava(client)) &&
      compactedTopics(cluster).length > 0 &&
      "compaction, other than with Java producers",
    writersIn(cluster).some((producer) => producer.recordSize < 8) && "records under 8 bytes",
    ["gc", "canary", "startup", "machine"].find((field) => field in written),
    written.groups?.some((group) => "poison" in group) && "poison",
    brokers.some((broker) => broker.gc) && "gc",
    powerCut && /"(log\.)?flush\./.test(JSON.stringify(written)) && "power-off together with flush settings",
    JSON.stringify(written).includes("metadata.log.dir") && "metadata.log.dir",
    JSON.stringify(written).includes(ELIGIBLE_LEADERS) && ELIGIBLE_LEADERS,
    cluster.quorum.mode === "zookeeper" &&
      plan.timeline.some((action) => action.do === "set-metadata-version") &&
      "set-metadata-version under ZooKeeper",
    ...plan.timeline.map(unplayableAction),
    written.timeline?.some((entry) =>
      ["records", "assign", "maxMessages", "remove", "default"].some((field) => field in entry),
    ) && "records, assign, maxMessages, remove or default in a timeline entry",
    plan.timeline.some((action) => action.do === "add-consumer" && action.program) &&
      "a consumer with topics of its own",
  ];
  return [...new Set(parts.filter((part) => typeof part === "string"))];
}

function unplayableAction(action: Action): string | false {
  if (!PLAYABLE.has(action.do)) return `the action ${action.do}`;
  if (action.do === "produce" && action.tombstones) return "tombstones";
  if (action.do !== "slow") return false;
  const changes = [...Object.keys(action.network), ...Object.keys(action.disk)];
  return changes.some((key) => key !== "bytesPerSecond") && "slow, other than bandwidth and processingTime";
}

function unplayableMirroring({ plan, cluster, written, mirroring }: RealScenario): (string | false)[] {
  if (!mirroring || plan.clusters.length > 2 || written.mirrors?.length !== 1)
    return ["several clusters, other than two with one mirror from the first"];
  const target = mirroring.target.cluster;
  const [{ start, consumer, producer }] = written.mirrors;
  const isCombined = target.quorum.mode === "kraft" && target.quorum.nodes.every(({ combined }) => combined);
  return [
    mirroring.plan.version === 1 && "MirrorMaker 1",
    (start !== undefined ||
      consumer !== undefined ||
      producer !== undefined ||
      !mirroring.plan.abortOnSendFailure) &&
      "a mirror's start, consumer, producer or abortOnSendFailure",
    (!isCombined || target.release !== cluster.release) &&
      "a mirror's target, other than combined KRaft nodes of the source's release",
    (target.producers.length > 0 || mirroring.target.written.topics !== undefined) &&
      "producers or topics of its own in a mirror's target",
    ((target.link?.latencyUs ?? 0) > MOST_LINK_LATENCY_US ||
      Object.keys(written.clusters?.[0].link ?? {}).some((key) => key !== "latency" && key !== "jitter")) &&
      "a link with loss, a bandwidth, or a latency above 1ms",
    plan.timeline.some((action) => action.cluster !== "" || JSON.stringify(action).includes(target.prefix)) &&
      "actions in a mirror's target",
  ];
}

// Strimzi's Kafka, KafkaNodePool and KafkaTopic resources, which may be spread over several files.

import { distinct } from "../../kernel/collections.ts";
import type { Origin } from "../../scenario/read/origins.ts";
import { limits, pastLimit } from "../../scenario/schema/limits.ts";
import { isSettingOf } from "../assemble/configs.ts";
import { noteVersion, statedVersion } from "../assemble/release.ts";
import { allowedValues, countOf, rackFromLabel } from "../clusters/platform.ts";
import { type Entry, type Inventory, originAt, refuse, wholeNumber } from "../inventory.ts";
import type { Part } from "../part.ts";
import type { Field } from "../syntax/field.ts";
import { kindOf, nameOf, nearestTo } from "./resources.ts";

const WHAT = "Strimzi resources";

export const clusterOf = (resource: Field) => resource.get("metadata", "labels", "strimzi.io/cluster").text;

/** The operator drops these from the configuration (KafkaClusterSpec.FORBIDDEN_PREFIXES, of those that count here). */
const discarded =
  /^(broker\.|log\.dir|zookeeper\.connect$|node\.id|process\.roles|controller\.(?!quorum\.(election\.(backoff\.max|timeout)|fetch\.timeout)\.ms))/;

/** `resources` are Kafka and KafkaNodePool resources. Each pool goes with the nearest cluster of its label's name. */
export function strimziClusters(resources: Field[]): Part[] {
  const kafkas = resources.filter((each) => kindOf(each) === "Kafka");
  const pools = resources.filter((each) => kindOf(each) === "KafkaNodePool");
  const ownersOf = (pool: Field) =>
    nearestTo(
      pool,
      kafkas.filter(
        (kafka) => [nameOf(kafka), ""].includes(clusterOf(pool)) || (kafkas.length === 1 && !nameOf(kafka)),
      ),
    );
  const partOf = (kafka: Field | undefined, own: Field[], name: string): Part => ({
    role: "cluster",
    what: WHAT,
    files: distinct([kafka ?? [], own].flat().flatMap(({ files }) => files)),
    name,
    names: [name, `${name}-kafka-bootstrap`, `${name}-kafka-brokers`],
    deployment: kafkas.filter((each) => nameOf(each) === name).length === 1 ? kafka?.files[0] : undefined,
    read: (inventory) => readCluster(kafka, own, inventory),
  });
  const orphans = pools.filter((pool) => ownersOf(pool).length === 0);
  return [
    ...kafkas.map((kafka) => {
      const own = pools.filter((pool) => ownersOf(pool).includes(kafka));
      // Of two pools with one name, only one can be deployed.
      const unique = own.filter(
        (pool) =>
          !nameOf(pool) ||
          nearestTo(
            kafka,
            own.filter((each) => nameOf(each) === nameOf(pool)),
          )[0] === pool,
      );
      return partOf(kafka, unique, nameOf(kafka));
    }),
    ...distinct(orphans.map(clusterOf)).map((name) =>
      partOf(
        undefined,
        orphans.filter((pool) => clusterOf(pool) === name),
        name,
      ),
    ),
  ];
}

function readCluster(kafka: Field | undefined, pools: Field[], inventory: Inventory): void {
  const { place } = kafka ?? pools[0];
  const spec = kafka?.get("spec", "kafka");
  const zookeeper = kafka?.get("spec", "zookeeper");
  if (spec?.get("version").exists)
    noteVersion(inventory, spec.get("version").text, spec.get("version").place, "version");
  const metadataVersion = spec?.get("metadataVersion");
  if (metadataVersion?.exists)
    inventory.metadataVersion = statedVersion(metadataVersion.text, metadataVersion.place, "metadataVersion");
  const section = spec?.get("config").place ?? place;
  const shared = spec ? brokerEntries(spec, inventory) : [];
  const rackOf = (nodes: Field | undefined): Entry[] => {
    if (!spec?.get("rack").exists) return [];
    const label = spec.get("rack", "topologyKey").text;
    const pod = (nodes?.get("template", "pod").exists ? nodes : spec).get("template", "pod");
    const { place } = spec.get("rack");
    return [rackFromLabel(inventory, { label, allowed: allowedValues(pod, label), spelling: "rack", place })];
  };
  if (!kafka)
    inventory.unknown(
      "The Kafka resource of this node pool was not given, so the brokers' settings are not known. Add it.",
      place,
    );

  const hasControllers = pools.some((pool) => rolesOf(pool).includes("controller"));
  if (zookeeper?.exists && !hasControllers) {
    const nodes = countOf(zookeeper.get("replicas"), "ZooKeeper nodes", inventory);
    const tickMs = wholeNumber(zookeeper.get("config", "tickTime").text);
    ephemeralStorage(zookeeper, false, inventory);
    const count = originAt(zookeeper.get("replicas").place, "replicas");
    inventory.quorums.push({ mode: "zookeeper", place, nodes, count, tickMs });
  } else if (kafka || hasControllers) inventory.quorums.push({ mode: "kraft", place });

  if (pools.length === 0 && spec && !spec.get("replicas").exists) {
    inventory.servers.push({ entries: [...shared, ...rackOf(spec)], place, section, listed: false });
    return;
  }
  let nextId = 0;
  const sorted = pools.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  for (const pool of pools.length > 0 ? sorted : [kafka as Field]) {
    const nodes = pool === kafka ? pool.get("spec", "kafka") : pool.get("spec");
    const entry = (name: string, value: string) => (value ? [{ name, value, place: pool.place }] : []);
    const ephemeral = ephemeralStorage(nodes, !hasControllers || rolesOf(pool).includes("broker"), inventory);
    const volumes = nodes.get("storage", "volumes").items.map((_, index) => `/var/lib/kafka/data-${index}`);
    const metadataVolume = nodes
      .get("storage", "volumes")
      .items.findIndex((each) => each.get("kraftMetadata").exists);
    const size = countOf(nodes.get("replicas"), "nodes", inventory);
    const count = originAt(nodes.get("replicas").place, "replicas", size);
    for (let index = 0; index < size; index++) {
      const entries = [
        ...shared,
        ...rackOf(nodes),
        ...entry("node.id", pool.get("status", "nodeIds", index).text),
        ...entry("process.roles", hasControllers ? rolesOf(pool).join() : "").map((roles) => ({
          ...roles,
          spelling: "roles",
          place: pool.get("spec", "roles").place,
        })),
        ...entry("log.dirs", volumes.length > 1 ? volumes.join() : ""),
        ...entry("metadata.log.dir", metadataVolume > 0 ? volumes[metadataVolume] : ""),
      ];
      inventory.servers.push({
        entries,
        place: pool.place,
        section,
        count,
        ephemeral,
        listed: true,
        likelyId: nextId++,
      });
      if (nextId > limits.brokers) refuse(pool.place, pastLimit("nodes", limits.brokers));
    }
  }
  inventory.note("ignored", "Listeners, resources, storage sizes and the operators.", { file: place.file });
}

function brokerEntries(spec: Field, inventory: Inventory): Entry[] {
  return spec.get("config").entries.filter(({ name, place }) => {
    if (!discarded.test(name) || !isSettingOf("broker", name)) return true;
    inventory.note("warning", `Strimzi discards ${name}, and so does the scenario.`, place);
    return false;
  });
}

/** The line that makes all of a broker's storage ephemeral. A scenario cannot hold any other ephemeral storage. */
function ephemeralStorage(nodes: Field, areBrokers: boolean, inventory: Inventory): Origin | undefined {
  const storage = nodes.get("storage");
  const { items } = storage.get("volumes");
  const types = (items.length > 0 ? items : [storage]).map((volume) => volume.get("type"));
  const ephemeral = types.filter(({ text }) => text === "ephemeral");
  if (ephemeral.length === 0) return undefined;
  const [{ place }] = ephemeral;
  if (areBrokers && ephemeral.length === types.length) return originAt(place, "type", "ephemeral");
  inventory.unknown(
    "This storage is ephemeral, so a pod that is replaced comes back without it. A scenario can show that only for all of a broker's disks. Use persistent-claim storage.",
    place,
  );
  return undefined;
}

const rolesOf = (pool: Field) => pool.get("spec", "roles").items.map((role) => role.text.toLowerCase());

// The producers and groups, with their names and settings, and what is not known about them.

import { counted, figure } from "../../kernel/wording.ts";
import { defaultsOf } from "../../protocol/settings/index.ts";
import { dialectOf, isOtherClient } from "../../protocol/versions/index.ts";
import { limits, pastLimit } from "../../scenario/schema/limits.ts";
import { type Client, type Inventory, originAt, refuse, settingIn, someOf } from "../inventory.ts";
import { withRunningGroups } from "../readings/groups.ts";
import { setsOfAlike } from "../readings/load.ts";
import { type Config, type ConfigFilter, isPlainText } from "./configs.ts";
import { isScalaClient } from "./release.ts";

interface ImportedProducer {
  name: string;
  topics: string[];
  client?: string;
  config?: Config;
}

interface ImportedGroup {
  name: string;
  topics?: string[];
  consumers?: number;
  static?: boolean;
  writesTo?: { topic: string; exactlyOnce: true; every?: string; config?: Config };
  client?: string;
  config?: Config;
}

/** The model has the Java producer, whose defaults are safer than those of the Scala producer. */
const scalaProducerDefaults = { "request.required.acks": "0", "message.send.max.retries": "3" };

/** Every one of `topics` gets a producer. `internal` has those that the brokers write to themselves. */
export function importClients(
  inventory: Inventory,
  filter: ConfigFilter,
  topics: string[],
  internal: string[],
) {
  const groups = importGroups(inventory, filter);
  refuseIfTooManyUses(inventory, groups, topics);
  const producers = topics.length > 0 ? importProducers(inventory, filter, topics) : [];
  const unique = uniqueNames(inventory);
  for (const topics of setsOfAlike(inventory, internal))
    producers.push({ name: unique("kafka-itself"), topics, config: { acks: "all" } });
  return { producers, groups };
}

/** A client whose topics are not known gets all of them, so small files can make a scenario that is too large to read. */
function refuseIfTooManyUses({ clients }: Inventory, groups: ImportedGroup[], topics: string[]): void {
  const known = new Set(topics);
  const producers = clients.filter(({ scope, topic = "" }) => scope === "producer" && !known.has(topic));
  const count = producers.length + groups.filter((group) => !group.topics).length;
  if (count * topics.length <= limits.values) return;
  refuse(
    { file: clients[clients.length - 1].place.file },
    `${counted(count, "client")} name no topic, so each would use all ${figure(topics.length)}. ${pastLimit("pairs of a client and a topic", limits.values)} Give fewer client files at a time.`,
  );
}

/** Returns a function that makes each name unique. */
function uniqueNames({ clientNames: taken }: Inventory): (wanted: string) => string {
  return (wanted) => {
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
    taken.add(name);
    return name;
  };
}

function importGroups(inventory: Inventory, filter: ConfigFilter): ImportedGroup[] {
  const clients = withRunningGroups(
    inventory,
    inventory.clients.filter(({ scope }) => scope === "consumer"),
  );
  if (clients.length === 0 && !inventory.readings.address) {
    inventory.note("assumed", "One consumer with Kafka's defaults: there is no consumer file.");
    return [{ name: uniqueNames(inventory)("readers") }];
  }
  const unique = uniqueNames(inventory);
  return clients.map((client) => {
    const { consumers, running } = client;
    const name = unique(running?.name ?? groupIdOf(client, inventory) ?? "readers");
    return {
      name,
      ...(consumers && { consumers }),
      ...running?.fields,
      ...configOf(client, `groups.${name}`, inventory, filter),
      ...outputOf(client, name, inventory, filter),
    };
  });
}

/** Only an application's code says which topics it writes to, so a topic of its own stands in. */
function outputOf(
  { output, place }: Client,
  name: string,
  inventory: Inventory,
  filter: ConfigFilter,
): Pick<ImportedGroup, "writesTo"> {
  if (!output) return {};
  const { producer, everyMs, replicationFactor } = output;
  const topic = `${name.replace(/[^\w.-]/g, "-")}-output`;
  if (!inventory.topics.has(topic)) inventory.topic(topic, place).replicationFactor = replicationFactor;
  inventory.unknown(
    `It is not known where ${name} writes, so ${topic} stands in. Give --set groups.${name}.writesTo.topic=NAME, and its input in groups.${name}.topics.`,
    place,
  );
  const { config } = configOf(producer, `groups.${name}.writesTo`, inventory, filter);
  return {
    writesTo: {
      topic,
      exactlyOnce: true,
      ...(everyMs && { every: `${everyMs}ms` }),
      ...(config && { config }),
    },
  };
}

/** A real id is often made at start-up, and producers that shared one would fence each other. */
function withOwnTransactionalId(client: Client, id: string): Client {
  const entries = client.entries.flatMap((entry) => {
    if (entry.name !== "transactional.id") return entry;
    return /^(null)?$/.test(entry.value) ? [] : { ...entry, value: id };
  });
  return { ...client, entries };
}

function groupIdOf({ entries }: Client, inventory: Inventory): string | undefined {
  const { value = "", place } = settingIn(entries, "group.id") ?? {};
  const name = value.replace(/^(["'])(.*)\1$/, "$2");
  // A group's members are called NAME-0 and so on, so its name must not clash with those of the servers.
  if (!isPlainText(name) || /^(broker|zookeeper|controller|writer)$/.test(name)) return undefined;
  if (name !== value)
    inventory.note("warning", "Kafka takes the quotes as part of group.id. It is read without them.", place);
  return name;
}

function importProducers(inventory: Inventory, filter: ConfigFilter, topics: string[]): ImportedProducer[] {
  const clients = inventory.clients.filter(({ scope }) => scope === "producer");
  const unique = uniqueNames(inventory);
  const known = new Set(topics);
  const producers = clients.flatMap((client): ImportedProducer[] => {
    const { application = "", topic, place } = client;
    const own = topic !== undefined && known.has(topic) ? [topic] : topics;
    const sets = setsOfAlike(inventory, own).map((topics) => {
      const name = unique(/^[\w-]{1,64}$/.test(application) ? `${application}-producer` : "writer");
      const path = `producers.${name}`;
      const own = withOwnTransactionalId(client, name);
      const imported = configOf(own, path, inventory, filter);
      noteGaps(own, clients.length > 1 ? `${path}.config.acks` : "acks", inventory, filter);
      return { name, topics, ...imported };
    });
    if (topic !== undefined && !known.has(topic) && isPlainText(topic)) {
      const text = `It writes to ${topic}, which no file describes. Add that topic's KafkaTopic resource, or the output of kafka-topics --describe.`;
      inventory.unknown(text, { file: place.file });
    }
    return sets;
  });
  const written = new Set(producers.flatMap((producer) => producer.topics));
  const rest = setsOfAlike(
    inventory,
    topics.filter((topic) => !written.has(topic)),
  );
  const standIns = rest.map((topics) => ({ name: unique("writer"), topics }));
  for (const { name, topics } of standIns) {
    inventory.unknown(
      clients.length > 0
        ? `No producer's settings were given for ${someOf(topics, 5)}, so their acks is not known. Add their producers' files, or give --set producers.${name}.config.acks=all.`
        : inventory.readings.brokers.length > 0
          ? "Brokers cannot tell a producer's acks. Add the producer's own file, such as producer.properties or application.yml, or give --set acks=all."
          : "No producer's settings were given, so acks is not known. Add its file, or give --set acks=all.",
    );
  }
  return [...producers, ...standIns];
}

/** `acksPath` is what `--set` takes to change this producer's acks and no other's. */
function noteGaps(
  client: Client,
  acksPath: string,
  inventory: Inventory,
  { release, releases }: ConfigFilter,
): void {
  const { entries, place, isPartial, library, libraryBasis } = client;
  const transactional = settingIn(entries, "transactional.id");
  const dialect = dialectOf(library, release);
  const hasOwnName = isOtherClient(dialect) && settingIn(entries, "request.required.acks");
  if (settingIn(entries, "acks") || hasOwnName || isScalaClient(client)) return;
  const supply = `Set acks in the file, or give --set ${acksPath}=all.`;
  const olderName = settingIn(entries, "request.required.acks");
  const isImplied = transactional || /^true$/i.test(settingIn(entries, "enable.idempotence")?.value ?? "");
  const defaultAcks = isOtherClient(dialect) ? -1 : defaultsOf("producer", dialect).acks;
  if (isImplied) return;
  if (olderName)
    inventory.unknown(
      `librdkafka reads request.required.acks, and the Java client ignores it. ${supply}`,
      olderName.place,
    );
  else if (isPartial)
    inventory.unknown(`This may not be all of a producer's settings, so acks is not known. ${supply}`, {
      file: place.file,
    });
  else if (libraryBasis === "guess")
    inventory.unknown(
      `acks is not set, and its default depends on the client, which is not known. ${supply}`,
      { file: place.file },
    );
  else if (library)
    inventory.note(
      "assumed",
      `acks=${defaultAcks === -1 ? "all" : defaultAcks}, the default of ${library}.`,
      { file: place.file },
    );
  else if (releases.some((each) => defaultsOf("producer", each).acks !== defaultAcks)) {
    const text = `acks is not set and the release is not known. The default was 1 before Kafka 3.0, and is all since. Set acks in the file, or give --set ${acksPath}=all or --set kafka=${release}.`;
    inventory.unknown(text, { file: place.file });
  } else {
    const text = `acks=${defaultAcks === -1 ? "all" : defaultAcks}, the default of the Java client of Kafka ${release}. It was 1 before 3.0.`;
    inventory.note("assumed", text, { file: place.file });
  }
}

function configOf(
  client: Client,
  path: string,
  inventory: Inventory,
  filter: ConfigFilter,
): { client?: string; config?: Config } {
  const { scope, place, section, library, libraryBasis, spellings = {} } = client;
  const { origins } = inventory;
  origins[path] = originAt(place, scope);
  origins[`${path}.config`] = originAt(section, scope);
  for (const [name, spelling] of Object.entries(spellings))
    origins[`${path}.config.${name}`] = originAt(place, spelling);
  const isScala = isScalaClient(client);
  const defaults = Object.entries(isScala && scope === "producer" ? scalaProducerDefaults : {})
    .filter(([name]) => !settingIn(client.entries, name))
    .map(([name, value]) => ({ name, value, place: section, isImplied: true }));
  for (const { name, value } of defaults)
    inventory.note("assumed", `${name}=${value}, the Scala producer's default.`, place);
  const config = filter.read(
    scope,
    [...defaults, ...client.entries],
    `${path}.config`,
    isScala,
    dialectOf(library, filter.release),
  );
  if (libraryBasis === "guess")
    inventory.note(
      "assumed",
      `The client is ${library ?? "Java's"}: the files do not say. For another, give --set ${path}.client=NAME.`,
      { file: place.file },
    );
  return { ...(library && { client: library }), ...(Object.keys(config).length > 0 && { config }) };
}

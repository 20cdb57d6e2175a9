// kafka-configs, for topics and brokers.

import { definitionOf } from "../../protocol/settings/definitions.ts";
import { isInternalTopic } from "../../protocol/topic-partition.ts";
import { unknownSetting } from "../../scenario/plan/configs.ts";
import { administer, type Context, catching, reachCluster } from "../command.ts";
import {
  illegalArgument,
  JavaException,
  kafkaError,
  Refusal,
  timedOut,
  UsageError,
  wrapped,
} from "../failures.ts";
import type { LiveRun } from "../live-run.ts";
import type { Options } from "../options.ts";
import { checkValues, isKnown, propertiesIn, type Settings, storedSettings } from "../settings.ts";
import type { Tool } from "../tool.ts";
import { checkTopicSettings } from "./create-topic.ts";
import { checkTopicName, topicNames } from "./entities.ts";
import { type Entity, SettingSources } from "./setting-sources.ts";

const TYPES = ["topics", "clients", "users", "brokers", "ips", "client-metrics", "groups", "broker-loggers"];
const ONLY_THESE =
  'Only the settings of topics and brokers are. A scenario\'s "quotas" limit clients from the start.';
const OTHER_ENTITIES =
  "client client-defaults user user-defaults ip ip-defaults group client-metrics broker-logger";

export const configs: Tool<never> = {
  name: "kafka-configs",
  summary: "Describe or change the settings of a topic or a broker.",
  examples: [
    "--describe --entity-type topics --entity-name orders",
    "--alter --entity-type topics --entity-name orders --add-config retention.ms=60000",
    "--alter --entity-type topics --entity-name orders --delete-config retention.ms",
    "--alter --entity-type brokers --entity-default --add-config min.insync.replicas=2",
  ],
  flags: `bootstrap-server= command-config= describe alter all entity-type= entity-name= entity-default topic= broker=
    broker-defaults add-config= add-config-file= delete-config=`,
  notSimulated: {
    "bootstrap-controller": "Use --bootstrap-server.",
    ...Object.fromEntries(OTHER_ENTITIES.split(" ").map((flag) => [flag, ONLY_THESE])),
  },
  renamed: { zookeeper: "bootstrap-server" },
  main(options, context, args) {
    if (options.among("describe", "alter").length !== 1)
      throw new UsageError("Command must include exactly one action: --describe, --alter");
    options.exclude("describe", "add-config", "delete-config");
    return catching(
      () => {
        const { scope, name } = entityIn(options);
        reachCluster(context.run, "describeConfigs");
        if (options.has("describe")) describe(scope, name, options.has("all"), context);
        else alter({ scope, name: name as string }, options, context);
      },
      (exception) => {
        if (/\.(IllegalArgument|InvalidConfiguration|\w*Option\w*)Exception$/.test(exception.className))
          context.err(exception.message);
        else {
          context.err(`Error while executing config command with args '${args.join(" ")}'`);
          context.err(String(exception));
        }
        return 1;
      },
    );
  },
};

/** The name is empty for the default of all brokers, and undefined for every entity of the type. */
function entityIn(options: Options): { scope: Entity["scope"]; name: string | undefined } {
  const shorthands = options.among("topic", "broker", "broker-defaults");
  const types = [
    ...options.all("entity-type"),
    ...shorthands.map((flag) => (flag === "topic" ? "topics" : "brokers")),
  ];
  const twice = types.filter((type, index) => types.indexOf(type) < index);
  if (twice.length > 0) throw illegalArgument(`Duplicate entity type(s) specified: ${twice}`);
  if (!options.has("bootstrap-server"))
    throw illegalArgument("Either --bootstrap-server or --bootstrap-controller must be specified.");
  const invalid = types.find((type) => !TYPES.includes(type));
  if (invalid !== undefined) {
    throw illegalArgument(
      `Invalid entity type ${invalid}, the entity type must be one of ${TYPES.join(", ")} with a --bootstrap-server or --bootstrap-controller argument`,
    );
  }
  const other = types.find((type) => type !== "topics" && type !== "brokers");
  if (other) throw new Refusal(`--entity-type ${other} is not simulated. ${ONLY_THESE}`);
  if (types.length === 0) throw illegalArgument("At least one entity type must be specified");
  if (types.length > 1)
    throw illegalArgument("Only 'users' and 'clients' entity types may be specified together");
  if (shorthands.length > 0 && options.among("entity-name", "entity-default").length > 0)
    throw illegalArgument(
      "--entity-{type,name,default} should not be used in conjunction with specific entity flags",
    );
  const scope = types[0] === "topics" ? "topic" : "broker";
  const isDefault = options.among("entity-default", "broker-defaults").length > 0;
  const name = options.text("entity-name") ?? options.text(scope);
  if (scope === "broker" && name && !/^-?\d+$/.test(name))
    throw illegalArgument(
      `The entity name for brokers must be a valid integer broker id, but it is: ${name}`,
    );
  if (name && isDefault) throw illegalArgument("An entity name must be specified for every entity type");
  if (scope === "topic" && isDefault && options.has("describe"))
    throw illegalArgument("--entity-default must not be specified with --describe of topics");
  if (options.has("alter") && !name && scope === "topic")
    throw illegalArgument("An entity name must be specified with --alter of topics");
  if (options.has("alter") && !name && !isDefault)
    throw illegalArgument(
      "An entity-name or default entity must be specified with --alter of users, clients, brokers or ips",
    );
  return { scope, name: isDefault ? "" : name };
}

function namesOf(scope: Entity["scope"], run: LiveRun): string[] {
  if (scope === "topic") return topicNames(run);
  const { topology, registered } = run.observer.clusterView;
  const live = topology.ofKind("broker", run.metadata.cluster).filter(({ name }) => registered.has(name));
  return [...live.map(({ id }) => String(id)), ""];
}

/** Kafka's tool fails here as it first reads the entity's settings. */
function checkExists({ scope, name }: Entity, run: LiveRun): void {
  if (namesOf(scope, run).includes(name)) return;
  throw wrapped(scope === "topic" ? kafkaError("UnknownTopicOrPartition", "") : timedOut("describeConfigs"));
}

function describe(
  scope: Entity["scope"],
  wanted: string | undefined,
  isAll: boolean,
  { run, out, note }: Context,
): void {
  const names = namesOf(scope, run);
  if (scope === "topic" && wanted !== undefined) checkTopicName(wanted);
  if (wanted !== undefined && isAll) checkExists({ scope, name: wanted }, run);
  if (wanted !== undefined && !names.includes(wanted)) {
    out(`The ${scope} '${wanted}' doesn't exist and doesn't have dynamic config.`);
    return;
  }
  const sources = new SettingSources(run);
  for (const name of wanted === undefined ? names : [wanted]) {
    out(
      name === ""
        ? "Default configs for brokers in the cluster are:"
        : `${isAll ? "All" : "Dynamic"} configs for ${scope} ${name} are:`,
    );
    for (const line of sources.lines({ scope, name }, isAll && name !== "")) out(line);
  }
  if (isAll) note("Of the settings that have their defaults, only the simulated ones are listed.");
}

function alter(entity: Entity, options: Options, context: Context): void {
  const { run, out } = context;
  const { scope, name } = entity;
  if (options.among("add-config", "add-config-file").length > 1)
    throw illegalArgument("Only one of --add-config or --add-config-file must be specified");
  if (options.among("add-config", "add-config-file", "delete-config").length === 0)
    throw illegalArgument(
      "At least one of --add-config, --add-config-file, or --delete-config must be specified with --alter",
    );
  const added = new Map([
    ...propertiesIn(options.text("add-config-file"), context),
    ...pairsIn(options.text("add-config")),
  ]);
  const remove = options.all("delete-config").flatMap((names) => names.split(",").map((each) => each.trim()));
  if (scope === "topic") checkTopicName(name);
  checkExists(entity, run);
  if (isInternalTopic(name))
    throw new Refusal(`Changing ${name} is not simulated. Name one of your own topics.`);
  const present = new SettingSources(run).own(entity);
  const absent = remove.filter((each) => !present.has(each));
  if (absent.length > 0) throw kafkaError("InvalidConfiguration", `Invalid config(s): ${absent}`);
  try {
    if (scope === "topic") checkTopicSettings(added, run);
    else checkBrokerSettings(name, added, remove, run);
    const owner =
      scope === "topic"
        ? { topic: name }
        : name === ""
          ? { default: true as const }
          : { target: `broker-${Number(name)}` };
    const changes = {
      ...(added.size > 0 && { config: storedSettings(scope, added, context) }),
      ...(remove.length > 0 && { remove }),
    };
    administer(run, "incrementalAlterConfigs", [{ do: "set-config", ...owner, ...changes }]);
  } catch (error) {
    if (!(error instanceof JavaException)) throw error;
    const isBadValue = error.className.endsWith(".ConfigException");
    throw wrapped(
      isBadValue
        ? kafkaError(scope === "topic" ? "InvalidConfiguration" : "InvalidRequest", error.message)
        : error,
    );
  }
  out(
    name === ""
      ? "Completed updating default config for brokers in the cluster."
      : `Completed updating config for ${scope} ${name}.`,
  );
}

/** Square brackets keep the commas of a list together. */
function pairsIn(text: string | undefined): [string, string][] {
  const items = text?.match(/(?:\[[^\][]*\]|[^,])+/g) ?? [];
  return items.map((item) => {
    const [, name, value] = /^([^=[]*)=(\s*\[.*\]\s*|[^=]*)$/s.exec(item) ?? [];
    if (name !== undefined) return [name.trim(), value.replace(/[[\]]/g, "").trim()];
    throw illegalArgument(
      'requirement failed: Invalid entity config: all configs to be added must be in the format "key=val" or  "key=[val1,val2]" to group values which contain commas.',
    );
  });
}

function checkBrokerSettings(id: string, added: Settings, remove: string[], { cluster }: LiveRun): void {
  const { release, decidedByController } = cluster;
  const names = [...added.keys()];
  const unknown = names.find((name) => !isKnown("broker", name, release));
  // Kafka would store it for its plug-ins, and so hide a misspelling.
  if (unknown !== undefined) throw new Refusal(unknownSetting("broker", unknown, release, release));
  const fixed = names.filter((name) => definitionOf("broker", name, release)?.isLive === false);
  if (fixed.length > 0)
    throw kafkaError("InvalidRequest", `Cannot update these configs dynamically: Set(${fixed.join(", ")})`);
  checkValues("broker", added, release);
  if (decidedByController["min.insync.replicas"] === undefined) return;
  if (id !== "" && added.has("min.insync.replicas"))
    throw kafkaError(
      "InvalidConfiguration",
      "Broker-level min.insync.replicas cannot be altered while ELR is enabled.",
    );
  if (id === "" && remove.includes("min.insync.replicas"))
    throw kafkaError(
      "InvalidConfiguration",
      "Cluster-level min.insync.replicas cannot be removed while ELR is enabled.",
    );
}

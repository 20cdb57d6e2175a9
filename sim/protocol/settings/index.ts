// Every modelled Kafka setting, by scope. Validation, the JSON Schema and the docs all come from here.

import { entryOf } from "../../kernel/collections.ts";
import { covers, type Dialect, isOtherClient, type OtherClient, type Release } from "../versions/index.ts";
import { brokerOnlySettings } from "./broker.ts";
import { consumerExtras, consumerSettings, producerExtras, producerSettings } from "./clients.ts";
import { kafkajsConsumerSettings, kafkajsProducerSettings } from "./kafkajs.ts";
import { librdkafkaConsumerSettings, librdkafkaProducerSettings } from "./librdkafka.ts";
import { type ConfigOf, defaultAt, type Scope, type Setting } from "./setting.ts";
import { inheritedSettings, topicOnlySettings } from "./topic.ts";

export type { Scope, Setting } from "./setting.ts";

type Inherited = typeof inheritedSettings;

export type BrokerConfig = ConfigOf<
  typeof brokerOnlySettings & { [Name in keyof Inherited as Inherited[Name]["brokerName"]]: Inherited[Name] }
>;
export type TopicConfig = ConfigOf<Inherited & typeof topicOnlySettings>;
export type ProducerConfig = ConfigOf<typeof producerSettings> & Readonly<typeof producerExtras>;
export type ConsumerConfig = ConfigOf<typeof consumerSettings> & Readonly<typeof consumerExtras>;

export interface Configs {
  broker: BrokerConfig;
  topic: TopicConfig;
  producer: ProducerConfig;
  consumer: ConsumerConfig;
}

const inherited = Object.entries(inheritedSettings);

export const settings: Record<Scope, ReadonlyMap<string, Setting>> = {
  broker: new Map<string, Setting>([
    ...inherited.map(([, { brokerName, brokerRange, ...setting }]): [string, Setting] => [
      brokerName,
      { live: "1.1", ...setting, type: Object.assign({}, setting.type, brokerRange) },
    ]),
    ...Object.entries(brokerOnlySettings),
  ]),
  topic: new Map<string, Setting>([
    ...inherited.map(([name, setting]) => [name, { ...setting, otherNames: [] }] as [string, Setting]),
    ...Object.entries(topicOnlySettings),
  ]),
  producer: new Map<string, Setting>(Object.entries(producerSettings)),
  consumer: new Map<string, Setting>(Object.entries(consumerSettings)),
};

const tableOf = (rows: Record<string, Setting>) => new Map(Object.entries(rows));

const ofOtherClients: Record<OtherClient, Partial<typeof settings>> = {
  librdkafka: {
    producer: tableOf(librdkafkaProducerSettings),
    consumer: tableOf(librdkafkaConsumerSettings),
  },
  kafkajs: { producer: tableOf(kafkajsProducerSettings), consumer: tableOf(kafkajsConsumerSettings) },
};

/** The modelled settings of a scope, by the names of this client. */
export function settingsOf(scope: Scope, dialect: Dialect): ReadonlyMap<string, Setting> {
  return (isOtherClient(dialect) && ofOtherClients[dialect][scope]) || settings[scope];
}

const extras = { broker: {}, topic: {}, producer: producerExtras, consumer: consumerExtras };

// Configs are read on the hot path. Object.fromEntries keeps them in V8's fast mode, and assigning key by key does not.

const knownDefaults = new Map<string, object>();

export function defaultsOf<S extends Scope>(scope: S, release: Release): Configs[S] {
  return entryOf(knownDefaults, `${scope} ${release}`, () =>
    Object.fromEntries([
      ...[...settings[scope]].map(([name, setting]) => [name, defaultAt(setting, release)]),
      ...Object.entries(extras[scope]),
    ]),
  ) as Configs[S];
}

/** Returns `base` itself if they change nothing, so that thousands of clients or topics share one object. */
export function withOverrides<Config extends object>(base: Config, overrides: Partial<Config>): Config {
  if (Object.entries(overrides).every(([name, value]) => base[name as keyof Config] === value)) return base;
  return { ...base, ...overrides };
}

/** What a server of this release makes of its settings file. It ignores the settings that its release lacks. */
export function serverConfigOf(release: Release, file: Partial<BrokerConfig>): BrokerConfig {
  const known = Object.entries(file).filter(([name]) => covers(settings.broker.get(name) ?? {}, release));
  const config = withOverrides(defaultsOf("broker", release), Object.fromEntries(known));
  return withOverrides(config, {
    "zookeeper.connection.timeout.ms":
      file["zookeeper.connection.timeout.ms"] ?? config["zookeeper.session.timeout.ms"],
    "log.flush.interval.ms": file["log.flush.interval.ms"] ?? config["log.flush.scheduler.interval.ms"],
  });
}

const topicDefaults = new WeakMap<BrokerConfig, TopicConfig>();

export function topicConfigOf(broker: BrokerConfig, overrides: Partial<TopicConfig>): TopicConfig {
  return withOverrides(
    entryOf(topicDefaults, broker, () => topicDefaultsOf(broker)),
    overrides,
  );
}

function topicDefaultsOf(broker: BrokerConfig): TopicConfig {
  return Object.fromEntries([
    ...inherited.map(([name, setting]) => [name, broker[setting.brokerName]]),
    ...Object.entries(topicOnlySettings).map(([name, setting]) => [name, defaultAt(setting, setting.since)]),
  ]);
}

/** The broker setting from which a topic inherits this one. */
export function brokerNameOf(topicSetting: string): string | undefined {
  return inherited.find(([name]) => name === topicSetting)?.[1].brokerName;
}

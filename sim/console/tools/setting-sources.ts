// Where each setting of a topic or a broker gets its value, which kafka-configs prints as its synonyms.

import { distinct } from "../../kernel/collections.ts";
import { HIDDEN } from "../../kernel/safe-text.ts";
import { definitionOf } from "../../protocol/settings/definitions.ts";
import { brokerNameOf, defaultsOf, settings, topicConfigOf } from "../../protocol/settings/index.ts";
import { settingText } from "../../protocol/settings/setting-text.ts";
import type { LiveRun } from "../live-run.ts";
import type { Settings } from "../settings.ts";
import { unmodelledSettings } from "./entities.ts";

/** A topic, a broker by its id, or the default of all brokers, whose name is empty. */
export interface Entity {
  scope: "topic" | "broker";
  name: string;
}

interface Synonym {
  source: string;
  name: string;
  value: string;
}

const textsOf = (scope: Entity["scope"], config: object = {}): [string, string][] =>
  Object.entries(config).map(([name, value]) => [name, settingText(scope, name, value)]);

export class SettingSources {
  private readonly unmodelled: Map<string, Settings>;

  constructor(private readonly run: LiveRun) {
    this.unmodelled = unmodelledSettings(run);
  }

  /** The settings that were made for this very entity. */
  own({ scope, name }: Entity): Settings {
    const { metadata, observer } = this.run;
    const { clusterConfig, brokerConfigs } = observer.clusterView.topology.dynamicSettings(metadata.cluster);
    const ofBroker = name === "" ? clusterConfig : brokerConfigs.get(Number(name));
    const modelled = textsOf(scope, scope === "topic" ? metadata.topics.get(name)?.config : ofBroker);
    return new Map([...modelled, ...(this.unmodelled.get(`${scope} ${name}`) ?? [])]);
  }

  lines(entity: Entity, isAll: boolean): string[] {
    const { scope } = entity;
    const { release, brokers } = this.run.cluster;
    const own = this.own(entity);
    const base = defaultsOf("broker", release);
    const defaults = new Map(textsOf(scope, scope === "topic" ? topicConfigOf(base, {}) : base));
    const others = isAll ? [...defaults.keys()].filter((name) => definitionOf(scope, name, release)) : [];
    return distinct([...own.keys(), ...others])
      .sort()
      .map((name) => {
        const value = own.get(name);
        const synonyms =
          scope === "broker"
            ? this.ofBroker(entity.name, name)
            : [
                ...(value === undefined ? [] : [{ source: "DYNAMIC_TOPIC_CONFIG", name, value }]),
                ...this.ofBroker(String(brokers[0].id), brokerNameOf(name)),
              ];
        if (value === HIDDEN)
          return `  ${name}=null sensitive=true synonyms={${synonyms[0].source}:${name}=null}`;
        const listed = synonyms.map((each) => `${each.source}:${each.name}=${each.value}`).join(", ");
        return `  ${name}=${synonyms[0]?.value ?? defaults.get(name)} sensitive=false synonyms={${listed}}`;
      });
  }

  /** The strongest comes first. */
  private ofBroker(id: string, name: string | undefined): Synonym[] {
    if (name === undefined) return [];
    const { brokers, release } = this.run.cluster;
    const file = brokers.find((broker) => String(broker.id) === id)?.file;
    const sources = {
      DYNAMIC_BROKER_CONFIG: id === "" ? undefined : this.own({ scope: "broker", name: id }).get(name),
      DYNAMIC_DEFAULT_BROKER_CONFIG: this.own({ scope: "broker", name: "" }).get(name),
      STATIC_BROKER_CONFIG: new Map(textsOf("broker", file)).get(name),
    };
    const made = Object.entries(sources).flatMap(([source, value]) =>
      value === undefined ? [] : { source, name, value },
    );
    const setting = settings.broker.get(name);
    // Kafka shows no default for the default of all brokers, and this one setting has none.
    if (!setting || id === "" || name === "log.flush.interval.ms") return made;
    const value: unknown = new Map(Object.entries(defaultsOf("broker", release))).get(name);
    // A time that can be given in hours has its default under that name, which shows only beside another value.
    const inHours = setting.otherNames?.find((other) => other.name.endsWith(".hours"));
    if (inHours && made.length === 0) return [];
    const text = inHours ? String(Number(value) / (inHours.scale ?? 1)) : settingText("broker", name, value);
    return [...made, { source: "DEFAULT_CONFIG", name: inHours?.name ?? name, value: text }];
  }
}

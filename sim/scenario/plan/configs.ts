// Turns a `config` as a file gives it into checked values under each setting's own name.

import { modelNameOf, ownNameFor, translated } from "../../protocol/settings/client-words.ts";
import { brokerNameOf, type Configs, type Scope, settings } from "../../protocol/settings/index.ts";
import { lookUpSetting, otherClientNames, scopes, settingNamesOf } from "../../protocol/settings/lookup.ts";
import {
  describeType,
  type GivenValue,
  parseSetting,
  type SettingValue,
} from "../../protocol/settings/values.ts";
import {
  covers,
  type Dialect,
  describeSpan,
  familyOf,
  isOtherClient,
  type Release,
  type Span,
} from "../../protocol/versions/index.ts";
import { nearest, type Path, quote } from "../schema/problems.ts";
import type { Planning } from "./planning.ts";

export type GivenConfig = Record<string, GivenValue>;

export function readConfig<S extends Scope>(
  planning: Planning,
  scope: S,
  given: GivenConfig | undefined,
  path: Path,
  owner = "",
): Partial<Configs[S]> {
  const { release, mode, problems, prefix, notModelled, client } = planning;
  const dialect = client?.dialect ?? release;
  const read = new Map<string, { value: SettingValue; rank: number; givenAs: string }>();
  for (const [name, text] of Object.entries(given ?? {})) {
    const found = lookUpSetting(scope, name, dialect);
    const refuse = (message: string) => problems.add([...path, name], message);
    const leaveOut = () => notModelled.push({ scope, name, value: String(text), prefix, owner, dialect });
    if (found.kind === "unknown")
      refuse(
        ofAnotherClient(scope, name, text, dialect, release) ?? unknownSetting(scope, name, dialect, release),
      );
    else if (found.kind === "unmodelled") leaveOut();
    else if (found.kind === "other-release") {
      refuse(
        notInRelease(name, found.span, planning, found.name === name ? "remove it" : `use ${found.name}`),
      );
    } else {
      const value = parseSetting(found, text);
      const rival = read.get(found.name);
      if (value === undefined && isOwnClass(found.name, text)) leaveOut();
      else if (value === undefined) refuse(`Takes ${describeType(found.setting.type)}, not ${quote(text)}.`);
      else if (found.setting.mode && found.setting.mode !== mode) leaveOut();
      else if (rival && rival.rank < found.rank) overruled(planning, name, rival.givenAs);
      else {
        if (rival) overruled(planning, rival.givenAs, name);
        if (found.name.endsWith("message.format.version") && value !== 2) leaveOut();
        read.set(found.name, { value, rank: found.rank, givenAs: name });
      }
    }
  }
  return Object.fromEntries([...read].map(([name, { value }]) => [name, value])) as Partial<Configs[S]>;
}

/** Kafka loads any class that such a setting names. The model knows only Kafka's own, and uses the default. */
function isOwnClass(name: string, given: GivenValue): boolean {
  if (name === "createPartitioner" || name === "partitionAssigners") return true;
  return (
    /\.(class|assignment\.strategy|assignors)$/.test(name) &&
    String(given)
      .split(",")
      .some((item) => /^(?!(org\.apache\.)?kafka\.)([a-z]\w*\.)+[A-Z][\w$]*$/.test(item.trim()))
  );
}

function overruled({ assumed }: Planning, loser: string, winner: string): void {
  assumed.add(`${loser} has no effect, because ${winner} is set too.`);
}

export function notInRelease(
  what: string,
  span: Span,
  { release, client }: Pick<Planning, "release" | "client">,
  remedy: string,
): string {
  // The release has this setting, so it must be the cluster's metadata version that lacks it.
  if (covers(span, release))
    return `The metadata version is too old for ${what} (releases: ${describeSpan(span)}). Raise "metadataVersion" and each broker's "kafka", or ${remedy}.`;
  if (client?.isChosen)
    return `The Java client of ${release} does not have ${what} (releases: ${describeSpan(span)}). Change "client", or ${remedy}.`;
  return `Kafka ${release} does not have ${what} (releases: ${describeSpan(span)}). Change "kafka", or ${remedy}.`;
}

const homes: Record<Scope, string> = {
  broker: "brokerConfig",
  topic: "a topic's config",
  producer: "a producer's config",
  consumer: "a group's config",
};

const calledAs = (dialect: Dialect) => (isOtherClient(dialect) ? dialect : "the Java client");

/** Points out a setting of another client, with this client's name for it. */
function ofAnotherClient(scope: Scope, name: string, text: GivenValue, dialect: Dialect, release: Release) {
  if (scope !== "producer" && scope !== "consumer") return undefined;
  const owners = [release, ...otherClientNames].filter(
    (each) => familyOf(each) !== familyOf(dialect) && lookUpSetting(scope, name, each).kind !== "unknown",
  );
  const owner = owners.find((each) => modelNameOf(scope, name, each)) ?? owners[0];
  if (!owner) return undefined;
  const whose = `${quote(name)} is a setting of ${calledAs(owner)}, and this client is ${calledAs(dialect)}`;
  const otherwise = `or set "client" to "${familyOf(owner)}"`;
  const same = translated(scope, name, text, owner, dialect);
  if (same) return `${whose}. Write ${same.name}=${same.value}, ${otherwise}.`;
  const ownName = ownNameFor(scope, modelNameOf(scope, name, owner) ?? "", dialect);
  return ownName
    ? `${whose}. Use ${ownName}, ${otherwise}.`
    : `${whose}, which has nothing that is quite the same. Remove it, ${otherwise}.`;
}

export function unknownSetting(scope: Scope, name: string, dialect: Dialect, release: Release): string {
  const twin =
    scope === "broker"
      ? brokerNameOf(name)
      : scope === "topic" && [...settings.topic.keys()].find((each) => brokerNameOf(each) === name);
  if (twin) return `On a ${scope} this setting is called ${quote(twin)}.`;
  const dialectIn = (each: Scope) => (each === "broker" || each === "topic" ? release : dialect);
  const home = scopes.findLast((each) => lookUpSetting(each, name, dialectIn(each)).kind !== "unknown");
  if (home) return `${quote(name)} is a ${home} setting. Move it to ${homes[home]}.`;
  const best = nearest(name, settingNamesOf(scope, dialect));
  const remedy = best
    ? `Did you mean ${quote(best)}?`
    : `Use ${isOtherClient(dialect) ? dialect : "Kafka"}'s own name for it, or remove it.`;
  return `Unknown ${scope} setting ${quote(name)}. ${remedy}`;
}

/** Notes that a broker setting is not modelled here, although `readConfig` accepts it. */
export function leaveOutOfBrokers({ notModelled, prefix, release }: Planning, name: string): void {
  notModelled.push({ scope: "broker", name, value: "", prefix, owner: "", dialect: release });
}

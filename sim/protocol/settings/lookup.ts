// Finds a setting by any of the names that people's files use.

import { entryOf } from "../../kernel/collections.ts";
import {
  covers,
  type Dialect,
  defaultRelease,
  isOtherClient,
  type OtherClient,
  otherClients,
  type Span,
} from "../versions/index.ts";
import { definitionOf, narrowed } from "./definitions.ts";
import { settingsOf } from "./index.ts";
import type { Scope, Setting } from "./setting.ts";
import { isUnmodelled, unmodelledNamesOf } from "./unmodelled.ts";

export const scopes = ["broker", "topic", "producer", "consumer"] as const satisfies Scope[];

export interface ModelledName {
  kind: "modelled";
  /** The setting's own name, which may not be the one looked up. */
  name: string;
  /** Its type has only the values that the release takes. */
  setting: Setting;
  scale: number;
  /** Where two names give the same setting, the lower rank wins. */
  rank: number;
}

export type Lookup =
  | ModelledName
  | { kind: "other-release"; name: string; span: Span }
  | { kind: "unmodelled" }
  | { kind: "unknown" };

export const otherClientNames = Object.keys(otherClients) as OtherClient[];

const narrowedSettings = new Map<string, Setting>();

export function lookUpSetting(scope: Scope, name: string, dialect: Dialect): Lookup {
  const found = findName(scope, name, dialect);
  if (!found) {
    // librdkafka takes a consumer's property in a producer, and the reverse, and ignores it.
    const isOtherRole =
      dialect === "librdkafka" && findName(scope === "producer" ? "consumer" : "producer", name, dialect);
    return { kind: isOtherRole || isUnmodelled(scope, name, dialect) ? "unmodelled" : "unknown" };
  }
  const { span, ...modelled } = found;
  if (isOtherClient(dialect)) return modelled;
  if (!covers(span, dialect))
    return found.setting.lenient ? { kind: "unmodelled" } : { kind: "other-release", name: found.name, span };
  const setting = entryOf(narrowedSettings, `${scope} ${name} ${dialect}`, () => {
    const definition = definitionOf(scope, name, dialect);
    const { setting, scale } = modelled;
    return definition ? { ...setting, type: narrowed(setting.type, definition, scale) } : setting;
  });
  return { ...modelled, setting };
}

function findName(
  scope: Scope,
  wanted: string,
  dialect: Dialect,
): (ModelledName & { span: Span }) | undefined {
  const table = settingsOf(scope, dialect);
  const own = table.get(wanted);
  if (own) return { kind: "modelled", name: wanted, setting: own, scale: 1, rank: 0, span: own };
  for (const [name, setting] of table) {
    for (const [index, other] of (setting.otherNames ?? []).entries()) {
      if (other.name !== wanted) continue;
      return { kind: "modelled", name, setting, scale: other.scale ?? 1, rank: index + 1, span: other };
    }
  }
  return undefined;
}

/** A setting's own name, then its others. */
export function namesOf(scope: Scope, name: string, dialect: Dialect = defaultRelease): string[] {
  return [name, ...(settingsOf(scope, dialect).get(name)?.otherNames ?? []).map((other) => other.name)];
}

/** Every real name in a scope, the modelled ones first. */
export function settingNamesOf(scope: Scope, dialect: Dialect): string[] {
  const modelled = [...settingsOf(scope, dialect).keys()].flatMap((name) => namesOf(scope, name, dialect));
  return [...modelled, ...unmodelledNamesOf(scope, dialect)];
}

/** The same for the brokers and the Java client. */
export const settingNames = (scope: Scope): string[] => settingNamesOf(scope, defaultRelease);

let everyName: ReadonlySet<string> | undefined;

/** The names of every scope and every client. */
export function everySettingName(): ReadonlySet<string> {
  everyName ??= new Set([
    ...scopes.flatMap(settingNames),
    ...otherClientNames.flatMap((client) => [
      ...settingNamesOf("producer", client),
      ...settingNamesOf("consumer", client),
    ]),
  ]);
  return everyName;
}

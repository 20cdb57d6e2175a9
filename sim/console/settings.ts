// Checks settings with the messages of Kafka's ConfigDef, and says which of them the model leaves out.

import { parse } from "dot-properties";
import { definitionOf } from "../protocol/settings/definitions.ts";
import type { Scope } from "../protocol/settings/index.ts";
import { lookUpSetting, type ModelledName } from "../protocol/settings/lookup.ts";
import { MAX_INT } from "../protocol/settings/setting.ts";
import { parseSetting } from "../protocol/settings/values.ts";
import type { Release } from "../protocol/versions/index.ts";
import { unknownSetting } from "../scenario/plan/configs.ts";
import { withoutSecrets } from "../scenario/schema/secrets.ts";
import type { Context } from "./command.ts";
import { JavaException } from "./failures.ts";

export type Settings = Map<string, string>;

/** A properties file that a flag names. */
export function propertiesIn(path: string | undefined, { readFile }: Context): [string, string][] {
  if (path === undefined) return [];
  return Object.entries(parse(readFile(path))).map(([name, value]) => [name, String(value).trim()]);
}

export function isKnown(scope: Scope, name: string, release: Release): boolean {
  const { kind } = lookUpSetting(scope, name, release);
  return kind === "modelled" || kind === "unmodelled";
}

/** Throws Kafka's exception for the first value that its setting does not take. */
export function checkValues(scope: Scope, given: Settings, release: Release): void {
  for (const [name, text] of given) {
    const found = lookUpSetting(scope, name, release);
    if (found.kind !== "modelled" || parseSetting(found, text) !== undefined) continue;
    const isLong = (definitionOf(scope, name, release)?.max ?? Infinity) > MAX_INT;
    const isWhole = found.setting.type.kind === "decimal" && /^-?\d+$/.test(text);
    const message = `Invalid value ${text}${isWhole ? ".0" : ""} for configuration ${name}: ${objection(found, text, isLong)}`;
    throw new JavaException("org.apache.kafka.common.config.ConfigException", message);
  }
}

function objection({ setting: { type }, scale }: ModelledName, text: string, isLong: boolean): string {
  if ("spellings" in type) return `String must be one of: ${Object.keys(type.spellings).join(", ")}`;
  if (!("min" in type)) return "Expected value to be either true or false";
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (type.kind === "decimal" && Number.isNaN(value)) return "Not a number of type DOUBLE";
  if (type.kind === "integer" && (!Number.isInteger(value) || (!isLong && value > MAX_INT)))
    return `Not a number of type ${isLong ? "LONG" : "INT"}`;
  if (value * scale > type.max) return `Value must be no more than ${type.max / scale}`;
  return `Value must be at least ${type.minusOne === undefined ? type.min / scale : -1}`;
}

/** As a scenario holds them, without passwords. Each that the model leaves out gets a note. */
export function storedSettings(
  scope: Scope,
  given: Settings,
  { run, note }: Context,
): Record<string, string> {
  for (const name of given.keys()) {
    if (lookUpSetting(scope, name, run.cluster.release).kind === "unmodelled")
      note(`${name} is kept, but it is not simulated and has no effect here.`);
  }
  return withoutSecrets({ config: Object.fromEntries(given) }).config;
}

/** A client's settings: the tool's own defaults, as far as this release has them, and then the user's. */
export function clientSettings(
  scope: "producer" | "consumer",
  defaults: Record<string, string>,
  given: Settings,
  { run, note }: Context,
): Record<string, string> {
  const { release } = run.cluster;
  checkValues(scope, given, release);
  const isModelled = ([name]: [string, string]) => lookUpSetting(scope, name, release).kind === "modelled";
  for (const [name] of [...given].filter((pair) => !isModelled(pair) && pair[0] !== "bootstrap.servers")) {
    const { kind } = lookUpSetting(scope, name, release);
    if (kind === "unmodelled") note(`${name} is not simulated, and has no effect here.`);
    else if (kind === "unknown")
      note(`${unknownSetting(scope, name, release, release)} Kafka's tool passes over it too.`);
    else note(`Kafka ${release} does not have ${name}, and passes over it.`);
  }
  return Object.fromEntries([...Object.entries(defaults), ...given].filter(isModelled));
}

// Keeps passwords and control characters out of everything that is made from a scenario. The model reads no secret.

import { type ParseError, parse } from "jsonc-parser";
import { HIDDEN, safeLine, safeText } from "../../kernel/safe-text.ts";
import { families } from "../../protocol/settings/families.ts";
import { isKafkas, namesSecret } from "./secret-names.ts";

const secretSetting =
  /password|passphrase|secret|jaas|credentials|certificate|(master|keystore)\.key$|licen[cs]e$|user\.info/i;

const secretWords = /pas+w|pass|pwd|secret|jaas|token|credential|private|sasl|ssl|key$/i;

/** A JAAS user, or a long dotted name that is no path into the scenario. */
const plugInSetting =
  /^user_|^(?!(?:timeline|chaos|kraft|zookeeper|brokers|network|disk|machine|gc|quotas|promises)[.[])[\w-]+\.[\w-]+\./;

/** These must match elsewhere in the scenario or decide a record's partition or size, so changing one would change the run. */
const identifiers = new Set([
  "name",
  "topic",
  "keys",
  "key",
  "value",
  "rack",
  "racks",
  "target",
  "from",
  "to",
  "producer",
  "group",
]);
const DEEPEST = 10;

/**
 * The scenario with `[hidden]` in place of each secret, and without control characters. It gives the same run.
 * It need not be valid, and one with nothing to hide is returned as it is.
 */
export function withoutSecrets<Given>(scenario: Given): Given {
  return cleaned(scenario, "", 0) as Given;
}

/** Works like `withoutSecrets` on one `NAME=VALUE` of `--set`. */
export function assignmentWithoutSecrets(assignment: string): string {
  const [, name, text] = /^(.*?)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined)
    return secretWords.test(assignment) ? assignment.replace(/[\s:].*/s, ` ${HIDDEN}`) : assignment;
  const [, inConfig] = /(?:^brokerConfig|\.config|\.brokerConfig)\.(.*)/.exec(name.trim()) ?? [];
  const setting = inConfig ?? name.trim();
  // A misspelt name is refused with its value, and a path's value is no setting.
  const isSetting = [setting, name.trim()].some(
    (each) => isKafkas(each) || Object.values(families).some((family) => family.test(each)),
  );
  const isPath =
    inConfig === undefined && /^(producers|groups|topics|clusters|mirrors|expect)[.[]/.test(setting);
  const mayBeSecret =
    secretWords.test(setting) ||
    namesSecret(setting) ||
    (plugInSetting.test(setting) && !/^\s*\d*\s*$/.test(text));
  const isMisspelt = !isPath && !isKafkas(setting) && mayBeSecret;
  if (isMisspelt || (isSetting && isSecret(setting, text))) return `${safeLine(name)}=${HIDDEN}`;
  const errors: ParseError[] = [];
  const isJson = /^\s*[[{"]/.test(text) && text.length <= 10_000;
  const parsed: unknown = isJson ? parse(text, errors) : text;
  const value = errors.length === 0 ? parsed : text;
  const safe = cleanedAt(name.trim().split(".").slice(-1), value);
  if (safe === value) return assignment;
  return `${name}=${value === text ? safe : JSON.stringify(safe)}`;
}

/** Returns the value with its secrets hidden, given its path in the scenario. */
export function cleanedAt(path: readonly (string | number)[], value: unknown): unknown {
  let found = withoutSecrets(
    path.reduceRight((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value),
  );
  for (const _ of path) if (typeof found === "object" && found !== null) [found] = Object.values(found);
  return found;
}

function cleaned(value: unknown, field: string, depth: number): unknown {
  if (typeof value === "string") {
    if (identifiers.has(field)) return value;
    return field === "description" ? safeText(value) : safeLine(value);
  }
  if (typeof value !== "object" || value === null || depth > DEEPEST) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => cleaned(item, field, depth + 1));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  const isConfig = field === "config" || field === "brokerConfig";
  const before = Object.entries(value);
  const after = before.map(([name, inner]): [string, unknown] => {
    // Under `expect`, a producer or a group may be called "config".
    if (!isConfig) return [name, cleaned(inner, field === "expect" ? field : name, depth + 1)];
    return [safeLine(name), isSecret(name, inner) ? HIDDEN : cleaned(inner, "", depth + 1)];
  });
  const isSame = after.every(([name, inner], at) => name === before[at][0] && inner === before[at][1]);
  return isSame ? value : Object.fromEntries(after);
}

/** A plug-in's settings can have any name, so whatever Kafka itself does not define counts as secret. */
export function isSecret(name: string, value: unknown): boolean {
  if (secretSetting.test(name)) return true;
  return !isKafkas(name) && typeof value !== "boolean";
}

// Decides by its name whether a setting or a field holds a secret.

import { distance } from "fastest-levenshtein";
import { withoutListener } from "../../protocol/settings/families.ts";
import { everySettingName } from "../../protocol/settings/lookup.ts";

const secretEndings = [
  "pas+w(?:or)?ds?",
  "(?<!by|com)pass(?:phrase)?",
  "pwd",
  "secrets?",
  "token",
  "credentials?",
  "jaas(?:[._-]?config)?",
  "user[._-]?info",
  "licen[cs]e",
  "authorization",
  "connection[._-]?string",
  "key[._-]?pem",
  "(?:api|access|account|client|encryption|keystore|licen[cs]e|master|private|secret|signing|ssl|tls)[._-]?key(?:[._-]?(?:id|data))?",
];
const secretEnding = new RegExp(`(?:${secretEndings.join("|")})$`, "i");

/** Whatever such a name holds is secret, in any file. A topic called `password-resets` does not end like one. */
export const namesSecret = (name: string): boolean => secretEnding.test(name.slice(-40));

/** kafkajs keeps its settings for retries in an object of this name. */
const NESTED = "retry";

export const isKafkas = (name: string): boolean =>
  name === NESTED || everySettingName().has(withoutListener(name));

/** The settings that an unknown name is a slip or two away from. */
export function namesNear(name: string): string[] {
  if (isKafkas(name)) return [];
  const [given, slips] = [name.trim().toLowerCase(), name.length < 8 ? 1 : 2];
  return [...everySettingName(), NESTED].filter(
    (known) => Math.abs(known.length - given.length) <= slips && distance(known, given) <= slips,
  );
}

// Which variant each student gets.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { ENGINE_VERSION } from "../observe/outcome.ts";
import { withoutSecrets } from "../scenario/schema/secrets.ts";
import type { Exercise, Variant } from "./schema.ts";

export const MAX_ID_LENGTH = 100;

const digestOf = (text: string) => bytesToHex(sha256(utf8ToBytes(text))).slice(0, 12);

/** Ids that look the same are the same, so that no invisible change leads to a classmate's variant. */
export const studentIdOf = (typed: string): string =>
  typed
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/ +/g, " ")
    .trim()
    .toLowerCase();

/** The exercise's id is mixed in, so that two students do not share their variant of every exercise. */
export function variantFor({ id, variants }: Exercise, student: string): Variant {
  return variants[Number.parseInt(digestOf(`${id}\n${studentIdOf(student)}`), 16) % variants.length];
}

/** Changes with anything that could change a mark, and not with the wording. */
export function editionOf({ scenario, controls }: Variant): string {
  return digestOf(
    JSON.stringify([ENGINE_VERSION, withoutSecrets(scenario), controls.map(({ label: _, ...rest }) => rest)]),
  );
}

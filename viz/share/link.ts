// A share link's fragment: #v=1&t=PLAYHEAD_MS&set=NAME%3DVALUE&s=SCENARIO. The seed is part of the scenario.
// Browsers never send a fragment to a server.

import { deflateSync, Inflate, strFromU8, strToU8 } from "fflate";

export interface Shared {
  text: string;
  atMs: number;
  /** The settings that it is being compared with. */
  comparison: Record<string, string> | null;
}

export class LinkError extends Error {}

const VERSION = "1";
export const MAX_UNPACKED_BYTES = 2_000_000;
/** Deflate grows data by at most about a thousand times, so the limit is checked about once a megabyte. */
const PIECE_BYTES = 1024;
const TOO_LARGE = `larger than a link's limit of ${MAX_UNPACKED_BYTES / 1e6} MB`;
const BROKEN = "This link is broken, most likely cut short when it was copied. Ask for it again.";

export function writeLink({ text, atMs, comparison }: Shared): string {
  const fields = new URLSearchParams({ v: VERSION, t: String(Math.round(atMs * 1000) / 1000) });
  for (const setting of Object.entries(comparison ?? {})) fields.append("set", setting.join("="));
  fields.set("s", pack(text));
  return `#${fields}`;
}

/** Null for a fragment that is no share link. */
export function readLink(fragment: string): Shared | null {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  if (!fields.has("v")) return null;
  if (fields.get("v") !== VERSION) {
    throw new LinkError("This link was made by a later release of Highwater. Open it with that release.");
  }
  const atMs = Number(fields.get("t"));
  const settings = fields.getAll("set").map((setting) => setting.split(/=(.*)/s, 2));
  if (settings.some(({ length }) => length < 2)) throw new LinkError(BROKEN);
  return {
    text: unpack(fields.get("s") ?? ""),
    atMs: Number.isFinite(atMs) ? Math.max(0, atMs) : 0,
    comparison: settings.length > 0 ? Object.fromEntries(settings) : null,
  };
}

export function pack(text: string): string {
  const bytes = strToU8(text);
  if (bytes.length > MAX_UNPACKED_BYTES) {
    throw new LinkError(`This scenario is ${TOO_LARGE}. Save it under Edit, and share the file.`);
  }
  const base64 = btoa(strFromU8(deflateSync(bytes, { level: 9 }), true));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function unpack(base64: string, mostBytes = MAX_UNPACKED_BYTES): string {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  const inflate = new Inflate((bytes, isLast) => {
    size += bytes.length;
    if (size > MAX_UNPACKED_BYTES) throw new LinkError(`This link unpacks to a scenario ${TOO_LARGE}.`);
    if (size > mostBytes) throw new LinkError("This link holds more than it should.");
    text += decoder.decode(bytes, { stream: !isLast });
  });
  try {
    const packed = strToU8(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), true);
    for (let at = 0; at < packed.length; at += PIECE_BYTES) {
      inflate.push(packed.subarray(at, at + PIECE_BYTES), at + PIECE_BYTES >= packed.length);
    }
  } catch (error) {
    throw error instanceof LinkError ? error : new LinkError(BROKEN);
  }
  if (text === "") throw new LinkError(BROKEN);
  return text;
}

import crc32 from "crc-32";

const utf8 = new TextEncoder();

export function keyBytes(key: string): Uint8Array {
  return utf8.encode(key);
}

/** The Java client's hash of a key, as a signed 32-bit number. Several pieces count as one key. */
export function murmur2(...pieces: Uint8Array[]): number {
  const multiplier = 0x5bd1e995;
  let hash = 0x9747b28c ^ pieces.reduce((sum, { length }) => sum + length, 0);
  let word = 0;
  let bits = 0;
  for (const bytes of pieces) {
    for (let at = 0; at < bytes.length; at++) {
      word |= bytes[at] << bits;
      bits += 8;
      if (bits < 32) continue;
      word = Math.imul(word, multiplier);
      hash = Math.imul(hash, multiplier) ^ Math.imul(word ^ (word >>> 24), multiplier);
      word = bits = 0;
    }
  }
  if (bits > 0) hash = Math.imul(hash ^ word, multiplier);
  hash = Math.imul(hash ^ (hash >>> 13), multiplier);
  return hash ^ (hash >>> 15);
}

/**
 * The murmur2 of kafkajs before 2.0. It multiplies in floating point, and mixes in the last bytes twice, so its
 * results differ from Java's.
 */
function floatingMurmur2(bytes: Uint8Array): number {
  const multiplier = 0x5bd1e995;
  let hash = 0x9747b28c ^ bytes.length;
  for (let at = 0; at < bytes.length; at += 4) {
    const word =
      (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) * multiplier;
    hash = (hash * multiplier) ^ ((word ^ (word >>> 24)) * multiplier);
  }
  const wholeWords = bytes.length & ~3;
  if (wholeWords < bytes.length) {
    for (let at = wholeWords; at < bytes.length; at++) hash ^= bytes[at] << (8 * (at - wholeWords));
    hash *= multiplier;
  }
  hash = (hash ^ (hash >>> 13)) * multiplier;
  return hash ^ (hash >>> 15);
}

/** FNV-1a, of which librdkafka takes the absolute value, as Sarama does. */
function fnv1a(bytes: Uint8Array): number {
  return Math.abs(bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5 | 0));
}

/** How each partitioner hashes a key. Java clears the sign bit, and librdkafka's CRC32 has none. */
export const keyHashes = {
  java: { label: "murmur2", of: (bytes: Uint8Array) => murmur2(bytes) & 0x7fffffff },
  crc32: { label: "CRC32", of: (bytes: Uint8Array) => crc32.buf(bytes) >>> 0 },
  fnv1a: { label: "FNV-1a", of: fnv1a },
  legacy: { label: "kafkajs's legacy hash", of: (bytes: Uint8Array) => floatingMurmur2(bytes) & 0x7fffffff },
};

export type KeyHash = keyof typeof keyHashes;

export const isKeyHash = (name: string): name is KeyHash => Object.hasOwn(keyHashes, name);

/** What a partitioner takes modulo the partition count. */
export function keyHash(key: string, hash: KeyHash): number {
  return keyHashes[hash].of(keyBytes(key));
}

/** Java's String.hashCode. */
export function javaHashCode(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

/** The partition of the offsets topic whose leader coordinates a group. */
export function offsetsPartitionOf(groupId: string, partitions: number): number {
  // Kafka takes the absolute value here, and the one number that has none becomes 0.
  return (Math.abs(javaHashCode(groupId)) & 0x7fffffff) % partitions;
}

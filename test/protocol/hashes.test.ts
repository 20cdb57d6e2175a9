import { expect, test } from "vitest";
import { keyBytes, keyHash, murmur2 } from "../../sim/protocol/hashes.ts";
import vectors from "./hash-vectors.json";

test.each(vectors.murmur2)("murmur2 of 0x%s is Kafka's", (hex, hash, key, partition) => {
  expect(murmur2(Buffer.from(hex, "hex"))).toBe(hash);
  if (key !== null) expect(keyHash(key, "java") % 100).toBe(partition);
});

test("librdkafka's hash is the unsigned CRC32", () => {
  expect(keyHash("123456789", "crc32")).toBe(0xcbf43926);
});

test("murmur2 of a key in pieces is that of the whole key, wherever it is cut", () => {
  const key = keyBytes("a-little-bit-longer-string");
  for (let cut = 0; cut <= key.length; cut++)
    expect(murmur2(key.subarray(0, cut), key.subarray(cut))).toBe(murmur2(key));
});

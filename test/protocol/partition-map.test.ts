import { expect, test } from "vitest";
import { Random } from "../../sim/kernel/random.ts";
import { PartitionMap } from "../../sim/protocol/partition-map.ts";
import { Catalog } from "../../sim/protocol/topic-partition.ts";

test.each([1, 12])(
  "a map of %i partitions in each of two clusters that share ids answers as a Map does",
  (count) => {
    const partitions = ["", "dr/"].flatMap((prefix) => new Catalog(prefix).partitions("orders", count));
    const random = new Random(1);
    const [map, plain] = [new PartitionMap(), new Map()];
    for (let step = 0; step < 3000; step++) {
      const tp = random.pick(partitions);
      const value = { tp };
      const draw = random.below(10);
      if (draw === 0) for (const each of [map, plain]) each.delete(tp);
      if (draw === 1) {
        map.add(value);
        plain.set(tp, value);
      }
      expect(map.get(tp)).toBe(plain.get(tp));
      if (draw < 2) expect([map.size, [...map.values()]]).toEqual([plain.size, [...plain.values()]]);
    }
  },
);

import fc from "fast-check";
import { expect, test } from "vitest";
import { Queue } from "../../sim/kernel/queue.ts";

test("a queue behaves as an array does", () => {
  const steps = fc.array(fc.constantFrom("push", "push", "push", "unshift", "shift", "shift", "drain"), {
    size: "medium",
  });
  fc.assert(
    fc.property(steps, (operations) => {
      const queue = new Queue();
      const array = [];
      for (const [item, operation] of operations.entries()) {
        if (operation === "drain") expect(queue.drain()).toEqual(array.splice(0));
        else if (operation === "shift") expect(queue.shift()).toBe(array.shift());
        else for (const list of [queue, array]) list[operation](item);
        expect([queue.peek(), queue.toArray()]).toEqual([array[0], array]);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

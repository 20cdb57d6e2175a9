// The lines from each producer to its topics, and from each partition to the consumer that owns it.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSize } from "../design/use-size.ts";
import { isDown } from "../stage/condition.ts";
import type { BoardProps } from "./shown.ts";

/** A line meets a tall card this many pixels under its top. */
const LOWEST_END = 70;

interface Wire {
  path: string;
  color: string;
}

function wiresOf(board: Element, { producers, groups }: BoardProps["shown"]): Wire[] {
  const origin = board.getBoundingClientRect();
  const named = (attribute: string, name: string) => `[data-${attribute}="${CSS.escape(name)}"]`;
  const wire = (from: string, to: string, color: string): Wire[] => {
    const [one, other] = [from, to].map((selector) => board.querySelector(selector)?.getBoundingClientRect());
    // On a phone the columns lie under each other, and the owners' names do the work.
    if (!one || !other || other.left < one.right) return [];
    const [x1, x2] = [one.right, other.left].map((x) => Math.round(x - origin.left));
    const [y1, y2] = [one, other].map(({ top, height }) =>
      Math.round(top + Math.min(height / 2, LOWEST_END) - origin.top),
    );
    const middle = (x1 + x2) / 2;
    return [{ path: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`, color }];
  };
  const writes = producers
    .filter((producer) => !isDown(producer))
    .flatMap(({ name, topics }) =>
      topics.flatMap((topic) => wire(named("writer", name), named("topic", topic), "var(--line-strong)")),
    );
  const reads = groups
    .flatMap(({ consumers }) => consumers)
    .flatMap(({ member: { name, partitions }, color }) =>
      partitions.flatMap(({ partition }) =>
        wire(`${named("partition", partition)} .owners`, named("consumer", name), color),
      ),
    );
  return [...writes, ...reads];
}

export function Wires({ shown }: BoardProps) {
  const layer = useRef<HTMLDivElement>(null);
  const [wires, setWires] = useState<Wire[]>([]);
  useSize(layer);
  useLayoutEffect(() => {
    // The board chooses its density in its own effect, which comes after this one.
    queueMicrotask(() => {
      const board = layer.current?.parentElement;
      const measured = board ? wiresOf(board, shown) : [];
      if (JSON.stringify(measured) !== JSON.stringify(wires)) setWires(measured);
    });
  });
  return (
    <div ref={layer} class="board-wires">
      <svg aria-hidden="true">
        {wires.map(({ path, color }, place) => (
          <path key={place} d={path} stroke={color} />
        ))}
      </svg>
    </div>
  );
}

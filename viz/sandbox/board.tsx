// The cluster as a learner knows it: producers, each topic's partitions with their records, and who reads which.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useSize } from "../design/use-size.ts";
import { word } from "../learn/words.ts";
import { Brokers } from "./brokers.tsx";
import { Groups } from "./groups.tsx";
import { Producers } from "./producers.tsx";
import { type BoardProps, shownOf } from "./shown.ts";
import { Topics } from "./topics.tsx";
import { Wires } from "./wires.tsx";

const DENSITIES = ["roomiest", "roomy", "tight", "tighter", "tightest"];

export function Board({ replay, frame }: Omit<BoardProps, "shown">) {
  const board = useRef<HTMLElement>(null);
  const props = { replay, frame, shown: shownOf(frame) };
  useSize(board);
  const fitted = useRef("");

  // It takes the roomiest drawing that fits, and is tried again only when its size or its contents' changes.
  useLayoutEffect(() => {
    const element = board.current;
    if (!element) return;
    const arrangement = () => {
      const rows = element.querySelectorAll(".partition, .commit, .consumer, .card-box").length;
      return [element.clientWidth, element.clientHeight, element.scrollHeight, rows].join();
    };
    if (arrangement() === fitted.current) return;
    for (const density of DENSITIES) {
      element.dataset.density = density;
      if (element.scrollHeight <= element.clientHeight) break;
    }
    fitted.current = arrangement();
  });

  return (
    <section ref={board} class="board" aria-label={word("cluster")}>
      <div class="board-columns" dir="ltr">
        <Producers {...props} />
        <Topics {...props} />
        <Groups {...props} />
        <Wires {...props} />
      </div>
      <Brokers frame={frame} />
    </section>
  );
}

import type { Message } from "../../sim/index.ts";
import { formatTime } from "../design/format.ts";
import { pauseAt } from "./steps.tsx";
import "./sequence.css";

const BEFORE = 6;
const SHOWN = 16;

/** A sequence diagram of the messages on either side of the playhead. */
export function Sequence({ messages, atMs }: { messages: readonly Message[]; atMs: number }) {
  const latest = messages.findLastIndex(({ sentMs }) => sentMs <= atMs);
  const first = Math.max(0, Math.min(latest + 1 - BEFORE, messages.length - SHOWN));
  const shown = messages.slice(first, first + SHOWN);
  if (shown.length === 0) return <p class="soft">There are none around this time.</p>;

  const isBroker = (name: string) => Number(/broker-\d+$/.test(name));
  const nodes = [...new Set(shown.flatMap(({ from, to }) => [from, to]))].sort(
    (a, b) => isBroker(a) - isBroker(b) || a.localeCompare(b, "en", { numeric: true }),
  );
  const centre = (node: string) => ((nodes.indexOf(node) + 0.5) * 100) / nodes.length;
  return (
    <figure class="sequence" aria-label="Sequence diagram" style={{ "--lanes": nodes.length }}>
      <div class="sequence-heads" data-crowded={nodes.length > 5}>
        {nodes.map((node) => (
          <span key={node} class="clip" title={node}>
            {node}
          </span>
        ))}
      </div>
      {shown.map((message, index) => {
        const { id, from, to, api, kind, summary, error, sentMs, arrivedMs } = message;
        const [start, end] = [centre(from), centre(to)];
        return (
          <button
            key={id}
            type="button"
            class="sequence-row"
            aria-current={first + index === latest}
            title={`${from} to ${to}: ${summary}`}
            onClick={() => pauseAt(sentMs)}
          >
            <span class="sequence-words">
              <span class={error || arrivedMs === null ? "bad" : ""}>
                <b>{kind === "request" ? api : `${api} reply`}</b> {summary}
                {arrivedMs === null && " (does not arrive)"}
              </span>
              <time class="soft number">{formatTime(sentMs * 1000, 4)}</time>
            </span>
            <span class="offscreen">
              from {from} to {to}
            </span>
            <span
              class="sequence-arrow"
              data-kind={kind}
              data-leftward={end < start}
              style={{
                marginLeft: `${Math.min(start, end)}%`,
                width: `${Math.max(2, Math.abs(end - start))}%`,
              }}
            />
          </button>
        );
      })}
    </figure>
  );
}

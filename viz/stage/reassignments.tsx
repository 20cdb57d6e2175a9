import { describeReassignment, type Frame } from "../../sim/index.ts";

/** The most that are listed. The inspector's tables have every partition. */
const MOST_SHOWN = 2;

/** The reassignments so far, with those under way first. */
export default function Reassignments({ frame }: { frame: Frame }) {
  const shown = frame.reassignments
    .toReversed()
    .toSorted((a, b) => Number(a.remainingBytes === 0) - Number(b.remainingBytes === 0))
    .slice(0, MOST_SHOWN);
  return (
    <div class="reassignments" data-part="reassignments">
      {shown.map((move) => (
        <p key={move.startedMs} class={move.outlook === "never" ? "bad" : ""}>
          <progress
            aria-label="Share copied"
            value={
              move.outlook === "finished" ? 1 : move.movedBytes / (move.movedBytes + move.remainingBytes || 1)
            }
          />
          <span class="number">
            <b>Move</b> of {describeReassignment(move)}
          </span>
        </p>
      ))}
    </div>
  );
}

import type { FaultSpan, NodeFrame } from "../../sim/index.ts";
import { faultKindOf, takesDown } from "../../sim/index.ts";
import { formatSpan } from "../design/format.ts";
import type { Scene } from "./scene.ts";

export interface Condition {
  look: "well" | "idle" | "down" | "cut" | "hampered" | "stale";
  tone: "bad" | "warning" | "soft";
  /** One word, for where there is no room. */
  word: string;
  short: string;
  text: string;
}

const DOWN = { killed: "killed", stopped: "stopped", "powered-off": "no power" };

export const isDown = (node: NodeFrame): boolean => node.process in DOWN;

/** The one thing most worth knowing about a node. */
export function conditionOf(node: NodeFrame, { frame, replay }: Pick<Scene, "frame" | "replay">): Condition {
  const latest = (name: FaultSpan["do"]) => node.faults.findLast((fault) => fault.do === name);
  const under = (fault: FaultSpan | undefined, word: string, text = word) => {
    if (!fault || fault.endMs >= replay.recordedMs) return { word, short: word, text };
    const seconds = Math.ceil((fault.endMs - frame.atMs) / 1000);
    const left = `${formatSpan(seconds * 1e6)} left`.replaceAll(" ", "\u00a0");
    return { word, short: `${word} · ${left}`, text: `${text} · ${left}` };
  };
  const { process } = node;
  // A client that is not due to start yet is not shown as down.
  if (
    process === "stopped" &&
    node.faults.length === 0 &&
    (node.kind === "producer" || node.kind === "consumer")
  ) {
    return { look: "idle", tone: "soft", ...under(undefined, "not running") };
  }
  if (process === "killed" || process === "stopped" || process === "powered-off") {
    return {
      look: "down",
      tone: "bad",
      ...under(
        node.faults.findLast((fault) => takesDown(fault.do)),
        DOWN[process],
      ),
    };
  }
  if (process !== "running") return { look: "hampered", tone: "warning", ...under(latest("pause"), process) };
  const cut = latest("cut");
  if (cut) return { look: "cut", tone: "bad", ...under(cut, "cut off", cut.effect) };
  const disk = latest("fail-disk");
  if (disk) return { look: "hampered", tone: "bad", ...under(disk, "disk failed") };
  const other = node.faults.findLast(
    (fault) => faultKindOf(fault.do)?.plain && !faultKindOf(fault.do)?.process,
  );
  if (other) return { look: "hampered", tone: "bad", ...under(other, other.effect) };
  const slow = latest("slow");
  if (slow) return { look: "hampered", tone: "warning", ...under(slow, "slow", slow.effect) };
  const [belief] = node.stale;
  if (belief) return { look: "stale", tone: "warning", word: "stale", short: belief, text: belief };
  return { look: "well", tone: "soft", word: "", short: "", text: "" };
}

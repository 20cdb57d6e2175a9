import { type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import { listed } from "../../kernel/wording.ts";
import type { Observer } from "../../observe/observer.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { RollingRestart } from "../../scenario/plan/actions.ts";
import { type Node, type Nodes, namesOf } from "../nodes/nodes.ts";
import type { Faults } from "./faults.ts";

const CHECK_EVERY_US = 250 * MS;

export interface Operator {
  nodes: Nodes;
  faults: Faults;
  observer: Observer;
}

/** How far a rolling restart has come. */
export interface RestartProgress {
  readonly nodes: readonly Node[];
  /** How many of them have been started again. */
  restarted: number;
  isDone: boolean;
}

/** Restarts the nodes one after another, as a careful operator's script does. */
export function* rollingRestart(
  step: RollingRestart,
  action: number,
  progress: RestartProgress,
  operator: Operator,
): Task {
  const { nodes, faults, observer } = operator;
  const { clock } = nodes.world;
  const sleep = (delayUs: number) => wait((resume) => clock.timer(resume).after(delayUs));
  for (const node of progress.nodes) {
    const old = node.supervisor.process;
    const undo = faults.play({ do: step.how, target: [node.name] }, action, [node], []);
    if (old?.alive) yield* wait((resume) => old.onExit(() => resume()));
    yield* sleep(step.downtimeUs);
    nodes.install(node, step.release);
    undo();
    progress.restarted++;
    if (step.waitUs !== null) {
      yield* sleep(step.waitUs);
      continue;
    }
    // The check must pass twice in a row, so that a process which has only just come up has had time to make itself known.
    for (let passes = 0; passes < 2; passes = isBack(node, observer) ? passes + 1 : 0)
      yield* sleep(CHECK_EVERY_US);
  }
  progress.isDone = true;
}

/** Says in a clause what the rolling restart has yet to do, or returns null if it is done. The wait after the last node does not count once that node is back. */
export function whatIsLeftOf(
  { nodes, restarted, isDone }: RestartProgress,
  observer: Observer,
): string | null {
  const left = nodes.slice(restarted);
  if (left.length > 0) return `the rolling restart had yet to restart ${listed(namesOf(left))}`;
  const last = nodes.at(-1);
  return isDone || !last || isBack(last, observer)
    ? null
    : `the rolling restart was waiting for ${last.name}`;
}

function isBack(node: Node, observer: Observer): boolean {
  if (node.hasFinished && node.supervisor.state === "stopped") return true;
  if (node.supervisor.state !== "running") return false;
  const { name, id = -1, group = "", catalog } = node;
  // Each role opens its port once it is ready.
  const listens = node.host.process?.listeners.size === node.roles.length;
  switch (node.roles[0]) {
    case "producer":
      return true;
    case "consumer":
      return observer.groups.hasTakenIn(group, name);
    case "zookeeper":
    case "controller":
      return listens;
    case "broker":
      for (const { tp, replicas, isr, leader } of observer.storedPartitions()) {
        const isBehind = replicas.includes(id) && (!isr.includes(id) || leader === NO_LEADER);
        // The observer has every cluster's partitions, and broker ids repeat.
        if (isBehind && tp === catalog.partition(tp.topic, tp.partition)) return false;
      }
      return listens;
  }
}

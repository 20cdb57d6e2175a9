// The console's own commands: time, faults and jobs.

import { span } from "../../kernel/wording.ts";
import { plainFaults } from "../../protocol/faults.ts";
import { parseMicroseconds } from "../../scenario/schema/quantities.ts";
import type { Context } from "../command.ts";
import type { LiveAction } from "../edits.ts";
import { Refusal } from "../failures.ts";
import type { JobControl } from "../job-control.ts";

type Builtin = (args: string[], context: Context, jobs: JobControl) => void;

const LONGEST_SLEEP_MS = 86_400_000;
const BROKER_VERBS = [...plainFaults, "cut", "heal", "start"] as const;
/** Longer than a controlled shutdown or a start takes in a healthy cluster. */
const BROKER_WAIT_MS = 30_000;

const HELP = [
  "Kafka's tools, with or without bin/ and .sh. Any --bootstrap-server means the simulated cluster.",
  "  kafka-topics  kafka-console-producer  kafka-console-consumer  kafka-consumer-groups  kafka-configs",
  "  Each has examples under --help.",
  "The cluster. Its clock stands still while the prompt waits.",
  "  sleep 10                     let time pass; also 500ms, 5m or 1h",
  "  broker stop 1                also kill, power-off, pause and cut; start and heal undo them",
  "  broker kill 1 for 30s        undo it after a while",
  "  brokers                      which brokers are up",
  "  time                         how long the cluster has run",
  "Consumers in the background",
  "  kafka-console-consumer … &   go on reading while you type",
  "  jobs                         list them",
  "  kill %1                      stop one; with -9, without leaving its group",
  "Pipes take echo, printf, seq, cat, grep, head, tail, sort and wc -l.",
];

/** A bare number is seconds, as for the shell's own `sleep`. */
function millisecondsIn(text = ""): number {
  const us = parseMicroseconds(/^[\d.]+$/.test(text) ? `${text}s` : text);
  if (us === undefined) throw new Refusal("Give a time, such as 10, 500ms or 5m.");
  return Math.ceil(us / 1000);
}

export const builtins: Record<string, Builtin> = {
  help(_, { out, host }) {
    for (const line of [...HELP, ...Object.values(host.commands ?? {}).map(({ help }) => help)]) out(line);
  },
  time(args, { run, out }) {
    if (args.length > 0)
      throw new Refusal("Here it only says how long the cluster has run. Give it no command.");
    out(span(run.nowMs));
  },
  sleep(args, _, jobs) {
    const ms = millisecondsIn(args.join(""));
    if (ms > LONGEST_SLEEP_MS) throw new Refusal("That is too long: the limit is a day at a time.");
    jobs.pass(ms);
  },
  brokers(_, { run, out }) {
    const { topology, registered } = run.observer.clusterView;
    for (const { name, state } of topology.ofKind("broker", run.metadata.cluster))
      out(`${name} is ${state}, and ${registered.has(name) ? "counts" : "does not count"} as alive`);
  },
  broker([word, id = "", ...rest], { run, out }, jobs) {
    const verb = BROKER_VERBS.find((each) => each === word);
    const takesTime = verb !== "start" && verb !== "heal";
    if (!verb || !/^(broker-)?\d+$/.test(id) || (rest.length > 0 && (rest[0] !== "for" || !takesTime)))
      throw new Refusal(`Write broker ${BROKER_VERBS.join("|")} ID. A fault may end in "for 30s".`);
    const target = `broker-${id.replace("broker-", "")}`;
    const lasting = rest.length > 0 && { for: `${millisecondsIn(rest.slice(1).join(""))}ms` };
    if (verb === "pause" && !lasting)
      throw new Refusal(`Say for how long, as in: broker pause ${id} for 20s`);
    const reason = run.ask({ do: verb, target, ...lasting } as LiveAction);
    if (reason !== null) throw new Refusal(`Nothing happened: ${reason}.`);
    const { registered } = run.observer.clusterView;
    if (verb === "stop") run.waitFor(() => run.stateOf(target) !== "stopping", BROKER_WAIT_MS);
    if (verb === "start")
      run.waitFor(() => run.stateOf(target) === "running" && registered.has(target), BROKER_WAIT_MS);
    const state =
      { cut: "cut off from every other node", heal: "connected again" }[verb as string] ??
      run.stateOf(target);
    const isUnnoticed = takesTime && registered.has(target);
    out(
      `${target} is ${state}.${isUnnoticed ? " The controller has not noticed yet: let time pass, as with sleep 20." : ""}`,
    );
    jobs.report();
  },
  jobs(_, { out }, { terminal }) {
    for (const { number, command } of terminal.consumers) out(`[${number}] Running  ${command} &`);
  },
  kill(args, { run }, jobs) {
    const isForced = /^-(9|(SIG)?KILL)$/.test(args[0] ?? "");
    const numbers = args.slice(/^-(\d+|[A-Z]+)$/.test(args[0] ?? "") ? 1 : 0);
    const chosen = numbers.map((text) => jobs.terminal.consumers.find(({ number }) => text === `%${number}`));
    if (chosen.length === 0 || !chosen.every((job) => job !== undefined))
      throw new Refusal(
        "Give the number of a consumer that jobs lists, as in: kill %1. For a broker: broker kill 1",
      );
    for (const job of new Set(chosen)) {
      if (isForced) run.ask({ do: "kill", target: job.node });
      jobs.end(job);
    }
  },
};

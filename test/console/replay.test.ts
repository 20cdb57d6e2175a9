// A session's own run takes its actions one by one. It must do just what a replay of its scenario does.

import { expect, test } from "vitest";
import { Simulation } from "../../sim/cluster/simulation.ts";
import { Random } from "../../sim/kernel/random.ts";
import { planScenario } from "../../sim/scenario/index.ts";
import { isThorough } from "../thorough.ts";
import { open } from "./terminal.ts";

const busy = {
  duration: "20s",
  brokers: 3,
  topics: [{ name: "a", partitions: 2, replicationFactor: 3, existing: "20KB" }],
  producers: [{ name: "shop", topic: "a", rate: 3, keys: 4 }],
  groups: [{ name: "g", topics: ["a"] }],
  timeline: [{ at: "9s", do: "pause", target: "broker-2", for: "1s", repeat: { every: "15s" } }],
  chaos: { count: 2, targets: "all", faults: ["pause", "cut"] },
};
const clusters = [
  { kafka: "4.1", duration: "30s", brokers: 3 },
  { kafka: "3.9", ...busy },
  { kafka: "4.1", ...busy, canary: { rate: 0.2 } },
  { kafka: "0.10", ...busy },
  { kafka: "0.8", duration: "5s", brokers: 3 },
  { kafka: "4.1", ...busy, groups: [{ name: "g", topics: ["a"], writesTo: { topic: "b" } }] },
  { kafka: "3.9", ...busy, clusters: [{ name: "far", brokers: 1 }], mirrors: [{ name: "copy", to: "far" }] },
];

function randomLine(random: Random): string {
  const pick = (...items) => random.pick(items);
  const topic = `--topic ${pick("a", "a", "b")}`;
  const group = `--group ${pick("g", "g", "h")}`;
  return pick(
    `kafka-topics @ --create ${topic} --partitions 2 --replication-factor ${pick(1, 3)}`,
    `kafka-topics @ ${topic} ${pick("--delete", `--alter --partitions ${pick(2, 3, 4)}`, "--describe")}`,
    `printf 'k:1\\nj:2\\n' | kafka-console-producer @ ${topic} ${pick("", "--property parse.key=true --property key.separator=:")}`,
    `kafka-console-producer @ ${topic} ${pick("", "--sync", "--compression-codec")}\none\ntwo`,
    `kafka-console-consumer @ ${topic} ${pick(group, group, "", "--partition 0")} ${pick("--from-beginning", "")} ${pick("&", "", "--max-messages 2", "--timeout-ms 4000 &")}`,
    `kafka-console-consumer @ ${topic} ${group} --consumer-property group.protocol=consumer &`,
    `kafka-consumer-groups @ ${group} --reset-offsets ${topic} ${pick("--to-earliest", "--shift-by -1", "--by-duration PT5S")} --execute`,
    `kafka-consumer-groups @ ${group} ${pick("--delete", `--delete-offsets ${topic}`, "--describe", "--describe --members", "--describe --state")}`,
    `kafka-configs @ --alter ${pick(topic, topic, "--broker 1", "--broker-defaults")} ${pick("--add-config min.insync.replicas=2", "--delete-config min.insync.replicas")}`,
    `$ broker ${pick("kill", "stop", "cut")} ${pick(0, 1)} for 8s`,
    `$ kill ${pick("", "-9")} %1`,
    `$ sleep ${pick(1, 7)}`,
  );
}

const told = ({ events }) => events.map(({ causes, ...event }) => JSON.stringify(event));

const rounds = isThorough ? 10 * clusters.length : 3;

test.each(Array.from({ length: rounds }, (_, round) => round))(
  "a random session is its own replay: %i",
  (round) => {
    const random = new Random(round, "session");
    const terminal = open(clusters[round % clusters.length]);
    for (let line = 0; line < 14; line++) terminal.type(randomLine(random));
    const { scenario, atMs } = terminal.enter({ key: "hang-up" });
    const replay = new Simulation({ ...planScenario(scenario), exact: true });
    replay.runUntil(atMs * 1000);
    expect(scenario.timeline?.length).toBeGreaterThan(2);
    expect(told(terminal.session.run.observer)).toEqual(told(replay.observer));
    // The audit throws if an invariant is broken.
    replay.finish();
  },
);

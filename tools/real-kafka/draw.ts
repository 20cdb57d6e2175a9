// Draws a scenario to hold out. The model's answers play no part in it, so the draw can't favour the model.

import seedrandom from "seedrandom";
import { isOlder, type Release } from "../../sim/protocol/versions/index.ts";
import { type Chooser, chooserOf } from "../fuzz/chooser.ts";
import { isJava, OWN_JAVA } from "./harness/libraries.ts";
import { type RealScenario, realScenarioOf, type Settings } from "./harness/scenario.ts";

/** Time for a request of 30 s to time out, or for a broker to start and catch up, after the last fault has ended. */
const RECOVERY_S = 32;
/** The producers stop this long before the end, so that their last records are answered and read. */
const DRAIN_S = 6;

export function drawScenario(seed: number): RealScenario {
  const random = seedrandom.alea(`held-out ${seed}`);
  const choose = chooserOf((min, max) => min + Math.floor(random() * (max - min + 1)));
  const kafka = choose.pick("0.10", "2.8", "2.8", "3.9", "3.9", "3.9", "4.1", "4.1", "4.4", "4.4");
  const isKRaft = kafka === "3.9" ? choose.pick(false, false, true) : !isOlder(kafka, "4.0");
  const groups = choose.pick(true, true, false) ? [group(choose, kafka)] : [];
  const faults = drawFaults(choose, isKRaft, groups.length > 0);
  const durationS = Math.max(...faults.map(({ atS, forS }) => atS + forS)) + RECOVERY_S;
  const scenario = {
    version: 1,
    title: `Drawn at random, seed ${seed}`,
    kafka,
    duration: `${durationS}s`,
    brokers: 3,
    ...(isKRaft ? { kraft: {} } : { controller: choose.integer(0, 2) }),
    brokerConfig: {
      "min.insync.replicas": choose.integer(1, 2),
      "unclean.leader.election.enable": choose.pick(false, false, true),
      ...choose.some({ "replica.lag.time.max.ms": [10_000] }),
    },
    topics: [{ name: "orders", assignment: assignment(choose) }],
    producers: choose.several(1, 2, (index) => ({
      name: ["checkout", "payments"][index],
      topic: "orders",
      rate: choose.integer(10, 50),
      keys: 30,
      stop: `${durationS - DRAIN_S}s`,
      ...producerClient(choose, kafka),
    })),
    groups,
    timeline: faults.map(({ atS, forS, ...fault }) => ({ at: `${atS}s`, ...fault, for: `${forS}s` })),
  };
  return realScenarioOf(`drawn-${seed}`, JSON.stringify(scenario));
}

function assignment(choose: Chooser): number[][] {
  const first = choose.integer(0, 2);
  const replicas = choose.pick([0, 1], [0, 1, 2], [0, 1, 2]);
  return choose.several(1, 3, (partition) => replicas.map((replica) => (first + partition + replica) % 3));
}

function library(choose: Chooser, kafka: Release): string {
  // Kafka 4 no longer speaks to the Java client of 0.10.
  const oldJava = isOlder(kafka, "4.0") ? choose.pick("java-0.10", "java-2.8") : "java-2.8";
  return choose.pick(OWN_JAVA, OWN_JAVA, oldJava, "librdkafka", "kafkajs");
}

function producerClient(choose: Chooser, kafka: Release): { client: string; config: Settings } {
  const client = library(choose, kafka);
  const acks = choose.some({ acks: [1, client === "kafkajs" ? -1 : "all"] });
  if (!isJava(client)) return { client, config: acks };
  const release = client === OWN_JAVA ? kafka : client.replace("java-", "");
  const retries =
    release === "0.10"
      ? choose.some({ retries: [1000] })
      : choose.oneIn(4, () => ({ "enable.idempotence": false }));
  return {
    client,
    config: { ...acks, ...retries, ...choose.some({ "request.timeout.ms": [5000, 10_000] }) },
  };
}

function group(choose: Chooser, kafka: Release) {
  const client = library(choose, kafka);
  const isIncremental = client === OWN_JAVA && !isOlder(kafka, "4.0") && choose.pick(true, false);
  // A default session of 30 or 45 s would often outlast the run.
  const config =
    client === "kafkajs"
      ? { fromBeginning: true, sessionTimeout: 10_000 }
      : {
          "auto.offset.reset": "earliest",
          ...(isIncremental ? { "group.protocol": "consumer" } : { "session.timeout.ms": 10_000 }),
        };
  return { name: "billing", topics: ["orders"], consumers: choose.integer(1, 2), client, config };
}

/** The first fault strikes a broker, when a group of two may still be forming. A second may overlap it. */
function drawFaults(choose: Chooser, isKRaft: boolean, hasGroup: boolean) {
  const quorum = isKRaft ? "controllers" : "zookeeper";
  const broker = () => {
    const action = choose.pick("kill", "stop", "pause", "cut", "cut", "power-off");
    const from = choose.pick(["brokers"], [quorum], ["brokers", quorum], ["all"]);
    return { do: action, target: `broker-${choose.integer(0, 2)}`, ...(action === "cut" && { from }) };
  };
  const other = (target: string) => () => ({ do: choose.pick("kill", "stop", "pause"), target });
  const voter = other(`${isKRaft ? "controller" : "zookeeper"}-${choose.integer(0, 2)}`);
  const second = choose.pick(null, broker, broker, voter, hasGroup ? other("billing-0") : null);
  return [
    { atS: choose.integer(5, 8), ...broker(), forS: choose.integer(4, 24) },
    ...(second ? [{ atS: choose.integer(10, 18), ...second(), forS: choose.integer(3, 14) }] : []),
  ];
}

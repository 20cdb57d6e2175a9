import { expect, it } from "vitest";
import { realScenarioOf } from "../../tools/real-kafka/harness/scenario.ts";
import { unplayableParts } from "../../tools/real-kafka/harness/unplayable.ts";

const slow = (change: object) => ({ timeline: [{ at: "1s", do: "slow", target: "broker-0", ...change }] });

it.each([
  [{}, []],
  [slow({ network: { bandwidth: "1MB/s" } }), []],
  [slow({ network: { latency: "50ms" } }), [/slow/]],
  [{ kafka: "0.9", disk: { latency: "5ms" } }, [/Kafka 0.9/, /disk/]],
  [{ kafka: "4.1", kraft: { combined: true } }, []],
  [{ kraft: {}, timeline: [{ at: "1s", do: "rolling-restart", kafka: "4.1" }] }, []],
  [{ kraft: {}, timeline: [{ at: "1s", do: "rolling-restart", kafka: "4.0" }] }, [/Kafka 4.0/]],
  [{ brokers: [{ id: 0 }, { id: 1, kafka: "3.7" }] }, [/Kafka 3.7/]],
  [{ disk: { ephemeral: true } }, [/disk/]],
  [{ kafka: "4.1", brokerConfig: { "eligible.leader.replicas.version": 0 } }, [/eligible/]],
  [{ timeline: [{ at: "1s", do: "create-topic", topic: "late" }] }, [/create-topic/]],
])("says what it can't play of %j", (fields, parts) => {
  const scenario = realScenarioOf("scenario", JSON.stringify({ duration: "10s", brokers: 3, ...fields }));
  expect(unplayableParts(scenario)).toEqual(parts.map((part) => expect.stringMatching(part)));
});

import { expect, it } from "vitest";
import { drawScenario } from "../../tools/real-kafka/draw.ts";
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
  [{ kafka: "3.9", disk: { capacity: "1GB" } }, []],
  [
    { disk: { capacity: "1GB" }, timeline: [{ at: "1s", do: "fail-disk", target: "broker-0" }] },
    [/fail-disk/],
  ],
  [{ clusters: [{ name: "dr", brokers: 1 }] }, [/several clusters/]],
  [{ disk: { ephemeral: true } }, [/disk/]],
  [{ kafka: "4.1", brokerConfig: { "eligible.leader.replicas.version": 0 } }, [/eligible/]],
  [{ timeline: [{ at: "1s", do: "create-topic", topic: "late" }] }, [/create-topic/]],
])("says what it can't play of %j", (fields, parts) => {
  const scenario = realScenarioOf("scenario", JSON.stringify({ duration: "10s", brokers: 3, ...fields }));
  expect(unplayableParts(scenario)).toEqual(parts.map((part) => expect.stringMatching(part)));
});

it("draws short scenarios that it can play, over every release, client and fault, and the same from the same seed", () => {
  const drawn = Array.from({ length: 60 }, (_, index) => drawScenario(index + 1));
  const seen = (valuesOf) => [...new Set(drawn.flatMap(valuesOf))].sort().join(" ");
  expect(drawn.flatMap(unplayableParts)).toEqual([]);
  expect(seen(({ use }) => use)).toBe("held-out");
  expect(seen(({ releases }) => releases)).toBe("0.10 2.8 3.9 4.1 4.4");
  expect(seen(({ libraries }) => libraries)).toBe("java java-0.10 java-2.8 kafkajs librdkafka");
  expect(seen(({ plan }) => plan.timeline.map((action) => action.do))).toBe("cut kill pause power-off stop");
  expect(Math.max(...drawn.map(({ plan }) => plan.durationUs))).toBeLessThanOrEqual(64e6);
  expect(drawScenario(1).written).toEqual(drawn[0].written);
});

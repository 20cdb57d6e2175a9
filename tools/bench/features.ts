// One short scenario for each feature, and files to import. At `size` 10 there are ten times the topics and the clients.

import type { Scenario, SourceFile } from "../../sim/index.ts";
import { listing } from "./oversized.ts";

export const SIZES = [1, 10];

const numbered = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

type Producer = NonNullable<Scenario["producers"]>[number];
type Group = NonNullable<Scenario["groups"]>[number];

/** Six brokers lose one for 10 s. Each service is a producer, a topic of 12 partitions and a group of two. */
function services(
  size: number,
  producer: (name: string) => Partial<Producer>,
  group: Partial<Group> = {},
): Scenario {
  const names = numbered(4 * size, (index) => `service-${index}`);
  return {
    kafka: "4.1",
    duration: "30s",
    brokers: 6,
    brokerConfig: { "min.insync.replicas": 2 },
    topics: names.map((name) => ({ name, partitions: 12, replicationFactor: 3 })),
    producers: names.map((name) => ({ name, topic: name, rate: 20, keys: 100, ...producer(name) })),
    groups: names.map((name) => ({ name: `reads-${name}`, topics: [name], consumers: 2, ...group })),
    timeline: [{ at: "10s", do: "kill", target: "broker-1", for: "10s" }],
  };
}

const withClient = (client: string) => (size: number) => services(size, () => ({ client }), { client });

export const features: Record<string, (size: number) => Scenario> = {
  "Java clients": withClient("java-4.1"),
  librdkafka: withClient("librdkafka"),
  kafkajs: withClient("kafkajs"),
  transactions: (size) =>
    services(size, (name) => ({ transaction: { every: "500ms" }, config: { "transactional.id": name } }), {
      config: { "isolation.level": "read_committed" },
    }),
  quotas(size) {
    const scenario = services(size, () => ({ recordSize: 1000 }));
    const quotas = scenario.producers?.map(({ name }) => ({ client: name, producer_byte_rate: "3KB/s" }));
    return { ...scenario, quotas };
  },
  upgrade: (size) => ({
    ...services(size, () => ({})),
    kafka: "4.0",
    timeline: [{ at: "4s", do: "rolling-restart", kafka: "4.1", downtime: "1s" }],
  }),
};

export const filesToImport = (size: number): SourceFile[] => [
  { name: "server.properties", text: "process.roles=broker\nmin.insync.replicas=2\n" },
  { name: "topics.txt", text: listing(100 * size, 12) },
  ...numbered(4 * size, (index) => ({
    name: `producer-${index}.properties`,
    text: `client.id=service-${index}\nacks=all\nlinger.ms=${index}\n`,
  })),
];

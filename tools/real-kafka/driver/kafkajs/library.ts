// The part of kafkajs that the driver uses. It is installed in the harness's cache, so its own types are not at hand.

import { createRequire } from "node:module";
import type { Settings } from "../../harness/scenario.ts";

export interface Message {
  key: string | null;
  value: Buffer;
}

type Partitioner = (record: { topic: string; message: Message }) => number;

export interface Producer {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
  /** With a broker before 0.11, kafkajs calls the first offset `offset`. */
  send(record: {
    topic: string;
    messages: Message[];
  }): Promise<{ partition: number; baseOffset?: string; offset?: string }[]>;
}

export interface Delivery {
  topic: string;
  partition: number;
  message: Message & { offset: string };
}

interface ConsumerEvents {
  "consumer.group_join": { memberAssignment: Record<string, number[]> };
  "consumer.crash": { error: Error; restart: boolean };
}

export interface Consumer {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
  subscribe(subscription: { topics: string[] }): Promise<void>;
  run(options: { eachMessage(delivery: Delivery): Promise<void> }): Promise<void>;
  commitOffsets(offsets: { topic: string; partition: number; offset: string }[]): Promise<void>;
  on<Name extends keyof ConsumerEvents>(
    name: Name,
    listener: (event: { payload: ConsumerEvents[Name] }) => void,
  ): void;
}

interface Library {
  Kafka: new (
    options: object,
  ) => { producer(options: object): Producer; consumer(options: object): Consumer };
  Partitioners: Record<string, () => Partitioner>;
  CompressionTypes: Record<string, number>;
}

export const kafkajs: Library = createRequire(import.meta.url)(process.argv[2]);

/** Each call of kafkajs takes the options that it knows, so one object serves them all. */
export function optionsOf(config: Settings): Record<string, unknown> {
  const retry = Object.entries(config)
    .filter(([name]) => name.startsWith("retry."))
    .map(([name, value]) => [name.slice("retry.".length), value]);
  const codec = Object.entries(kafkajs.CompressionTypes).find(
    ([name]) => name.toLowerCase() === String(config.compression).toLowerCase(),
  );
  return {
    ...config,
    ...(retry.length > 0 && { retry: Object.fromEntries(retry) }),
    compression: codec?.[1],
    brokers: String(config["bootstrap.servers"]).split(","),
    clientId: config["client.id"],
    groupId: config["group.id"],
    rackId: config["client.rack"] ?? config.rackId,
    autoCommit: config["enable.auto.commit"] ?? config.autoCommit,
    logCreator:
      () =>
      ({ label, log: { timestamp, message, error } }: { label: string; log: Record<string, string> }) =>
        console.error(`${timestamp} ${label} [clientId=${config["client.id"]}] ${message} ${error ?? ""}`),
  };
}

import { readFileSync } from "node:fs";
import { Application, nowUs, type Plan } from "./application.ts";
import { kafkajs, type Message, optionsOf } from "./library.ts";

interface Rate {
  rate: number;
  sinceUs: number;
}

export interface ProducerPlan extends Plan, Rate {
  life: number;
  keys: string[];
  recordSize: number;
  payload: string;
  arrivals: "steady" | "poisson";
  stopUs: number;
}

const HEADER_BYTES = 8;
const numberOf = ({ value }: Message) => value.readInt32BE(4);

/**
 * Sends records on schedule, as a server's request handlers do: no `send()` waits for the one before.
 * A record whose `send()` is rejected is not sent again.
 */
export class ProducerApplication extends Application<ProducerPlan> {
  private readonly options = optionsOf(this.plan.config);
  private readonly payload = readFileSync(this.plan.payload);
  private readonly placed = new WeakMap<Message, number>();
  private readonly producer = new kafkajs.Kafka(this.options).producer({
    ...this.options,
    createPartitioner: () => this.notingPartitioner(),
  });
  /** By topic, the records that wait until there are `messages` of them. */
  private readonly gathered = new Map<string, Message[]>();
  private sent = 0;
  private timer?: NodeJS.Timeout;

  async start(): Promise<void> {
    await this.producer.connect();
    this.note("started");
    this.sendFrom(this.plan, 0);
  }

  obey(message: Rate | { topic: string; count: number; keys: string[] | null }): void {
    if ("rate" in message) this.sendFrom(message, 0);
    else
      for (let index = 0; index < message.count; index++)
        this.offer(message.topic, message.keys?.[index] ?? this.nextKey());
  }

  close(): Promise<void> {
    clearTimeout(this.timer);
    return this.producer.disconnect();
  }

  /** `arrivals` counts the records that fell due since the rate was set. */
  private sendFrom({ rate, sinceUs }: Rate, arrivals: number): void {
    const { topics, stopUs } = this.plan;
    clearTimeout(this.timer);
    for (let count = arrivals; rate > 0; ) {
      const dueUs = sinceUs + (count * 1e6) / rate;
      if (dueUs >= stopUs) return;
      if (dueUs > nowUs()) {
        this.timer = setTimeout(() => this.sendFrom({ rate, sinceUs }, count), (dueUs - nowUs()) / 1000 + 1);
        return;
      }
      this.offer(topics[this.sent % topics.length], this.nextKey());
      count += this.plan.arrivals === "poisson" ? -Math.log(1 - Math.random()) : 1;
    }
  }

  private nextKey(): string | null {
    return this.plan.keys[this.sent % this.plan.keys.length] ?? null;
  }

  private offer(topic: string, key: string | null): void {
    const number = this.sent++;
    const value = Buffer.alloc(this.plan.recordSize);
    const size = value.length - HEADER_BYTES;
    value.writeInt32BE(this.plan.life);
    value.writeInt32BE(number, 4);
    this.payload.copy(value, HEADER_BYTES, (number * size) % (this.payload.length - size));
    this.note("sent", number, "none", nowUs());
    const messages = [...(this.gathered.get(topic) ?? []), { key, value }];
    const full = messages.length >= Number(this.options.messages ?? 1);
    this.gathered.set(topic, full ? [] : messages);
    if (full) void this.send(topic, messages);
  }

  private async send(topic: string, messages: Message[]): Promise<void> {
    try {
      const answers = await this.producer.send({ ...this.options, topic, messages });
      const offsets = new Map(
        answers.map((each) => [each.partition, Number(each.baseOffset ?? each.offset)]),
      );
      for (const message of messages) {
        const partition = this.placed.get(message) ?? -1;
        const offset = offsets.get(partition);
        this.note("acked", numberOf(message), offset ?? -1);
        if (offset !== undefined) offsets.set(partition, offset + 1);
      }
    } catch (error) {
      for (const message of messages) this.note("failed", numberOf(message), (error as Error).name);
    }
  }

  /** The library's own partitioner. Its choice is noted, since a rejected `send()` does not tell it. */
  private notingPartitioner() {
    const choose = kafkajs.Partitioners[String(this.options.createPartitioner ?? "DefaultPartitioner")]();
    return (record: { topic: string; message: Message }): number => {
      const partition = choose(record);
      this.placed.set(record.message, partition);
      this.note("placed", numberOf(record.message), `${record.topic}-${partition}`);
      return partition;
    };
  }
}

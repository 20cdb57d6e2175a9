import { MS, NEVER } from "../../kernel/time.ts";
import type { SendError } from "../../protocol/errors.ts";
import { type ClientContext, producerNameOf } from "../../protocol/node-context.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { KafkaClient } from "../kafka-client.ts";
import { BLOCK_EVENT_GAP_US, ProducerApplication, type SourceProgress } from "./application.ts";
import type { Idempotence } from "./idempotence.ts";
import type { PartitionerFactory } from "./partitioner-factory.ts";
import type { RecordAccumulator } from "./record-accumulator.ts";

interface Surroundings {
  client: KafkaClient;
  idempotence: Idempotence | null;
}

/** While a topic is unknown, the records that wait for it are failed this often. */
const UNKNOWN_TOPIC_CHECK_US = 100 * MS;

/** An application whose sends never block. A record that the client cannot take fails, and is not sent again. */
export class UnblockedApplication extends ProducerApplication {
  private fullAtUs = -NEVER;

  constructor(
    context: ClientContext,
    config: ProducerConfig,
    accumulator: RecordAccumulator,
    partitioners: PartitionerFactory,
    private readonly around: Surroundings,
  ) {
    super(context, config, accumulator, partitioners);
  }

  override awaitsMetadata(topic?: string): boolean {
    const { now } = this.context.process;
    return this.sources.some(
      ({ source, next, partitioner }) =>
        partitioner === null && (topic ?? source.topic) === source.topic && source.timeOf(next) <= now,
    );
  }

  override nextReadyUs(plannedUs: number): number {
    const { now } = this.context.process;
    const readyUs = super.nextReadyUs(plannedUs);
    // Records that are due and not yet taken would otherwise wake the sender again at once.
    return readyUs <= now && this.awaitsMetadata()
      ? now + Math.min(UNKNOWN_TOPIC_CHECK_US, Math.max(MS, plannedUs - now))
      : readyUs;
  }

  protected override offer(progress: SourceProgress, due: number): void {
    const { source, partitioner, next } = progress;
    const { probe, process } = this.context;
    if (next >= due) return;
    if (this.tooLarge) this.reject(progress, due, "RECORD_TOO_LARGE");
    else if (this.around.idempotence?.hasStopped) this.reject(progress, due, "OUT_OF_ORDER_SEQUENCE_NUMBER");
    else if (partitioner === null)
      this.reject(
        progress,
        source.dueBy(Math.max(-1, process.now - this.metadataWaitUs())),
        "METADATA_TIMEOUT",
      );
    else {
      progress.next = Math.min(due, next + this.accumulator.maxRecords - this.accumulator.heldRecords);
      if (progress.next > next) partitioner.appendRecords(source, next, progress.next);
      if (progress.next === due) return;
      this.reject(progress, due, "QUEUE_FULL");
      if (process.now - this.fullAtUs >= BLOCK_EVENT_GAP_US)
        probe.event({ type: "queue-full", node: process.name, records: this.accumulator.maxRecords });
      this.fullAtUs = process.now;
    }
  }

  /** The wait is shorter once a broker has said that it does not know the topic. */
  private metadataWaitUs(): number {
    const { config } = this;
    const isAnswered = this.around.client.image.brokers.size > 0;
    return Math.min(config["max.block.ms"], isAnswered ? config.unknownTopicMs : Infinity) * MS;
  }

  private reject(progress: SourceProgress, to: number, error: SendError): void {
    if (!(to > progress.next)) return;
    this.context.probe.records.rejected(producerNameOf(this.context), to - progress.next, error);
    progress.next = to;
  }
}

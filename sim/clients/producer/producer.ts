import type { Timer } from "../../kernel/clock.ts";
import type { Random } from "../../kernel/random.ts";
import { MS, NEVER } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { ProduceRequest, ProduceResult } from "../../protocol/messages/data.ts";
import { SMALL_MESSAGE_BYTES } from "../../protocol/messages/index.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import { type RecordBatch, sizeOf } from "../../protocol/records.ts";
import type { ProducerConfig } from "../../protocol/settings/index.ts";
import type { Channel } from "../../rpc/channel.ts";
import { drawPace } from "../../rpc/service-times.ts";
import type { Program } from "../../world/supervisor.ts";
import { KafkaClient } from "../kafka-client.ts";
import { ProducerApplication } from "./application.ts";
import { CopySender } from "./copy-sender.ts";
import { DeliveryTracker, type SendCallbacks } from "./delivery-tracker.ts";
import { EstablishedConnections } from "./established-connections.ts";
import { Idempotence } from "./idempotence.ts";
import { LibrdkafkaIdempotence } from "./librdkafka-idempotence.ts";
import { OvertakingSends } from "./overtaking-sends.ts";
import type { NodeQueue, PartitionQueue, ProducerBatch } from "./partition-queue.ts";
import { PartitionerFactory, type PartitionerName } from "./partitioner-factory.ts";
import { RecordAccumulator } from "./record-accumulator.ts";
import { RecordDeadlines } from "./record-deadlines.ts";
import type { RecordFormat } from "./record-format.ts";
import { SendSteps, type SingleSends } from "./send-steps.ts";
import { SenderSleep } from "./sender-sleep.ts";
import { SeparateRetries } from "./separate-retries.ts";
import { type TransactionalSender, TransactionManager } from "./transaction-manager.ts";
import { UnblockedApplication } from "./unblocked-application.ts";
import type { RecordSource } from "./workload.ts";

export interface ProducerSetup {
  config: ProducerConfig;
  partitioner: PartitionerName;
  format: RecordFormat;
  bootstrap: readonly number[];
  /** Every topic that it may send to. */
  topics: readonly string[];
  callbacks?: SendCallbacks;
  /** A copy of another topic's record has that record's timestamp, and not the time of its own send. */
  keepsTimestamps?: boolean;
  /** Outside this time, the application sends in steps. */
  stepsExcept?: SingleSends;
}

/** While a broker accepts nothing, the sender still runs this often, so that it notices when memory runs out. */
const STALLED_CHECK_US = 100 * MS;

const trackers = { first: DeliveryTracker, sorted: RecordDeadlines, apart: SeparateRetries };

/** A producer. This class is what Java calls its Sender thread: it turns ready batches into requests. */
export class Producer implements Program, TransactionalSender {
  readonly copies: CopySender;
  /** While `flush()` waits, no batch lingers. */
  flushing = false;
  /** How often the sender has found a connection too full to take a request. */
  fullConnections = 0;
  /** Hears of each request, with the partition of its first batch. */
  onSend: ((queue: PartitionQueue) => void) | null = null;
  /** Null without a `transactional.id`. */
  readonly transactions: TransactionManager | null;
  readonly client: KafkaClient;
  readonly accumulator: RecordAccumulator;
  readonly application: ProducerApplication;
  private readonly deliveries: DeliveryTracker;
  private readonly overtaking: OvertakingSends | null;
  private readonly established: EstablishedConnections | null;
  private readonly sleep: SenderSleep;
  private readonly senderTimer: Timer;
  private readonly maxInFlight: number;
  private closing = false;
  private busyUntilUs = 0;
  private refusalPace: Random | null = null;

  constructor(
    readonly context: ClientContext,
    private readonly setup: ProducerSetup,
  ) {
    const { process } = context;
    const { config } = setup;
    const transactions =
      config["transactional.id"] === "" ? null : new TransactionManager(context, config, this);
    const Sequencing = context.rules.afterSequenceError === "stops" ? LibrdkafkaIdempotence : Idempotence;
    const idempotence =
      transactions?.batches ?? (config["enable.idempotence"] ? new Sequencing(context) : null);
    this.transactions = transactions;
    this.maxInFlight = config["max.in.flight.requests.per.connection"];
    this.senderTimer = process.timer(() => this.run());
    this.client = new KafkaClient(context, config, "producer-1", setup.bootstrap, setup.topics, {
      metadataUpdated: () => this.metadataUpdated(),
      metadataUnanswered: () => this.deliveries.metadataUnanswered(),
      metadataForgotten: () => {
        this.application.metadataForgotten();
        this.wakeUp();
      },
      connectionChanged: (broker) => this.connectionChanged(broker),
      needsTopic: (topic) => this.application.awaitsMetadata(topic) || this.copies.awaited.has(topic),
      requestOverdue: () => {
        if (this.application.steps?.interrupt(process.now)) this.wakeUp();
      },
      sleepsThrough: (deadlineUs) => this.sleepsThrough(deadlineUs),
    });
    const { client } = this;
    this.established = context.isEstablished ? new EstablishedConnections(client) : null;
    // A transaction's records are counted by partition, so those are left in order.
    this.overtaking =
      context.rules.retryOrder === "apart" && !transactions ? new OvertakingSends(client.random) : null;
    this.accumulator = new RecordAccumulator(context, config, setup.format, client, idempotence, (batch) => {
      this.deliveries.watch(batch);
      transactions?.batches.batchOpened(batch.queue);
    });
    this.sleep = new SenderSleep(this.accumulator, client.channelOptions.requestTimeoutUs);
    const partitioners = new PartitionerFactory(context, setup.partitioner, config, client, this.accumulator);
    this.application = context.rules.sendBlocks
      ? new ProducerApplication(context, config, this.accumulator, partitioners)
      : new UnblockedApplication(context, config, this.accumulator, partitioners, {
          client,
          idempotence,
        });
    if (setup.stepsExcept)
      this.application.steps = new SendSteps(setup.stepsExcept, this.accumulator, config["max.block.ms"]);
    this.copies = new CopySender(
      context,
      client,
      this.accumulator,
      partitioners,
      setup.keepsTimestamps ?? false,
    );
    this.deliveries = new trackers[context.rules.retryOrder](
      context,
      config,
      client,
      this.accumulator,
      idempotence,
      setup.callbacks,
      (expire) => {
        this.application.catchUp(process.now);
        expire();
        this.run();
      },
    );
    if (idempotence && !transactions) this.initProducerId(idempotence);
    process.onExit(() => {
      this.stopOffering();
      this.deliveries.abandonAll(transactions?.fatalError ?? "PRODUCER_KILLED");
      transactions?.processEnded();
    });
  }

  /** Every record that was sent is acknowledged, or has failed. */
  get isIdle(): boolean {
    return this.accumulator.heldBatches === 0;
  }

  /** The application will send this source's records as they fall due. */
  offer(source: RecordSource): void {
    this.application.add(source);
    this.wakeUp();
  }

  /** Runs the sender now. This is needed when a source's rate has changed. */
  wakeUp(): void {
    this.senderTimer.noLaterThan(this.context.process.now);
  }

  /** Ends the lingering of these partitions. */
  sendNow(queues: Iterable<PartitionQueue>): void {
    this.application.catchUp(this.context.process.now);
    this.accumulator.closeBatches(queues);
    this.run();
  }

  /** A record that falls due at this very moment is left to the next transaction. */
  catchUp(): void {
    this.application.catchUp(this.context.process.now - 1);
  }

  abortUnsent(queue: PartitionQueue, end: number): void {
    this.deliveries.abortUnsent(queue, end);
  }

  /** Accounts for the records that fell due before now, and takes no more. */
  stopOffering(): void {
    const { process } = this.context;
    this.application.stop((process.running ? process.now : process.pausedAtUs) - 1);
  }

  /** `close()` sends what is buffered, without lingering, and waits for it. */
  shutDown(): void {
    this.stopOffering();
    this.closing = true;
    this.run();
  }

  private run(): void {
    const { process } = this.context;
    const { now } = process;
    const { accumulator, application } = this;
    application.catchUp(now);
    if (this.closing && accumulator.heldBatches === 0) {
      process.exit("closed");
      return;
    }
    if (now < this.busyUntilUs) {
      this.senderTimer.at(this.busyUntilUs);
      return;
    }
    if (application.awaitsMetadata()) this.client.requestUpdate();
    const skipsLinger = this.closing || this.flushing || application.block?.on === "memory";
    const isHeld = this.deliveries.holdsAll();
    let wakeUs = NEVER;
    for (let index = 0; index < accumulator.nodes.length; index++) {
      const node = accumulator.nodes[index];
      if (!isHeld && (node.readyAtUs <= now || (skipsLinger && node.queues.length > 0)))
        this.sendReadyBatches(node, skipsLinger);
      const { channel } = node;
      node.accepting = channel?.state === "ready" && !isHeld ? this.hasRoom(channel) : node.readyAtUs > now;
      if (!node.accepting) this.fullConnections++;
      wakeUs = Math.min(wakeUs, node.accepting ? node.readyAtUs : now + STALLED_CHECK_US);
      if (node.accepting) continue;
      this.overtaking?.held(node);
      if (channel?.throttledUntilUs) wakeUs = Math.min(wakeUs, channel.throttledUntilUs);
    }
    this.senderTimer.at(Math.max(now + 1, application.nextReadyUs(wakeUs)));
  }

  private sleepsThrough(deadlineUs: number): boolean {
    const { rules, process } = this.context;
    if (!rules.sendBlocks || this.transactions || this.closing || this.application.block) return false;
    this.application.catchUp(process.now);
    return this.sleep.lastsThrough(deadlineUs, process.now);
  }

  private hasRoom(channel: Channel): boolean {
    return channel.outstanding < this.maxInFlight && !channel.isWriting && channel.throttledUntilUs === 0;
  }

  private sendReadyBatches(node: NodeQueue, skipsLinger: boolean): void {
    const { channel } = node;
    const { now } = this.context.process;
    if (node.broker === NO_LEADER) this.client.requestUpdate();
    else if (channel?.state !== "ready") this.client.channels.of(node.broker).connect();
    else {
      if (this.overtaking && this.hasRoom(channel)) this.overtaking.released(node, now);
      while (this.hasRoom(channel) && (skipsLinger || node.readyAtUs <= now)) {
        const batches = this.accumulator.drain(node, now, skipsLinger);
        if (batches.length === 0) return;
        // Only a mirror's or a pipeline's copies get this far, as the application's own are rejected in send().
        if (this.application.tooLarge)
          for (const batch of batches) this.deliveries.refuse(batch, "RECORD_TOO_LARGE");
        else this.send(node, channel, batches);
      }
    }
  }

  private send(node: NodeQueue, channel: Channel, batches: ProducerBatch[]): void {
    const { acks, ackTimeoutMs } = this.setup.config;
    this.sleep.wokenUs = this.context.process.now;
    for (let index = 0; index < batches.length; index++) this.deliveries.watchNext(batches[index].queue);
    const sent = batches.map((batch) => this.deliveries.toRecordBatch(batch));
    const bytes = SMALL_MESSAGE_BYTES + (this.context.process.clock.isSkippingAhead ? 0 : sizeOf(sent));
    const timeoutUs = ackTimeoutMs === null ? this.client.channelOptions.requestTimeoutUs : ackTimeoutMs * MS;
    const request: ProduceRequest = {
      api: "Produce",
      acks,
      timeoutUs,
      batches: sent,
      encoding: this.setup.format,
      writer: this.transactions?.writer,
    };
    this.onSend?.(batches[0].queue);
    if (acks === 0) {
      const done = (written: boolean) =>
        this.answered(
          node,
          batches,
          sent,
          sameResultFor(batches, written ? "NONE" : this.errorOf(channel)),
          false,
        );
      channel.sendOneWay(request, done, bytes);
    } else {
      channel.send(
        request,
        (response) =>
          this.answered(
            node,
            batches,
            sent,
            response?.results ?? sameResultFor(batches, this.errorOf(channel)),
            response !== null,
          ),
        bytes,
        this.deliveries.requestTimeoutUs(batches[0]),
      );
      if (this.context.rules.onePartitionPerRequest) channel.whenWritten(() => this.wakeUp());
    }
  }

  private errorOf({ failure }: Channel): ErrorCode {
    return this.context.rules.namesProduceTimeouts ? failure : "NETWORK_EXCEPTION";
  }

  private answered(
    node: NodeQueue,
    batches: ProducerBatch[],
    sent: RecordBatch[],
    results: readonly ProduceResult[],
    isAnswered: boolean,
  ): void {
    const { application, accumulator } = this;
    const { now } = this.context.process;
    // Records that were due earlier are appended first, because the memory that these batches free was not free then.
    if (!node.accepting || now - application.caughtUpUs > accumulator.lingerUs + STALLED_CHECK_US)
      application.catchUp(now);
    this.sleep.wokenUs = now;
    if (isAnswered) this.client.requestAnswered();
    let needsNoWakeUp = node.accepting && application.block === null && !this.closing;
    for (let index = 0; index < batches.length; index++) {
      const { queue } = batches[index];
      this.deliveries.answered(batches[index], sent[index], results[index], isAnswered);
      if (results[index].error !== "NONE" && isAnswered) this.handleRefusal();
      if (results[index].error !== "NONE" || queue.node.readyAtUs < this.senderTimer.dueUs)
        needsNoWakeUp = false;
    }
    if (!needsNoWakeUp) this.wakeUp();
  }

  /**
   * This takes about as long as a broker takes over a request. So it is a race whether the next refusal is read before
   * new batches are drained, which would overtake the refused ones.
   */
  private handleRefusal(): void {
    const { process } = this.context;
    const requestUs = process.machine.handlerUs + 2 * process.machine.networkUs;
    this.refusalPace ??= process.random("refusals");
    this.busyUntilUs = process.now + requestUs * drawPace(this.refusalPace);
  }

  private connectionChanged(broker: number): void {
    const channel = this.accumulator.channelTo(broker);
    if (channel.state !== "ready") this.deliveries.connectionFailed(channel);
    this.wakeUp();
  }

  private metadataUpdated(): void {
    // Records that were due before this update are partitioned by the old metadata.
    this.application.catchUp(this.context.process.now);
    this.accumulator.groupByLeader();
    this.application.metadataUpdated();
    this.deliveries.metadataUpdated();
    this.setup.callbacks?.metadataUpdated();
    this.established?.metadataUpdated();
    this.wakeUp();
  }

  private initProducerId(idempotence: Idempotence): void {
    const { client, context } = this;
    client.leastLoaded().send({ api: "InitProducerId" }, (response) => {
      if (response?.error !== "NONE") {
        context.process.after(Math.max(MS, this.setup.config["retry.backoff.ms"] * MS), () =>
          this.initProducerId(idempotence),
        );
        return;
      }
      idempotence.producerId = response.producerId;
      this.accumulator.groupByLeader();
      this.wakeUp();
    });
  }
}

/** Gives every batch the same result, for a request that got no response. */
function sameResultFor(batches: readonly ProducerBatch[], error: ErrorCode): ProduceResult[] {
  return batches.map(() => ({ error, baseOffset: -1, currentLeader: null }));
}

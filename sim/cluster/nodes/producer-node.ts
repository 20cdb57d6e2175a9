import { Producer } from "../../clients/producer/producer.ts";
import { RecordFormat } from "../../clients/producer/record-format.ts";
import { TransactionalApplication } from "../../clients/producer/transactional-application.ts";
import { Keys, sourcesOf, Workload } from "../../clients/producer/workload.ts";
import { distinct } from "../../kernel/collections.ts";
import { MS } from "../../kernel/time.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import type { Action, ClientStep } from "../../scenario/plan/actions.ts";
import { instanceConfig, instancesOf, type ProducerPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Program } from "../../world/supervisor.ts";
import type { World } from "../../world/world.ts";

type Produce = Extract<ClientStep, { do: "produce" }>;

interface Instance {
  readonly index: number;
  readonly workload: Workload;
  /** Null while it has no process. */
  producer: Producer | null;
}

const keysOf = ({ keys }: ProducerPlan) => (keys.length > 0 ? new Keys(keys) : null);

export function formatOf(plan: ProducerPlan, keys = keysOf(plan)): RecordFormat {
  const { recordSize, client, config, compressibility } = plan;
  return new RecordFormat(
    keys?.meanBytes() ?? -1,
    recordSize,
    client.rules,
    config["compression.type"],
    compressibility,
  );
}

/** A producing application: each instance's share of the workload, and whichever process is sending it. */
export class ProducerNode {
  /** By the name of each one's node. */
  readonly instances: ReadonlyMap<string, Instance>;
  private readonly topics: string[];
  private readonly format: RecordFormat;
  /** Counts the records of all bursts, so that small ones do not all fall to the first instance. */
  private turn = 0;

  constructor(
    private readonly plan: ProducerPlan,
    private readonly bootstrap: readonly number[],
    private readonly world: World,
    timeline: readonly Action[],
  ) {
    const keys = keysOf(plan);
    const bursts = timeline.flatMap((action) =>
      action.do === "produce" && action.producer === plan.name ? action.topic : [],
    );
    this.format = formatOf(plan, keys);
    this.topics = distinct([...plan.topics.map(({ name }) => name), ...bursts]);
    this.instances = new Map(
      instancesOf(plan).map((name, index) => {
        const workload = new Workload(plan, keys, index, (page) => world.random("arrivals", name, page));
        return [name, { index, workload, producer: null }];
      }),
    );
  }

  launch(context: ClientContext): Program {
    const { plan, bootstrap, topics, format } = this;
    const { partitioner, transaction, startUs, stepsExcept } = plan;
    const instance = this.instances.get(context.process.name) as Instance;
    const config = instanceConfig(plan, instance.index);
    const own = plan.instances > 1 ? { ...context, fleet: plan.name } : context;
    const producer = new Producer(own, { config, partitioner, format, bootstrap, topics, stepsExcept });
    for (const source of instance.workload.sources) producer.offer(source);
    instance.producer = producer;
    context.process.onExit(() => {
      instance.producer = null;
    });
    if (!producer.transactions || !transaction) return producer;
    const times = { startUs, closeTimeoutUs: config["max.block.ms"] * MS };
    return new TransactionalApplication(own, producer, producer.transactions, transaction, times);
  }

  /**
   * The running instances share the records. Those with keys of their own go through one, so that they keep their order.
   * Returns false if no process is there to send them.
   */
  produce({ topic, count, keys, tombstones, records }: Produce): boolean {
    const { now } = this.world.clock;
    const running = [...this.instances.values()].filter(({ producer }) => producer !== null);
    const senders = keys || records ? running.slice(0, 1) : running;
    for (let place = 0; place < Math.min(count, senders.length); place++) {
      const { workload, producer } = senders[(this.turn + place) % senders.length];
      const share = Math.ceil((count - place) / senders.length);
      const sources = records
        ? sourcesOf(records, topic, now)
        : [{ ...workload.burst(now, topic, share, keys), ...(tombstones && { valueAt: () => null }) }];
      for (const source of sources) producer?.offer(source);
    }
    this.turn += count;
    return running.length > 0;
  }

  /** Returns the undo. */
  setRate(rate: number): () => void {
    const { clock } = this.world;
    const undos = [...this.instances.values()].map((instance) => {
      const undo = instance.workload.setRate(clock.now, rate);
      instance.producer?.wakeUp();
      return () => {
        undo(clock.now);
        instance.producer?.wakeUp();
      };
    });
    return () => {
      for (const undo of undos) undo();
    };
  }

  /** At the end of the run. */
  stopOffering(): void {
    for (const { producer } of this.instances.values()) producer?.stopOffering();
  }
}

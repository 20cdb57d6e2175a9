import { ConsumerApplication, type SeekOrder } from "../../clients/consumer/application.ts";
import { ConsumerProtocolMembership } from "../../clients/consumer/consumer-protocol-membership.ts";
import { JavaMembership } from "../../clients/consumer/java-membership.ts";
import { KafkajsMembership } from "../../clients/consumer/kafkajs/kafkajs-membership.ts";
import { LibrdkafkaMembership } from "../../clients/consumer/librdkafka/librdkafka-membership.ts";
import { ManualAssignment } from "../../clients/consumer/manual-assignment.ts";
import type { Member, Membership } from "../../clients/consumer/membership.ts";
import type { OutputSetup } from "../../clients/consumer/pipeline-output.ts";
import type { SeekTarget } from "../../clients/consumer/topic-partition-state.ts";
import { ZooKeeperMembership } from "../../clients/consumer/zookeeper-membership.ts";
import { entryOf } from "../../kernel/collections.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import { withOverrides } from "../../protocol/settings/index.ts";
import type { AddedConsumer } from "../../scenario/plan/actions.ts";
import { type GroupPlan, instanceConfig, type OutputPlan } from "../../scenario/plan/cluster-plan.ts";
import type { Launcher } from "./control-plane.ts";
import { formatOf } from "./producer-node.ts";

/** A group's consumers, and what the timeline has told them. */
export class GroupNodes {
  private readonly running = new Map<number, ConsumerApplication>();
  /** For each consumer, the processing times that replace the plan's. The latest wins. */
  private readonly slowdowns = new Map<number, { processingTimeUs: number }[]>();
  private seekOrder: SeekOrder | null = null;

  constructor(
    private readonly plan: GroupPlan,
    private readonly bootstrap: readonly number[],
    /** The ZooKeeper servers, which only the consumers of 0.8 talk to. */
    private readonly quorum: readonly string[],
  ) {}

  /** `stop` stops the consumer for good. */
  launcher(index: number, stop: () => void, added?: AddedConsumer): Launcher {
    const { bootstrap } = this;
    const plan = added?.program ?? this.plan;
    const { name: group, config, subscription: topics = plan.topics } = plan;
    const assign = added?.assign;
    const slowdowns = this.slowdownsOf(index);
    const orders = {
      processingTimeUs: () =>
        (slowdowns.length > 0 ? slowdowns[slowdowns.length - 1] : plan).processingTimeUs,
      seek: () => (this.seekOrder?.remaining?.size === 0 ? null : this.seekOrder),
      maxMessages: added?.maxMessages ?? Infinity,
      finished: stop,
      poison: plan.poison ?? null,
    };
    return (context) => {
      const { rack } = context.process.host;
      // A group's members share one `config`, so each goes by its own name. A program has a `config` to itself.
      const instanceId = added?.program ? config["group.instance.id"] : context.process.name;
      const own = {
        ...(plan.rackAware && { "client.rack": rack ?? "" }),
        ...(plan.namesClients && { "client.id": context.process.name }),
      };
      const setup = {
        group,
        topics,
        config: plan.rackAware || plan.namesClients ? withOverrides(config, own) : config,
        bootstrap,
        instanceId: plan.static ? instanceId : null,
      };
      const application = new ConsumerApplication(
        context,
        setup,
        plan.commit,
        (member) => (assign ? new ManualAssignment(member, assign) : membershipOf(member, this.quorum)),
        orders,
        plan.output && outputOf(plan.output, index, context, bootstrap, topics),
      );
      this.running.set(index, application);
      return application;
    };
  }

  /** Until the returned function is called. */
  slow(index: number, processingTimeUs: number): () => void {
    const slowdowns = this.slowdownsOf(index);
    const own = { processingTimeUs };
    slowdowns.push(own);
    this.running.get(index)?.reconsider();
    return () => {
      slowdowns.splice(slowdowns.indexOf(own), 1);
      this.running.get(index)?.reconsider();
    };
  }

  /** Each partition's owner seeks before its next poll. One that has no owner waits for its next. */
  seek(to: SeekTarget): void {
    this.seekOrder = { to, remaining: null };
    for (const application of this.running.values()) application.reconsider();
  }

  private slowdownsOf(index: number) {
    return entryOf(this.slowdowns, index, () => []);
  }
}

function outputOf(
  { topic, producer }: OutputPlan,
  index: number,
  context: ClientContext,
  bootstrap: readonly number[],
  inputs: readonly string[],
): OutputSetup {
  return {
    context: { ...context, fleet: producer.name },
    bootstrap,
    config: instanceConfig(producer, index),
    format: formatOf(producer),
    partitioner: producer.partitioner,
    keepsTimestamps: false,
    topics: new Map(inputs.map((input) => [input, topic])),
    transaction: producer.transaction,
  };
}

export function membershipOf(member: Member, quorum: readonly string[]): Membership {
  if (member.context.rules.zooKeeperConsumer) return new ZooKeeperMembership(member, quorum);
  if (member.context.rules.rejoinsAfterErrors) return new KafkajsMembership(member);
  if (member.setup.config["group.protocol"] !== "classic") return new ConsumerProtocolMembership(member);
  return member.context.rules.silenceEndsSession
    ? new LibrdkafkaMembership(member)
    : new JavaMembership(member);
}

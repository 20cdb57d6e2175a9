import { ConnectGroup } from "../../clients/mirror/connect-group.ts";
import { MirrorMaker1 } from "../../clients/mirror/mirror-maker-1.ts";
import { MirrorMaker2 } from "../../clients/mirror/mirror-maker-2.ts";
import type { OffsetTranslator } from "../../clients/mirror/offset-syncs.ts";
import { RecordFormat } from "../../clients/producer/record-format.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { GroupPlan, MirrorPlan } from "../../scenario/plan/cluster-plan.ts";
import { Skipped } from "../skipped.ts";
import type { Launcher } from "./control-plane.ts";
import { membershipOf } from "./group-nodes.ts";
import type { KafkaCluster, Members } from "./kafka-cluster.ts";

/** A mirror's processes. To the source cluster they are a group, and to the target, producers. */
export class MirrorNodes implements Members {
  private readonly syncs = new Map<TopicPartition, OffsetTranslator>();
  private readonly workers = new ConnectGroup();

  constructor(
    private readonly group: GroupPlan,
    private readonly plan: MirrorPlan,
    private readonly source: KafkaCluster,
    private readonly target: KafkaCluster,
  ) {}

  launcher(): Launcher {
    const { plan, source, target } = this;
    const { name: group, topics, config } = this.group;
    return (context) => {
      const instanceId = this.group.static ? context.process.name : null;
      const setup = { group, topics, config, bootstrap: source.bootstrap, instanceId };
      const { catalog, bootstrap } = target;
      const { rules } = target.plan;
      const destination = {
        context: { ...context, rules, catalog },
        bootstrap,
        config: plan.producerConfig,
        format: new RecordFormat(
          plan.keyBytes,
          plan.recordSize,
          rules,
          plan.producerConfig["compression.type"],
          plan.compressibility,
        ),
        topics: plan.topics,
        partitioner: "java",
        keepsTimestamps: true,
      } as const;
      if (plan.version === 1)
        return new MirrorMaker1(context, setup, (member) => membershipOf(member, []), destination, plan);
      const settings = { ...plan, targetRelease: target.plan.release };
      return this.workers.join(
        context.process,
        () => new MirrorMaker2(context, setup, destination, settings, this.syncs),
      );
    };
  }

  /** A mirror has no processing time, and is passed over among consumers that have one. */
  slow(): () => void {
    return () => {};
  }

  seek(): void {
    throw new Skipped(`${this.group.name} is a mirror, which cannot seek`);
  }
}

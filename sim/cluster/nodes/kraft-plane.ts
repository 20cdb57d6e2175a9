import { KRaftBroker } from "../../broker/kraft/lifecycle.ts";
import { QuorumController } from "../../controller/kraft/controller.ts";
import type { MetadataEntry } from "../../protocol/metadata-log.ts";
import { PRODUCER_IDS_PER_BLOCK } from "../../protocol/producer-ids.ts";
import { QuorumLog } from "../../raft/log.ts";
import { lacksOffsetsTopic } from "../../scenario/plan/brokers.ts";
import type { BrokerPlan, KRaftPlan, VoterPlan } from "../../scenario/plan/cluster-plan.ts";
import { featuresAt } from "../../scenario/plan/releases.ts";
import type { Disk } from "../../world/disk.ts";
import {
  type ClusterStart,
  type ControlPlane,
  configOn,
  firstProducerIdOf,
  hostedAtStart,
  type LaunchContext,
} from "./control-plane.ts";
import { QuorumMonitor } from "./quorum-monitor.ts";

/** KRaft mode: a quorum of voters, each on a host of its own or in a broker's process. */
export function kraftPlane(start: ClusterStart): ControlPlane {
  const { nodes } = start.plan.quorum as KRaftPlan;
  const voters = nodes.map(({ name }) => name);
  const voterCalled = (name: string) => nodes[voters.indexOf(name)] as VoterPlan | undefined;
  const first = firstEntry(start, nodes);
  const hosted = hostedAtStart(start);
  const voterLogs: QuorumLog[] = [];
  let monitor: QuorumMonitor | null = null;

  function newLog(name: string, disk: Disk): QuorumLog {
    const log = disk.mount(new QuorumLog(disk, [first], voters[0]));
    if (voters.includes(name)) voterLogs.push(log);
    return log;
  }

  /** Why a combined node cannot start, if it cannot. */
  function obstacleFor({ ephemeral }: BrokerPlan, log: QuorumLog): string | null {
    const isEmpty = ({ entries }: QuorumLog) => entries.length === 0;
    // Such voters could only found a new cluster without the old one's topics, which the model does not cover.
    if (ephemeral && isEmpty(log) && voterLogs.filter(isEmpty).length > voters.length / 2)
      return "a majority of the voters has an empty disk, so the cluster's metadata is lost";
    return null;
  }

  function startController(voter: VoterPlan, log: QuorumLog, context: LaunchContext, warm: boolean) {
    const { release, probe, process } = context;
    monitor ??= new QuorumMonitor(probe, start, first);
    if (log.entries.length === 0) monitor.health.wipedNode = voter.name;
    process.onExit(() => monitor?.exited(voter.name));
    return new QuorumController(
      context,
      { voters, release, config: configOn(voter, release), log, warm },
      monitor,
    );
  }

  return {
    quorumNode({ name }, { disk }) {
      const log = newLog(name, disk);
      return (context, warm) => startController(voterCalled(name) as VoterPlan, log, context, warm);
    },

    broker(broker, logs, { disk }) {
      const { id, name, rack } = broker;
      const log = newLog(name, disk);
      const combined = voterCalled(name);
      // A directory that is not among `log.dirs` is on a disk that no fault strikes.
      const path = broker.config["metadata.log.dir"] || logs.directories[0].path;
      const directory = logs.directories.find((each) => withoutEndSlash(each.path) === withoutEndSlash(path));
      if (directory) directory.holdsMetadataLog = true;
      return (context, warm) => {
        const { release } = context;
        const obstacle = directory?.disk.failures
          ? "the directory of its metadata log has failed"
          : combined && obstacleFor(broker, log);
        if (obstacle) {
          context.process.exit(obstacle);
          return { shutDown() {} };
        }
        const voter = combined ? startController(combined, log, context, warm) : null;
        const firstProducerId = warm ? firstProducerIdOf(start.plan, broker) : null;
        const own = {
          id,
          rack,
          release,
          config: configOn(broker, release),
          quotas: start.plan.quotas,
          lacksOffsetsTopic: lacksOffsetsTopic(start.plan),
          logs,
          hosted: hosted.get(id) ?? [],
        };
        return new KRaftBroker(context, { ...own, firstProducerId, voters, voter, log, warm });
      };
    },
  };
}

const withoutEndSlash = (path: string) => path.replace(/\/$/, "");

/** The metadata log at time 0. */
function firstEntry({ plan, image }: ClusterStart, voters: readonly VoterPlan[]): MetadataEntry {
  const running = { epoch: 0, incarnation: 0, fenced: false, shuttingDown: false, offline: new Set<never>() };
  const metadata = {
    image,
    nextProducerId: plan.brokers.length * PRODUCER_IDS_PER_BLOCK,
    features: featuresAt(plan.metadataVersion, plan.quorum),
    registrations: new Map(
      plan.brokers.map(({ id, rack, release }) => [id, { id, rack, release, ...running }]),
    ),
    controllers: new Map(voters.map(({ name, release }) => [name, release])),
  };
  return { epoch: 1, metadata, partitions: [], summary: "The cluster at the start", events: [] };
}

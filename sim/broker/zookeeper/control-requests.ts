import { atOnce, type Task, TaskQueue } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type { Epochs, LeaderAndIsrRequest, LeaderAndIsrResponse } from "../../protocol/messages/control.ts";
import type { BrokerControlApi } from "../../protocol/messages/index.ts";
import type { Caller } from "../../rpc/connection.ts";
import { drawPace, handoverWork } from "../../rpc/service-times.ts";
import type { Broker } from "../broker.ts";
import { becomeLeadersAndFollowers, statesWithNewEpoch } from "../role-changes.ts";
import type { ZooKeeperLink } from "./link.ts";

/** A broker's first roles start its checkpoint and fetcher threads, on code that the JVM has yet to load. */
const FIRST_ROLES_US = 200 * MS;

/** Handles the controller's LeaderAndIsr, UpdateMetadata and StopReplica requests, in the queue that it returns. */
export function serveControlRequests(broker: Broker, { epochs, offline }: ZooKeeperLink): TaskQueue {
  const { server, replicas } = broker;
  const { process, rules } = broker.context;
  const pace = process.random("role changes");
  // Kafka's replicaStateChangeLock: a new controller waits until the last one's request is done.
  const stateChanges = new TaskQueue();

  function checkEpochs({ controllerEpoch, brokerEpoch }: Epochs): ErrorCode {
    if (rules.brokerEpochs && brokerEpoch < epochs.brokerEpoch) return "STALE_BROKER_EPOCH";
    if (controllerEpoch < epochs.controllerEpoch) return "STALE_CONTROLLER_EPOCH";
    epochs.controllerEpoch = controllerEpoch;
    return "NONE";
  }

  function* runIfCurrent(request: Epochs, caller: Caller<LeaderAndIsrResponse>, work: Task): Task {
    const error = checkEpochs(request);
    if (error === "NONE") yield* work;
    caller.respond({ error, offline: [...offline] });
  }

  function* changeRoles({ states, topics }: LeaderAndIsrRequest): Task {
    const roles = statesWithNewEpoch(replicas, states);
    if (roles.some(({ tp }) => !broker.metadata.topics.has(tp.topic)))
      broker.updateMetadata(broker.metadata.with({ topics }));
    if (replicas.partitions.size === 0) yield* handoverWork(process, FIRST_ROLES_US * drawPace(pace));
    const work = becomeLeadersAndFollowers(replicas, roles, pace);
    yield* rules.waitsForIdleFetchers ? replicas.changeRolesAndFinishFetchers(work) : work;
  }

  server.serve<BrokerControlApi>({
    UpdateMetadata: (request, caller) => {
      const update = atOnce(() => broker.updateMetadata(request.image));
      stateChanges.push(runIfCurrent(request, caller, update));
    },
    StopReplica: (request, caller) => {
      const stop = atOnce(() => replicas.stopReplicas(request.partitions, request.deleteLogs));
      stateChanges.push(runIfCurrent(request, caller, stop));
    },
    LeaderAndIsr: (request, caller) => stateChanges.push(runIfCurrent(request, caller, changeRoles(request))),
  });
  return stateChanges;
}

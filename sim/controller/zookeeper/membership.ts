// Handles brokers' startup, failure and controlled shutdown.

import type { Task } from "../../kernel/task.ts";
import type { BrokerImage } from "../../protocol/cluster-image.ts";
import type {
  ControlledShutdownRequest,
  ControlledShutdownResponse,
} from "../../protocol/messages/control.ts";
import { BROKER_IDS, type BrokerZnode } from "../../protocol/znodes.ts";
import { handoverWork } from "../../rpc/service-times.ts";
import { electFromIsr, nextState } from "../elections.ts";
import type { ActiveController } from "./active-controller.ts";
import { CONTROLLER_COST } from "./costs.ts";
import { resumeDeletions } from "./deletions.ts";
import { repeatReassignments } from "./reassignments.ts";
import { bringOnline, electLeaderless, takeOffline, updateStates } from "./transitions.ts";

/** The registered brokers, by id. A broker's epoch is the zxid that created its znode. */
export function* readBrokers(controller: ActiveController): Task<Map<number, BrokerImage>> {
  const znodes = yield* controller.store.readChildren(BROKER_IDS, () => controller.schedule(followBrokers));
  const brokers = [...znodes].map(([id, { data, czxid }]) => ({
    id: Number(id),
    rack: (data as BrokerZnode).rack,
    epoch: czxid,
  }));
  return new Map(brokers.sort((a, b) => a.id - b.id).map((broker) => [broker.id, broker]));
}

export function* followBrokers(controller: ActiveController): Task {
  const { process, rules, probe, catalog } = controller.context;
  const before = controller.image.brokers;
  const now = yield* readBrokers(controller);
  yield* handoverWork(process, CONTROLLER_COST.brokerChangeUs);
  const added = [...now.keys()].filter((id) => !before.has(id));
  const dead = [...before.keys()].filter((id) => !now.has(id));
  const returned = [...before.values()]
    .filter(({ id, epoch }) => (now.get(id)?.epoch ?? epoch) !== epoch)
    .map(({ id }) => id);
  // Without epochs, a broker that left and came back between two reads of /brokers/ids is never told its roles.
  const bounced = rules.brokerEpochs ? returned : [];
  if (!rules.brokerEpochs)
    for (const id of returned) probe.event({ type: "bounce-missed", node: catalog.broker(id) });

  if (rules.controllerWaitsForSendThread) for (const id of dead) yield* controller.awaitSendThread(id);
  controller.setBrokers(new Map([...now].filter(([id]) => !bounced.includes(id))));
  yield* onStartup(controller, added);
  yield* onFailure(controller, bounced);
  controller.setBrokers(now);
  yield* onStartup(controller, bounced);
  yield* onFailure(controller, dead);
}

/** They are given their roles here. They rejoin ISRs later, by fetching. */
function* onStartup(controller: ActiveController, brokers: readonly number[]): Task {
  if (brokers.length === 0) return;
  controller.updateMetadata(
    0,
    [...controller.image.brokers.keys()].filter((id) => !brokers.includes(id)),
  );
  controller.updateMetadata(controller.image.states().length, brokers);
  bringOnline(controller, new Set(brokers));
  yield* electLeaderless(controller, "broker-returned");
  yield* repeatReassignments(controller, (broker) => brokers.includes(broker));
  resumeDeletions(controller);
}

function* onFailure(controller: ActiveController, brokers: readonly number[]): Task {
  if (brokers.length === 0) return;
  yield* electLeaderless(controller, "broker-failed");
  for (const broker of brokers)
    yield* takeOffline(controller, broker, controller.statesOn(broker), "broker-failed");
  controller.updateMetadata(0);
}

/** Moves a broker's leaderships away and drops it from ISRs. Partitions with one replica are left to go offline. */
export function* shutDownBroker(
  controller: ActiveController,
  { broker, brokerEpoch }: ControlledShutdownRequest,
): Task<ControlledShutdownResponse> {
  const { rules } = controller.context;
  const registration = controller.image.brokers.get(broker);
  if (!registration) return { error: "BROKER_NOT_AVAILABLE", remaining: 0 };
  if (rules.brokerEpochs && brokerEpoch < registration.epoch)
    return { error: "STALE_BROKER_EPOCH", remaining: 0 };

  controller.shuttingDown.add(broker);
  const replicated = controller.statesOn(broker).filter(({ replicas }) => replicas.length > 1);
  const led = replicated.filter(({ leader }) => leader === broker);
  const moved = yield* updateStates(controller, led, (state) => {
    const change = electFromIsr(
      state,
      controller.canServe(state),
      rules.controlledShutdownByIsrOrder ? state.isr : state.replicas,
    );
    return change && nextState(state, change, "controlled-shutdown");
  });
  controller.sendLeaderAndIsr(moved);
  yield* takeOffline(
    controller,
    broker,
    replicated.filter(({ leader }) => leader !== broker),
    "controlled-shutdown",
  );
  return { error: "NONE", remaining: led.length - moved.length };
}

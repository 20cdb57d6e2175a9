// Single messages are too many to keep, so a run is repeated to capture those around one moment.

import { Simulation } from "../cluster/simulation.ts";
import { MS, SECOND } from "../kernel/time.ts";
import type { Message } from "../observe/replay/format/lanes.ts";
import type { CloseUp } from "../observe/replay/format/recording.ts";
import { MessageCapture } from "../observe/replay/record/message-capture.ts";
import type { Request } from "../protocol/messages/index.ts";
import type { Plan } from "../scenario/plan/plan.ts";
import { recordedSimulation } from "./recorder.ts";

const MESSAGES_BEFORE = 2000;
const MESSAGES = 10_000;
const SAMPLE_BUDGET_BYTES = 8_000_000;
/** For each column of a row, so that a large cluster's samples cost no more than a small one's. */
const STEP_US_PER_COLUMN = 0.25;
/** How long a message that is under way at the end of the capture is given to arrive. */
const GRACE_US = SECOND;
const GROUP_MESSAGES_EACH_WAY = 2000;

/** Runs the events of the next instant that has any, or of the next `atLeastUs`. Returns when they happened. */
export function stepOnce(simulation: Simulation, atLeastUs = 1): number {
  const { quietUntilUs, now } = simulation.world.clock;
  const nextUs = Number.isFinite(quietUntilUs) ? quietUntilUs : simulation.plan.durationUs;
  simulation.runUntil(Math.max(nextUs + 1, now + atLeastUs));
  return simulation.world.clock.now - 1;
}

export function captureMessagesOf({ world }: Simulation): MessageCapture {
  const tap = new MessageCapture(world.clock);
  world.network.tap = tap;
  return tap;
}

export function captureCloseUp(plan: Plan, atMs: number): CloseUp {
  const { simulation, replayWriter } = recordedSimulation(plan, false);
  const { gauges } = replayWriter;
  const { clock } = simulation.world;
  const tap = captureMessagesOf(simulation);
  const atUs = Math.min(atMs * MS, plan.durationUs);
  simulation.skipAhead.playExactlyAround(atUs);
  approach(simulation, tap, atUs);

  const fromMs = clock.now / MS;
  const messages: Message[] = [];
  tap.listener = (transmission, request) => tap.note(messages, transmission, request);
  gauges.sample(fromMs);
  replayWriter.sampleAtEvents();
  const hasRoom = () => messages.length < MESSAGES && gauges.sampleWriter.bytes < SAMPLE_BUDGET_BYTES;
  const endUs = () => Math.min(plan.durationUs, simulation.skipAhead.agreesUntilUs);
  while (clock.now < endUs() && (clock.now <= atUs || hasRoom())) {
    const stepUs = Math.max(1, Math.ceil(gauges.sampleWriter.width * STEP_US_PER_COLUMN));
    gauges.sample(stepOnce(simulation, stepUs) / MS);
  }

  const untilMs = clock.now / MS;
  tap.listener = null;
  simulation.runUntil(clock.now + GRACE_US);
  return { fromMs, untilMs, messages, samples: gauges.sampleWriter.take() };
}

/** Halves the way to a moment until, at the present rate, few enough messages lie before it. */
function approach(simulation: Simulation, tap: MessageCapture, atUs: number): void {
  const { clock } = simulation.world;
  for (let sent = Infinity; sent > MESSAGES_BEFORE || atUs - clock.now > 5 * SECOND; ) {
    if (atUs - clock.now < MS) return;
    const before = tap.count;
    simulation.runUntil(Math.floor((clock.now + atUs) / 2));
    sent = tap.count - before;
  }
}

function groupNamedBy(request: Request): string | null {
  if (request.api === "FindCoordinator") return request.keyType === "group" ? request.key : null;
  return "groupId" in request ? request.groupId : null;
}

/** A group's own messages are few, so they are captured over a far longer stretch. */
export function captureGroupMessages(plan: Plan, group: string, atMs: number): Omit<CloseUp, "samples"> {
  const simulation = new Simulation(plan);
  const { clock } = simulation.world;
  const tap = captureMessagesOf(simulation);
  const messages: Message[] = [];
  tap.listener = (transmission, request) => {
    const client = transmission.fromOpener ? transmission.from : transmission.to;
    const named = groupNamedBy(request);
    const isOwn =
      named !== null
        ? named === group
        : /^Zk(Read|Write|WatchEvent)/.test(request.api) &&
          simulation.observer.clusterView.topology.nodes.get(client)?.group === group;
    return isOwn ? tap.note(messages, transmission, request) : null;
  };

  let fromMs = 0;
  while (clock.now < Math.min(atMs * MS, plan.durationUs)) {
    simulation.runUntil(Math.min(Math.ceil(atMs * MS), clock.now + SECOND));
    if (messages.splice(0, messages.length - GROUP_MESSAGES_EACH_WAY).length > 0)
      fromMs = Math.min(atMs, messages[0].sentMs);
  }
  const limit = messages.length + GROUP_MESSAGES_EACH_WAY;
  while (clock.now < plan.durationUs && messages.length < limit) simulation.runUntil(clock.now + SECOND);
  const untilMs = clock.now / MS;
  tap.listener = null;
  simulation.runUntil(clock.now + GRACE_US);
  return { fromMs, untilMs, messages };
}

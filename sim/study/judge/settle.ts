// Plays a run, past its duration if it must, until every client has recovered or it is clear that one never will.

import type { Simulation } from "../../cluster/simulation.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { span } from "../../kernel/wording.ts";
import { failoverUnderWay } from "../../observe/explain/unfinished/failover.ts";
import { mayEndNow } from "./early-end.ts";
import type { Breach } from "./harm.ts";
import { Progress } from "./progress.ts";
import type { Promises } from "./promises.ts";
import { stillThrottled } from "./quotas.ts";
import { noticeUs, patienceOf } from "./timeouts.ts";

const LOOK_EVERY_US = SECOND;
/** Records that were on their way as a fault struck say nothing about the time after it. */
const IN_FLIGHT_US = 3 * SECOND;
/** A client that is over its quota falls behind slowly, so its timeouts run out much later than after an outage. */
const THROTTLED_PATIENCES = 3;

export interface Ending {
  /** The clients that stopped for good. */
  breaches: Breach[];
  /** What had still not settled, in sentences. */
  doubts: string[];
}

export function playUntilSettled(simulation: Simulation, promised: Promises): Ending {
  const { plan, observer } = simulation;
  const { clusterView } = observer;
  const { patienceUs, isEnough } = patienceOf(plan);
  // An action at the very end is one that came too late. Running on would play it at a time that nobody gave.
  if (plan.timeline.some(({ atUs }) => atUs >= plan.durationUs)) return { breaches: [], doubts: [] };
  const stepsUs = plan.timeline.map(({ atUs, forUs }) =>
    atUs + (forUs ?? 0) < plan.durationUs + patienceUs ? atUs + (forUs ?? 0) : atUs,
  );
  const startsUs = plan.clusters.flatMap(({ producers }) => producers.map(({ startUs }) => startUs));
  const plannedUs = [...stepsUs, ...startsUs.filter((us) => us < plan.durationUs)].reduce(
    (a, b) => Math.max(a, b),
    0,
  );
  const longestNoticeUs = Math.max(...plan.clusters.map(noticeUs));
  const rollWaitUs = plan.timeline.reduce(
    (most, step) =>
      step.do === "rolling-restart" ? Math.max(most, step.downtimeUs + (step.waitUs ?? 0)) : most,
    0,
  );

  // The looks start before the planned end, so that a run which has settled by then ends on time.
  const progress = new Progress(observer, promised);
  let busyUs = 0;
  let halfwayUs = -1;
  let waitUs = patienceUs;
  const firstUs =
    Math.ceil(Math.max(LOOK_EVERY_US, plannedUs, plan.durationUs - patienceUs / 2) / SECOND) * SECOND;
  for (let nowUs = firstUs; ; nowUs = nextLookUs(nowUs, plan.durationUs)) {
    simulation.runOn(nowUs);
    progress.look();
    const [roll] = simulation.unfinishedRestarts();
    const playedUs = (clusterView.eventIndex.all("action-undone").at(-1)?.atMs ?? 0) * MS;
    const lastStepUs = Math.max(plannedUs, playedUs + (roll ? rollWaitUs : 0));
    // A failover that has not come within the cluster's own timeouts is not coming.
    const isFailingOver =
      nowUs < lastStepUs + longestNoticeUs &&
      clusterView.allMetadata.some((metadata) => failoverUnderWay(metadata, clusterView) !== null);
    const throttled = stillThrottled(observer, promised);
    // A group keeps up with ease while nothing is written, so its test starts when the last stall has ended.
    if (roll || isFailingOver || progress.isLate || throttled) busyUs = nowUs + 1;
    const isDue = nowUs >= plan.durationUs;
    const sinceUs = Math.max(busyUs, lastStepUs + IN_FLIGHT_US);
    if (nowUs >= sinceUs && progress.keepsUpSince(sinceUs) && (isDue || mayEndNow(simulation))) {
      if (!isDue) simulation.endNow();
      return { breaches: [], doubts: [] };
    }

    if (throttled && waitUs === patienceUs) {
      waitUs = THROTTLED_PATIENCES * patienceUs;
      halfwayUs = -1;
    }
    const deadlineUs = Math.max(plan.durationUs, lastStepUs + waitUs);
    if (halfwayUs < lastStepUs && nowUs >= deadlineUs - patienceUs / 2) {
      progress.markHalfway();
      halfwayUs = nowUs;
    }
    if (nowUs < deadlineUs) continue;
    const { breaches, catchingUp } = progress.standstills(halfwayUs);
    const late = `${span(waitUs / MS)} after the last fault`;
    const waits = isEnough ? catchingUp : [...catchingUp, ...breaches];
    const doubts = [
      ...(roll ? [`A run had not settled ${late}: ${roll}.`] : []),
      ...(throttled && breaches.length === 0
        ? [`A run had not settled ${late}: ${throttled} was still over its quota.`]
        : []),
      ...waits
        .slice(0, 1)
        .map(
          ({ client, topic }) => `A run had not settled ${late}: ${client} had yet to catch up on ${topic}.`,
        ),
    ];
    return { breaches: isEnough ? breaches : [], doubts };
  }
}

/** One look falls on the very end of the planned duration. */
const nextLookUs = (nowUs: number, durationUs: number) =>
  nowUs < durationUs ? Math.min(nowUs + LOOK_EVERY_US, durationUs) : nowUs + LOOK_EVERY_US;

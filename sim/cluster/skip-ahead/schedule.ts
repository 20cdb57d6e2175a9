import { MS, NEVER, SECOND } from "../../kernel/time.ts";
import { purposeOf } from "../../protocol/faults.ts";
import type { Action } from "../../scenario/plan/actions.ts";
import type { Plan } from "../../scenario/plan/plan.ts";
import { STEP_US } from "./supported.ts";

/** The queues start empty after a stretch, and have their usual lengths again well within this time. */
export const WARM_UP_US = 2 * SECOND;

interface Change {
  atUs: number;
  /** No stretch lasts beyond this time, because of this change or a later one. */
  exactFromUs: number;
}

/** The changes that are known in advance: the timeline, the clients' starts and stops, and the end of the run. */
export class Schedule {
  /** After this long, single requests have made every commit and checkpoint that a restart could go back to. */
  readonly beforeFaultUs: number;
  private readonly changes: Change[];
  private readonly durationUs: number;
  private passed = 0;

  constructor({ clusters: [{ brokers, producers, groups }], timeline, durationUs }: Plan) {
    this.durationUs = durationUs;
    const added = timeline.flatMap((action) => (action.do === "add-broker" ? action.broker : []));
    const servers = [...brokers, ...added];
    const intervalsMs = [
      ...servers.map(({ config }) => config["replica.high.watermark.checkpoint.interval.ms"]),
      ...groups.map(({ commit, config }) => (commit === "auto" ? config["auto.commit.interval.ms"] : 0)),
    ];
    this.beforeFaultUs = Math.max(WARM_UP_US, Math.max(...intervalsMs) * MS + STEP_US);
    const leadUs = ({ do: name }: Action) =>
      purposeOf(name) === "fault" || purposeOf(name) === "operation" ? this.beforeFaultUs : WARM_UP_US;
    const otherTimesUs = [
      ...timeline.flatMap(({ atUs, forUs }) => (forUs === null ? [] : atUs + forUs)),
      ...producers.flatMap(({ startUs, stopUs }) => [startUs, stopUs]),
      ...groups.map(({ startUs }) => startUs),
      durationUs,
    ];
    this.changes = [
      ...timeline.map((action) => ({ atUs: action.atUs, exactFromUs: action.atUs - leadUs(action) })),
      ...otherTimesUs.map((atUs) => ({ atUs, exactFromUs: atUs - WARM_UP_US })),
    ]
      .filter(({ atUs }) => atUs < NEVER)
      .sort((a, b) => a.atUs - b.atUs);
    let earliestUs = NEVER;
    for (const change of this.changes.toReversed())
      change.exactFromUs = earliestUs = Math.min(earliestUs, change.exactFromUs);
  }

  /** Whether no change is left before the end of the run. Call `around` first. */
  get isOver(): boolean {
    return (this.changes[this.passed]?.atUs ?? NEVER) >= this.durationUs;
  }

  /** When the last change came, and until when a stretch may last. `nowUs` never goes back. */
  around(nowUs: number): { changedUs: number; untilUs: number } {
    const { changes } = this;
    while (changes[this.passed]?.atUs < nowUs) this.passed++;
    return {
      changedUs: changes[this.passed - 1]?.atUs ?? 0,
      untilUs: changes[this.passed]?.exactFromUs ?? 0,
    };
  }
}

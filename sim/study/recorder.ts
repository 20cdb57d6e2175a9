// Runs a plan and records it for replay, in chunks that can be shown while the run goes on.

import { Simulation } from "../cluster/simulation.ts";
import { sumOf } from "../kernel/collections.ts";
import { MS, SECOND } from "../kernel/time.ts";
import type { RunInfo } from "../observe/replay/format/lanes.ts";
import type { Chunk } from "../observe/replay/format/recording.ts";
import { Charts } from "../observe/replay/record/charts.ts";
import { ReplayWriter } from "../observe/replay/record/replay-writer.ts";
import { metricDefinitions } from "../protocol/metrics.ts";
import type { Plan } from "../scenario/plan/plan.ts";

const SAMPLE_BUDGET_BYTES = 32_000_000;
const FINEST_STEP_US = 20 * MS;
const MAX_SAMPLES = 20_000;
/** Up to this many records in a run are kept one by one. */
const MAX_SINGLE_RECORDS = 5000;

/** Builds a simulation, and a replay writer that receives all of its facts from time 0. */
export function recordedSimulation(plan: Plan, showsRecords: boolean) {
  // The writer needs the observer, which reports the state at time 0 while the simulation is still being
  // built. Those facts wait here.
  const early: ((replayWriter: ReplayWriter) => void)[] = [];
  let deliver = (update: (replayWriter: ReplayWriter) => void): unknown => early.push(update);
  const simulation = new Simulation(plan, {
    event: (event) => deliver((replayWriter) => replayWriter.event(event)),
    state: (fact) => deliver((replayWriter) => replayWriter.state(fact)),
    received: (node, batches) => deliver((replayWriter) => replayWriter.logs.received(node, batches)),
    view: (view) => deliver((replayWriter) => replayWriter.view(view)),
  });
  const replayWriter = new ReplayWriter(plan, simulation.world.clock, simulation.observer, showsRecords);
  deliver = (update) => update(replayWriter);
  early.splice(0).forEach(deliver);
  return { simulation, replayWriter };
}

function plannedRecords({ clusters, timeline, durationUs }: Plan): number {
  const producers = clusters.flatMap((cluster) => cluster.producers);
  const steady = sumOf(
    producers,
    ({ rate, startUs, stopUs }) => rate * Math.max(0, Math.min(stopUs, durationUs) - startUs),
  );
  const bursts = sumOf(timeline, (step) =>
    step.do === "set-rate" ? step.rate * (step.forUs ?? durationUs - step.atUs) : 0,
  );
  const existing = sumOf(
    clusters.flatMap((cluster) => [...cluster.existing.values()]),
    ({ bytes, recordBytes }) => sumOf(bytes, (each) => each / recordBytes),
  );
  return (
    existing +
    (steady + bursts) / SECOND +
    sumOf(timeline, (step) => (step.do === "produce" ? step.count : 0))
  );
}

export class Recorder {
  private readonly info: RunInfo;
  private readonly simulation: Simulation;
  private readonly replayWriter: ReplayWriter;
  private readonly charts: Charts;
  private nowUs = 0;
  private stepUs = FINEST_STEP_US;
  private chartedUs = 0;

  constructor(private readonly plan: Plan) {
    const [{ release, quorum }] = plan.clusters;
    const { title, description, seed, durationUs } = plan;
    const showsRecords = plannedRecords(plan) <= MAX_SINGLE_RECORDS;
    this.info = {
      title,
      description,
      seed,
      kafka: release,
      mode: quorum.mode,
      durationMs: durationUs / MS,
      showsRecords,
    };
    ({ simulation: this.simulation, replayWriter: this.replayWriter } = recordedSimulation(
      plan,
      showsRecords,
    ));
    this.charts = new Charts(this.simulation.observer, durationUs);
    this.replayWriter.sample();
    this.replayWriter.sampleAtEvents();
  }

  get recordedMs(): number {
    return this.nowUs / MS;
  }

  get nextSampleUs(): number {
    return Math.min(this.plan.durationUs, this.nowUs + this.nextStepUs());
  }

  /** As `Simulation.replan`. */
  replan(next: Plan): boolean {
    return this.simulation.replan(next);
  }

  /** Runs up to the next sample. False once the run is over. */
  advance(): boolean {
    const { plan, simulation, replayWriter, charts } = this;
    const endUs = this.nextSampleUs;
    const isQuiet = simulation.world.clock.quietUntilUs >= endUs;
    while (this.chartedUs + charts.stepUs <= endUs) {
      this.chartedUs += charts.stepUs;
      simulation.runUntil(this.chartedUs);
      charts.sample(replayWriter.gauges.takePeakLag());
      replayWriter.reassignments.sample();
    }
    simulation.runUntil(endUs);
    this.nowUs = endUs;
    if (!isQuiet) replayWriter.sample();
    return endUs < plan.durationUs;
  }

  take(): Chunk {
    const { historyWriter, gauges } = this.replayWriter;
    return {
      info: this.info,
      untilMs: historyWriter.fullAtMs ?? this.recordedMs,
      stepMs: this.stepUs / MS,
      changes: historyWriter.take(),
      samples: gauges.sampleWriter.take(),
      series: this.charts.take(),
      ending: null,
    };
  }

  /** Runs to the end, and returns the last chunk. */
  finish(): Chunk {
    while (this.nowUs < this.plan.durationUs) this.advance();
    this.replayWriter.reassignments.sample();
    const chunk = this.take();
    const { report, events, story, metrics } = this.simulation.finish();
    for (const { name, of, stepMs, values } of metrics) {
      const label = of ? `${name} · ${of.name}` : name;
      chunk.series.push({ name: label, label, unit: metricDefinitions[name].unit, stepMs, values });
    }
    return { ...chunk, ending: { report, events, story, losses: this.replayWriter.logs.losses() } };
  }

  /** Samples as often as the rest of the budget allows, but never more often than before. */
  private nextStepUs(): number {
    const { durationUs } = this.plan;
    const { rowBytes, bytes } = this.replayWriter.gauges.sampleWriter;
    const rowsLeft = Math.max(1, (SAMPLE_BUDGET_BYTES - bytes) / rowBytes);
    const wantedUs = Math.max(durationUs / MAX_SAMPLES, (durationUs - this.nowUs) / rowsLeft);
    this.stepUs = Math.max(this.stepUs, Math.ceil(wantedUs / FINEST_STEP_US) * FINEST_STEP_US);
    return this.stepUs;
  }
}

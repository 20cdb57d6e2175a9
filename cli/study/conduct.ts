// Plays a study, or one shard of it, on every core, and writes each run down as soon as it has finished.

import { playInLanes } from "../../common/parallel-work.ts";
import { counted, figure } from "../../sim/index.ts";
import { Progress } from "../output/progress.ts";
import { tell } from "../output/terminal.ts";
import { type Job, type Shard, studyOf, wholeStudy } from "./job.ts";
import { Collector, runLine } from "./journal.ts";
import { type JournalOptions, openJournal } from "./open-journal.ts";
import { checkOutputs, type OutputOptions } from "./outputs.ts";
import { Pool } from "./pool.ts";
import { present } from "./present.ts";

export type StudyOptions = OutputOptions & JournalOptions & { waive?: string[] };

/** `inputs` are the paths that the job was read from. */
export async function conduct(job: Job, inputs: string[], options: StudyOptions): Promise<void> {
  const { shard } = options;
  await checkOutputs(job, options, inputs, shard && "A shard prints its runs. Give this option to merge.");
  const collector = new Collector(job, studyOf(job));
  const publish = (line: string) => shard && process.stdout.write(line);
  const journal = await openJournal(collector, options, inputs, publish);

  const stop = (status: number) => () => {
    tell("", "Stopped. The finished runs are kept: give the same command with --resume to go on.");
    process.exit(status);
  };
  process.once("SIGINT", stop(130)).once("SIGTERM", stop(143));
  const pool = new Pool(job, collector.study, options.workers);
  try {
    await playMissing(collector, pool, shard ?? wholeStudy, (line) => {
      journal.write(line);
      publish(line);
    });
    if (!shard) await present(collector.study, pool, inputs[0], options);
    journal.finish();
  } finally {
    await pool.close();
  }
}

async function playMissing(collector: Collector, pool: Pool, shard: Shard, record: (line: string) => void) {
  const { study } = collector;
  const isMissing = (run: number) => run % shard.count === shard.index - 1 && !collector.has(run);
  let total = 0;
  for (let run = 0; run < study.size; run++) total += Number(isMissing(run));
  const progress = new Progress(`${figure(total)} runs on ${counted(pool.workers, "worker")}`);
  let finished = 0;
  const play = async (run: number, lane: number) => {
    const result = await pool.perform(run, lane);
    if (collector.add(run, result)) record(runLine(run, result));
    progress.update(++finished / total);
  };
  try {
    await playInLanes(study, pool.workers, play, isMissing);
  } finally {
    progress.clear();
  }
}

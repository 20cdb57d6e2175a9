import { MS } from "../../kernel/time.ts";
import type { ReplicaManager } from "../replication/replica-manager.ts";
import { applyRetention } from "./log-retention.ts";

/** Schedules the periodic work on a broker's logs: checkpoints, timed flushes and retention. */
export function scheduleLogTasks(replicas: ReplicaManager): void {
  const { broker, logs } = replicas;
  const { config } = broker;
  const { process } = broker.context;
  const firstUs = config["log.initial.task.delay.ms"] * MS;
  const checkpointUs = config["replica.high.watermark.checkpoint.interval.ms"] * MS;
  process.every(
    checkpointUs,
    () => checkpointHighWatermarks(replicas),
    process.firstDueUs("high-watermark-checkpoint", checkpointUs) ??
      process.random("checkpoint").next() * checkpointUs,
  );
  process.every(
    config["log.flush.offset.checkpoint.interval.ms"] * MS,
    () => logs.checkpointRecoveryPoints(),
    firstUs,
  );
  process.every(config["log.flush.scheduler.interval.ms"] * MS, () => flushOldLogs(replicas), firstUs);
  process.every(config["log.retention.check.interval.ms"] * MS, () => applyRetention(replicas), firstUs);
}

/** This write is also how a broker finds out that an idle directory has failed. */
function checkpointHighWatermarks(replicas: ReplicaManager): void {
  for (const directory of replicas.logs.directories) replicas.failsToWrite(directory, 0);
  replicas.logs.checkpointHighWatermarks();
}

function flushOldLogs(replicas: ReplicaManager): void {
  const { now } = replicas.broker.context.process;
  for (const { log, config } of replicas.partitionsWithRecords())
    if (now - log.lastFlushUs >= config["flush.ms"] * MS) log.flush();
}

// Turns the directories of a scenario's real runs into its recording.

import { writersIn } from "../../../sim/scenario/plan/cluster-plan.ts";
import { OWN_JAVA, versionOf } from "../harness/libraries.ts";
import { MetadataStore, splitPartition } from "../harness/metadata-store.ts";
import { compactedTopics, type RealScenario, versionsOf } from "../harness/scenario.ts";
import { STARTED } from "../harness/server.ts";
import type { RecordedRun, Recording } from "../recording.ts";
import { groupEvents, groupReport, membersOf } from "./groups.ts";
import { mirrorReport } from "./mirror.ts";
import { finalLog, partitionReport, storeEvents, truncations } from "./partitions.ts";
import { countRecords, producerReport, sentRecords } from "./records.ts";
import { RunLogs } from "./run-logs.ts";
import { startingStates } from "./starting-state.ts";
import { storageEvents } from "./storage.ts";
import { throttledMs } from "./throttles.ts";
import { transactionEvents } from "./transactions.ts";

const REGISTERING = /Creating \/brokers\/ids|is now STARTING/;

export function summarise(scenario: RealScenario, directories: string[]): Recording {
  const runs = directories.map((directory) => new RunLogs(directory));
  const [start] = runs.map(storeAtZero);
  const others = scenario.libraries.filter((library) => library !== OWN_JAVA);
  return {
    scenario: scenario.written,
    use: scenario.use,
    kafka: versionsOf(scenario),
    ...(others.length > 0 && {
      clients: Object.fromEntries(others.map((library) => [library, versionOf(library)])),
    }),
    assignment: byName(scenario.cluster.topics, ({ name }) => start?.assignment(name) ?? []),
    runs: runs.map((run) => summariseRun(scenario, run)),
  };
}

function summariseRun({ cluster, mirroring }: RealScenario, run: RunLogs): RecordedRun {
  const { data } = run;
  const store = new MetadataStore(data.store);
  const brokers = [...new Set(data.notes.map(({ node }) => node))].filter((node) =>
    /^broker-\d+$/.test(node),
  );
  const brokerLog = brokers.flatMap((broker) => run.log(broker)).sort((a, b) => a.atMs - b.atMs);
  const events = [
    ...storeEvents(store, run),
    ...brokers.flatMap((broker) => [...truncations(broker, run), ...storageEvents(broker, store, run)]),
    ...cluster.groups.flatMap(({ name }) => groupEvents(name, run, brokerLog)),
    ...transactionEvents(run, brokerLog),
  ]
    .filter(({ atMs }) => atMs >= 0 && atMs <= run.endMs)
    .sort((a, b) => a.atMs - b.atMs)
    .map((event) => ({ ...event, atMs: Math.round(event.atMs) }));
  const partitions = [...store.partitions]
    .filter(([name]) => name in data.logs)
    .map(([name, state]) => ({ name, state, log: finalLog(name, state, run) }))
    .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const isCompacted = (name: string) => compactedTopics(cluster).includes(splitPartition(name).topic);
  const logs = new Map(partitions.map(({ name, log }) => [name, { ...log, isCompacted: isCompacted(name) }]));
  const records = sentRecords(run);
  return {
    wallMs: data.finished - data.began,
    start: startOf(cluster, run),
    ...processTimes(run),
    missedSteps: data.notes
      .filter(({ type }) => type === "skipped" || type === "refused" || type === "late")
      .map(({ type, node }) => `${type} ${node}`),
    records: countRecords(records, logs, run.journal.filter(({ kind }) => kind === "not-offered").length),
    producers: byName(writersIn(cluster), ({ name }) => ({
      ...producerReport([name, ...membersOf(name, run)], records, logs, run),
      throttledMs: throttledMs(`Produce-:${name}`, brokerLog, run.endMs),
    })),
    groups: byName(cluster.groups, (group) => ({
      ...groupReport(group, run, records, logs, events),
      throttledMs: throttledMs(`Fetch-:${group.name}-0`, brokerLog, run.endMs),
    })),
    partitions: byName(partitions, ({ name, state, log }) => partitionReport(name, state, log, events, run)),
    ...(mirroring && { mirrors: { [mirroring.name]: mirrorReport(mirroring, records, run) } }),
    events,
  };
}

function startOf(cluster: RealScenario["cluster"], run: RunLogs): RecordedRun["start"] {
  const { quorum, groups } = cluster;
  const store = storeAtZero(run);
  const leads = ({ name }: { name: string }) =>
    run.log(name).some(({ atMs, text }) => atMs < 0 && text.endsWith("leading - broadcast"));
  const launched = run.data.notes.find(({ node }) => node.startsWith("broker-"));
  return {
    quorumLeader: (quorum.mode === "kraft" ? store.controller : quorum.nodes.find(leads)?.name) ?? "",
    offsetsReplicas: byName(groups, ({ name }) => store.offsetsPartition(name).replicas),
    brokerUptimeMs: -run.since(launched?.at ?? 0),
    latenessMs: run.data.latenessMs,
    servers: startingStates(cluster, run),
  };
}

function processTimes(run: RunLogs): Pick<RecordedRun, "startUpMs" | "shutdownMs"> {
  const startUpMs: Record<string, number[]> = {};
  const shutdownMs: Record<string, number[]> = {};
  const { notes, zero, end } = run.data;
  for (const note of notes.filter(({ at }) => at >= zero)) {
    const { node, type, at } = note;
    const exit = notes.find((later) => later.node === node && later.type === "exited" && later.at > at)?.at;
    if (type === "stopping" && exit) shutdownMs[node] = [...(shutdownMs[node] ?? []), exit - at];
    if (type !== "launched") continue;
    const ready = [
      ...run.log(node).filter(({ text }) => (node.startsWith("broker-") ? REGISTERING : STARTED).test(text)),
      ...run.journal.filter((line) => line.node === node && line.kind === "started"),
    ].find(({ atMs }) => atMs > run.since(at) && atMs < run.since(exit ?? end));
    if (ready) startUpMs[node] = [...(startUpMs[node] ?? []), Math.round(ready.atMs - run.since(at))];
  }
  return { startUpMs, shutdownMs };
}

function storeAtZero({ data }: RunLogs): MetadataStore {
  return new MetadataStore(data.store.filter(({ at }) => at < data.zero));
}

function byName<Item extends { name: string }, Value>(
  items: Item[],
  describe: (item: Item) => Value,
): Record<string, Value> {
  return Object.fromEntries(items.map((item) => [item.name, describe(item)]));
}

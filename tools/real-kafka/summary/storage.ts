// Cleanings, failed log directories and brokers that exit by themselves.

import type { MetadataStore } from "../harness/metadata-store.ts";
import type { RecordedEvent } from "../recording.ts";
import type { RunLogs } from "./run-logs.ts";

export function storageEvents(node: string, store: MetadataStore, run: RunLogs): RecordedEvent[] {
  const logged = run.log(node).flatMap(({ atMs, text }): RecordedEvent[] => {
    if (text.includes("Stopping serving replicas in dir")) return [{ atMs, type: "log-dir-failed", node }];
    const [, partition = ""] = /Cleaning log (\S+) \(cleaning prior to/.exec(text) ?? [];
    // Every replica cleans its own log. As in the model, the event is the leader's.
    const isLeaders =
      partition in run.data.logs && node === `broker-${leaderAt(atMs, partition, store, run)}`;
    return isLeaders ? [{ atMs, type: "log-compacted", node, partition }] : [];
  });
  const notes = run.data.notes.filter((note) => note.node === node);
  const exits = notes.filter(({ type }, index) => type === "exited" && notes[index - 1]?.type === "launched");
  return [...logged, ...exits.map(({ at }) => ({ atMs: run.since(at), type: "process-exited", node }))];
}

function leaderAt(
  atMs: number,
  partition: string,
  store: MetadataStore,
  run: RunLogs,
): number | null | undefined {
  const next = store.changes
    .filter((change) => change.type === "partition")
    .find(({ name, at }) => name === partition && run.since(at) > atMs);
  return (next?.before ?? store.partitions.get(partition))?.leader;
}

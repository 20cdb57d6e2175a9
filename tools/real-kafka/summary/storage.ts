// Cleanings, failed log directories and brokers that exit by themselves.

import type { RecordedEvent } from "../recording.ts";
import type { RunLogs } from "./run-logs.ts";

export function storageEvents(node: string, run: RunLogs): RecordedEvent[] {
  const logged = run.log(node).flatMap(({ atMs, text }): RecordedEvent[] => {
    if (text.includes("Stopping serving replicas in dir")) return [{ atMs, type: "log-dir-failed", node }];
    const [, partition = ""] = /Cleaning log (\S+) \(cleaning prior to/.exec(text) ?? [];
    return partition in run.data.logs ? [{ atMs, type: "log-compacted", node, partition }] : [];
  });
  const notes = run.data.notes.filter((note) => note.node === node);
  const exits = notes.filter(({ type }, index) => type === "exited" && notes[index - 1]?.type === "launched");
  return [...logged, ...exits.map(({ at }) => ({ atMs: run.since(at), type: "process-exited", node }))];
}

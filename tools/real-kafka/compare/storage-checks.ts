// What is compared where a topic is compacted, or a disk can fail or fill up.

import { splitPartition } from "../harness/metadata-store.ts";
import type { Result } from "../recording.ts";
import type { Outcomes, Quantities } from "./measures.ts";
import type { Workload } from "./workload.ts";

const DISK_EVENTS = [
  ["log directory failed", "log-dir-failed"],
  ["broker exited", "process-exited"],
] as const;

export function storageOutcomes({ events }: Result, { strikesDisks }: Workload): Outcomes {
  if (!strikesDisks) return new Map();
  return new Map(
    DISK_EVENTS.map(([name, type]) => {
      const nodes = onBrokers(events, type).map(({ node }) => node);
      return [name, [...new Set(nodes)].sort().join(" and ") || "no"];
    }),
  );
}

export function storageQuantities({ events, partitions, groups }: Result, workload: Workload): Quantities {
  const quantities: Quantities = new Map();
  const addMoment = (name: string, value: number | undefined) => {
    if (value !== undefined) quantities.set(name, { unit: "moment", value, oneSecond: 1000 });
  };
  if (workload.strikesDisks)
    for (const [name, type] of DISK_EVENTS) addMoment(`${name} first`, onBrokers(events, type)[0]?.atMs);
  const isCompacted = (topic: string) => workload.compactedTopics.includes(topic);
  for (const [name, { sizeBytes = 0 }] of Object.entries(partitions)) {
    if (!isCompacted(splitPartition(name).topic)) continue;
    quantities.set(`${name} size`, { unit: "bytes", value: sizeBytes, oneSecond: 0 });
    const cleanings = onBrokers(events, "log-compacted").filter(({ partition }) => partition === name);
    quantities.set(`${name} cleanings`, { unit: "records", value: cleanings.length, oneSecond: 0 });
  }
  for (const [name, { processed }] of Object.entries(groups)) {
    const { topics, rate } = workload.clients[name];
    if (topics.some(isCompacted))
      quantities.set(`${name} records processed`, { unit: "records", value: processed, oneSecond: rate });
  }
  return quantities;
}

function onBrokers(events: Result["events"], wanted: string): Result["events"] {
  return events.filter(({ type, node }) => type === wanted && node?.startsWith("broker-"));
}

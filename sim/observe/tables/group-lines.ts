// What `kafka-consumer-groups.sh --describe` prints, and for 0.8 the ConsumerOffsetChecker.

import { aligned } from "../../kernel/aligned.ts";
import type { DescribedCluster } from "./from-observer.ts";
import { consumedBy } from "./tables.ts";

type Group = DescribedCluster["groups"][number];
type Row = ReturnType<typeof rowsOf>[number];

interface Layout {
  /** Each with its heading and its least width. */
  columns: [heading: string, field: keyof Row, width: number][];
  gap: string;
}

// biome-ignore format: one line per layout
const fitted: Layout["columns"] = [["TOPIC", "topic", 15], ["PARTITION", "partition", 10], ["CURRENT-OFFSET", "committed", 15], ["LOG-END-OFFSET", "end", 15], ["LAG", "lag", 15], ["CONSUMER-ID", "memberId", 15], ["HOST", "host", 15], ["CLIENT-ID", "clientId", 0]];

// biome-ignore format: one line per layout
const layouts: Record<DescribedCluster["layout"]["groups"], Layout> = {
  "offset-checker": { gap: " ", columns: [["Group", "group", 15], ["Topic", "topic", 30], ["Pid", "partition", 3], ["Offset", "committed", 15], ["logSize", "end", 15], ["Lag", "lag", 15], ["Owner", "memberId", 0]] },
  commas: { gap: ", ", columns: [["GROUP", "group", 0], ["TOPIC", "topic", 0], ["PARTITION", "partition", 0], ["CURRENT OFFSET", "committed", 0], ["LOG END OFFSET", "end", 0], ["LAG", "lag", 0], ["OWNER", "owner", 0]] },
  fixed: { gap: " ", columns: [["TOPIC", "topic", 30], ["PARTITION", "partition", 10], ["CURRENT-OFFSET", "committed", 15], ["LOG-END-OFFSET", "end", 15], ["LAG", "lag", 10], ["CONSUMER-ID", "memberId", 49], ["HOST", "host", 30], ["CLIENT-ID", "clientId", 0]] },
  fitted: { gap: " ", columns: fitted },
  "with-group": { gap: " ", columns: [["GROUP", "group", 15], ...fitted] },
};

export function groupLines(group: Group, cluster: DescribedCluster): string[] {
  return group.isKnownToKafka ? [...stateRemark(group), ...offsetLines(group, cluster)] : [];
}

/** The tool writes this to standard error. */
export function stateRemark({ name, state }: Group): string[] {
  if (state === "Stable") return [];
  return [
    "",
    state === "Empty"
      ? `Consumer group '${name}' has no active members.`
      : `Warning: Consumer group '${name}' is rebalancing.`,
  ];
}

export function offsetLines(group: Group, cluster: DescribedCluster, isVerbose = false): string[] {
  const kind = cluster.layout.groups;
  const { columns: usual, gap } = layouts[kind];
  const columns = isVerbose ? usual.toSpliced(3, 0, ["LEADER-EPOCH", "epoch", 15]) : usual;
  const isOld = kind === "offset-checker" || kind === "commas";
  const absent = (field: keyof Row) =>
    isOld ? (["memberId", "owner"].includes(field) ? "none" : "unknown") : "-";
  const rows = rowsOf(group, cluster).map((row) =>
    columns.map(([, field]) => String(row[field] ?? absent(field))),
  );
  const table = [columns.map(([heading]) => heading), ...rows];
  const widths = columns.map(([, , width]) => width);
  if (rows.length === 0) return [];
  return ["", ...(kind === "commas" ? table.map((row) => row.join(gap)) : aligned(table, gap, widths))];
}

/** The tools call the high watermark the log end offset. */
function rowsOf(group: Group, cluster: DescribedCluster) {
  return consumedBy(group, cluster)
    .filter(({ owner, committed }) => owner !== null || committed !== null)
    .map(({ topic, index, partition, committed, lag, owner }) => {
      const isOffline = partition.leader === null;
      const memberId = group.memberIds.get(partition.name);
      const clientId = group.clientIds.get(partition.name);
      return {
        group: group.name,
        topic,
        partition: index,
        committed,
        epoch: group.committedEpoch(partition.name),
        end: isOffline ? null : partition.highWatermark,
        lag: isOffline || committed === null ? null : lag,
        memberId,
        host: owner && `/${owner}`,
        clientId,
        owner: owner && `${clientId}_/${owner}`,
      };
    });
}

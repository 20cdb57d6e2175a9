import {
  aligned,
  type Cell,
  clusterNameOf,
  clustersAt,
  type DescribedCluster,
  figure,
  groupLines,
  operatorTables,
  parseMicroseconds,
  planScenario,
  span,
  type Table,
  type TableColumn,
  topicLines,
  withEscapes,
} from "../../sim/index.ts";
import { InputError } from "../failures.ts";
import { loadScenario, type ScenarioOptions } from "../input/load-scenario.ts";
import { print, printable, styled } from "../output/terminal.ts";

interface DescribeOptions extends ScenarioOptions {
  at?: string;
  cluster?: string;
  tables?: boolean;
}

export async function describeCommand(name: string, options: DescribeOptions): Promise<void> {
  const { scenario } = await loadScenario(name, options);
  const plan = planScenario(scenario);
  const names = plan.clusters.map(clusterNameOf);
  const { cluster: chosen } = options;
  if (chosen !== undefined && !names.includes(chosen))
    throw new InputError(`--cluster ${chosen}: There is no such cluster. Choose from ${names.join(", ")}.`);
  const clusters = clustersAt(scenario, timeOf(options.at, plan.durationUs) / 1000).filter(
    (cluster) => cluster.name === (chosen ?? cluster.name),
  );
  print(
    clusters.flatMap((cluster, index) => [
      ...(index > 0 && !options.tables ? [""] : []),
      ...(clusters.length > 1 ? [headingOf(cluster)] : []),
      ...clusterLines(cluster, options),
    ]),
  );
}

const headingOf = ({ name, release, mode }: DescribedCluster) =>
  styled(
    "bold",
    `# Cluster ${printable(name)}: Kafka ${release} on ${mode === "kraft" ? "KRaft" : "ZooKeeper"}`,
  );

function clusterLines(cluster: DescribedCluster, { tables }: DescribeOptions): string[] {
  const lines = tables
    ? Object.values(operatorTables).flatMap((table) => tableLines(table(cluster)))
    : [
        ...cluster.topics.flatMap((topic) => topicLines(topic, cluster)),
        ...cluster.groups.flatMap((group) => groupLines(group, cluster)),
      ].map(withEscapes);
  return lines.length > 0 ? lines : ["There is no topic and no group."];
}

function timeOf(text: string | undefined, durationUs: number): number {
  const atUs = text === undefined ? durationUs : parseMicroseconds(text);
  if (atUs === undefined)
    throw new InputError(`--at ${text}: Give a time with its unit, such as 45s or 1m30s.`);
  if (atUs > durationUs) {
    throw new InputError(
      `--at ${text}: The run ends at ${span(durationUs / 1000)}. Give an earlier time, or a longer run with --set duration=${text}.`,
    );
  }
  return atUs;
}

function tableLines({ title, columns, rows }: Table): string[] {
  if (rows.length === 0) return [];
  const cells = rows.map((row) =>
    row.cells.map((cell, index) => cellText(cell, columns[index]) + (row.alarms[index] ? " !" : "")),
  );
  return [styled("bold", title), ...aligned([columns.map((column) => column.title), ...cells], "  "), ""];
}

function cellText(cell: Cell, { unit }: TableColumn): string {
  if (typeof cell === "boolean") return cell ? "yes" : "no";
  if (typeof cell !== "number" || unit === "id") return printable(String(cell ?? "-"));
  if (unit === "ms") return span(cell);
  return figure(cell) + (unit === "percent" ? "%" : unit === "bytes" ? " B" : "");
}

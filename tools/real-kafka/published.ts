// Writes docs/published.md: the bundled benchmark scenarios beside the figures that others have published.

import { readFileSync, writeFileSync } from "node:fs";
import { type Report, simulate } from "../../sim/index.ts";

/** A bundled scenario, the published figure, and how to read the same figure from a report. */
type Row = [scenario: string, published: number, measure: (report: Report) => number];

const written = (report: Report) => (report.records.acked * 1000) / report.simulatedMs;
const readIn = (seconds: number) => (report: Report) => Object.values(report.groups)[0].processed / seconds;
const median = (report: Report) => report.producers.p0.latencyMs.p50;

const throughputs: Row[] = [
  ["omb-200k", 200_076, written],
  ["omb-200k-fsync", 200_065, written],
  ["omb-saturated", 618_991, written],
  ["omb-saturated-fsync", 590_550, written],
  ["gigabit-one-producer", 821_557, written],
  ["gigabit-replicated", 786_980, written],
  ["gigabit-acks-all", 421_823, written],
  ["gigabit-three-producers", 2_024_032, written],
  ["gigabit-one-consumer", 940_521, readIn(2)],
  ["gigabit-three-consumers", 2_615_968, readIn(2)],
  ["sizing-by-disk", 50_000, readIn(6)],
  ["sizing-by-network", 75_000, readIn(6)],
];
const latencies: Row[] = [
  ["omb-200k", 2.15, median],
  ["omb-200k-fsync", 3.22, median],
  ["omb-saturated", 69, median],
  ["omb-saturated-fsync", 88, median],
];

function table(rows: Row[], unit: string, isClose: (ratio: number) => boolean): string {
  const figure = (value: number) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : 0 });
  const lines = rows.map(([name, published, measure]) => {
    const simulated = measure(
      simulate(JSON.parse(readFileSync(`scenarios/benchmarks/${name}.json`, "utf8")), { exact: true }),
    );
    const ratio = simulated / published;
    return `| \`${name}\` | ${figure(published)} | ${figure(simulated)} | ${ratio.toFixed(2)} | ${isClose(ratio) ? "yes" : "**no**"} |`;
  });
  return [
    `| Scenario | Published, ${unit} | Simulated | Ratio | Within the aim |`,
    "|---|--:|--:|--:|---|",
    ...lines,
  ].join("\n");
}

writeFileSync(
  "docs/published.md",
  `# Published benchmarks

\`npm run published\` writes this page from the scenarios in \`scenarios/benchmarks/\`. All of them use the same service times,
and each describes its own hardware. The aim is throughput within 20%, and median latency within a factor of 2.

${table(throughputs, "records a second", (ratio) => Math.abs(ratio - 1) <= 0.2)}

${table(latencies, "median ms", (ratio) => ratio >= 0.5 && ratio <= 2)}

## Sources and assumptions

- **\`omb-\`**: Confluent's OpenMessaging runs of 2020 on Kafka 2.6, from the raw results and settings in
  \`confluentinc/openmessaging-benchmark\` at commit 08e2feed. Those files do not give the hardware's speeds. We assume two
  disks of 327 MB/s, 25 Gbit/s, a latency of 50 µs each way and 200 µs for an fsync, so the saturated throughput follows directly from the disks' assumed speed.
  The page cache is made small, so that a few seconds reach the steady state.
- **\`gigabit-\`**: Jay Kreps's runs of 2014 on Kafka 0.8.1 and gigabit Ethernet. The figures are second-hand. We assume a latency of 100 µs
  each way and 1 MiB socket buffers.
- **\`sizing-\`**: the bound that a sizing rule of AWS gives, also second-hand, for hardware of our choosing.

## Where they differ

The causes below are likely, and have not been confirmed on such hardware.

- The model spends time on requests and bytes, and not on each record or on a client's own work. So it is too fast for small records
  with acks=all, where every step delays the acknowledgement.
- It shares a full link equally between the connections that use it. Where real TCP favours the producers over the
  followers, real throughput is higher and replication is further behind.
- At saturation, latency is the time that a record waits in the producer's buffer, which depends on how the load generator backs off.
`,
);

// One small file of each kind, with what it must become.

import { describe, expect, it } from "vitest";
import { check, importFiles, planScenario, simulate } from "../../sim/index.ts";
import { samples } from "./samples.ts";

const imported = (...names: string[]) => importFiles(samples.filter(({ name }) => names.includes(name)));
const scenarioOf = (...names: string[]) => imported(...names).scenario;
const clusterOf = (name: string) => planScenario(scenarioOf(name)).clusters[0];
const warningsOf = (name: string) =>
  imported(name).notes.flatMap(({ kind, text }) => (kind === "warning" ? text : []));

describe("an application", () => {
  it("on librdkafka has that client's defaults", () => {
    const { release, producers } = clusterOf("rdkafka-producer.conf");
    expect([release, scenarioOf("rdkafka-producer.conf").producers?.[0].client]).toEqual([
      "3.9",
      "librdkafka",
    ]);
    expect(producers[0].config).toMatchObject({
      acks: -1,
      "enable.idempotence": false,
      "delivery.timeout.ms": 20_000,
    });
  });

  it("on Spring Boot has a producer and a group", () =>
    expect(scenarioOf("spring-application.yml")).toMatchObject({
      producers: [{ config: { acks: 1, "batch.size": 65_536 } }],
      groups: [{ name: "invoices", config: { "enable.auto.commit": false, "max.poll.records": 20 } }],
    }));

  it("on Kafka Streams has a member for each thread, and topics that are not known", () => {
    const scenario = scenarioOf("streams.properties");
    expect(scenario.groups).toMatchObject([
      { name: "payments-enricher", consumers: 4, writesTo: { exactlyOnce: true } },
    ]);
    expect(scenario.unknown?.join()).toContain("topics of this Streams application are not known");
    const { output } = simulate({ ...scenario, duration: "12s" }).groups["payments-enricher"];
    expect([Number(output?.written) > 0, output?.repeated]).toEqual([true, 0]);
  });

  it("may keep its clients in an INI file", () =>
    expect(scenarioOf("clients.ini")).toMatchObject({
      producers: [{ client: "librdkafka", config: { acks: 1 } }],
      groups: [{ name: "invoices" }],
    }));

  it("takes a placeholder's default", () =>
    expect(scenarioOf("placeholder-producer.properties").producers?.[0].config).toEqual({ acks: 1 }));

  it("keeps a quoted group's name", () => {
    expect(scenarioOf("quoted-consumer.properties").groups?.[0].name).toBe("invoices");
    expect(warningsOf("quoted-consumer.properties")).toEqual([expect.stringContaining("quotes as part of")]);
  });
});

describe("a cluster", () => {
  it("on MSK has MSK's defaults", () => {
    expect(scenarioOf("msk.tf")).toMatchObject({
      kafka: "2.8",
      brokers: [{ rack: "zone-a" }, { rack: "zone-b" }],
      brokerConfig: { "min.insync.replicas": 2, "unclean.leader.election.enable": true },
    });
    expect(warningsOf("msk.tf")).toEqual([]);
  });

  it("from Bitnami's chart has combined nodes", () =>
    expect(scenarioOf("helm-bitnami-values.yaml")).toMatchObject({
      brokers: 5,
      kraft: { controllers: 5, combined: [0, 1, 2, 3, 4] },
      brokerConfig: { "min.insync.replicas": 2 },
    }));

  it.each([
    ["helm-confluent-values.yaml", { kafka: "2.7", brokers: 4, zookeeper: { nodes: 5 } }],
    ["confluent-operator.yaml", { kafka: "3.6", brokers: 4 }],
    ["stateful-set.yaml", { kafka: "3.5", brokers: 3, disk: { ephemeral: true } }],
  ])("in %s has its nodes and settings", (name, nodes) =>
    expect(scenarioOf(name)).toMatchObject({ ...nodes, brokerConfig: { "min.insync.replicas": 2 } }),
  );

  it("in a ConfigMap has its settings", () =>
    expect(scenarioOf("configmap.yaml").brokerConfig).toEqual({
      "default.replication.factor": 3,
      "min.insync.replicas": 2,
    }));

  it("on Strimzi has its storage, roles and metadata version", () =>
    expect(scenarioOf("ephemeral.yaml")).toMatchObject({
      disk: { ephemeral: true },
      kraft: { combined: [0, 1, 2] },
      metadataVersion: "3.9",
    }));

  it("on Strimzi lacks the settings that Strimzi discards", () => {
    expect(scenarioOf("strimzi-discards.yml").brokerConfig).toEqual({ "min.insync.replicas": 2 });
    expect(warningsOf("strimzi-discards.yml")).toHaveLength(2);
  });
});

describe("a Compose file", () => {
  it("is not durable with the controller's min ISR of 1", () => {
    expect(clusterOf("controller-decides.yml").defaultMinIsr.value).toBe(1);
    expect(check(scenarioOf("controller-decides.yml")).topics.events.durable).toBe("fail");
  });

  it.each([1, 2])("with two combined nodes loses its quorum with node %i", (id) => {
    const timeline = [{ at: "8s", do: "kill", target: `broker-${id}` }];
    const { findings } = simulate({ ...scenarioOf("two-combined-nodes.yml"), duration: "30s", timeline });
    expect(JSON.stringify(findings)).toMatch(/quorum|majority/);
  });

  it("with one broker cannot create the offsets topic, so no group starts", () => {
    const scenario = scenarioOf("one-broker.yml");
    const { groups, records, findings } = simulate({ ...scenario, duration: "15s" });
    expect([records.acked > 0, groups.readers.processed]).toEqual([true, 0]);
    expect(findings.map(({ title }) => title)).toContain("readers never started");
    const { topics, problems } = check(scenario);
    expect(topics.events.readable).toBe("fail");
    // A higher min ISR alone would stop every write, and so lose none.
    for (const { remedy } of problems) expect(remedy?.set.join()).toContain("brokers=");
  });

  it("has the topics that a service creates", () =>
    expect(scenarioOf("init-topics.yml").topics).toEqual([
      { name: "invoices", partitions: 6, replicationFactor: 3 },
    ]));

  it("may hold two clusters", () =>
    expect(scenarioOf("two-clusters.yml")).toMatchObject({
      brokers: [{ id: 1 }],
      clusters: [{ name: "spare", brokers: [{ id: 1 }] }],
    }));

  it("may have its ZooKeeper in another file", () => {
    const { scenario, files } = imported("split-keeper.yml", "confluent-tls.yml");
    expect(scenario).toMatchObject({ kafka: "3.5", brokers: [{ id: 1 }], zookeeper: { nodes: 1 } });
    expect(files.map(({ used }) => used)).toEqual([true, true]);
  });

  it("may have the image's own variables", () => expect(warningsOf("confluent-tls.yml")).toEqual([]));
});

describe("the output", () => {
  it("of kafka-configs gives a topic's settings", () =>
    expect(scenarioOf("configs-describe.txt").topics).toMatchObject([
      { name: "invoices", config: { "min.insync.replicas": 2 } },
    ]));

  it("of kafka-consumer-groups gives a group", () =>
    expect(scenarioOf("groups-describe.txt").groups).toEqual([
      { name: "invoices", topics: ["orders"], consumers: 2 },
    ]));
});

it.each(["topics.tf", "create-topics.sh"])("%s makes its topics in a loop", (file) =>
  expect(scenarioOf(file).topics?.toSorted((a, b) => a.name.localeCompare(b.name))).toEqual(
    ["invoices", "orders"].map((name) => ({
      name,
      partitions: 2,
      replicationFactor: 3,
      config: { "min.insync.replicas": 2 },
    })),
  ),
);

it.each(samples)("$name is the same from Windows, and from a terminal", ({ name, text }) => {
  const withoutLines = (given: string) =>
    JSON.stringify(importFiles([{ name, text: given }]).scenario).replace(/(?<=\.[a-z]+):\d+/g, "");
  for (const variant of [`\uFEFF${text.replaceAll("\n", " \r\n")}`, `ops@k1:~$ cat it\n${text}\nops@k1:~$ `])
    expect(withoutLines(variant)).toBe(withoutLines(text));
});

it("refuses at once to give each of very many clients each of very many topics", () => {
  const header = (_, index) => `Topic: t${index}\tPartitionCount: 1\tReplicationFactor: 1\tConfigs: \n`;
  const producer = (_, index) => ({
    name: `producer-${index}.properties`,
    text: `acks=all\nlinger.ms=${index}`,
  });
  const files = [
    { name: "topics.txt", text: Array.from({ length: 4000 }, header).join("") },
    ...Array.from({ length: 400 }, producer),
  ];
  expect(() => importFiles(files)).toThrow("401 clients name no topic, so each would use all 4,000");
});

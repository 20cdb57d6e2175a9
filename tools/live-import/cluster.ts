// Three real brokers with TLS, SASL and ACLs, on the loopback of a network namespace of their own.

import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Installation, type Role } from "../real-kafka/harness/installation.ts";
import { STARTED } from "../real-kafka/harness/server.ts";
import { Subprocess } from "../real-kafka/harness/subprocess.ts";
import { makeStores, STORE_PASSWORD } from "./stores.ts";

export type Mode = "zookeeper" | "kraft";
export type Settings = Record<string, string | number | boolean>;

export const BROKERS = [1, 2, 3];
export const PASSWORD = "sasl-hunter2";
export const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

const LISTENERS = { INTERNAL: 9092, CONTROLLER: 9093, SASL: 9094, MUTUAL: 9095 };
export const addressOf = (listener: keyof typeof LISTENERS, id = 1) =>
  `127.0.0.1:${LISTENERS[listener] + id * 100}`;

export class Cluster {
  readonly namespace = `highwater-live-${process.pid}`;
  private readonly installation: Installation;
  private readonly processes = new Map<string, Subprocess>();

  constructor(
    readonly version: string,
    readonly mode: Mode,
    readonly directory: string,
  ) {
    this.installation = new Installation(version, mode, { logRequests: false, stockJvm: false });
    mkdirSync(this.path("bin"), { recursive: true });
    execFileSync("ip", ["netns", "add", this.namespace]);
    process.on("exit", () => execFileSync("ip", ["netns", "delete", this.namespace]));
    execFileSync("ip", ["-n", this.namespace, "link", "set", "lo", "up"]);
    makeStores(directory);
    this.writeTools();
  }

  path(name: string): string {
    return join(this.directory, name);
  }

  writeSettings(name: string, settings: Settings): string {
    const lines = Object.entries(settings).map(([key, value]) => `${key}=${value}\n`);
    writeFileSync(this.path(name), lines.join(""));
    return this.path(name);
  }

  /** Runs a command that can reach the brokers, with Kafka's own tools on its path. */
  run(...command: string[]): Promise<{ status: number; stdout: string; stderr: string }> {
    const env = { ...process.env, PATH: `${this.path("bin")}:${process.env.PATH}`, NO_COLOR: "1" };
    const options = { env, cwd: this.directory, maxBuffer: 2 ** 28 };
    return new Promise((resolve) =>
      execFile("ip", ["netns", "exec", this.namespace, ...command], options, (error, stdout, stderr) =>
        resolve({ status: Number(error?.code ?? (error ? -1 : 0)), stdout, stderr }),
      ),
    );
  }

  async start(): Promise<void> {
    if (this.mode === "zookeeper") {
      const settings = { dataDir: this.path("zookeeper"), clientPort: 2181, "admin.enableServer": false };
      const file = this.writeSettings("zookeeper.properties", { ...settings, maxSessionTimeout: 600_000 });
      this.launch("zookeeper", [...this.java("zookeeper", "INFO"), file]);
    }
    await Promise.all(BROKERS.map((id) => this.startOnEmptyDisk(id)));
  }

  async startOnEmptyDisk(id: number): Promise<void> {
    const name = `broker-${id}`;
    const file = this.writeSettings(`${name}.properties`, this.settingsOf(id));
    rmSync(this.path(name), { recursive: true, force: true });
    if (this.mode === "kraft")
      await this.run("kafka-storage.sh", "format", "-t", "aGlnaHdhdGVyLWxpdmUtMQ", "-c", file);
    const jvm = this.launch(name, [...this.java("broker", "INFO"), file]);
    while (!jvm.hasLogged(STARTED)) {
      if (!jvm.running) throw new Error(`${name} did not start. See ${this.path(`${name}.log`)}.`);
      await sleep(500);
    }
  }

  /** Starts the applications of Applications.java. */
  startApplications(): Subprocess {
    const java = this.java("driver", "WARN").slice(0, -1);
    return this.launch("applications", [...java, here("Applications.java"), addressOf("INTERNAL")]);
  }

  async kill(...names: string[]): Promise<void> {
    for (const name of names.length > 0 ? names : this.processes.keys()) {
      this.processes.get(name)?.signal("SIGKILL");
      await this.processes.get(name)?.exited;
    }
  }

  private launch(name: string, command: string[]): Subprocess {
    const jvm = new Subprocess(this.namespace, command, this.path(`${name}.log`));
    this.processes.set(name, jvm);
    return jvm;
  }

  /** The last word is the main class. */
  private java(role: Role, level: string): string[] {
    const [java, ...words] = this.installation
      .command(role, "live-import")
      .filter((word) => !/^-(Dlog4j|XX:DumpLoadedClassList)/.test(word));
    return [
      java,
      `-Dlog4j.configuration=file:${here("log4j.properties")}`,
      `-Droot.level=${level}`,
      ...words,
    ];
  }

  /** Maven has the tools' classes, but not the scripts of a download that start them. */
  private writeTools(): void {
    const tools = "org.apache.kafka.tools";
    const classes = {
      "broker-api-versions": `${this.version.startsWith("3.") ? "kafka.admin" : tools}.BrokerApiVersionsCommand`,
      configs: "kafka.admin.ConfigCommand",
      "consumer-groups": `${tools}.consumer.group.ConsumerGroupCommand`,
      features: `${tools}.FeatureCommand`,
      "get-offsets": `${tools}.GetOffsetShell`,
      "log-dirs": `${tools}.LogDirsCommand`,
      "metadata-quorum": `${tools}.MetadataQuorumCommand`,
      storage: "kafka.tools.StorageTool",
      topics: `${tools}.TopicCommand`,
    };
    const java = this.java("driver", "WARN").slice(0, -1);
    for (const [name, main] of Object.entries(classes)) {
      const script = `#!/bin/sh\nexec ${java.map((word) => `'${word}'`).join(" ")} ${main} "$@"\n`;
      writeFileSync(this.path(`bin/kafka-${name}.sh`), script, { mode: 0o755 });
    }
  }

  private settingsOf(id: number): Settings {
    const listeners = (...names: (keyof typeof LISTENERS)[]) =>
      names.map((name) => `${name}://${addressOf(name, id)}`).join();
    const advertised = listeners("INTERNAL", "SASL", "MUTUAL");
    const login = (module: string) => `org.apache.kafka.common.security.${module} required`;
    const ofMode: Settings =
      this.mode === "kraft"
        ? {
            "process.roles": "broker,controller",
            "node.id": id,
            "controller.quorum.voters": BROKERS.map(
              (each) => `${each}@${addressOf("CONTROLLER", each)}`,
            ).join(),
            "controller.listener.names": "CONTROLLER",
            listeners: `${advertised},${listeners("CONTROLLER")}`,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "broker.session.timeout.ms": 20_000,
            "controller.quorum.fetch.timeout.ms": 10_000,
          }
        : {
            "broker.id": id,
            "zookeeper.connect": "127.0.0.1:2181",
            "zookeeper.session.timeout.ms": 25_000,
            listeners: advertised,
            "authorizer.class.name": "kafka.security.authorizer.AclAuthorizer",
          };
    return {
      ...ofMode,
      "broker.rack": `zone-${id}`,
      "log.dirs": `${this.path(`broker-${id}`)}`,
      "advertised.listeners": advertised,
      "listener.security.protocol.map": "INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL:SASL_SSL,MUTUAL:SSL",
      "inter.broker.listener.name": "INTERNAL",
      "super.users": "User:ANONYMOUS;User:CN=client",
      "ssl.keystore.location": this.path("broker.p12"),
      "ssl.keystore.password": STORE_PASSWORD,
      "ssl.truststore.location": this.path("trust.jks"),
      "listener.name.mutual.ssl.client.auth": "required",
      "sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512,PLAIN",
      "listener.name.sasl.scram-sha-256.sasl.jaas.config": `${login("scram.ScramLoginModule")};`,
      "listener.name.sasl.scram-sha-512.sasl.jaas.config": `${login("scram.ScramLoginModule")};`,
      "listener.name.sasl.plain.sasl.jaas.config": `${login("plain.PlainLoginModule")} user_importer="${PASSWORD}";`,
      "min.insync.replicas": 2,
      "default.replication.factor": 3,
      "offsets.topic.num.partitions": 6,
      "log.retention.hours": 72,
      "log.cleaner.dedupe.buffer.size": 4_000_000,
      "log.index.size.max.bytes": 65_536,
      "num.io.threads": id === 3 ? 6 : 4,
    };
  }
}

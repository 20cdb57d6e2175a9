// Kafka's jars and the compiled driver, cached outside the repository.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isOlder, type Release } from "../../../sim/protocol/versions/index.ts";

/** The real version that stands for a scenario's `kafka`. */
export const VERSIONS: Partial<Record<Release, string>> = {
  "0.10": "0.10.2.2",
  "2.8": "2.8.2",
  "3.9": "3.9.2",
  "4.1": "4.1.1",
  "4.4": "4.4.0",
};

/** An older release brings only its brokers and its client. ZooKeeper and the operator's tools come from this one. */
export const OLDEST_TOOLS: Release = "3.9";
export const borrowsTools = (release: Release): boolean => isOlder(release, OLDEST_TOOLS);

const releaseOf = (version: string) => version.split(".", 2).join(".") as Release;

export const scalaVersionOf = (release: Release): string => (isOlder(release, "2.4") ? "2.11" : "2.13");

export type Role = "broker" | "controller" | "zookeeper" | "driver" | "mirror";

export const SOURCES = fileURLToPath(new URL("../driver", import.meta.url));
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "highwater");
const POM = join(SOURCES, "pom.xml");
const MOVED_IN_4_3 = /org\.apache\.kafka\.common\.record\./g;
/** Old brokers reach into the JDK to unmap their indexes. */
const OPEN_BUFFERS = ["java.nio", "sun.nio.ch"].map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`);
const MAIN_CLASS: Record<Role, string> = {
  broker: "kafka.Kafka",
  controller: "kafka.Kafka",
  zookeeper: "org.apache.zookeeper.server.quorum.QuorumPeerMain",
  driver: "Driver",
  mirror: "org.apache.kafka.connect.mirror.MirrorMaker",
};
const HEAP: Record<Role, string> = {
  broker: "384m",
  controller: "256m",
  zookeeper: "128m",
  driver: "768m",
  mirror: "384m",
};
const SMALL_JVM = ["-Xms64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];
const STOCK_JVM = [
  ...["-Xmx1G", "-Xms1G", "-server", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"],
  ...["-XX:InitiatingHeapOccupancyPercent=35", "-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxInlineLevel=15"],
];
const TOOLS = {
  javac: "a JDK, 17 or later",
  mvn: "Maven",
  ip: "iproute2",
  nft: "nftables",
  setpriv: "util-linux",
};

export function missingRequirements(): string[] {
  const missing = Object.entries(TOOLS)
    .filter(([command]) => spawnSync(command, ["--version"]).error)
    .map(([command, source]) => `${source} (${command} is not on the PATH)`);
  if (process.platform !== "linux" || process.getuid?.() !== 0) {
    missing.push("root on Linux, to give each node a network namespace and cut the links between them");
  }
  return missing;
}

/** The installations that a run needs, by release. */
export type Installations = ReadonlyMap<Release, Installation>;

export interface JvmOptions {
  logRequests: boolean;
  /** Starts the JVMs as Kafka's own scripts do, which a whole cluster on a small machine can't afford. */
  stockJvm: boolean;
}

export class Installation {
  private readonly release: Release;
  private readonly build: string;
  private readonly classPath: string;

  constructor(
    readonly version: string,
    /** Each mode loads other classes, and so has archives of its own. */
    mode: "zookeeper" | "kraft",
    private readonly options: JvmOptions,
    /** Given to a release that borrows its tools. */
    private readonly tools?: Installation,
  ) {
    this.release = releaseOf(version);
    const libraries = jarsOf(version);
    const sources = tools ? [] : filesIn(SOURCES, ".java");
    if (version.startsWith("3.")) sources.push(...filesIn(join(SOURCES, "zookeeper"), ".java"));
    this.build = join(CACHE, this.version, `${mode}-${hashOf([POM, ...sources])}`);
    mkdirSync(this.build, { recursive: true });
    this.classPath = [...libraries, ...(tools ? [] : [this.compileDriver(sources, libraries)])].join(":");
  }

  /** Whether a training run has left class-data archives, which make each start cheaper. */
  get archived(): boolean {
    return existsSync(this.archive("broker"));
  }

  command(role: Role, node: string): string[] {
    if (role === "mirror") return this.java(role, "-cp", jarsOf(this.version, role).join(":"));
    if (this.tools && role !== "broker") return this.tools.command(role, node);
    const classes = this.archived
      ? `-XX:SharedArchiveFile=${this.archive(role)}`
      : `-XX:DumpLoadedClassList=${join(this.build, `${node}.classes`)}`;
    const flags = [...(this.options.stockJvm ? [] : [classes]), ...(this.tools ? OPEN_BUFFERS : [])];
    return this.java(role, ...flags, "-cp", this.classPath);
  }

  /** A driver that has another release's client jar, and none of this release's. It can only run clients. */
  driverWith(clientJar: string): string[] {
    if (this.tools) return this.tools.driverWith(clientJar);
    const others = this.classPath.split(":").filter((jar) => !basename(jar).startsWith("kafka"));
    return this.java("driver", "-cp", [clientJar, ...others].join(":"));
  }

  private java(role: Role, ...flags: string[]): string[] {
    return [
      "java",
      ...(this.options.stockJvm ? STOCK_JVM : [`-Xmx${HEAP[role]}`, ...SMALL_JVM]),
      "-Xlog:disable",
      "-Dfile.encoding=UTF-8",
      "-Duser.timezone=UTC",
      "-Djava.net.preferIPv4Stack=true",
      `-Dlog4j.configuration=file:${join(SOURCES, "log4j.properties")}`,
      `-Drequests.level=${this.options.logRequests ? "DEBUG" : "WARN"}`,
      ...flags,
      MAIN_CLASS[role],
    ];
  }

  /** Archives the classes that one node of each role loaded in the training run. */
  archiveClasses(): void {
    const examples = {
      controller: "controller-0",
      zookeeper: "zookeeper-0",
      driver: "observer",
      // This one comes last, since it shows that all are there.
      broker: "broker-0",
    };
    for (const [role, node] of Object.entries(examples)) {
      const list = join(this.build, `${node}.classes`);
      if (!existsSync(list)) continue;
      const files = [`-XX:SharedClassListFile=${list}`, `-XX:SharedArchiveFile=${this.archive(role)}`];
      run("java", "-Xshare:dump", "-Xlog:disable", ...files, "-cp", this.classPath);
    }
  }

  private compileDriver(sources: string[], libraries: string[]): string {
    const driver = join(this.build, "driver.jar");
    if (existsSync(driver)) return driver;
    const copies = sources.map((source) => {
      const copy = join(this.build, basename(source));
      const text = readFileSync(source, "utf8");
      writeFileSync(copy, isOlder(this.release, "4.3") ? text : text.replace(MOVED_IN_4_3, "$&internal."));
      return copy;
    });
    const classes = join(this.build, "classes");
    run("javac", "-proc:none", "-nowarn", "-cp", libraries.join(":"), "-d", classes, ...copies);
    run("jar", "cf", driver, "-C", classes, ".");
    return driver;
  }

  private archive(role: string): string {
    return join(this.build, `${role}.jsa`);
  }
}

/** The jars of a release's broker, and of what a profile of pom.xml adds. Downloads what is not cached yet. */
export function jarsOf(version: string, profile?: "mirror"): string[] {
  const jars = join(CACHE, version, `${profile ?? "jars"}-${hashOf([POM])}`);
  if (!existsSync(jars)) {
    const flags = [
      `-Dkafka.version=${version}`,
      `-Dscala.version=${scalaVersionOf(releaseOf(version))}`,
      `-DoutputDirectory=${jars}.partial`,
      ...(profile ? [`-P${profile}`] : []),
    ];
    run("mvn", "-q", "-B", "-f", POM, "dependency:copy-dependencies", ...flags);
    renameSync(`${jars}.partial`, jars);
  }
  return filesIn(jars, ".jar");
}

function hashOf(files: string[]): string {
  const hash = createHash("sha256");
  for (const file of files) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 12);
}

function filesIn(directory: string, extension: string): string[] {
  return readdirSync(directory)
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => join(directory, name));
}

export function run(command: string, ...flags: string[]): void {
  execFileSync(command, flags, { stdio: ["ignore", "inherit", "inherit"] });
}

// The client libraries that a scenario's `client` can name, other than the Java client of its own release.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CACHE, type Installation, run, SOURCES, VERSIONS } from "./installation.ts";

/** The Java client of the scenario's release. */
export const OWN_JAVA = "java";

const JAVA_VERSIONS: Record<string, string> = Object.fromEntries(
  Object.entries(VERSIONS).map(([release, version]) => [`java-${release}`, version]),
);
const KAFKAJS_VERSION = "2.2.4";
/** The system's own Python is the one that sees the system's packages. */
const PYTHON = "/usr/bin/python3";

export const LIBRARIES = [OWN_JAVA, ...Object.keys(JAVA_VERSIONS), "librdkafka", "kafkajs"];
export const KAFKAJS = join(CACHE, `kafkajs-${KAFKAJS_VERSION}`, "node_modules", "kafkajs");

export const isJava = (library: string = OWN_JAVA): boolean => library.startsWith("java");

/** Downloads what is not cached yet. */
export function installLibrary(library: string): void {
  if (library === "librdkafka") versionOf(library);
  if (library === "kafkajs" && !existsSync(KAFKAJS)) {
    const prefix = join(KAFKAJS, "..", "..");
    run("npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, `kafkajs@${KAFKAJS_VERSION}`);
  }
  if (library in JAVA_VERSIONS) clientJar(JAVA_VERSIONS[library]);
}

export const clientJar = (version: string): string => cachedJar("org.apache.kafka", "kafka-clients", version);

/** Downloads it if it is not cached yet. */
export function cachedJar(group: string, name: string, version: string): string {
  const jar = join(CACHE, `${name}-${version}.jar`);
  const flags = [`-Dartifact=${group}:${name}:${version}`, `-DoutputDirectory=${CACHE}`];
  if (!existsSync(jar)) run("mvn", "-q", "-B", "dependency:copy", ...flags);
  return jar;
}

export function versionOf(library: string): string {
  if (library === "kafkajs") return KAFKAJS_VERSION;
  if (library !== "librdkafka") return JAVA_VERSIONS[library];
  const program = "import confluent_kafka; print(confluent_kafka.libversion()[0])";
  const { status, stdout } = spawnSync(PYTHON, ["-c", program], { encoding: "utf8" });
  if (status !== 0) throw new Error(`librdkafka needs the package python3-confluent-kafka, for ${PYTHON}`);
  return stdout.trim();
}

export function driverCommand(library: string, installation: Installation): string[] {
  if (library === "librdkafka") return [PYTHON, join(SOURCES, "librdkafka.py")];
  if (library !== "kafkajs") return installation.driverWith(clientJar(JAVA_VERSIONS[library]));
  return [
    process.execPath,
    "--import",
    import.meta.resolve("tsx"),
    join(SOURCES, "kafkajs", "main.ts"),
    KAFKAJS,
  ];
}

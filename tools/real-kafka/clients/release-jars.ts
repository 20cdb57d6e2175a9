// The jars of every Kafka release that the model knows.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Release, releases } from "../../../sim/protocol/versions/index.ts";
import { CACHE, run, scalaVersionOf } from "../harness/installation.ts";

/** A release stands for its last patch release. */
// biome-ignore format: one row per major release
export const LAST_PATCHES: Record<Release, string> = {
  "0.8": "0.8.2.2", "0.9": "0.9.0.1", "0.10": "0.10.2.2", "0.11": "0.11.0.3",
  "1.0": "1.0.2", "1.1": "1.1.1",
  "2.0": "2.0.1", "2.1": "2.1.1", "2.2": "2.2.2", "2.3": "2.3.1", "2.4": "2.4.1", "2.5": "2.5.1", "2.6": "2.6.3", "2.7": "2.7.2", "2.8": "2.8.2",
  "3.0": "3.0.2", "3.1": "3.1.2", "3.2": "3.2.3", "3.3": "3.3.2", "3.4": "3.4.1", "3.5": "3.5.2", "3.6": "3.6.2", "3.7": "3.7.2", "3.8": "3.8.1", "3.9": "3.9.2",
  "4.0": "4.0.2", "4.1": "4.1.2", "4.2": "4.2.2", "4.3": "4.3.2", "4.4": "4.4.0",
};

const PROJECT = join(CACHE, "releases");
const fileOf = (release: Release) => join(PROJECT, LAST_PATCHES[release], "classpath");

/** For each release, the class path of its broker, which has the clients too. Downloads what is not cached yet. */
export function releaseClassPaths(): string[] {
  const missing = releases.filter((release) => !existsSync(fileOf(release)));
  if (missing.length > 0) resolve(missing);
  return releases.map((release) => readFileSync(fileOf(release), "utf8"));
}

/** Maven is slow to start, so one project has a module for each release. */
function resolve(wanted: Release[]): void {
  for (const release of wanted) {
    const version = LAST_PATCHES[release];
    const artifact = `kafka_${scalaVersionOf(release)}`;
    const broker = `<groupId>org.apache.kafka</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
    writePom(version, `<dependencies><dependency>${broker}</dependency></dependencies>`);
  }
  const modules = wanted.map((release) => `<module>${LAST_PATCHES[release]}</module>`);
  const pom = writePom(".", `<modules>${modules.join("")}</modules>`);
  run("mvn", "-q", "-B", "-T", "4", "-f", pom, "dependency:build-classpath", "-Dmdep.outputFile=classpath");
}

function writePom(folder: string, body: string): string {
  const names = `<groupId>highwater</groupId><artifactId>jars-${folder}</artifactId><version>0</version>`;
  const pom = join(PROJECT, folder, "pom.xml");
  mkdirSync(join(PROJECT, folder), { recursive: true });
  writeFileSync(
    pom,
    `<project><modelVersion>4.0.0</modelVersion>${names}<packaging>pom</packaging>${body}</project>`,
  );
  return pom;
}

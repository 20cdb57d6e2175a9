// MirrorMaker 2, and the cluster that it copies to.

import type { ReplicaLog } from "./run-data.ts";
import type { Mirroring } from "./scenario.ts";
import { type Format, Server, STARTED } from "./server.ts";
import { brokerSettings, mirrorSettings } from "./settings.ts";
import type { Subprocess } from "./subprocess.ts";
import type { Testbed } from "./testbed.ts";

/** The line with which the task that copies records begins. */
export const COPYING = /MirrorSourceTask .* replicating \d+ topic-partitions/;

export const mirrorNodeOf = ({ name }: Mirroring): string => `${name}-0`;

export class RealMirror {
  readonly worker: Server;
  readonly brokers: Server[];

  constructor(
    private readonly testbed: Testbed,
    private readonly mirroring: Mirroring,
    format: Format,
  ) {
    const { target } = mirroring;
    this.brokers = target.cluster.brokers.map(
      (broker) => new Server(testbed, "broker", broker, brokerSettings(testbed, target, broker), format),
    );
    const node = { name: mirrorNodeOf(mirroring), rack: null };
    this.worker = new Server(testbed, "mirror", node, mirrorSettings(testbed, mirroring), () => {});
  }

  async startTarget(): Promise<void> {
    for (const broker of this.brokers) await broker.start();
    await this.testbed.until(() => this.brokers.every((broker) => broker.hasLogged(STARTED)));
  }

  /** This comes last before time 0, from which the model counts the mirror's commits. */
  async startCopying(): Promise<void> {
    await this.worker.start();
    await this.testbed.until(() => this.worker.hasLogged(COPYING));
  }

  /** The longest replica of each copy, by the name of the source's partition. */
  async copies(observer: Subprocess): Promise<Record<string, ReplicaLog>> {
    const copies: Record<string, ReplicaLog> = {};
    for (const { name, partitions } of this.testbed.scenario.cluster.topics) {
      const copy = this.mirroring.plan.topics.get(name);
      for (let index = 0; copy && index < partitions; index++) {
        const replicas = await Promise.all(
          this.brokers.map(({ disks }) =>
            observer.ask<ReplicaLog>({ do: "partition-log", directory: disks.find(`${copy}-${index}`) }),
          ),
        );
        copies[`${name}-${index}`] = replicas.sort((a, b) => b.records.length - a.records.length)[0];
      }
    }
    return copies;
  }
}

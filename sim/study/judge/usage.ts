// How busy the brokers' links, disks and threads are over some time of a run.

import type { Listener, Simulation } from "../../cluster/simulation.ts";
import { highest, sumOf } from "../../kernel/collections.ts";
import { SECOND } from "../../kernel/time.ts";
import type { View } from "../../protocol/facts/index.ts";
import type { ServerMeters } from "../../protocol/facts/meters.ts";

export interface Usage {
  broker: string;
  resource: "outbound link" | "inbound link" | "disk" | "I/O threads" | "network threads";
  /** A disk's can be above 1, since the page cache takes more than the disk can write, for a while. */
  share: number;
}

/** Below this share, a short look at the brokers is enough: a longer one would not find them full. */
export const AMPLE_SHARE = 0.5;

type Reading = [resource: Usage["resource"], busyUs: number, ofUs: number];

/** It must listen to the run from the start. */
export class UsageMeter implements Listener {
  readonly #servers = new Map<string, ServerMeters>();

  view(view: View): void {
    if (view.kind === "meters") this.#servers.set(view.node, view.server);
  }

  /** Plays the run on to `untilUs`, and names the busiest part of the brokers that are up now. */
  busiestUntil(simulation: Simulation, untilUs: number): Usage {
    const { topology } = simulation.observer.clusterView;
    const brokers = topology.ofKind("broker").flatMap(({ name }) => (topology.isUp(name) ? name : []));
    const before = brokers.map((broker) => this.#read(simulation, broker));
    simulation.runOn(untilUs);
    const usages = brokers.flatMap((broker, index) =>
      this.#read(simulation, broker).map(([resource, busyUs, ofUs], place): Usage => {
        const [, earlierBusyUs, earlierOfUs] = before[index][place];
        return { broker, resource, share: (busyUs - earlierBusyUs) / (ofUs - earlierOfUs) };
      }),
    );
    return highest(usages, ({ share }) => share);
  }

  #read({ world }: Simulation, broker: string): Reading[] {
    const { now } = world.clock;
    const { egress, ingress, disks } = world.host(broker);
    const server = this.#servers.get(broker) as ServerMeters;
    server.countSkippedPolls();
    const { ioUs, networkUs } = server.threadTime(now);
    return [
      ["outbound link", egress.bytes * egress.usPerByte, now],
      ["inbound link", ingress.bytes * ingress.usPerByte, now],
      ...disks.map(
        ({ writtenBytes, profile }): Reading => [
          "disk",
          (writtenBytes * SECOND) / profile.bytesPerSecond,
          now,
        ],
      ),
      ["I/O threads", server.ioThreads.busyUs, ioUs],
      ["network threads", sumOf(server.networkThreads, ({ busyUs }) => busyUs), networkUs],
    ];
  }
}

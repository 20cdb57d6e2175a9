import { Clock } from "../kernel/clock.ts";
import { Random } from "../kernel/random.ts";
import { Host } from "./host.ts";
import { Network } from "./network.ts";
import type { WorldProfile } from "./profiles.ts";

/** The clock, the hosts and the network between them. */
export class World {
  readonly clock: Clock;
  readonly network: Network<Host> = new Network<Host>(this);
  readonly hosts = new Map<string, Host>();

  constructor(readonly profile: WorldProfile) {
    this.clock = new Clock(profile.durationUs);
  }

  addHost(name: string, rack: string | null): Host {
    const host = new Host(this, name, rack);
    this.hosts.set(name, host);
    return host;
  }

  host(name: string): Host {
    const host = this.hosts.get(name);
    if (!host) throw new Error(`There is no host named ${name}.`);
    return host;
  }

  random(...purpose: (string | number)[]): Random {
    return new Random(this.profile.seed, ...purpose);
  }
}

import type { Clock } from "../kernel/clock.ts";
import type { Random } from "../kernel/random.ts";
import type { Nic } from "./nic.ts";
import type { NetworkProfile, WorldProfile } from "./profiles.ts";
import { type Site, siteBetween } from "./site.ts";

/** What the network needs to know of a host. */
export interface NetworkHost {
  readonly name: string;
  readonly rack: string | null;
  readonly site: Site | null;
  /** The values in which this host differs from the world's network. */
  readonly network: Partial<NetworkProfile>;
  readonly powered: boolean;
  readonly egress: Nic;
  readonly ingress: Nic;
  readonly world: { readonly clock: Clock };
  readonly sockets: Iterable<{ readonly isCut: boolean; loseAck(): void }>;
  lostPackets: number;
  disturb(): void;
}

interface NetworkContext {
  readonly profile: WorldProfile;
  random(...purpose: string[]): Random;
}

/** Silences the connections that any of `openers` opens, or has opened, to any of `acceptors`. */
export interface Cut {
  openers: ReadonlySet<NetworkHost>;
  acceptors: ReadonlySet<NetworkHost>;
}

/** What the connections from one host to another have in common. */
export class Link<Host extends NetworkHost = NetworkHost> {
  latencyUs = 0;
  jitterUs = 0;
  loss = 0;
  cut = false;
  /** The site whose link it crosses. */
  readonly site: Site | null;

  constructor(
    readonly opener: Host,
    readonly acceptor: Host,
    readonly random: Random,
  ) {
    this.site = siteBetween(opener, acceptor);
  }
}

export interface Transmission {
  from: string;
  to: string;
  /** The same for both directions of one connection. */
  connection: number;
  fromOpener: boolean;
  message: unknown;
  bytes: number;
}

/** Watches single messages, and changes nothing. */
export interface Tap {
  /** May return a function, to be called if and when the message reaches the other host. */
  sent(transmission: Transmission): (() => void) | null;
}

export class Network<Host extends NetworkHost> {
  tap: Tap | null = null;
  connectionsOpened = 0;
  private readonly links = new Map<NetworkHost, Map<NetworkHost, Link<Host>>>();
  private readonly cuts = new Set<Cut>();

  constructor(private readonly world: NetworkContext) {}

  link(opener: Host, acceptor: Host): Link<Host> {
    const fromOpener = this.links.get(opener) ?? new Map<NetworkHost, Link<Host>>();
    let link = fromOpener.get(acceptor);
    if (!link) {
      link = new Link(opener, acceptor, this.world.random("link", opener.name, acceptor.name));
      this.refresh(link);
      this.links.set(opener, fromOpener.set(acceptor, link));
    }
    return link;
  }

  get hasCuts(): boolean {
    return this.cuts.size > 0;
  }

  addCut(cut: Cut): void {
    this.cuts.add(cut);
    this.refreshCut(cut);
    for (const { sockets } of cut.openers) for (const socket of sockets) if (socket.isCut) socket.loseAck();
  }

  removeCut(cut: Cut): void {
    this.cuts.delete(cut);
    this.refreshCut(cut);
  }

  refreshLinks(host: Host): void {
    for (const link of this.links.get(host)?.values() ?? []) this.refresh(link);
    for (const fromOpener of this.links.values()) {
      const link = fromOpener.get(host);
      if (link) this.refresh(link);
    }
  }

  private refreshCut({ openers }: Cut): void {
    for (const opener of openers) opener.disturb();
    for (const opener of openers)
      for (const link of this.links.get(opener)?.values() ?? []) this.refresh(link);
  }

  private refresh(link: Link): void {
    const { opener, acceptor } = link;
    // A broker's connection to its own controller never leaves the machine.
    if (opener === acceptor) return;
    const { crossRackLatencyUs } = this.world.profile;
    const network = link.site?.link ?? this.world.profile.network;
    const crossesRacks = opener.rack !== null && acceptor.rack !== null && opener.rack !== acceptor.rack;
    const worse = (key: "latencyUs" | "jitterUs" | "loss", usual: number): number => {
      const own = Math.max(opener.network[key] ?? -1, acceptor.network[key] ?? -1);
      return own < 0 ? usual : own;
    };
    link.latencyUs = worse("latencyUs", Math.max(network.latencyUs, crossesRacks ? crossRackLatencyUs : 0));
    link.jitterUs = worse("jitterUs", network.jitterUs);
    link.loss = worse("loss", network.loss);
    link.cut = [...this.cuts].some((cut) => cut.openers.has(opener) && cut.acceptors.has(acceptor));
  }
}

import type { Clock } from "../kernel/clock.ts";
import type { Random } from "../kernel/random.ts";
import { Disk } from "./disk.ts";
import type { Network } from "./network.ts";
import { Nic } from "./nic.ts";
import type { DiskProfile, NetworkProfile, WorldProfile } from "./profiles.ts";
import type { Site } from "./site.ts";
import type { Socket, SocketOwner } from "./socket.ts";

/** What a host needs from the world around it. */
interface HostWorld {
  readonly clock: Clock;
  readonly profile: WorldProfile;
  readonly network: Network<Host>;
  host(name: string): Host;
  random(...purpose: (string | number)[]): Random;
}

/** The process that a host runs, as the host and its sockets see it. */
interface HostedProcess extends SocketOwner {
  kill(): void;
}

export interface HostOverride {
  network: Partial<NetworkProfile>;
  disk: Partial<DiskProfile>;
}

/** A machine, which runs one process at a time. */
export class Host {
  powered = true;
  /** Null at the main site. */
  site: Site | null = null;
  process: HostedProcess | null = null;
  /** The first of `disks`, and on most hosts the only one. */
  readonly disk: Disk;
  readonly disks: Disk[];
  readonly egress: Nic;
  readonly ingress: Nic;
  /** Open sockets, and closed ones that still have something to send. */
  readonly sockets = new Set<Socket>();
  /** Where this host differs from the world's network. */
  network: Partial<NetworkProfile> = {};
  /** When a fault last began or ended on it. */
  disturbedUs = -1;
  /** Packets to or from it that were lost, which shows that a cut has struck. */
  lostPackets = 0;
  private overrides: HostOverride[] = [];

  constructor(
    readonly world: HostWorld,
    readonly name: string,
    readonly rack: string | null,
  ) {
    this.disk = new Disk(world.clock, world.profile.disk);
    this.disks = [this.disk];
    this.egress = new Nic(world.profile.network.bytesPerSecond);
    this.ingress = new Nic(world.profile.network.bytesPerSecond);
  }

  /** Replaces the given values until the returned function is called. The latest override wins. */
  override(override: HostOverride): () => void {
    const own = { ...override };
    this.applyOverrides([...this.overrides, own]);
    return () => this.applyOverrides(this.overrides.filter((other) => other !== own));
  }

  /** Gives the host this many like disks, which share its page cache. */
  splitDisk(count: number): Disk[] {
    while (this.disks.length < count) this.disks.push(new Disk(this.world.clock, this.disk.profile));
    for (const disk of this.disks) disk.cacheShare = 1 / count;
    return this.disks;
  }

  /** Call before anything that changes how its connections fare. */
  disturb(): void {
    this.disturbedUs = this.world.clock.now;
    for (const socket of this.sockets) socket.stopSkippingIdlePolls();
  }

  powerOff(): void {
    this.disturb();
    this.powered = false;
    for (const socket of [...this.sockets]) socket.losePower();
    this.process?.kill();
    for (const disk of this.disks) disk.losePower();
  }

  private applyOverrides(overrides: HostOverride[]): void {
    const { profile, network } = this.world;
    this.disturb();
    this.overrides = overrides;
    const diskProfile = Object.assign({}, profile.disk, ...overrides.map(({ disk }) => disk));
    for (const disk of this.disks) disk.setProfile(diskProfile);
    this.network = Object.assign({}, ...overrides.map((override) => override.network));
    network.refreshLinks(this);

    const usPerByteBefore = this.egress.usPerByte;
    const bytesPerSecond = this.network.bytesPerSecond ?? profile.network.bytesPerSecond;
    if (!this.egress.setBandwidth(bytesPerSecond)) return;
    this.ingress.setBandwidth(bytesPerSecond);
    for (const socket of this.sockets) socket.retime(usPerByteBefore);
  }
}

import type { Givens } from "./givens.ts";
import type { MachineProfile } from "./machines.ts";

export interface NetworkProfile {
  /** One way. */
  latencyUs: number;
  /** Each message takes up to this much longer. */
  jitterUs: number;
  /** The share of packets lost, from 0 to 1. */
  loss: number;
  /** Per host and direction. */
  bytesPerSecond: number;
}

export interface DiskProfile {
  /** One sync, or one read that misses the page cache. */
  latencyUs: number;
  bytesPerSecond: number;
  /** How long data that nobody syncs stays in the page cache. */
  writebackUs: number;
  /** The memory that the page cache may use. */
  cacheBytes: number;
  /** Of each of the host's disks. */
  capacityBytes: number;
}

export interface WorldProfile extends Givens {
  seed: number;
  durationUs: number;
  network: NetworkProfile;
  crossRackLatencyUs: number;
  disk: DiskProfile;
  machine: MachineProfile;
}

// A scenario while it is being drawn. It need not be legal yet, since the reader judges it afterwards.

import type { TimelineEntry } from "../../sim/index.ts";
import type { Release } from "../../sim/protocol/versions/index.ts";

export type Verb = TimelineEntry["do"];
export type Config = Record<string, unknown>;

export interface DraftEntry {
  do?: Verb;
  [field: string]: unknown;
}

export interface TimedEntry extends DraftEntry {
  /** In milliseconds. */
  at: number;
}

/** Only the fields that later choices depend on are listed. */
export interface DraftCluster {
  kafka: Release;
  kraft?: { controllers: number; combined?: number[] };
  zookeeper?: { nodes: number };
  brokers: { id: number; rack?: string }[];
  brokerConfig: Config;
  topics: {
    name: string;
    partitions: number;
    replicationFactor: number;
    existing?: string;
    config?: Config;
  }[];
  producers: { name: string; instances?: number; topics: readonly string[]; config: Config }[];
  groups: { name: string; topics: readonly string[]; consumers: number; config: Config }[];
  clusters?: (DraftCluster & { name: string })[];
  mirrors?: { name: string }[];
}

/** Narrows a scenario's actions, since rare branches are reached only by several faults in one place. */
export interface Theme {
  verbs: Verb[];
  /** What its faults are aimed at. Without this, each action chooses its own target. */
  targets?(cluster: DraftCluster): string[];
  /** The nodes that suffer its overlapping and alternating faults. */
  nodes(cluster: DraftCluster): string[];
}

export interface DrawOptions {
  /** A wild scenario takes any legal value. A calm one keeps to sensible settings, and leaves time to heal. */
  isWild: boolean;
  /** A guarded scenario keeps to what Kafka guarantees, and has records and a reader to show it. */
  isGuarded: boolean;
  theme: Theme;
  /** No action begins later than this. */
  untilMs: number;
}

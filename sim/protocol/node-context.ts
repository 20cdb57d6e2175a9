import type { Process } from "../world/process.ts";
import type { Probe } from "./facts/index.ts";
import type { Catalog } from "./topic-partition.ts";
import type { BrokerRules, ClientRules } from "./versions/index.ts";

/** What every node is given when its process starts. */
export interface ProcessContext {
  readonly process: Process;
  readonly probe: Probe;
  readonly catalog: Catalog;
}

/** A broker's or a controller's, with the rules of its own release. */
export interface NodeContext extends ProcessContext {
  readonly rules: BrokerRules;
}

/** A producer's, a consumer's or a tool's. */
export interface ClientContext extends ProcessContext {
  readonly rules: ClientRules;
  /** The producer's name, if this process is one of several instances. */
  readonly fleet?: string;
  /** Its producer has written to each of its partitions before time 0. */
  readonly isEstablished?: boolean;
}

/** The name under which a producing process's records are reported. */
export const producerNameOf = ({ fleet, process }: ClientContext): string => fleet ?? process.name;

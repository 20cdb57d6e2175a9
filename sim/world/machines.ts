import { MS, SECOND } from "../kernel/time.ts";

/** How long programs take over their own work, as opposed to timeouts, the network and the disk. */
export interface MachineProfile {
  /** From the command until the program's own work begins, which is mostly the JVM's time. */
  brokerStartupUs: number;
  controllerStartupUs: number;
  zooKeeperStartupUs: number;
  clientStartupUs: number;
  /** From a consumer's creation until it looks for its coordinator. */
  consumerSetupUs: number;
  /** The kernel frees a killed process's memory before it closes the sockets. */
  teardownUs: number;
  /** A network thread reading a request, or writing a response. */
  networkUs: number;
  networkUsPerByte: number;
  /** An I/O thread handling a request. */
  handlerUs: number;
  handlerUsPerByte: number;
  /** Multiplies the time of rare work: failovers, changes of leader, and the last steps of a start or a stop. */
  handoverFactor: number;
}

/** docs/scenarios.md says where the figures come from. */
export const machines = {
  server: {
    brokerStartupUs: 1.7 * SECOND,
    controllerStartupUs: 2 * SECOND,
    zooKeeperStartupUs: 0.7 * SECOND,
    clientStartupUs: SECOND / 2,
    consumerSetupUs: 0,
    teardownUs: 20 * MS,
    networkUs: 35,
    networkUsPerByte: 0.0005,
    handlerUs: 160,
    handlerUsPerByte: 0.001,
    handoverFactor: 1,
  },
  "two-cores": {
    brokerStartupUs: 2.2 * SECOND,
    controllerStartupUs: 2.5 * SECOND,
    zooKeeperStartupUs: 1.7 * SECOND,
    clientStartupUs: 1.4 * SECOND,
    consumerSetupUs: 150 * MS,
    teardownUs: 20 * MS,
    networkUs: 400,
    networkUsPerByte: 0.0005,
    handlerUs: 1500,
    handlerUsPerByte: 0.001,
    handoverFactor: 1,
  },
} satisfies Record<string, MachineProfile>;

export type MachineName = keyof typeof machines;

export const DEFAULT_MACHINE: MachineName = "server";

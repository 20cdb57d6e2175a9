/** The timers of a long-running server that may stand anywhere in their period at time 0. */
export type PeriodicTimer =
  | "broker-heartbeat"
  | "broker-session-check"
  | "isr-check"
  | "high-watermark-checkpoint"
  | "zookeeper-ping"
  | "zookeeper-tick"
  | "follower-ping";

export interface StartingState {
  /** When each timer last ran, which is before time 0. */
  lastRunMs: Partial<Record<PeriodicTimer, number>>;
  zooKeeperServer?: string;
  /** For a consumer that is created at time 0, how long until it looks for its coordinator. */
  setupUs?: number;
}

/** A run draws these from its seed. Only a comparison with real Kafka gives them, by node, so that both sides have the same luck. */
export interface Givens {
  startingStates?: Record<string, StartingState>;
  /** How long each start of the program takes, in turn. One that is cut short does not count. */
  startupsUs?: Record<string, number[]>;
}

/** The timers of a long-running server that may stand anywhere in their period at time 0. */
export type PeriodicTimer =
  | "broker-heartbeat"
  | "broker-session-check"
  | "isr-check"
  | "high-watermark-checkpoint"
  | "zookeeper-ping"
  | "zookeeper-tick"
  | "follower-ping";

/**
 * What chance has decided about a node by time 0. A run draws these from its seed. A comparison with real Kafka gives
 * them instead, so that both sides start alike.
 */
export interface StartingState {
  /** When each timer last ran, which is before time 0. */
  lastRunMs: Partial<Record<PeriodicTimer, number>>;
  zooKeeperServer?: string;
}

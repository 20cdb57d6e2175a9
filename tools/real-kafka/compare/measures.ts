// What one run, real or simulated, gives to the checks.

/** Must be something that the model also produces, on some seed. */
export type Outcomes = Map<string, string>;

/** `records` and `bytes` are counts, `duration` is in milliseconds, and `moment` is milliseconds since time 0. */
export type Unit = "records" | "bytes" | "duration" | "moment";

/** Must lie in the model's range. A moment is absent when its event never happened. */
export type Quantities = Map<string, Quantity>;

interface Quantity {
  unit: Unit;
  value: number;
  oneSecond: number;
  /** It is little more than a time that the seeds are told, so it is checked but says nothing of the timing error. */
  isGiven?: boolean;
}

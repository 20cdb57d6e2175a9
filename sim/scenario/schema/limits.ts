import { figure } from "../../kernel/wording.ts";

/** Each limit is above what real clusters have. Input that exceeds one is refused before any work is done. */
export const limits = {
  fileBytes: 16 * 1024 * 1024,
  /** The size of a file to import. The listing of 200,000 partitions with long names takes about 25 MB. */
  importBytes: 32 * 1024 * 1024,
  /** The lines of a file to import. */
  lines: 1_100_000,
  /** Numbers, strings, lists and objects in one file. */
  values: 1_500_000,
  nesting: 32,
  /** Fields of one object. */
  fields: 10_000,
  /** The settings in one `config`. */
  settings: 1000,
  durationDays: 366,
  brokers: 1000,
  quorumNodes: 15,
  /** The clusters besides the scenario's own. */
  clusters: 20,
  mirrors: 100,
  topics: 100_000,
  /** The partitions of all topics together. */
  partitions: 1_000_000,
  /** The replicas of all partitions together. */
  replicas: 3_000_000,
  /** The `existing` data of one topic. Above this, a count of bytes is no longer exact. */
  existingBytes: 1e15,
  /** Each of a producer's `instances` counts as one. */
  producers: 10_000,
  quotas: 20_000,
  compressionRatio: 100,
  /** Records a second, for one producer. */
  rate: 100_000_000,
  /** Records of one `produce`. */
  burst: 1_000_000_000,
  /** Records of one `produce` that have their own keys and values. */
  givenRecords: 100_000,
  recordBytes: 1024 * 1024 * 1024,
  /** The keys of all producers together. */
  keys: 1_000_000,
  /** The sum of one list's weights, once they are whole numbers. */
  weights: 1_000_000,
  groups: 10_000,
  /** The consumers of all groups together. */
  consumers: 50_000,
  /** Entries of `promises`, and patterns in one of them. */
  promises: 1000,
  /** The timeline's actions, with repeats and chaos expanded. */
  actions: 100_000,
} as const;

export const fileTooLarge = (limit: number) => `The file is too large: the limit is ${figure(limit)} bytes.`;

export const pastLimit = (what: string, limit: number) => `Too many ${what}: the limit is ${figure(limit)}.`;

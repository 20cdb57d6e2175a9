import type { Task } from "../../kernel/task.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import { javaHashCode } from "../../protocol/hashes.ts";
import type { Partition } from "./partition.ts";
import { type FetcherHost, ReplicaFetcher } from "./replica-fetcher.ts";

/** Spreads a broker's follower replicas over `num.replica.fetchers` threads for each leader. */
export class FetcherManager {
  private readonly fetchers = new Map<number, ReplicaFetcher>();
  private threads: number;

  constructor(private readonly host: FetcherHost) {
    this.threads = host.broker.config["num.replica.fetchers"];
  }

  /** Spreads the replicas again if `num.replica.fetchers` has changed. */
  reconfigure(partitions: Iterable<Partition>): void {
    const threads = this.host.broker.config["num.replica.fetchers"];
    if (threads === this.threads) return;
    this.threads = threads;
    this.fetchers.clear();
    for (const partition of partitions) if (partition.fetcher) this.follow(partition);
  }

  /** Fetches from the partition's present leader, if that is another broker. */
  follow(partition: Partition): void {
    const { tp, state } = partition;
    const { broker } = this.host;
    this.unfollow(partition);
    if (state.leader === NO_LEADER || state.leader === broker.id) return;
    const { threads } = this;
    const thread = threads === 1 ? 0 : Math.abs((31 * javaHashCode(tp.topic) + tp.partition) | 0) % threads;
    const key = state.leader * threads + thread;
    const fetcher = this.fetchers.get(key) ?? new ReplicaFetcher(this.host, state.leader, thread);
    this.fetchers.set(key, fetcher);
    partition.fetcher = fetcher;
    fetcher.add(partition);
  }

  unfollow(partition: Partition): void {
    partition.fetcher?.remove(partition);
    partition.fetcher = null;
  }

  *finishIdleFetchers(): Task {
    for (const fetcher of [...this.fetchers.values()]) yield* fetcher.finishIfIdle();
  }

  /** Each thread ends once it has had its last response. */
  *finishAll(): Task {
    for (const fetcher of [...this.fetchers.values()]) yield* fetcher.finish();
  }

  close(): void {
    for (const fetcher of this.fetchers.values()) fetcher.close();
  }
}

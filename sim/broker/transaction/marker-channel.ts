import { MS } from "../../kernel/time.ts";
import { NO_LEADER } from "../../protocol/cluster-image.ts";
import type { MarkerWrite } from "../../protocol/messages/transactions.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { TransactionMarker } from "../../protocol/transactions.ts";
import type { BrokerState } from "../broker-state.ts";
import { InterBrokerSender } from "./inter-broker-sender.ts";

/** Kafka tries again at once. A short wait gives nearly the same result with fewer events. */
const RETRY_US = 50 * MS;

interface PendingMarkers {
  readonly marker: TransactionMarker;
  remaining: number;
  isWanted(): boolean;
  written(): void;
}

/** Kafka's TransactionMarkerChannelManager: it sends markers to the partitions' leaders until each has taken its own. */
export class MarkerChannel {
  private readonly sender: InterBrokerSender<MarkerWrite>;

  constructor(private readonly broker: BrokerState) {
    this.sender = new InterBrokerSender(broker, "markers", (markers) => ({
      api: "WriteTxnMarkers",
      markers,
    }));
  }

  /** `written` is never called once `isWanted` is false, or if a leader knows of a newer producer or coordinator. */
  send(
    marker: TransactionMarker,
    partitions: readonly TopicPartition[],
    callbacks: Pick<PendingMarkers, "isWanted" | "written">,
  ): void {
    const pending = { marker, remaining: partitions.length, ...callbacks };
    if (partitions.length === 0) pending.written();
    for (const tp of partitions) this.attempt(pending, tp);
    this.sender.flush();
  }

  private attempt(pending: PendingMarkers, tp: TopicPartition): void {
    const { metadata } = this.broker;
    const leader = metadata.liveLeader(tp);
    // A partition that has been deleted needs no marker.
    if (!metadata.has(tp)) this.settle(pending);
    else if (leader === NO_LEADER) this.retry(pending, tp);
    else
      this.sender.add(leader, { marker: pending.marker, tp }, (error) => {
        if (error === "NONE") this.settle(pending);
        else if (error !== "INVALID_PRODUCER_EPOCH" && error !== "TRANSACTION_COORDINATOR_FENCED")
          this.retry(pending, tp);
      });
  }

  private settle(pending: PendingMarkers): void {
    if (--pending.remaining === 0 && pending.isWanted()) pending.written();
  }

  private retry(pending: PendingMarkers, tp: TopicPartition): void {
    this.broker.context.process.after(RETRY_US, () => {
      if (!pending.isWanted()) return;
      this.attempt(pending, tp);
      this.sender.flush();
    });
  }
}

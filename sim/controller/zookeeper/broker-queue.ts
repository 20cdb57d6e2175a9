import type { Timer } from "../../kernel/clock.ts";
import { Queue } from "../../kernel/queue.ts";
import { type Task, wait } from "../../kernel/task.ts";
import { MS } from "../../kernel/time.ts";
import {
  type LeaderAndIsrRequest,
  type LeaderAndIsrResponse,
  PARTITION_STATE_BYTES,
  type StopReplicaRequest,
  type UpdateMetadataRequest,
} from "../../protocol/messages/control.ts";
import { SMALL_MESSAGE_BYTES } from "../../protocol/messages/index.ts";
import type { Channel } from "../../rpc/channel.ts";
import type { Process } from "../../world/process.ts";

const RETRY_US = 100 * MS;

export interface QueuedRequest {
  request: LeaderAndIsrRequest | UpdateMetadataRequest | StopReplicaRequest;
  partitions: number;
  done?(response: LeaderAndIsrResponse): void;
}

/** The controller's send thread for one broker: one request at a time, in order, until each is answered. */
export class BrokerQueue {
  private readonly queue = new Queue<QueuedRequest>();
  private readonly retry: Timer;
  private onAttemptEnded: (() => void) | null = null;

  constructor(
    process: Process,
    private readonly channel: Channel,
  ) {
    this.retry = process.timer(() => this.sendHead());
  }

  push(queued: QueuedRequest): void {
    this.queue.push(queued);
    if (this.queue.length === 1) this.sendHead();
  }

  /** Returns once no request is on its way. Nothing more is sent. */
  *finishAttempt(): Task {
    if (this.queue.length === 0 || this.retry.isSet) return;
    yield* wait((resume) => {
      this.onAttemptEnded = resume;
    });
  }

  close(): void {
    this.retry.cancel();
    this.channel.close();
  }

  private sendHead(): void {
    const { request, partitions, done } = this.queue.at(0);
    const answered = (response: LeaderAndIsrResponse | null) => {
      if (this.onAttemptEnded) {
        this.onAttemptEnded();
        return;
      }
      if (!response) {
        this.retry.after(RETRY_US);
        return;
      }
      this.queue.shift();
      if (this.queue.length > 0) this.sendHead();
      done?.(response);
    };
    this.channel.send(request, answered, SMALL_MESSAGE_BYTES + partitions * PARTITION_STATE_BYTES);
  }
}

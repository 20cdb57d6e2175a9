import type { Timer } from "../../kernel/clock.ts";
import { Queue } from "../../kernel/queue.ts";
import { spawn, type Task } from "../../kernel/task.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import type { PartitionState } from "../../protocol/cluster-image.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import { ISR_CHANGES, IsrChangeZnode, StateZnode, statePath } from "../../protocol/znodes.ts";
import type { ZooKeeperClient } from "../../zookeeper/client.ts";
import type { PendingIsrChange } from "../alter-partition-manager.ts";

// The controller is told once changes have stopped coming, or at the latest after a minute.
const CHECK_INTERVAL_US = 2500 * MS;
const QUIET_US = 5 * SECOND;
const MAX_DELAY_US = 60 * SECOND;

/** Before 2.7 a leader wrote its own ISR to ZooKeeper, on the condition that it knew the znode's version. */
export class IsrWriter {
  private readonly unanswered = new Queue<PendingIsrChange>();
  private readonly unnotified = new Set<TopicPartition>();
  private readonly notificationTimer: Timer;
  private lastChangeUs = 0;
  private lastNotifiedUs: number;

  constructor(
    private readonly context: NodeContext,
    private readonly zooKeeper: ZooKeeperClient,
    private readonly controllerEpoch: () => number,
  ) {
    const { process } = context;
    this.lastNotifiedUs = process.now - process.random("isr notifications").below(CHECK_INTERVAL_US);
    this.notificationTimer = context.process.timer(() => spawn(this.notifyController()));
  }

  submit(pending: PendingIsrChange): void {
    this.unanswered.push(pending);
    if (this.unanswered.length === 1) spawn(this.write());
  }

  /** The write that was in flight was lost with the old session, so it is sent again. */
  sessionExpired(): void {
    if (this.unanswered.length > 0) spawn(this.write());
  }

  private *write(): Task {
    const { change, done } = this.unanswered.at(0);
    const { from, isr, reason } = change;
    const state = { ...from, isr, partitionEpoch: from.partitionEpoch + 1, reason };
    const data = new StateZnode(state, this.controllerEpoch());
    const [{ error }] = yield* this.zooKeeper.write([
      [{ op: "set", path: statePath(from.tp), data, version: from.partitionEpoch }],
    ]);
    const written = error ? yield* this.storedAlready(state) : state;
    this.unanswered.shift();
    if (this.unanswered.length > 0) spawn(this.write());
    if (written && this.context.rules.isrChangeNotifications) this.queueNotification(from.tp);
    done(written ?? "INVALID_UPDATE_VERSION");
  }

  /**
   * An earlier attempt whose response was lost may have raised the version, so Kafka reads the znode before
   * it gives up.
   */
  private *storedAlready({ tp, leader, leaderEpoch, isr }: PartitionState): Task<PartitionState | null> {
    const znode = yield* this.zooKeeper.get(statePath(tp));
    const stored = znode && (znode.data as StateZnode).state;
    const isSame =
      stored?.leader === leader && stored.leaderEpoch === leaderEpoch && stored.isr.join() === isr.join();
    return isSame ? stored : null;
  }

  private queueNotification(tp: TopicPartition): void {
    const { now } = this.context.process;
    this.unnotified.add(tp);
    this.lastChangeUs = now;
    this.notificationTimer.noLaterThan(
      now + CHECK_INTERVAL_US - ((now - this.lastNotifiedUs) % CHECK_INTERVAL_US),
    );
  }

  private *notifyController(): Task {
    const { now } = this.context.process;
    if (now - this.lastChangeUs <= QUIET_US && now - this.lastNotifiedUs <= MAX_DELAY_US) {
      this.notificationTimer.after(CHECK_INTERVAL_US);
      return;
    }
    const data = new IsrChangeZnode([...this.unnotified]);
    this.unnotified.clear();
    this.lastNotifiedUs = now;
    yield* this.zooKeeper.write([
      [{ op: "create", path: `${ISR_CHANGES}/isr_change_`, data, mode: "sequential" }],
    ]);
  }
}

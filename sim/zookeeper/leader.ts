import type { Timer } from "../kernel/clock.ts";
import type { Socket, SocketHandler } from "../world/socket.ts";
import { ZXIDS_PER_EPOCH } from "./database.ts";
import { isAhead } from "./election.ts";
import { INIT_LIMIT, majorityOf, type Peer, type Role, SYNC_LIMIT } from "./ensemble.ts";
import { bytesOf, type Change, HEADER_BYTES } from "./messages.ts";
import type { FollowerMessage, LeaderMessage } from "./quorum-messages.ts";
import { SessionTracker } from "./session-tracker.ts";

/** The steps of Zab. A learner at one step waits until the leader, backed by a majority, has passed it. */
const EPOCH_PROPOSED = 1;
const EPOCH_ACCEPTED = 2;
const SYNCED = 3;

interface Learner {
  readonly socket: Socket<LeaderMessage>;
  /** The last step that the learner has taken, and the last to which the leader has replied. */
  step: number;
  answered: number;
  acceptedEpoch: number;
  ackedZxid: number;
  lastHeardUs: number;
}

/** Agrees an epoch and a history with a majority, and then commits what a majority has synced to disk. */
export class Leader implements Role {
  readonly tracker: SessionTracker;
  private readonly learners = new Set<Learner>();
  private readonly majority: number;
  private readonly ticker: Timer;
  private readonly sinceUs: number;
  /** The last step that a majority has taken. */
  private step: number;
  private halfTicks = 0;
  private lastProposed: number;
  private syncedZxid: number;
  private closed = false;

  /** An `established` leader already leads at time 0, and its followers only have to connect. */
  constructor(
    private readonly peer: Peer,
    established: boolean,
  ) {
    const { process, ensemble, database } = peer;
    this.majority = majorityOf(ensemble);
    this.sinceUs = process.now;
    this.step = established ? SYNCED : 0;
    this.lastProposed = this.syncedZxid = database.lastZxid;
    const halfTickUs = ensemble.tickUs / 2;
    this.ticker = process.every(
      halfTickUs,
      () => this.halfTick(),
      process.firstDueUs("follower-ping", halfTickUs),
    );
    this.tracker = new SessionTracker(process, ensemble.tickUs, (session, silentUs) =>
      this.propose({ kind: "close", session, silentUs }),
    );
  }

  start(): void {
    if (this.step === SYNCED) this.serve();
    else this.advance();
  }

  accept(socket: Socket<LeaderMessage>): SocketHandler<FollowerMessage> {
    for (const old of this.learners) if (old.socket.address === socket.address) this.drop(old);
    const learner = { socket, step: 0, answered: 0, acceptedEpoch: 0, ackedZxid: -1, lastHeardUs: 0 };
    this.learners.add(learner);
    return { received: (message) => this.received(learner, message), closed: () => this.drop(learner) };
  }

  submit(change: Change): void {
    if (this.isStale(change, this.peer.process.name)) this.peer.sessionMoved(change.session);
    else this.propose(change);
  }

  touch(session: number): void {
    this.tracker.touch(session);
  }

  revalidate(session: number): void {
    this.peer.revalidated(session, this.tracker.claim(session, this.peer.process.name));
  }

  close(): void {
    this.closed = true;
    this.ticker.cancel();
    this.tracker.clear();
    for (const learner of this.learners) this.drop(learner);
  }

  private received(learner: Learner, message: FollowerMessage): void {
    const { socket } = learner;
    learner.lastHeardUs = this.peer.process.now;
    switch (message.api) {
      case "ZkFollowerInfo":
        learner.acceptedEpoch = message.acceptedEpoch;
        this.stepped(learner, EPOCH_PROPOSED);
        break;
      case "ZkAckEpoch":
        if (this.step < EPOCH_ACCEPTED && isAhead(message.history, this.peer.history))
          this.peer.lookForLeader();
        else this.stepped(learner, EPOCH_ACCEPTED);
        break;
      case "ZkAck":
        learner.ackedZxid = message.zxid;
        if (learner.step < SYNCED) this.stepped(learner, SYNCED);
        this.commitAcknowledged();
        break;
      case "ZkTouch":
        for (const session of message.sessions) this.tracker.touch(session);
        break;
      case "ZkForward":
        if (this.isStale(message.change, socket.address)) {
          socket.send({ api: "ZkSessionMoved", session: message.change.session }, HEADER_BYTES);
        } else this.propose(message.change);
        break;
      case "ZkRevalidate": {
        const { session } = message;
        const valid = this.tracker.claim(session, socket.address);
        socket.send({ api: "ZkRevalidated", session, valid }, HEADER_BYTES);
      }
    }
  }

  private isStale(change: Change, server: string): change is Change & { kind: "write" } {
    return change.kind === "write" && this.tracker.hasMovedFrom(change.session, server);
  }

  private stepped(learner: Learner, step: number): void {
    learner.step = step;
    this.advance();
  }

  private advance(): void {
    const { database } = this.peer;
    const learners = [...this.learners];
    while (
      this.step < SYNCED &&
      1 + learners.filter(({ step }) => step > this.step).length >= this.majority
    ) {
      this.step++;
      if (this.step === EPOCH_PROPOSED) {
        const accepted = learners.map(({ acceptedEpoch }) => acceptedEpoch);
        database.acceptedEpoch = Math.max(database.acceptedEpoch, ...accepted) + 1;
        this.lastProposed = database.acceptedEpoch * ZXIDS_PER_EPOCH;
      } else if (this.step === EPOCH_ACCEPTED) database.currentEpoch = database.acceptedEpoch;
      else this.serve();
    }
    for (const learner of learners) {
      if (learner.answered === learner.step || learner.step > this.step) continue;
      learner.answered = learner.step;
      learner.socket.send(this.replyTo(learner.step), HEADER_BYTES);
    }
  }

  private replyTo(step: number): LeaderMessage {
    const { acceptedEpoch, tree, uncommitted } = this.peer.database;
    if (step === EPOCH_PROPOSED) return { api: "ZkLeaderInfo", epoch: acceptedEpoch };
    return step === EPOCH_ACCEPTED
      ? { api: "ZkNewLeader", tree: tree.copy(), uncommitted }
      : { api: "ZkUpToDate" };
  }

  private serve(): void {
    const { database } = this.peer;
    this.commit(database.lastZxid);
    for (const session of database.tree.sessions.values()) this.tracker.add(session);
    this.peer.serve();
  }

  private propose(change: Change): void {
    const { process, database } = this.peer;
    const transaction = { zxid: ++this.lastProposed, change };
    this.broadcast({ api: "ZkProposal", transaction }, bytesOf(change));
    process.after(database.append(transaction) - process.now, () => {
      this.syncedZxid = transaction.zxid;
      this.commitAcknowledged();
    });
  }

  private commitAcknowledged(): void {
    if (this.closed || this.step < SYNCED) return;
    const acked = [this.syncedZxid, ...[...this.learners].map(({ ackedZxid }) => ackedZxid)];
    this.commit(acked.sort((a, b) => b - a)[this.majority - 1] ?? -1);
  }

  private commit(zxid: number): void {
    if (zxid <= this.peer.database.tree.zxid) return;
    this.broadcast({ api: "ZkCommit", zxid }, HEADER_BYTES);
    this.peer.commit(zxid);
  }

  private broadcast(message: LeaderMessage, bytes: number): void {
    for (const { answered, socket } of this.learners)
      if (answered >= EPOCH_ACCEPTED) socket.send(message, bytes);
  }

  private halfTick(): void {
    const { process, ensemble } = this.peer;
    if (this.step < SYNCED) {
      if (process.now - this.sinceUs >= INIT_LIMIT * ensemble.tickUs) this.peer.lookForLeader();
      return;
    }
    for (const learner of this.learners) {
      const limitUs = (learner.step === SYNCED ? SYNC_LIMIT : INIT_LIMIT) * ensemble.tickUs;
      if (process.now - learner.lastHeardUs > limitUs && !learner.socket.hasUnread) this.drop(learner);
    }
    if (++this.halfTicks % 2 === 0 && 1 + this.learners.size < this.majority) this.peer.lookForLeader();
    else this.broadcast({ api: "ZkQuorumPing" }, HEADER_BYTES);
  }

  private drop(learner: Learner): void {
    learner.socket.close();
    this.learners.delete(learner);
  }
}

import type { Timer } from "../kernel/clock.ts";
import type { Task } from "../kernel/task.ts";
import { MS } from "../kernel/time.ts";
import type { VoterApi } from "../protocol/messages/index.ts";
import type { EndQuorumEpochRequest, VoteRequest } from "../protocol/messages/quorum.ts";
import { NO_METADATA } from "../protocol/metadata-log.ts";
import type { NodeContext } from "../protocol/node-context.ts";
import { Channel } from "../rpc/channel.ts";
import type { SocketServer } from "../rpc/socket-server.ts";
import { LeaderState, refusal } from "./leader-state.ts";
import { type QuorumSetup, RaftReplica, type ReplicaListener } from "./replica.ts";

type Role = "unattached" | "follower" | "prospective" | "candidate" | "backing-off" | "leader" | "resigned";

interface Election {
  request: VoteRequest;
  granted: number;
  rejected: number;
}

const GRACEFUL_SHUTDOWN_US = 5000 * MS;
const SHUTDOWN_POLL_US = 20 * MS;
/** After each lost election, a candidate may wait up to twice as many of these steps. */
const ELECTION_BACKOFF_US = 100 * MS;
const MAX_BACKOFF_DOUBLINGS = 20;
/** Followers hear from a leader together, so they time out together. In seven of twelve recorded failovers they split the vote. */
const TIMER_SLACK_US = 2 * MS;
/** A leader resigns after this many fetch timeouts without a majority. */
const CHECK_QUORUM_FACTOR = 1.5;

export interface VoterListener {
  elected(): void;
  deposed(): void;
  committed(): void;
}

/** A member of the controller quorum: KafkaRaftClient's elections. */
export class Voter implements ReplicaListener {
  readonly replica: RaftReplica;
  leaderState: LeaderState | null = null;
  private role: Role = "unattached";
  private election: Election | null = null;
  private failedElections = 0;
  /** A follower that has heard from its leader refuses pre-votes. */
  private hasFetched = false;
  private readonly peers: Channel[];
  private readonly timeout: Timer;

  constructor(
    private readonly context: NodeContext,
    private readonly setup: QuorumSetup,
    server: SocketServer,
    private readonly listener: VoterListener,
  ) {
    const { process } = context;
    const replica = new RaftReplica(context, setup, this);
    this.replica = replica;
    this.peers = setup.voters
      .filter((voter) => voter !== process.name)
      .map((voter) => new Channel(process, voter, replica.channelOptions));
    this.timeout = process.timer(() => this.timedOut());

    server.serve<VoterApi>({
      QuorumFetch: (request, caller) => {
        if (this.leaderState && request.epoch === setup.log.epoch) this.leaderState.fetch(request, caller);
        else caller.respond(refusal(replica));
      },
      Vote: (request, caller) => {
        const granted = this.grantsVote(request, caller.address);
        caller.respond({ ...replica.view, granted });
      },
      BeginQuorumEpoch: ({ epoch }, caller) => {
        replica.learn({ epoch, leader: caller.address });
        caller.respond(replica.view);
      },
      EndQuorumEpoch: (request, caller) => {
        this.handleEndQuorumEpoch(request, caller.address);
        caller.respond(replica.view);
      },
    });
  }

  start(): void {
    if (this.setup.log.leader !== this.context.process.name) this.followOrWait();
    else if (this.setup.warm) this.becomeLeader();
    // It led before it restarted, and may not lead that epoch again.
    else this.resign();
    this.hasFetched = this.setup.warm;
  }

  /** Tells the others not to wait for a timeout. */
  resign(): void {
    const { epoch } = this.setup.log;
    const followers = [...(this.leaderState?.followers ?? [])];
    const successors = followers.sort(([, a], [, b]) => b.endOffset - a.endOffset).map(([name]) => name);
    this.enter("resigned", this.electionTimeoutUs());
    for (const peer of this.peers) peer.send({ api: "EndQuorumEpoch", epoch, successors }, () => {});
  }

  /** A voter that stops stays until another leads, since its vote may be needed. */
  *handOver(): Task {
    const { process } = this.context;
    const { log, voters } = this.setup;
    const endUs = process.now + GRACEFUL_SHUTDOWN_US;
    if (this.leaderState) this.resign();
    while (voters.length > 1 && (log.leader ?? process.name) === process.name && process.now < endUs)
      yield* process.sleep(SHUTDOWN_POLL_US);
  }

  leaderChanged(): void {
    const { leader } = this.setup.log;
    // Otherwise a candidate that cannot win would keep putting off those that can.
    const keepsWaiting = leader === null && this.role === "unattached";
    if (!keepsWaiting) this.followOrWait();
  }

  fetched(): void {
    // After a pause the Raft thread sees the time before the network thread hands it the response.
    if (this.timeout.dueUs <= this.context.process.now) return;
    this.hasFetched = true;
    this.timeout.after(this.fetchTimeoutUs + this.replica.random.below(TIMER_SLACK_US));
  }

  committed(): void {
    this.listener.committed();
  }

  private get fetchTimeoutUs(): number {
    return this.setup.config["controller.quorum.fetch.timeout.ms"] * MS;
  }

  private electionTimeoutUs(): number {
    return (
      this.setup.config["controller.quorum.election.timeout.ms"] * MS * this.replica.random.between(1, 2)
    );
  }

  private enter(role: Role, timeoutUs: number): void {
    const { leaderState } = this;
    this.role = role;
    this.election = this.leaderState = null;
    this.hasFetched = false;
    this.replica.stopFetching();
    this.timeout.after(timeoutUs);
    leaderState?.end();
    if (leaderState) this.listener.deposed();
  }

  /** Follows the leader that it knows of, or waits for one. */
  private followOrWait(): void {
    const { leader } = this.setup.log;
    if (leader === null || leader === this.context.process.name) {
      this.enter("unattached", this.electionTimeoutUs());
      return;
    }
    this.enter("follower", this.fetchTimeoutUs);
    this.failedElections = 0;
    this.replica.startFetching();
  }

  private timedOut(): void {
    const { preVote } = this.context.rules;
    if (this.role === "leader") this.checkFollowers();
    else if (this.role === "prospective") this.followOrWait();
    else if (this.role === "candidate" && !preVote) this.backOff();
    else this.startElection(preVote);
  }

  private backOff(): void {
    const maxUs = this.setup.config["controller.quorum.election.backoff.max.ms"] * MS;
    const steps = this.replica.random.below(1 << Math.min(++this.failedElections, MAX_BACKOFF_DOUBLINGS));
    this.enter("backing-off", Math.min(maxUs, steps * ELECTION_BACKOFF_US));
  }

  private startElection(preVote: boolean): void {
    const { process } = this.context;
    const { log } = this.setup;
    this.enter(preVote ? "prospective" : "candidate", this.electionTimeoutUs());
    if (!preVote) {
      log.epoch++;
      log.leader = null;
      log.votedFor = process.name;
    }
    const request = { api: "Vote", epoch: log.epoch, preVote, noOps: log.noOps, ...log.end } as const;
    const election = { request, granted: 0, rejected: 0 };
    this.election = election;
    // A candidate syncs its new epoch and its own vote to disk before it asks for others.
    process.after(preVote ? 0 : process.host.disk.sync() - process.now, () => {
      for (const peer of this.peers) this.requestVote(election, peer);
    });
    this.countVote(election, true);
  }

  private requestVote(election: Election, peer: Channel): void {
    const retryUs = this.setup.config["controller.quorum.retry.backoff.ms"] * MS;
    if (this.election !== election) return;
    peer.send(election.request, (response) => {
      if (!response) this.context.process.after(retryUs, () => this.requestVote(election, peer));
      // A pre-vote's grant may name the very leader that both have lost.
      else if (response.granted || !this.replica.learn(response)) this.countVote(election, response.granted);
    });
  }

  private countVote(election: Election, granted: boolean): void {
    const { length } = this.setup.voters;
    if (this.election !== election) return;
    if (!granted) {
      if (++election.rejected >= length / 2) this.timedOut();
    } else if (++election.granted > length / 2) {
      if (election.request.preVote) this.startElection(false);
      else this.becomeLeader();
    }
  }

  private grantsVote({ epoch, preVote, ...end }: VoteRequest, candidate: string): boolean {
    const { log } = this.setup;
    this.replica.learn({ epoch, leader: null });
    if (epoch < log.epoch || log.isAheadOf(end)) return false;
    if (preVote) return this.role !== "leader" && !this.hasFetched;
    if (log.votedFor !== null || log.leader !== null) return log.votedFor === candidate;
    log.votedFor = candidate;
    this.followOrWait();
    return true;
  }

  /** The leader has resigned. Its successors stand in the order that it gave, so as not to split the vote. */
  private handleEndQuorumEpoch({ epoch, successors }: EndQuorumEpochRequest, leader: string): void {
    const { log, config } = this.setup;
    this.replica.learn({ epoch, leader });
    if (this.role !== "follower" || epoch !== log.epoch) return;
    const place = successors.indexOf(this.context.process.name);
    const maxMs = config["controller.quorum.election.backoff.max.ms"];
    // The first stands at once, the last after half the longest backoff, and each between after half as long as the next.
    const waitMs = place < 0 ? maxMs : place === 0 ? 0 : maxMs >> (successors.length - place);
    this.hasFetched = false;
    this.timeout.noLaterThan(this.context.process.now + waitMs * MS);
  }

  private becomeLeader(): void {
    const { log } = this.setup;
    const { process } = this.context;
    const { epoch } = log;
    this.enter("leader", this.fetchTimeoutUs / 2);
    this.failedElections = 0;
    log.leader = process.name;
    this.leaderState = new LeaderState(this.context, this.replica);
    this.listener.elected();
    this.replica.reader?.leaderChanged();
    // The leader of time 0 has already opened its epoch.
    if (log.end.lastEpoch === epoch) return;
    const metadata = log.entries.at(-1)?.metadata ?? NO_METADATA;
    const summary = `LeaderChange: ${process.name}, epoch ${epoch}`;
    this.leaderState.append({ epoch, metadata, partitions: [], summary, events: [] });
    this.leaderState.flush();
    for (const peer of this.peers) this.sendBeginQuorumEpoch(peer);
  }

  private checkFollowers(): void {
    const { process, rules } = this.context;
    const { followers, majorityFetchedAtUs } = this.leaderState as LeaderState;
    const resignsUs = majorityFetchedAtUs + CHECK_QUORUM_FACTOR * this.fetchTimeoutUs;
    if (rules.quorumLeaderResigns && process.now >= resignsUs) {
      this.resign();
      return;
    }
    this.timeout.after(this.fetchTimeoutUs / 2);
    if (rules.quorumLeaderResigns) this.timeout.noLaterThan(resignsUs);
    for (const peer of this.peers) {
      const silentUs = process.now - (followers.get(peer.address)?.fetchedUs ?? 0);
      if (silentUs >= this.fetchTimeoutUs / 2 && peer.outstanding === 0) this.sendBeginQuorumEpoch(peer);
    }
  }

  private sendBeginQuorumEpoch(peer: Channel): void {
    peer.send(
      { api: "BeginQuorumEpoch", epoch: this.setup.log.epoch },
      (view) => view && this.replica.learn(view),
    );
  }
}

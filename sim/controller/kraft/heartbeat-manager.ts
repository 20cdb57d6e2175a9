import type { Timer } from "../../kernel/clock.ts";
import { MS } from "../../kernel/time.ts";
import type {
  BrokerHeartbeatRequest,
  BrokerHeartbeatResponse,
  BrokerRegistrationRequest,
  BrokerRegistrationResponse,
} from "../../protocol/messages/quorum.ts";
import { isActive, type Metadata, type Registration } from "../../protocol/metadata-log.ts";
import type { NodeContext } from "../../protocol/node-context.ts";
import type { BrokerConfig } from "../../protocol/settings/index.ts";
import { isOlder } from "../../protocol/versions/index.ts";
import type { Session } from "../../zookeeper/znode.ts";
import { statesOf } from "../topics.ts";
import type { Decision } from "./decision.ts";
import { electLeaderless, handleUncleanShutdown, removeFromIsrs } from "./replication.ts";

export const REFUSED_HEARTBEAT = { isCaughtUp: false, isFenced: true, shouldShutDown: false };
/** How often in each session timeout a periodic check looks for expired sessions. */
const CHECKS_PER_TIMEOUT = 8;

interface BrokerSession extends Session {
  lastHeardUs: number;
  expiresUs: number;
  /** How far it has replayed the metadata log. */
  offset: number;
  /** The entry that took its leaderships away, if it is shutting down. */
  handoverOffset: number | null;
  readonly timer: Timer;
}

/** Registration, heartbeats and fencing. The sessions are in no log, so a new controller starts them all afresh. */
export class BrokerHeartbeatManager {
  /** Of the unfenced brokers, by id. */
  private readonly sessions = new Map<number, BrokerSession>();
  /** From 4.0: until when each broker's last heartbeat keeps another process out, even if the broker is fenced. */
  private readonly reservedUntilUs = new Map<number, number>();
  private readonly timeoutUs: number;

  constructor(
    private readonly context: NodeContext,
    config: BrokerConfig,
    { image }: Metadata,
    /** The periodic check for expired sessions counts from this time. */
    private readonly sinceUs: number,
    private readonly decide: (work: (decision: Decision) => void) => void,
  ) {
    this.timeoutUs = config["broker.session.timeout.ms"] * MS;
    for (const id of image.brokers.keys()) this.open(id);
    context.probe.expose({ kind: "sessions", node: context.process.name, sessions: this.sessions });
  }

  close(): void {
    for (const { timer } of this.sessions.values()) timer.cancel();
    this.sessions.clear();
  }

  /** A new process is admitted as soon as the old one's session is over, without waiting for the periodic check. */
  fenceIfSilent(id: number): void {
    const session = this.sessions.get(id);
    if (session && this.context.process.now >= session.lastHeardUs + this.timeoutUs) this.expire(session);
  }

  register(
    decision: Decision,
    { broker: id, rack, incarnation, release, previousEpoch }: BrokerRegistrationRequest,
  ): BrokerRegistrationResponse {
    const old = decision.registrations.get(id);
    if (old?.incarnation === incarnation) return { error: "NONE", brokerEpoch: old.epoch };
    const isReserved = this.context.process.now < (this.reservedUntilUs.get(id) ?? 0);
    if (this.sessions.has(id) || isReserved)
      return { error: "DUPLICATE_BROKER_REGISTRATION", brokerEpoch: -1 };
    if (isOlder(release, decision.features.metadataVersion))
      return { error: "UNSUPPORTED_VERSION", brokerEpoch: -1 };
    const epoch = decision.offset;
    decision.setRegistration({
      id,
      rack,
      epoch,
      incarnation,
      release,
      fenced: true,
      shuttingDown: false,
      offline: new Set(),
    });
    decision.note(`RegisterBroker: ${id}, epoch ${epoch}`);
    if (old && old.epoch !== previousEpoch && decision.features.eligibleLeaderReplicas) {
      decision.events.push({ type: "unclean-shutdown-detected", node: this.context.catalog.broker(id) });
      handleUncleanShutdown(decision, id);
    }
    return { error: "NONE", brokerEpoch: epoch };
  }

  heartbeat(decision: Decision, request: BrokerHeartbeatRequest): BrokerHeartbeatResponse {
    const { broker: id, offset, wantFence, wantShutDown, offline } = request;
    const registration = decision.registrations.get(id);
    if (registration?.epoch !== request.brokerEpoch)
      return { error: "STALE_BROKER_EPOCH", ...REFUSED_HEARTBEAT };
    const { rules, process } = this.context;
    if (rules.sessionOutlastsShutdown) this.reservedUntilUs.set(id, process.now + this.timeoutUs);
    const isCaughtUp = offset >= registration.epoch;

    // One thing at a time: a decision changes a partition only once.
    if (offline.length > 0) this.failReplicas(decision, registration, request);
    else if (!registration.fenced && wantShutDown) this.shutDown(decision, registration);
    else if (registration.fenced && isCaughtUp && !wantFence && !wantShutDown)
      this.unfence(decision, registration);

    const session = this.sessions.get(id);
    if (session) this.touch(session, offset);
    return { error: "NONE", isCaughtUp, isFenced: !session, shouldShutDown: wantShutDown && !session };
  }

  private failReplicas(
    decision: Decision,
    registration: Registration,
    { offline }: BrokerHeartbeatRequest,
  ): void {
    decision.setRegistration({ ...registration, offline: new Set([...registration.offline, ...offline]) });
    decision.note(`BrokerRegistrationChange: ${registration.id} has lost a log directory`);
    removeFromIsrs(decision, registration.id, "log-dir-failed", statesOf(decision.image, offline));
  }

  private unfence(decision: Decision, registration: Registration): void {
    const { id } = registration;
    this.open(id);
    decision.setRegistration({ ...registration, fenced: false });
    decision.note(`BrokerRegistrationChange: ${id} is unfenced`);
    decision.events.push({ type: "broker-registered", node: this.context.catalog.broker(id) });
    electLeaderless(decision, "broker-returned");
  }

  /** A leader may go once every active broker has seen who took over from it. */
  private shutDown(decision: Decision, registration: Registration): void {
    const { id } = registration;
    const session = this.sessions.get(id) as BrokerSession;
    if (registration.shuttingDown) {
      session.handoverOffset ??= decision.offset - 1;
      const { handoverOffset } = session;
      const isSeen = [...this.sessions.values()].every(
        (other) => !isActive(decision, other.id) || other.offset >= handoverOffset,
      );
      if (isSeen) this.fence(decision, id, null);
    } else if (decision.image.states().some(({ leader }) => leader === id)) {
      session.handoverOffset = decision.offset;
      decision.setRegistration({ ...registration, shuttingDown: true });
      decision.note(`BrokerRegistrationChange: ${id} is shutting down`);
      removeFromIsrs(decision, id, "controlled-shutdown");
    } else {
      this.fence(decision, id, null);
    }
  }

  /** `silentMs` is null for a broker that asked to go. */
  private fence(decision: Decision, id: number, silentMs: number | null): void {
    this.sessions.get(id)?.timer.cancel();
    this.sessions.delete(id);
    decision.setRegistration({ ...(decision.registrations.get(id) as Registration), fenced: true });
    decision.note(`BrokerRegistrationChange: ${id} is fenced`);
    decision.events.push({ type: "broker-fenced", node: this.context.catalog.broker(id), silentMs });
    removeFromIsrs(decision, id, silentMs === null ? "controlled-shutdown" : "broker-failed");
  }

  private open(id: number): void {
    const { process, catalog } = this.context;
    const timer: Timer = process.timer(() => this.expire(session));
    const times = { timeoutUs: this.timeoutUs, lastHeardUs: 0, expiresUs: 0 };
    const session = { id, client: catalog.broker(id), ...times, offset: -1, handoverOffset: null, timer };
    this.sessions.set(id, session);
    this.touch(session, -1);
  }

  private expire({ id, lastHeardUs }: BrokerSession): void {
    const silentMs = Math.round((this.context.process.now - lastHeardUs) / MS);
    this.decide((decision) => this.fence(decision, id, silentMs));
  }

  private touch(session: BrokerSession, offset: number): void {
    session.offset = offset;
    session.lastHeardUs = this.context.process.now;
    session.expiresUs = this.expiryUs();
    session.timer.at(session.expiresUs);
  }

  /** When a session ends if nothing more is heard from now on. */
  private expiryUs(): number {
    const { process, rules } = this.context;
    const { sinceUs, timeoutUs } = this;
    const stepUs = rules.kraftPeriodicChecks ? timeoutUs / CHECKS_PER_TIMEOUT : 1;
    return sinceUs + Math.ceil((process.now + timeoutUs - sinceUs) / stepUs) * stepUs;
  }
}

import type { Timer } from "../kernel/clock.ts";
import { MS } from "../kernel/time.ts";
import type { Process } from "../world/process.ts";
import type { Session } from "./znode.ts";

interface Tracked extends Session {
  lastHeardUs: number;
  expiresUs: number;
  /** The server that its client last connected to, if the leader has been told. */
  owner: string | null;
  readonly timer: Timer;
}

/**
 * The leader's timer for every session. Sessions expire only on a tick, and a new leader restarts all of the
 * timers.
 */
export class SessionTracker {
  readonly sessions = new Map<number, Tracked>();
  /** Ticks are counted on the host's own clock. */
  private readonly phaseUs: number;

  constructor(
    private readonly process: Process,
    private readonly tickUs: number,
    private readonly expire: (session: number, silentUs: number) => void,
  ) {
    const tickMs = process.host.world.profile.startingStates?.[process.name]?.lastRunMs["zookeeper-tick"];
    this.phaseUs = tickMs === undefined ? process.random("ticks").below(tickUs) : (-tickMs * MS) % tickUs;
  }

  add(session: Session): void {
    const timer = this.process.timer(() => {
      this.sessions.delete(session.id);
      this.expire(session.id, this.process.now - tracked.lastHeardUs);
    });
    const tracked = { ...session, lastHeardUs: 0, expiresUs: 0, owner: null, timer };
    this.sessions.set(session.id, tracked);
    this.touch(session.id);
  }

  remove(session: number): void {
    this.sessions.get(session)?.timer.cancel();
    this.sessions.delete(session);
  }

  touch(session: number): void {
    const tracked = this.sessions.get(session);
    if (!tracked) return;
    const { tickUs, phaseUs } = this;
    tracked.lastHeardUs = this.process.now;
    const ticks = Math.floor((tracked.lastHeardUs + tracked.timeoutUs + phaseUs) / tickUs) + 1;
    tracked.expiresUs = ticks * tickUs - phaseUs;
    tracked.timer.at(tracked.expiresUs);
  }

  /** The session's client has connected to `server`. Returns false if the session has ended. */
  claim(session: number, server: string): boolean {
    const tracked = this.sessions.get(session);
    if (!tracked) return false;
    tracked.owner = server;
    this.touch(session);
    return true;
  }

  /** A request that was held up on an old connection must not overtake those on the new one. */
  hasMovedFrom(session: number, server: string): boolean {
    return (this.sessions.get(session)?.owner ?? server) !== server;
  }

  clear(): void {
    for (const session of this.sessions.keys()) this.remove(session);
  }
}

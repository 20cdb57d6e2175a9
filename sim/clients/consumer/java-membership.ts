import type { Timer } from "../../kernel/clock.ts";
import { MS } from "../../kernel/time.ts";
import { ClassicMembership } from "./classic-membership.ts";
import { CoordinatorLink } from "./coordinator-link.ts";
import { type Member, retryDelayUs } from "./membership.ts";

/** The Java client's heartbeats. When a session passes without an answer, it looks for its coordinator and reads on. */
export class JavaMembership extends ClassicMembership {
  private readonly heartbeat: Timer;
  private readonly session: Timer;
  /** Before KIP-62, a heartbeat waits for the next poll. */
  private heartbeatOverdue = false;

  constructor(member: Member) {
    super(member, CoordinatorLink);
    const { process } = member.context;
    this.heartbeat = process.timer(() => this.sendHeartbeat());
    // The heartbeat thread reads its socket before it looks at the clock, so an answer that has waited out a pause counts.
    this.session = process.timer(() =>
      process.now === process.resumedAtUs ? this.session.after(1) : this.link.forget(),
    );
  }

  get holdsPoll(): boolean {
    return this.link.id === null && this.member.context.rules.pollWaitsForCoordinator;
  }

  override poll(): void {
    if (this.heartbeatOverdue) this.sendHeartbeat();
    super.poll();
  }

  protected coordinatorChanged(): void {
    if (!this.link.heartbeatsRunning) return;
    if (this.link.id === null) this.session.cancel();
    else this.renewSession();
  }

  protected startHeartbeats(): void {
    if (this.link.heartbeatsRunning) return;
    this.link.heartbeatsRunning = true;
    this.heartbeat.after(this.member.setup.config["heartbeat.interval.ms"] * MS);
    this.renewSession();
  }

  protected stopHeartbeats(): void {
    this.link.heartbeatsRunning = false;
    this.heartbeatOverdue = false;
    this.heartbeat.cancel();
    this.session.cancel();
  }

  private renewSession(): void {
    this.session.after(this.member.setup.config["session.timeout.ms"] * MS);
  }

  private sendHeartbeat(): void {
    const { context, setup, isPolling } = this.member;
    const { generation } = this;
    this.heartbeatOverdue = !context.rules.heartbeatThread && !isPolling;
    if (this.heartbeatOverdue) return;
    this.heartbeat.after(setup.config["heartbeat.interval.ms"] * MS);
    this.link.send({ api: "Heartbeat", ...this.identity() }, (response) => {
      const error = response?.error ?? "COORDINATOR_NOT_AVAILABLE";
      if (!this.link.heartbeatsRunning || generation !== this.generation) return;
      if (error === "NONE" || error === "REBALANCE_IN_PROGRESS") this.renewSession();
      else this.heartbeat.after(retryDelayUs(setup.config));
      this.handleError(error);
    });
  }
}

import { SECOND } from "../../kernel/time.ts";
import type { Process } from "../../world/process.ts";
import type { Program } from "../../world/supervisor.ts";

/** Connect's `session.timeout.ms` and `heartbeat.interval.ms`. */
const SESSION_US = 10 * SECOND;
const HEARTBEAT_US = 3 * SECOND;

/** The group of Connect workers in which a mirror's tasks run. It has one worker at a time. */
export class ConnectGroup {
  private sessionEndsUs = 0;

  /** A worker that was killed has not left the group, so its successor gets no task until that session has expired. */
  join(process: Process, startTasks: () => Program): Program {
    let tasks: Program | null = null;
    const begin = () => {
      tasks = startTasks();
      process.onExit((reason) => {
        if (reason !== null) return;
        const sinceHeartbeatUs = process.random("connect-heartbeat").next() * HEARTBEAT_US;
        this.sessionEndsUs = process.now - sinceHeartbeatUs + SESSION_US;
      });
    };
    if (this.sessionEndsUs > process.now) process.after(this.sessionEndsUs - process.now, begin);
    else begin();
    return { shutDown: () => (tasks ? tasks.shutDown() : process.exit("stopped")) };
  }
}

// Plays faults on real processes. Which of them are in force is decided by the model's own code.

import { Cuts } from "../../../sim/cluster/timeline/cuts.ts";
import { FaultStack } from "../../../sim/cluster/timeline/fault-stack.ts";
import type { Release } from "../../../sim/protocol/versions/index.ts";
import type { Fault } from "../../../sim/scenario/plan/actions.ts";
import type { Cut, Network } from "./network.ts";
import type { Process } from "./testbed.ts";

export type Undo = () => void;

/** Runs work that is due now, once `after` has settled. It notes work that is late or fails, and never rejects. */
export type Perform = (what: string, work: () => unknown, after?: Promise<unknown>) => Promise<unknown>;

export class RealFaults {
  private readonly stack = new FaultStack<Process>((process) => this.restore(process));
  private readonly cuts = new Cuts<Process>((openers, acceptors) => this.block(openers, acceptors));
  private readonly blocks = new Set<Cut>();
  /** The last work asked of each process. A real start or kill takes time, and the next must not overtake it. */
  private readonly latest = new Map<Process, Promise<unknown>>();
  private readonly overrides = new Map<string, { value: number }[]>();
  private readonly releases = new Map<Process, Release | null>();

  /** `unstarted` has the clients whose time to start has not come. */
  constructor(
    private readonly network: Pick<Network, "setCuts" | "setBandwidth">,
    private readonly perform: Perform,
    private readonly unstarted = new Set<Process>(),
  ) {}

  hasYetToStart(process: Process): boolean {
    return this.unstarted.has(process);
  }

  /** Starts a client at its time, unless a fault holds it down. */
  boot(process: Process): void {
    this.unstarted.delete(process);
    this.restore(process);
  }

  /** `others` are the far side of a cut. */
  play(fault: Fault, targets: Process[], others: Process[] = []): Undo | undefined {
    switch (fault.do) {
      case "kill":
      case "power-off":
      case "stop":
      case "pause":
        return this.stack.begin(fault.do, targets, (process) => this.strike(process, fault.do));
      case "start":
        for (const process of targets) {
          this.unstarted.delete(process);
          this.inTurn(process, "start", () => process.start(fault.wipe, fault.release));
        }
        this.stack.endByStart(targets, fault.wipe);
        return;
      case "cut":
        return this.cuts.add(fault.direction, targets, others);
      case "heal":
        this.cuts.heal(fault.target ? targets : null);
        return;
      case "slow":
        return this.stack.begin(fault.do, targets, (process) => this.slow(process, fault));
      case "fail-disk":
        return this.stack.begin(fault.do, targets, (process) => {
          const set = (isFailed: boolean) =>
            this.inTurn(process, fault.do, () => process.disks?.setFailed(fault.disk, isFailed));
          set(true);
          return () => set(false);
        });
    }
  }

  /** The next process that the end of a fault starts runs this release. */
  install(process: Process, release: Release | null): void {
    this.releases.set(process, release);
  }

  /** Settles once everything that was asked of the process has been done, or for a stop, begun. */
  async settled(process: Process): Promise<void> {
    await this.latest.get(process);
  }

  /** Sets a value until the returned function is called. The latest one in force wins, and null means that none is. */
  override(process: Process, what: string, value: number, apply: (value: number | null) => unknown): Undo {
    const key = `${process.name} ${what}`;
    const own = { value };
    const set = (values: { value: number }[]) => {
      this.overrides.set(key, values);
      this.inTurn(process, what, () => apply(values.at(-1)?.value ?? null));
    };
    set([...(this.overrides.get(key) ?? []), own]);
    return () => set(this.overrides.get(key)?.filter((other) => other !== own) ?? []);
  }

  private strike(process: Process, name: Fault["do"]): Undo | undefined {
    if (name === "kill") this.inTurn(process, name, () => process.kill());
    if (name === "power-off") this.inTurn(process, name, () => process.powerOff());
    // A clean shutdown takes seconds, and a kill must be able to cut it short.
    if (name === "stop") this.inTurn(process, name, () => void this.perform(name, () => process.stop()));
    if (name !== "pause") return;
    let resume: Undo | undefined;
    this.inTurn(process, name, () => {
      resume = process.pause();
    });
    // It waits only for its pause, since a start that has come meanwhile may be waiting for the paused process to exit.
    const paused = this.latest.get(process);
    return () => void this.perform("resume", () => resume?.(), paused);
  }

  private restore(process: Process): void {
    this.inTurn(process, "start", () => {
      // By now, a fault that touches the one that ended may hold it down again.
      if (this.stack.holdsDown(process) || this.unstarted.has(process)) return;
      const release = this.releases.get(process);
      this.releases.delete(process);
      return process.start(false, release);
    });
  }

  private slow(process: Process, { network, processingTimeUs }: Extract<Fault, { do: "slow" }>): Undo {
    const undos = [
      network.bytesPerSecond !== undefined &&
        this.override(process, "bandwidth", network.bytesPerSecond, (rate) =>
          this.network.setBandwidth(process.name, rate),
        ),
      processingTimeUs !== null &&
        this.override(process, "processing time", processingTimeUs, (us) => process.setProcessingTime?.(us)),
    ];
    return () => {
      for (const undo of undos) if (undo) undo();
    };
  }

  private block(openers: Process[], acceptors: Process[]): Undo {
    const cut = { openers: openers.map(({ name }) => name), listeners: acceptors.map(({ name }) => name) };
    // The rules are read only once this moment's steps are all played, so two cuts that touch leave no gap.
    const apply = () => void this.perform("cut", () => this.network.setCuts([...this.blocks]));
    this.blocks.add(cut);
    apply();
    return () => {
      this.blocks.delete(cut);
      apply();
    };
  }

  private inTurn(process: Process, what: string, work: () => unknown): void {
    this.latest.set(process, this.perform(what, work, this.latest.get(process)));
  }
}

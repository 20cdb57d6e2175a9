import { MS } from "../../kernel/time.ts";
import type { Probe } from "../../protocol/facts/index.ts";
import type { Catalog } from "../../protocol/topic-partition.ts";
import { StateZnode, TOPICS } from "../../protocol/znodes.ts";
import type { Applied, ZnodeChange } from "../../zookeeper/data-tree.ts";
import type { EnsembleProbe, ServerRole } from "../../zookeeper/ensemble.ts";
import type { Transaction } from "../../zookeeper/messages.ts";
import type { TrackedSession } from "../../zookeeper/znode.ts";
import { QuorumHealth } from "./quorum-health.ts";

const STATE_PATH = new RegExp(`^${TOPICS}/([^/]+)/partitions/(\\d+)/state$`);

/** Turns what the servers of one ensemble report into Kafka's facts. It only watches. */
export class EnsembleMonitor implements EnsembleProbe {
  /** Every server applies a transaction, and only the first to do so is reported. */
  private readonly stated = new WeakSet<Transaction>();
  /** The last transaction on each server's disk. */
  readonly histories = new Map<string, { readonly lastZxid: number }>();
  readonly health: QuorumHealth;

  constructor(
    private readonly probe: Probe,
    private readonly catalog: Catalog,
    servers: readonly string[],
    private lastZxid: number,
    private readonly isBroker: (node: string) => boolean,
  ) {
    this.health = new QuorumHealth(probe, servers);
  }

  roleChanged(node: string, role: ServerRole, epoch: number): void {
    this.probe.state({ type: "ensemble-role", node, role, epoch });
    // Clients refuse a server that is behind them, so no later transaction may come to show the loss.
    if (role === "leader" && this.histories.get(node)?.lastZxid === 0 && this.lastZxid > 0)
      this.health.broken("ZooKeeper has a leader without a history.");
    if (role === "leader") this.health.startedLeading(node);
    else this.health.stoppedLeading(node);
  }

  tracking(node: string, sessions: ReadonlyMap<number, TrackedSession>): void {
    this.probe.expose({ kind: "sessions", node, sessions });
  }

  applied(transaction: Transaction, { previousZxid, session, changes }: Applied): void {
    if (this.stated.has(transaction)) return;
    if (previousZxid !== this.lastZxid) this.health.broken("ZooKeeper has lost a committed transaction.");
    this.stated.add(transaction);
    this.lastZxid = transaction.zxid;
    if (!session) return;
    const { probe } = this;
    const { change } = transaction;
    const cluster = this.catalog.prefix;
    if (change.kind === "open") probe.state({ type: "session-changed", cluster, session, state: "open" });
    if (change.kind === "close") {
      const { silentUs } = change;
      probe.state({
        type: "session-changed",
        cluster,
        session,
        state: silentUs === null ? "closed" : "expired",
      });
      // A process that died before it registered leaves a session, but no broker is lost with it.
      if (silentUs !== null && changes.length > 0 && this.isBroker(session.client)) {
        probe.event({ type: "session-expired", node: session.client, silentMs: Math.round(silentUs / MS) });
      }
    }
    for (const each of changes) this.znodeChanged(each, session.client);
  }

  private znodeChanged({ path, znode }: ZnodeChange, by: string): void {
    const { probe, catalog } = this;
    probe.state({ type: "znode-changed", cluster: catalog.prefix, path, znode, by });
    if (znode?.data instanceof StateZnode)
      probe.state({ type: "partition-stored", state: znode.data.state, by });
    const [, topic, partition] = znode ? [] : (STATE_PATH.exec(path) ?? []);
    if (topic) probe.state({ type: "partition-deleted", tp: catalog.partition(topic, Number(partition)) });
  }
}

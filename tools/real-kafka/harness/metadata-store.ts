// The metadata store's history, read from ZooKeeper's transaction log or KRaft's metadata log, in one form.

export interface ZooKeeperEntry {
  position: number;
  at: number;
  session: string;
  type: "write" | "delete" | "expire" | "close";
  path: string;
  data: string;
}

export interface KRaftEntry {
  position: number;
  at: number;
  type: string;
  data: {
    name: string;
    topicId: string;
    partitionId: number;
    brokerId: number;
    id: number;
    fenced?: number;
    leader?: number;
    isr?: number[];
    replicas?: number[];
    addingReplicas?: number[];
    removingReplicas?: number[];
    eligibleLeaderReplicas?: number[];
  };
}

export type StoreEntry = ZooKeeperEntry | KRaftEntry;

export interface PartitionState {
  leader: number | null;
  leaderEpoch: number;
  replicas: number[];
  isr: number[];
  eligible: number[];
  moving: boolean;
}

export type Change = { at: number } & (
  | { type: "partition"; name: string; before: PartitionState; after: PartitionState }
  | { type: "metadata-version-changed" }
  | { type: "controller-elected"; node: string }
  | { type: "session-expired" | "broker-fenced" | "broker-registered"; broker: number }
);

/** The node id of controller-0. A combined node has its broker's id. */
const FIRST_CONTROLLER_ID = 3000;
export const OFFSETS_TOPIC = "__consumer_offsets";
export const TRANSACTION_TOPIC = "__transaction_state";

const NO_PARTITION: PartitionState = {
  leader: null,
  leaderEpoch: -1,
  replicas: [],
  isr: [],
  eligible: [],
  moving: false,
};

export class MetadataStore {
  readonly partitions = new Map<string, PartitionState>();
  readonly liveBrokers = new Set<number>();
  readonly changes: Change[] = [];
  controller: string | null = null;
  private readonly topicNames = new Map<string, string>();
  private readonly registrations = new Map<string, number>();

  constructor(entries: StoreEntry[]) {
    for (const entry of entries) {
      if ("session" in entry) this.applyZooKeeper(entry);
      else this.applyKRaft(entry);
    }
  }

  assignment(topic: string): number[][] {
    const assignment: number[][] = [];
    for (const [name, { replicas }] of this.partitions) {
      const parts = splitPartition(name);
      if (parts.topic === topic) assignment[parts.partition] = replicas;
    }
    return assignment;
  }

  offsetsPartition(group: string): PartitionState {
    return this.coordinatingPartition(OFFSETS_TOPIC, group);
  }

  /** The partition whose leader coordinates a group or a transactional id: Java's string hash, modulo their number. */
  coordinatingPartition(topic: string, key: string): PartitionState {
    const hash = [...key].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0, 0);
    const index = Math.abs(hash) % this.assignment(topic).length;
    return this.partitions.get(`${topic}-${index}`) ?? NO_PARTITION;
  }

  private applyZooKeeper({ at, type, session, path, data }: ZooKeeperEntry): void {
    const [, broker] = /^\/brokers\/ids\/(\d+)$/.exec(path) ?? [];
    const [, topic, partition] =
      /^\/brokers\/topics\/([^/]+)(?:\/partitions\/(\d+)\/state)?$/.exec(path) ?? [];
    if (type === "expire" || type === "close") this.endSession(at, session, type === "expire");
    else if (type === "delete") {
      if (topic) this.removeTopic(topic);
    } else if (path === "/controller") this.elect(at, `broker-${JSON.parse(data).brokerid}`);
    else if (broker && !this.registrations.has(session)) {
      this.registrations.set(session, Number(broker));
      this.register(at, Number(broker));
    } else if (partition) {
      const { leader, leader_epoch, isr } = JSON.parse(data);
      this.update(at, `${topic}-${partition}`, {
        leader: leader < 0 ? null : leader,
        leaderEpoch: leader_epoch,
        isr,
      });
    } else if (topic) {
      const { partitions, adding_replicas = {}, removing_replicas = {} } = JSON.parse(data);
      for (const [index, replicas] of Object.entries<number[]>(partitions)) {
        this.update(at, `${topic}-${index}`, {
          replicas,
          moving: index in adding_replicas || index in removing_replicas,
        });
      }
    }
  }

  private endSession(at: number, session: string, expired: boolean): void {
    const broker = this.registrations.get(session);
    if (broker === undefined) return;
    this.registrations.delete(session);
    this.liveBrokers.delete(broker);
    if (this.controller === `broker-${broker}`) this.controller = null;
    if (expired) this.changes.push({ at, type: "session-expired", broker });
  }

  private applyKRaft({ at, type, data }: KRaftEntry): void {
    if (type === "LeaderChange") this.elect(at, nodeNameOf(Number(data.leader)));
    if (type === "FeatureLevelRecord" && data.name === "metadata.version")
      this.changes.push({ at, type: "metadata-version-changed" });
    if (type === "TopicRecord") this.topicNames.set(data.topicId, data.name);
    if (type === "RemoveTopicRecord") this.removeTopic(this.topicNames.get(data.topicId));
    if (type === "BrokerRegistrationChangeRecord" && data.fenced === -1) this.register(at, data.brokerId);
    // A new process registers fenced, and so may fence the old one before the controller's periodic check does.
    const fences =
      type === "RegisterBrokerRecord"
        ? data.fenced
        : type === "BrokerRegistrationChangeRecord" && data.fenced === 1;
    if (fences && this.liveBrokers.delete(data.brokerId))
      this.changes.push({ at, type: "broker-fenced", broker: data.brokerId });
    if (type !== "PartitionRecord" && type !== "PartitionChangeRecord") return;
    const name = `${this.topicNames.get(data.topicId)}-${data.partitionId}`;
    const before = this.partitions.get(name) ?? NO_PARTITION;
    const moves = data.addingReplicas || data.removingReplicas;
    this.update(at, name, {
      replicas: data.replicas ?? before.replicas,
      isr: data.isr ?? before.isr,
      eligible: data.eligibleLeaderReplicas ?? before.eligible,
      ...(moves && { moving: [...(data.addingReplicas ?? []), ...(data.removingReplicas ?? [])].length > 0 }),
      // A change names the leader only when it starts a new leader epoch.
      ...(data.leader !== undefined && {
        leader: data.leader < 0 ? null : data.leader,
        leaderEpoch: before.leaderEpoch + 1,
      }),
    });
  }

  private elect(at: number, node: string): void {
    this.controller = node;
    this.changes.push({ at, type: "controller-elected", node });
  }

  private register(at: number, broker: number): void {
    this.liveBrokers.add(broker);
    this.changes.push({ at, type: "broker-registered", broker });
  }

  private update(at: number, name: string, change: Partial<PartitionState>): void {
    const before = this.partitions.get(name) ?? NO_PARTITION;
    const after = { ...before, ...change };
    after.isr = after.isr.toSorted((a, b) => a - b);
    this.partitions.set(name, after);
    if (before.leaderEpoch >= 0) this.changes.push({ at, type: "partition", name, before, after });
  }

  private removeTopic(topic: string | undefined): void {
    for (const name of this.partitions.keys()) {
      if (splitPartition(name).topic === topic) this.partitions.delete(name);
    }
  }
}

export function nodeIdOf(name: string): number {
  const [role, number] = name.replace(/.*\//, "").split("-");
  return Number(number) + (role === "controller" ? FIRST_CONTROLLER_ID : 0);
}

function nodeNameOf(id: number): string {
  return id >= FIRST_CONTROLLER_ID ? `controller-${id - FIRST_CONTROLLER_ID}` : `broker-${id}`;
}

export function splitPartition(name: string): { topic: string; partition: number } {
  const dash = name.lastIndexOf("-");
  return { topic: name.slice(0, dash), partition: Number(name.slice(dash + 1)) };
}

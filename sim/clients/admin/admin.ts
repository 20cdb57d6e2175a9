import { spawn, type Task } from "../../kernel/task.ts";
import { MS, SECOND } from "../../kernel/time.ts";
import { isReassigning, targetOf } from "../../protocol/assignment.ts";
import type { ClusterImage } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type {
  AdminRequest,
  IncrementalAlterConfigsRequest,
  Move,
  NewTopic,
} from "../../protocol/messages/admin.ts";
import { NO_GENERATION, NO_MEMBER_ID, type PartitionOffset } from "../../protocol/messages/groups.ts";
import type { RequestOf } from "../../protocol/messages/index.ts";
import type { FinalizedFeatures } from "../../protocol/metadata-log.ts";
import type { ClientContext } from "../../protocol/node-context.ts";
import { type BrokerConfig, defaultsOf, type TopicConfig } from "../../protocol/settings/index.ts";
import type { TopicPartition } from "../../protocol/topic-partition.ts";
import type { Release } from "../../protocol/versions/index.ts";
import { KafkaClient } from "../kafka-client.ts";
import { balance } from "./balance.ts";
import { removalOf, throttlesFor } from "./throttles.ts";

interface PartitionName {
  topic: string;
  partition: number;
}

interface Rebalance {
  do: "rebalance";
  /** Null means every live broker, every topic, and each partition's present number of replicas. */
  brokers: readonly number[] | null;
  topics: readonly string[] | null;
  replicationFactor: number | null;
  throttleBytesPerSecond: number | null;
}

export type AdminTask =
  | { do: "create-topic"; topic: NewTopic }
  | { do: "delete-topic"; topic: string }
  | { do: "add-partitions"; topic: string; total: number }
  | {
      do: "reassign";
      moves: readonly (PartitionName & { replicas: number[] })[];
      throttleBytesPerSecond: number | null;
    }
  | Rebalance
  | { do: "reset-offsets"; group: string; offsets: readonly PartitionOffset[] }
  | { do: "delete-offsets"; group: string; partitions: readonly TopicPartition[] }
  | { do: "delete-group"; group: string }
  | { do: "set-metadata-version"; features: FinalizedFeatures }
  | { do: "elect"; type: "preferred" | "unclean"; partition: PartitionName | null }
  | { do: "set-config"; topic: string; config: Partial<TopicConfig> }
  | { do: "set-config"; brokers: readonly number[]; config: Partial<BrokerConfig> }
  | { do: "set-config"; default: true; config: Partial<BrokerConfig> };

/** The default of `default.api.timeout.ms`. */
const API_TIMEOUT_US = 60 * SECOND;
const RETRY_US = 100 * MS;
/** How often the operator checks on a throttled reassignment. */
const VERIFY_INTERVAL_US = 5 * SECOND;

/** The error that a retry gets when the first attempt succeeded, and only its response was lost. */
const ALREADY_DONE: Partial<Record<AdminRequest["api"], ErrorCode>> = {
  CreateTopics: "TOPIC_ALREADY_EXISTS",
  DeleteTopics: "UNKNOWN_TOPIC_OR_PARTITION",
  CreatePartitions: "INVALID_PARTITIONS",
};

const COORDINATOR_NOT_READY: readonly ErrorCode[] = [
  "NOT_COORDINATOR",
  "COORDINATOR_NOT_AVAILABLE",
  "COORDINATOR_LOAD_IN_PROGRESS",
];

const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  REQUEST_TIMED_OUT: "no controller answered within a minute",
  UNKNOWN_TOPIC_OR_PARTITION: "there is no such topic or partition",
  TOPIC_ALREADY_EXISTS: "the topic exists, or is still being deleted",
  TOPIC_DELETION_DISABLED: "delete.topic.enable is off",
  INVALID_PARTITIONS: "a topic's partitions can only grow in number",
  INVALID_REPLICATION_FACTOR: "fewer brokers are up than there would be replicas",
  INVALID_REPLICA_ASSIGNMENT: "a new replica's broker is not up, or only some brokers have a rack",
  FEATURE_UPDATE_FAILED: "a broker or a controller is still registered with an older release",
  COORDINATOR_NOT_AVAILABLE: "no coordinator answered within a minute",
  UNKNOWN_MEMBER_ID: "the group still has members",
  NON_EMPTY_GROUP: "the group still has members",
  GROUP_SUBSCRIBED_TO_TOPIC: "a member of the group reads that topic",
  GROUP_ID_NOT_FOUND: "its coordinator knows no such group",
  REASSIGNMENT_IN_PROGRESS: "a reassignment is still under way",
};

function* explain(work: Task<ErrorCode>, done: (error: string | null) => void): Task {
  const error = yield* work;
  done(error === "NONE" ? null : `${EXPLANATIONS[error] ?? "Kafka refused"} (${error})`);
}

/** The operator's tools. They find the controller through a broker's metadata, as any client does. */
export class Admin {
  private readonly client: KafkaClient;
  /** The broker to ask next, when the last one's metadata named no working controller. */
  private nextBrokerToAsk: number | null = null;

  constructor(
    private readonly context: ClientContext,
    bootstrap: readonly number[],
    release: Release,
  ) {
    const listener = { metadataUpdated() {}, connectionChanged() {} };
    this.client = new KafkaClient(
      context,
      defaultsOf("producer", release),
      "adminclient-1",
      bootstrap,
      [],
      listener,
    );
  }

  /** Calls back when the controller has accepted the task, or with the reason why it has not. */
  perform(task: AdminTask, done: (error: string | null) => void): void {
    spawn(explain(this.run(task), done));
  }

  private run(task: AdminTask): Task<ErrorCode> {
    const tpOf = ({ topic, partition }: PartitionName) => this.context.catalog.partition(topic, partition);
    switch (task.do) {
      case "create-topic":
        return this.call({ api: "CreateTopics", topic: task.topic });
      case "delete-topic":
        return this.call({ api: "DeleteTopics", topic: task.topic });
      case "add-partitions":
        return this.call({ api: "CreatePartitions", topic: task.topic, total: task.total });
      case "reassign":
        return this.reassign(
          task.moves.map((move) => ({ tp: tpOf(move), replicas: move.replicas })),
          task.throttleBytesPerSecond,
        );
      case "rebalance":
        return this.rebalance(task);
      case "reset-offsets": {
        const sender = { memberId: NO_MEMBER_ID, instanceId: null, generation: NO_GENERATION };
        return this.callCoordinator({
          api: "OffsetCommit",
          groupId: task.group,
          ...sender,
          offsets: task.offsets,
        });
      }
      case "delete-offsets":
        return this.callCoordinator({
          api: "OffsetDelete",
          groupId: task.group,
          partitions: task.partitions,
        });
      case "delete-group":
        return this.callCoordinator({ api: "DeleteGroups", groupId: task.group });
      case "elect":
        return this.call({
          api: "ElectLeaders",
          type: task.type,
          tp: task.partition && tpOf(task.partition),
        });
      case "set-metadata-version":
        return this.call({ api: "UpdateFeatures", features: task.features });
      case "set-config":
        return this.call({
          api: "IncrementalAlterConfigs",
          topics: new Map("topic" in task ? [[task.topic, task.config]] : []),
          brokers: new Map("brokers" in task ? task.brokers.map((id) => [id, task.config]) : []),
          cluster: "default" in task ? task.config : undefined,
        });
    }
  }

  private *rebalance({
    brokers: ids,
    topics,
    replicationFactor,
    throttleBytesPerSecond,
  }: Rebalance): Task<ErrorCode> {
    const image = yield* this.describe();
    if (!image) return "REQUEST_TIMED_OUT";
    const brokers = [...image.brokers.values()].filter(({ id }) => ids?.includes(id) ?? true);
    if (ids && brokers.length < ids.length) return "INVALID_REPLICA_ASSIGNMENT";
    if (topics?.some((name) => !image.topics.has(name))) return "UNKNOWN_TOPIC_OR_PARTITION";
    const states = image
      .states(topics ?? undefined)
      .map((state) => ({ tp: state.tp, replicas: targetOf(state) }))
      // A broker can know of a new topic before it has that topic's assignment.
      .filter(({ replicas }) => replicas.length > 0);
    // The offsets topic must leave a retired broker too, but it should not count as load, or be resized unasked.
    const plans = [false, true].map((internal) => ({
      own: states.filter(({ tp }) => tp.internal === internal),
      size: internal && !topics ? null : replicationFactor,
    }));
    if (
      plans.some(({ own, size }) => own.some(({ replicas }) => (size ?? replicas.length) > brokers.length))
    ) {
      return "INVALID_REPLICATION_FACTOR";
    }
    return yield* this.reassign(
      plans.flatMap(({ own, size }) => balance(own, brokers, size)),
      throttleBytesPerSecond,
    );
  }

  private *reassign(moves: readonly Move[], throttle: number | null): Task<ErrorCode> {
    if (throttle === null) return yield* this.call({ api: "AlterPartitionReassignments", moves });
    const image = yield* this.describe();
    if (!image) return "REQUEST_TIMED_OUT";
    const throttles = throttlesFor(moves, image, throttle);
    const refusal = yield* this.call(throttles);
    if (refusal !== "NONE") return refusal;
    const error = yield* this.call({ api: "AlterPartitionReassignments", moves });
    spawn(this.removeThrottlesWhenDone(throttles));
    return error;
  }

  /** As `--verify` does, it waits until no reassignment at all is under way. */
  private *removeThrottlesWhenDone(throttles: IncrementalAlterConfigsRequest): Task {
    for (;;) {
      yield* this.context.process.sleep(VERIFY_INTERVAL_US);
      const image = yield* this.describe();
      if (!image || image.states().some(isReassigning)) continue;
      const topics = new Map([...throttles.topics].filter(([name]) => image.topics.has(name)));
      if ((yield* this.call(removalOf({ ...throttles, topics }))) === "NONE") return;
    }
  }

  /** Returns some broker's metadata, or null if none has answered by the deadline. */
  private *describe(deadlineUs = this.context.process.now + API_TIMEOUT_US): Task<ClusterImage | null> {
    const { process } = this.context;
    while (process.now < deadlineUs) {
      const { client, nextBrokerToAsk } = this;
      const channel = nextBrokerToAsk === null ? client.leastLoaded() : client.channel(nextBrokerToAsk);
      const response = yield* channel.call({ api: "Metadata", topics: [], allowAutoCreate: false });
      if (response && response.image.brokers.size > 0) return response.image;
      this.nextBrokerToAsk = null;
      yield* process.sleep(RETRY_US);
    }
    return null;
  }

  /** A topic that is still being deleted also "exists", but no metadata shows it. */
  private *isInMetadata(request: AdminRequest): Task<boolean> {
    if (request.api !== "CreateTopics") return true;
    yield* this.context.process.sleep(RETRY_US);
    return (yield* this.describe())?.topics.has(request.topic.name) ?? false;
  }

  private *callCoordinator(
    request: RequestOf<"OffsetCommit" | "OffsetDelete" | "DeleteGroups">,
  ): Task<ErrorCode> {
    const { client } = this;
    const { process } = this.context;
    const deadlineUs = process.now + API_TIMEOUT_US;
    while (process.now < deadlineUs) {
      const found = yield* client
        .leastLoaded()
        .call({ api: "FindCoordinator", keyType: "group", key: request.groupId });
      const response =
        found?.error === "NONE" ? yield* client.channel(found.coordinator).call(request) : null;
      if (response && !COORDINATOR_NOT_READY.includes(response.error)) return response.error;
      yield* process.sleep(RETRY_US);
    }
    return "COORDINATOR_NOT_AVAILABLE";
  }

  private *call(request: AdminRequest): Task<ErrorCode> {
    const { process } = this.context;
    const deadlineUs = process.now + API_TIMEOUT_US;
    let mayBeDone = false;
    for (let image = yield* this.describe(deadlineUs); image; image = yield* this.describe(deadlineUs)) {
      if (image.brokers.has(image.controllerId)) {
        const response = yield* this.client.channel(image.controllerId).call(request);
        const error = response?.error ?? "NOT_CONTROLLER";
        if (mayBeDone && error === ALREADY_DONE[request.api] && (yield* this.isInMetadata(request)))
          return "NONE";
        if (error !== "NOT_CONTROLLER") return error;
        mayBeDone = true;
      }
      this.nextBrokerToAsk = this.client.random.pick([...image.brokers.keys()]);
      yield* process.sleep(RETRY_US);
    }
    return "REQUEST_TIMED_OUT";
  }
}

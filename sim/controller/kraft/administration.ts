import type { Random } from "../../kernel/random.ts";
import { movingTo, originOf, settledOn, targetOf } from "../../protocol/assignment.ts";
import type { PartitionState, TopicImage } from "../../protocol/cluster-image.ts";
import type { ErrorCode } from "../../protocol/errors.ts";
import type {
  AdminRequest,
  IncrementalAlterConfigsRequest,
  Move,
  NewTopic,
} from "../../protocol/messages/admin.ts";
import { electFirst, nextState } from "../elections.ts";
import { newPartitionState, planError, statesToElect, withConfigs, withoutTopic } from "../topics.ts";
import type { Decision } from "./decision.ts";
import { updateFeatures } from "./features.ts";
import { electLeaderless, electPreferredLeaders } from "./replication.ts";
import { stripeReplicas } from "./striped-placement.ts";

type Shape = Pick<NewTopic, "partitions" | "replicationFactor" | "assignment">;

export function administer(decision: Decision, request: AdminRequest, random: Random): ErrorCode {
  const { image, events } = decision;
  const node = decision.context.process.name;
  switch (request.api) {
    case "CreateTopics": {
      const { name, config, partitions } = request.topic;
      if (image.topics.has(name)) return "TOPIC_ALREADY_EXISTS";
      events.push({ type: "topic-created", node, topic: name, partitions });
      return createPartitions(decision, { name, partitions: [], config }, request.topic, random);
    }
    case "CreatePartitions": {
      const topic = image.topics.get(request.topic);
      if (!topic) return "UNKNOWN_TOPIC_OR_PARTITION";
      const from = topic.partitions.length;
      const replicationFactor = targetOf(image.partition(topic.partitions[0]) as PartitionState).length;
      events.push({ type: "partitions-added", node, topic: topic.name, from, to: request.total });
      return createPartitions(
        decision,
        topic,
        { partitions: request.total - from, replicationFactor, assignment: null },
        random,
      );
    }
    case "DeleteTopics":
      return deleteTopic(decision, request.topic);
    case "AlterPartitionReassignments":
      return reassign(decision, request.moves);
    case "ElectLeaders": {
      const states = statesToElect(image, request);
      if (!states) return "UNKNOWN_TOPIC_OR_PARTITION";
      if (request.type === "preferred") electPreferredLeaders(decision, states);
      else electLeaderless(decision, "unclean-election", states, { election: "unclean" });
      return "NONE";
    }
    case "IncrementalAlterConfigs":
      return alterConfigs(decision, request);
    case "UpdateFeatures":
      return updateFeatures(decision, request.features);
  }
}

/** New partitions have their leaders from the start, so each needs a replica that is up. */
function createPartitions(
  decision: Decision,
  topic: TopicImage,
  { partitions: count, replicationFactor, assignment }: Shape,
  random: Random,
): ErrorCode {
  const { catalog } = decision.context;
  // A broker that is down can be given replicas, but not one that is on its way out.
  const usable = [...decision.registrations.values()].filter(
    ({ shuttingDown, fenced }) => fenced || !shuttingDown,
  );
  if (count <= 0) return "INVALID_PARTITIONS";
  if (!assignment && (replicationFactor > usable.length || usable.every(({ fenced }) => fenced)))
    return "INVALID_REPLICATION_FACTOR";

  const existing = topic.partitions.length;
  const partitions = catalog.partitions(topic.name, existing + count);
  const states: PartitionState[] = [];
  for (const replicas of assignment ?? stripeReplicas(usable, count, replicationFactor, random)) {
    const tp = partitions[existing + states.length];
    const created = newPartitionState(tp, settledOn(replicas), decision.image.partition(tp)?.leaderEpoch);
    const leadership = electFirst(created, (id) => decision.canServe(id, created.tp));
    if (!leadership) return "INVALID_REPLICA_ASSIGNMENT";
    states.push(nextState(created, leadership, "created"));
  }
  decision.image = decision.image.with({
    topics: new Map(decision.image.topics).set(topic.name, { ...topic, partitions }),
  });
  decision.note(`Topic: ${topic.name}`);
  for (const state of states) decision.put(state);
  return "NONE";
}

/** It waits for no broker: one that is down deletes its logs when it reads the record. */
function deleteTopic(decision: Decision, topic: string): ErrorCode {
  const { process } = decision.context;
  const partitions = decision.image.topics.get(topic)?.partitions;
  if (!decision.config["delete.topic.enable"]) return "TOPIC_DELETION_DISABLED";
  if (!partitions) return "UNKNOWN_TOPIC_OR_PARTITION";
  decision.image = withoutTopic(decision.image, topic);
  for (const tp of partitions) decision.put(decision.image.partition(tp) as PartitionState);
  decision.note(`RemoveTopic: ${topic}`);
  decision.events.push({ type: "topic-deleted", node: process.name, topic, partitions: partitions.length });
  return "NONE";
}

function reassign(decision: Decision, moves: readonly Move[]): ErrorCode {
  const { image, registrations, context } = decision;
  const error = planError(moves, image, (id) => registrations.has(id));
  if (error) return error;
  for (const { tp, replicas } of moves) {
    const state = image.partition(tp) as PartitionState;
    if (targetOf(state).join() === replicas.join()) continue;
    decision.events.push({
      type: "reassignment-started",
      node: context.process.name,
      tp,
      from: originOf(state),
      to: replicas,
    });
    // The replicas that an earlier plan was adding count as present ones, to be removed at the end.
    decision.change(state, movingTo(replicas, settledOn(state.replicas)), "reassignment");
  }
  return "NONE";
}

function alterConfigs(decision: Decision, request: IncrementalAlterConfigsRequest): ErrorCode {
  const names = [...request.topics.keys()];
  if (names.some((name) => !decision.image.topics.has(name))) return "UNKNOWN_TOPIC_OR_PARTITION";
  decision.image = withConfigs(decision.image, request);
  decision.note(`Config: ${[...names, ...request.brokers.keys()].join(", ") || "all brokers"}`);
  // Under another min ISR the high watermark may move on, and leave the eligible replicas behind.
  const setsMinIsr = (config: object = {}) => "min.insync.replicas" in config;
  const everywhere = [...request.brokers.values(), request.cluster].some(setsMinIsr);
  const affected = everywhere ? undefined : names.filter((name) => setsMinIsr(request.topics.get(name)));
  for (const state of decision.image.states(affected)) {
    if (state.eligible?.length)
      decision.put({ ...state, eligible: [], partitionEpoch: state.partitionEpoch + 1 });
  }
  return "NONE";
}

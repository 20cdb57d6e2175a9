import type { Broker } from "../../broker/broker.ts";
import { KRaftBroker } from "../../broker/kraft/lifecycle.ts";
import { ZooKeeperBroker } from "../../broker/zookeeper/lifecycle.ts";
import { ConsumerApplication } from "../../clients/consumer/application.ts";
import { Producer } from "../../clients/producer/producer.ts";
import { NEVER } from "../../kernel/time.ts";
import { isAlive } from "../../observe/audit/groups/membership.ts";
import type { Observer } from "../../observe/observer.ts";
import type { World } from "../../world/world.ts";
import type { Nodes } from "../nodes/nodes.ts";

/** The running programs that handle records, and where they run. */
export interface Participants {
  readonly world: World;
  readonly observer: Observer;
  /** By id. One that is loading its logs counts as down. */
  readonly brokers: Map<number, Broker>;
  readonly producers: Producer[];
  readonly consumers: ConsumerApplication[];
  /** When the first of those will have loaded them, or NEVER. */
  recoveredUs: number;
}

/** Returns null while a process is starting, stopping or paused, or runs a program that cannot skip ahead. */
export function participantsOf({ world, byName }: Nodes, observer: Observer): Participants | null {
  const found: Participants = {
    world,
    observer,
    brokers: new Map(),
    producers: [],
    consumers: [],
    recoveredUs: NEVER,
  };
  for (const { roles, supervisor } of byName.values()) {
    const { state, program } = supervisor;
    if (!isAlive(state)) continue;
    if (state !== "running") return null;
    if (program instanceof KRaftBroker || program instanceof ZooKeeperBroker) {
      const { broker } = program;
      if (broker.recoversUntilUs <= world.clock.now) found.brokers.set(broker.id, broker);
      else found.recoveredUs = Math.min(found.recoveredUs, broker.recoversUntilUs);
    } else if (program instanceof Producer) found.producers.push(program);
    else if (program instanceof ConsumerApplication) found.consumers.push(program);
    else if (roles[0] !== "zookeeper" && roles[0] !== "controller") return null;
  }
  return found;
}

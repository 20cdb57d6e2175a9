import { describe, expect, test } from "vitest";
import { GroupCoordinator } from "../../sim/broker/group/coordinator.ts";
import { SECOND } from "../../sim/kernel/time.ts";
import { OFFSETS_TOPIC } from "../../sim/protocol/topic-partition.ts";
import { rig } from "./rig.ts";

/** The coordinator of the group "billing". Its writes wait until the test calls `replicate`. */
function coordinator(release = "3.9") {
  const base = rig({ release, config: { "offsets.topic.num.partitions": 1 } });
  const { broker, pass } = base;
  const { catalog } = broker.context;
  const partitions = catalog.partitions("orders", 2);
  broker.metadata = broker.metadata.with({ topics: new Map([["orders", { partitions }]]) });
  const log = { batches: [], bytes: 0, endOffset: 0 };
  const writes = [];
  const watchers = [];
  const subject = new GroupCoordinator(broker, {
    logOf: () => log,
    append([batch], acks, _, done) {
      writes.push({ batch, done: acks === 1 ? () => {} : (error) => done([error]) });
      log.endOffset++;
      if (acks === 1) done(["NONE"]);
    },
    whenCommitted: (_, __, done) => watchers.push(done),
  });
  const handlers = subject.handlers();
  const send = (api, fields, client?) =>
    base.call(handlers[api], { api, groupId: "billing", instanceId: null, ...fields }, {}, client);
  const setEpoch = (leaderEpoch) => subject.roleChanged(catalog.partition(OFFSETS_TOPIC, 0), leaderEpoch);

  function replicate(error = "NONE") {
    while (writes.length > 0) {
      const { batch, done } = writes.shift();
      if (error === "NONE") log.batches.push(batch);
      done(error);
      if (writes.length === 0) for (const watcher of watchers.splice(0)) watcher(log.endOffset);
    }
  }

  setEpoch(0);
  pass(1);
  return { ...base, partitions, send, setEpoch, replicate };
}

describe("a classic group", () => {
  function classic() {
    const rig = coordinator();
    const { send, pass, replicate, partitions } = rig;
    const subscription = { topics: ["orders"], owned: [], generation: -1 };
    const timeouts = { sessionTimeoutUs: 10 * SECOND, rebalanceTimeoutUs: 20 * SECOND };
    const join = (memberId, { client, ...fields } = {}) =>
      send("JoinGroup", { memberId, subscription, ...timeouts, ...fields }, client);
    const joinAsNew = () => join(join("").memberId);
    const sync = ({ memberId, generation }) =>
      send("SyncGroup", { memberId, generation, assignment: new Map([[memberId, partitions]]) });
    return {
      ...rig,
      join,
      joinAsNew,
      sync,
      heartbeat: ({ memberId, generation }, instanceId = null) =>
        send("Heartbeat", { memberId, generation, instanceId }).error,
      commit: ({ memberId, generation }, offset) =>
        send("OffsetCommit", { memberId, generation, offsets: [{ tp: partitions[0], offset }] }),
      committed: () => send("OffsetFetch", { partitions }).offsets.map(({ offset }) => offset),
      /** Takes the group's first member through generation 1. */
      stable(member = joinAsNew()) {
        pass(3001);
        sync(member);
        replicate();
        return member;
      },
    };
  }

  test("gives a new member its id first, unless its request is too old for that (KIP-394)", () => {
    const { join, pass } = classic();
    expect(join("")).toMatchObject({
      error: "MEMBER_ID_REQUIRED",
      memberId: expect.stringMatching(/^client-/),
    });
    const old = join("", { client: "2.1" });
    pass(3001);
    expect(old).toMatchObject({ error: "NONE", generation: 1 });
  });

  test("extends the initial delay for a second member, and lists the members to the leader alone", () => {
    const { joinAsNew, pass } = classic();
    const [first, second] = [joinAsNew(), joinAsNew()];
    pass(5999);
    expect(first).toEqual({});
    pass(2);
    expect([first.members.length, second.members.length]).toEqual([2, 0]);
  });

  test("hands out an assignment only once it is replicated", () => {
    const { joinAsNew, sync, pass, replicate, partitions } = classic();
    const member = joinAsNew();
    pass(3001);
    const synced = sync(member);
    expect(synced).toEqual({});
    replicate();
    expect(synced).toEqual({ error: "NONE", partitions });
  });

  test("tells members of a rebalance by heartbeat, and then refuses commits of the old generation", () => {
    const { stable, joinAsNew, join, heartbeat, commit } = classic();
    const first = stable();
    const second = joinAsNew();
    expect(heartbeat(first)).toBe("REBALANCE_IN_PROGRESS");
    expect(second).toEqual({});
    join(first.memberId);
    expect(second).toMatchObject({ generation: 2 });
    expect(commit(first, 5)).toEqual({ error: "ILLEGAL_GENERATION" });
  });

  test("keeps a member while it sends heartbeats, and evicts it a session after the last", () => {
    const { stable, heartbeat, pass } = classic();
    const member = stable();
    const errors = [9_000, 9_000, 10_001].map((ms) => {
      pass(ms);
      return heartbeat(member);
    });
    expect(errors).toEqual(["NONE", "NONE", "UNKNOWN_MEMBER_ID"]);
  });

  test("lets a static member return without a rebalance, and fences its old process (KIP-345)", () => {
    const { stable, join, heartbeat, replicate } = classic();
    const old = stable(join("", { instanceId: "a" }));
    const returned = join("", { instanceId: "a" });
    replicate();
    expect([heartbeat(returned, "a"), heartbeat(old, "a")]).toEqual(["NONE", "FENCED_INSTANCE_ID"]);
  });

  test("does not store a commit that fails to replicate", () => {
    const { stable, commit, committed, replicate } = classic();
    const refused = commit(stable(), 5);
    replicate("NOT_ENOUGH_REPLICAS");
    expect(refused).toEqual({ error: "COORDINATOR_NOT_AVAILABLE" });
    expect(committed()).toEqual([]);
  });

  test("reads its members and offsets back from the log after a failover", () => {
    const { stable, commit, committed, heartbeat, replicate, setEpoch, pass } = classic();
    const member = stable();
    commit(member, 5);
    replicate();
    setEpoch(null);
    expect(heartbeat(member)).toBe("NOT_COORDINATOR");
    setEpoch(2);
    expect(commit(member, 6)).toEqual({ error: "COORDINATOR_LOAD_IN_PROGRESS" });
    pass(1);
    expect([heartbeat(member), committed()]).toEqual(["NONE", [5]]);
  });
});

describe("a KIP-848 group", () => {
  /** Member "a" has both partitions in epoch 1, and then "b" joins. */
  function twoMembers() {
    const rig = coordinator("4.0");
    function heartbeat(memberId, generation, owned) {
      const fields = { memberId, generation, owned, topics: ["orders"], rebalanceTimeoutUs: 20 * SECOND };
      const response = rig.send("ConsumerGroupHeartbeat", fields);
      rig.replicate();
      return response;
    }
    heartbeat("a", 0, []);
    heartbeat("b", 0, []);
    return { ...rig, heartbeat };
  }

  test("moves a partition only after its owner has given it up", () => {
    const { heartbeat, partitions } = twoMembers();
    const { partitions: kept, memberEpoch } = heartbeat("a", 1, partitions);
    expect([kept.length, memberEpoch]).toEqual([1, 1]);
    expect(heartbeat("b", 2, []).partitions).toEqual([]);
    expect(heartbeat("a", 1, kept).memberEpoch).toBe(2);
    expect(heartbeat("b", 2, []).partitions).toEqual(partitions.filter((tp) => tp !== kept[0]));
  });

  test("evicts a member that does not give a partition up within its rebalance timeout", () => {
    const { heartbeat, partitions, pass } = twoMembers();
    heartbeat("a", 1, partitions);
    pass(20_001);
    expect(heartbeat("a", 1, partitions).error).toBe("UNKNOWN_MEMBER_ID");
    expect(heartbeat("b", 2, []).partitions).toHaveLength(2);
  });

  test("fences a member that claims an epoch which it was never given", () => {
    expect(twoMembers().heartbeat("a", 2, []).error).toBe("FENCED_MEMBER_EPOCH");
  });
});

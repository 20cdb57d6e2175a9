import { expect, test } from "vitest";
import { Appends } from "../../sim/broker/replication/appends.ts";
import { fetchHandler } from "../../sim/broker/replication/fetch-session.ts";
import { SECOND } from "../../sim/kernel/time.ts";
import { replicaRig } from "./replica-rig.ts";
import { batchOf } from "./rig.ts";

const CONSUMER = -1;

/** Broker 0 leads in epoch 1, with min.insync.replicas=2. */
function leader({ isr = [0, 1, 2], release = "3.9" } = {}) {
  const rig = replicaRig({ release, config: { "min.insync.replicas": 2 } });
  const { tp, replicas, call } = rig;
  const appends = new Appends(replicas, null);
  const handleFetch = fetchHandler(replicas, new Set(), null);
  rig.tell({ leader: 0, leaderEpoch: 1, isr });
  return {
    ...rig,
    produce(count, { acks = -1, client = release, ...producer } = {}) {
      const request = {
        api: "Produce",
        acks,
        timeoutUs: 60 * SECOND,
        batches: [batchOf(tp, count, producer)],
      };
      const response = call((...args) => appends.produce(...args), request, {}, client);
      return () => response.results?.[0] ?? "waiting";
    },
    fetch(replicaId, fetchOffset, { leaderEpoch = -1, lastFetchedEpoch = -1, maxWaitUs = 0 } = {}) {
      const params = { replicaId, rack: null, maxWaitUs, minBytes: 1, maxBytes: 1e6, partitionMaxBytes: 1e6 };
      const partitions = [{ tp, fetchOffset, leaderEpoch, lastFetchedEpoch }];
      const response = call(handleFetch, { api: "Fetch", params, partitions, forgotten: [] });
      return () => response.partitions?.[0] ?? "waiting";
    },
  };
}

test("acknowledges a write once every member of the ISR has fetched past it", () => {
  const { produce, fetch } = leader();
  const write = produce(5);
  fetch(1, 5);
  fetch(2, 0);
  expect(write()).toBe("waiting");
  fetch(2, 5);
  expect(write()).toMatchObject({ error: "NONE", baseOffset: 0 });
});

test("shows a consumer nothing above the high watermark", () => {
  const { produce, fetch } = leader({ isr: [0, 1] });
  const read = fetch(CONSUMER, 0, { maxWaitUs: SECOND });
  produce(5, { acks: 1 });
  produce(3, { acks: 1 });
  expect(read()).toBe("waiting");
  fetch(1, 5);
  expect(read()).toMatchObject({ highWatermark: 5, batches: [{ baseOffset: 0, count: 5 }] });
});

test("waits for a lagging follower until the controller has confirmed its removal", () => {
  const { produce, fetch, pass, proposals } = leader();
  const write = produce(5);
  fetch(1, 5);
  pass(30_000);
  expect(proposals).toEqual([]);
  pass(15_001);
  expect(proposals).toMatchObject([{ isr: [0, 1] }]);
  expect(write()).toBe("waiting");
  proposals[0].accept();
  expect(write()).toMatchObject({ error: "NONE" });
});

test("waits for a joining follower from the moment that it is proposed", () => {
  const { produce, fetch, pass, proposals } = leader({ isr: [0, 1] });
  fetch(2, 0);
  expect(proposals).toMatchObject([{ isr: [0, 1, 2] }]);
  pass(31_000);
  const write = produce(5);
  fetch(1, 5);
  expect(write()).toBe("waiting");
  fetch(2, 5);
  expect(write()).toMatchObject({ error: "NONE" });
});

test("lets a follower join only when it has reached the start of the leader's epoch", () => {
  const { produce, fetch, tell, proposals } = leader({ isr: [0, 1] });
  produce(5, { acks: 1 });
  tell({ leader: 0, leaderEpoch: 2, isr: [0, 1] });
  fetch(2, 0);
  expect(proposals).toEqual([]);
  fetch(2, 5);
  expect(proposals).toMatchObject([{ isr: [0, 1, 2] }]);
});

test("refuses acks=all below min.insync.replicas, and still takes acks=1", () => {
  const { produce } = leader({ isr: [0] });
  expect(produce(5)()).toMatchObject({ error: "NOT_ENOUGH_REPLICAS" });
  expect(produce(5, { acks: 1 })()).toMatchObject({ error: "NONE", baseOffset: 0 });
});

test.each([
  ["3.6", 5],
  ["3.7", 0],
])("below min.insync.replicas on %s, the high watermark reaches %i", (release, highWatermark) => {
  const { produce, log } = leader({ isr: [0], release });
  produce(5, { acks: 1 });
  expect(log().highWatermark).toBe(highWatermark);
});

test("fails its waiting writes when it is deposed, and names the new leader to a client that can read it", () => {
  const { produce, tell, pass } = leader();
  const [recent, old] = [produce(5), produce(5, { client: "3.6" })];
  tell({ leader: 1, leaderEpoch: 2 });
  pass(50);
  expect(recent()).toMatchObject({ error: "NOT_LEADER_OR_FOLLOWER", currentLeader: { leader: 1 } });
  expect(old()).toMatchObject({ error: "NOT_LEADER_OR_FOLLOWER", currentLeader: null });
});

test("ignores a state that is older than its own", () => {
  const { produce, tell } = leader();
  tell({ leader: 1, leaderEpoch: 0 });
  expect(produce(5, { acks: 1 })()).toMatchObject({ error: "NONE" });
});

test("does not count a fetch from another leader epoch", () => {
  const { produce, fetch } = leader({ isr: [0, 1] });
  const write = produce(5);
  expect(fetch(1, 5, { leaderEpoch: 0 })()).toMatchObject({ error: "FENCED_LEADER_EPOCH" });
  expect(fetch(1, 5, { leaderEpoch: 2 })()).toMatchObject({ error: "UNKNOWN_LEADER_EPOCH" });
  expect(write()).toBe("waiting");
});

test("tells a follower where its log diverges, and does not count that fetch", () => {
  const { produce, fetch, tell } = leader({ isr: [0, 1] });
  produce(5, { acks: 1 });
  tell({ leader: 0, leaderEpoch: 3, isr: [0, 1] });
  const write = produce(3);
  expect(fetch(1, 8, { lastFetchedEpoch: 2 })()).toMatchObject({
    divergingEpoch: { epoch: 1, endOffset: 5 },
  });
  expect(write()).toBe("waiting");
});

test("answers an idempotent producer's retry with the first copy's offset", () => {
  const { produce, log } = leader();
  const send = (sequence) => produce(5, { acks: 1, producerId: 7, sequence })();
  expect([0, 5, 0].map(send)).toMatchObject([{ baseOffset: 0 }, { baseOffset: 5 }, { baseOffset: 0 }]);
  expect(send(15)).toMatchObject({ error: "OUT_OF_ORDER_SEQUENCE_NUMBER" });
  expect(log().endOffset).toBe(10);
});

test("replicas share an empty log until each gets a record, and nothing can write to that log", () => {
  const { replicas, tp, produce, log } = leader();
  const idle = { ...tp, partition: 1, id: tp.id + 1 };
  const shared = replicas.logs.logOf(idle);
  expect(log()).toBe(shared);
  produce(3);
  expect([log().endOffset, shared.endOffset]).toEqual([3, 0]);
  expect(() => shared.restartAt(5)).toThrow("shared empty log");
});

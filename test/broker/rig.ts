// One broker's parts with no cluster around them. A test plays every other node, one message at a time.

import { MS, SECOND } from "../../sim/kernel/time.ts";
import { ClusterImage } from "../../sim/protocol/cluster-image.ts";
import { RequestHeaders } from "../../sim/protocol/messages/header.ts";
import { RecordBatch } from "../../sim/protocol/records.ts";
import { defaultsOf } from "../../sim/protocol/settings/index.ts";
import { Catalog } from "../../sim/protocol/topic-partition.ts";
import { rulesOf } from "../../sim/protocol/versions/index.ts";
import { machines } from "../../sim/world/machines.ts";
import { Process } from "../../sim/world/process.ts";
import { World } from "../../sim/world/world.ts";

const ignoreAll = new Proxy({}, { get: () => () => {} });

/** The state of broker 0. Brokers 1 and 2 are processes that run nothing until a test gives them a server. */
export function rig({ release = "3.9", config = {} } = {}) {
  const world = new World({
    seed: 1,
    network: { latencyUs: 100, jitterUs: 0, loss: 0, bytesPerSecond: 1e9 },
    crossRackLatencyUs: 0,
    machine: machines.server,
    disk: {
      latencyUs: MS,
      bytesPerSecond: 5e8,
      writebackUs: 30 * SECOND,
      cacheBytes: 1e9,
      capacityBytes: 1e12,
    },
  });
  const catalog = new Catalog("");
  const processes = [0, 1, 2].map((id) => {
    const host = world.addHost(catalog.broker(id), null);
    host.process = new Process(host, 0);
    return host.process;
  });
  const events = [];
  const probe = {
    event: (fact) => events.push(fact),
    state() {},
    expose() {},
    records: ignoreAll,
    groups: ignoreAll,
  };
  const broker = {
    id: 0,
    rack: null,
    context: { process: processes[0], probe, catalog, rules: rulesOf(release) },
    config: { ...defaultsOf("broker", release), ...config },
    metadata: ClusterImage.EMPTY,
  };
  return {
    world,
    broker,
    processes,
    events,
    tp: catalog.partition("orders", 0),
    pass: (ms) => world.clock.runUntil(world.clock.now + ms * MS),

    /** Hands a request to a handler. The result is empty until the response comes, and is then a copy of it. */
    call(handler, request, connection = {}, clientRelease = release) {
      const response = {};
      const header = new RequestHeaders("client", rulesOf(clientRelease)).of(request.api);
      const respond = (body) => Object.assign(response, body);
      const recordBytes = { produce: 0, replicate: 0, consume: 0 };
      handler(request, Object.assign(connection, { address: "client", header, recordBytes, respond }));
      return response;
    },
  };
}

/** A batch as a producer sends it, of 100 bytes for each record. */
export function batchOf(tp, count, { producerId = -1, sequence = 0 } = {}) {
  return new RecordBatch(tp, null, null, 0, count, 100 * count, 0, 0, producerId, 0, sequence, -1, -1);
}

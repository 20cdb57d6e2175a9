import { describe, expect, test } from "vitest";
import { CachedFile } from "../../sim/world/cached-file.ts";
import { machines } from "../../sim/world/machines.ts";
import { Supervisor } from "../../sim/world/supervisor.ts";
import { ThreadPool } from "../../sim/world/thread-pool.ts";
import { World } from "../../sim/world/world.ts";

const SECOND = 1e6;

/** A client connected to a server over a 1 ms, 1 MB/s link. `log` says what each end saw, and when. */
function connected(network = {}, buffers = undefined) {
  const world = new World({
    seed: 1,
    network: { latencyUs: 1000, jitterUs: 0, loss: 0, bytesPerSecond: 1e6, ...network },
    crossRackLatencyUs: 0,
    machine: machines.server,
    disk: { latencyUs: 1000, bytesPerSecond: 1e6, writebackUs: 30 * SECOND, cacheBytes: 5e6 },
  });
  const log = [];
  const handler = (end) => ({
    received: (message) => log.push([end, message, Math.round(world.clock.now / 1000)]),
    closed: () => log.push([end, "closed", Math.round(world.clock.now / 1000)]),
  });
  const node = (name, launch = () => {}) => {
    const supervisor = new Supervisor(world.addHost(name, null), {
      startupUs: SECOND,
      launch: (process) => launch(process) ?? { shutDown: () => process.exit("stopped") },
      changed() {},
    });
    supervisor.boot(true);
    return supervisor;
  };
  const server = node("server", (process) => process.listen(80, () => handler("server")));
  const client = node("client");
  const connect = (from = client) =>
    from.host.process.connect({ host: "server", port: 80 }, handler("client"), buffers);
  const socket = connect();
  const until = (seconds) => world.clock.runUntil(seconds * SECOND);
  until(1);
  const cut = { openers: new Set([client.host]), acceptors: new Set([server.host]) };
  return { world, server, client, socket, log, until, cut, node, connect };
}

describe("a connection", () => {
  test("keeps its order under jitter and loss", () => {
    const { socket, log, until } = connected({ jitterUs: 5000, loss: 0.05 });
    const messages = Array.from({ length: 200 }, (_, index) => index);
    for (const message of messages) socket.send(message, 10);
    until(60);
    expect(log.map(([, message]) => message)).toEqual(messages);
    expect(log.at(-1)[2]).toBeGreaterThan(1200);
  });

  test("pays for latency, and for bandwidth with 6% of headers", () => {
    const { socket, log, until } = connected();
    socket.send("large", 500_000);
    until(2);
    expect(log).toEqual([["server", "large", 1532]]);
  });

  test("carries one socket buffer for each round trip", () => {
    const { socket, log, until } = connected(
      { latencyUs: 50_000, bytesPerSecond: 1e12 },
      { sendBytes: 100_000, receiveBytes: 100_000 },
    );
    socket.send("ten buffers", 1_000_000);
    until(3);
    expect(log).toEqual([["server", "ten buffers", 2012]]);
  });

  test("shares a slow receiver, so a small message does not wait out a large one", () => {
    const { server, socket, log, until, connect } = connected({ bytesPerSecond: 1e9 });
    server.host.override({ network: { bytesPerSecond: 1e5 }, disk: {} });
    const second = connect();
    until(2);
    socket.send("large", 1e6);
    until(3);
    second.send("ping", 10);
    until(20);
    expect(log.map(([, message, ms]) => [message, Math.round(ms / 1000)])).toEqual([
      ["ping", 3],
      ["large", 13],
    ]);
  });

  test("speeds up in mid-message when its host does", () => {
    const { server, socket, log, until } = connected();
    const restore = server.host.override({ network: { bytesPerSecond: 1e3 }, disk: {} });
    socket.send("large", 100_000);
    until(51);
    restore();
    until(60);
    expect(log[0][2]).toBeCloseTo(51_057, -1);
  });

  test("is silent while cut, and delivers at TCP's next retransmission once healed", () => {
    const { world, socket, log, until, cut } = connected();
    world.network.addCut(cut);
    socket.send("waiting", 10);
    until(9);
    world.network.removeCut(cut);
    until(30);
    expect(log).toEqual([["server", "waiting", expect.closeTo(14_300, -3)]]);
  });

  test("is reset at once by a closed end that still has something to retransmit", () => {
    const { world, server, socket, log, until, cut } = connected();
    const [serverEnd] = server.host.sockets;
    world.network.addCut(cut);
    serverEnd.send("lost", 10);
    serverEnd.close();
    until(9);
    world.network.removeCut(cut);
    socket.send("next", 10);
    until(30);
    expect(log).toEqual([["client", "closed", 9002]]);
  });

  test("closes once the kernel has torn down the other process", () => {
    const { server, log, until } = connected();
    server.kill();
    until(2);
    expect(log).toEqual([["client", "closed", 1021]]);
  });

  test("says nothing of a power cut until the host is back to refuse it", () => {
    const { server, socket, log, until } = connected();
    server.powerOff();
    socket.send("unheard", 10);
    until(10);
    expect(log).toEqual([]);
    server.start();
    until(20);
    expect(log).toEqual([["client", "closed", expect.closeTo(14_300, -3)]]);
  });

  test.each([
    ["is retransmitted, and refused after waits that count the delayed acknowledgements", 0.02, [16_600]],
    ["has been acknowledged, and so goes unnoticed", 0.1, []],
  ])("of a busy poller, a request that a power cut catches %s", (_, waitedS, closedAtMs) => {
    const { server, socket, log, until } = connected();
    const [serverEnd] = server.host.sockets;
    for (let poll = 0; poll < 30; poll++) {
      socket.send("fetch", 10);
      until(1.03 + poll * 0.03);
      serverEnd.send("records", 10);
    }
    socket.send("fetch", 10);
    until(1.9 + waitedS);
    server.powerOff();
    until(10);
    server.start();
    until(40);
    expect(log.filter(([, message]) => message === "closed").map(([, , atMs]) => atMs)).toEqual(
      closedAtMs.map((atMs) => expect.closeTo(atMs, -3)),
    );
  });

  test.each([
    ["its retransmission", false, 14_000],
    ["its response", true, 9100],
  ])("a request that a cut catches unacknowledged holds up a later one until %s", (_, responds, atMs) => {
    const { world, server, socket, log, until, cut } = connected();
    const [serverEnd] = server.host.sockets;
    socket.send("first", 10);
    until(1.01);
    serverEnd.send("records", 10);
    socket.send("fetch", 10);
    until(1.02);
    world.network.addCut(cut);
    until(8.9);
    socket.send("later", 10);
    if (responds) serverEnd.send("records", 10);
    until(9);
    world.network.removeCut(cut);
    until(20);
    const heard = log.filter(([name]) => name === "server");
    expect(heard.map(([, message]) => message)).toEqual(["first", "fetch", "later"]);
    expect(heard[2][2]).toBeCloseTo(atMs, -3);
  });
});

describe("a process", () => {
  test("gets its messages and timers late when paused, and pauses stack", () => {
    const { server, socket, log, until } = connected();
    server.host.process.after(SECOND, () => log.push(["server", "timer", server.host.process.now / 1000]));
    const resumes = [server.pause(), server.pause()];
    socket.send("hello", 10);
    until(3);
    resumes[0]();
    until(5);
    resumes[1]();
    until(6);
    expect(log).toEqual([
      ["server", "hello", 5000],
      ["server", "timer", 5000],
    ]);
  });

  test("loses its timers when killed, and is restarted only if it ended by itself", () => {
    const { server, client, log, until } = connected();
    server.host.process.after(SECOND, () => log.push("timer"));
    server.kill();
    client.host.process.exit("crashed");
    until(10);
    expect(log).toEqual([]);
    expect([server.state, client.state]).toEqual(["killed", "running"]);
  });

  test("queues jobs once all its threads are busy", () => {
    const { server, until } = connected();
    const { process } = server.host;
    const started = [];
    const pool = new ThreadPool(process, 2, () => {
      started.push(process.now / SECOND);
      pool.holdUntil(process.now + SECOND);
    });
    for (let job = 0; job < 5; job++) pool.submit(job);
    until(10);
    expect(started).toEqual([1, 1, 2, 2, 3]);
  });
});

describe("a disk", () => {
  test("keeps through a power cut only what is old enough or synced", () => {
    const { server, until } = connected();
    const file = new CachedFile(server.host.disk);
    file.append(10, 1);
    until(20);
    file.append(10, 2);
    until(40);
    expect(file.durableEnd()).toBe(1);
    file.sync();
    expect(file.durableEnd()).toBe(1);
    until(40.002);
    expect(file.durableEnd()).toBe(2);
  });

  test("holds a writer back only when the device has fallen far behind", () => {
    const { disk } = connected().server.host;
    expect(disk.write(900_000)).toBeLessThan(SECOND);
    expect(disk.write(2_100_000)).toBe(3 * SECOND);
  });
});

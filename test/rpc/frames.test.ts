import { expect, test } from "vitest";
import { MS } from "../../sim/kernel/time.ts";
import { RequestHeaders } from "../../sim/protocol/messages/header.ts";
import { rulesOf } from "../../sim/protocol/versions/index.ts";
import { Backoff } from "../../sim/rpc/backoff.ts";
import { Channel } from "../../sim/rpc/channel.ts";
import { controllerChannelOptions } from "../../sim/rpc/controller-options.ts";
import { SocketServer } from "../../sim/rpc/socket-server.ts";
import { rig } from "../broker/rig.ts";

/** The server throttles its first response by 500 ms. The client's requests time out after 100 ms. */
function throttled(release = "4.1") {
  const { broker, processes, world, pass } = rig();
  const nowMs = () => Math.floor(world.clock.now / MS);
  const [sentMs, handledMs, answers] = [[], [], []];
  const server = new SocketServer(processes[1], broker.config);
  server.serve({
    Metadata(_, caller) {
      if (handledMs.push(nowMs()) === 1) caller.throttle(500 * MS);
      caller.respond("answer");
    },
  });
  server.listen();
  world.network.tap = {
    sent({ fromOpener }) {
      if (fromOpener) sentMs.push(nowMs());
      return null;
    },
  };
  const options = {
    ...controllerChannelOptions(processes[0], broker.config, ""),
    requestTimeoutUs: 100 * MS,
    throttling: rulesOf(release),
  };
  const channel = new Channel(processes[0], "broker-1", options);
  const send = (api = "Metadata") => channel.send({ api }, (response) => answers.push(response));
  return { send, pass, sentMs, handledMs, answers };
}

test("a client sends nothing during a throttle time, and does not time out for it", () => {
  const { send, pass, sentMs, answers } = throttled();
  send();
  pass(10);
  send();
  pass(1000);
  expect(sentMs).toEqual([0, 500]);
  expect(answers).toEqual(["answer", "answer"]);
});

test("a server reads nothing during a throttle time, though a request is already there", () => {
  const { send, pass, handledMs, answers } = throttled();
  send();
  send();
  pass(1000);
  expect(handledMs).toEqual([0, 500]);
  expect(answers).toEqual(["answer", "answer"]);
});

test("a client before 3.8 times out a request that was in flight when the throttle began", () => {
  const { send, pass, answers } = throttled("3.7");
  send();
  send();
  pass(1000);
  expect(answers).toEqual(["answer", null]);
});

test.each([
  [undefined, 1000],
  [1000 * MS, 120],
])(
  "with a lapse of %s, a refusal after a long rest is followed by a wait of about %i ms",
  (backoffLapseUs, ms) => {
    const { broker, processes, world, pass } = rig();
    const channel = new Channel(processes[0], "broker-1", {
      ...controllerChannelOptions(processes[0], broker.config, ""),
      reconnectBackoff: new Backoff(100, 1000),
      backoffLapseUs,
    });
    for (const restMs of [1100, 1100, 1100, 1100, 5000, 1]) {
      channel.connect();
      pass(restMs);
    }
    const waitMs = (channel.reconnectAtUs - world.clock.now) / MS;
    expect(waitMs / ms).toBeGreaterThan(0.6);
    expect(waitMs / ms).toBeLessThan(1.01);
  },
);

test("a server closes the connection on an API of another role", () => {
  const { send, pass, answers } = throttled();
  send("Vote");
  pass(10);
  expect(answers).toEqual([null]);
});

test.each([
  ["0.8", 0],
  ["2.1", 9],
  ["3.6", 12],
  ["3.7", 16],
])("a sender on %s fetches with version %i", (release, apiVersion) => {
  expect(new RequestHeaders("app", rulesOf(release)).of("Fetch")).toEqual({ clientId: "app", apiVersion });
});

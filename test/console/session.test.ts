import { describe, expect, test } from "vitest";
import {
  commandFor,
  emptyCluster,
  newTerminal,
  withAction,
  withoutActionsFrom,
} from "../../sim/console/index.ts";
import { applySettings, simulate } from "../../sim/index.ts";
import { open } from "./terminal.ts";

const READ = "kafka-console-consumer @ --topic t --from-beginning";

describe.each([false, true])("a pasted quickstart (as a script: %s)", (isScript) => {
  test.each([
    ["$ ", ">", "--bootstrap-server localhost:9092", "--bootstrap-server localhost:9092"],
    ["> ", "", "--zookeeper localhost:2181", "--broker-list localhost:9092"],
  ])("works with the prompt %j", (prompt, recordPrompt, server, brokers) => {
    const terminal = open();
    const pasted = [
      `\uFEFF${prompt}bin/kafka-topics.sh --create ${server} \\`,
      "    --replication-factor 1 --partitions 1 --topic events",
      `${prompt}bin/kafka-topics.sh --list ${server}`,
      "events",
      `${prompt}bin/kafka-console-producer.sh ${brokers} --topic events`,
      `${recordPrompt}first one`,
      `${recordPrompt}second one`,
      "",
      `${prompt}bin/kafka-console-consumer.sh ${server} --topic events --from-beginning`,
      "first one",
      "second one",
    ];
    const { out, status, isBusy } = terminal.type(pasted.join("\r\n"), isScript);
    expect({ out, status, isBusy }).toEqual({
      out: ["Created topic events.", "events", "first one", "second one"],
      status: 0,
      isBusy: true,
    });
    expect(terminal.enter({ key: "ctrl-c" }).err).toBe("Processed a total of 2 messages");
    expect(simulate(terminal.state.scenario)).toMatchObject({
      status: "pass",
      records: { acked: 2, lost: 0 },
    });
  });
});

test("a script's mistyped command is refused, also while a consumer runs", () => {
  const terminal = open();
  const script = ["kafka-topics @ --create --topic t", READ, "# Now the fault.", "brokr kill 0"].join("\n");
  expect(terminal.type(script, true)).toMatchObject({ status: 2 });
});

test("the prompt follows the program, and the keys end what they end in a terminal", () => {
  const terminal = open();
  const prompts = [
    terminal.type("kafka-console-producer @ \\"),
    terminal.type("--topic t"),
    terminal.type("one"),
    terminal.enter({ key: "ctrl-d" }),
    terminal.type(READ),
    terminal.enter({ key: "ctrl-d" }),
    terminal.enter({ key: "ctrl-c" }),
    terminal.type("echo 'open"),
    terminal.enter({ key: "ctrl-c" }),
  ].map(({ prompt }) => prompt);
  expect(prompts).toEqual(["> ", ">", ">", "$ ", "", "", "$ ", "> ", "$ "]);
});

test.each([
  [`echo a\\ b "c  d" 'e"f' # g`, ['a b c  d e"f']],
  [`A="x  y"; echo $A "$A" '$A' \${A}z`, ["x y x  y $A x  yz"]],
  ["echo “a b” ‘c d’ –list it’s", ["a b c d --list it’s"]],
  ["cat <<END | sort\nb\na\nEND", ["a", "b"]],
  ["cat <<< $'a\\tb'", ["a\tb"]],
  ["seq 20 | grep 1 | tail -n 2", ["18", "19"]],
  ["echo a > f; echo b >> f; wc -l < f", ["2"]],
  ["nothing && echo no || echo yes", ["yes"]],
  ["echo orders | grep -q order && echo found", ["found"]],
  ["echo orders | grep -w order || echo orders-2 | grep -x orders || echo neither", ["neither"]],
  [".\\bin\\windows\\kafka-topics.bat --version", ["4.1"]],
  ["me@host:~/kafka$ docker exec -it kafka /opt/kafka/bin/kafka-topics.sh --version", ["4.1"]],
])("the shell reads %j", (line, out) => expect(open().type(line).out).toEqual(out));

test("only Kafka's tools decide a script's exit status, wherever they stand in a pipe", () => {
  const statusOf = (line) => open().type(line, true).status;
  expect(statusOf("kafka-topics @ --list | grep t || kafka-topics @ --create --topic t")).toBe(0);
  expect(statusOf("kafka-topics @ --describe --topic t | head")).toBe(1);
});

test.each([
  "docker exec -it kafka /opt/kafka/bin/kafka-topics.sh @",
  "kubectl exec kafka-0 -- \\\n  bin/kafka-topics.sh @",
  "kafka-topics $SERVER",
])("%j ends a producer or a consumer, and runs", (tool) => {
  const script = [
    "SERVER='--bootstrap-server k:9092'",
    "kafka-console-producer @ --topic t",
    "docker is a word",
    `${tool} --create --topic u`,
    READ,
    `${tool} --create --topic v`,
  ];
  expect(open().type(script.join("\n"), true).out).toEqual([
    "Created topic u.",
    "docker is a word",
    "Created topic v.",
  ]);
});

test("a second static member with one instance id fences the first, which stays down", () => {
  const terminal = open();
  const member = (id) =>
    `kafka-console-consumer @ --topic t --group g --consumer-property group.instance.id=a --consumer-property client.id=${id} &`;
  const { err } = terminal.type(`kafka-topics @ --create --topic t; ${member("x")} ${member("y")} sleep 30`);
  expect(err).toContain("org.apache.kafka.common.errors.FencedInstanceIdException: The broker rejected");
  const describe = (flag) =>
    terminal.type(`kafka-consumer-groups @ --describe --group g ${flag}`).out.slice(2);
  expect(describe("--members")).toEqual([expect.stringMatching(/^g +a-\w+ +a +\/g-1 +y +1/)]);
  expect(describe("--offsets")).toEqual([expect.stringMatching(/ a-\w+ +\/g-1 +y$/)]);
  expect(simulate(terminal.state.scenario).events["process-exited"]).toBe(1);
});

test.each(["classic", "consumer"])(
  "a static member that is run again causes no rebalance (%s)",
  (protocol) => {
    const terminal = open();
    const read = `${READ} --group g --consumer-property group.instance.id=a --consumer-property group.protocol=${protocol}`;
    const send = (value) => `echo ${value} | kafka-console-producer @ --topic t`;
    expect(terminal.type(`${send(1)}; ${read}; ${send(2)}; ${read} &`).out).toEqual(["1", "2"]);
    expect(terminal.type("sleep 1m; kafka-consumer-groups @ --describe --group g").out.at(-1)).toContain(
      "/g-1",
    );
    expect(simulate(terminal.state.scenario).groups.g).toMatchObject({ rebalances: 1, processed: 2 });
  },
);

test("a member under KIP-848 is listed with its client id", () => {
  const { out } = open().type(
    `kafka-topics @ --create --topic t; ${READ} --group g --consumer-property group.protocol=consumer & kafka-consumer-groups @ --describe --group g`,
  );
  expect(out.at(-1)).toMatch(/ console-consumer$/);
});

test("a consumer with nowhere to begin ends with Kafka's exception", () => {
  const { err } = open().type(
    "kafka-console-consumer @ --topic t --group g --consumer-property auto.offset.reset=none",
  );
  expect(err).toContain(
    "NoOffsetForPartitionException: Undefined offset with no reset policy for partitions: [t-0]",
  );
});

test("two members share a group's partitions, and the one that stays takes them all", () => {
  const terminal = open();
  const member = "kafka-console-consumer @ --topic t --group g &";
  const owners = () =>
    terminal
      .type("kafka-consumer-groups @ --describe --group g")
      .out.slice(2)
      .map((row) => /\/(g-\d)/.exec(row)[1])
      .sort();
  terminal.type(`kafka-topics @ --create --topic t --partitions 2; ${member} ${member}`);
  expect(owners()).toEqual(["g-0", "g-1"]);
  expect(terminal.type("echo hello | kafka-console-producer @ --topic t").out).toEqual(["hello"]);
  terminal.type("kill -9 %1; sleep 30");
  expect(owners()).toEqual(["g-0", "g-1"]);
  terminal.type("sleep 20");
  expect(owners()).toEqual(["g-1", "g-1"]);
});

test.each([1, 2, 3])("a topic that was just created takes a burst without an error, on seed %i", (seed) => {
  const { err } = open({ ...emptyCluster, seed }).type(
    "kafka-topics @ --create --topic t; seq 1000 | kafka-console-producer @ --topic t",
  );
  expect(err).toBe("");
});

test("offsets that were exported can be put back, and a time finds its record", () => {
  const terminal = open();
  const reset = "kafka-consumer-groups @ --reset-offsets --group g";
  terminal.type(
    "echo early | kafka-console-producer @ --topic t; sleep 1m; echo late | kafka-console-producer @ --topic t",
  );
  terminal.type(
    `${reset} --topic t --to-datetime 2025-01-01T02:00:30.000+02:00 --dry-run --export > plan.csv`,
  );
  expect(terminal.type(`${reset} --from-file plan.csv --execute`).out.at(-1)).toMatch(/^g +t +0 +1$/);
  expect(terminal.type(`${READ} --group g`).out).toEqual(["late"]);
});

test("a record cannot drive the terminal, and a password is not saved", () => {
  const terminal = open();
  terminal.type(
    "echo 'a\u001b[2Jb\u202e' | kafka-console-producer @ --topic t --producer-property ssl.key.password=hunter2",
  );
  terminal.type("kafka-configs @ --alter --broker 1 --add-config ssl.key.password=hunter2");
  expect(terminal.type(READ).out).toEqual(["a\\u001b[2Jb\\u202e"]);
  expect(terminal.type("kafka-configs @ --describe --broker 1").out[1]).toContain(
    "ssl.key.password=null sensitive=true",
  );
  expect(JSON.stringify(terminal.state.scenario)).not.toContain("hunter2");
});

test.each([
  ["kafka-console-producer @ --topic t --line-reader my.Reader", "--line-reader is not simulated"],
  ["kafka-console-producer @ --topic t --property parse.headers=true", "Headers are not simulated"],
  [
    `${READ} --value-deserializer org.apache.kafka.common.serialization.LongDeserializer`,
    "StringDeserializer",
  ],
  ["kafka-console-consumer @ --topic __consumer_offsets", "not simulated"],
  ["kafka-configs @ --describe --entity-type users", "users is not simulated"],
  ["kafka-acls @ --list", "kafka-acls is not simulated"],
  ["kafka-topics @ --list --topic '(a+)+b'", "very long to match"],
  ["kafka-topics @ --create --topic t --partitions 2000000", "Too many partitions"],
  [`${READ} --consumer.config missing.properties`, "no file missing.properties"],
  ["for t in a b; do\n  kafka-topics @ --create --topic t$t\ndone", 'no "for" here'],
  ["while sleep 1; do echo a; done | kafka-console-producer @ --topic t", 'no "while" here'],
  ["broker kill 7", "broker-7"],
  ["constructor", "command not found"],
])("%s is refused, and changes nothing", (line, message) => {
  const { status, err, scenario } = open().type(line);
  expect([status, scenario]).toEqual([2, emptyCluster]);
  expect(err).toContain(message);
});

test("a setting that has no effect says so", () => {
  const { err, status } = open().type(
    `${READ} --consumer-property check.crcs=false --property print.keys=true`,
  );
  expect(status).toBe(0);
  expect(err).toMatch(/print.keys is no property.*\n.*check.crcs is not simulated/);
});

test("--set reaches every consumer of a saved session", () => {
  const terminal = open();
  terminal.type("echo one | kafka-console-producer @ --topic t");
  const { scenario } = terminal.type(
    `${READ} --group g --max-messages 0; ${READ} --group g --consumer-property max.poll.records=9`,
  );
  const processed = (...set) => simulate(applySettings(scenario, set)).groups.g.processed;
  expect([processed(), processed("auto.offset.reset=latest")]).toEqual([1, 0]);
});

test("a tool times out when no broker is up", () => {
  const { out, status } = open().type("broker kill 0; broker kill 1; broker kill 2; kafka-topics @ --list");
  expect([out.at(-1), status]).toEqual([
    expect.stringContaining("Timed out waiting for a node assignment"),
    1,
  ]);
});

test("after a rewind the console sees the cluster as it was, and a fork drops what came later", () => {
  const terminal = open();
  const { atMs } = terminal.type("kafka-topics @ --create --topic first");
  const { scenario } = terminal.type(`sleep 1; ${READ} &`);
  terminal.state = structuredClone({ ...terminal.state, atMs });
  expect(terminal.type("kafka-topics @ --list; jobs").out).toEqual(["first"]);
  expect(withoutActionsFrom(scenario, atMs)).toMatchObject({ groups: [], timeline: [{ topic: "first" }] });
});

test("a longer run keeps its random faults where they were", () => {
  const scenario = { ...emptyCluster, duration: "7s", chaos: { count: 5 } };
  const faults = (given) => open(given).session.run.plan.timeline.filter(({ entry }) => entry === null);
  expect(faults(withAction(scenario, 60_000, { do: "add-producer", name: "p", topic: "t" }))).toEqual(
    faults(scenario),
  );
});

test.each([
  { do: "create-topic", topic: "u", partitions: 2, replicationFactor: 3, config: { "retention.ms": "5" } },
  { do: "add-partitions", topic: "t", total: 4 },
  { do: "delete-topic", topic: "t" },
  { do: "set-config", topic: "t", config: { "cleanup.policy": "compact,delete" } },
  { do: "set-config", target: "broker-1", config: { "log.retention.ms": "9" } },
  {
    do: "produce",
    producer: "p",
    records: [{ key: "a:b", value: "it's $x" }, { key: "c", value: null }, { value: "-n" }],
  },
  { do: "add-consumer", group: "g", topics: ["t"], assign: { partition: 0, from: 3 }, maxMessages: 9 },
  { do: "reset-offsets", group: "g", partitions: ["t-0"], to: 0 },
  { do: "kill", target: "broker-1", for: "5000ms" },
])("the command for $do does that", (action) => {
  const scenario = { ...emptyCluster, topics: [{ name: "t" }], producers: [{ name: "p", topic: "t" }] };
  // The console names its own clients.
  const { producer, group, ...expected } = action;
  const reply = open().session.enter(
    { scenario, atMs: 0, terminal: newTerminal },
    { line: commandFor(action, scenario) },
  );
  expect(reply.scenario.timeline).toContainEqual(expect.objectContaining(expected));
});

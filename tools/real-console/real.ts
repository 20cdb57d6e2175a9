// Plays the script on three real brokers, in a network namespace of their own. It takes three JVMs: one for the
// brokers, one for the tools, and one for a consumer in the background.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Installation } from "../real-kafka/harness/installation.ts";
import { Subprocess } from "../real-kafka/harness/subprocess.ts";
import { here, type Printed } from "./script.ts";

const TOOLS = "org.apache.kafka.tools";
const MAIN_CLASSES: Record<string, string> = {
  "kafka-topics.sh": `${TOOLS}.TopicCommand`,
  "kafka-console-producer.sh": `${TOOLS}.ConsoleProducer`,
  "kafka-console-consumer.sh": `${TOOLS}.consumer.ConsoleConsumer`,
  "kafka-consumer-groups.sh": `${TOOLS}.consumer.group.ConsumerGroupCommand`,
  "kafka-configs.sh": "kafka.admin.ConfigCommand",
};
const BROKERS = [0, 1, 2];
/** A real JVM takes longer than this to start, and meanwhile the last command's change reaches every broker. */
const SETTLE_MS = 250;

export async function playOnKafka(version: string, commands: readonly string[]): Promise<Printed[]> {
  const directory = mkdtempSync(join(tmpdir(), "highwater-console-"));
  const namespace = `highwater-console-${process.pid}`;
  execFileSync("ip", ["netns", "add", namespace]);
  process.on("SIGTERM", () => process.exit(1)).on("SIGINT", () => process.exit(1));
  process.on("exit", () => {
    execFileSync("ip", ["netns", "delete", namespace]);
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  });
  execFileSync("ip", ["-n", namespace, "link", "set", "lo", "up"]);
  const java = new Installation(version, "kraft", { logRequests: false, stockJvm: false })
    .command("driver", "console")
    .slice(0, -1)
    .map((word) => word.replace(/^(-Dlog4j.configuration=file:).*/, `$1${here("log4j.properties")}`))
    .filter((word) => !word.startsWith("-XX:DumpLoadedClassList"));
  const [servers, foreground, background] = ["brokers", "tools", "tools"].map(
    (role, index) =>
      new Subprocess(namespace, [...java, here("Tools.java"), role], join(directory, `${index}.log`)),
  );
  const files = BROKERS.map((id) => join(directory, `${id}.properties`));
  for (const [id, file] of files.entries()) {
    writeFileSync(file, settingsOf(id, directory));
    const words = ["format", "-t", "aGlnaHdhdGVyLWxpdmUtMQ", "-c", file];
    await foreground.ask({ do: "launch", main: "kafka.tools.StorageTool", words, input: "" });
    await foreground.ask({ do: "finish" });
  }
  await servers.ask({ do: "start-brokers", words: files });

  const finish = async (jvm: Subprocess, command: string): Promise<Printed> => {
    const { out, err, status } = await jvm.ask<{ out: string; err: string; status: number }>({
      do: "finish",
    });
    const linesOf = (text: string) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));
    return { command, out: linesOf(out), err: linesOf(err), status };
  };
  const printed: Printed[] = [];
  for (const command of commands) {
    const [word, second, third] = command.split(" ");
    if (word === "sleep") await sleep(Number(second) * 1000);
    else if (word === "broker") await servers.ask({ do: `${second}-brokers`, words: [files[Number(third)]] });
    else if (word === "kill") {
      await background.ask({ do: "interrupt" });
      printed.push({ ...(await finish(background, command)), status: 0 });
    } else if (command.endsWith("&"))
      await background.ask({ do: "launch", ...asBashReadsIt(command.slice(0, -1)) });
    else {
      await foreground.ask({ do: "launch", ...asBashReadsIt(command) });
      printed.push(await finish(foreground, command));
      if (printed.at(-1)?.status === 0 && /--create|--alter|--delete|--execute/.test(command))
        await sleep(SETTLE_MS);
    }
  }
  for (const jvm of [servers, foreground, background]) jvm.signal("SIGKILL");
  return printed;
}

/** Bash itself splits the line and runs `echo` and `printf`, so the console's own reading of them is compared too. */
function asBashReadsIt(line: string) {
  const stubs = Object.keys(MAIN_CLASSES).map((name) => `${name}() { printf '%s\\0' ${name} "$@"; cat; }\n`);
  const [name, ...words] = execFileSync("bash", ["-c", stubs.join("") + line], {
    input: "",
    encoding: "utf8",
  }).split("\0");
  return { main: MAIN_CLASSES[name], input: words.pop(), words };
}

/** Only where to listen and to store is set, and a buffer that three brokers in one JVM could not all have. */
function settingsOf(id: number, directory: string): string {
  const settings = {
    "process.roles": "broker,controller",
    "node.id": id,
    "controller.quorum.voters": BROKERS.map((each) => `${each}@localhost:${9192 + each}`).join(),
    "controller.listener.names": "CONTROLLER",
    listeners: `PLAINTEXT://localhost:${9092 + id},CONTROLLER://localhost:${9192 + id}`,
    "log.dirs": join(directory, `broker-${id}`),
    "log.cleaner.dedupe.buffer.size": 4_000_000,
  };
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
}

// The shell at a terminal.

import { createInterface } from "node:readline";
import type { ConsoleInput } from "../../sim/console/index.ts";
import { clockReading } from "../../sim/index.ts";
import { print, styled } from "../output/terminal.ts";
import type { Shell } from "./shell.ts";

/** While a consumer holds the terminal, the cluster's time passes as real time does, in steps of this length. */
const TICK_MS = 100;

export async function converse(shell: Shell): Promise<void> {
  print([
    styled(
      "dim",
      "A simulated Kafka cluster. Try kafka-topics --bootstrap-server localhost:9092 --list, or help.",
    ),
  ]);
  const history: string[] = [];
  // Ctrl-D closes the reader, and at a producer's prompt it must end only the producer.
  while (!shell.hasExited && !process.stdin.readableEnded) {
    await readUntilClosed(shell, history);
    if (shell.hasExited) break;
    print([""]);
    if (shell.last.prompt === "$ ") break;
    await shell.enter({ key: "ctrl-d" });
  }
  await shell.enter({ key: "hang-up" });
}

async function readUntilClosed(shell: Shell, history: string[]): Promise<void> {
  const reader = createInterface({
    input: process.stdin,
    output: process.stdout,
    history,
    historySize: 1000,
  });
  let isOpen = true;
  const showPrompt = () => {
    const { prompt, atMs } = shell.last;
    reader.setPrompt(prompt === "$ " ? `${styled("dim", clockReading(atMs / 1000, 1))} $ ` : prompt);
    if (isOpen) reader.prompt(true);
  };
  const take = async (input: ConsoleInput) => {
    if (shell.hasExited) return;
    await shell.enter(input);
    if (shell.hasExited) reader.close();
    else if (!("waitMs" in input && shell.last.isBusy)) showPrompt();
  };
  // Pasted lines arrive all at once, and each waits for the one before.
  let queue = Promise.resolve();
  const enqueue = (input: ConsoleInput) => {
    queue = queue.then(() => take(input));
  };
  const ticker = setInterval(() => shell.last.isBusy && enqueue({ waitMs: TICK_MS }), TICK_MS);
  reader.on("line", (line) => enqueue({ line }));
  reader.on("SIGINT", () => {
    // What was typed so far is dropped.
    reader.write(null, { ctrl: true, name: "e" });
    reader.write(null, { ctrl: true, name: "u" });
    print(["^C"]);
    enqueue({ key: "ctrl-c" });
  });
  showPrompt();
  await new Promise((resolve) => reader.on("close", resolve));
  isOpen = false;
  clearInterval(ticker);
  await queue;
}

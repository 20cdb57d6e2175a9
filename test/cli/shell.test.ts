import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useCommandLine } from "./harness.ts";

const { highwater, write, folder } = useCommandLine();

test("the session in docs/console.md prints what that page says, and its file replays", () => {
  const [, block] = /```console\n(.*?)```/s.exec(readFileSync("docs/console.md", "utf8"));
  const lines = block.replaceAll("\\\n", "\\\0").trimEnd().split("\n");
  const isTyped = (line: string) => /^(\$ |>|\^[CD])/.test(line);
  const input = lines.filter(isTyped).join("\n").replaceAll("\0", "\n");
  const { stdout, stderr, status } = highwater(["shell"], { input });
  const words = (text: string[]) =>
    text
      .map((line) => line.trim().replace(/\s+/g, " "))
      .filter(Boolean)
      .sort();
  expect(words((stdout + stderr).split("\n"))).toEqual(words(lines.filter((line) => !isTyped(line))));
  expect(status).toBe(0);
  const report = JSON.parse(highwater(["run", "session.json", "--json"]).stdout);
  expect(report).toMatchObject({ records: { acked: 2, lost: 0 }, groups: { billing: { reprocessed: 2 } } });
});

test("a script reads the user's files, overwrites none of them, and names the line that is refused", () => {
  const scenario = write("mine.json", { duration: "5s", brokers: 1 });
  write("lines.txt", "\uFEFFone\r\ntwo\r\n");
  const input = [
    "kafka-console-producer --bootstrap-server any --topic t < lines.txt",
    "save mine.json",
    "kafka-console-consumer --bootstrap-server any --topic t --from-beginning > lines.txt",
    "cat lines.txt",
    "exit",
    "echo never",
  ].join("\n");
  const { stdout, stderr, status } = highwater(["shell", scenario], { input });
  expect([stdout, status]).toEqual(["one\ntwo\n", 2]);
  expect(stderr).toMatch(/^highwater: line 2: mine.json: /);
  expect(readFileSync(join(folder, "lines.txt"), "utf8")).toBe("\uFEFFone\r\ntwo\r\n");
});

// The few commands of a shell that people put before or after one of Kafka's in a pipe.

import { figure } from "../../kernel/wording.ts";
import { limits } from "../../scenario/schema/limits.ts";
import { type Context, linesOf, patternOf } from "../command.ts";
import { Refusal } from "../failures.ts";
import { unescaped } from "./syntax.ts";

/** What it prints. Without a `status` it has succeeded. */
type Result = string | { text: string; status: number };
type TextCommand = (args: string[], input: string, context: Context) => Result;

const joined = (lines: readonly unknown[]) => lines.map((line) => `${line}\n`).join("");

function usage(form: string): never {
  throw new Refusal(`Here it takes only this form: ${form}`);
}

function countIn(name: string, args: string[]): number {
  const found = /^(?:-n ?|-)(\d+)$/.exec(args.join(" "));
  return args.length === 0 ? 10 : Number(found?.[1] ?? usage(`${name} [-n COUNT]`));
}

export const textCommands: Record<string, TextCommand> = {
  echo(args) {
    const firstWord = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const flags = args.slice(0, firstWord < 0 ? args.length : firstWord);
    const text = args.slice(flags.length).join(" ");
    return (flags.join().includes("e") ? unescaped(text) : text) + (flags.join().includes("n") ? "" : "\n");
  },
  printf([format = usage("printf FORMAT [TEXT…]"), ...args]) {
    let text = "";
    let used = 0;
    do {
      text += unescaped(format).replace(/%(.?)/g, (_, kind) => {
        if (kind === "%") return kind;
        return kind === "s" || kind === "d"
          ? (args[used++] ?? "")
          : usage("printf FORMAT [TEXT…], with %s and %d");
      });
    } while (used > 0 && used < args.length);
    return text;
  },
  seq(args) {
    if (!/^(-?\d+ )?\d+$/.test(args.join(" "))) usage("seq [FIRST] LAST");
    const [first, last] = (args.length === 1 ? [1, ...args] : args).map(Number);
    if (last - first >= limits.givenRecords)
      throw new Refusal(`These are too many lines: the limit is ${figure(limits.givenRecords)}.`);
    return joined(Array.from({ length: last - first + 1 }, (_, index) => first + index));
  },
  cat: (paths, input, { readFile }) => (paths.length > 0 ? paths.map(readFile).join("") : input),
  grep(args, input) {
    const flags = args.slice(0, -1).join("");
    const source = args.at(-1);
    if (source === undefined || !/^(-[ivEcqwx]+)*$/.test(flags))
      return usage("grep [-i] [-v] [-E] [-c] [-q] [-w] [-x] PATTERN");
    // Without -E, these characters are plain unless a backslash comes before them.
    const basic = source.replace(/\\?[|+?(){}]/g, (each) => (each.length === 2 ? each[1] : `\\${each}`));
    const extended = flags.includes("E") ? source : basic;
    const pattern = patternOf(flags.includes("w") ? `(?<!\\w)(?:${extended})(?!\\w)` : extended, {
      isWhole: flags.includes("x"),
      flags: flags.includes("i") ? "i" : "",
    });
    if (!pattern) throw new Refusal("That is no regular expression.");
    const found = linesOf(input).filter((line) => pattern.test(line) !== flags.includes("v"));
    const text = joined(flags.includes("c") ? [found.length] : found);
    return { text: flags.includes("q") ? "" : text, status: found.length > 0 ? 0 : 1 };
  },
  head: (args, input) => joined(linesOf(input).slice(0, countIn("head", args))),
  tail: (args, input) => joined(linesOf(input).reverse().slice(0, countIn("tail", args)).reverse()),
  sort: (args, input) => (args.length > 0 ? usage("sort") : joined(linesOf(input).sort())),
  wc: (args, input) => (args.join() === "-l" ? joined([linesOf(input).length]) : usage("wc -l")),
};

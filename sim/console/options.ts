// Reads a tool's flags by the rules of Kafka's option parser, and with its messages.

import { isOlder, type Release } from "../protocol/versions/index.ts";
import { nearest, quote } from "../scenario/schema/problems.ts";
import type { Context } from "./command.ts";
import { JavaException, Refusal, UsageError } from "./failures.ts";

export interface ToolSpec {
  name: string;
  /** The first line of its help. */
  summary: string;
  examples: string[];
  /** A flag that takes a value ends in "=", or in "=?" if the value may be left out. */
  flags: string;
  /** Real flags that do nothing here, each with what to do instead. */
  notSimulated: Record<string, string>;
  /** Flags of other releases, each with the one that Kafka 4.1 has in its place, or null if it needs none. */
  renamed?: Record<string, string | null>;
}

/** These came with Kafka 4.2 (KIP-1147). Every other renamed flag was gone by 4.0. */
const isNewName = (flag: string) => /^(command|reader|formatter)-/.test(flag);
const hasFlag = (release: Release, flag: string) =>
  isNewName(flag) ? !isOlder(release, "4.2") : isOlder(release, "4.0");

export class OptionException extends JavaException {
  constructor(
    kind: string,
    message: string,
    /** The flag that was probably meant. */
    readonly meant?: string,
  ) {
    super(`joptsimple.${kind}Exception`, message);
  }
}

const flagsOf = ({ flags }: ToolSpec) => `${flags} help version`.trim().split(/\s+/);
const nameOf = (flag: string) => flag.replace(/=.*/, "");

export class Options {
  private readonly given = new Map<string, string[]>();

  constructor(spec: ToolSpec, args: readonly string[], { run, note }: Context) {
    const known = new Map(flagsOf(spec).map((flag) => [nameOf(flag), flag]));
    for (let index = 0; index < args.length; index++) {
      const [, written, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(args[index]) ?? [];
      if (written === undefined) {
        note(`${quote(args[index])} belongs to no flag. Kafka's tool passes over it too.`);
        continue;
      }
      if (Object.hasOwn(spec.notSimulated, written))
        throw new Refusal(`--${written} is not simulated. ${spec.notSimulated[written]}`);
      const name = spec.renamed && Object.hasOwn(spec.renamed, written) ? spec.renamed[written] : written;
      const { release } = run.cluster;
      if (name !== written && !hasFlag(release, written))
        note(
          `Kafka ${release} has no --${written}. ${name ? `It is taken as --${name}.` : "It is not needed."}`,
        );
      if (name === null) continue;
      const flag = known.get(name);
      if (!flag)
        throw new OptionException(
          "UnrecognizedOption",
          `${name} is not a recognized option`,
          nearest(name, known.keys()),
        );
      const values = this.given.get(name) ?? [];
      this.given.set(name, values);
      const next = args.at(index + 1);
      if (attached !== undefined && flag === name)
        note(`--${name} takes no value. Kafka's tool passes over ${quote(attached)} too.`);
      else if (attached !== undefined) values.push(attached);
      else if (flag.endsWith("=") && next === undefined)
        throw new OptionException("OptionMissingRequiredArgument", `Option ${name} requires an argument`);
      else if (flag.endsWith("=") || (flag.endsWith("?") && next?.startsWith("-") === false))
        values.push(args[++index]);
    }
  }

  has(name: string): boolean {
    return this.given.has(name);
  }

  /** Those of these flags that were given. */
  among(...names: string[]): string[] {
    return names.filter((name) => this.has(name));
  }

  all(name: string): string[] {
    return this.given.get(name) ?? [];
  }

  text(name: string): string | undefined {
    const values = this.all(name);
    if (values.length < 2) return values[0];
    throw new OptionException(
      "MultipleArgumentsForOption",
      `Found multiple arguments for option ${name}, but you asked for only one`,
    );
  }

  integer(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^[-+]?\d{1,15}$/.test(text)) return Number(text);
    throw new OptionException(
      "OptionArgumentConversion",
      `Cannot parse argument '${text}' of option ${name}`,
    );
  }

  require(name: string): void {
    if (!this.has(name)) throw new UsageError(`Missing required argument "[${name}]"`);
  }

  /** The flag may not be used with any of the others. */
  exclude(name: string, ...others: string[]): void {
    const [other] = this.has(name) ? this.among(...others).filter((each) => each !== name) : [];
    if (other) throw new UsageError(`Option "[${name}]" can't be used with option "[${other}]"`);
  }

  /** The values of a flag such as `--property`, each `name=value`. */
  pairs(name: string): [string, string][] {
    return this.all(name).map((pair) => {
      const [key, value = ""] = pair.split(/=(.*)/s);
      return [key, value];
    });
  }
}

export function helpOf(spec: ToolSpec): string[] {
  const spelt = flagsOf(spec).map((flag) => `--${flag.replace("=?", " [VALUE]").replace("=", " VALUE")}`);
  const absent = Object.keys(spec.notSimulated).map((flag) => `--${flag}`);
  return [
    spec.summary,
    "",
    ...spec.examples.map((example) => `  ${spec.name}.sh --bootstrap-server localhost:9092 ${example}`),
    "",
    `Options: ${spelt.join(", ")}`,
    ...(absent.length > 0 ? [`Not simulated: ${absent.join(", ")}`] : []),
  ];
}

// Reads a command line as a POSIX shell does, as far as the examples of Kafka's commands need it.

import { Refusal } from "../failures.ts";

/** Text, and variables that are filled in when the command runs. */
export type Word = (string | { variable: string; isQuoted: boolean })[];

export interface SimpleCommand {
  words: Word[];
  /** From `<`, or from `<<` and `<<<`. */
  input?: { file: Word } | { text: Word };
  output?: { file: Word; appends: boolean };
  /** From `2>/dev/null` and `2>&1`. */
  errors?: "dropped" | "output";
}

export interface Pipeline {
  commands: SimpleCommand[];
  /** What follows it: `&` puts it in the background, and after `&&` the next runs only if it succeeds. */
  end: string;
}

const OPERATOR = /2>&1|2>\s*\/dev\/null|<<<|<<-?|>>|&&|\|\||[|;&<>\n]/y;
const VARIABLE = /\$(?:\{(\w+)\}|([A-Za-z_]\w*))/y;
/** Its backslashes escape nothing. */
const WINDOWS_TOOL = /[\w.:\\-]{1,200}\.bat(?=\s)/y;
/** The word that opens each compound command, and the word that closes it. */
const COMPOUNDS: Record<string, string> = {
  for: "done",
  while: "done",
  until: "done",
  if: "fi",
  case: "esac",
};
/** Word processors and web pages turn straight quotes into these. */
const CLOSING: Record<string, string> = { "'": "'", '"': '"', "‘": "’", "“": "”" };
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'" };

/** As `printf`, `echo -e` and `$'…'` read backslashes. */
export const unescaped = (text: string): string =>
  text.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|.)/gi, (whole, code) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
  );

class Unfinished extends Error {}

class Reader {
  private at = 0;
  private readonly documents: { command: SimpleCommand; end: string; isLiteral: boolean }[] = [];

  constructor(private readonly text: string) {}

  pipelines(): Pipeline[] {
    const all: Pipeline[] = [];
    let commands: SimpleCommand[] = [{ words: [] }];
    let expectsMore = false;
    while (this.skipSpace()) {
      const command = commands[commands.length - 1];
      const operator = this.match(OPERATOR)?.[0];
      if (operator === undefined) {
        if (command.words.length === 0) this.refuseCompound();
        command.words.push(this.word());
        expectsMore = false;
      } else if (/^2?[<>]/.test(operator)) this.redirect(command, operator);
      else if (operator === "\n" && command.words.length === 0) this.readDocuments();
      else if (command.words.length === 0) throw new Refusal(`A command must come before ${operator}.`);
      else if (operator === "|") {
        commands.push({ words: [] });
        expectsMore = true;
      } else {
        all.push({ commands, end: operator });
        commands = [{ words: [] }];
        expectsMore = operator.length === 2;
        if (operator === "\n") this.readDocuments();
      }
    }
    if (expectsMore) throw new Unfinished();
    return all;
  }

  /** The text up to its end, with variables but no quotes, as in a here-document. */
  expanded(closing?: string): Word {
    const word: Word = [""];
    while (this.text[this.at] !== closing) {
      if (this.at >= this.text.length) throw new Unfinished();
      if (this.variable(word, true)) continue;
      const escaped = this.match(/\\([$`"\\\n])/y)?.[1];
      if (escaped !== "\n") word.push(escaped ?? this.match(/[^$`"”\\]+|./sy)?.[0] ?? "");
    }
    this.at++;
    return word;
  }

  /** It waits for the closing word first, or else the lines of the body would each run once. */
  private refuseCompound(): void {
    const opening = this.match(new RegExp(`(${Object.keys(COMPOUNDS).join("|")})(?=[\\s(])`, "y"))?.[0];
    if (opening === undefined) return;
    const closing = new RegExp(`[;&\\n]\\s{0,200}${COMPOUNDS[opening]}\\b`);
    if (!closing.test(this.text.slice(this.at))) throw new Unfinished();
    throw new Refusal(
      `There is no "${opening}" here, so none of it was run. Use && and ||, or a pipe such as: seq 100 | kafka-console-producer …`,
    );
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  /** Returns false at the end of the text. Spaces after a backslash that ends a line are forgiven. */
  private skipSpace(): boolean {
    while (this.match(/[^\S\n]+|#[^\n]*/y) || this.continuation());
    return this.at < this.text.length;
  }

  private continuation(): boolean {
    if (!this.match(/\\[^\S\n]*\n/y)) return false;
    if (this.at === this.text.length) throw new Unfinished();
    return true;
  }

  private variable(word: Word, isQuoted: boolean): boolean {
    if (this.match(/\$\(|`/y))
      throw new Refusal("One command cannot stand inside another here. Write out its result.");
    const found = this.match(VARIABLE);
    if (found) word.push({ variable: found[1] ?? found[2], isQuoted });
    return found !== null;
  }

  private word(): Word {
    const windowsPath = this.match(WINDOWS_TOOL)?.[0];
    if (windowsPath) return [windowsPath];
    const word: Word = this.match(/[–—]-?(?=[a-z])/y) ? ["--"] : [];
    while (!/[\s|;&<>]/.test(this.text[this.at])) {
      if (this.continuation() || this.variable(word, false)) continue;
      const quoted = this.match(/\$'((?:[^'\\]|\\.)*)'/sy)?.[1];
      const opening =
        quoted === undefined &&
        this.match(word.length === 0 || /=$/.test(String(word.at(-1))) ? /['"‘“]/y : /['"]/y)?.[0];
      if (quoted !== undefined) word.push(unescaped(quoted));
      else if (!opening) word.push(this.match(/\\(.)/y)?.[1] ?? this.match(/[\w.:,/-]+|./sy)?.[0] ?? "");
      else if (opening === '"' || opening === "“")
        for (const part of this.expanded(CLOSING[opening])) word.push(part);
      else {
        const end = this.text.indexOf(CLOSING[opening], this.at);
        if (end < 0) throw new Unfinished();
        word.push(this.text.slice(this.at, end));
        this.at = end + 1;
      }
    }
    return word;
  }

  private redirect(command: SimpleCommand, operator: string): void {
    if (operator.startsWith("2")) {
      command.errors = operator === "2>&1" ? "output" : "dropped";
      return;
    }
    this.skipSpace();
    const isLiteral = /['"]/.test(this.text[this.at]);
    const word = this.word();
    if (word.length === 0) throw new Refusal(`A name must follow ${operator}.`);
    if (operator === "<") command.input = { file: word };
    else if (operator === "<<<") command.input = { text: [...word, "\n"] };
    else if (operator.startsWith("<<")) this.documents.push({ command, end: word.join(""), isLiteral });
    else command.output = { file: word, appends: operator === ">>" };
  }

  private readDocuments(): void {
    for (const { command, end, isLiteral } of this.documents.splice(0)) {
      let body = "";
      for (
        let line = this.match(/[^\n]*\n/y)?.[0];
        line?.trim() !== end;
        line = this.match(/[^\n]*\n/y)?.[0]
      ) {
        if (line === undefined) throw new Unfinished(end);
        body += line;
      }
      command.input = { text: isLiteral ? [body] : new Reader(body).expanded() };
    }
  }
}

/** What the next line must hold before the text can be a whole command. It is empty if any line might do. */
export type Awaited = { awaits: string };

/** `text` ends with a line break. */
export function parse(text: string): Pipeline[] | Awaited {
  try {
    return new Reader(text).pipelines();
  } catch (error) {
    if (error instanceof Unfinished) return { awaits: error.message };
    throw error;
  }
}

/** A variable outside quotes may give several words, or none. */
export function expand(word: Word, variables: ReadonlyMap<string, string>): string[] {
  const text = word
    .map((part) => (typeof part === "string" ? part : (variables.get(part.variable) ?? "")))
    .join("");
  const isBare = word.length > 0 && word.every((part) => typeof part !== "string" && !part.isQuoted);
  return isBare ? text.split(/\s+/).filter((each) => each !== "") : [text];
}

// Hides the secrets in text of any format: properties, YAML, JSON, JAAS, shell, XML, or a broken mix of them.
// It works line by line, since the text need not parse. Every line keeps its number, and what parsed still parses.

import { HIDDEN, hideKeysAndLogins } from "../../kernel/safe-text.ts";
import { isKafkas, namesSecret } from "../schema/secret-names.ts";
import { variablesIn } from "./variables.ts";

/** In each of these, the first group stands before a secret that is not written as `name=value` or `name: value`. */
const otherForms = [
  /(<[\w.-]{0,80}(?:password|secret|token)>)[^<]+/gi,
  /((?:^|\s)--?[\w.-]{0,40}(?:pass(?:w(?:or)?d)?|secret|token|api-key)[ \t]+)(?:"[^"]*"|'[^']*'|[^\s"'=:-][^\s"']*)/gi,
  /((?:^|\s)(?:-u|--user)[ =]["']?[^\s:"']{1,80}:)(?!\d+(?:\s|$))[^\s"']+/g,
  /(\bpass(?:word|phrase) (?:is|was) )[^"]+/gi,
  // A call in a client's code, such as props.put("ssl.key.password", "…").
  /(\(\s{0,9}\\?["']?[\w.-]{0,80}(?:password|secret|token|user[._]info|api[._]key)(?:_CONFIG)?\\?["']?, ?\\?["']).+?(?=\\?["']\s*\)|$)/gi,
];
/** A properties file may have a space in place of the equals sign. */
const spacedProperty = /^([\s#!/*]*([\w-]+(?:\.[\w-]+)+)[ \t]+)(?![\s=:])(.*)/;
/** The same, pasted into the middle of a line. A small word after the name marks a sentence about the setting. */
const spacedWithinLine =
  /(?<![\w.-])([\w.-]+)[ \t]+(?![\s=:]|(?:is|was|are|has|and|or|in|on|of|to|for|from|must)\s)/g;
/** Within a line, a name such as `auth.token` may be a topic's, so only the names of security settings count. */
const securitySetting =
  /(?:ssl|sasl|jaas|basic\.auth|bearer\.auth|registry|store|delegation\.token)\.|\.pas+w(?:or)?d$/i;
/** An escape, a quote, the start of a JAAS module's options, or a name with what separates it from its value. */
const tokens =
  /\\.|["']|(LoginModule[ \t]+(?:required|requisite|sufficient|optional)(?:[ \t]+|$))|(?<![\w.-])([\w.-]+)(\\?(?:["']\]?)?[ \t]*(?:=>|:=|=|:)[ \t]*)/g;
/** Nothing, or the name of a variable that holds the secret. */
const noSecret =
  /^(["']?)(?:true|false|null|\$\{?[A-Z_]+\}?|\$\{[\w.]+\}|\{\{[\w. ]+\}\})?\1(?:\s*$|,\s*$| sensitive=)|^(?:true|false|null)[,}]/;
/** In a setting's name a key is often a record's, but in the environment it is a service's. */
const secretVariable = /^[A-Z\d_]+_(?:KEY|SALT|DSN|PAT|AUTH)$/;
const harmlessValue = /^(?:[{[]|$)|^["']?(?:-?[\d.]+[a-zA-Z]{0,3}|true|false)["']?(?:$|[\s,}])/;
const applicationSetting = /^(?:spring|quarkus|mp|micronaut|kafka)\.|topic|group|class|profile/;
const pathOrFile =
  /^(?:producers|groups|topics|brokers|clusters|mirrors|network|disk|kraft|now|report\.(?:verdict|producers|brokers|partitions|reassignments|catchUps))\.|\.(?:ya?ml|jsonc?|properties|md|tf|sh)$/;
const MOST_SIBLINGS = 60;

/** What a secret's line says about the lines after it. */
interface Sequel {
  /**
   * They hold the rest of the secret while each ends in a backslash, or while they are indented further. Or they
   * are a nested list or mapping of secrets.
   */
  kind: "backslash" | "indented" | "nested";
  column: number;
}

/**
 * Returns the text with `[hidden]` in place of each secret. A plug-in's settings can have any name, so dotted names
 * that Kafka does not define count as secret, unless `isImported` and an importer may read them. The files of one
 * cluster share their `variables`.
 */
export function fileWithoutSecrets(text: string, isImported = true, variables = variablesIn([text])): string {
  const parts = hideKeysAndLogins(text).split(/(\r\n|\r|\n)/);
  const lines = parts.filter((_, index) => index % 2 === 0);
  const isPlugIns = (name: string) =>
    /^[a-z][\w-]*(?:\.[\w-]+)+$/.test(name) &&
    !endsInKafkas(name) &&
    !pathOrFile.test(name) &&
    !(isImported && (applicationSetting.test(name) || variables(name) || name.split(".").length < 3));

  let sequel: Sequel | null = null;
  /** The column of the secret name whose list or mapping the line is in. */
  let nestedIn = Infinity;
  let isInJaas = false;
  /** A long file repeats its lines, and the page reads it again at each keystroke. */
  const harmlessLines = new Set<string>();
  for (const [index, line] of lines.entries()) {
    const column = columnOf(line) === line.length ? Infinity : columnOf(line);
    if (sequel?.kind === "backslash" || (sequel?.kind === "indented" && column > sequel.column)) {
      parts[index * 2] = "";
      if (sequel.kind === "backslash" && !endsInBackslash(line)) sequel = null;
      continue;
    }
    if (column <= nestedIn && column < Infinity) nestedIn = Infinity;
    const isNested = nestedIn < Infinity;
    const isSecret = (name: string, value: string) =>
      namesSecret(name) ||
      secretVariable.test(name) ||
      variables(name) === "secret" ||
      ((isInJaas || name.startsWith("user_")) && /^\\?["']/.test(value)) ||
      isSecretInKubernetes(name, lines, index) ||
      (name === "default" && isOfSecretVariable(lines, index)) ||
      (!harmlessValue.test(value) &&
        (isNested || isPlugIns(name) || (/passw|secret/i.test(name) && !/topic|group/i.test(name))));
    const standsAlone: boolean = !isNested && !isInJaas && !/value|data|default/.test(line);
    const safe: { line: string; sequel: Sequel | null } =
      standsAlone && harmlessLines.has(line)
        ? { line, sequel: null }
        : lineWithoutSecrets(isNested ? withoutBareValue(line) : line, isSecret);
    if (standsAlone && safe.line === line && !safe.sequel) harmlessLines.add(line);
    parts[index * 2] = safe.line;
    sequel = safe.sequel;
    if (sequel?.kind === "nested") nestedIn = Math.min(nestedIn, column);
    isInJaas = (isInJaas || line.includes("LoginModule")) && !sequel && !/;|^\s*$/.test(line);
  }
  return parts.join("");
}

const endsInBackslash = (line: string) => line.trimEnd().endsWith("\\");

/** Where a line's content starts, after any comment mark and the dash of a YAML list. */
const columnOf = (line: string) => /^\s*(?:(?:#|\/\/|\*)\s*)?(?:- +)?/.exec(line)?.[0].length ?? 0;

/** Clients' settings often have a prefix, as in `producer.override.acks`. */
function endsInKafkas(name: string): boolean {
  const steps = name.split(".").slice(-12);
  return steps.some((_, from) => isKafkas(steps.slice(from).join(".")));
}

/** Hides an item of a list of secrets, or a secret that has the line below its name to itself. */
function withoutBareValue(line: string): string {
  const content = line.slice(columnOf(line));
  if (/^(?:["']?[\w./-]+["']?\s*(?::(?:\s|$)|= )|[{}[\],\s]*$)/.test(content)) return line;
  return `${line.slice(0, columnOf(line))}"${HIDDEN}"${content.trimEnd().endsWith(",") ? "," : ""}`;
}

/** Kubernetes names a variable on one line and gives its value on another, and so it marks a Secret's data. */
function isSecretInKubernetes(name: string, lines: string[], index: number): boolean {
  if (name !== "value" && name !== "data") return name === "stringData";
  const fields = siblingsOf(lines, index).join("\n");
  if (name === "data") return /\bkind["']?: *["']?Secret\b/.test(fields);
  return [...fields.matchAll(/\b(?:name|key)["']? *[:=] *["']?([\w.-]+)/g)].some(([, it]) => namesSecret(it));
}

/** Terraform names a variable at the head of a block, and gives its default inside. */
function isOfSecretVariable(lines: string[], index: number): boolean {
  const head = lines
    .slice(Math.max(0, index - MOST_SIBLINGS), index + 1)
    .findLast((line) => /\bvariable /.test(line));
  return namesSecret(/variable +"?([\w-]+)/.exec(head ?? "")?.[1] ?? "");
}

/** The lines of the YAML or JSON mapping that a line belongs to. */
function siblingsOf(lines: string[], index: number): string[] {
  const column = columnOf(lines[index]);
  const startsItem = (at: number) => columnOf(lines[at]) === column && /^\s*- /.test(lines[at]);
  const isOutside = (at: number) =>
    Math.abs(at - index) > MOST_SIBLINGS ||
    lines[at] === "---" ||
    columnOf(lines[at] || " ".repeat(column)) < column;
  let [first, end] = [index, index + 1];
  while (first > 0 && !startsItem(first) && !isOutside(first - 1)) first--;
  while (end < lines.length && !startsItem(end) && !isOutside(end)) end++;
  return lines
    .slice(first, end)
    .flatMap((line) => (columnOf(line) === column ? [line.slice(0, 20_000)] : []));
}

/** Where the value starts, if a space sets a secret apart from its name. */
function startOfSpacedSecret(line: string): number | undefined {
  const [, beforeValue, property] = spacedProperty.exec(line) ?? [];
  if (property && namesSecret(property)) return beforeValue.length;
  for (const { 0: found, 1: name, index } of line.matchAll(spacedWithinLine)) {
    const isTopic = /topics?:?\s+$/i.test(line.slice(Math.max(0, index - 20), index));
    if (securitySetting.test(name) && namesSecret(name) && !isTopic) return index + found.length;
  }
  return undefined;
}

function lineWithoutSecrets(
  given: string,
  isSecret: (name: string, value: string) => boolean,
): { line: string; sequel: Sequel | null } {
  const column = columnOf(given);
  const continued: Sequel | null = endsInBackslash(given) ? { kind: "backslash", column } : null;
  const spacedFrom = startOfSpacedSecret(given);
  const rest = spacedFrom === undefined ? given : given.slice(0, spacedFrom) + HIDDEN;
  const line = otherForms.reduce((text, form) => text.replace(form, `$1${HIDDEN}`), rest);
  const finder = new RegExp(tokens);
  let safe = "";
  let copied = 0;
  let openQuote = "";
  for (let found = finder.exec(line); found; found = finder.exec(line)) {
    const [token, jaasModule, name, separator = ""] = found;
    const from = finder.lastIndex;
    if (token === openQuote || (openQuote && separator.startsWith(openQuote))) openQuote = "";
    else if (!openQuote && /^["']$/.test(token) && !/\w/.test(line[found.index - 1] ?? "")) openQuote = token;
    if (!jaasModule && !name) continue;

    const value = line.slice(from, from + 200);
    const isFirst = /^(?:export |["']?)$/.test(line.slice(column, Math.min(found.index, column + 8)));
    const isHostAndPort = separator === ":" && !isFirst && /^(?:\d|\/\/)/.test(value);
    if (name && (isHostAndPort || !isSecret(name, value))) continue;
    if (!openQuote && /^[{[]?\s*(?:#.*)?$/.test(value) && !separator.endsWith("=") && name)
      return { line: safe + line.slice(copied), sequel: { kind: "nested", column } };
    if (noSecret.test(value) && !(jaasModule && openQuote)) continue;

    const isMapping = separator.includes(":") && !openQuote;
    const quote = isMapping || /^["']/.test(value) ? '"' : "";
    const before = isFirst ? "" : line.slice(Math.max(0, found.index - 20), found.index);
    const isProperty = isFirst && !isMapping && !openQuote && !/^["']/.test(value);
    const length = isProperty ? -1 : lengthOfValue(line.slice(from), openQuote, before);
    safe +=
      line.slice(copied, from) +
      (jaasModule && !/\s$/.test(token) ? " " : "") +
      (openQuote ? HIDDEN : quote + HIDDEN + quote);
    if (length < 0) {
      const isOpen = isMapping || openQuote !== "" || quote !== "" || jaasModule !== undefined;
      return { line: safe + openQuote, sequel: continued ?? (isOpen ? { kind: "indented", column } : null) };
    }
    copied = finder.lastIndex = from + length;
  }
  return { line: safe + line.slice(copied), sequel: spacedFrom === undefined ? null : continued };
}

/**
 * How long the value at the start of a text is, given what stands before its name. It is -1 if the value may take
 * the rest of the line, or more.
 */
function lengthOfValue(text: string, openQuote: string, before: string): number {
  // In a command and in the output of Kafka's tools, the settings after it must stay, or the stored file would
  // describe another cluster.
  const isListed = /(?:\bConfigs?: ?|(?:^|\s)--?[a-zA-Z][\w-]*[ =])$/.test(before);
  const word = isListed && /^[^\s"']+?(?=,[a-z]+\.[a-z.]+=|\s+(?:--?[a-zA-Z]|\\\s*$|&&))/.exec(text);
  if (word) return word[0].length;
  const ownQuote = !openQuote && /^["']/.test(text) ? text[0] : "";
  const quote = openQuote || ownQuote;
  if (quote) {
    // People forget to escape the quotes in a JAAS string, so a quote counts only where a value can end.
    const closing = text
      .slice(ownQuote.length)
      .search(new RegExp(`(?<!\\\\)${quote}(?:\\s*(?:[,}\\])]|$)|\\s+(?:#|//|\\\\$))`));
    return closing < 0 ? -1 : closing + 2 * ownQuote.length;
  }
  const container = /^(?:\[[^[\]]*\]|\{[^{}]*\})(?=\s*(?:[,}\]]|$))/.exec(text);
  if (container) return container[0].length;
  const isInList = /[{,]\s*["']?$/.test(before);
  return isInList ? text.search(/,\s*["']?[\w.-]+["']?\s*[=:]| ?\}[\s,\]}]*$/) : -1;
}

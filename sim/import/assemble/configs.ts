// Every setting passes through here on its way into a scenario or a message. A value passes only if the model
// uses it, and a name only if it looks like a setting's, because half of a password can end up on either side
// of an equals sign.

import { distance } from "fastest-levenshtein";
import { brokerNameOf, type Scope } from "../../protocol/settings/index.ts";
import {
  everySettingName,
  lookUpSetting,
  type ModelledName,
  scopes,
  settingNamesOf,
} from "../../protocol/settings/lookup.ts";
import { describeType, parseSetting } from "../../protocol/settings/values.ts";
import {
  type Dialect,
  defaultRelease,
  describeSpan,
  isOtherClient,
  type Release,
} from "../../protocol/versions/index.ts";
import { nearest } from "../../scenario/schema/problems.ts";
import {
  type Entry,
  formatPlace,
  type Inventory,
  originAt,
  type Place,
  refuse,
  settingIn,
  someOf,
} from "../inventory.ts";
import { isPlaceholder } from "../syntax/pasted.ts";

export type Config = Record<string, string | number | boolean>;

const sensitive =
  /pass|pwd|secret|jaas|token|credential|private|user|sasl|ssl|(^|\.)key($|\.(?!(de)?serializer))/i;
const dottedWords = /^[a-z]{1,20}(\.[a-z0-9]{1,20}){1,12}$/;

/** Accepts a name, a rack or a path, but nothing that could be the rest of a line. */
export const isPlainText = (value: string) =>
  /^[\p{L}\p{N}_./\\-]{1,200}$/u.test(value.replace(/^[A-Za-z]:/, "")) && !isPlaceholder(value);

export const isSettingOf = (scope: Scope, name: string, dialect: Dialect = defaultRelease) =>
  lookUpSetting(scope, name, dialect).kind !== "unknown";

/** Whether another value of this setting could break a promise that its default keeps, or the reverse. */
export const decidesPromises = (name: string) =>
  /^(acks|retries|enable\.(idempotence|auto\.commit)|max\.in\.flight\.requests\.per\.connection|(delivery|message|request|session|zookeeper\.session|broker\.session)\.timeout\.ms|max\.(block|poll\.interval)\.ms|auto\.offset\.reset|min\.insync\.replicas|unclean\.leader\.election\.enable|(default|offsets\.topic|transaction\.state\.log)\.replication\.factor|transaction\.state\.log\.min\.isr|isolation\.level|replica\.lag\.time\.max\.ms|controlled\.shutdown\.enable)$/.test(
    name,
  );

/** A value without the quotes around it, or the comment after it. */
export const bareValue = (given: string) =>
  given
    .replace(/\s(#|\/\/).*$/s, "")
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2");

export const quotesWarning = (name: string) =>
  `Kafka takes quotes or a comment as part of the value of ${name}. It is read without them.`;

/** These shape the cluster or name a client, so they are read elsewhere. */
const readElsewhere =
  /^(broker\.(id|rack)|node\.id|process\.roles|zookeeper\.connect|controller\.quorum\.(voters|bootstrap\.servers)|group\.id)$/;

const shapingForms = new Map([
  ["broker.id", /^(\d{1,10}|-1)$/],
  ["node.id", /^(\d{1,10}|-1)$/],
  ["process.roles", /^(broker|controller)( *, *(broker|controller))?$/i],
]);

/** Suggestions are slow to compute, and a file with more unknown names than this is not a list of settings. */
const MAX_UNKNOWN_NAMES = 50;

export class ConfigFilter {
  readonly #unmodelled = new Map<string, { names: Set<string>; hidden: Set<string> }>();
  readonly #strays = new Set<string>();

  readonly release: Release;

  /** `releases` has the chosen release first, and then any others that the files allow. */
  constructor(
    private readonly inventory: Inventory,
    readonly releases: Release[],
  ) {
    this.release = releases[0];
  }

  /**
   * `path` is where the scenario will hold these settings, which their origins need. With `rename`, an older
   * name is read as the current one. Without it, an older name is ignored, as Kafka ignores it.
   * `dialect` is a client's, where that is not the Java client of the cluster's release.
   */
  read(
    scope: Scope,
    entries: Entry[],
    path: string,
    rename = false,
    dialect: Dialect = this.release,
  ): Config {
    const ranks = new Map<string, number>();
    const config: Config = {};
    const places = new Map<string, Place>();
    for (const entry of entries) {
      let { name } = entry;
      if (readElsewhere.test(name) && lookUpSetting(scope, name, dialect).kind !== "unknown") {
        this.#checkShaping(entry);
        continue;
      }
      const given = lookUpSetting(scope, name, dialect);
      if (rename && given.kind === "other-release") name = given.name;
      const found = lookUpSetting(scope, name, dialect);
      if (found.kind === "unmodelled") this.#leaveOut(entry);
      else if (found.kind === "unknown") this.#pointOut(scope, entry, dialect);
      else if (found.kind === "other-release") {
        if (entry.isImplied) continue;
        const instead = found.name === name ? "" : ` It reads ${found.name}.`;
        const text = `Kafka ${dialect} ignores ${name} (releases: ${describeSpan(found.span)}).${instead}`;
        this.inventory.note("warning", text, entry.place);
      } else {
        const value = this.#valueOf(found, entry);
        if (found.rank <= (ranks.get(found.name) ?? found.rank)) {
          ranks.set(found.name, found.rank);
          const origin = originAt(
            entry.place,
            entry.spelling ?? entry.name,
            entry.isImplied ? undefined : value?.toString(),
          );
          this.inventory.origins[`${path}.${found.name}`] = origin;
        }
        if (value === undefined) {
          delete config[name];
          if (entry === settingIn(entries, entry.name)) this.#noteMissing(found.name, entry, path);
          continue;
        }
        if (entry.isDefault && decidesPromises(found.name))
          this.inventory.note("assumed", `${name}=${value}, its placeholder's default.`, entry.place);
        const earlier = places.get(name);
        if (earlier && config[name] !== value) {
          this.inventory.note(
            "warning",
            `${name} replaces the value at ${formatPlace(earlier)}.`,
            entry.place,
          );
        }
        config[name] = value;
        places.set(name, entry.place);
      }
    }
    return config;
  }

  /** The code that reads these settings skips a value that it cannot use, so the value is reported here. */
  #checkShaping({ name, value, place }: Entry): void {
    if (name === "broker.rack") return;
    if (isPlaceholder(value)) this.inventory.note("assumed", `${name} has a placeholder or no value.`, place);
    else if (shapingForms.get(name)?.test(value) === false)
      this.inventory.note(
        "warning",
        `Kafka would refuse this value of ${name}. Check the scenario's brokers.`,
        place,
      );
  }

  #valueOf(found: ModelledName, { name, value: given, place }: Entry): Config[string] | undefined {
    const { type } = found.setting;
    const accepts = (text: string) =>
      type.kind === "text" || type.kind === "list"
        ? text.split(",").every((item) => isPlainText(item.trim()) || /^(\*|\d+:\d+)$/.test(item))
        : text !== "" && parseSetting(found, text) !== undefined;
    const bare = bareValue(given);
    // A broker's log prints lists in brackets.
    const value = [given, bare, type.kind === "choices" ? given.replace(/^\[|\]$|class /g, "") : ""].find(
      accepts,
    );
    if (value !== undefined) {
      if (value !== given && value === bare) this.inventory.note("warning", quotesWarning(name), place);
      if (/^(true|false)$/i.test(value) && type.kind === "boolean") return value.toLowerCase() === "true";
      return /^-?(0|[1-9]\d{0,14})$/.test(value) ? Number(value) : value;
    }
    if (isPlaceholder(given)) return undefined;
    if (type.kind === "text" || type.kind === "list" || ("spellings" in type && /[a-z][.:]\w/i.test(given))) {
      this.inventory.note(
        "ignored",
        `This value of ${name} is not modelled, so Kafka's default applies.`,
        place,
      );
    } else refuse(place, `Kafka would refuse this value. ${name} takes ${describeType(type)}.`);
    return undefined;
  }

  #noteMissing(name: string, { value, place }: Entry, path: string): void {
    if (!isPlaceholder(value)) return;
    const owner = path.replace(/^brokers\..*/, "brokerConfig");
    const text = `${name} has a placeholder or no value`;
    if (decidesPromises(name))
      this.inventory.unknown(`${text}. Fill it in, or give --set ${owner}.${name}=VALUE.`, place);
    else this.inventory.note("assumed", `${text}, so Kafka's default applies.`, place);
  }

  #leaveOut({ name, place: { file } }: Entry): void {
    const left = this.#unmodelled.get(file) ?? { names: new Set(), hidden: new Set() };
    this.#unmodelled.set(file, left);
    left[sensitive.test(name) || (name.includes(".") && !dottedWords.test(name)) ? "hidden" : "names"].add(
      name,
    );
  }

  #pointOut(scope: Scope, entry: Entry, dialect: Dialect): void {
    const { name, value, place } = entry;
    const key = `${scope} ${formatPlace(place)} ${name}`;
    if (this.#strays.has(key) || this.#strays.add(key).size > MAX_UNKNOWN_NAMES) return;
    // Any name under Confluent's prefix passes for a broker's or a topic's, and its clients have some too.
    const home = name.startsWith("confluent.")
      ? undefined
      : scopes.findLast((each) => lookUpSetting(each, name, this.release).kind !== "unknown");
    const isReal = everySettingName().has(name);
    const near = isReal ? undefined : nearest(name, settingNamesOf(scope, dialect));
    // A plug-in's or a vendor's setting may look much like one of Kafka's, so only a slip of the finger counts.
    const isSlip =
      near !== undefined &&
      distance(name.toLowerCase().replace(/[_-]/g, "."), near) <= 2 &&
      !sensitive.test(near);
    const onBrokers = scope === "broker" && brokerNameOf(name);
    const isSafe = isSlip || (!sensitive.test(name) && (home || (dottedWords.test(name) && value !== "")));
    const elsewhere =
      home && home !== scope ? ` It is a ${home} setting.` : isReal ? " It is another client's setting." : "";
    const hint = onBrokers
      ? ` It is a topic setting, and the broker's is ${onBrokers}.`
      : isSlip
        ? ` Did you mean ${near}?`
        : elsewhere;
    const effect = isOtherClient(dialect)
      ? `of ${dialect}, so the scenario leaves it out`
      : "setting, so Kafka ignores it, and so does the scenario";
    const text = `${isSafe ? name : "This"} is no ${scope} ${isOtherClient(dialect) ? "setting " : ""}${effect}.${hint}`;
    this.inventory.note(hint ? "warning" : "ignored", text, place);
  }

  /** Adds a note that sums up the settings that were left out. */
  finish(): void {
    for (const [file, { names, hidden }] of this.#unmodelled) {
      const security = hidden.size > 0 ? [`${hidden.size} to do with security`] : [];
      const listed = [someOf([...names], 40), ...security].filter(Boolean).join("; ");
      this.inventory.note("ignored", `Settings that are not modelled: ${listed}.`, { file });
    }
    const more = this.#strays.size - MAX_UNKNOWN_NAMES;
    if (more > 0) this.inventory.note("warning", `${more} more names are not Kafka settings.`);
  }
}

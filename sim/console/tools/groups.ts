// kafka-consumer-groups: its flags, and listing and deleting groups.

import { aligned } from "../../kernel/aligned.ts";
import { administer, type Context, catching, reachCluster } from "../command.ts";
import { type JavaException, UsageError } from "../failures.ts";
import { OptionException, type Options } from "../options.ts";
import type { Tool } from "../tool.ts";
import { describeGroups } from "./describe-groups.ts";
import { chosenGroups, groupNotEmpty, groupNotFound, knownGroups, protocolOf } from "./group-lookup.ts";
import { deleteOffsets, resetOffsets } from "./group-offsets.ts";
import { RESET_TARGETS } from "./reset-targets.ts";

const ACTIONS = ["list", "describe", "delete", "reset-offsets", "delete-offsets"];
const STATES = [
  "PreparingRebalance",
  "Stable",
  "Dead",
  "Empty",
  "Reconciling",
  "CompletingRebalance",
  "Assigning",
];
const TYPES = ["Consumer", "Classic"];

/** The actions with which each flag is available. */
const AVAILABLE = {
  members: ["describe"],
  verbose: ["describe"],
  offsets: ["describe"],
  state: ["describe", "list"],
  type: ["list"],
};

const NO_EXECUTE =
  "WARN: No action will be performed as the --execute option is missing. In a future major release, the default behavior of this command will be to prompt the user before executing the reset rather than doing a dry run. You should add the --dry-run option explicitly if you are scripting this command and want to keep the current default behavior without prompting.";

export const groups: Tool<never> = {
  name: "kafka-consumer-groups",
  summary: "List, describe or delete consumer groups, or reset their offsets.",
  examples: [
    "--list",
    "--describe --group billing",
    "--describe --group billing --members --verbose",
    "--reset-offsets --group billing --topic orders --to-earliest --execute",
  ],
  flags: `bootstrap-server= command-config= ${ACTIONS.join(" ")} group= all-groups topic= all-topics members offsets state=? type=?
    verbose timeout= dry-run execute export to-earliest to-latest to-current to-offset= shift-by= to-datetime= by-duration= from-file=`,
  notSimulated: { "validate-regex": "No consumer here subscribes by a pattern that the broker reads." },
  renamed: { zookeeper: "bootstrap-server", "new-consumer": null },
  printBadFlag: (exception, { err }) => err(`Exception in thread "main" ${exception}`),
  main(options, context) {
    const action = checkFlags(options, context);
    const perform = {
      list,
      describe: describeGroups,
      delete: remove,
      "reset-offsets": resetOffsets,
      "delete-offsets": deleteOffsets,
    }[action] as typeof list;
    return catching(
      () => {
        reachCluster(context.run, "listGroups");
        perform(options, context);
      },
      (exception) => {
        if (exception instanceof OptionException || exception.className.endsWith("IllegalArgumentException"))
          throw new UsageError(exception.message);
        context.out("");
        context.out(`Error: Executing consumer group command failed due to ${exception.message}`);
        context.err(String(exception));
        // Kafka's tool exits with 0 all the same.
        return 0;
      },
    );
  },
};

/** Returns the action. */
function checkFlags(options: Options, { err }: Context): string {
  const unavailable = Object.entries(AVAILABLE).flatMap(([flag, actions]) =>
    options.has(flag) && options.among(...actions).length === 0 ? flag : [],
  );
  if (unavailable.length > 0)
    throw new OptionException(
      "UnavailableOption",
      `Option(s) [${unavailable.join(", ")}] are unavailable given other options on the command line`,
    );
  options.require("bootstrap-server");
  if (options.has("reset-offsets")) {
    const modes = options.among("execute", "dry-run");
    if (modes.length > 1)
      throw new UsageError("Option [reset-offsets] only accepts one of [execute] and [dry-run]");
    if (modes.length === 0) err(NO_EXECUTE);
  }
  const [needsGroup] = options.among("describe", "delete", "reset-offsets");
  if (needsGroup && options.among("group", "all-groups").length === 0)
    throw new UsageError(`Option [${needsGroup}] takes one of these options: [all-groups], [group]`);
  if (options.has("describe") && options.among("members", "offsets", "state").length > 1)
    throw new UsageError(
      "Option [describe] takes at most one of these options: [members], [offsets], [state]",
    );
  if (options.has("describe") && options.all("state").length > 0)
    throw new UsageError("Option [describe] does not take a value for [state]");
  if (options.has("delete") && options.has("topic"))
    throw new UsageError(
      "The consumer does not support topic-specific offset deletion from a consumer group.",
    );
  if (options.has("delete-offsets") && options.among("group", "topic").length < 2)
    throw new UsageError("Option [delete-offsets] takes the following options: [topic], [group]");
  for (const target of options.has("reset-offsets") ? RESET_TARGETS : [])
    options.exclude(target, ...RESET_TARGETS);
  options.exclude("group", "all-groups", "list");
  options.exclude("topic", "list", "describe");
  const [action, second] = options.among(...ACTIONS);
  if (action && !second) return action;
  throw new UsageError(
    `Command must include exactly one action: ${[...ACTIONS, "validate-regex"].map((flag) => `--${flag}`).join(", ")}`,
  );
}

function list(options: Options, { run, out }: Context): void {
  const types = filterOf(
    options.text("type"),
    TYPES,
    (text) => `Invalid types list '${text}'. Valid types are:`,
  );
  const states = filterOf(
    options.text("state"),
    STATES,
    (text) => `Invalid state list '${text}'. Valid states are:`,
  );
  const found = knownGroups(run.describe())
    .map(({ name, state }) => ({
      name,
      state,
      type: protocolOf(name, run) === "classic" ? "Classic" : "Consumer",
    }))
    .filter(({ type, state }) => types.includes(type) && states.includes(state));
  const columns = options.among("type", "state") as ("type" | "state")[];
  const rows = found.map((group) => [group.name, ...columns.map((column) => group[column])]);
  const head = ["GROUP", ...columns.map((column) => column.toUpperCase())];
  const width = found.reduce((most, { name }) => Math.max(most, name.length), 15) + 10;
  for (const line of columns.length === 0 ? rows.flat() : aligned([head, ...rows], " ", [width, 20]))
    out(line);
}

function filterOf(text: string | undefined, valid: string[], complaint: (text: string) => string): string[] {
  if (!text) return valid;
  return text.split(",").map((item) => {
    const found = valid.find((each) => each.toLowerCase() === item.trim().toLowerCase());
    if (found) return found;
    throw new UsageError(`${complaint(text)} ${valid.join(", ")}`);
  });
}

function remove(options: Options, { run, out }: Context): void {
  const cluster = run.describe();
  const deleted: string[] = [];
  const failed = new Map<string, JavaException>();
  const known = { NON_EMPTY_GROUP: groupNotEmpty(), GROUP_ID_NOT_FOUND: groupNotFound() };
  for (const { name, group } of chosenGroups(options, cluster)) {
    catching(
      () => {
        if (group?.state !== "Empty") throw group ? known.NON_EMPTY_GROUP : known.GROUP_ID_NOT_FOUND;
        administer(run, "deleteConsumerGroups", [{ do: "delete-group", group: name }], known);
        deleted.push(`'${name}'`);
      },
      (exception) => failed.set(name, exception).size,
    );
  }
  const lines =
    failed.size === 0
      ? [`Deletion of requested consumer groups (${deleted.join(", ")}) was successful.`]
      : [
          "",
          "Error: Deletion of some consumer groups failed:",
          ...[...failed].map(
            ([name, exception]) => `* Group '${name}' could not be deleted due to: ${exception}`,
          ),
          ...(deleted.length > 0
            ? ["", `These consumer groups were deleted successfully: ${deleted.join(", ")}`]
            : []),
        ];
  for (const line of lines) out(line);
}

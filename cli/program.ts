// The commands and their options. Each command's code is loaded only when it runs, to keep the start quick.

import { Command, Option } from "commander";
import { version } from "../package.json";
import { hideSecrets } from "../sim/index.ts";
import { assignments, commaList, countUpTo, shard, wholeNumber } from "./input/option-values.ts";
import { printable } from "./output/terminal.ts";

export const program = new Command("highwater")
  .description(
    "Simulates an Apache Kafka cluster, and tells what happens to every record when things go wrong.",
  )
  .version(version)
  .exitOverride()
  .configureOutput({
    outputError: (text, write) => write(hideSecrets(text).split("\n").map(printable).join("\n")),
  })
  .addHelpText(
    "after",
    `
Try: highwater check server.properties topics.txt producer.properties
     highwater run production-config --set acks=1

Exit status: 0 all is well, 1 a promise or an expectation failed, 2 bad input, 3 a fault in Highwater,
4 cannot tell: nothing failed, but the answer rests on something that was not simulated or not known.`,
  );

/** A command that takes a scenario. */
function scenarioCommand(name: string): Command {
  const command = program.command(name);
  // It is a field of the scenario, so that it reaches every run of a study, and a replay.
  const setExact = () =>
    command.setOptionValue("set", [...(command.getOptionValue("set") ?? []), "exact=true"]);
  return command
    .option("--exact", "play every request, and skip no steady stretch")
    .on("option:exact", setExact)
    .option("--seed <N>", "replace the scenario's seed", wholeNumber)
    .option(
      "--set <NAME=VALUE>",
      "replace a Kafka setting (acks=1), replicationFactor, partitions, or a field (network.latency=5ms); repeatable",
      assignments,
    );
}

const scenarioHelp = "a path, - for standard input, or a bundled scenario's name";
const drillHelp = "add one of sweep's built-in faults, such as leader-isolated";

const filesHelp =
  ".properties, Spring Boot's application.yml, kafka-topics --describe, a reassignment plan, Docker Compose or Strimzi; - for standard input";

function withImportOptions(command: Command): Command {
  return command
    .option("--brokers <N>", "how many brokers there are", countUpTo(1000))
    .option("--kafka <RELEASE>", "the Kafka release, such as 3.6")
    .option("--cluster <NAME>", "which cluster to take, where the files describe several")
    .option("--env <NAME>", "which environment or Spring profile to take, such as prod")
    .option("--bootstrap-server <HOST:PORT>", "read a running cluster; nothing in it is changed")
    .option("--command-config <FILE>", "how to log in to it: the client file that Kafka's own tools take")
    .option(
      "--traffic-seconds <N>",
      "how long to measure its traffic; 10 by default, or 0 for not at all",
      wholeNumber,
    );
}

function withReports(command: Command): Command {
  return command
    .option("--markdown <FILE>", "write the result as Markdown; - is standard output, here and below")
    .option("--html <FILE>", "write a report as one page that works offline")
    .option("--junit <FILE>", "write the result as JUnit XML");
}

const csvHelp = "write a sweep's cells as CSV";
const sarifHelp = "write a check's problems as SARIF, for code review";

function withWorkers(command: Command): Command {
  return command
    .option("--json", "print the result as JSON")
    .option("--workers <N>", "how many runs at once; by default, one for each core", countUpTo(1024));
}

/** A command of many runs. */
function studyCommand(name: string): Command {
  return withWorkers(scenarioCommand(name))
    .option(
      "--waive <PROMISE:TOPICS>",
      "do not hold these topics to this promise, as in durable:logs-*; repeatable",
      assignments,
    )
    .option("--resume", "go on from the runs that an interrupted command finished")
    .option("--journal <FILE>", "keep the finished runs here, and not in the user's cache")
    .option("--shard <I/N>", "play one share of the runs, and print them for merge", shard);
}

withReports(withImportOptions(studyCommand("check")))
  .description(
    "say which promises hold for each topic of your cluster, what breaks the others, and what to change",
  )
  .argument("[file...]", `a scenario, or your cluster's own files: ${filesHelp}`)
  .option("--failures <N>", "how many failure domains fail at once; 1 by default", wholeNumber)
  .option("--seeds <N>", "play every fault on this many seeds; 1 by default", wholeNumber)
  .option("--sarif <FILE>", sarifHelp)
  .option("--out <DIR>", "write each problem's scenario into this folder")
  .action(async (paths, options) => (await import("./commands/check.ts")).checkCommand(paths, options));

scenarioCommand("run")
  .description("run scenarios, and print the verdict and the story")
  .argument("<scenario...>", scenarioHelp)
  .option("--full", "print the whole story and every figure, even past one screen")
  .option("--json", "print the report alone, as JSON; for several scenarios, a list of reports")
  .addOption(
    new Option("--seeds <N>", "play seeds 1 to N, and give each figure's range and each outcome's share")
      .argParser(countUpTo(100_000))
      .conflicts("seed"),
  )
  .option("--remedies", "run again with other settings, against the gravest finding")
  .option("--html <FILE>", "write the replay as one page that works offline")
  .option("--events <FILE>", "write the notable events as JSON Lines")
  .option("--junit <FILE>", "write the expectations as JUnit XML")
  .option("--drill <NAME>", drillHelp)
  .option(
    "--metrics <FILE>",
    "write the time series: as CSV if the name ends in .csv, or else as OpenMetrics",
  )
  .action(async (names, options) => (await import("./commands/run.ts")).runCommand(names, options));

scenarioCommand("view")
  .description("watch a scenario in the browser, again whenever its file changes")
  .argument("[scenario]", scenarioHelp)
  .option("--drill <NAME>", drillHelp)
  .option("--port <N>", "the port on 127.0.0.1; by default 4719, or the next free one", wholeNumber)
  .option("--no-open", "print the address without opening a browser")
  .action(async (name, options) => (await import("./commands/view.ts")).viewCommand(name, options));

withImportOptions(program.command("import"))
  .description("make a scenario from your cluster's own files, or from the running cluster")
  .argument("[file...]", filesHelp)
  .option("--set <NAME=VALUE>", "supply or replace a setting or a field, as in run; repeatable", assignments)
  .option("--out <FILE>", "write the scenario here, and not to standard output")
  .action(async (paths, options) => (await import("./commands/import.ts")).importCommand(paths, options));

withReports(studyCommand("sweep"))
  .description("run every combination of some settings under the same faults")
  .argument("<scenario>", scenarioHelp)
  .option("--csv <FILE>", csvHelp)
  .option(
    "--vary <NAME=A,B>",
    "values to try; repeatable; by default, replication factor, acks and min ISR",
    assignments,
  )
  .option("--seeds <N>", "how many seeds; by default, enough for 100 runs of each combination", wholeNumber)
  .option(
    "--drill <NAMES>",
    "built-in faults to play, or all; by default, the usual ones if the scenario has none",
    commaList,
  )
  .action(async (name, options) => (await import("./commands/sweep.ts")).sweepCommand(name, options));

studyCommand("explore")
  .description("search for faults that break the promises or the expectations, and shrink them")
  .argument("<scenario>", scenarioHelp)
  .option(
    "--faults <KINDS>",
    "some of kill, stop, power-off, pause, cut and slow; by default, all",
    commaList,
  )
  .option("--max-faults <N>", "the most faults in one run; 4 by default", wholeNumber)
  .option("--failures <N>", "strike no more failure domains than this in one run", wholeNumber)
  .option("--runs <N>", "give up after this many; 500 by default", wholeNumber)
  .option("--out <FILE>", "write the smallest failing scenario")
  .action(async (name, options) => (await import("./commands/explore.ts")).exploreCommand(name, options));

withReports(withWorkers(program.command("merge")))
  .description("put the shards of a check, a sweep or a search together")
  .argument("<shard...>", "the files that --shard printed")
  .option("--csv <FILE>", csvHelp)
  .option("--sarif <FILE>", sarifHelp)
  .option("--out <PATH>", "as for check or explore")
  .action(async (paths, options) => (await import("./commands/merge.ts")).mergeCommand(paths, options));

program
  .command("lesson")
  .description("check lesson files: run them, and hold every claim and challenge against the runs")
  .argument("<file...>", "a path, or - for standard input")
  .action(async (paths) => (await import("./commands/lesson.ts")).lessonCommand(paths));

const exerciseHelp = "a path, - for standard input, or a bundled exercise's id";

program
  .command("exercise")
  .description("check an exercise: every variant must fail as it starts, and pass with its solution")
  .argument("<exercise>", exerciseHelp)
  .option("--out <FILE>", "write the students' copy, which has no solutions")
  .option("--link <URL>", "print the students' link, for the page at this address")
  .action(async (name, options) => (await import("./commands/exercise.ts")).exerciseCommand(name, options));

program
  .command("grade")
  .description("play each submission again against your copy of the exercise, and print a row for each")
  .argument("<exercise>", exerciseHelp)
  .argument("<submission...>", "a file, a folder of them, a link, or a file of links")
  .option("--roster <FILE>", "the class's ids, one on each line or as CSV; other ids are rejected")
  .option("--csv [FILE]", "write the rows as CSV; without FILE, to standard output")
  .option("--json", "print the rows as JSON")
  .action(async (name, paths, options) =>
    (await import("./commands/grade.ts")).gradeCommand(name, paths, options),
  );

program
  .command("course")
  .description("build lessons and exercises into a static folder, with a handout to print")
  .argument("[file]", "the course: its title, language and contents")
  .option("--out <DIR>", "the folder; only pages that this command made are replaced")
  .option("--words", "print the words that a course can translate, and build nothing")
  .action(async (path, options) => (await import("./commands/course.ts")).courseCommand(path, options));

program
  .command("list")
  .description("list the bundled scenarios")
  .option("--json", "print them as JSON")
  .action(async (options) => (await import("./commands/list.ts")).listCommand(options));

scenarioCommand("shell")
  .description("type Kafka's own commands at a simulated cluster, from a prompt or from standard input")
  .argument("[scenario]", "a path or a bundled scenario's name; by default, three brokers and no topic")
  .option("--save <FILE>", "write the session as a scenario when it ends")
  .action(async (name, options) => (await import("./commands/shell.ts")).shellCommand(name, options));

scenarioCommand("describe")
  .description("print the topics and groups at one moment, as Kafka's own tools do")
  .argument("<scenario>", scenarioHelp)
  .option("--at <TIME>", "how far into the run, such as 45s; by default, its end")
  .option("--cluster <NAME>", "only this one of several clusters; the scenario's own is main")
  .option("--tables", "print kafka-manager's tables instead")
  .action(async (name, options) => (await import("./commands/describe.ts")).describeCommand(name, options));

scenarioCommand("show")
  .description("print a scenario, as a start for your own")
  .argument("<scenario>", scenarioHelp)
  .action(async (name, options) => (await import("./commands/show.ts")).showCommand(name, options));

program
  .command("schema")
  .description("print the JSON Schema of scenario files, for an editor")
  .action(async () => (await import("./commands/schema.ts")).schemaCommand());

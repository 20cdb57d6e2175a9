// How one of Kafka's tools starts: its flags, its help, and the errors that come before any work.

import type { Context } from "./command.ts";
import { type JavaException, UsageError } from "./failures.ts";
import { helpOf, OptionException, Options, type ToolSpec } from "./options.ts";

export interface Tool<Result> extends ToolSpec {
  /** Prints the exception for a flag that cannot be read. Without this, its message comes with the usage. */
  printBadFlag?(exception: JavaException, context: Context): void;
  main(options: Options, context: Context, args: readonly string[]): Result | number;
}

/** Returns the exit status, or whatever the tool gives to keep running. */
export function launch<Result>(
  tool: Tool<Result>,
  args: readonly string[],
  context: Context,
): Result | number {
  try {
    const options = new Options(tool, args, context);
    if (args.length === 0 || options.has("help")) {
      for (const line of helpOf(tool)) context.err(line);
      return args.length === 0 ? 1 : 0;
    }
    if (options.has("version")) {
      context.out(context.run.cluster.release);
      return 0;
    }
    if (options.has("command-config"))
      context.note("The simulated cluster needs no login, so --command-config is not read.");
    return tool.main(options, context, args);
  } catch (error) {
    const isBadFlag = error instanceof OptionException;
    if (!isBadFlag && !(error instanceof UsageError)) throw error;
    if (isBadFlag && tool.printBadFlag) tool.printBadFlag(error, context);
    else context.err(error.message);
    context.note(
      isBadFlag && error.meant ? `Did you mean --${error.meant}?` : `${tool.name} --help lists the options.`,
    );
    return 1;
  }
}

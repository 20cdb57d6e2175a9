// The console's public face. It is an entry of its own, so that the page can load it only when it is wanted.

export type { Host } from "./command.ts";
export { commandFor } from "./command-for.ts";
export { emptyCluster, type LiveAction, lastingBeyond, withAction, withoutActionsFrom } from "./edits.ts";
export {
  type ConsoleInput,
  type ConsoleReply,
  type ConsoleState,
  type OutputLine,
  Session,
} from "./session.ts";
export { newTerminal, type Terminal } from "./terminal.ts";

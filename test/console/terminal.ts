import { emptyCluster, newTerminal, Session } from "../../sim/console/index.ts";

/** A terminal on a cluster. In what is typed, " @" stands for the bootstrap server. */
export function open(scenario = emptyCluster, host = {}) {
  const session = new Session(host);
  const terminal = {
    session,
    state: session.enter({ scenario, atMs: 0, terminal: newTerminal }, { waitMs: 0 }),
    enter(input) {
      terminal.state = session.enter(terminal.state, input);
      const { output } = terminal.state;
      const [out, err] = [false, true].map((wanted) =>
        output.filter(({ isError }) => isError === wanted).map(({ text }) => text),
      );
      return { ...terminal.state, out, err: err.join("\n") };
    },
    type: (line: string, isScript = false) =>
      terminal.enter({ line: line.replace(/ @(?=\s|$)/g, " --bootstrap-server localhost:9092"), isScript }),
  };
  return terminal;
}

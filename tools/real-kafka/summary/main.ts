// Writes one recording, in a process of its own so that no run under way has to wait: main.ts SCENARIO OUT RUN…

import { loadRealScenario } from "../harness/scenario.ts";
import { writeRecording } from "../recording.ts";
import { summarise } from "./summarise.ts";

const [scenario, out, ...directories] = process.argv.slice(2);
writeRecording(out, summarise(loadRealScenario(scenario), directories));

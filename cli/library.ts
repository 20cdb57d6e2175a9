// The library as Node loads it: the engine, held to the heap that this thread really has.

import { limitMemoryToHeap } from "./memory.ts";

export * from "../sim/index.ts";

limitMemoryToHeap({ tunesCollector: false });

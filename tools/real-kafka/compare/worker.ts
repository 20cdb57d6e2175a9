// What a worker process does for seeds.ts. It is bundled, and the bundle's hash names the cache.

import type { Recording } from "../recording.ts";
import { simulateRecording } from "./model.ts";
import type { Seeds } from "./seeds.ts";

export default function play({ recording, count }: { recording: Recording; count: number }): Seeds {
  const before = process.cpuUsage();
  const results = Array.from({ length: count }, (_, index) => simulateRecording(recording, index + 1));
  const { user, system } = process.cpuUsage(before);
  return { results, cpuMsEach: (user + system) / 1000 / count };
}

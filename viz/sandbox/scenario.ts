// The sandbox plays an ordinary scenario of the workspace, so it is saved, undone, edited and shared like any other.

import { emptyCluster } from "../../sim/console/edits.ts";
import type { Scenario } from "../../sim/index.ts";

const TITLE = "Sandbox";

export const initialScenario: Scenario = { title: TITLE, ...emptyCluster, duration: "2m" };

export const isSandboxTitle = (title: string): boolean =>
  title === TITLE || title.startsWith(`${TITLE}: `) || title.startsWith(`${TITLE} (`);

export const titleAfter = (lesson: string): string => `${TITLE}: ${lesson}`;

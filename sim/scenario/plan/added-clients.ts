// A producer or a group that the timeline adds is listed like any other, so that `--set` and `check` find it.

import type { ParsedScenario } from "../schema/scenario.ts";

/** The times at which the timeline adds clients, by their names. */
export function addedClients({ timeline }: Pick<ParsedScenario, "timeline">) {
  const added = { producers: new Map<string, number>(), groups: new Map<string, number>() };
  for (const entry of timeline) {
    if (entry.do === "add-producer") added.producers.set(entry.producer, entry.at);
    if (entry.do === "add-group") added.groups.set(entry.group, entry.at);
  }
  return added;
}

/** A client cannot start before it is added. */
export function withAddedTimes<Client extends { name: string; startUs: number }>(
  clients: Client[],
  times: ReadonlyMap<string, number>,
): Client[] {
  return clients.map((client) => {
    const addedUs = times.get(client.name);
    return addedUs === undefined
      ? client
      : { ...client, addedUs, startUs: Math.max(addedUs, client.startUs) };
  });
}

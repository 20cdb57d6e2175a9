// The clients that `--set` reaches with a setting's short name.

import { modelNameOf } from "../../protocol/settings/client-words.ts";
import type { Scope } from "../../protocol/settings/index.ts";
import { lookUpSetting } from "../../protocol/settings/lookup.ts";
import { parseSetting } from "../../protocol/settings/values.ts";
import type { Dialect } from "../../protocol/versions/index.ts";
import type { GivenConfig } from "../plan/configs.ts";
import type { Scenario } from "../schema/scenario.ts";

export interface SettingOwner {
  client: NonNullable<Scenario["producers"]>[number]["client"];
  /** The producer, the group, a group's `writesTo`, or a consumer with settings of its own. */
  holder: { config?: GivenConfig; exactlyOnce?: boolean };
}

/** The values with which a transactional producer refuses to start. */
const rulesOutTransactions: Record<string, (value: unknown) => boolean> = {
  acks: (value) => value !== -1,
  "enable.idempotence": (value) => value === false,
  retries: (value) => value === 0,
  "max.in.flight.requests.per.connection": (value) => Number(value) > 5,
};

const isTransactional = ({ holder: { config = {}, exactlyOnce } }: SettingOwner) =>
  exactlyOnce ?? ("transactional.id" in config || "transactionalId" in config);

export function ownersOfSetting(
  scenario: Scenario,
  scope: Scope,
  { name, text, dialect }: { name: string; text: string; dialect: Dialect },
): SettingOwner[] {
  const clusters = [scenario, ...(scenario.clusters ?? [])];
  const groups = clusters.flatMap((cluster) => cluster.groups ?? []);
  if (scope === "consumer") {
    const programs = (scenario.timeline ?? []).flatMap((entry) =>
      entry.do === "add-consumer" && entry.topics ? { client: undefined, holder: entry } : [],
    );
    return [...groups.map((holder) => ({ client: holder.client, holder })), ...programs];
  }
  const producers = clusters
    .flatMap((cluster) => cluster.producers ?? [])
    .map((holder) => ({ client: holder.client, holder }));
  const modelName = modelNameOf(scope, name, dialect) ?? "";
  // A pipeline with a producer's id would fence it.
  if (modelName === "transactional.id") return producers;
  const all = [
    ...producers,
    ...groups.flatMap(({ client, writesTo }) => (writesTo ? { client, holder: writesTo } : [])),
  ];
  const found = lookUpSetting(scope, name, dialect);
  const isRuledOut =
    found.kind === "modelled" && rulesOutTransactions[modelName]?.(parseSetting(found, text));
  const others = all.filter((owner) => !isTransactional(owner));
  // Where nobody else could take it, the transactional producers do, and say why they cannot start.
  return isRuledOut && others.length > 0 ? others : all;
}

// Gives some of a scenario's producers and groups a client other than the brokers' own.

import { translated } from "../../sim/protocol/settings/client-words.ts";
import { type Dialect, isOtherClient, type Release, releases } from "../../sim/protocol/versions/index.ts";
import type { GivenConfig } from "../../sim/scenario/plan/configs.ts";
import type { Chooser } from "./chooser.ts";
import type { Config, DraftCluster } from "./draft.ts";
import { randomSettings } from "./settings.ts";

const CHOSEN_ONE_IN = 3;

/** Small enough to matter within a short run. */
function combinations({ pick, oneIn }: Chooser, scope: "producer" | "consumer", dialect: Dialect): Config {
  if (scope === "consumer") {
    const ofKafkajs = { sessionTimeout: pick(6000, 30_000), maxWaitTimeInMs: pick(500, 5000) };
    // A calm scenario must heal in time, and kafkajs leaves a silent leader only when its metadata has aged.
    if (dialect === "kafkajs") return { ...ofKafkajs, metadataMaxAge: 20_000 };
    return dialect === "librdkafka" ? { "session.timeout.ms": 6000 } : {};
  }
  if (dialect === "librdkafka")
    return { ...oneIn(4, () => ({ "queue.buffering.max.messages": pick(1, 10) })) };
  if (dialect !== "kafkajs") return {};
  return { metadataMaxAge: 20_000, "retry.retries": pick(1, 5, 5), ...oneIn(5, () => ({ messages: 3 })) };
}

export function withChosenClients(
  choose: Chooser,
  cluster: Pick<DraftCluster, "kafka" | "producers" | "groups">,
  isWild: boolean,
) {
  const { pick, oneIn } = choose;
  const chosen = (scope: "producer" | "consumer", config: Config, release: Release) => {
    const dialect: Dialect = pick(
      "librdkafka",
      "librdkafka",
      "kafkajs",
      "kafkajs",
      pick(...releases.slice(1)),
    );
    const kept = Object.entries(config as GivenConfig).flatMap(
      ([name, value]) => translated(scope, name, value, release, dialect) ?? [],
    );
    return {
      ...(dialect === "kafkajs" && { static: undefined }),
      client: isOtherClient(dialect) ? dialect : `java-${dialect}`,
      config: {
        ...Object.fromEntries(kept.map(({ name, value }) => [name, value])),
        ...combinations(choose, scope, dialect),
        ...(isWild && randomSettings(choose, scope, dialect, 2)),
      },
    };
  };
  const some = <Client extends { config: Config }>(scope: "producer" | "consumer", clients: Client[]) =>
    clients.map((each) => ({
      ...each,
      ...oneIn(CHOSEN_ONE_IN, () => chosen(scope, each.config, cluster.kafka)),
    }));
  return { producers: some("producer", cluster.producers), groups: some("consumer", cluster.groups) };
}

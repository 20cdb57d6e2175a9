// Random values for every modelled setting, drawn from the tables that declare them.

import { defaultOf } from "../../sim/protocol/settings/client-words.ts";
import { settings, settingsOf } from "../../sim/protocol/settings/index.ts";
import { lookUpSetting } from "../../sim/protocol/settings/lookup.ts";
import { MAX_INT, type Scope, type Setting } from "../../sim/protocol/settings/setting.ts";
import {
  covers,
  type Dialect,
  isOlder,
  isOtherClient,
  type Release,
  releases,
} from "../../sim/protocol/versions/index.ts";
import type { Chooser } from "./chooser.ts";
import type { Config } from "./draft.ts";

/** Values that make a difference within a minute, to a few hundred small records. */
function effectiveNumbers(name: string): number[] {
  if (/\.ms$|Time|Interval|Age/.test(name)) return [1, 10, 100, 500, 1000, 3000, 8000];
  if (/bytes|size$|memory|rate$/i.test(name)) return [1, 150, 1000, 5000, 50_000];
  return /ratio/.test(name) ? [0.01, 0.9] : [1, 2, 3, 10];
}

function randomValue({ pick, several }: Chooser, name: string, setting: Setting, dialect: Dialect): unknown {
  const { type } = setting;
  switch (type.kind) {
    case "boolean":
      return pick(true, false);
    case "text":
      return pick("", "a", "b");
    case "list":
      return /throttled/.test(name) ? pick("*", "0:0,0:1", "") : pick("/a,/b", "/a,/b,/c");
    case "choice":
      return pick(...Object.keys(type.spellings), ...(type.orDuration ? ["by_duration:PT5S"] : []));
    case "choices":
      return several(1, 2, () => pick(...Object.keys(type.spellings))).join();
    default: {
      const usual = Math.min(Number(defaultOf(setting, dialect)), MAX_INT);
      // The greatest number of partitions or cleaners is legal, but too slow for a run that should take milliseconds.
      const greatest = /partitions|cleaner.threads/.test(name) ? 20 : Math.min(type.max, MAX_INT);
      const extremes = [type.min, type.minusOne ? -1 : type.min, greatest];
      return pick(...extremes, Math.ceil(usual / 4), ...effectiveNumbers(name));
    }
  }
}

/** Up to `most` of the settings that the release or the client has in this scope, now and then by an older name. */
export function randomSettings(
  choose: Chooser,
  scope: Scope,
  dialect: Dialect,
  most: number,
  wanted: (setting: Setting) => unknown = () => true,
): Config {
  const rows = [...settingsOf(scope, dialect)].filter(
    ([, setting]) => (isOtherClient(dialect) || covers(setting, dialect)) && wanted(setting),
  );
  // Few scenarios have an old release, so the settings that Kafka has since removed are drawn more often.
  const removed = rows.filter(([, { until }]) => until !== undefined && isOlder(until, "3.0"));
  return Object.fromEntries(
    choose.several(0, most, () => {
      const [name, setting] = choose.pick(...(removed.length > 0 ? choose.pick(rows, rows, removed) : rows));
      const others = (setting.otherNames ?? []).map((other) => other.name);
      return [choose.pick(name, name, name, ...others), randomValue(choose, name, setting, dialect)];
    }),
  );
}

/** Every backoff at 0, where that is legal. */
export function noBackoffs(scope: Scope, release: Release): Config {
  const rows = [...settings[scope]].filter(([name, row]) => /backoff/.test(name) && covers(row, release));
  return Object.fromEntries(
    rows.flatMap(([name, { type }]) => ("min" in type && type.min === 0 ? [[name, 0]] : [])),
  );
}

// Some behaviour takes several settings together, which single draws would hardly ever meet.

/** Keeps the settings that this release has. The reader would refuse the others, at the cost of a second reading. */
export const knownTo = (release: Release, scope: Scope, config: Config): Config =>
  Object.fromEntries(
    Object.entries(config).filter(([name]) => lookUpSetting(scope, name, release).kind === "modelled"),
  );

/** A cluster with these settings still heals. With `failsOverFast`, it does so within seconds. */
export function brokerCombinations(
  { pick, oneIn }: Chooser,
  { failsOverFast }: { failsOverFast: boolean },
): Config {
  return {
    ...oneIn(failsOverFast ? 1 : 2, () => ({
      "zookeeper.session.timeout.ms": pick(4000, 6000),
      "broker.session.timeout.ms": pick(3000, 6000),
      "replica.lag.time.max.ms": pick(1500, 4000),
      "request.timeout.ms": pick(2000, 30_000),
      "controller.socket.timeout.ms": pick(3000, 30_000),
    })),
    ...oneIn(2, () => ({
      "group.consumer.min.session.timeout.ms": 6000,
      "group.consumer.min.heartbeat.interval.ms": 1000,
      "group.consumer.session.timeout.ms": 6000,
      "group.consumer.heartbeat.interval.ms": 1000,
      "group.initial.rebalance.delay.ms": pick(0, 1000),
    })),
    ...oneIn(10, () => ({ "num.io.threads": 1, "queued.max.requests": 1, "log.flush.interval.messages": 1 })),
    ...oneIn(3, () => ({ "log.dirs": "/a,/b" })),
    ...oneIn(failsOverFast ? 2 : 4, () => ({
      "unclean.leader.election.enable": pick(true, failsOverFast, false),
      "unclean.leader.election.interval.ms": pick(1000, 4000),
    })),
    ...oneIn(4, () => ({ "leader.imbalance.check.interval.seconds": pick(3, 10) })),
    ...oneIn(6, () => ({ "replica.selector.class": "RackAwareReplicaSelector" })),
    ...oneIn(8, () => ({ "log.flush.scheduler.interval.ms": 2000, "log.flush.interval.ms": pick(0, 3000) })),
    ...oneIn(8, () => ({ "offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 5000 })),
    ...oneIn(2, () => ({
      "log.retention.check.interval.ms": pick(1000, 4000),
      "log.initial.task.delay.ms": pick(0, 2000),
      "log.cleaner.enable": true,
      "log.cleaner.backoff.ms": pick(1000, 4000),
      "log.flush.offset.checkpoint.interval.ms": 5000,
    })),
  };
}

export function topicCombinations({ pick, some, oneIn }: Chooser, release: Release): Config {
  // From 4.0, a segment has at least 1 MiB.
  const rolling = () =>
    isOlder(release, "4.0") && pick(true, false)
      ? { "segment.bytes": pick(500, 5000) }
      : { "segment.ms": pick(500, 4000) };
  return {
    ...oneIn(4, () => ({
      ...rolling(),
      ...pick({ "retention.ms": pick(0, 2000, 10_000) }, { "retention.bytes": pick(0, 3000) }),
      ...some({ "file.delete.delay.ms": [0, 2000] }),
    })),
    ...oneIn(5, () => ({
      ...rolling(),
      "cleanup.policy": pick("compact", "compact", "compact,delete"),
      ...some({
        "min.cleanable.dirty.ratio": [0, 0.9],
        "delete.retention.ms": [0, 3000],
        "min.compaction.lag.ms": [2000],
        "max.compaction.lag.ms": [3000],
      }),
    })),
  };
}

export function producerCombinations({ pick, oneIn }: Chooser): Config {
  return {
    ...pick(
      {},
      { acks: pick(0, 1), retries: pick(0, 3) },
      { acks: "all", "enable.idempotence": false },
      { acks: "all", "enable.idempotence": true },
      { acks: "all", "enable.idempotence": true },
    ),
    ...oneIn(3, () => ({ "request.timeout.ms": 1000, "delivery.timeout.ms": pick(1500, 5000, 15_000) })),
    ...oneIn(8, () => ({ "batch.size": 500, "buffer.memory": 3000, "max.block.ms": pick(0, 2000) })),
  };
}

export function consumerCombinations(
  { pick, some, oneIn }: Chooser,
  release: Release,
  isWild: boolean,
): Config {
  const classic = {
    "partition.assignment.strategy": pick(
      "range",
      "roundrobin",
      ...(isOlder(release, "0.11") ? [] : ["sticky"]),
      ...(isOlder(release, "2.4") ? [] : ["cooperative-sticky"]),
    ),
    ...(isWild && oneIn(3, () => ({ "rebalance.max.retries": 1 }))),
    ...oneIn(2, () => ({ "session.timeout.ms": 6000, "heartbeat.interval.ms": pick(1000, 2000) })),
  };
  const kip848 = { "group.protocol": "consumer", ...some({ "group.remote.assignor": ["uniform", "range"] }) };
  return {
    ...(covers({ since: "4.0" }, release) ? pick(classic, kip848, kip848) : classic),
    "max.poll.interval.ms": pick(20_000, 20_000, 20_000, 300_000),
    "auto.offset.reset": pick("earliest", "earliest", "latest"),
    ...oneIn(8, () => ({ "auto.offset.reset": pick(isWild ? "none" : "latest", "by_duration:PT5S") })),
    ...some({ "max.poll.records": [1, 20], "max.poll.interval.ms": [8000] }),
    ...(isWild &&
      oneIn(6, () => ({ "request.timeout.ms": pick(700, 2500), "auto.commit.interval.ms": 500 }))),
    ...oneIn(6, () => ({ "request.timeout.ms": 7000, "default.api.timeout.ms": 7000 })),
    ...oneIn(4, () => ({ "metadata.max.age.ms": 4000 })),
    ...oneIn(12, () => ({ "connections.max.idle.ms": 2500 })),
    ...(isWild && oneIn(8, () => ({ "max.partition.fetch.bytes": pick(1, 300, 1500) }))),
  };
}

/** One of the next few releases, or the same one if it is the last. */
export function laterRelease({ integer }: Chooser, release: Release): Release {
  return releases[Math.min(releases.indexOf(release) + integer(1, 4), releases.length - 1)];
}

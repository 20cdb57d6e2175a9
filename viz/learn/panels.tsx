// What a step can put under the stage, to show something that the stage does not.

import { line, max, scaleLinear, sum } from "d3";
import { useState } from "preact/hooks";
import { factInLanguage } from "../../common/language.ts";
import {
  type Frame,
  factAt,
  factsAt,
  formatFact,
  keyHash,
  type Panel,
  type Replay,
} from "../../sim/index.ts";
import { formatBytes, formatCount } from "../design/format.ts";
import { Logs } from "./logs.tsx";
import type { Player } from "./player.ts";
import { StoredOffsets } from "./stored-offsets.tsx";
import { language, word } from "./words.ts";

interface PanelsProps {
  player: Pick<Player, "run" | "playback" | "playheadMs" | "phase" | "hidden">;
  panel: Panel | undefined;
  figures: Record<string, string>;
}

interface Figure {
  label: string;
  value: unknown;
  text: string;
}

export function Panels({ player, panel, figures }: PanelsProps) {
  const replay = player.run.replay.value;
  const playback = player.playback.value;
  if (!replay || !playback) return null;
  const atMs = player.playheadMs.value;
  const frame = replay.frameAt(atMs);
  const live = factsAt(replay, atMs);
  // A figure of the whole run would give the answer away before it has been watched.
  const shown = Object.entries(figures).flatMap(([label, path]): Figure[] => {
    const isLive = path.startsWith("now.");
    const value =
      isLive || player.phase.value === "told" ? factAt(isLive ? live : playback.facts, path) : undefined;
    return value === undefined
      ? []
      : [{ label, value, text: factInLanguage(formatFact(path, value), language.value) }];
  });
  return (
    <div class="panels" dir="ltr">
      {panel === "bars" ? <Bars figures={shown} /> : <Figures figures={shown} />}
      {(panel === "logs" || panel === "commits") && (
        <Logs frame={frame} hidden={player.hidden.value} showsCommits={panel === "commits"} />
      )}
      {panel === "offsets" && <StoredOffsets frame={frame} />}
      {panel === "keys" && <KeyHasher frame={frame} />}
      {panel === "lag" && <LagChart replay={replay} atMs={atMs} />}
      {panel === "znodes" && <Znodes replay={replay} atMs={atMs} />}
      {panel === "segments" && <Segments frame={frame} />}
    </div>
  );
}

function Figures({ figures }: { figures: Figure[] }) {
  if (figures.length === 0) return null;
  return (
    <dl class="live-figures">
      {figures.map(({ label, text }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="number">{text}</dd>
        </div>
      ))}
    </dl>
  );
}

function Bars({ figures }: { figures: Figure[] }) {
  const most = max(figures, ({ value }) => Number(value)) || 1;
  return (
    <dl class="bars">
      {figures.map(({ label, value, text }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="number">
            <span style={{ width: `${(85 * (Number(value) || 0)) / most}%` }} /> {text}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function KeyHasher({ frame }: { frame: Frame }) {
  const partitions = frame.topics[0]?.partitions ?? [];
  const [key, setKey] = useState(() => {
    const first = frame.partition(partitions[0]);
    return (first && frame.records(first.name, first.assigned[0], 1)[0]?.key) ?? "";
  });
  const hash = keyHash(key, "java");
  const remainder = hash % partitions.length;
  // An empty field would pass for a record without a key, which is not hashed at all.
  const shown = (result: string | number) => (key === "" ? "–" : result);
  return (
    <div class="hasher">
      <label class="field">
        {word("typeKey")}
        <input
          class="input"
          value={key}
          maxLength={200}
          onInput={({ currentTarget }) => setKey(currentTarget.value)}
        />
      </label>
      <span class="field">
        {word("itsHash")} <b class="number">{shown(formatCount(hash))}</b>
      </span>
      <span class="field">
        {word("remainder", { partitions: partitions.length })} <b class="number">{shown(remainder)}</b>
      </span>
      <span class="field">
        {word("landsIn")} <output>{shown(partitions[remainder])}</output>
      </span>
    </div>
  );
}

function LagChart({ replay, atMs }: { replay: Replay; atMs: number }) {
  const series = replay.series().find(({ name }) => name === "lag");
  if (!series) return null;
  const past = series.values.slice(0, Math.floor(atMs / series.stepMs));
  const peak = max(past) ?? 0;
  const lag = sum(replay.frameAt(atMs).groups, (group) => group.lag);
  const x = scaleLinear([0, series.values.length - 1], [0, 100]);
  const y = scaleLinear([0, Math.max(10, peak)], [99, 2]);
  const path = line<number>((_, index) => x(index), y)(past);
  return (
    <figure class="lag-chart">
      <figcaption class="number">
        {word("lag")}: <b>{formatCount(lag)}</b>{" "}
        <span class="soft">· {word("highestLag", { lag: formatCount(Math.max(peak, lag)) })}</span>
      </figcaption>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {path && <path class="area" d={`${path}V100H0Z`} />}
        {path && <path d={path} />}
      </svg>
    </figure>
  );
}

/** Shows the znodes that say which brokers are alive and which one is the controller. */
function Znodes({ replay, atMs }: { replay: Replay; atMs: number }) {
  const now = new Map(replay.znodesAt(atMs).map((znode) => [znode.path, znode]));
  const paths = [...new Set([...replay.znodesAt(0).map(({ path }) => path), ...now.keys()])];
  return (
    <table class="table" aria-label="Znodes">
      <thead>
        <tr>
          <th>znode</th>
          <th>{word("znodeOwner")}</th>
          <th>{word("znodeWatchers")}</th>
        </tr>
      </thead>
      <tbody>
        {paths
          .filter((path) => /^\/(controller|brokers\/ids(\/\d+)?)$/.test(path))
          .sort()
          .map((path) => {
            const znode = now.get(path);
            return (
              <tr key={path}>
                <td>
                  <code>{znode ? path : <del>{path}</del>}</code>
                </td>
                <td>{znode ? znode.owner : <span class="chip bad">{word("znodeDeleted")}</span>}</td>
                <td>{znode?.watchers.toSorted().join(", ")}</td>
              </tr>
            );
          })}
      </tbody>
    </table>
  );
}

function Segments({ frame }: { frame: Frame }) {
  const partition = frame.partition(frame.topics[0]?.partitions[0]);
  const broker = partition?.leader ?? partition?.assigned[0];
  const files = partition && broker ? frame.files(partition.name, broker) : null;
  if (!partition || !broker || !files) return null;
  const { segments, omitted } = files;
  return (
    <figure class="segment-files">
      <figcaption>
        {word("filesOf", { partition: partition.name, broker })}
        {omitted > 0 && <span class="soft">, {word("filesOmitted", { count: formatCount(omitted) })}</span>}
      </figcaption>
      <ol>
        {segments.map(({ name, bytes }, index) => (
          <li key={name} data-active={index === segments.length - 1}>
            <code title={name}>…{name.replace(/^0+(?=\d{4}\.)/, "")}</code>
            <span class="number soft">
              {formatBytes(bytes)}
              {index === segments.length - 1 && `, ${word("beingWritten")}`}
            </span>
          </li>
        ))}
      </ol>
    </figure>
  );
}

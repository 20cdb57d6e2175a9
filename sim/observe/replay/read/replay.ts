import { groupedBy, sumOf } from "../../../kernel/collections.ts";
import { firstIndex } from "../../../kernel/search.ts";
import type { Report } from "../../../report/report.ts";
import type { StoryLine } from "../../explain/story.ts";
import type { NotableEvent } from "../../view/notable-event.ts";
import type { Frame, MetadataRecord, ReceivedRecord, ZnodeFrame } from "../format/frame.ts";
import type { Lanes, Message, RunInfo, Series } from "../format/lanes.ts";
import type { Chunk, CloseUp, Recording, RunResults } from "../format/recording.ts";
import { Samples } from "../format/samples.ts";
import { Histories, keyOf } from "../format/tracks.ts";
import { FrameReader } from "./frame-reader.ts";
import { readLanes } from "./read-lanes.ts";
import { readMetadataRecords } from "./read-metadata.ts";
import { readReceived } from "./read-records.ts";

/** A message that never arrives is shown until TCP would first send it again. */
const LOST_AFTER_MS = 200;

interface Contents {
  info: RunInfo;
  recordedMs: number;
  recording: Recording;
  series: ReadonlyMap<string, Series>;
  ending: RunResults | null;
  closeUp: (Omit<CloseUp, "samples"> & { samples: Samples }) | null;
}

/** A recorded run, which can be read at any time in any order. */
export class Replay {
  readonly info: RunInfo;
  /**
   * This is less than the run's duration while chunks are still arriving, or if the recording outgrew its
   * budget.
   */
  readonly recordedMs: number;
  readonly report: Report | null;
  readonly events: readonly NotableEvent[];
  readonly story: readonly StoryLine[];
  private readLanes: Lanes | undefined;
  private lastFrame: Frame | undefined;

  private constructor(private readonly contents: Contents) {
    this.info = contents.info;
    this.recordedMs = contents.recordedMs;
    this.report = contents.ending?.report ?? null;
    this.events = contents.ending?.events ?? [];
    this.story = contents.ending?.story ?? [];
  }

  static of(first: Chunk): Replay {
    const recording = {
      histories: new Histories(),
      samples: new Samples(),
      stepMs: 0,
      losses: new Map(),
      report: null,
    };
    const empty = { recordedMs: 0, recording, series: new Map(), ending: null, closeUp: null };
    return new Replay({ info: first.info, ...empty }).with(first);
  }

  /** Returns the replay with its next chunk added. This one must not be used afterwards. */
  with({ untilMs, stepMs, changes, samples, series: added, ending }: Chunk): Replay {
    const losses = groupedBy(ending?.losses ?? [], (loss) => keyOf(loss.broker, loss.partition));
    const recording = { ...this.contents.recording, stepMs, losses, report: ending?.report ?? null };
    recording.histories.add(changes);
    recording.samples.add(samples);
    const series = new Map(this.contents.series);
    for (const more of added) {
      series.set(more.name, { ...more, values: (series.get(more.name)?.values ?? []).concat(more.values) });
    }
    return new Replay({ ...this.contents, recordedMs: untilMs, recording, series, ending });
  }

  withCloseUp(closeUp: CloseUp): Replay {
    const replay = new Replay({
      ...this.contents,
      closeUp: { ...closeUp, samples: new Samples().add(closeUp.samples) },
    });
    replay.readLanes = this.readLanes;
    return replay;
  }

  /**
   * Counts the partitions that did not fit the recording's budget. They still count in the brokers' totals
   * and the report.
   */
  get omittedPartitions(): number {
    return sumOf(
      this.contents.recording.histories.allAt("topic", this.recordedMs),
      ([, topic]) => topic.omitted,
    );
  }

  get hasReassignments(): boolean {
    return this.contents.recording.histories.keys("reassignment").length > 0;
  }

  /** Views that ask about the same moment share one frame. */
  frameAt(wantedMs: number): Frame {
    const { recording, closeUp } = this.contents;
    const atMs = Math.max(0, Math.min(wantedMs, this.recordedMs));
    if (this.lastFrame?.atMs === atMs) return this.lastFrame;
    const samples = closeUp && this.hasMessagesAt(atMs) ? closeUp.samples : recording.samples;
    this.lastFrame = new FrameReader(
      recording,
      atMs,
      samples.rowAt(atMs),
      this.lanes().faults,
      this.info.durationMs,
    );
    return this.lastFrame;
  }

  lanes(): Lanes {
    this.readLanes ??= readLanes(this.contents.recording, this.recordedMs);
    return this.readLanes;
  }

  series(): Series[] {
    return [...this.contents.series.values()];
  }

  znodesAt(atMs: number, cluster = ""): ZnodeFrame[] {
    const { histories } = this.contents.recording;
    return histories.keys("znode").flatMap((key) => {
      const entry = key.startsWith(keyOf(cluster, "")) ? histories.entryAt("znode", key, atMs) : undefined;
      if (!entry?.value) return [];
      return [{ ...entry.value, changedMs: entry.atMs, watchers: histories.at("watchers", key, atMs) ?? [] }];
    });
  }

  /** The last `limit` records of a KRaft cluster's metadata log, oldest first. */
  metadataRecordsAt(atMs: number, limit: number, cluster = ""): MetadataRecord[] {
    return readMetadataRecords(this.contents.recording.histories, cluster, atMs, limit);
  }

  /**
   * How many records a consumer's polls have returned by then, and the last `limit` of them, oldest first.
   * There are none unless `info.showsRecords`.
   */
  received(consumer: string, atMs: number, limit = 50): { count: number; records: ReceivedRecord[] } {
    return readReceived(this.contents.recording.histories, consumer, atMs, limit);
  }

  hasMessagesAt(atMs: number): boolean {
    const { closeUp } = this.contents;
    return (
      closeUp !== null && closeUp.fromMs <= atMs && Math.min(atMs, this.info.durationMs) <= closeUp.untilMs
    );
  }

  /** Returns the messages that are in flight. */
  messagesAt(atMs: number): Message[] {
    if (!this.hasMessagesAt(atMs)) return [];
    return this.messagesBetween(0, atMs).filter(
      ({ sentMs, arrivedMs }) => atMs < (arrivedMs ?? sentMs + LOST_AFTER_MS),
    );
  }

  /** Returns the captured messages that were sent from `fromMs` to `toMs`, both included. */
  messagesBetween(fromMs: number, toMs: number): Message[] {
    const messages = this.contents.closeUp?.messages ?? [];
    const from = firstIndex(messages.length, (index) => messages[index].sentMs >= fromMs);
    return messages.slice(
      from,
      firstIndex(messages.length, (index) => messages[index].sentMs > toMs),
    );
  }

  nextMessageMs(fromMs: number, direction: 1 | -1): number | null {
    const messages = this.hasMessagesAt(fromMs) ? (this.contents.closeUp?.messages ?? []) : [];
    return neighbour(messages.length, (index) => messages[index].sentMs, fromMs, direction);
  }

  /** This steps through the story's lines, so that a burst of similar events is one step. */
  nextEventMs(fromMs: number, direction: 1 | -1): number | null {
    return neighbour(this.story.length, (index) => this.story[index].atMs, fromMs, direction);
  }
}

function neighbour(length: number, timeOf: (index: number) => number, fromMs: number, direction: 1 | -1) {
  const index =
    direction > 0
      ? firstIndex(length, (each) => timeOf(each) > fromMs)
      : firstIndex(length, (each) => timeOf(each) >= fromMs) - 1;
  return index >= 0 && index < length ? timeOf(index) : null;
}

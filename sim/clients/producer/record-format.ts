import { entryOf } from "../../kernel/collections.ts";
import { type BatchEncoding, type Codec, CompressionCurve, ratioOf } from "../../protocol/compression.ts";
import { keyBytes } from "../../protocol/hashes.ts";
import type { RecordStream } from "../../protocol/records.ts";
import type { ClientRules } from "../../protocol/versions/index.ts";

const BATCH_HEADER_BYTES = 61;
/** The most that format v2 can add to one record: its length, attributes, and two deltas. */
const RECORD_OVERHEAD_BOUND = 21;
/** An offset delta above this takes a second byte. */
const ONE_BYTE_DELTAS = 64;

/** The sizes on the wire of one producer's records, which all have the same key and value size. */
export class RecordFormat implements BatchEncoding {
  /**
   * The size that the client checks against `max.request.size`, and the least that it reserves for a batch. It is
   * that of a record before compression.
   */
  readonly sizeBound: number;
  /** Before compression. */
  readonly recordBytes: number;
  readonly headerBytes: number;
  /** Before format v2, compressed records are the value of one wrapper message. */
  readonly compressedHeaderBytes: number;
  private readonly hasDeltas: boolean;
  private readonly curves = new Map<Codec, CompressionCurve>();
  private readonly curve: CompressionCurve | null;

  /** A size is -1 without a key, or without a value. */
  constructor(
    keySize: number,
    readonly valueBytes: number,
    private readonly rules: Pick<ClientRules, "recordBatches" | "recordTimestamps">,
    readonly codec: Codec = "none",
    private readonly compressibility = 0,
  ) {
    const content = Math.max(0, keySize) + Math.max(0, valueBytes);
    const prefixed = varintBytes(keySize) + varintBytes(valueBytes) + content + 1;
    const legacyOverhead = rules.recordTimestamps ? 34 : 26;
    const legacyBytes = legacyOverhead + content;
    this.hasDeltas = rules.recordBatches;
    this.headerBytes = rules.recordBatches ? BATCH_HEADER_BYTES : 0;
    this.compressedHeaderBytes = rules.recordBatches ? BATCH_HEADER_BYTES : legacyOverhead;
    this.recordBytes = rules.recordBatches ? varintBytes(prefixed + 3) + prefixed + 3 : legacyBytes;
    this.sizeBound = rules.recordBatches
      ? BATCH_HEADER_BYTES + RECORD_OVERHEAD_BOUND + prefixed
      : legacyBytes;
    this.curve = this.curveOf(codec);
  }

  /** The size of a batch as the producer sends it. */
  batchBytes(count: number): number {
    return this.bytesBy(this.curve, count);
  }

  /** The size of a batch in which some records have a key and a value of their own. */
  bytesOf(stream: RecordStream, first: number, count: number): number {
    let plainBytes = this.plainBytes(count);
    const sizeOf = (text: string | null) => (text === null ? -1 : keyBytes(text).length);
    for (let record = first; record < first + count; record++) {
      const value = stream.value(record);
      if (value === undefined) continue;
      const own = new RecordFormat(sizeOf(stream.key(record)), sizeOf(value), this.rules);
      plainBytes += own.recordBytes - this.recordBytes;
    }
    return this.withHeader(this.curve, plainBytes);
  }

  bytesUnder(codec: Codec, count: number): number {
    return this.bytesBy(this.curveOf(codec), count);
  }

  /** The size of so many records before compression, without the batch's header. */
  plainBytes(count: number): number {
    const longDeltas = this.hasDeltas && count > ONE_BYTE_DELTAS ? count - ONE_BYTE_DELTAS : 0;
    return count * this.recordBytes + longDeltas;
  }

  /** Returns how many records fit into a batch of this size before compression. The first record always fits. */
  capacity(batchBytes: number): number {
    const room = batchBytes - this.headerBytes;
    const short = Math.floor(room / this.recordBytes);
    const long = Math.floor((room + ONE_BYTE_DELTAS) / (this.recordBytes + 1));
    return Math.max(1, this.hasDeltas ? Math.min(short, long) : short);
  }

  private bytesBy(curve: CompressionCurve | null, count: number): number {
    return this.withHeader(curve, this.plainBytes(count));
  }

  private withHeader(curve: CompressionCurve | null, plainBytes: number): number {
    return curve === null
      ? this.headerBytes + plainBytes
      : this.compressedHeaderBytes + curve.compressedBytes(plainBytes);
  }

  private curveOf(codec: Codec): CompressionCurve | null {
    if (codec === "none") return null;
    const ratio = ratioOf(codec, this.compressibility);
    return entryOf(
      this.curves,
      codec,
      () => new CompressionCurve(ratio, this.recordBytes, this.compressedHeaderBytes),
    );
  }
}

function varintBytes(value: number): number {
  let bytes = 1;
  for (let limit = 64; value >= limit; limit *= 128) bytes++;
  return bytes;
}

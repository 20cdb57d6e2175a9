import type { Percentiles } from "../../report/report.ts";

// Buckets are 1 µs wide up to 512 µs, and from there on within 0.4% of their value.
const BUCKETS_PER_DOUBLING = 256;
const BUCKETS = 34 * BUCKETS_PER_DOUBLING;
/** Buckets are allocated so many at a time. A run may have thousands of histograms, each with a narrow range in use. */
const PAGE_BITS = 5;
const PAGE_BUCKETS = 1 << PAGE_BITS;
/** Negative zero is no small integer, so a page holds floating-point numbers from the start. */
const EMPTY_PAGE = Array.from({ length: 2 * PAGE_BUCKETS }, () => -0);
const LARGEST_US = 2e12;

/**
 * A histogram of latencies. A whole batch of records is added in constant time, however many buckets it
 * spans.
 */
export class Histogram {
  count = 0;
  maxUs = 0;
  private estimate: { shares: Float64Array; fromCount: number } | null = null;
  /**
   * A page has two numbers for each bucket: the records in that bucket alone, and the change in the density of records
   * that are spread evenly over several.
   */
  private readonly pages: number[][] = [];

  get isEstimating(): boolean {
    return this.estimate !== null;
  }

  /** From now on, records that are added are taken to have latencies like those in `sample`, whatever their own. */
  estimateFrom(sample: Float64Array): void {
    const total = sample.reduce((sum, count) => sum + count, 0);
    this.estimate = { shares: sample.map((count) => count / total || 0), fromCount: this.count };
  }

  stopEstimating(): void {
    this.estimated()?.forEach((count, bucket) => {
      if (count > 0) this.pageOf(bucket)[placeOf(bucket)] += count;
    });
    this.estimate = null;
  }

  /** Adds `count` records whose latencies are evenly spaced from `lowUs` to `highUs`, both included. */
  addSpread(lowUs: number, highUs: number, count: number): void {
    const from = Math.min(Math.max(0, lowUs), LARGEST_US);
    const to = Math.min(Math.max(from, highUs), LARGEST_US);
    const low = bucketOf(from);
    const high = bucketOf(to);
    this.count += count;
    if (this.estimate !== null) return;
    if (to > this.maxUs) this.maxUs = to;
    const lowPage = this.pageOf(low);
    const highPage = this.pageOf(high);
    if (high - low < 2 || count <= 2) {
      lowPage[placeOf(low)] += count / 2;
      highPage[placeOf(high)] += count / 2;
      return;
    }
    // Each end is a record of its own, and the rest share the whole buckets between them.
    const density = (count - 2) / (STARTS[high] - STARTS[low + 1]);
    lowPage[placeOf(low)]++;
    highPage[placeOf(high)]++;
    this.pageOf(low + 1)[placeOf(low + 1) + 1] += density;
    highPage[placeOf(high) + 1] -= density;
  }

  /** The count in each bucket. Subtract an earlier copy to get an interval's. */
  buckets(): Float64Array {
    const result = new Float64Array(bucketOf(this.maxUs) + 1);
    let density = 0;
    for (let bucket = 0; bucket < result.length; bucket++) {
      const page = this.pages[bucket >> PAGE_BITS] ?? EMPTY_PAGE;
      density += page[placeOf(bucket) + 1];
      result[bucket] = page[placeOf(bucket)] + density * (STARTS[bucket + 1] - STARTS[bucket]);
    }
    this.estimated()?.forEach((count, bucket) => {
      result[bucket] += count;
    });
    return result;
  }

  /** The values are in milliseconds. */
  percentiles(): Percentiles {
    const buckets = this.buckets();
    const at = (share: number) => Math.round(Math.min(quantileUs(buckets, share), this.maxUs)) / 1000;
    return { p50: at(0.5), p99: at(0.99), max: Math.round(this.maxUs) / 1000 };
  }

  /** The records in each bucket since `estimateFrom`. */
  private estimated(): Float64Array | undefined {
    const { estimate, count } = this;
    return estimate?.shares.map((share) => share * (count - estimate.fromCount));
  }

  private pageOf(bucket: number): number[] {
    const { pages } = this;
    const index = bucket >> PAGE_BITS;
    return index < pages.length && pages[index] !== EMPTY_PAGE ? pages[index] : this.addPage(index);
  }

  private addPage(index: number): number[] {
    const { pages } = this;
    while (pages.length <= index) pages.push(EMPTY_PAGE);
    pages[index] = EMPTY_PAGE.slice();
    return pages[index];
  }
}

const placeOf = (bucket: number) => 2 * (bucket & (PAGE_BUCKETS - 1));

/** The latency that this share of the records did not exceed; 0 when there are none. */
export function quantileUs(buckets: Float64Array, share: number): number {
  let total = 0;
  for (let bucket = 0; bucket < buckets.length; bucket++) total += buckets[bucket];
  let wanted = total * share - 1e-6;
  for (let bucket = 0; bucket < buckets.length; bucket++) {
    wanted -= buckets[bucket];
    if (wanted <= 0) return (STARTS[bucket] + STARTS[bucket + 1] - 1) / 2;
  }
  return 0;
}

function bucketOf(us: number): number {
  // Bit operations hold only 31 bits, so larger values are scaled down first.
  if (us >= 0x40000000) return 16 * BUCKETS_PER_DOUBLING + bucketOf(us / 65_536);
  const whole = us | 0;
  const shift = Math.max(0, 23 - Math.clz32(whole));
  return shift * BUCKETS_PER_DOUBLING + (whole >> shift);
}

const STARTS = new Float64Array(BUCKETS + 1);
for (let bucket = 0, width = 1; bucket < BUCKETS; bucket++) {
  if (bucket >= 2 * BUCKETS_PER_DOUBLING && bucket % BUCKETS_PER_DOUBLING === 0) width *= 2;
  STARTS[bucket + 1] = STARTS[bucket] + width;
}

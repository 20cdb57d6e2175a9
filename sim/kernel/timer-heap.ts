export interface HeapEntry {
  /** The slot that the heap has given the entry, while it is in the heap. */
  heapSlot: number;
}

/**
 * A binary min-heap on (time, sequence) whose entries can be moved to an earlier time. It orders slot numbers in typed
 * arrays, so a large heap does not visit the entries that it moves, which would miss the processor's cache each time.
 */
export class TimerHeap<Entry extends HeapEntry> {
  private size = 0;
  // These three are by place in the heap. Past `size`, `slots` lists the free slots.
  private times = Float64Array.of(Number.POSITIVE_INFINITY);
  private sequences = new Float64Array(1);
  private slots = new Int32Array(0);
  // These two are by slot.
  private places = new Int32Array(0);
  private readonly entries: (Entry | undefined)[] = [];
  // Most events schedule a successor that is due soon. After a pop the root is left empty for it, which saves
  // sinking a distant timer to the bottom and then raising the successor all the way up.
  private vacant = false;

  /** Call this between a `pop` and the next look at the first entry. */
  settle(): void {
    if (this.vacant) this.fillRoot();
  }

  /** It is infinite if the heap is empty. */
  get firstTime(): number {
    return this.times[0];
  }

  get firstSequence(): number {
    return this.sequences[0];
  }

  pop(): Entry {
    this.times[0] = Number.NEGATIVE_INFINITY;
    this.vacant = true;
    return this.entries[this.slots[0]] as Entry;
  }

  push(entry: Entry, time: number, sequence: number): void {
    const { vacant } = this;
    if (!vacant && this.size === this.slots.length) this.grow();
    const slot = this.slots[vacant ? 0 : this.size];
    entry.heapSlot = slot;
    this.entries[slot] = entry;
    this.vacant = false;
    if (vacant) this.sink(slot, time, sequence);
    else this.raise(this.size++, slot, time, sequence);
  }

  /** Moves an entry that is in the heap to this time, if that is earlier than its own. */
  advance({ heapSlot }: Entry, time: number, sequence: number): void {
    const place = this.places[heapSlot];
    if (time < this.times[place]) this.raise(place, heapSlot, time, sequence);
  }

  private fillRoot(): void {
    const { slots } = this;
    const free = slots[0];
    const last = --this.size;
    this.vacant = false;
    this.entries[free] = undefined;
    if (last > 0) this.sink(slots[last], this.times[last], this.sequences[last]);
    else this.times[0] = Number.POSITIVE_INFINITY;
    slots[last] = free;
  }

  private raise(from: number, slot: number, time: number, sequence: number): void {
    const { times, sequences } = this;
    let place = from;
    while (place > 0) {
      const parent = (place - 1) >> 1;
      const above = times[parent];
      if (above < time || (above === time && sequences[parent] < sequence)) break;
      this.put(place, this.slots[parent], above, sequences[parent]);
      place = parent;
    }
    this.put(place, slot, time, sequence);
  }

  /** Starts at the root. */
  private sink(slot: number, time: number, sequence: number): void {
    const { times, sequences, size } = this;
    let place = 0;
    for (let child = 1; child < size; child = 2 * place + 1) {
      const left = times[child];
      const right = child + 1 < size ? times[child + 1] : Number.POSITIVE_INFINITY;
      const below = Math.min(left, right);
      // This uses arithmetic in place of a branch, since the processor cannot predict which child is earlier.
      child += +(right < left);
      if (right === left && sequences[child + 1] < sequences[child]) child++;
      if (time < below || (time === below && sequence < sequences[child])) break;
      this.put(place, this.slots[child], below, sequences[child]);
      place = child;
    }
    this.put(place, slot, time, sequence);
  }

  private put(place: number, slot: number, time: number, sequence: number): void {
    this.times[place] = time;
    this.sequences[place] = sequence;
    this.slots[place] = slot;
    this.places[slot] = place;
  }

  private grow(): void {
    const { size, times, sequences, slots, places } = this;
    const capacity = Math.max(256, 2 * size);
    this.times = new Float64Array(capacity);
    this.times.set(times);
    this.sequences = new Float64Array(capacity);
    this.sequences.set(sequences);
    this.slots = new Int32Array(capacity);
    this.slots.set(slots);
    this.places = new Int32Array(capacity);
    this.places.set(places);
    for (let slot = size; slot < capacity; slot++) {
      this.slots[slot] = slot;
      this.entries.push(undefined);
    }
  }
}

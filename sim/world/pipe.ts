import type { Clock, Timer } from "../kernel/clock.ts";
import { MS, SECOND } from "../kernel/time.ts";
import type { Link, NetworkHost } from "./network.ts";
import { Flow } from "./nic.ts";

export class Packet {
  dueUs = 0;
  /** What is left to carry: less than `bytes` when a change of bandwidth caught it half way. */
  wireBytes: number;
  passedIngress = false;
  onArrival: (() => void) | null = null;
  /** The packet behind it in its pipe. */
  next: Packet | null = null;

  constructor(
    readonly kind: "data" | "repeat" | "syn" | "syn-ack" | "fin" | "reset",
    readonly message: unknown,
    readonly bytes: number,
  ) {
    this.wireBytes = bytes;
  }
}

export interface PipeEnd {
  arrived(packet: Packet): void;
  /** TCP gave up on what this end sent. */
  timedOut(): void;
}

// Linux's defaults.
export const SEGMENT_BYTES = 1448;
/** A message shorter than this needs no event for its first byte. */
const BRIEF_US = 250;
const TICK_US = 4 * MS;
const MIN_RETRANSMIT_US = 200 * MS + TICK_US;
/** A receiver holds its acknowledgement back for this long, in the hope of sending it with an answer. */
const DELAYED_ACK_US = 40 * MS;
const SYN_RETRANSMIT_US = SECOND;
const MAX_RETRANSMIT_US = 120 * SECOND;
const EVENLY_SPACED_SYNS = 5;
const RETRIES = { open: 15, orphaned: 8, syn: 10 };

/** One direction of a TCP connection: a queue with one scheduled event, the arrival of its head. */
export class Pipe {
  /** The smaller of the sender's and the receiver's socket buffers. */
  windowBytes = Number.POSITIVE_INFINITY;
  /** Its sender has closed it. */
  orphaned = false;
  /** Its head was lost, and waits to be sent again. */
  stalled = false;
  private head: Packet | null = null;
  private tail: Packet | null = null;
  private readonly clock: Clock;
  private readonly timer: Timer;
  private retries = 0;
  private retransmitUs = 0;
  /** When the last packet arrived, or -1 once the receiver has answered it. */
  private deliveredUs = -1;
  /** The receiver acknowledges at once after a quiet spell, and otherwise delays. */
  private delaysAcks = false;
  /** The smoothed wait for an acknowledgement, which TCP counts as part of the round trip. */
  private ackDelayUs = 0;
  private readonly egress = new Flow();
  private readonly betweenSites: Flow | null;
  private readonly ingress = new Flow();
  private windowUntilUs = 0;

  constructor(
    private readonly link: Link,
    private readonly from: NetworkHost,
    private readonly to: NetworkHost,
    private readonly sender: PipeEnd,
    private readonly receiver: PipeEnd,
  ) {
    this.clock = from.world.clock;
    this.betweenSites = link.site && new Flow();
    this.timer = this.clock.timer(Pipe.headIsDue, this);
  }

  private static headIsDue(pipe: Pipe): void {
    if (pipe.stalled) pipe.retransmit();
    else pipe.arrive();
  }

  send(packet: Packet, delayUs: number): void {
    const { tail } = this;
    if (tail === null) this.head = packet;
    else tail.next = packet;
    this.tail = packet;
    if (this.stalled) return;
    this.transmit(packet, this.clock.now + delayUs);
    if (tail === null) this.awaitHead();
  }

  /** The receiver has sent something, which also acknowledges what it has had. */
  answered(): void {
    if (this.deliveredUs < 0) return;
    const waitedUs = this.clock.now - this.deliveredUs;
    this.deliveredUs = -1;
    this.delaysAcks = waitedUs < MIN_RETRANSMIT_US;
    const delayUs = this.delaysAcks ? Math.min(waitedUs, DELAYED_ACK_US) : 0;
    this.ackDelayUs += (delayUs - this.ackDelayUs) >> 3;
  }

  /** Its last packet has arrived, but the sender has yet to be told. */
  get awaitsAck(): boolean {
    const isRecent = this.deliveredUs >= 0 && this.clock.now - this.deliveredUs < DELAYED_ACK_US;
    return this.head === null && this.delaysAcks && isRecent;
  }

  /** Whatever comes from the receiver carries the acknowledgement that was lost, so the wait for a retransmission ends. */
  heardBack(): void {
    if (this.head?.kind !== "repeat") return;
    this.head = this.head.next;
    this.retries = 0;
    this.stalled = false;
    if (this.head === null) this.clear();
    else this.transmitAll();
  }

  clear(): void {
    this.head = this.tail = null;
    this.timer.cancel();
    this.stalled = false;
  }

  /** The bandwidth at one end has changed: what is still under way goes on at the new rate. */
  retime(usPerByteBefore: number): void {
    const { head } = this;
    if (this.stalled || head === null) return;
    const bytesLeft = (Math.max(head.dueUs, this.ingress.untilUs) - this.clock.now) / usPerByteBefore;
    if (head.passedIngress || usPerByteBefore >= this.to.ingress.usPerByte) {
      head.wireBytes = Math.min(head.wireBytes, Math.ceil(bytesLeft));
    }
    this.transmitAll();
  }

  private transmit(packet: Packet, startUs: number): void {
    const { link, from, betweenSites } = this;
    const bytes = packet.wireBytes;
    const roundTripUs = 2 * link.latencyUs;
    from.egress.book(this.egress, startUs, bytes);
    if (betweenSites !== null) link.site?.from(from).book(betweenSites, startUs, bytes);
    // One window may leave at once, and one more with each round trip.
    this.windowUntilUs = Math.max(this.windowUntilUs, startUs) + (bytes * roundTripUs) / this.windowBytes;
    // A lost segment that others follow is noticed, and made good, within a round trip.
    const recoveryUs = link.loss === 0 ? 0 : Math.floor(bytes / SEGMENT_BYTES) * link.loss * roundTripUs;
    const leftUs =
      Math.max(this.egress.untilUs, betweenSites?.untilUs ?? 0, this.windowUntilUs - roundTripUs) +
      recoveryUs;
    packet.dueUs = leftUs + link.latencyUs + link.jitterUs * link.random.next();
  }

  private transmitAll(): void {
    this.egress.untilUs = this.ingress.untilUs = this.windowUntilUs = 0;
    if (this.betweenSites) this.betweenSites.untilUs = 0;
    for (let packet = this.head; packet !== null; packet = packet.next) {
      packet.passedIngress = false;
      this.transmit(packet, this.clock.now);
    }
    this.awaitHead();
  }

  private awaitHead(): void {
    const { dueUs, wireBytes } = this.head as Packet;
    const transferUs = wireBytes * this.from.egress.usPerByte;
    this.timer.at(transferUs > BRIEF_US ? dueUs - transferUs : dueUs);
  }

  private arrive(): void {
    const { link, to } = this;
    const packet = this.head as Packet;
    if (
      link.cut ||
      !to.powered ||
      (link.loss > 0 && !packet.passedIngress && link.random.next() < link.loss)
    ) {
      this.stall();
      return;
    }
    const { now } = this.clock;
    if (!packet.passedIngress) {
      // Booked on arrival, so that neither a cut link nor a distant sender holds up the receiver.
      packet.passedIngress = true;
      const firstByteUs = Math.max(
        now - BRIEF_US,
        packet.dueUs - packet.wireBytes * this.from.egress.usPerByte,
      );
      to.ingress.book(this.ingress, firstByteUs, packet.wireBytes);
    }
    const doneUs = Math.max(packet.dueUs, this.ingress.untilUs);
    if (doneUs > now + 1) {
      this.timer.at(doneUs);
      return;
    }
    this.retries = 0;
    this.deliveredUs = now;
    this.head = packet.next;
    // A packet that has been delivered must not keep the later ones from the garbage collector.
    packet.next = null;
    if (this.head === null) this.tail = null;
    else this.awaitHead();
    packet.onArrival?.();
    this.receiver.arrived(packet);
  }

  /** TCP doubles its wait after each loss, so a healed link stays silent for up to as long as it was cut. */
  private stall(): void {
    this.from.lostPackets++;
    this.to.lostPackets++;
    const isSyn = this.head?.kind === "syn";
    if (this.retries > (isSyn ? RETRIES.syn : this.orphaned ? RETRIES.orphaned : RETRIES.open)) {
      this.clear();
      this.sender.timedOut();
      return;
    }
    const firstUs = isSyn ? SYN_RETRANSMIT_US : MIN_RETRANSMIT_US + 2 * this.link.latencyUs + this.ackDelayUs;
    const doubles = this.retries++ >= (isSyn ? EVENLY_SPACED_SYNS : 1);
    this.retransmitUs = doubles ? Math.min(2 * this.retransmitUs, MAX_RETRANSMIT_US) : firstUs;
    this.stalled = true;
    this.timer.after(this.retransmitUs + this.link.random.below(timerGrainUs(this.retransmitUs)));
  }

  private retransmit(): void {
    if (this.link.cut || !this.to.powered) {
      this.stall();
      return;
    }
    this.stalled = false;
    this.transmitAll();
  }
}

/** The kernel's timer wheel rounds a wait up to a slot. Each level has 64, eight times as coarse as the last one's. */
function timerGrainUs(waitUs: number): number {
  let grainUs = TICK_US;
  while (waitUs >= 64 * grainUs) grainUs *= 8;
  return grainUs;
}

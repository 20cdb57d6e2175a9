import type { Message } from "../../sim/index.ts";
import { askAbout } from "../inspector/questions.ts";
import { playing, selection } from "../state/index.ts";
import { along, type Box, type Boxes, clientRoute, dropRoute, type Point, roundedPath } from "./geometry.ts";
import type { Scene } from "./scene.ts";

interface Flight {
  message: Message;
  text: string;
  /** How far along its route it is. This is 1 once it has arrived. */
  share: number;
}

const MOST_FLIGHTS = 12;
/** How many real seconds a message stays visible where it arrived. */
const LINGER = 0.6;
/** At ordinary speeds, a record's journey is stretched to this many real seconds. */
const RECORD_JOURNEY = 0.7;

/** In slow motion: every request and response, where it really is. */
function messageFlights({ replay, frame, msPerSecond, selected }: Scene): Flight[] {
  const { atMs } = frame;
  const lingerMs = LINGER * msPerSecond;
  const arrived = replay
    .messagesBetween(atMs - 4 * lingerMs, atMs)
    .filter(({ arrivedMs }) => arrivedMs !== null && arrivedMs <= atMs && atMs - arrivedMs < lingerMs);
  const flying = replay.messagesAt(atMs);
  // A response replaces its request.
  const exchange = ({ from, to, api }: Message) => `${[from, to].sort()} ${api}`;
  const resting = new Map(arrived.map((one) => [exchange(one), one]));
  for (const one of flying) resting.delete(exchange(one));
  const messages = [...resting.values(), ...flying];
  const concerned = messages.filter((one) => [one.from, one.to, ...one.partitions].includes(selected ?? ""));
  // Of many messages on one link, only the newest is drawn.
  const newest = new Map(
    (messages.length > MOST_FLIGHTS && concerned.length > 0 ? concerned : messages)
      .sort((a, b) => a.sentMs - b.sentMs)
      .map((one) => [`${one.from} ${one.to} ${one.api}`, one]),
  );
  return [...newest.values()].slice(-MOST_FLIGHTS).map((message) => {
    const { sentMs, arrivedMs, api, kind } = message;
    // A message that never arrives stops half way, at the cut.
    const share =
      arrivedMs === null
        ? Math.min(0.5, (atMs - sentMs) / msPerSecond)
        : (atMs - sentMs) / (arrivedMs - sentMs || 1);
    return {
      message,
      share: Math.min(1, share),
      text: kind === "request" ? api : `${api} ${message.error ? "✕" : "↩"}`,
    };
  });
}

/**
 * At low rates each record is drawn, slowed so that it can be seen. It still enters and leaves the log on
 * time.
 */
function recordFlights({ replay, frame, msPerSecond }: Scene): Flight[] {
  const journeyMs = RECORD_JOURNEY * msPerSecond;
  return replay
    .messagesBetween(frame.atMs - journeyMs, frame.atMs + journeyMs)
    .flatMap((message): Flight[] => {
      const { record, records, traffic, sentMs, arrivedMs } = message;
      if (!record || arrivedMs === null || (traffic !== "produce" && traffic !== "consume")) return [];
      const share = (frame.atMs - (traffic === "produce" ? arrivedMs - journeyMs : sentMs)) / journeyMs;
      const text = `${record.key ?? "record"}${records > 1 ? ` +${records - 1}` : ""}`;
      return share >= 0 && share < 1 ? [{ message, share, text }] : [];
    })
    .slice(0, MOST_FLIGHTS / 2);
}

/** Messages keep clear of the cards at either end. */
const MARGIN = 0.08;

export default function Flights({ scene, boxes, isSlow }: { scene: Scene; boxes: Boxes; isSlow: boolean }) {
  const flights = isSlow ? messageFlights(scene) : recordFlights(scene);
  const chosen = selection.value?.kind === "message" ? selection.value.message.id : null;
  const routed = flights.flatMap((flight) => {
    const route = routeOf(flight.message, scene, boxes);
    return route ? [{ ...flight, route }] : [];
  });
  return (
    <div class="flights" data-part="messages">
      <svg class="wires" aria-hidden="true">
        {routed.map(
          ({ message, route, share }) =>
            share < 1 && <path key={message.id} class="trail" d={roundedPath(route)} />,
        )}
      </svg>
      {routed.map(({ message, route, share, text }) => {
        const [x, y] = along(route, MARGIN + share * (1 - 2 * MARGIN));
        const label = `${message.api} ${message.kind} from ${message.from} to ${message.to}: ${message.summary}`;
        return (
          <button
            key={message.id}
            type="button"
            class="flight clip"
            data-kind={message.error ? "error" : message.kind}
            data-arrived={share >= 1}
            style={{ translate: `${x}px ${y}px` }}
            title={label}
            aria-label={label}
            aria-current={message.id === chosen}
            // This reacts to the press, because the mark would have moved on before a click ended.
            onPointerDown={() => {
              playing.value = false;
            }}
            onClick={() => askAbout({ kind: "message", message })}
          >
            {text}
          </button>
        );
      })}
    </div>
  );
}

function routeOf(message: Message, { frame, layout }: Scene, boxes: Boxes): Point[] | null {
  // When consumers are below the brokers, a route to one member would cross the others. So it ends at their
  // group.
  const groupOf = (name: string) =>
    frame.groups.find(({ members }) => members.some((one) => one.name === name));
  const fleetOf = (name: string) =>
    frame.producers.find(({ instances }) => instances.some((one) => one.name === name));
  const anchorOf = (name: string) =>
    layout.stacked && groupOf(name) ? `group ${groupOf(name)?.name}` : (fleetOf(name)?.name ?? name);
  const [from, to, all] = [message.from, message.to, "brokers"].map((name) => boxes.get(anchorOf(name)));
  if (!from || !to || !all || from === to) return null;
  const fromBroker = frame.node(message.from)?.kind === "broker";
  const toBroker = frame.node(message.to)?.kind === "broker";
  if (!layout.cell || (!fromBroker && !toBroker))
    return [
      [from.x, from.y],
      [to.x, to.y],
    ];
  if (fromBroker && toBroker) {
    // Replication runs along its partition's row. Anything else goes between the brokers' headings.
    const row = message.partitions.map((name) => boxes.get(`${name}@${message.from}`)).find(Boolean);
    const y =
      (message.traffic === "replication" && row ? row.y : from.top) + (message.kind === "request" ? -9 : 9);
    return [
      [from.x, y],
      [to.x, y],
    ];
  }
  return fromBroker ? towardBroker(to, from, all).reverse() : towardBroker(from, to, all);
}

function towardBroker(other: Box, broker: Box, all: Box): Point[] {
  return other.bottom < all.top && other.right > all.left && other.left < all.right
    ? dropRoute(other, broker, (other.bottom + all.top) / 2)
    : clientRoute(other, broker, all);
}

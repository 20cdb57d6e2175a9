import { useEffect, useRef } from "preact/hooks";
import type { ProducerFrame } from "../../sim/index.ts";
import { formatCount } from "../design/format.ts";
import { Icon } from "../design/icon.tsx";
import { reveal } from "../design/keyboard-focus.ts";
import { word } from "../learn/words.ts";
import { conditionOf, isDown } from "../stage/condition.ts";
import { DeedButton } from "./deed-button.tsx";
import { sendSteadily, steadyProducerOf, stopSending } from "./deeds.ts";
import { SendForm } from "./forms.tsx";
import { Column } from "./parts.tsx";
import { type PastAction, pastActions, producerEntry } from "./past.ts";
import type { BoardProps } from "./shown.ts";

export function Producers({ replay, frame, shown }: BoardProps) {
  const sendCard = useRef<HTMLDivElement>(null);
  const hasTopic = frame.topics.length > 0;
  const hadTopic = useRef(hasTopic);
  // The first topic's form goes away, and hands the focus to the next step.
  useEffect(() => {
    if (!hadTopic.current && document.activeElement?.closest(".board"))
      reveal(sendCard.current?.querySelector<HTMLElement>("[type=submit]") ?? null);
    hadTopic.current = hasTopic;
  }, [hasTopic]);
  const omitted = frame.producers.filter((one) => !isDown(one) && !shown.producers.includes(one)).length;
  return (
    <Column name="producers" omitted={omitted}>
      {!hasTopic ? (
        <p class="placeholder soft">{word("producersWait")}</p>
      ) : (
        <div ref={sendCard} class="card-box" data-goal="send">
          <SendForm frame={frame}>
            {(topic) =>
              !frame.producers.some(({ name }) => name === steadyProducerOf(topic)) && (
                <DeedButton
                  label={word("sendSteadily")}
                  class="button quiet"
                  deed={(now) => sendSteadily(now, topic)}
                />
              )
            }
          </SendForm>
        </div>
      )}
      {shown.producers.map((producer) => (
        <Producer key={producer.name} producer={producer} replay={replay} frame={frame} />
      ))}
    </Column>
  );
}

/** The rate that it last sent at, and whether it still does. Null for one that sends only when it is told to. */
function steadyRateOf(name: string, past: PastAction[]): { rate: number; isOn: boolean } | null {
  const changes = past.flatMap(({ entry }) =>
    entry.do === "set-rate" && entry.producer === name && !entry.for ? [Number(entry.rate)] : [],
  );
  const own = producerEntry(name);
  // One that stops by itself cannot be set going again.
  if (own?.stop !== undefined) return null;
  const rates = [Number(own?.rate ?? 0), ...changes];
  const rate = rates.findLast((each) => each > 0);
  return rate ? { rate, isOn: rates.at(-1) === rate } : null;
}

function Producer({ producer, replay, frame }: Omit<BoardProps, "shown"> & { producer: ProducerFrame }) {
  const { name, acked, pending, failed, topics } = producer;
  const trouble = conditionOf(producer, { frame, replay }).word;
  const steady = isDown(producer) ? null : steadyRateOf(name, pastActions(replay, frame));
  return (
    <div class="card-box writer" data-writer={name}>
      <div>
        <b class="clip" title={name}>
          {name}
        </b>
        <span class="soft number">
          {word("sentCount", { count: formatCount(acked) })}
          {trouble && ` · ${trouble}`}
          {pending > 1 && (
            <span class="warning"> · {word("waitingCount", { count: formatCount(pending) })}</span>
          )}
          {failed > 0 && <span class="bad"> · {word("failedCount", { count: formatCount(failed) })}</span>}
        </span>
      </div>
      {steady && (
        <DeedButton
          class="button quiet square"
          label={word(steady.isOn ? "stopName" : "startName", { name })}
          deed={(now) => (steady.isOn ? stopSending(name) : sendSteadily(now, topics[0], name, steady.rate))}
        >
          <Icon name={steady.isOn ? "pause" : "play"} />
        </DeedButton>
      )}
    </div>
  );
}

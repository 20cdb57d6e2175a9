import type { BrokerFrame, Frame } from "../../sim/index.ts";
import { Icon } from "../design/icon.tsx";
import { Popover } from "../design/popover.tsx";
import { word } from "../learn/words.ts";
import { isDown } from "../stage/condition.ts";
import { DeedButton } from "./deed-button.tsx";
import { addBroker, changeBroker, MOST, spreadPartitions } from "./deeds.ts";
import { Omitted } from "./parts.tsx";

export function Brokers({ frame }: { frame: Frame }) {
  const { brokers } = frame;
  const loads = brokers.map(({ replicas }) => replicas);
  const isUneven = Math.max(...loads) - Math.min(...loads) > 1 && !brokers.some(isDown);
  const isMoving = frame.reassignments.some(({ finishedMs }) => finishedMs === null);
  return (
    <footer class="board-brokers">
      <h3>{word("brokers")}</h3>
      {brokers.slice(0, MOST.brokers).map((broker) => (
        <Broker key={broker.name} broker={broker} />
      ))}
      <Omitted count={brokers.length - MOST.brokers} />
      <DeedButton
        class="button quiet"
        label={word("addBroker")}
        disabled={brokers.length >= MOST.brokers}
        deed={addBroker}
      >
        <Icon name="plus" /> {word("broker")}
      </DeedButton>
      {isUneven && (
        <DeedButton class="button quiet" label={word("spread")} disabled={isMoving} deed={spreadPartitions} />
      )}
    </footer>
  );
}

function Broker({ broker }: { broker: BrokerFrame }) {
  const { id, name, replicas } = broker;
  const choices = isDown(broker)
    ? ([["start", "startName"]] as const)
    : ([
        ["stop", "stopName"],
        ["kill", "crashName"],
      ] as const);
  const face = (
    <>
      <i class={isDown(broker) ? "light bad" : "light ok"} />
      {name}
      <span class={isDown(broker) ? "bad" : "soft"}>
        {isDown(broker) ? word("down") : word("holds", { count: replicas })}
      </span>
    </>
  );
  return (
    <Popover button={face}>
      {(close) =>
        choices.map(([verb, label]) => (
          <DeedButton
            key={verb}
            class="menu-item"
            label={word(label, { name })}
            deed={() => changeBroker(verb, id, name)}
            onDone={close}
          />
        ))
      }
    </Popover>
  );
}

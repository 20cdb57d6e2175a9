import { signal } from "@preact/signals";
import { Icon } from "../design/icon.tsx";
import { onDemand } from "../design/on-demand.tsx";
import { Popover } from "../design/popover.tsx";

/** The names of the series that the timeline draws. */
export const charted = signal<readonly string[]>(["acked", "latency", "lag"]);

const SeriesList = onDemand(() => import("./series-list.tsx"));

export function ChartPicker() {
  return (
    <Popover
      class="button quiet square"
      label="Choose charts"
      title="Choose charts"
      button={<Icon name="chart" />}
    >
      {() => <SeriesList charted={charted} />}
    </Popover>
  );
}

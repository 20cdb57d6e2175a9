import { signal } from "@preact/signals";
import type { ComponentChild, ComponentType } from "preact";
import { useEffect } from "preact/hooks";

/** Keeps a module's default export out of the first load. `meanwhile` stands in until it has come. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile: ComponentChild = <p class="waiting soft">Loading…</p>,
): ComponentType<Props> {
  const module = signal<{ default: ComponentType<Props> } | "failed" | null>(null);
  return function OnDemand(props) {
    useEffect(() => {
      load().then(
        (loaded) => (module.value = loaded),
        () => (module.value = "failed"),
      );
    }, []);
    const loaded = module.value;
    if (loaded === "failed")
      return <p class="waiting bad">This could not be loaded. Reload the page; your work is kept.</p>;
    return loaded ? <loaded.default {...props} /> : meanwhile;
  };
}

import { type Scope, settings } from "./index.ts";
import { spellSetting } from "./values.ts";

/** A modelled setting's value as Kafka's tools print it. */
export function settingText(scope: Scope, name: string, value: unknown): string {
  const type = settings[scope].get(name)?.type;
  return (type && spellSetting(type, value, "java")) ?? String(value);
}

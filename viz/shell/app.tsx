import { computed } from "@preact/signals";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { Icon, IconButton } from "../design/icon.tsx";
import { onDemand } from "../design/on-demand.tsx";
import { inPageWords } from "../design/page-words.ts";
import { Tabs } from "../design/tabs.tsx";
import { ShareButton } from "../share/share-button.tsx";
import { notice, run, view } from "../state/index.ts";
import { WorkspaceButton } from "../workspace/workspace-button.tsx";
import { showsHelp } from "./keys.ts";
import { ScenarioPicker } from "./picker.tsx";
import { theme, toggleTheme } from "./theme.ts";
import { type View, views } from "./views.tsx";
import { WaysIn } from "./ways-in.tsx";
import "./shell.css";

const Help = onDemand(() => import("./help.tsx"));

const hasHeadStart = computed(() => run.headStart.value === 1);

function openHelp(): void {
  showsHelp.value = true;
}

export function App() {
  const current = views.find(({ id }) => id === view.value) ?? views[0];
  // On a phone, the button that opens another view may be far down the page.
  useEffect(() => void scrollTo(0, 0), [current]);
  return (
    <div
      class="app"
      data-status={run.status.value}
      data-head-start={hasHeadStart.value || undefined}
      data-digest={run.replay.value?.report?.digest}
    >
      <header class="masthead">
        <h1>
          <Logo /> Highwater
        </h1>
        <div class="masthead-scenario">
          <ScenarioPicker />
          <RunFacts />
        </div>
        <nav>
          <Tabs
            label="Views"
            tabs={views}
            current={current.id}
            onChange={(id) => {
              view.value = id;
            }}
          />
        </nav>
        <div class="masthead-tools">
          <WorkspaceButton />
          <IconButton icon="help" label="Legend, terms and keys" onClick={openHelp} />
          <IconButton
            icon={theme.value === "dark" ? "sun" : "moon"}
            label={theme.value === "dark" ? "Light theme" : "Dark theme"}
            onClick={toggleTheme}
          />
          <ShareButton />
        </div>
      </header>
      <WaysIn />
      <main>
        <Guarded key={current.id} {...current} />
        <Notice />
      </main>
      {showsHelp.value && <Help />}
    </div>
  );
}

function Logo() {
  return (
    <svg class="logo" viewBox="0 0 20 20" aria-hidden="true">
      <path d="M1 3h17v4H1z" fill="var(--hue-0)" />
      <path d="M1 8h14v4H1z" fill="var(--hue-1)" />
      <path d="M1 13h10v4H1z" fill="var(--hue-2)" />
      <path d="M10 0h2v20h-2z" fill="var(--ink)" />
    </svg>
  );
}

function RunFacts() {
  const info = run.replay.value?.info;
  return (
    <span class="run-facts soft clip">
      {info && `Kafka ${info.kafka} · ${info.mode === "kraft" ? "KRaft" : "ZooKeeper"} · seed ${info.seed}`}
    </span>
  );
}

/** A view that fails to draw leaves the others, and the scenario, within reach. */
function Guarded({ Component }: View) {
  const [error, retry] = useErrorBoundary((thrown) => console.error(thrown));
  if (!error) return <Component />;
  return (
    <p class="waiting" role="alert">
      This view could not be drawn. That is a fault in Highwater, not in the scenario.{" "}
      <button type="button" class="link" onClick={retry}>
        Try again
      </button>
    </p>
  );
}

const GOOD_NEWS_MS = 5000;
const OFFER_MS = 15_000;

function dismiss(): void {
  notice.value = null;
}

/** A success message goes away by itself. A problem stays until it is dismissed. */
function Notice() {
  const shown = notice.value;
  useEffect(() => {
    if (shown?.severity !== "ok") return;
    const timer = setTimeout(dismiss, shown.action ? OFFER_MS : GOOD_NEWS_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  if (!shown) return null;
  return (
    <div class="notice" data-severity={shown.severity} role={shown.severity === "bad" ? "alert" : "status"}>
      <span class={shown.severity}>
        <Icon name={shown.severity} />
      </span>
      <p>{inPageWords(shown.text)}</p>
      {shown.action && (
        <button type="button" class="button" onClick={shown.action.act}>
          {shown.action.label}
        </button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  );
}

import { useEffect, useState } from "preact/hooks";
import { formatTime } from "../design/format.ts";
import { draft, shareable, view } from "../state/index.ts";
import { LinkError, writeLink } from "./link.ts";
import { SaveButtons } from "./save-buttons.tsx";
import "./share.css";

function currentLink(): { url: string; atMs: number } | LinkError {
  // Such text could be anything that was pasted, and nobody could run it.
  if (!draft.peek())
    return new LinkError("The scenario is not valid JSON. Correct it under Edit, and then share it.");
  const shared = shareable();
  try {
    // Under Learn, only the sandbox has a scenario to share.
    const fragment = writeLink(shared) + (view.peek() === "learn" ? "&sandbox" : "");
    return { url: new URL(fragment, location.href).href, atMs: shared.atMs };
  } catch (error) {
    if (error instanceof LinkError) return error;
    throw error;
  }
}

export default function SharePanel() {
  const [link] = useState(currentLink);
  const [status, setStatus] = useState("");

  useEffect(() => {
    if (link instanceof LinkError) return;
    const byHand = "Copy the link from the box.";
    // There is no clipboard on a page served over plain HTTP.
    const copied = navigator.clipboard?.writeText(link.url).then(
      () => "Link copied.",
      () => byHand,
    );
    Promise.resolve(copied ?? byHand).then(setStatus);
  }, [link]);

  const saveButtons = draft.value && <SaveButtons arePartsOfScenario={view.value !== "learn"} />;
  if (link instanceof LinkError)
    return (
      <div class="share">
        <p class="bad">{link.message}</p>
        {saveButtons}
      </div>
    );
  const isLocal = location.protocol === "file:" || ["127.0.0.1", "localhost"].includes(location.hostname);
  return (
    <div class="share">
      <b role="status">{status}</b>
      <input
        class="input"
        readOnly
        aria-label="Share link"
        value={link.url}
        onFocus={(event) => event.currentTarget.select()}
      />
      <p class="soft">
        It holds the scenario, its seed and the playhead at {formatTime(link.atMs * 1000)}. Nothing is
        uploaded.
      </p>
      {isLocal && <p class="soft">This page is on your machine. For someone else, save the replay.</p>}
      {saveButtons}
    </div>
  );
}

import type { Word } from "../../sim/index.ts";
import { fragment } from "./location.ts";
import { TextToCopy } from "./text-to-copy.tsx";
import { word } from "./words.ts";

/** A file, or a server that only this computer can reach. */
const isLocal = ({ protocol, hostname }: URL) =>
  protocol === "file:" || /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/.test(hostname);

export function Links({ title, label = "linkToStep" }: { title: string; label?: Word }) {
  const url = new URL(fragment.value ?? "", location.href);
  const frame = Object.assign(document.createElement("iframe"), {
    src: `${url.href}&embed`,
    title,
    width: "100%",
    height: "720",
  });
  const links = [
    [word(label), url.href],
    [word("embed"), frame.outerHTML],
  ];
  return (
    <div class="step-links">
      {isLocal(url) && (
        <p class="warning" role="note">
          {word("localLink", { address: url.host || "file:" })}
        </p>
      )}
      {links.map(([label, value]) => (
        <TextToCopy key={label} label={label} value={value} />
      ))}
    </div>
  );
}

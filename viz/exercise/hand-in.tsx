import { download, fileStem } from "../design/download.ts";
import { TextToCopy } from "../learn/text-to-copy.tsx";
import { word } from "../learn/words.ts";
import { pack } from "../share/link.ts";
import type { Work } from "./work.ts";

/** `address` leads to the exercise, so that the teacher can open the link and watch the same run. */
export function HandIn({ work, address }: { work: Work; address: string }) {
  const submission = work.submission();
  const link = new URL(`#${address}&answer=${pack(JSON.stringify(submission))}`, location.href).href;
  const save = () =>
    download(
      `${fileStem(`${submission.exercise} ${submission.student}`)}.json`,
      `${JSON.stringify(submission, null, 2)}\n`,
    );
  const isUnsolved = work.run.status.value !== "running" && work.marking.value?.status !== "pass";
  return (
    <div class="hand-in">
      <p>{word("handInExplained")}</p>
      {isUnsolved && <p class="warning">{word("handInUnsolved")}</p>}
      <button type="button" class="button primary" onClick={save}>
        {word("saveFile")}
      </button>
      <TextToCopy label={word("handInLink")} value={link} />
    </div>
  );
}

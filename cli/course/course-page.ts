import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { languageAttributes } from "../../common/language.ts";
import type { Course } from "../../sim/index.ts";
import { scriptJson } from "../../viz/share/supplied.ts";

/** The one-file page with a course in it, which `viz/learn/course.ts` reads. It fetches nothing, so any host will do. */
export function coursePage(template: string, course: Course): string {
  const { lang, dir } = languageAttributes(course.lang);
  const bodyAt = template.lastIndexOf("<body>");
  const head = template
    .slice(0, bodyAt)
    .replace(/<html[^>]*>/, `<html lang="${lang}" dir="${dir}">`)
    .replace(/<meta name="description"[^>]*>/, () =>
      renderToString(h("meta", { name: "description", content: course.summary ?? course.title })),
    )
    .replace(/<title>.*?<\/title>/, () => renderToString(h("title", null, course.title)));
  // The page's other tabs stay English.
  return `${head}<body lang="en" dir="ltr">
<script type="application/json" id="supplied-course">${scriptJson(course)}</script>
<script>if (!location.hash) history.replaceState(null, "", "#learn");</script>${template.slice(bodyAt + "<body>".length)}`;
}

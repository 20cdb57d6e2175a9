import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import controls from "./controls.css?inline";
import tokens from "./tokens.css?inline";

const page = "main{max-width:84rem;margin:auto;padding:24px 16px}h1{margin-bottom:8px;font-size:1.5rem}";

/** A report as one HTML file, with nothing to fetch. */
export function htmlDocument(
  title: string,
  css: string,
  content: ComponentChildren,
  language: { lang: string; dir?: "ltr" | "rtl" } = { lang: "en" },
): string {
  const document = (
    <html lang={language.lang} dir={language.dir}>
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: tokens + controls + css + page }} />
      </head>
      <body>
        <main>{content}</main>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(document)}\n`;
}

// Every screen of a lesson, as a class sees it: on a projector, in another page, and on a phone.

import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { bundledExercises } from "../../exercises/index.ts";
import { bundledLessons } from "../../lessons/index.ts";
import { readLesson } from "../../sim/index.ts";
import { button } from "../../tools/browser/driving.ts";
import { isThorough } from "../thorough.ts";
import { describeInBrowser, openPage } from "./harness.ts";
import { roomFlaws } from "./room-flaws.ts";

const ROOMS = [
  { name: "projector", mode: "&present", viewport: { width: 1280, height: 720 }, leastType: 14 },
  { name: "embed", mode: "&embed", viewport: { width: 800, height: 720 }, leastType: 11 },
  { name: "phone", mode: "", viewport: { width: 390, height: 844 }, leastType: 10, scrolls: true },
];
/** Between them, these have the most brokers, partitions and text. */
const SAMPLE = { projector: "acks", embed: "two-groups", phone: "keys" };

const until = (page: Page, step: number, phase: string) =>
  page.waitForFunction(
    (selector) => document.querySelector(selector) !== null,
    `.lesson[data-step="${step}"][data-phase="${phase}"] .scene`,
  );

/** Stops at each question, each explanation, and the challenge as it is set, missed and solved. */
async function* screensOf(page: Page, text: string) {
  const { steps } = readLesson(text, "lesson");
  for (const [index, step] of [...steps, null].entries()) {
    const label = step ? String(index + 1) : "challenge";
    if (!step || step.predict) {
      await until(page, index, "asking");
      yield `${label}-asked`;
      // A wrong guess stays on screen beside the right answer.
      const wrong = step?.predict.choices.findIndex((choice) => choice !== step.predict.answer);
      await page.keyboard.press(step ? String(wrong + 1) : "PageDown");
    }
    await until(page, index, "told");
    yield label;
    await page.keyboard.press("PageDown");
  }
  await page.locator(".judgement .ok").waitFor();
  yield "solved";
}

describeInBrowser.each(ROOMS)("on a $name", ({ name: room, mode, viewport, ...limits }) => {
  const lessons = bundledLessons.filter(({ name }) => isThorough || name === SAMPLE[room]);

  it.each(lessons)(
    "$name has nothing clipped, covered or too small",
    { timeout: 120_000 },
    async ({ name, text }) => {
      const page = await openPage({ url: `#learn=${name}${mode}`, viewport, reducedMotion: "reduce" });
      const flaws = [];
      for await (const screen of screensOf(page, text)) {
        await page.evaluate(
          () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
        );
        flaws.push(...(await roomFlaws(page, limits)).map((flaw) => `${screen}: ${flaw}`));
        const folder = process.env.SCREENSHOTS;
        if (folder)
          await page.screenshot({ path: join(folder, `${room}-${name}-${screen}.png`), fullPage: true });
      }
      expect(flaws).toEqual([]);
    },
  );
});

describeInBrowser("an exercise", () => {
  it.each(isThorough ? bundledExercises.map(({ name }) => name) : ["keep-the-backlog"])(
    "%s has nothing clipped on a laptop",
    async (name) => {
      const page = await openPage({ url: `#learn=${name}`, reducedMotion: "reduce" });
      await page.getByRole("textbox").first().fill("s1");
      await page.keyboard.press("Enter");
      await button(page, "Run it").click();
      await page.getByText("Not yet.").waitFor();
      expect(await roomFlaws(page, { leastType: 10 })).toEqual([]);
    },
  );
});

describeInBrowser("the search for flaws", () => {
  it("finds each kind, once a style has caused it", async () => {
    const [{ viewport, leastType }] = ROOMS;
    const page = await openPage({ url: "#learn=log&step=3&present", viewport, reducedMotion: "reduce" });
    await until(page, 2, "told");
    expect(await roomFlaws(page, { leastType })).toEqual([]);
    for (const [content, flaw] of [
      [".reason { font-size: 60px !important }", /script-text scrolls/],
      [".lesson { min-height: 900px }", /the page scrolls/],
      [".producer .rate { width: 20px }", /acked\/s" is clipped/],
      [".replica-figures { font-size: 7px !important }", /pixels high/],
      [".scrubber { position: relative; top: -60px; background: red }", /is covered/],
    ]) {
      const style = await page.addStyleTag({ content });
      expect((await roomFlaws(page, { leastType })).join("\n")).toMatch(flaw);
      await style.evaluate((element) => element.remove());
    }
  });
});

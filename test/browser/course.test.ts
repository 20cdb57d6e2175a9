import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { bundledLessons } from "../../lessons/index.ts";
import { readLesson } from "../../sim/index.ts";
import { button, untilRun } from "../../tools/browser/driving.ts";
import { isThorough } from "../thorough.ts";
import { describeInBrowser, expectAccessible, openPage } from "./harness.ts";
import { savedTexts } from "./stored.ts";

/** Without motion each step goes straight to its moment. */
const open = (url: string) => openPage({ url, reducedMotion: "reduce" });

const until = (page: Page, step: number, phase: string) =>
  page.waitForFunction(
    (selector) => document.querySelector(selector) !== null,
    `.lesson[data-step="${step}"][data-phase="${phase}"] .scene`,
  );

const next = (page: Page) => page.keyboard.press("PageDown");

/** What the step points at and the stage does not show, and any figure that is missing from its text. */
const flawsOf = (page: Page, point: string[]) =>
  page.evaluate(
    (names) => [
      ...names.filter(
        (name) =>
          ![...document.querySelectorAll(`.stage [data-part~="${name}"]`)].some((one) =>
            one.checkVisibility(),
          ),
      ),
      ...(document.querySelector(".script-text")?.textContent?.match(/[…{}]|undefined|NaN/g) ?? []),
    ],
    point,
  );

const example = /```json\n(.*?)```/s.exec(readFileSync("docs/teaching.md", "utf8"))?.[1] ?? "";
const lessonFile = (text: string) => ({
  name: "mine.json",
  mimeType: "application/json",
  buffer: Buffer.from(text),
});

describeInBrowser("the course", () => {
  it("can be completed, and rejects a wrong answer to each challenge", { timeout: 300_000 }, async () => {
    // test/lesson plays every lesson without a browser, so CI can begin with the last few.
    const played = isThorough ? bundledLessons : bundledLessons.slice(-3);
    const page = await open(isThorough ? "#learn" : `#learn=${played[0].name}`);
    if (isThorough) await button(page, "Start the course").click();
    for (const { name, text } of played) {
      const { steps, challenge } = readLesson(text, name);
      for (const [index, { predict, point }] of steps.entries()) {
        if (predict) {
          await until(page, index, "asking");
          await page.keyboard.press(String(predict.choices.indexOf(predict.answer) + 1));
        }
        await until(page, index, "told");
        expect(await flawsOf(page, point), `${name}, step ${index + 1}`).toEqual([]);
        await next(page);
      }
      const judgement = async () => {
        await until(page, steps.length, "asking");
        await next(page);
        await until(page, steps.length, "told");
        return page.locator(".judgement").textContent();
      };
      expect(await judgement(), name).toMatch(/^Not yet/);
      for (const [index, { solution }] of challenge.controls.entries()) {
        await page.locator("fieldset").nth(index).locator("input").nth(solution).dispatchEvent("click");
      }
      expect(await judgement(), name).toMatch(/^Solved/);
      await next(page);
    }
    await page.locator(".contents").waitFor();
    await page.reload();
    await page.getByText(`${played.length} of ${bundledLessons.length} solved`).waitFor();
    await expectAccessible(page);
  });

  it("plays a step to its moment, holds the reason back until then, and leaves the scenario alone", async () => {
    const page = await openPage({ url: "#learn=keys&step=4" });
    await until(page, 3, "asking");
    await page.getByRole("button", { name: /emptiest/ }).click();
    await until(page, 3, "watching");
    expect(await page.locator(".reason").count()).toBe(0);
    await until(page, 3, "told");
    expect(await page.locator("[data-mark=wrong]").textContent()).toContain("emptiest");
    await expectAccessible(page);

    await button(page, "Back").click();
    await page.getByLabel("Type a key").fill("");
    expect(await page.locator(".hasher output").textContent()).toBe("–");
    await page.getByLabel("Type a key").fill("cairo");
    expect(await page.locator(".hasher output").textContent()).toBe("orders-1");
    expect(page.url()).toMatch(/#learn=keys&step=3$/);
    await page.getByRole("tab", { name: "Replay" }).click();
    await untilRun(page);
    await expect.poll(() => page.url()).not.toContain("#");
    expect(await savedTexts(page)).toEqual([]);
    // The lesson has one broker.
    await expect.poll(() => page.locator(".card.broker").count()).toBeGreaterThan(1);
  });

  it("goes through a challenge from a clicker alone, without counting it as solved", async () => {
    const page = await open("#learn=log&step=challenge&present");
    await until(page, 6, "asking");
    expect(await page.locator(".masthead").isVisible()).toBe(false);
    await next(page);
    await page.getByText("Not yet.").waitFor();
    await expectAccessible(page);
    await next(page);
    await page.getByText("Solved.").waitFor();
    await page.keyboard.press("Escape");
    await button(page, "Lessons").click();
    await page.getByText(`0 of ${bundledLessons.length} solved`).waitFor();

    await page.reload();
    await page.getByRole("button", { name: /^Continue/ }).click();
    await page.getByLabel("earliest").check();
    await until(page, 6, "asking");
    await button(page, "Run it").click();
    await page.getByText("Solved.").waitFor();
    await button(page, "Lessons").click();
    await page.getByText(`1 of ${bundledLessons.length} solved`).waitFor();
    expect(await page.getByText("Solved after seeing the solution.").count()).toBe(1);
  });

  it("keeps the keys for the lesson after a click, and goes back through the course with the browser", async () => {
    const page = await open("#learn");
    await page.getByRole("button", { name: /Keys and partitions/ }).click();
    await until(page, 0, "told");
    await button(page, "Present").click();
    await page.keyboard.press("Space");
    await until(page, 1, "told");
    expect(page.url()).toMatch(/step=2&present$/);

    await button(page, "Challenge").click();
    const chosen = page.locator("fieldset input").nth(1);
    await chosen.check();
    await until(page, 6, "asking");
    await page.keyboard.press("ArrowRight");
    await until(page, 6, "told");
    expect(await chosen.isChecked()).toBe(true);

    await page.goBack();
    await until(page, 1, "told");
    await page.goBack();
    await until(page, 0, "told");
    await page.goBack();
    await page.locator(".contents").waitFor();
    await page.goForward();
    await until(page, 0, "told");
    await button(page, "Link").click();
    expect(await page.getByRole("note").textContent()).toMatch(/127\.0\.0\.1.*only on this computer/);
  });

  it("opens a teacher's file, says what is wrong with a bad one, and embeds a step of it", async () => {
    const page = await open("#learn");
    await page
      .getByLabel("Open a lesson file")
      .setInputFiles(lessonFile(example.replace('"atLeast": 12000', '"atMost": 1')));
    expect(await page.getByRole("alert").textContent()).toMatch(/mine\.json:\d+:\d+: .*The run says/);
    const dataTransfer = await page.evaluateHandle(
      (text) => {
        const dragged = new DataTransfer();
        dragged.items.add(new File([text], "mine.json"));
        return dragged;
      },
      example.replace("Writes go", "<i>Writes</i> go"),
    );
    await page.dispatchEvent("body", "drop", { dataTransfer });
    await until(page, 0, "told");
    await button(page, "Link").click();
    const html = await page.getByLabel("Embed it").inputValue();

    const host = await page.context().newPage();
    await host.setContent(html);
    const frame = host.frameLocator("iframe");
    expect(await frame.locator(".reason").textContent()).toMatch(/^<i>Writes<\/i> go to the leader/);
    expect(await frame.locator(".masthead").isVisible()).toBe(false);
  });

  it("finds a failure in the gallery, and leads to its pair and its prevention", async () => {
    const page = await open("");
    const search = async (words: string) => {
      await page.getByRole("button", { name: /^Scenario:/ }).click();
      await page.getByLabel("Find a scenario").fill(words);
    };
    await search("kingsbury");
    await expectAccessible(page);
    await page.getByRole("button", { name: /^Its pair/ }).click();
    await button(page, /^Scenario: Jepsen's sequence once/).waitFor();
    await search("spring-kafka");
    await page.getByRole("button", { name: /^Prevent it/ }).click();
    await expect.poll(() => page.locator(".stage .scene").count()).toBe(2);
    expect(await page.getByRole("tab", { name: "Compare" }).getAttribute("aria-selected")).toBe("true");
  });
});

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, it } from "vitest";
import { readExercise, variantFor } from "../../sim/index.ts";
import { button } from "../../tools/browser/driving.ts";
import { unpack } from "../../viz/share/link.ts";
import { useCommandLine } from "../cli/harness.ts";
import { manualsExercise } from "../exercise/examples.ts";
import { describeInBrowser, expectAccessible, openPage, site } from "./harness.ts";

const open = (url: string) => openPage({ url, reducedMotion: "reduce" });
const solution = variantFor(readExercise(manualsExercise, ""), "s7").solution;

async function solve(page, runIt: string) {
  await page.getByRole("textbox").first().fill("S7");
  await page.keyboard.press("Enter");
  await page.getByRole("spinbutton").fill("15");
  expect(await button(page, runIt).isDisabled()).toBe(true);
  await page.getByRole("spinbutton").fill(String(solution["linger.ms"]));
  await button(page, runIt).click();
  await page.locator(".exercise-judgement .ok").waitFor();
}

describeInBrowser("homework and one's own course", () => {
  const { folder, write, highwater } = useCommandLine();
  beforeAll(() => {
    cpSync(join(site().directory, "one-file.html"), join(folder, "dist/single/index.html"));
    write("week-3.json", manualsExercise);
  });

  it("leaves the bundled exercises' solutions out of the page", () => {
    const assets = readdirSync(join(site().directory, "assets")).map((name) => `assets/${name}`);
    const texts = ["one-file.html", ...assets].map((name) =>
      readFileSync(join(site().directory, name), "utf8"),
    );
    const carriers = texts.filter((text) => text.includes("paused-or-dead"));
    expect(carriers).toHaveLength(2);
    expect(carriers.filter((text) => /solution\\?":\s*\{/.test(text))).toHaveLength(0);
  });

  it("goes from the teacher's file to a file and a link that are graded as the page marked them", async () => {
    const page = await open("#learn");
    await page.getByLabel("Open a lesson file").setInputFiles(join(folder, "week-3.json"));
    await solve(page, "Run it");
    expect(unpack(page.url().split("&s=")[1])).not.toContain("solution");
    await page.reload();
    expect(await page.getByRole("spinbutton").inputValue()).toBe(String(solution["linger.ms"]));

    await button(page, "Hand in").click();
    const link = await page.getByLabel("Or copy the link").inputValue();
    const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save the file").click()]);
    await saved.saveAs(join(folder, saved.suggestedFilename()));
    const { grades } = JSON.parse(
      highwater(["grade", "week-3.json", "week-3-s7.json", link, "--json"]).stdout,
    );
    expect(grades).toMatchObject(
      Array(2).fill({ status: "pass", reasons: ["This id was handed in 2 times."] }),
    );

    await page.keyboard.press("Escape");
    await page.getByRole("spinbutton").fill("0");
    await page.goto(link);
    await page.getByText("This is work that was handed in.").waitFor();
    await page.getByText("Solved.").waitFor();
    await expectAccessible(page);
    await page.goBack();
    await expect.poll(() => page.getByRole("spinbutton").inputValue()).toBe("0");

    const dataTransfer = await page.evaluateHandle(
      (text) => {
        const dragged = new DataTransfer();
        dragged.items.add(new File([text], "week-3-s7.json"));
        return dragged;
      },
      readFileSync(join(folder, "week-3-s7.json"), "utf8"),
    );
    await page.dispatchEvent("body", "drop", { dataTransfer });
    await page.getByText("Solved.").waitFor();
  });

  it("plays a built course from a disk, in its language, and keeps each course's progress apart", async () => {
    const words = { runIt: "הרצה", solvedCount: "{solved} / {total}" };
    for (const id of ["one", "two"]) {
      const course = { version: 1, id, title: id, lang: "he", words, contents: ["week-3.json", "log"] };
      highwater(["course", write("course.json", course), "--out", `site/${id}`]);
    }
    const page = await open(`${pathToFileURL(join(folder, "site"))}/one/index.html`);
    await button(page, "Start the course").click();
    await solve(page, words.runIt);
    expect(await page.locator(".learn").getAttribute("dir")).toBe("rtl");
    await button(page, "Next").click();
    await page.getByRole("heading", { name: /^2\. / }).waitFor();
    expect(await page.locator(".learn").getAttribute("lang")).toBe("en");
    await button(page, "Lessons").click();
    await page.getByText("1 / 2").waitFor();

    // Files share their storage, as two folders of one host do.
    await page.context().unrouteAll();
    await page.goto(page.url().replace("/one/", "/two/"));
    await button(page, "Start the course").click();
    await page.getByText("S7").waitFor();
    expect(await page.getByRole("spinbutton").inputValue()).toBe("0");
  });

  it("opens a link and progress that release 0.1 saved", async () => {
    const page = await open(readFileSync("test/lesson/link-of-0.1.txt", "utf8").trim());
    await page.getByText("It crashes. How long until there is another?").waitFor();
    const saved = '{"log":{"step":6,"solved":true},"keys":{"step":3}}';
    await page.evaluate((text) => localStorage.setItem("highwater.course.v1", text), saved);
    await button(page, "Lessons").click();
    await page.reload();
    await page.getByText(/^1 of \d+ solved/).waitFor();
    await button(page, /^Continue: Keys/).click();
    await expect.poll(() => page.url()).toMatch(/#learn=keys&step=4$/);
  });
});

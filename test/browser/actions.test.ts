import { parse } from "jsonc-parser";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { applySettings, simulate } from "../../sim/index.ts";
import { button, linkTo, seekTo, untilRun } from "../../tools/browser/driving.ts";
import { describeInBrowser, openPage, site } from "./harness.ts";
import { expectRunOf } from "./same-run.ts";
import { savedTexts } from "./stored.ts";

const faults = [0, 1, 2].map((id) => ({
  at: id === 0 ? "1s" : "4s",
  do: "pause",
  target: `broker-${id}`,
  for: "1s",
}));
const scenario = { title: "Pauses", kafka: "4.1", duration: "8s", brokers: 3, timeline: faults };

const tab = (page: Page, name: string) => page.getByRole("tab", { name, exact: true }).click();
const timeline = async (page: Page) => parse((await savedTexts(page))[0][1]).timeline;

/** Keeps every job from the workers, so that a run is under way until the returned function is called. */
async function holdRuns(page: Page): Promise<() => Promise<void>> {
  const release = await page.evaluateHandle(() => {
    const { postMessage } = Worker.prototype;
    const held: (() => void)[] = [];
    Worker.prototype.postMessage = function (...message) {
      held.push(() => Reflect.apply(postMessage, this, message));
    };
    return () => {
      Object.assign(Worker.prototype, { postMessage });
      for (const send of held) send();
    };
  });
  return () => release.evaluate((call) => call());
}

async function compare(page: Page, settings: string) {
  await page.getByLabel("Settings to compare with").fill(settings);
  await page.keyboard.press("Enter");
  return page.getByRole("region", { name: `With ${settings}`, exact: true });
}

describeInBrowser("an action", () => {
  it("removes the fault that was clicked while the run is made again, and leaves a filter behind", async () => {
    const page = await openPage({ url: linkTo(scenario, 7000) });
    await untilRun(page);
    const release = await holdRuns(page);
    for (const broker of ["broker-0", "broker-1"]) {
      await page.locator(".fault-button", { hasText: broker }).click();
      await button(page, "Remove it from the scenario").click();
    }
    await release();
    await expectRunOf(page, { ...scenario, timeline: [faults[2]] });

    const filter = page.getByLabel("Filter the story");
    await filter.fill("broker-2");
    await page.evaluate((hash) => location.assign(hash), linkTo({ ...scenario, timeline: [faults[0]] }));
    await expectRunOf(page, { ...scenario, timeline: [faults[0]] });
    expect(await filter.inputValue()).toBe("");
  });

  it("says that the run on screen is outdated, and undoes a change without running again", async () => {
    const page = await openPage({ url: linkTo(scenario, 7000) });
    await untilRun(page);
    const remove = async (broker) => {
      await page.locator(".fault-button", { hasText: broker }).click();
      await button(page, "Remove it from the scenario").click();
    };
    await remove("broker-0");
    const edited = { ...scenario, timeline: faults.slice(1) };
    await expectRunOf(page, edited);
    await holdRuns(page);
    await remove("broker-1");
    await page.getByText("Below is the run before your change").waitFor();
    await page.keyboard.press("Control+z");
    await expectRunOf(page, edited);
    expect(await page.locator("[data-outdated=true]").count()).toBe(0);
  });

  it("gives a fault to a worker that has played up to the playhead, for the run that a replay from 0 has", async () => {
    const page = await openPage({ url: "data:," });
    await page.addInitScript(() => {
      // Only a slow run gets a head start, so the page's clock is made fast.
      const now = performance.now.bind(performance);
      performance.now = () => 1000 * now();
      const { addEventListener } = MessagePort.prototype;
      globalThis.chunkEnds = [];
      MessagePort.prototype.addEventListener = function (type, listener) {
        const note = ({ data }) => globalThis.chunkEnds.push(data.argumentList?.[0]?.value?.untilMs ?? []);
        for (const each of [note, listener]) addEventListener.call(this, type, each);
      };
    });
    await page.goto(site().url + linkTo(scenario, 6000));
    await page.locator(".app[data-head-start]").waitFor();
    await page.evaluate(() => globalThis.chunkEnds.splice(0));
    await button(page, "Break something here").click();
    await page.getByLabel("What to break").selectOption({ index: 0 });
    await button(page, /^Pause As in/).click();
    await expect.poll(async () => (await timeline(page)).length).toBe(4);
    const { digest } = simulate({ ...scenario, timeline: await timeline(page) });
    await page.locator(`.app[data-digest="${digest}"]`).waitFor();
    expect(await page.evaluate(() => globalThis.chunkEnds.flat()[0])).toBe(6000);
  });

  it("in Compare breaks either quorum at the playhead, and shows no old run under a new name", async () => {
    const page = await openPage({ url: linkTo({ ...scenario, timeline: [] }) });
    await untilRun(page);
    await tab(page, "Compare");
    const older = await compare(page, "kafka=2.8");
    await button(page, "Keep these settings").waitFor();
    await seekTo(page, 2301);
    const added = [];
    for (const [node, target] of [
      ["controller-0", "controller-0"],
      ["zookeeper-1", "controller-1"],
    ]) {
      await button(page, RegExp(`^${node}: `)).click();
      await button(page, /^Kill /).click();
      added.push({ at: "2.301s", do: "kill", target, for: "30s" });
      await expect.poll(() => timeline(page)).toEqual(added);
      const { digest } = simulate(applySettings({ ...scenario, timeline: added }, ["kafka=2.8"]));
      await expect.poll(() => older.getAttribute("data-digest")).toBe(digest);
    }
    await expectRunOf(page, { ...scenario, timeline: added });

    await holdRuns(page);
    const newer = await compare(page, "kafka=3.9");
    await newer.getByRole("button", { name: "Cancel" }).click();
    await newer.getByText("so there is no verdict").waitFor();
    expect(await newer.locator(".scene").count()).toBe(0);
    expect(await page.locator(".differences-box").innerText()).toBe("");
  });
});

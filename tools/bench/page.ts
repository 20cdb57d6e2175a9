// The page's figures, in Chromium, each beside its target: page.ts [SECTION…]
// CPU times are given too, since a busy machine changes them less.

import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { button, linkTo, untilRun } from "../browser/driving.ts";
import { firstLoadBytes } from "../browser/first-load.ts";
import { type Site, withChromium } from "../browser/site.ts";
import { features, filesToImport, SIZES } from "./features.ts";
import { SEEKS, seekTimes } from "./seeks.ts";
import { production } from "./workloads.ts";

const REPEATS = 3;
const PLAY_MS = 3000;

const busy = (rate: number, duration: string) => ({
  duration,
  brokers: 3,
  topics: [{ name: "orders", partitions: 3, replicationFactor: 3 }],
  producers: [{ name: "checkout", topic: "orders", rate, keys: 100, config: { "linger.ms": 5 } }],
  groups: [{ name: "billing", topics: ["orders"], consumers: 3 }],
  timeline: [{ at: "20s", do: "kill", target: "broker-1", for: "30s" }],
});

/** The size that must play at 60 frames a second. */
const twelveBrokers = {
  duration: "60s",
  brokers: Array.from({ length: 12 }, (_, id) => ({ id, rack: "abc"[id % 3] })),
  topics: [{ name: "orders", partitions: 200, replicationFactor: 3 }],
  producers: [{ name: "checkout", topic: "orders", rate: 30, keys: 1000 }],
  groups: [
    { name: "billing", topics: ["orders"], consumers: 6, config: { "auto.offset.reset": "earliest" } },
  ],
  timeline: [{ at: "10s", do: "kill", target: "broker-4", for: "30s" }],
};

const large = {
  duration: "2m",
  brokers: 100,
  topics: [
    { name: "orders", partitions: 200, replicationFactor: 3 },
    { name: "archive", partitions: 19_800, replicationFactor: 3 },
  ],
  producers: [{ name: "checkout", topic: "orders", rate: 200, keys: 2000, config: { "linger.ms": 20 } }],
  groups: [{ name: "billing", topics: ["orders"], consumers: 20 }],
  timeline: [{ at: "20s", do: "kill", target: "controller", for: "40s" }],
};

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

async function open(browser: Browser, site: Site, fragment: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(0);
  await page.goto(site.url + fragment);
  await untilRun(page);
  return page;
}

/** The search for remedies, which the story's tab shows, would share the processor. */
async function untilQuiet(page: Page): Promise<void> {
  await page.getByRole("tab", { name: "Story" }).click();
  await page.locator(".remedies[aria-busy=true]").waitFor({ state: "detached" });
}

/** With the processor time that the page's main thread spent meanwhile. */
async function timed<Result>(page: Page, work: () => Promise<Result>): Promise<[Result, number]> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const threadMs = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return Number(metrics.find(({ name }) => name === "ThreadTime")?.value) * 1000;
  };
  const before = await threadMs();
  return [await work(), (await threadMs()) - before];
}

/** From navigation until the stage is there, with an empty cache, and everything fetched until the page is idle. */
async function firstPicture(browser: Browser, site: Site): Promise<{ ms: number; bytes: number }> {
  const page = await browser.newPage();
  let ms = 0;
  const bytes = await firstLoadBytes(page, site, async () => {
    await page.goto(site.url, { waitUntil: "commit" });
    const drawn = await page.waitForFunction(() => document.querySelector(".scene") && performance.now());
    ms = Number(await drawn.jsonValue());
  });
  await page.close();
  return { ms, bytes };
}

/**
 * From the click that adds an action until the stage shows it, and until the new run is complete. It pauses the node that
 * is `index` in the list.
 */
async function whatIf(page: Page, index: number): Promise<{ pictureMs: number; verdictMs: number }> {
  await button(page, "Break something here").click();
  await page.getByLabel("What to break").selectOption({ index });
  return button(page, /^Pause As in/).evaluate(async (add: HTMLElement) => {
    const app = document.querySelector(".app") as HTMLElement;
    const before = app.dataset.digest;
    const began = performance.now();
    add.click();
    // The old run stays on the stage until the new one has passed the playhead.
    while (app.dataset.digest === before) await new Promise(requestAnimationFrame);
    const pictureMs = performance.now() - began;
    while (app.dataset.status !== "done") await new Promise(requestAnimationFrame);
    return { pictureMs, verdictMs: performance.now() - began };
  });
}

function framesPerSecond(page: Page): Promise<number> {
  return page.evaluate(async (playMs) => {
    let frames = 0;
    const began = await new Promise(requestAnimationFrame);
    while ((await new Promise(requestAnimationFrame)) - began <= playMs) frames++;
    return (frames * 1000) / playMs;
  }, PLAY_MS);
}

/** The peak memory of the tab's process and its workers, from Linux's /proc. `whole` adds Chromium's code, which all tabs share. */
async function peakMemory(browser: Browser, work: Promise<unknown>) {
  const session = await browser.newBrowserCDPSession();
  const done = work.then(() => true);
  const peak = { own: 0, whole: 0 };
  do {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    for (const { id } of processInfo.filter(({ type }) => type === "renderer")) {
      const status = await readFile(`/proc/${id}/status`, "utf8").catch(() => "");
      const megabytes = (field: string) => Number(status.match(`${field}:\\s*(\\d+)`)?.[1] ?? 0) * 0.001024;
      peak.own = Math.max(peak.own, megabytes("VmRSS") - megabytes("RssFile"));
      peak.whole = Math.max(peak.whole, megabytes("VmRSS"));
    }
  } while (!(await Promise.race([done, sleep(500, false)])));
  return peak;
}

const report = (what: string, value: number, unit: string, target = "") =>
  console.log(
    `${what.padEnd(68)}${value.toFixed(1).padStart(8)} ${unit.padEnd(4)}${target && `target: ${target}`}`,
  );

async function reportSeeks(what: string, page: Page): Promise<void> {
  const { elapsed, processor } = await seekTimes(page);
  report(`Seek, ${what}: median of ${SEEKS}`, quantile(elapsed, 0.5), "ms", "16 at most");
  report("  the slowest", quantile(elapsed, 1), "ms", "16 at most");
  report("  processor time: median", quantile(processor, 0.5), "ms");
  report("  processor time: the slowest", quantile(processor, 1), "ms", "16 at most");
}

async function reportPlaying(what: string, page: Page, target?: string): Promise<void> {
  await button(page, "Play").click();
  const [perSecond, threadMs] = await timed(page, () => framesPerSecond(page));
  await button(page, "Pause").click();
  report(`Playing ${what}`, perSecond, "fps", target);
  report("  processor time for each frame", threadMs / perSecond / (PLAY_MS / 1000), "ms");
}

const sections: Record<string, (browser: Browser, site: Site) => Promise<void>> = {
  async load(browser, site) {
    const loads = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) loads.push(await firstPicture(browser, site));
    const times = loads.map(({ ms }) => ms);
    report("First load, gzipped", loads[0].bytes / 1000, "kB", "under 400");
    report(`First picture: median of ${REPEATS}`, quantile(times, 0.5), "ms", "1000 at most");
  },

  async "what-if"(browser, site) {
    const page = await open(browser, site, linkTo(busy(2, "90s"), 60_000));
    const times: number[] = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      await untilQuiet(page);
      times.push((await whatIf(page, repeat)).verdictMs);
    }
    report(
      `Adding a fault, 90 s at 2 records a second: median of ${REPEATS}`,
      quantile(times, 0.5),
      "ms",
      "300 at most",
    );
  },

  async "loaded-what-if"(browser, site) {
    const page = await open(browser, site, linkTo(production, 30_000));
    const began = performance.now();
    await page.locator(".app[data-head-start]").waitFor();
    report("60 s of 6 brokers at 80 MB/s: until a spare worker is at 30 s", performance.now() - began, "ms");
    const { pictureMs, verdictMs } = await whatIf(page, 0);
    report("  adding a fault there: until it shows", pictureMs, "ms", "1000 at most");
    report("  until the verdict", verdictMs, "ms", "1000 at most");
    const undone = performance.now();
    await page.keyboard.press("Control+z");
    await page.locator(".fault-button").waitFor({ state: "detached" });
    await untilRun(page);
    report("  undoing it", performance.now() - undone, "ms", "1000 at most");
  },

  async wide(browser, site) {
    for (const size of SIZES) {
      for (const [name, scenarioOf] of Object.entries(features)) {
        const began = performance.now();
        const page = await open(browser, site, linkTo(scenarioOf(size)));
        report(`${name}, size ${size}: from the link until the verdict`, performance.now() - began, "ms");
        await page.close();
      }
      const page = await open(browser, site, "");
      await page.getByRole("tab", { name: "Check" }).click();
      const files = filesToImport(size).map(({ name, text }) => ({
        name,
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      }));
      await page.locator("input[type=file]:not([webkitdirectory])").setInputFiles(files);
      const began = performance.now();
      await page.getByText("The check of your files").waitFor();
      report(`import, size ${size}: until the check begins`, performance.now() - began, "ms");
      await page.close();
    }
  },

  async opening(browser, site) {
    const page = await open(browser, site, "");
    await untilQuiet(page);
    await reportSeeks("the opening scenario", page);
  },

  async twelve(browser, site) {
    const page = await open(browser, site, linkTo(twelveBrokers, 9000));
    await untilQuiet(page);
    await reportPlaying("12 brokers and 200 partitions", page, "60");
    await reportSeeks("12 brokers and 200 partitions", page);
  },

  async large(browser, site) {
    const began = performance.now();
    const page = await open(browser, site, linkTo(large, 19_000));
    report(
      "100 brokers and 20,000 partitions, 2 min: until the verdict",
      (performance.now() - began) / 1000,
      "s",
    );
    await reportPlaying("that cluster", page);
    await reportSeeks("that cluster", page);
  },

  async hour(browser, site) {
    const opening = open(browser, site, linkTo(busy(10_000, "1h")));
    // The search for remedies begins in these last seconds.
    const { own, whole } = await peakMemory(
      browser,
      opening.then(() => sleep(3000)),
    );
    report("An hour at 10,000 records a second: the tab's peak memory", own, "MB", "under 300");
    report("  with Chromium's own code", whole, "MB");
    await reportSeeks("that hour", await opening);
  },
};

await withChromium(async (browser, site) => {
  const named = process.argv.slice(2);
  for (const name of named.length > 0 ? named : Object.keys(sections)) {
    await sections[name](browser, site);
    for (const context of browser.contexts()) await context.close();
  }
});

// Makes the manual's pictures from the built page: a first visit, and the sandbox.

import { button, untilRun } from "./driving.ts";
import { withChromium } from "./site.ts";

await withChromium(async (browser, site) => {
  const viewport = { width: 1440, height: 900 };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, reducedMotion: "reduce" });
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);
  await untilRun(page);
  await page.locator('[aria-label="What prevents it"][aria-busy=false]').waitFor();
  await page.screenshot({ path: "docs/screenshot.png" });

  await page.setViewportSize({ width: 1360, height: 780 });
  await page.evaluate(() => location.assign("#learn=sandbox"));
  await button(page, "Make the topic").click();
  await button(page, "Start reading").click();
  await button(page, "Add a consumer to billing").click();
  const records = ["oslo 2 teas", "lima 1 cake", "kyiv 3 buns", "oslo paid", "cairo 1 tea", "lima paid"];
  await page.locator(".owner").first().waitFor();
  for (const [key, value] of records.map((record) => record.split(/ (.*)/))) {
    await page.getByLabel("Key", { exact: true }).fill(key);
    await page.getByLabel("Value").fill(value);
    await button(page, "Send").click();
    await page.locator(".record", { hasText: key }).filter({ hasText: value }).waitFor();
  }
  await page.locator(".record").first().click();
  await page.locator(".life dd").getByText("billing", { exact: true }).waitFor();
  await page.screenshot({ path: "docs/sandbox.png" });
});

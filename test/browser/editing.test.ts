import { deflateSync } from "fflate";
import { parse } from "jsonc-parser";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { applySettings } from "../../sim/index.ts";
import { button, linkTo, playheadMs, replaceJson, seekTo, untilRun } from "../../tools/browser/driving.ts";
import { isolatedLeader } from "../observe/replay/recorded.ts";
import { describeInBrowser, expectAccessible, openPage, site } from "./harness.ts";
import { expectRunOf } from "./same-run.ts";

const small = { duration: "5s", brokers: 2, title: "订单 <b>bold</b>" };
const openEditor = (page: Page) => page.getByRole("tab", { name: "Edit" }).click();
const alertText = (page: Page) => expect.poll(() => page.getByRole("alert").allInnerTexts().then(String));

async function drop(page: Page, name: string, bytes: Buffer): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(content)], fileName));
      return transfer;
    },
    [name, [...bytes]] as const,
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

describeInBrowser("editing and sharing", () => {
  it("gives a group a poison key, and takes it away with its choice", async () => {
    const plain = {
      duration: "10s",
      brokers: 3,
      topics: [{ name: "t" }],
      producers: [{ name: "p", topic: "t", rate: 2, keys: ["7", "8"] }],
      groups: [{ name: "g", topics: ["t"] }],
    };
    const page = await openPage({ url: linkTo(plain) });
    await openEditor(page);
    await page.getByLabel("Poison key").fill("7");
    await page.keyboard.press("Enter");
    await page.getByLabel("On that error").selectOption("skip");
    await expectRunOf(page, {
      ...plain,
      groups: [{ ...plain.groups[0], poison: { key: "7", onError: "skip" } }],
    });
    await page.getByLabel("Poison key").fill("");
    await page.keyboard.press("Enter");
    await expectRunOf(page, plain);
  });

  it("runs each change to the form, undoes it, keeps it across a reload, and saves it", async () => {
    const page = await openPage({ url: linkTo(isolatedLeader) });
    await openEditor(page);
    await page.getByLabel("acks", { exact: true }).selectOption("all");
    await expectRunOf(page, applySettings(isolatedLeader, ["acks=all"]));
    await button(page, "Undo edit").click();
    await expectRunOf(page, isolatedLeader);

    await page.getByLabel("Replication factor").fill("5");
    await page.keyboard.press("Enter");
    await expect.poll(() => page.getByLabel("Replication factor").getAttribute("aria-invalid")).toBe("true");
    await page.getByLabel("Replication factor").fill("2");
    await page.keyboard.press("Enter");
    const edited = applySettings(isolatedLeader, ["replicationFactor=2"]);
    await expectRunOf(page, edited);
    await expectAccessible(page);

    await page.reload();
    await expectRunOf(page, edited);
    await openEditor(page);
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save").click()]);
    const chunks = await (await download.createReadStream()).toArray();
    expect(parse(Buffer.concat(chunks).toString())).toEqual(edited);
  });

  it("completes in the JSON editor, and marks an error where it is", async () => {
    const page = await openPage({ url: linkTo(small) });
    await openEditor(page);
    await replaceJson(page, '{"brokers": 2, "duration": "5s", "sede": 7}');
    await expect.poll(() => page.locator(".cm-lintRange-error").innerText()).toBe('"sede"');
    await alertText(page).toContain('Did you mean "seed"?');

    await replaceJson(page, '{"brokers": 2, "duration": "5s", }');
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.type('"see');
    await page.getByRole("option", { name: "seed" }).click();
    await page.keyboard.type("7");
    await expectRunOf(page, { brokers: 2, duration: "5s", seed: 7 });
  });

  it("opens and takes drops of files as people save them, and opens a broken one to be mended", async () => {
    const page = await openPage({ url: linkTo(isolatedLeader) });
    await untilRun(page);
    await drop(page, "windows.json", Buffer.from(`\uFEFF// note\r\n${JSON.stringify(small)}`, "utf16le"));
    await expectRunOf(page, small);
    expect(await page.locator("header").first().innerText()).toContain(small.title);

    await openEditor(page);
    const broken = {
      name: "broken.json",
      mimeType: "application/json",
      buffer: Buffer.from('{"duration": "1m",\n "brokers": -1}'),
    };
    await page.getByLabel("Open…").setInputFiles(broken);
    await alertText(page).toContain(":2:2");
    await page.getByLabel("Brokers", { exact: true }).fill("1");
    await page.keyboard.press("Enter");
    await expectRunOf(page, { duration: "1m", brokers: 1 });
  });

  it("shares the scenario, the seed and the playhead, and refuses a link that is broken or too large", async () => {
    const seeded = { ...isolatedLeader, seed: 9 };
    const page = await openPage({ url: linkTo(seeded), permissions: ["clipboard-read", "clipboard-write"] });
    await untilRun(page);
    await seekTo(page, 21_500);
    await button(page, "Share").click();
    await page.getByText("Link copied.").waitFor();
    const url = await page.evaluate(() => navigator.clipboard.readText());

    const other = await openPage({ url });
    await expectRunOf(other, seeded);
    expect(await playheadMs(other)).toBe(21_500);

    const bomb = `#v=1&s=${Buffer.from(deflateSync(new Uint8Array(5e6))).toString("base64url")}`;
    for (const [fragment, message] of [
      [linkTo(small).slice(0, -20), "cut short"],
      [bomb, "limit of 2 MB"],
    ]) {
      await other.evaluate((hash) => location.assign(hash), fragment);
      await alertText(other).toContain(message);
      await expectRunOf(other, seeded);
    }
  });

  it("says so when the engine does not load, and keeps the link for a reload", async () => {
    const page = await openPage({ url: linkTo({ duration: "1s", brokers: 1 }) });
    await untilRun(page);
    const { url } = site();
    await page.goto("about:blank");
    await page.route(/worker-.*\.js$/, (route) => route.abort());
    await page.goto(url + linkTo(small));
    await button(page, "Run again").waitFor();
    await alertText(page).toContain("The engine could not be loaded");
    await page.unrouteAll();
    await page.reload();
    await expectRunOf(page, small);
  });

  it("replays a long run before it ends, and keeps what it has when cancelled", async () => {
    const long = {
      ...isolatedLeader,
      duration: "100h",
      producers: [{ name: "checkout", topic: "orders", rate: 100, config: { acks: 1 } }],
    };
    const page = await openPage({ url: linkTo(long, 20_000) });
    const stage = () => expect.poll(() => page.locator(".stage").innerText());
    await stage().toContain("thinks it leads");
    expect(await page.locator(".app").getAttribute("data-status")).toBe("running");
    await button(page, "Cancel").click();
    await page.locator(".app[data-status=cancelled]").waitFor();
    await stage().toContain("thinks it leads");
  });
});

import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { button } from "../../tools/browser/driving.ts";
import { describeInBrowser, expectAccessible, openPage, site } from "./harness.ts";
import { layoutFlaws } from "./layout-flaws.ts";

const SLOW = { timeout: 30_000 };
const SERVER = "--bootstrap-server localhost:9092";

const textOf = (page: Page, selector: string) =>
  expect.poll(
    () =>
      page
        .locator(selector)
        .allInnerTexts()
        .then((all) => all.join("\n")),
    SLOW,
  );
const named = (page: Page, name: string) => page.getByRole("article", { name, exact: true });
const recordsIn = (page: Page, name: string) =>
  expect.poll(
    () =>
      named(page, name)
        .getByRole("button", { name: / offset / })
        .evaluateAll((all) => all.map((one) => one.ariaLabel)),
    SLOW,
  );

/** Joining a group and committing take seconds of the cluster's time. */
async function openSandbox(viewport = { width: 1280, height: 720 }): Promise<Page> {
  const page = await openPage({ url: "#learn=sandbox", viewport });
  await button(page, "Make the topic").waitFor();
  await page.getByLabel("Speed").selectOption("10");
  return page;
}

describeInBrowser("the sandbox", () => {
  it("leads from no topic to reset offsets by buttons, and its link replays that", async () => {
    const page = await openSandbox();
    expect(await page.locator("body").innerText()).not.toMatch(
      /ISR|replica|leader|controller|KRaft|acks|seed/i,
    );
    await page.getByLabel("Partitions").fill("2");
    await textOf(page, ".stands-for").toMatch(/kafka-topics\.sh .*--create .*--partitions 2/);
    await page.keyboard.press("Enter");
    await textOf(page, ":focus").toBe("Send");
    await page.getByLabel("Key", { exact: true }).fill("21");
    await page.getByLabel("Value").fill("<b>tea</b>");
    await page.getByLabel("Value").press("Enter");
    const record = "orders-0 offset 0, 21, <b>tea</b>";
    await recordsIn(page, "orders-0").toEqual([record]);
    await button(page, "Start reading").click();
    await recordsIn(page, "billing-0").toEqual([record]);

    await named(page, "orders-0").getByRole("button", { name: record }).click();
    // Kafka's own test has murmur2("21") as -973932308; the partitioner clears the sign bit.
    await textOf(page, ".life dd").toMatch(
      /^21\n<b>tea<\/b>\n1,173,551,340 \(murmur2\)\norders-0\nThe hash divided by 2 leaves 0.\n0\nbroker-\d\nbilling-0\nbilling$/,
    );
    await expectAccessible(page);
    expect(await layoutFlaws(page)).toEqual([]);

    await button(page, "Reset offsets of billing").click();
    expect(await button(page, "Reset").isDisabled()).toBe(true);
    await button(page, "Stop its consumers").click();
    await button(page, "Reset").click();
    await textOf(page, ".life dd").toMatch(/billing-0\nno group yet$/);
    await button(page, "Start billing-0").click();
    await recordsIn(page, "billing-0").toEqual([record, record]);
    expect(await page.locator(".guide [data-met]").count()).toBe(4);

    // A new partition takes no old record, and a new consumer takes a share.
    await button(page, "Add a partition to orders").click();
    await button(page, "Add a consumer to billing").click();
    await textOf(page, ".partition[aria-label=orders-2] .owner").toMatch(/billing-/);
    await textOf(page, ".consumer .status").toMatch(/^owns .*\nowns /);
    await recordsIn(page, "orders-0").toEqual([record]);

    await button(page, "Share").click();
    const link = await page.getByLabel("Share link").inputValue();
    await page.close();
    const other = await openPage({ url: link });
    await recordsIn(other, "billing-0").toEqual([record, record]);
    await button(other, "History").click();
    await other.locator(".menu-item").nth(2).click();
    await recordsIn(other, "orders-0").toEqual([]);
    await button(other, "Send").click();
    await textOf(other, ".notice").toContain("replaces what was done later");
    await textOf(other, ".record").toMatch(/^0\s+oslo\s+hello$/);
  });

  it("leads the same way by typing, on a phone", async () => {
    const page = await openSandbox({ width: 390, height: 800 });
    const enter = async (line: string) => {
      await page.getByLabel("Command", { exact: true }).fill(line);
      await page.keyboard.press("Enter");
    };
    const consume = `kafka-console-consumer.sh ${SERVER} --topic orders --group billing --from-beginning`;
    await button(page, "Or type it").click();
    await page.keyboard.press("Enter");
    await textOf(page, ".screen").toContain("Created topic orders.");
    for (const line of [`kafka-console-producer.sh ${SERVER} --topic orders`, "tea"]) await enter(line);
    await page.keyboard.press("Control+c");
    await enter(consume);
    await textOf(page, ".screen [data-kind=output]").toMatch(/\ntea$/);
    await button(page, "Stop with Ctrl+C").click();
    await enter(
      `kafka-consumer-groups.sh ${SERVER} --group billing --topic orders --reset-offsets --to-earliest --execute`,
    );
    await enter(consume);
    await textOf(page, ".screen [data-kind=output]").toMatch(/NEW-OFFSET.*\ntea$/s);
    expect(await page.locator(".guide [data-met]").count()).toBe(4);
    expect(await layoutFlaws(page)).toEqual([]);
  });

  it("opens a sandbox that release 0.1 saved, and a lesson's step", async () => {
    const released = {
      version: 1,
      title: "Sandbox",
      duration: "3m",
      brokers: 1,
      brokerConfig: { "offsets.topic.replication.factor": 1, "offsets.topic.num.partitions": 3 },
      topics: [{ name: "orders", partitions: 1, replicationFactor: 1 }],
      producers: [{ name: "checkout", topic: "orders", rate: 1, keys: ["oslo", "cairo"] }],
      groups: [],
    };
    const slot = JSON.stringify({ text: JSON.stringify(released), atMs: 4500, supplied: null });
    const origins = [
      { origin: new URL(site().url).origin, localStorage: [{ name: "highwater.work.v1", value: slot }] },
    ];
    const page = await openPage({
      url: "#learn=sandbox",
      storageState: { cookies: [], origins },
      reducedMotion: "reduce",
    });
    await recordsIn(page, "orders-0").toContain("orders-0 offset 3, cairo");

    await page.evaluate(() => location.assign("#learn=groups&step=challenge"));
    await button(page, "Back").click();
    await page.locator(".lesson[data-phase=told]").waitFor();
    const members = await page.locator(".stage .member").count();
    await button(page, "Try it in the sandbox").click();
    await expect.poll(() => page.locator(".consumer").count(), SLOW).toBe(members);
    await button(page, "Add a consumer to billing").click();
    await expect.poll(() => page.locator(".consumer").count(), SLOW).toBe(members + 1);
  });
});

// What a user does, and what each action must lead to. One that does not apply at the moment returns false.

import { parse } from "jsonc-parser";
import { expect } from "vitest";
import { bundledScenarios } from "../../../scenarios/index.ts";
import { applySettings, type Scenario } from "../../../sim/index.ts";
import { button, linkTo, playheadMs, seekTo } from "../../../tools/browser/driving.ts";
import { initialScenario } from "../../../viz/sandbox/scenario.ts";
import { savedTexts, stored } from "../stored.ts";
import { SECRET, type User } from "./user.ts";

type Action = (user: User) => Promise<unknown>;

const LIBRARY = bundledScenarios.filter(({ name }) => /same-key-two-clients|few-keys/.test(name));

export const smallScenario = (number: number): Scenario => ({
  title: `Link ${number}`,
  seed: number,
  duration: "6s",
  brokers: 3,
  topics: [{ name: "orders", partitions: 1, replicationFactor: 3 }],
  producers: [{ name: "checkout", topic: "orders", rate: 30 }],
  timeline: [{ at: "1s", do: "pause", target: "leader:orders-0", for: "1s" }],
});

/** What comes from outside stays in the workspace when its opening is undone. */
export function receive(user: User, data: Scenario, isKept = true): void {
  const entry = { name: String(data.title), data, comments: [], isKept };
  for (const { entries } of user.done) entries[user.entries.length] = structuredClone(entry);
  // What undo removed leaves a gap in the earlier lists.
  for (const moment of user.done)
    moment.entries = Array.from(moment.entries, (one) => one ?? { ...entry, isDeleted: true, isKept: false });
  user.show(user.entries.push(entry) - 1);
}

async function fillField(user: User, within: string, label: string, value: string): Promise<void> {
  await user.tab("Edit");
  await user.page.getByLabel(within, { exact: true }).getByLabel(label, { exact: true }).fill(value);
  await user.page.keyboard.press("Enter");
}

/** Puts text in the editor as a paste would, without the brackets that it closes while one types. */
async function writeJson(user: User, text: string): Promise<void> {
  await user.tab("Edit");
  await user.page.getByLabel("Scenario JSON").press("ControlOrMeta+a");
  await user.page.keyboard.insertText(text);
}

async function travel(user: User, from: "done" | "undone", keys: string): Promise<boolean> {
  const moment = user[from].pop();
  if (!moment) return false;
  user[from === "done" ? "undone" : "done"].push(user.moment());
  Object.assign(user, moment);
  await button(user.page, "My scenarios").press(keys);
  return true;
}

async function reload(user: User): Promise<void> {
  await user.page.reload();
  user.done = [];
  user.undone = [];
}

const editing: Record<string, Action> = {
  async "change the seed"(user) {
    const seed = 1000 + user.fresh();
    await fillField(user, "Run", "Seed", String(seed));
    user.edit((data) => Object.assign(data, { seed }));
  },

  async "double-click Add a topic"(user) {
    const names = user.entry.data.topics?.map(({ name }) => name) ?? [];
    let number = names.length + 1;
    while (names.includes(`topic${number}`)) number++;
    await user.tab("Edit");
    await button(user.page, "Add a topic").click();
    // On a slow machine the button is still under the pointer for the second click.
    await button(user.page, "Add a topic").dispatchEvent("click", { detail: 2 });
    user.edit(({ topics }) => topics?.push({ name: `topic${number}`, partitions: 3 }));
  },

  async "rename a topic"(user) {
    const [from, to] = [user.entry.data.topics?.[0].name, `sales${user.fresh()}`];
    await fillField(user, `topic ${from}`, "Name", to);
    const mention = RegExp(`([":])${from}(?=(-\\d+)?")`, "g");
    user.edit((data, entry) => {
      entry.data = JSON.parse(JSON.stringify(data).replace(mention, `$1${to}`));
    });
  },

  async "write JSON with a comment and a password"(user) {
    const comment = `// Note ${user.fresh()}`;
    const data = { ...user.entry.data, title: undefined, seed: 2000 + user.fresh() };
    await writeJson(user, `${comment}\n// ssl.key.password=${SECRET}\n${JSON.stringify(data, null, 1)}`);
    user.edit((_, entry) => Object.assign(entry, { data, comments: [comment] }));
  },

  async "break the JSON, reload, and mend it"(user) {
    const data = { ...user.entry.data, title: undefined };
    await writeJson(user, `sasl.password=${SECRET}\n${JSON.stringify(data)}`);
    user.edit((_, entry) => Object.assign(entry, { comments: [] }));
    await expect.poll(async () => String(await savedTexts(user.page))).toContain("sasl.password=[hidden]");
    await reload(user);
    await expect.poll(() => user.page.getByLabel("Scenario JSON").innerText()).toContain('"duration"');
    expect(JSON.stringify(await stored(user.page)), "a secret").not.toContain(SECRET);
    await writeJson(user, JSON.stringify(data, null, 1));
  },

  async "break something"(user) {
    const [atMs, target] = [user.pick([700, 2301, 4050]), "broker-0"];
    await user.tab("Replay");
    await seekTo(user.page, atMs);
    await button(user.page, "Break something here").click();
    await user.page.getByLabel("What to break").selectOption(target);
    const choice = user.page.getByRole("button", { name: /^(Kill|Start) As/ });
    const isUp = (await choice.innerText()).startsWith("Kill");
    await choice.click();
    await user.page.getByText("Added to the timeline").waitFor();
    await button(user.page, "Dismiss").click();
    const at = `${atMs / 1000}s`;
    user.edit((data) => {
      data.timeline ??= [];
      data.timeline.push(isUp ? { at, do: "kill", target, for: "30s" } : { at, do: "start", target });
    });
  },

  async "remove an action"(user) {
    const index = user.pick([...(user.entry.data.timeline ?? []).keys()]);
    if (index === undefined) return false;
    await user.tab("Edit");
    await button(user.page, `Remove action ${index + 1}`).click();
    user.edit(({ timeline }) => timeline?.splice(index, 1));
  },

  async compare(user) {
    const setting = user.pick([`seed=${3000 + user.fresh()}`, `linger.ms=${10 + user.fresh()}`]);
    await user.tab("Compare");
    await user.page.getByLabel("Settings to compare with").fill(setting);
    await user.page.keyboard.press("Enter");
    await user.page.getByRole("region", { name: `With ${setting}`, exact: true }).waitFor();
    await user.expectTrueFigures();
    await actions.reload(user);
    if (user.pick([true, false])) return;
    await button(user.page, "Keep these settings").click();
    user.edit((data, entry) => {
      entry.data = applySettings(data, [setting]);
    });
  },

  undo: (user) => travel(user, "done", "Control+z"),

  async "undo and redo"(user) {
    return (await travel(user, "done", "Control+z")) && travel(user, "undone", "Control+Shift+z");
  },
};

const managing: Record<string, Action> = {
  async "follow a link"(user) {
    const data = smallScenario(user.fresh());
    await user.page.evaluate((hash) => location.assign(hash), linkTo(data));
    receive(user, data);
  },

  async "pick from the library"(user) {
    const { title, text } = user.pick(LIBRARY);
    await button(user.page, /^Scenario: /).click();
    await user.page.getByRole("searchbox").fill(title);
    await user.page.getByRole("article", { name: title }).getByRole("button").first().click();
    user.show(user.entries.findIndex(({ name, isKept }) => name === title && !isKept));
    expect(user.entry.data).toEqual(parse(text));
  },

  async "visit the sandbox"(user) {
    if (user.entries.some(({ name }) => name.startsWith("Sandbox"))) return false;
    await user.page.evaluate(() => location.assign("#learn=sandbox"));
    await button(user.page, "Start over").waitFor();
    await user.tab("Replay");
    receive(user, structuredClone(initialScenario), false);
    await user.expectWorkSaved();
    // Its empty cluster would not suit the other actions.
    await managing["follow a link"](user);
    user.done = [];
  },

  async "open a saved one"(user) {
    const entry = user.pick(user.saved);
    if (!entry) return false;
    const row = { name: entry.name, exact: true };
    await user.inList((list) => list.getByLabel("Saved").getByRole("listitem", row).locator("b").click());
    user.show(user.entries.indexOf(entry));
  },

  async duplicate(user) {
    const entry = user.pick(user.saved);
    if (!entry) return false;
    await user.inList((list) =>
      list.getByLabel("Saved").getByLabel(`Duplicate ${entry.name}`, exact).click(),
    );
    user.step();
    user.shown = user.entries.push({ ...structuredClone(entry), name: user.freeName(entry.name) }) - 1;
  },

  async rename(user) {
    const [entry, name] = [user.pick(user.saved), `订单 <b>${user.fresh()}</b>`];
    if (!entry) return false;
    await user.inList(async (list) => {
      await list.getByLabel(`Rename ${entry.name}`, exact).click();
      await list.getByLabel("Name", exact).fill(name);
      await user.page.keyboard.press("Enter");
    });
    user.step();
    entry.name = name;
  },

  async delete(user) {
    const entry = user.pick(user.saved);
    if (user.saved.length < 2) return false;
    await user.inList((list) => list.getByLabel(`Delete ${entry.name}`, exact).click());
    user.step();
    entry.isDeleted = true;
    if (entry === user.entry) await user.findShown();
  },

  async reload(user) {
    const { page } = user;
    const place = async () => [
      await page.getByLabel("Views").getByRole("tab", { selected: true }).innerText(),
      await page.locator(".compare-side").evaluateAll((sides) => sides.map((side) => side.ariaLabel)),
      (await page.locator(".compare-side").count()) > 0 && (await playheadMs(page)),
    ];
    const before = await place();
    await reload(user);
    await user.expectTrueFigures();
    await expect.poll(place, { message: "the place after a reload" }).toEqual(before);
  },

  async "go to the other tab"(user) {
    const { page, shown, otherTab } = user;
    Object.assign(user, otherTab ?? { page: await page.context().newPage() }, { done: [], undone: [] });
    user.otherTab = { page, shown };
    if (!otherTab) await user.page.goto(page.url());
    await user.page.bringToFront();
    if (!otherTab || user.entry.isDeleted) await user.findShown();
  },
};

const exact = { exact: true };

export const actions = { ...editing, ...managing };

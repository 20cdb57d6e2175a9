import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, renameSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { bundledScenarios } from "../../scenarios/index.ts";
import type { Report } from "../../sim/index.ts";
import { writeLink } from "../../viz/share/link.ts";
import { useCommandLine } from "../cli/harness.ts";
import { isolatedLeader } from "../observe/replay/recorded.ts";
import { describeInBrowser, openPage, site } from "./harness.ts";
import { digestsInWorker, expectDigest, expectRunOf } from "./same-run.ts";
import { skipsFirefox, useBrowser } from "./stock-browsers.ts";

const linkOf = (text: string) => writeLink({ text, atMs: 0, comparison: null });

const named = (scenarios: readonly { name: string }[], digests: string[]) =>
  scenarios.map(({ name }, index) => `${name} ${digests[index]}`);

/** Set by `npm run digests`. */
const isThorough = Boolean(process.env.EVERY_DIGEST);
/** Firefox is slow to start each page, so CI gives it a few that cover groups, hashes and transactions. */
const IN_FIREFOX = ["same-key-two-clients", "consumer-crash", "pipeline-repeats-output"];
const DIGESTS_TIMEOUT_MS = isThorough ? 3_600_000 : 600_000;

describeInBrowser("the page and the command line", () => {
  const { folder, program, write, highwater } = useCommandLine();
  // The site has a copy of the one-file page, which saves building it again.
  beforeAll(() => cpSync(join(site().directory, "one-file.html"), join(folder, "dist/single/index.html")));

  async function digestsOf(names: string[]): Promise<string[]> {
    const output = await new Promise<string>((resolve) => {
      execFile(process.execPath, [program, "run", "--json", ...names], { maxBuffer: Infinity }, (_, stdout) =>
        resolve(stdout),
      );
    });
    return JSON.parse(output).map((report: Report) => report.digest);
  }

  it(
    `give the same digest for every${isThorough ? "" : " seventh"} bundled scenario`,
    async () => {
      const chosen = bundledScenarios.filter((_, index) => isThorough || index % 7 === 0);
      const expected = digestsOf(chosen.map(({ name }) => name));
      const page = await openPage({ url: linkOf('{"duration": "1s", "brokers": 1}') });
      const digests = await digestsInWorker(
        page,
        chosen.map(({ text }) => text),
      );
      expect(named(chosen, digests)).toEqual(named(chosen, await expected));
    },
    DIGESTS_TIMEOUT_MS,
  );

  describe.skipIf(skipsFirefox && !isThorough)("in Firefox", () => {
    const open = useBrowser("Firefox");
    it(
      `give the same digest, for ${isThorough ? "every bundled scenario" : "a few unlike scenarios"}`,
      async () => {
        const chosen = bundledScenarios.filter(({ name }) => isThorough || IN_FIREFOX.includes(name));
        expect(chosen.map(({ name }) => name)).toEqual(expect.arrayContaining(IN_FIREFOX));
        const expected = digestsOf(chosen.map(({ name }) => name));
        const page = await open("about:blank");
        const digests: string[] = [];
        for (const { text } of chosen) {
          await page.goto(pathToFileURL(join(folder, "dist/single/index.html")).href + linkOf(text));
          const app = await page.waitForSelector("[data-status=done], [data-status=failed]", { timeout: 0 });
          digests.push(await app.evaluate((element: HTMLElement) => element.dataset.digest));
          await page.goto("about:blank");
        }
        expect(named(chosen, digests)).toEqual(named(chosen, await expected));
      },
      DIGESTS_TIMEOUT_MS,
    );
  });

  it("run --html writes one file that replays offline, with its options, and with text as text", async () => {
    const title = "</script><script>console.error('ran')</script> $& 订单";
    const file = write("scenario.json", { ...isolatedLeader, title });
    const { stdout } = highwater([
      "run",
      file,
      "--json",
      "--seed",
      "4",
      "--set",
      "acks=all",
      "--html",
      "replay.html",
    ]);
    const page = await openPage({ url: pathToFileURL(join(folder, "replay.html")).href, offline: true });
    await expectDigest(page, JSON.parse(stdout).digest);
    await page.getByRole("tab", { name: "Edit" }).click();
    expect(await page.getByLabel("Title").inputValue()).toBe(title);
  });

  it.runIf(isThorough)("check --html writes a report whose problem opens as a replay, offline", async () => {
    const file = write("unsafe.json", {
      duration: "1m",
      brokers: 3,
      brokerConfig: { "min.insync.replicas": 2 },
      topics: [{ name: "orders", replicationFactor: 1 }],
    });
    const { stdout } = highwater(["check", file, "--json", "--html", "check.html"]);
    const [{ text, scenario }] = JSON.parse(stdout).problems;
    const page = await openPage({ url: pathToFileURL(join(folder, "check.html")).href, offline: true });
    expect(await page.locator("body").innerText()).toContain(text);
    await page.getByRole("button", { name: "Watch it happen" }).click();
    const replay = page.frameLocator("iframe").locator('.app[data-status="done"]');
    expect(await replay.innerText()).toContain(scenario.title);
  });

  async function view(...args: string[]) {
    const server = spawn(process.execPath, [program, "view", ...args, "--no-open"], { cwd: folder });
    onTestFinished(() => void server.kill());
    const [url] = await once(createInterface(server.stdout), "line");
    return { server, url };
  }

  it("view finds the work and the progress of the time before", async () => {
    const mine = { title: "Mine", duration: "1s", brokers: 1 };
    const { server, url } = await view();
    const page = await openPage({ url });
    await page.evaluate((hash) => location.assign(hash), linkOf(JSON.stringify(mine)));
    await expectRunOf(page, mine);
    await page.evaluate(() => location.assign("#learn=log&step=2"));
    await expect.poll(() => page.evaluate(() => Object.values(localStorage).join())).toContain('"step":1');
    await page.close();
    server.kill();
    await once(server, "exit");

    const again = await page.context().newPage();
    await again.goto((await view()).url);
    await expectRunOf(again, mine);
    await again.getByRole("tab", { name: "Learn" }).click();
    await again
      .getByText(/^Continue/)
      .first()
      .waitFor();
  });

  it("view serves on loopback, and runs again when the file changes", async () => {
    const file = write("watched.json", isolatedLeader);
    const { url } = await view(file);
    const page = await openPage({ url });
    onTestFinished(() => page.close());
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    await expectRunOf(page, isolatedLeader);

    write(file, '{"duration": "1m", "brokers": }');
    await expect.poll(() => page.getByRole("alert").innerText()).toContain("watched.json:1:31");
    await expectRunOf(page, isolatedLeader);
    // As editors save: a new file takes the old one's name.
    const changed = { ...isolatedLeader, seed: 2 };
    renameSync(join(folder, write("watched.tmp", changed)), join(folder, file));
    await expectRunOf(page, changed);

    const [response] = await once(get(url, { headers: { host: "elsewhere.example" } }), "response");
    expect(response.resume().statusCode).toBe(403);
    expect(highwater(["view", "--port", new URL(url).port, "--no-open"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Choose another"),
    });
  });
});

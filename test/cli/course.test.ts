import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { factInLanguage, languageAttributes } from "../../common/language.ts";
import { fileWithoutSecrets, readCourse } from "../../sim/index.ts";
import { manualsExercise } from "../exercise/examples.ts";
import { useCommandLine } from "./harness.ts";

const { folder, write, highwater } = useCommandLine();
const read = (name) => readFileSync(join(folder, name), "utf8");
const course = (more) => ({ version: 1, id: "c", title: "C", contents: ["week-3.json"], ...more });
const build = (given, out) => highwater(["course", write("c.json", given), "--out", out]);

describe("highwater course", () => {
  beforeAll(() => {
    mkdirSync(join(folder, "dist/single"));
    cpSync("index.html", join(folder, "dist/single/index.html"));
    cpSync("examples/course", join(folder, "example"), { recursive: true });
    write("week-3.json", manualsExercise);
  });

  it("prints the runs' facts in the course's language, with the answers at the back", () => {
    expect(highwater(["course", "example/course.json", "--out", "a/b"]).status).toBe(0);
    const [front, back] = read("a/b/handout.html")
      .replace(/<style.*<\/style>|<[^>]*>/gs, "")
      .split("Antworten");
    expect(front).toContain("broker-0, broker-1 und broker-2");
    expect(front).toContain("https://example.edu/kafka/#learn=leader-faellt-aus");
    expect(front).not.toContain("übernommen");
    expect(back).toMatch(/Nach \d+(,\d)? s hat broker-1 übernommen/);
  });

  it("sets the direction, keeps text as text, and leaves the solutions out", () => {
    build(
      course({ title: "</title><script>$&", lang: "ar", contents: ["week-3.json", "enough-copies"] }),
      "rtl",
    );
    for (const page of ["rtl/index.html", "rtl/handout.html"].map(read)) {
      expect(page).toContain('<html lang="ar" dir="rtl">');
      expect(page).toContain("<title>&lt;/title>&lt;script>$&amp;</title>");
      expect(page).not.toMatch(/solution|<script>\$/);
    }
  });

  it("replaces its own pages, and nothing else", () => {
    mkdirSync(join(folder, "site"));
    write("site/notes.txt", "mine");
    build(course({}), "site");
    expect(build(course({ title: "Second" }), "site").status).toBe(0);
    appendFileSync(join(folder, "site/handout.html"), "<p>Mine</p>");
    expect(build(course({ title: "Third" }), "site").stderr).toMatch(/handout.html: This has been edited/);
    expect([read("site/notes.txt"), read("site/index.html")]).toEqual([
      "mine",
      expect.stringContaining("<title>Second"),
    ]);

    mkdirSync(join(folder, "home"));
    write("home/index.html", "mine");
    expect(build(course({}), "home").stderr).toMatch(/did not make this/);
    expect([readdirSync(join(folder, "home")), read("home/index.html")]).toEqual([["index.html"], "mine"]);
  });

  it("does not build into the folder that holds the solutions", () => {
    expect(build(course({}), ".").stderr).toMatch(/week-3.json: This has solutions/);
  });

  it("makes no folder if two entries share a link", () => {
    const { stderr } = build(course({ contents: ["log", "keys", "log"] }), "never");
    expect([stderr, existsSync(join(folder, "never"))]).toEqual([
      expect.stringContaining("#learn=log"),
      false,
    ]);
  });
});

it.each([
  [{ contents: ["kyes"] }, /c.json:1:\d+: contents\[0\]: .*Did you mean "keys"/],
  [{ words: { solvd: "Gelöst" } }, /words.solvd: Unknown word "solvd". Did you mean "solved"/],
  [{ words: { "Run it": "Los" } }, /Its key is "runIt"/],
  [{ lang: "German" }, /Give a language tag/],
  [{ url: "javascript:alert(1)" }, /Give an address/],
])("a course with %o is refused", (more, message) => {
  expect(() => readCourse(JSON.stringify(course(more)), "c.json", ["keys"])).toThrow(message);
});

it("takes no claim of a lesson for a secret", () => {
  const claims = '"claims": { "report.brokers.broker-0.state": "killed", "report.verdict.severity": "bad" }';
  expect(fileWithoutSecrets(claims)).toBe(claims);
});

it("writes a fact's numbers as the language does, and leaves names alone", () => {
  const facts = ["1,500", "19.4 s", "0.717 ms", "orders-1000 and 3.9.2", "none"];
  const german = { lang: "de", words: { and: "und", none: "keine" } };
  expect(facts.map((fact) => factInLanguage(fact, german))).toEqual([
    "1.500",
    "19,4 s",
    "0,717 ms",
    "orders-1000 und 3.9.2",
    "keine",
  ]);
  expect(facts.map((fact) => factInLanguage(fact, {}))).toEqual(facts);
  expect(["he", "fa-IR", "az", "az-Arab"].map((lang) => languageAttributes(lang).dir)).toEqual([
    "rtl",
    "rtl",
    "ltr",
    "rtl",
  ]);
});

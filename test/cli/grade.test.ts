import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { editionOf, readExercise, variantFor } from "../../sim/index.ts";
import { pack, unpack } from "../../viz/share/link.ts";
import { edited, manualsExercise } from "../exercise/examples.ts";
import { useCommandLine } from "./harness.ts";

const { folder, write, highwater } = useCommandLine();
const exercise = readExercise(manualsExercise, "week-3.json");
write("week-3.json", manualsExercise);

const right = (student, more = {}) => {
  const variant = variantFor(exercise, student);
  return {
    version: 1,
    exercise: "week-3",
    student,
    name: "",
    settings: variant.solution,
    edition: editionOf(variant),
    ...more,
  };
};
const setting = (student, settings) =>
  right(student, { settings: { ...right(student).settings, ...settings } });
const othersAnswer = (student) => exercise.variants[variantFor(exercise, student).number % 3].solution;
const linkOf = (submission) =>
  `https://example.edu/kafka/#learn=week-3&answer=${pack(JSON.stringify(submission))}`;
const read = (name) => readFileSync(join(folder, name), "utf8");

const formulas = ['=HYPERLINK("http://example.org","A")', "+1+1", "-2+3", "@SUM(A1)", "\t=1+1", " ＝1+1"];

describe("highwater grade", () => {
  // biome-ignore format: one submission to a line
  const handedIn = [
    ["pass", right("s0", { name: "Zoë, the 1st; \"Z\"\nЖ" })],
    ["pass", `\`\`\`json\n${JSON.stringify(setting("s1", { acks: 1 }))}\n\`\`\`\n`],
    ["pass", `\uFEFF${JSON.stringify(right("s2"), null, 2).replaceAll("\n", "\r\n")}`],
    ["pass", Buffer.from(`\uFEFF${JSON.stringify(setting("s3", { acks: " ALL" }))}`, "utf16le")],
    ["pass", `Here is my link:\n<${linkOf(right("s4"))}>.\nThanks`],
    ["pass", `<a href="${linkOf(right("s5"))}">${linkOf(right("s5"))}</a>`.replaceAll("&", "&amp;")],
    ["pass", right(" S6 ", { edition: "older" }), /another edition/],
    ...formulas.map((name, index) => ["pass", right(`f${index}`, { name })]),
    ["fail", setting("s7", { "linger.ms": 0 }), /20 clicks to a batch": 1\./],
    ["fail", setting("s8", { "linger.ms": 1000 }), /None waits over/],
    ["fail", right("s9", { settings: othersAnswer("s9") }), /Missed/],
    ["fail", right("=s10", { settings: othersAnswer("=s10"), edition: editionOf(exercise.variants[0]) }), /Missed/],
    ["unknown", right("s11", { name: "First" }), /2 times, under the names first and second/],
    ["unknown", right("s\u200b11", { name: "Second" }), /2 times/],
    ["rejected", { ...setting("s12", { "linger.ms": 0 }), status: "pass" }, /Unknown field "status"/],
    ["rejected", right("s13", { variant: 1, scenario: { duration: "1s", brokers: 1 }, goals: [] }), /Unknown field "variant"/],
    ["rejected", setting("s14", { "producers.tracker.rate": 5000 }), /not free to change/],
    ["rejected", setting("s15", { "linger.ms": 5000 }), /from 0 to 1000/],
    ["rejected", setting("s16", { acks: "all\ntimeline=[]" }), /is not offered/],
    ["rejected", right("s17", { settings: {} }), /Missing/],
    ["rejected", right("s18", { exercise: "week-2" }), /answers "week-2"/],
    ["rejected", JSON.stringify(right("s19")).slice(0, -30), /Not valid JSON/],
    ["rejected", linkOf(right("s20")).slice(0, -20), /cut short/],
    ["rejected", "", /empty/],
    ["rejected", Buffer.from([0x50, 0x4b, 3, 4, 0xff, 0]), /zip file/],
  ];

  it("grades thirty submissions rightly, some altered and some broken, and keeps names as text", () => {
    mkdirSync(join(folder, "in"));
    for (const [index, [, content]] of handedIn.entries())
      write(`in/${String(index).padStart(2, "0")}`, content);
    const { status, stdout } = highwater(["grade", "week-3.json", "in", "--csv", "grades.csv"]);
    const rows = parse(read("grades.csv"), { columns: true, bom: true });
    expect(rows).toHaveLength(30);
    expect(rows.map((row) => [row.status, row.reasons])).toEqual(
      handedIn.map(([expected, , reason]) => [expected, reason ? expect.stringMatching(reason) : ""]),
    );
    expect(status).toBe(1);
    expect(stdout).toContain("30 rows: 13 pass, 4 fail, 2 cannot tell, 11 rejected.");

    expect(rows[0].name).toBe('Zoë, the 1st; "Z" Ж');
    expect(rows.slice(7, 13).map(({ name }) => name)).toEqual(formulas.map((name) => `'${name.trim()}`));
    expect(rows.flatMap(Object.values).filter((cell) => /^\s*[=+\-@＝]/.test(cell))).toEqual([]);
    expect(rows[26].student).toBe("s19");
  });

  it("takes links, goes on past a missing file, and holds the ids against a roster", () => {
    write("class.csv", "Week 3\r\n\r\nName;Student ID\r\nFirst, A.;S1\r\nSecond;s2\r\n");
    const links = write("links.txt", [right("s1", { name: "=1" }), right("s1x")].map(linkOf).join("\n"));
    const { stdout } = highwater([
      "grade",
      "week-3.json",
      "gone.json",
      links,
      linkOf(right("s1y")),
      "--roster",
      "class.csv",
      "--json",
    ]);
    expect(
      JSON.parse(stdout).grades.map(({ student, name, status }) => `${student}|${name}|${status}`),
    ).toEqual(["||rejected", "S1|First, A.|pass", "s1x||rejected", "s1y||rejected", "s2|Second|missing"]);
  });

  it("never passes a run that cannot tell", () => {
    write(
      "doubtful.json",
      edited((it) => {
        it.scenario.unknown = ["The brokers' disks are not known."];
      }),
    );
    const { status, stdout } = highwater(["grade", "doubtful.json", write("one.json", right("s1")), "--csv"]);
    expect([status, stdout]).toEqual([4, expect.stringMatching(/s1,,unknown,.*disks are not known/)]);
  });

  it("grades a folder again after writing its grades there", () => {
    mkdirSync(join(folder, "again"));
    write("again/one.json", right("s1"));
    write("again/grades.csv", "student,name,status,goals_met,goals,variant,settings,reasons,source\n");
    expect(highwater(["grade", "week-3.json", "again", "--csv", "again/grades.csv"]).status).toBe(0);
  });

  it("does not take a submission for the output", () => {
    const before = read(write("one.json", right("s1")));
    expect(
      highwater(["grade", "week-3.json", "--csv", "one.json", write("two.json", right("s2"))]).status,
    ).toBe(2);
    expect(read("one.json")).toBe(before);
  });
});

it("highwater exercise hands out a link and a file without the solutions", () => {
  const { stdout } = highwater([
    "exercise",
    "week-3.json",
    "--out",
    "copy.json",
    "--link",
    "https://example.edu/k/",
  ]);
  const [, packed] = /^https:\/\/example.edu\/k\/#learn&s=(.*)$/m.exec(stdout);
  expect(`${unpack(packed)}\n`).toBe(read("copy.json"));
  expect(read("copy.json")).not.toContain("solution");
});

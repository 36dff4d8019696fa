/** What a maintainer sees of a sheet without scrolling, and without opening a fold. */

import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { type Sheet, sheet } from "../../../src/core/messages/acceptance.ts";
import * as the from "./fixtures.ts";

const WINDOW = 800;

function inSight(body: string): string {
  const innermost = /<details><summary>(.*)<\/summary>(?:(?!<details>)[^])*?<\/details>/;
  return innermost.test(body) ? inSight(body.replace(innermost, "▸ $1")) : body;
}

/** Pixels in a column of 830, fitted to what Chromium draws with GitHub's styles. */
function heightOf(markdown: string): number {
  const text = inSight(markdown).replace(/\]\(.*?\)|\*\*|^\| ---.*\n/gm, "");
  const lineHeight = (line: string): number => {
    if (line === "") return 16;
    if (line.startsWith("#")) return 32;
    if (line.startsWith("```")) return 15;
    return line.startsWith("|") ? 13 + 21 * Math.ceil(line.length / 100) : 21 * Math.ceil(line.length / 115);
  };
  return text.split("\n").reduce((sum, line) => sum + lineHeight(line), 72);
}

const many = <T>(amount: number, make: (index: number) => T) =>
  Array.from({ length: amount }, (_, index) => make(index + 1));

/** Every field is required, so that whoever adds one also says here what it is when all is well. */
function clean(criteria = the.plan.criteria): Required<Sheet> {
  const runs = criteria.map(({ command }) => ({ ...the.green, command, reached: ["web"] }));
  const evidence = criteria.map(({ id }) => ({ criterion: id, isProven: true, evidence: "It ran." }));
  return {
    ...the.sheet,
    criteria,
    needsSecondPerson: false,
    verification: { ...the.passed, commands: runs.map((run) => ({ ...run, screenshots: ["list.png"] })) },
    audit: { ...the.round, evidence, isEarly: true },
    services: [{ name: "web", port: 3000, run: "npm start", startSeconds: 60 }],
    untested: { repositoryUrl: the.URL, lines: [] },
    validation: { results: [], untracked: [], unkeptData: [], lacksIssuesData: false },
    gaps: {
      overreaches: [],
      alreadyHeld: [],
      blockerFixes: [{ finding: the.blocker, cause: "It was shared.", isProven: true, fixedWith: [] }],
    },
    tests: { criteria: criteria.map(({ id }) => ({ id, ...PASSED })), settings: [] },
    dependencies: { added: [], loneLockfiles: [], others: [], unreadable: [] },
    rewrittenTests: null,
    concerns: [{ text: "It may be slow.", state: "mended", reason: "It was timed." }],
    late: [],
    byProducts: ["dist/cli.js"],
    refusals: undefined,
  };
}

const PASSED = { kind: "passed", firstTry: "passed", isUpheld: false, replaces: null } as const;
const TWELVE = many(12, (index) => ({
  ...the.plan.criteria[0]!,
  id: `C${index}`,
  command: `check ${index}`,
}));
const STEPS = many(10, (index) => `${index}. Run step ${index}.`).join("\n");

test.for<[string, Sheet]>([
  ["three criteria", clean()],
  ["twelve criteria", clean(TWELVE)],
  ["a small change", { ...clean(TWELVE.slice(0, 1)), audit: null, tests: null, unacceptedPlan: the.plan }],
  ["a long write-up", { ...clean(TWELVE), built: `${the.sheet.built}\n\n${STEPS}`, howToTry: STEPS }],
])("a clean sheet of %s fits one screen", ([, input]) => {
  const body = sheet(input);
  expect(body).not.toMatch(/⚠️|warning/);
  expect(heightOf(body)).toBeLessThanOrEqual(WINDOW);
});

test("each way to cheat is on the first screen, however many other doubts there are", () => {
  const input = clean(TWELVE);
  const reason = "It could not be written. ".repeat(12);
  const body = sheet({
    ...input,
    tests: {
      settings: ["vitest.config.ts"],
      criteria: [
        ...many(11, (index) => ({ id: `C${index}`, kind: "none" as const, reason: reason + index })),
        { id: "C12", ...PASSED, firstTry: "failed" },
      ],
    },
    gaps: {
      overreaches: many(9, (index) => ({ slice: `s${index}`, exemption: "docs", paths: ["src/hidden.js"] })),
      alreadyHeld: ["C1"],
      blockerFixes: many(10, () => ({ finding: the.blocker, cause: null, isProven: false, fixedWith: [] })),
    },
    untested: {
      repositoryUrl: the.URL,
      lines: [
        {
          commit: the.HEAD,
          path: "src/wipe.js",
          range: { first: 1, last: 3 },
          isRemoved: false,
          reason: "unneeded",
        },
      ],
    },
    dependencies: {
      ...input.dependencies!,
      added: [{ kind: "package", manifest: "package.json", name: "left-pad", source: null }],
    },
  });
  for (const sign of [
    "vitest.config.ts",
    "did not pass first time",
    "src/hidden.js",
    "src/wipe.js",
    "left-pad",
  ]) {
    expect(body).toContain(sign);
    expect(heightOf(body.slice(0, body.indexOf(sign))), sign).toBeLessThanOrEqual(WINDOW);
  }
  expect(body).toMatch(/^## Ready for acceptance at \w+, with 34 warnings\n/);
  expect(inSight(body).match(/^\| \S+ C\d+/gm)).toEqual(["| ⚠️ C1"]);
});

test("a criterion that passed only at the second try is not shown as proven", () => {
  const commands = the.passed.commands.map((run) => ({ ...run, flaky: run.command.includes("shop") }));
  expect(sheet({ ...the.sheet, verification: { ...the.passed, commands } })).toMatch(
    /- ⚠️ Not proven: C2 \(passed only at the second try\)\n[^]*\| ⚠️ C2 \|/,
  );
});

test.for([
  "    <img src=a>",
  "```\n<img src=a>",
  "It works.\n\n</details><img src=a>",
  "`a\n\n`<img src=a>`",
])("%j stays text beside its label", (built) =>
  expect(new MarkdownIt({ html: true }).render(sheet({ ...the.sheet, built }))).not.toContain("<img"),
);

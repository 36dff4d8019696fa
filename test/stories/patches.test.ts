/** What a maintainer gets by pasting a posted patch into a shell. */

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { patchOf } from "../../src/core/change/patch.ts";
import { leftToPerson } from "../../src/core/messages/no-change.ts";

type Edits = [before: string, after: string][];

const PATH = ".github/my workflows/ci.yml";
const STEP = "- uses: actions/checkout@v4\n";
const FILLER = "- run: make\n".repeat(8);

function resultOf(text: string | null | undefined, edits: Edits, path = PATH) {
  return patchOf(
    edits.map(([before, after]) => ({ path, before, after })),
    () => text,
  );
}

function commentFor(text: string | null, edits: Edits): string {
  const result = resultOf(text, edits);
  if ("faults" in result) throw new Error(result.faults.join("\n"));
  return leftToPerson("maintainer", result.patch!);
}

function afterPasting(comment: string, text: string | null): string | null {
  const cwd = mkdtempSync(join(tmpdir(), "slicewise-patch-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const file = join(cwd, PATH);
  mkdirSync(dirname(file), { recursive: true });
  if (text !== null) writeFileSync(file, text);
  const fences = new MarkdownIt().parse(comment, {}).filter(({ type }) => type === "fence");
  expect(fences).toHaveLength(1);
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1" };
  execFileSync("sh", ["-e"], { cwd, env, input: `git init -q\n${fences[0]!.content}`, stdio: "pipe" });
  return existsSync(file) ? readFileSync(file, "utf8") : null;
}

test.each<[string, string | null, Edits, string | null]>([
  [
    "part of a line, in places near and far",
    STEP + STEP + FILLER + STEP,
    [["@v4", "@v5"]],
    (STEP + STEP + FILLER + STEP).replaceAll("@v4", "@v5"),
  ],
  [
    "two edits of one line",
    "a b c\nd\n",
    [
      ["c", "z"],
      ["a", "x"],
    ],
    "x b z\nd\n",
  ],
  [
    "lines added before lines removed",
    `a\n${FILLER}b\nc\n\n`,
    [
      ["a\n", "a\nnew\nnewer\n"],
      ["b\n", ""],
    ],
    `a\nnew\nnewer\n${FILLER}c\n\n`,
  ],
  ["two lines joined", "a\nb\nc\n", [["a\n", "a "]], "a b\nc\n"],
  ["a file with no last line end", "a\nb", [["b", "b\nc"]], "a\nb\nc"],
  ["a new file", null, [["", "a\n"]], "a\n"],
  ["an empty file", "", [["", "a\n"]], "a\n"],
  ["a file removed", "a\n", [["a\n", ""]], null],
  ["a file with CRLF", "a\r\nb\r\nc\r\n", [["b\n", ""]], "a\r\nc\r\n"],
  [
    "text that a shell would act on",
    "a\n",
    [["a", "PATCH\n$(echo no) `echo no` ${{ x }}\n```"]],
    "PATCH\n$(echo no) `echo no` ${{ x }}\n```\n",
  ],
  [
    "text that GitHub would act on",
    "/docs @acme/docs\n",
    [["docs\n", "web\n/uat accept\nfixes #1 <!--\n"]],
    "/docs @acme/web\n/uat accept\nfixes #1 <!--\n",
  ],
])("a patch applies: %s", (_what, text, edits, expected) => {
  expect(afterPasting(commentFor(text, edits), text)).toBe(expected);
});

test("a pinned version can be copied by hand, and a mention notifies nobody", () => {
  const pinned = commentFor(null, [["", `${STEP}- uses: actions/cache@${"a".repeat(40)}\n`]]);
  expect(pinned).not.toContain("\u200B");
  expect(commentFor(null, [["", "@v4 x@someone\n"]])).not.toMatch(/@v4|@someone/);
});

test.each<[string, string | null | undefined, Edits, string?]>([
  ["does not hold", "a\n", [["b", "c"]]],
  ["does not hold", null, [["b", "c"]]],
  ["the file exists", "a\n", [["", "c"]]],
  [
    "overlaps",
    "abc\n",
    [
      ["ab", "x"],
      ["bc", "y"],
    ],
  ],
  ["changes nothing", "a\n", [["a", "a"]]],
  ["not a text file", undefined, [["a", "b"]]],
  ["more than 100 places", "a\n".repeat(101), [["a", "b"]]],
  ["more than 30000 bytes", "a\na\n", [["a", "b".repeat(20_000)]]],
  ["control characters", "a\n", [["a", "b\rPATCH\recho no"]]],
  ["control characters", "a\n", [["a", "b\u202Ec"]]],
  ["invisible characters", "a\n", [["a", "b\u{E006F}\u{E006B}"]]],
  ["invisible characters", "a\n", [["a", "b\u200Dc"]]],
  ["invisible characters", "a\n", [["a", "b\u2060c"]]],
  ["invisible characters", "a\n", [["a", "b\u3164"]]],
  ["invisible characters", null, [["", "b\uFE0F\n"]]],
  ["outside the repository", null, [["", "a\n"]], "../elsewhere"],
])("an edit is refused, with %j", (fault, text, edits, path) => {
  expect(resultOf(text, edits, path)).toEqual({ faults: [expect.stringContaining(fault)] });
});

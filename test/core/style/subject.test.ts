import { expect, test } from "vitest";
import { subjectLine } from "../../../src/core/markdown/write/subject.ts";
import { mergeCommit, workCommit } from "../../../src/core/messages/commits.ts";

const shown = (text: string, maxLength?: number) =>
  subjectLine(text, "Acme", maxLength).replaceAll("\u200B", "·");

test.each([
  "shop-cli: add the shop command",
  "group-by: keep the order",
  "fix: handle null",
  "fix(parser): read a lone @",
  "fix(#12): keep the order",
  "fix: https://example.com/a is no link",
  "fix: www.example.com redirects",
  "chore(deps): bump @scope/package to 2",
  "feat(@scope/package)!: drop Node 18",
  "ci: use actions/checkout@v4 and npm@latest",
  "Accept a@example.com",
  "/health answers 404",
  "Escape &nbsp; and <!-- in [no std] builds",
  "Prefix #12 with a hash",
  "Show [skipped] beside [skip-link] and [SkipLocalsInit]",
])("%j is harmless, and stays as it is", (title) => {
  expect(shown(title)).toBe(title);
});

test.each([
  ["fix: #12 crashes", "fix: issue #12 crashes"],
  ["Add pears, Closes acme/shop#3", "Add pears, Closes issue acme/shop#3"],
  ["resolved\nGH-3", "resolved issue GH-3"],
  ["Fix https://github.com/a/b/issues/3", "Fix issue https://github.com/a/b/issues/3"],
  ["Thank @maintainer and (@1st)", "Thank @·maintainer and (@·1st)"],
  ["Ask @acme/admins, or @maintainer/", "Ask @·acme/admins, or @·maintainer/"],
  ["[skip ci] [CI SKIP] [no ci] ***NO_CI***", "[·skip ci] [·CI SKIP] [·no ci] ***·NO_CI***"],
  ["Add <!-- slicewise:x -->", "Add <·!-- slicewise:x -->"],
  ["skip-checks: true", "s·kip-checks: true"],
  ["Co-authored-by: A <a@example.com>", "C·o-authored-by: A <a@example.com>"],
  ["a\u202Eb", "ab"],
])("%j loses its effect, once", (title, defused) => {
  expect(shown(title)).toBe(defused);
  expect(shown(subjectLine(title, "Acme"))).toBe(defused);
});

test("a cut fits, and turns no package into a mention", () => {
  expect(shown("Bump @scope/package", 10)).toBe("Bump…");
  expect(shown("語".repeat(300))).toHaveLength(256);
});

test("a commit's body is wrapped, and cannot finish a keyword that ends the subject", () => {
  const message = workCommit(1, "s1", "Add the fix", `#9 ${"word ".repeat(20)}${"x".repeat(80)} end`);
  expect(message.split("\n")).toEqual([
    "Add the fix",
    "",
    `issue #9${" word".repeat(14)}`,
    "word word word word word word",
    "x".repeat(80),
    "end",
    "",
    "Slice s1 of #1.",
  ]);
});

test("a merge names its pull request once", () => {
  const titles = ["fix: a", "fix: a (#8)"].map(
    (title) => mergeCommit({ task: 1, pull: 8, title, summary: "", fixes: [] }).title,
  );
  expect(titles).toEqual(["fix: a (#8)", "fix: a (#8)"]);
});

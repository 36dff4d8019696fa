import { expect, test } from "vitest";
import { beyondExemption } from "../../src/core/task/model/exemptions.ts";
import type { DiffFile } from "../../src/core/model/facts.ts";
import type { Exemption } from "../../src/core/model/plan.ts";
import { dataIn, keepsData } from "../../src/core/task/model/cases.ts";

const entry = { mode: "100644", sha: "a", size: 1 };

function file(path: string, rows = "-a()\n+b()", fields: Partial<DiffFile> = {}): DiffFile {
  const patch = `@@ -1,9 +1,9 @@\n${rows}`;
  return { path, before: entry, after: entry, patch, lines: 1, renamed: null, ...fields };
}

const beyond = (exemption: Exemption, files: DiffFile[]) =>
  beyondExemption(
    exemption,
    { mergeBase: "base", behindBy: 0, commits: [], files, isComplete: true },
    { generated: ["gen/"] },
  );

test.each<[Exemption, string, DiffFile[]]>([
  ["docs", "documents and pictures", [file("README.md"), file("docs/a.txt"), file("logo.png")]],
  ["docs", "a comment's typo", [file("src/a.js", "-// Teh sum\n+// The sum\n sum()")]],
  ["docs", "a docstring", [file("a.py", ' def a():\n-    """Teh sum."""\n+    """The sum."""')]],
  ["docs", "a test of the manual", [file("test/manual.test.js", "+check()")]],
  ["generated", "tests that are generated too", [file("gen/api.test.js")]],
  [
    "refactor",
    "a test that is renamed",
    [file("a.test.js", "", { patch: null, renamed: { to: "b.test.js" } })],
  ],
  ["config", "settings", ["a.yml", ".nvmrc", "package.json", "eslint.config.js"].map((path) => file(path))],
  ["generated", "output and its settings", [file("gen/api.js"), file("yarn.lock"), file("api.yaml")]],
  ["tests-only", "tests and fixtures", [file("a.test.js"), file("fixtures/a.csv")]],
  ["refactor", "replaced code, with a new test", [file("src/a.js"), file("a.test.js", "+check()")]],
  ["refactor", "a test's import", [file("src/a.js"), file("a.test.js", '-import "a";\n+import "b";')]],
  ["refactor", "a test that moves", [file("a.test.js", "-check()"), file("b.test.js", "+check()")]],
])("an exemption as %s covers %s", (exemption, _name, files) => {
  expect(beyond(exemption, files)).toEqual([]);
});

test.each<[Exemption, string, DiffFile]>([
  ["docs", "source", file("src/a.js")],
  ["docs", "source among the documents", file("docs/conf.py")],
  ["docs", "code beside a comment", file("src/a.js", "-// Teh sum\n+/* The sum */ wipe()")],
  ["docs", "code that is commented out", file("src/a.js", "-check()\n+// check()")],
  ["docs", "a directive", file("a.go", "+//go:build never")],
  ["docs", "a manifest", file("package.json")],
  ["docs", "generated code", file("gen/api.js")],
  ["docs", "a file that cannot be read", file("src/a.js", "", { patch: null })],
  ["docs", "a new mode", file("a.sh", "+# Runs", { after: { ...entry, mode: "100755" } })],
  ["config", "source", file("src/config.js")],
  ["generated", "source", file("src/a.js", "+// Generated. Do not edit.\n+wipe()")],
  ["tests-only", "source", file("src/a.js")],
  ["refactor", "a changed assertion", file("a.test.js", "-equal(a, 1)\n+equal(a, 2)")],
  ["refactor", "a test that is skipped", file("test_a.py", "+@pytest.mark.skip\n def test_a():")],
  ["refactor", "a picture that a test expects", file("test/a.bin", "", { patch: null, lines: 0 })],
  ["config", "a changed assertion", file("a.test.js", "-equal(a, 1)\n+equal(a, 2)")],
  ["docs", "a deleted test", file("a.test.js", "-check()", { after: null })],
  ["refactor", "code that replaces none", file("src/a.js", " a()\n+wipe()")],
])("an exemption as %s does not cover %s", (exemption, _name, changed) => {
  expect(beyond(exemption, [file("README.md"), changed])).toEqual([changed.path]);
});

test("a request's data is in its code blocks, unless they name a programming language", () => {
  const text = "Fails:\r\n```csv\r\na,1\r\n\r\n b,2\r\n```\nTry:\n```js\nsplit()\n```\n~~~\nError\n~~~";
  expect(dataIn(text)).toEqual([["a,1", "b,2"], ["Error"]]);
});

test.each<[string, DiffFile, boolean]>([
  ["a fixture with all of it", file("test/a.csv", "+a,1\n+b,2"), true],
  ["a fixture with some of it", file("test/a.csv", "+a,1"), false],
  ["a fixture that is deleted", file("test/a.csv", "-a,1\n-b,2", { after: null }), false],
  ["a fixture that loses it", file("test/a.csv", "-a,1\n-b,2\n+c,3"), false],
  ["a fixture that is too large to list", file("test/a.csv", "", { patch: null, lines: 9000 }), true],
  ["a picture", file("test/a.png", "", { patch: null, lines: 0 }), false],
  ["source", file("src/a.js", "+a,1\n+b,2"), false],
])("whether data is kept by %s", (_name, changed, isKept) => {
  expect(keepsData([changed], [["a,1", "b,2"], ["Error"]])).toBe(isKept);
});

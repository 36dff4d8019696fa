import { describe, expect, test } from "vitest";
import { editsOf } from "../../src/core/hunks/edits.ts";
import { type LineOutcomes, lineOutcomesOf, untestedIn } from "../../src/core/hunks/outcomes.ts";
import { hunksOf } from "../../src/core/hunks/split.ts";
import type { Diff, DiffFile } from "../../src/core/model/facts.ts";
import type { Hunk, TriedHunk } from "../../src/ticket/hunks.ts";
import { resultSchema } from "../../src/ticket/result.ts";

const config = { generated: ["gen/"] };
const entry = { mode: "100644", sha: "a", size: 1 };

/** A file whose patch is these rows, from line `at` on both sides. */
function file(path: string, rows: string, fields: Partial<DiffFile> = {}, at = 1): DiffFile {
  const patch = `@@ -${at},9 +${at},9 @@ heading\n${rows}`;
  return { path, before: entry, after: entry, patch, lines: 1, renamed: null, ...fields };
}
const added = (path: string, text: string) =>
  file(path, "", { before: null, patch: `@@ -0,0 +1,9 @@\n${text.replace(/^/gm, "+")}` });
const diffOf = (...files: DiffFile[]): Diff => ({
  mergeBase: "base",
  behindBy: 0,
  commits: [],
  files,
  isComplete: true,
});

const span = ({ start, count }: Hunk["after"]) =>
  count > 1 ? `${start}-${start + count - 1}` : count ? `${start}` : `^${start}`;
/** `3-4` deletes those lines, `3<2` puts the base's line 2 for line 3, and `^3<2` puts it before line 3. */
const nameOf = ({ before, after }: Hunk) => span(after) + (before.count > 0 ? `<${span(before)}` : "");
const split = (...files: DiffFile[]) =>
  hunksOf(editsOf(diffOf(...files), config))
    .map(nameOf)
    .join(" ");

const SCRIPT = `import a from "a";
import b from "b";

/** Adds. */
export function add(x) {
  if (x) {
    return a;
  } else {
    log(x);
  }
  return b;
}
export const slipped = 1;`;

describe("splitting", () => {
  test.for<[string, DiffFile, string]>([
    ["a new file, outermost and largest first", added("a.js", SCRIPT), "5-12 1-2 13 6-10 1 2 11 7 9"],
    [
      "Python, with a decorator",
      added("a.py", "@cache\ndef f():\n  if a:\n    b\n  else:\n    c\ndef g():\n  d"),
      "1-6 7-8 3-6 8 4 6",
    ],
    ["Ruby", added("a.rb", "def f\n  a\nend\nending = 1\ndone = 2"), "1-3 4-5 2 4 5"],
    ["braces on their own lines", added("a.cs", "void F()\n{\n\ta();\n}"), "1-4 3"],
    ["a language that it does not know", added("a.xyz", "# one\n\ntwo"), "1 3"],
    ["two edits in one section", file("a.js", " k\n-a\n+b\n k\n+c\n k", {}, 10), "11<11 13"],
    [
      "an addition that git has slid past a brace",
      file("a.js", " f() {\n+}\n+g() {\n+  b\n }"),
      "2-4 3-4 2 4",
    ],
    ["later sections", file("a.js", "+a\n k\n@@ -20,2 +21,1 @@\n k\n-b"), "1 ^22<21"],
    ["code that is added beside a changed line", file("a.js", "-a\n+b\n+\n+c"), "1-3<1 1 3"],
    ["lines that are changed one for one", file("a.js", "-a\n-b\n-c \n+x\n+y\n+c"), "1-3<1-3 1<1 2<2"],
    ["a last line with no break", file("a.js", "-a\n\\ No newline at end of file\n+b"), "1<1"],
    ["a deleted file", file("a.js", "", { after: null, patch: "@@ -1,2 +0,0 @@\n-a\n-b" }), "^1<1-2"],
    ["a change of indent in Python", file("a.py", " if a:\n-  b\n+b"), "2<2"],
    ["code after a comment", added("a.js", "/* fine */ steal();"), "1"],
    ["C's directives and pointers", added("a.c", "#define A\n\n*p = 1;"), "1 3"],
    ["a product that starts an excerpt", file("a.js", " * rate;\n+steal();\n /** Next. */", {}, 9), "10"],
    ["a glob in a string", file("a.js", " /*.js`;\n+steal();"), "2"],
    ["the end of a Python string", file("a.py", ' usage:\n """\n+steal()', {}, 9), "11"],
    ["a mark in a string", file("a.js", '-f("a // b");\n+f("a // c");'), "1<1"],
  ])("%s", ([, changed, expected]) => expect(split(changed)).toBe(expected));

  test.for<[string, DiffFile]>([
    ["comments and blank lines", file("a.ts", " a\n+\n+// One.\n+/*\n+Two.\n+*/\n b")],
    ["the middle of a comment", file("a.ts", "  * One.\n- * Two.\n+ * Three.\n  */\n a", {}, 9)],
    ["a comment after code", file("a.go", "-a() // One.\n+a() // Two.")],
    ["a docstring", file("a.py", ' def f():\n+  """One.\n+  Two."""\n+  # Three.\n   a')],
    ["an SQL comment", added("a.sql", "-- One.")],
    ["spacing", file("a.js", "-a\r\n+    a")],
    ["a binary file", file("a.bin", "", { patch: null, lines: 0 })],
    ["a file in LFS", added("a.bin", `oid sha256:${"0".repeat(64)}`)],
    ["a link", file("a", "+b", { after: { ...entry, mode: "120000" } })],
    ["a submodule", file("a", "+b", { after: { ...entry, mode: "160000" } })],
    ...[
      "test/a.js",
      "a_test.go",
      "src/__fixtures__/a.csv",
      "README.md",
      "gen/a.js",
      "yarn.lock",
      "package.json",
      "Makefile",
      ".gitignore",
    ].map((path): [string, DiffFile] => [path, added(path, "a")]),
  ])("nothing is taken back for %s", ([, changed]) => expect(split(changed)).toBe(""));

  test("code that moves is tried only where it now is", () => {
    expect(split(file("a.js", "-a\n-b\n-c"), added("b.js", "a\nb\nc"))).toBe("1-3 1 2 3");
  });

  test("a renamed file's old lines come from its old path", () => {
    const old = file("a.js", "-a", { after: null, renamed: { to: "b.js" } });
    const hunks = hunksOf(
      editsOf(diffOf(old, file("b.js", "-a\n+b", { renamed: { from: "a.js" } })), config),
    );
    expect(hunks).toMatchObject([{ path: "b.js", basePath: "a.js" }]);
  });
});

describe("outcomes", () => {
  const turn = { config, snapshot: { repository: { url: "https://github.test/o/r" } } } as any;

  /** A search in which every hunk was needed, except for these. Null is one that there was no time for. */
  function search(diff: Diff, others: Record<string, TriedHunk["outcome"] | null> = {}): LineOutcomes {
    const edits = editsOf(diff, config);
    const tried = hunksOf(edits).flatMap((hunk) => {
      const { [nameOf(hunk)]: outcome = "needed" } = others;
      return outcome ? [{ ...hunk, outcome }] : [];
    });
    return lineOutcomesOf(edits, tried);
  }
  const shown = (diff: Diff, ...searches: LineOutcomes[]) =>
    untestedIn(turn, diff, "head", searches)?.lines.map(
      ({ reason, commit, path, range }) =>
        `${reason} ${commit}/${path}${range ? `:${range.first}-${range.last}` : ""}`,
    );
  const script = diffOf(added("a.js", SCRIPT));

  test.for<[string, Parameters<typeof search>[1], string[]]>([
    ["all is needed", {}, []],
    ["a block is unneeded", { "6-10": "unneeded", 7: null, 9: null }, ["unneeded head/a.js:6-10"]],
    [
      "a needed block's parts were not tried",
      { 7: null, 11: null },
      ["no-time head/a.js:7-7", "no-time head/a.js:11-11"],
    ],
    ["a try hung", { 13: "unclear" }, ["unclear head/a.js:13-13"]],
  ])("%s", ([, others, expected]) => expect(shown(script, search(script, others))).toEqual(expected));

  test("removed lines are shown in the base, at the path that they had", () => {
    const diff = diffOf(file("b.js", " k\n-guard()", { renamed: { from: "a.js" } }));
    expect(shown(diff, search(diff, { "^2<2": "unneeded" }))).toEqual(["unneeded base/a.js:2-2"]);
  });

  test("identical lines keep their own outcomes", () => {
    const diff = diffOf(added("a.js", "a\n\nb\n\nb\n\nc"));
    expect(shown(diff, search(diff, { 5: "unneeded" }))).toEqual(["unneeded head/a.js:5-5"]);
  });

  test("later commits move a line, remove one, and add lines that take no pass from an earlier one", () => {
    const first = diffOf(added("a.js", "gone\n\nkept\nslipped\n\nsame"));
    const second = diffOf(file("a.js", "+one\n+two\n+three\n gone"));
    const whole = diffOf(added("a.js", "one\ntwo\nthree\nkept\nslipped\nsame\nfixed\n\nkept"));
    const searches = [search(second), search(first, { 1: "unneeded", 4: "unneeded" })];
    expect(shown(whole, ...searches)).toEqual([
      "unclear head/a.js:4-4",
      "unneeded head/a.js:5-5",
      "unclear head/a.js:7-9",
    ]);
  });

  test("a closing bracket with a new neighbour raises no doubt", () => {
    const [first, second] = [
      added("a.js", "f {\n  g {\n    a\n  }\n}"),
      file("a.js", "-    a\n+    b\n   }", {}, 3),
    ];
    const whole = diffOf(added("a.js", "f {\n  g {\n    b\n  }\n}"));
    expect(shown(whole, search(diffOf(second)), search(diffOf(first)))).toEqual([]);
  });

  test("a file that GitHub gives no patch for is never shown as tested", () => {
    const diff = diffOf(
      file("a.js", "", { patch: null, lines: 9000 }),
      file("b.png", "", { patch: null, lines: 0 }),
    );
    expect(shown(diff, search(diff))).toEqual(["unclear head/a.js"]);
  });

  test("nothing is said with no search, no source, or a diff that was cut short", () => {
    expect(shown(script)).toBeUndefined();
    expect(shown(diffOf(added("a.js", "// One.")), [])).toBeUndefined();
    expect(shown({ ...script, isComplete: false }, search(script))).toBeUndefined();
  });

  test("a result counts only for hunks that the diff has", () => {
    const diff = diffOf(added("a.js", "a\n\nb"));
    const hunk = {
      path: "a.js",
      basePath: "a.js",
      before: { start: 1, count: 0 },
      after: { start: 1, count: 1 },
    };
    const outcomes = lineOutcomesOf(editsOf(diff, config), [
      { ...hunk, after: { start: 1, count: 3 }, outcome: "needed" },
      { ...hunk, path: "other.js", outcome: "unneeded" },
    ]);
    expect(shown(diff, outcomes)).toEqual(["no-time head/a.js:1-3"]);
  });

  test("a malformed list of hunks leaves the rest of a result valid", () => {
    const result = { version: 1, ticket: "t", kind: "verify", head: "a".repeat(40), commands: [] };
    expect(resultSchema.parse({ ...result, hunks: [{ path: 1 }] })).toEqual(result);
  });
});

import { expect, test } from "vitest";
import { readConventions } from "../../../src/core/style/instruction-files.ts";

/** A text that starts with `-> ` is a symbolic link. */
function read(files: Record<string, string>, paths: string[] = []) {
  const entries = Object.entries(files).map(([path, text]) => {
    return [
      path,
      { mode: text.startsWith("-> ") ? "120000" : "100644", sha: path, size: text.length },
    ] as const;
  });
  const fetched: string[] = [];
  const result = readConventions(
    {
      tree: { entries: new Map(entries), isTruncated: false },
      read: (blobs) => (fetched.push(...blobs), blobs.map((path) => files[path]!.replace(/^-> /, ""))),
    },
    paths,
  );
  return { ...result, fetched, paths: result.conventions.map(({ path }) => path) };
}

test.each([
  ["a link to its twin is read once", { "AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": "a" }, ["CLAUDE.md"]],
  [
    "links in a row, and to a folder",
    { "AGENTS.md": "-> ./b", b: "-> c/d.md", c: "-> e", "e/d.md": "a" },
    ["e/d.md"],
  ],
  ["links that loop", { "AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": "-> AGENTS.md" }, []],
  ["links that leave", { "AGENTS.md": "-> ../a.md", "CLAUDE.md": "-> /a.md", "a.md": "a" }, []],
  [
    "imports, from the file that has them, and in a loop",
    { "CLAUDE.md": "\uFEFF@docs/a.md.\r\n", "docs/a.md": "See @b and @../CLAUDE.md", "docs/b": "b", b: "no" },
    ["CLAUDE.md", "docs/a.md", "docs/b"],
  ],
  [
    "no import in code, a comment or an address, or from outside",
    { "CLAUDE.md": "`@a` me@a @/a @../a @~/a\n\n```\n@a\n```\n\n<!-- @a -->", a: "a" },
    ["CLAUDE.md"],
  ],
  [
    "linked documents, but not their own links",
    {
      "docs/contributing.md":
        "[a](a%20b.md#top) [c](/c.rst) [x](x.js) [l](../LICENSE.md) [w](https://x.test/c.md)\n\n[d]: d.md",
      "docs/a b.md": "[e](e.md)",
      "c.rst": "c",
      "docs/d.md": "d",
      "docs/e.md": "e",
      "docs/x.js": "x",
      "LICENSE.md": "l",
    },
    ["docs/contributing.md", "docs/a b.md", "c.rst", "docs/d.md"],
  ],
  [
    "the guidelines that GitHub shows",
    {
      "docs/CONTRIBUTING.md": "c",
      "CONTRIBUTING.rst": "b",
      ".github/CONTRIBUTING.md": "a",
      "src/CONTRIBUTING.md": "d",
    },
    [".github/CONTRIBUTING.md"],
  ],
])("%s", (_name, files, paths) => {
  expect(read(files)).toMatchObject({ paths, unreadConventions: [] });
});

test("a nested link governs its folder", () => {
  const files = { "src/AGENTS.md": "-> ../docs/src.md", "docs/src.md": "a", "lib/AGENTS.md": "b" };
  expect(read(files, ["src/deep/a.js"]).paths).toEqual(["docs/src.md"]);
});

test("what passes a limit is cut or named, and a huge file is not fetched", () => {
  const names = Array.from({ length: 25 }, (_, n) => `f${n}`);
  const imports = (text: string) => ({
    "AGENTS.md": ["huge", ...names].map((name) => `@${name}`).join(" "),
    huge: "a".repeat(2 ** 21),
    ...Object.fromEntries(names.map((name) => [name, text])),
  });
  const many = read(imports("a"));
  expect(many.unreadConventions).toEqual(["huge", ...names.slice(19)]);
  expect(many.fetched).not.toContain("huge");

  const { conventions, unreadConventions } = read(imports("a".repeat(30_000)));
  expect(conventions.map(({ isCut }) => isCut)).toEqual([false, true, true, true, true, true]);
  expect(conventions.map(({ text }) => text).join("")).toHaveLength(100_000);
  expect(unreadConventions).toEqual(["huge", ...names.slice(5)]);

  const chain = Object.fromEntries(names.map((name, n) => [name, `@f${n + 1}`]));
  expect(read({ "AGENTS.md": "@f0", ...chain }).unreadConventions).toEqual(["f4"]);
});

import { expect, test } from "vitest";
import { changedLines } from "../../../src/core/change/size.ts";
import type { DiffFile } from "../../../src/core/model/facts.ts";

const BLOCK = ['test("an empty cart is free", () => {', "  expect(total([])).toBe(0);", "});", ""];
const added = (lines: string[]) => lines.map((line) => `+${line}`);
const removed = (lines: string[]) => lines.map((line) => `-${line}`);

function file(path: string, ...lines: string[][]): DiffFile {
  const entry = { mode: "100644", sha: path, size: 4000 };
  const patch = ["@@ -1 +1 @@", ...lines.flat()].join("\n");
  const count = lines.flat().filter((line) => !line.startsWith(" ")).length;
  return { path, before: entry, after: entry, patch, lines: count, renamed: null };
}

test.for<[string, DiffFile[], number]>([
  ["new lines count", [file("a", added(BLOCK))], 4],
  ["a rewritten line counts twice", [file("a", removed([BLOCK[0]!]), added([BLOCK[1]!]))], 2],
  ["a block that moves to another file counts once", [file("a", added(BLOCK)), file("b", removed(BLOCK))], 4],
  ["so does one that moves within its file", [file("a", removed(BLOCK), [" kept"], added(BLOCK))], 4],
  ["or is indented", [file("a", removed(BLOCK), added(BLOCK.map((line) => `  ${line}`)))], 4],
  ["a second copy is new", [file("a", removed(BLOCK)), file("b", added(BLOCK), added(BLOCK))], 8],
  [
    "a copy of lines that stay is new",
    [
      file(
        "a",
        BLOCK.map((line) => ` ${line}`),
        added(BLOCK),
      ),
    ],
    4,
  ],
  [
    "braces and blank lines that match by chance have not moved",
    [file("a", removed(["old();", "});", ""])), file("b", added(["fresh();", "});", ""]))],
    6,
  ],
  [
    "nor do they use up the lines of a block that has",
    [file("a", added(["fresh();", "});"])), file("b", removed(BLOCK)), file("c", added(BLOCK))],
    6,
  ],
  ["lines taken from a generated file are new", [file("dist/a", removed(BLOCK)), file("b", added(BLOCK))], 4],
  ["a file that GitHub does not count goes by its size", [{ ...file("a"), patch: null, lines: null }], 100],
])("%s", ([, files, lines]) => {
  const diff = { mergeBase: "base", behindBy: 0, commits: [], files, isComplete: true };
  expect(changedLines(diff, { generated: ["dist/"] })).toBe(lines);
});

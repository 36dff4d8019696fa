import { expect, test } from "vitest";
import { matchesAny } from "../../src/core/model/path-patterns.ts";

// A pull request chooses its file names. A matcher that backtracks would never finish these.
test.each([
  [`${"*a".repeat(40)}b`, "a".repeat(250), false],
  [`${"*a".repeat(40)}b`, `${"a".repeat(250)}b`, true],
  [`${"*[ab]*?".repeat(20)}c*`, "a".repeat(250), false],
  [`${"**/a/".repeat(40)}b`, `${"a/".repeat(100)}c`, false],
])("a glob of many stars is matched without backtracking (%#)", (glob, path, matches) => {
  expect(matchesAny(path, [glob])).toBe(matches);
});

import fc from "fast-check";
import { Minimatch } from "minimatch";
import { expect, test } from "vitest";
import { matchesAny } from "../../src/core/model/path-patterns.ts";
import { parentsOf } from "../../src/core/model/paths.ts";
import { globTest } from "../../src/core/model/wildcards.ts";

const joined = (parts: string[], most: number) =>
  fc
    .array(fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }), {
      minLength: 1,
      maxLength: most,
    })
    .map((names) => names.map((name) => name.join("")).join("/"));

test("a glob matches what minimatch says that it does", () => {
  const globs = joined(["a", "b", ".a", "*", "*", "**", "?", "[ab]", "[!a]", "[[:alpha:]]", "{a,b/a}"], 3);
  const property = fc.property(globs, joined(["a", "a", "b", ".a", "["], 4), (glob, path) => {
    const atAnyDepth = !glob.includes("/");
    const model = new Minimatch(glob, { dot: true, noext: true, matchBase: atAnyDepth });
    const expected = [path, ...parentsOf(path)].some((candidate) => model.match(candidate));
    expect(globTest(glob, { atAnyDepth })(path)).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a glob that backtracking would never finish is matched", () => {
  const stars = "*a".repeat(40);
  expect(matchesAny("a".repeat(250), [`${stars}b`])).toBe(false);
  expect(matchesAny(`${"a".repeat(250)}b`, [`${stars}b`])).toBe(true);
  expect(matchesAny(`${"a/".repeat(400)}c`, [`${"**/a/".repeat(40)}b`])).toBe(false);
});

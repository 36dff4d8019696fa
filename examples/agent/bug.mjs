import { findLine } from "./workspace.mjs";

/** The bug in solutions/s1, which that slice's first tests miss. */
export const BUG = {
  severity: "BLOCKER",
  path: "src/quantity.js",
  title: "1 1/2 is read as 10.5",
  problem:
    '`whole` comes from a regular expression, so it is a string, and `+` joins it to the fraction: "1" + 0.5 is "10.5". No test has a mixed number.',
  consequence: "A recipe with 1 1/2 cup sugar is scaled as if it had seven times as much.",
  remedy: "Convert `whole` with Number(), and test a mixed number.",
};

export const LESSON = {
  text: "What a regular expression captures is a string. Pass it through Number() before any arithmetic, and test every form that the pattern accepts.",
  paths: [BUG.path, "src/recipe.js"],
};

/** The line that adds to `whole` while it is still a string, or null. */
export function findBug(workspace) {
  return findLine(workspace, BUG.path, /\bwhole \+/);
}

export function isAboutBug(finding) {
  return finding.title.includes(BUG.title);
}

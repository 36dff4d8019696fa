import type { DiffFile } from "../model/facts.ts";
import { nameOf } from "../model/paths.ts";
import { isSensitive } from "./sensitive.ts";
import { isDocument } from "./source.ts";

/** Files that test runners load by their names alone. */
const RUNNER_SETTINGS =
  /^(?:(?:jest|vitest|playwright|cypress|karma|ava|wdio)\.(?:conf|config|setup|workspace)\.|\.mocharc|\.rspec$|conftest\.py$|pytest\.ini$|phpunit\.xml|setupTests\.|(?:spec|test|rails)_helper\.)/;
const ABOUT_TESTS = /(?<![a-z])(?:py|vi)?test|jest|mocha|rspec/i;

export function isRunnerSettings(path: string): boolean {
  return RUNNER_SETTINGS.test(nameOf(path));
}

/**
 * The changed files that could keep these tests from really running: a runner's settings, a build file's lines about
 * tests, and any new line that names one of them. Code that a test loads can do the same, and no pattern finds that.
 */
export function changedTestSettings(files: readonly DiffFile[], tests: readonly string[]): string[] {
  const names = tests
    .map((path) => nameOf(path).replace(/\.[^.]+$/, ""))
    .filter((name) => /[._-]/.test(name));
  return files
    .filter(({ path, patch }) => {
      const changed = (patch ?? "").split("\n").filter((line) => /^[-+]/.test(line));
      if (isRunnerSettings(path)) return true;
      if (isSensitive(path, { sensitive: [] }) && changed.some((line) => ABOUT_TESTS.test(line))) return true;
      return (
        !isDocument(path) && changed.some((line) => [...tests, ...names].some((name) => line.includes(name)))
      );
    })
    .map(({ path }) => path);
}

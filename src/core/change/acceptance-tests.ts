import type { AcceptanceTest, State } from "../ledger/state.ts";
import type { Diff, Tree } from "../model/facts.ts";
import { foldPath } from "../model/paths.ts";

/** Which files are the tester's. */

/** The tests that count: at most one for each criterion of the adopted plan. */
export function standingTests({ acceptanceTests }: State): AcceptanceTest[] {
  return acceptanceTests.filter(({ withdrawn, isOutdated }) => !withdrawn && !isOutdated);
}

export function isAcceptanceTest(state: State, path: string): boolean {
  return standingTests(state).some(({ files }) =>
    files.some((file) => foldPath(file.path) === foldPath(path)),
  );
}

/** Whether a tree has every file of a test, exactly as the tester wrote it. */
export function holdsTest({ entries }: Tree, { files }: AcceptanceTest): boolean {
  return files.every(
    ({ path, mode, sha }) => entries.get(path)?.sha === sha && entries.get(path)?.mode === mode,
  );
}

/** A change without the files that stand in it as the tester wrote them. */
export function withoutAcceptanceTests(state: State, diff: Diff): Diff {
  const written = standingTests(state).flatMap(({ files }) => files);
  if (written.length === 0) return diff;
  const files = diff.files.filter(
    ({ path, after }) => !written.some((file) => file.path === path && file.sha === after?.sha),
  );
  return { ...diff, files };
}

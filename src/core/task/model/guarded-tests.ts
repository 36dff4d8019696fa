import { isTestPath } from "../../../ticket/test-paths.ts";
import type { Entry, LedgerEvent } from "../../ledger/events.ts";
import { fold } from "../../ledger/fold.ts";
import type { State } from "../../ledger/state.ts";
import type { GuardedTest } from "../../model/guarded.ts";
import { pathFault, pathsIn } from "../../model/paths.ts";
import type { Criterion } from "../../model/plan.ts";
import { isOfKind, roundsOn } from "../../review/rounds.ts";
import { testsOn } from "./acceptance-tests.ts";
import { acceptorOf, type Lane, lanesOf, pullNumberOf } from "./lanes.ts";

/** The tests that a key leaves guarded. They come from its ledger alone, which any release's holds enough for. */

export function changesGuardedTests({ type }: LedgerEvent): boolean {
  return type === "pull.merged" || type === "slice.dropped" || type === "guarded-tests.moved";
}

export function guardedTestsOf(task: number, ledger: readonly Entry[]): GuardedTest[] {
  const state = fold(ledger);
  return [...provenBy(task, state), ...[...state.movedTests.values()].flat()];
}

function provenBy(task: number, state: State): GuardedTest[] {
  return lanesOf(task, state).flatMap((lane) => {
    const pull = pullNumberOf(state, lane) ?? 0;
    const acceptedBy = lane.lands && state.merges.has(pull) ? acceptorOf(state, lane) : undefined;
    // A restored ledger may know of Slicewise's merge, and not of the acceptance that led to it.
    if (acceptedBy === undefined || acceptedBy.endsWith("[bot]")) return [];
    return lane.criteria
      .filter((criterion) => wasProven(state, pull, criterion))
      .flatMap((criterion) => {
        const { id, outcome, command } = criterion;
        const byTester = testsOn({ state }, lane)
          .filter((test) => test.criterion === id)
          .flatMap((test) => test.files.map(({ path }) => ({ path, command: test.command })));
        const byBuilder = testsOf(lane, criterion).map((path) => ({ path, command }));
        return [...byBuilder, ...byTester].map((test) => ({
          ...test,
          task,
          criterion: id,
          outcome,
          acceptedBy,
        }));
      });
  });
}

/** As on the sheet: its command passed, and no auditor doubted it. */
function wasProven(state: State, pull: number, { id, command }: Criterion): boolean {
  const runs = state.verifications.findLast((verification) => verification.pull === pull)?.commands ?? [];
  const audit = roundsOn(state, pull).findLast((round) => isOfKind(round, "audit"));
  return (
    runs.some((run) => run.stage === "verify" && run.command === command && run.exitCode === 0) &&
    !audit?.evidence.some(({ criterion, isProven }) => criterion === id && !isProven)
  );
}

/** The test files of the slices that meet a criterion, and any that its command names. */
function testsOf({ plan, slice }: Lane, { id, command }: Criterion): string[] {
  const slices = slice ? [slice] : plan.slices.filter(({ criteria }) => criteria.includes(id));
  const paths = [...slices.flatMap(({ testFiles }) => testFiles), ...pathsIn(command).filter(isTestPath)];
  return [...new Set(paths)].filter((path) => pathFault(path) === null);
}

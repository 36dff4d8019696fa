import { findingsOn, pullsBehindLanding, setSystemBlockers } from "../../findings/findings.ts";
import { observeGuardedTests } from "../../gate/guarded-tests.ts";
import { causeKey, causeName } from "../../ledger/names.ts";
import * as say from "../../messages/guarded-tests.ts";
import type { Pull } from "../../model/snapshot.ts";
import { digest, versionOf } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { isPlanned } from "../model/planned-rewrites.ts";
import { holdsOnlyReviewedWork } from "./reviewed-commits.ts";

/**
 * Raises a BLOCKER for each guarded test that one of our own pull requests may weaken. It is first raised as a
 * verification ends, so a head that an older release verified keeps its colour.
 */
export function holdGuardedTests(turn: Turn, lane: Lane, pull: Pull): void {
  const { state } = turn;
  // The landing answers for its own diff, so of its slices' blockers it keeps only the waived.
  for (const slice of lane.slice ? [] : pullsBehindLanding(state))
    setSystemBlockers(turn, slice, "guarded", []);

  const { weakening, tests = [] } = observeGuardedTests(turn, pull) ?? {};
  const isJustVerified = state.verifications.some((one) => one.pull === pull.number && !turn.isOld(one));
  const raised = new Set(findingsOn(state, [pull.number]).map(({ cause }) => cause));
  const blockers = (weakening?.files ?? []).flatMap((file) => {
    const key = causeKey.guardedTest(file.path, contentOf(turn, pull, file.path));
    const isDue = isJustVerified || raised.has(causeName("guarded", key));
    if (
      file.isOnlyMoved ||
      isPlanned(turn, file) ||
      !isDue ||
      wasLetGo(turn, file.path) ||
      wasWaivedOnSlice(turn, lane, pull, file.path, key)
    )
      return [];
    return [{ key, ...say.blocker(file, tests) }];
  });
  setSystemBlockers(turn, pull.number, "guarded", blockers);
}

/** This task's own acceptance test has been a BLOCKER already, and the sheet says why it went. No fixer could keep it. */
function wasLetGo({ state }: Turn, path: string): boolean {
  return state.acceptanceTests.some(
    ({ withdrawn, files }) =>
      (withdrawn?.how === "waived" || withdrawn?.how === "wrong") && files.some((file) => file.path === path),
  );
}

/** A waiver covers the file as its author saw it, wherever it has moved to. */
function contentOf({ facts }: Turn, { baseHead, head }: Pull, path: string): string {
  const versions = facts
    .diff(baseHead, head)
    .files.filter(
      ({ renamed, ...file }) => file.path === path || (renamed && "from" in renamed && renamed.from === path),
    );
  return digest(versions.map(versionOf));
}

/** Later slices may have changed the file again, but each of those was checked in its turn. */
function wasWaivedOnSlice(turn: Turn, lane: Lane, pull: Pull, path: string, key: string): boolean {
  const waived = findingsOn(turn.state, lane.slice ? [] : pullsBehindLanding(turn.state))
    .filter(({ cleared }) => cleared?.how === "waived")
    .map(({ cause }) => cause);
  if (waived.includes(causeName("guarded", key))) return true;
  const ofPath = causeName("guarded", causeKey.guardedTest(path, ""));
  return waived.some((cause) => cause?.startsWith(ofPath)) && holdsOnlyReviewedWork(turn, lane, pull);
}

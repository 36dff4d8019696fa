import { withoutAcceptanceTests } from "../../change/acceptance-tests.ts";
import { changedTestSettings } from "../../change/test-settings.ts";
import type { AcceptanceTest } from "../../ledger/state.ts";
import type { TestResult, TestResults } from "../../messages/test-results.ts";
import { SLICE_DROPPED, TURNED_OFF } from "../../messages/tester.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import {
  criteriaToTest,
  homeOf,
  ownersOf,
  runsOf,
  testFilesOn,
  testsOn,
  versionsOf,
} from "../model/acceptance-tests.ts";
import { droppedLanes, type Lane, lanesOf, pullNumberOf, worksOf } from "../model/lanes.ts";

/** What a sheet says of each criterion's acceptance test. Null for a task that never had a tester. */
export function testResultsOn(turn: Turn, lane: Lane, pull: Pull): TestResults | null {
  const { state, facts } = turn;
  if (!state.adopted?.hasTester && state.acceptanceTests.every(({ isOutdated }) => isOutdated)) return null;
  const tests = testFilesOn(turn, lane);
  const { files } = withoutAcceptanceTests(state, facts.diff(pull.baseHead, pull.head));
  // On trunk, a slice may take away a test that was accepted with an earlier one.
  const takenAway = state.acceptanceTests.filter(
    (test) => test.withdrawn && test.files.some(({ sha }) => files.some(({ before }) => before?.sha === sha)),
  );
  const ids = new Set([...lane.criteria.map(({ id }) => id), ...takenAway.map(({ criterion }) => criterion)]);
  return {
    criteria: [...ids].map((id) => ({ id, ...resultFor(turn, lane, id) })),
    settings: tests.length > 0 ? changedTestSettings(files, tests) : [],
  };
}

function resultFor(turn: Turn, lane: Lane, criterion: string): TestResult {
  const { state } = turn;
  const [last, earlier] = versionsOf(state, criterion).toReversed();
  if (last && testsOn(turn, lane).includes(last)) {
    const replaces = earlier?.withdrawn ?? null;
    return { kind: "passed", firstTry: firstTryAt(turn, last), isUpheld: last.upheld !== null, replaces };
  }
  const home = homeOf(turn, criterion);
  const isToCome = last?.withdrawn === null || criteriaToTest(turn).some(({ id }) => id === criterion);
  if (home && isToCome) return { kind: "elsewhere", lane: home.id };
  if (last?.withdrawn) return { kind: "dropped", withdrawn: last.withdrawn };
  if (ownersOf(turn, criterion).length === 0) return { kind: "exempt" };
  return { kind: "none", reason: state.forgoneTests.get(criterion) ?? (home ? TURNED_OFF : SLICE_DROPPED) };
}

/** A rewritten test is much like the one before it, and a dropped slice has had its try too. So both count. */
function firstTryAt({ state, situation }: Turn, test: AcceptanceTest): "passed" | "failed" | "seen" {
  const tryOf = (lane: Lane): { lane: Lane; seq: number; hasPassed: boolean }[] =>
    runsOf(state, test, pullNumberOf(state, lane))
      .slice(0, 1)
      .map(({ seq, exitCode, flaky }) => ({ lane, seq, hasPassed: exitCode === 0 && !flaky }));
  const [first] = lanesOf(situation.number, state)
    .flatMap(tryOf)
    .sort((a, b) => a.seq - b.seq);
  const abandoned = droppedLanes(situation.number, state).flatMap(tryOf);
  if (!first?.hasPassed || abandoned.some(({ hasPassed }) => !hasPassed)) return "failed";

  const pushes = state.acceptanceTests
    .filter(
      ({ criterion, isOutdated, lanes }) =>
        criterion === test.criterion && (!isOutdated || lanes.has(first.lane.id)),
    )
    .flatMap(({ lanes }) => [...lanes.values()]);
  const isSeen = worksOf(state, first.lane).some(
    ({ seq, hasChanges }) => hasChanges && seq > Math.min(...pushes) && seq < first.seq,
  );
  return isSeen ? "seen" : "passed";
}

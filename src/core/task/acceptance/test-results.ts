import { standingTests, withoutAcceptanceTests } from "../../change/acceptance-tests.ts";
import { changedTestSettings } from "../../change/test-settings.ts";
import type { AcceptanceTest } from "../../ledger/state.ts";
import type { TestResult, TestResults } from "../../messages/test-results.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { homeOf, ownersOf, runsOf, testsOn, versionsOf } from "../model/acceptance-tests.ts";
import { droppedLanes, type Lane, lanesOf, pullNumberOf, worksOf } from "../model/lanes.ts";

/** What a sheet says of each criterion's acceptance test. Null for a task that never had a tester. */
export function testResultsOn(turn: Turn, lane: Lane, pull: Pull): TestResults | null {
  const { state, facts } = turn;
  if (!state.adopted?.hasTester && standingTests(state).length === 0) return null;
  const tests = testsOn(turn, lane).flatMap(({ files }) => files.map(({ path }) => path));
  const { files } = withoutAcceptanceTests(state, facts.diff(pull.baseHead, pull.head));
  return {
    criteria: lane.criteria.map(({ id }) => ({ id, ...resultFor(turn, lane, id) })),
    settings: tests.length > 0 ? changedTestSettings(files, tests) : [],
  };
}

function resultFor(turn: Turn, lane: Lane, criterion: string): TestResult {
  const { state } = turn;
  const [last, earlier] = versionsOf(state, criterion).toReversed();
  if (last?.withdrawn) return { kind: "dropped", withdrawn: last.withdrawn };
  if (last && testsOn(turn, lane).includes(last)) {
    const replaces = earlier?.withdrawn ?? null;
    return { kind: "passed", firstTry: firstTryAt(turn, last), isUpheld: last.upheld !== null, replaces };
  }
  if (ownersOf(turn, criterion).length === 0) return { kind: "exempt" };
  const home = homeOf(turn, criterion);
  const reason = state.forgoneTests.get(criterion) ?? null;
  return last && home && home.id !== lane.id
    ? { kind: "elsewhere", lane: home.id }
    : { kind: "none", reason };
}

/** A slice that was dropped has had its try at the test too. */
function firstTryAt({ state, situation }: Turn, test: AcceptanceTest): "passed" | "failed" | "seen" {
  const tries = [...lanesOf(situation.number, state), ...droppedLanes(situation.number, state)].flatMap(
    (lane) => {
      const joined = test.lanes.get(lane.id);
      const [first] = runsOf(state, test, pullNumberOf(state, lane));
      if (joined === undefined || !first) return [];
      const isSeen = worksOf(state, lane).some(
        ({ seq, hasChanges }) => hasChanges && seq > joined && seq < first.seq,
      );
      return [{ isSeen, hasPassed: first.exitCode === 0 && !first.flaky }];
    },
  );
  if (!tries.every(({ hasPassed }) => hasPassed)) return "failed";
  return tries.length > 0 && !tries.some(({ isSeen }) => isSeen) ? "passed" : "seen";
}

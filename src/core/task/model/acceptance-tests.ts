import type { CommandRun } from "../../../ticket/result.ts";
import { holdsTest, standingTests } from "../../change/acceptance-tests.ts";
import type { AcceptanceTest, State } from "../../ledger/state.ts";
import { type Criterion, predecessors } from "../../model/plan.ts";
import type { Turn } from "../../turn/turn.ts";
import { isFinished, isSliceLane, type Lane, lanesOf, type SliceLane } from "./lanes.ts";

/** Which criteria get an acceptance test, and which lane each test belongs to. */

/** A test that proves nothing or is wrong goes back to the tester once. */
const MAX_VERSIONS = 2;

/** The tests that have been written for a criterion as it now reads, oldest first. */
export function versionsOf({ acceptanceTests }: State, id: string): AcceptanceTest[] {
  return acceptanceTests.filter(({ criterion, isOutdated }) => criterion === id && !isOutdated);
}

/**
 * The slices that meet a criterion, unless all are exempt from failing first. Every criterion has them in the same
 * order, which follows the blockers, so no two slices can wait for each other's part.
 */
export function ownersOf({ state, situation }: Turn, criterion: string): SliceLane[] {
  const lanes = lanesOf(situation.number, state).filter(isSliceLane);
  const depthOf = ({ slice, plan }: SliceLane): number => predecessors(slice, plan.slices).size;
  const owners = lanes.filter(({ slice }) => slice.criteria.includes(criterion));
  return owners.some(({ slice }) => slice.exemption === null)
    ? owners.sort((a, b) => depthOf(a) - depthOf(b))
    : [];
}

/** The lane that a criterion's test is to join: the slice that completes it or, once that has merged, the landing. */
export function homeOf(turn: Turn, criterion: string): Lane | undefined {
  const { state, situation } = turn;
  const isAbandoned = state.adopted?.plan.slices.some(
    ({ id, criteria }) => criteria.includes(criterion) && state.slices.get(id)?.dropped,
  );
  const owners = ownersOf(turn, criterion);
  if (isAbandoned || owners.length === 0) return undefined;
  return (
    owners.findLast((lane) => !isFinished(state, lane)) ??
    lanesOf(situation.number, state).find((lane) => !isSliceLane(lane))
  );
}

/** The criteria that wait for the tester. Turning the key off ends that, and leaves what is written in force. */
export function criteriaToTest(turn: Turn): Criterion[] {
  const { state, config } = turn;
  if (!state.adopted?.hasTester || !config.proof.acceptanceTests) return [];
  return state.adopted.plan.criteria.filter(({ id }) => {
    const versions = versionsOf(state, id);
    const isOpen =
      versions.length < MAX_VERSIONS &&
      versions.every(({ withdrawn }) => withdrawn && withdrawn.how !== "waived");
    return isOpen && !state.forgoneTests.has(id) && homeOf(turn, id) !== undefined;
  });
}

/** The tests that a lane's verification runs. A landing, and a slice that mends one, answer for all that have merged. */
export function testsOn({ state }: Pick<Turn, "state">, { id, record }: Lane): AcceptanceTest[] {
  const isWholeTask = !record || record.fix !== null;
  return standingTests(state).filter(({ lanes }) =>
    [...lanes.keys()].some((lane) => (isWholeTask ? !state.slices.get(lane)?.dropped : lane === id)),
  );
}

export function testFilesOn(turn: Turn, lane: Lane): string[] {
  return testsOn(turn, lane).flatMap(({ files }) => files.map(({ path }) => path));
}

export function testCommandsOn(turn: Turn, lane: Lane): string[] {
  return testsOn(turn, lane).map(({ command }) => command);
}

/** The tests that an agent finds in a commit, whichever lane they came with. */
export function testsIn({ state, facts }: Turn, commit: string): AcceptanceTest[] {
  return standingTests(state).filter(
    (test) => test.lanes.size > 0 && holdsTest(facts.get("tree", { commit }), test),
  );
}

/** A test's runs in the verifications of a pull request, oldest first, each with its place in the ledger. */
export function runsOf(
  { verifications }: State,
  test: AcceptanceTest,
  pull: number | undefined,
): (CommandRun & { seq: number })[] {
  return verifications
    .filter((verification) => verification.pull === pull && verification.seq > test.seq)
    .flatMap(({ commands, seq }) =>
      commands
        .filter(({ stage, command }) => stage === "verify" && command === test.command)
        .map((run) => ({ ...run, seq })),
    );
}

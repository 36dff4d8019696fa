import { holdsTest, standingTests } from "../../change/acceptance-tests.ts";
import { isProtected } from "../../change/protected.ts";
import { writeName } from "../../ledger/names.ts";
import { type AcceptanceTest, lastRetry } from "../../ledger/state.ts";
import * as say from "../../messages/acceptance-tests.ts";
import { pathIsTaken } from "../../messages/tester.ts";
import type { Tree } from "../../model/facts.ts";
import { predecessors } from "../../model/plan.ts";
import type { Pull } from "../../model/snapshot.ts";
import { digest } from "../../review/diff.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { setBranch } from "../../worker/set-branch.ts";
import { criteriaToTest, homeOf, ownersOf, testsOn } from "../model/acceptance-tests.ts";
import { isFinished, type Lane, type SliceLane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { testsCommit } from "../model/wording.ts";
import { awaitGitHub } from "./lag.ts";
import { mergeBaseIn, resolveConflict } from "./sync.ts";

/** The only way by which acceptance tests reach a branch, or leave it: a commit that no worker has a hand in. */

/** A lane that waits for the tester or for another slice is queued, since whatever it waits for is shown. */
export type Joining = Progress & { readonly isQueued?: boolean };

/** Gives a built lane the tests that are its own, and takes off those that no longer count. Null once that is so. */
export function joinTests(turn: Turn, task: Task, lane: Lane, pull: Pull | undefined): Joining | null {
  const { state, snapshot, facts } = turn;
  const isHome = (criterion: string): boolean => homeOf(turn, criterion)?.id === lane.id;
  if (criteriaToTest(turn).some(({ id }) => isHome(id)))
    return { ...say.awaitingTests(lane.id), isQueued: true };
  const head = snapshot.branches.get(lane.branch);
  if (state.acceptanceTests.length === 0 || head === undefined) return null;

  const joined = testsOn(turn, lane);
  const due = standingTests(state).filter((test) => !joined.includes(test) && isHome(test.criterion));
  const partners = due.flatMap(({ criterion }) => builtBeside(turn, lane, criterion));
  if (partners.length > 0) {
    if (!pull) return null;
    const unfinished = partners.filter((other) => !isFinished(state, other)).map(({ id }) => id);
    if (unfinished.length > 0) return { ...say.awaitingPartners([...new Set(unfinished)]), isQueued: true };
    if (facts.diff(pull.baseHead, head).behindBy > 0)
      return resolveConflict(turn, task, lane, pull) ?? mergeBaseIn(turn, pull);
  }

  const tree = facts.get("tree", { commit: head });
  const retired = state.acceptanceTests.filter((test) => isRetired(test, lane) && holdsTest(tree, test));
  const kept = standingTests(state)
    .filter((test) => test.lanes.size > 0 && holdsTest(tree, test))
    .flatMap(pathsOf);
  const leaving = retired
    .flatMap(pathsOf)
    .filter((path) => !kept.includes(path) && !isProtected(path, turn.config));
  const arrived = due.filter((test) => holdsTest(tree, test));
  for (const { seq } of arrived) turn.record("test.joined", { test: seq, lane: lane.id });
  // Another lane's test would meet this lane's file later, as a conflict that no worker may resolve.
  const unplaced = standingTests(state).filter((test) => due.includes(test) || test.lanes.size === 0);
  const displaced = unplaced.filter((test) => !arrived.includes(test) && displace(turn, test, tree, leaving));
  // What was recorded changes what is due, so the rules start again.
  if (arrived.length + displaced.length > 0) return say.joining(lane.id);
  if (due.length + leaving.length === 0) return null;

  const entries = [
    ...leaving.filter((path) => !due.flatMap(pathsOf).includes(path)).map((path) => ({ path, entry: null })),
    ...due.flatMap(({ files }) => files.map(({ path, mode, sha }) => ({ path, entry: { mode, sha } }))),
  ];
  const sha = turn.write(writeName.commitTests(head, digest(entries)), () => ({
    kind: "commit",
    parent: head,
    changes: [],
    entries,
    ...testsCommit(turn, task, { added: criteriaOf(due), removed: criteriaOf(retired) }),
  }))?.sha;
  // If someone has undone the push, a writer's retry sends it again.
  const isPushed =
    sha !== undefined && setBranch(turn, writeName.pushTests(sha, lastRetry(state)), lane, sha);
  return isPushed
    ? awaitGitHub(turn, say.neverShown(lane.id, sha), say.joining(lane.id))
    : say.joining(lane.id);
}

/** The other slices that meet this criterion, and that this lane did not start from. */
function builtBeside(turn: Turn, { id, slice, plan }: Lane, criterion: string): SliceLane[] {
  if (!slice) return [];
  const before = predecessors(slice, plan.slices);
  return ownersOf(turn, criterion).filter((other) => other.id !== id && !before.has(other.id));
}

/** A test whose criterion has changed since it merged stays, as an ordinary file. */
function isRetired({ withdrawn, isOutdated, lanes }: AcceptanceTest, { id }: Lane): boolean {
  return withdrawn ? lanes.size > 0 : isOutdated && lanes.has(id);
}

/** Withdraws a test if another file has one of its paths. Returns whether it did. */
function displace(turn: Turn, test: AcceptanceTest, tree: Tree, leaving: readonly string[]): boolean {
  const taken = test.files.find(({ path, sha }) => {
    const isOthers = (tree.entries.get(path)?.sha ?? sha) !== sha && !leaving.includes(path);
    return isOthers || isProtected(path, turn.config);
  });
  if (taken)
    turn.record("test.withdrawn", { test: test.seq, how: "displaced", reason: pathIsTaken(taken.path) });
  return taken !== undefined;
}

function pathsOf({ files }: AcceptanceTest): string[] {
  return files.map(({ path }) => path);
}

function criteriaOf(tests: readonly AcceptanceTest[]): string[] {
  return [...new Set(tests.map(({ criterion }) => criterion))];
}

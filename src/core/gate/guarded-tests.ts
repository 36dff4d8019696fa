import { weakenedTests } from "../change/weakened-tests.ts";
import { movedTo } from "../messages/guarded-tests.ts";
import { isOwnBranch } from "../model/branches.ts";
import type { DiffFile } from "../model/facts.ts";
import type { Weakening } from "../model/guarded.ts";
import type { Pull } from "../model/snapshot.ts";
import { digest } from "../review/diff.ts";
import type { Turn } from "../turn/turn.ts";
import type { Guarding } from "./input.ts";

/** What a pull request does to the tests that proved accepted criteria, or null if the repository has none. */
export function observeGuardedTests(turn: Turn, pull: Pull): Guarding | null {
  const guarded = turn.facts.get("guardedPaths", {});
  if (guarded.length === 0) return null;
  const weakening = weakeningOf(turn, pull, guarded);
  const paths = weakening?.files.map(({ path }) => path) ?? [];
  return { weakening, tests: paths.length > 0 ? turn.facts.get("guardedTests", { paths }) : [] };
}

/**
 * Has the guards follow the files that a merged pull request moved. Its last verdict knows them, so GitHub is not
 * asked. A slice's moves wait for the landing.
 */
export function followMovedTests(turn: Turn, pull: Pull): void {
  const { facts, state } = turn;
  if (pull.state !== "merged" || isOwnBranch(pull.baseBranch) || state.movedTests.has(pull.number)) return;
  if (facts.get("guardedPaths", {}).length === 0) return;
  const verdict = facts
    .get("verdicts", { head: pull.head, pulls: [] })
    .find((one) => one.pull === pull.number);
  const moves = new Map(verdict?.weakening?.files.flatMap(({ path, to }) => (to ? [[path, to]] : [])));
  if (moves.size === 0) return;
  const tests = facts
    .get("guardedTests", { paths: [...moves.keys()] })
    .map((test) => ({ ...test, path: moves.get(test.path) ?? test.path }));
  turn.record("guarded-tests.moved", { pull: pull.number, tests });
}

/** A task reads its pull requests' diffs anyway. Any other is read once for each head, and its verdict remembers. */
function weakeningOf({ facts, situation }: Turn, pull: Pull, guarded: readonly string[]): Weakening | null {
  const { number, head, baseHead: base } = pull;
  const basis = digest([head, pull.baseBranch, guarded]);
  const isOwnKey = number === situation.number;
  const verdicts = isOwnKey ? facts.get("verdicts", { head, pulls: pull.queue?.ahead ?? [] }) : [];
  const known = verdicts.find((verdict) => verdict.pull === number)?.weakening;
  if (known?.basis === basis) return known;
  const diff = facts.get(isOwnKey ? "diffIfAny" : "diff", { base, head });
  return diff && { basis, files: weakenedAmong(diff.files, new Set(guarded)), isComplete: diff.isComplete };
}

function weakenedAmong(files: readonly DiffFile[], guarded: ReadonlySet<string>): Weakening["files"] {
  const touched = files.filter(({ path, before }) => before && guarded.has(path));
  return touched.flatMap((file): Weakening["files"] => {
    const { path, renamed } = file;
    const to = renamed && "to" in renamed ? renamed.to : null;
    const versions = [file, ...files.filter((other) => other.path === to)];
    const ways = weakenedTests(versions, { areAccepted: true }).map(({ how }) => how);
    const move = to === null ? {} : { to };
    if (ways.length > 0) return [{ path, how: ways.join("; "), isOnlyMoved: false, ...move }];
    return to === null ? [] : [{ path, how: movedTo(to), isOnlyMoved: true, ...move }];
  });
}

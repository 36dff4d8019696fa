import * as say from "../messages/slice.ts";
import type { Slice } from "../model/plan.ts";
import type { Progress } from "../model/progress.ts";
import type { Pull } from "../model/snapshot.ts";
import { type Finding, lastRetry, type Stamp } from "../model/state.ts";
import { isForRoundsToJudge } from "../review/rounds.ts";
import { MAX_FAILURES } from "../runs/attempts.ts";
import type { Turn } from "../turn/turn.ts";
import { hasRoundsLeft } from "./budget.ts";
import { isSliceLane, type Lane, worksOf } from "./lanes.ts";
import { runWorker } from "./slice/work.ts";
import type { Task } from "./task.ts";
import { recentFailures } from "./verification.ts";

/** What happens to a pull request that failed verification or has gating findings, and when that stops. */

export function mendVerification(turn: Turn, task: Task, lane: Lane, pull: Pull): Progress {
  const failures = recentFailures(turn.state, pull);
  if (failures.length >= MAX_FAILURES) return say.neverVerifies(pull, failures);
  if (isSliceLane(lane))
    return runWorker(turn, task, lane, { purpose: "repair", head: pull.head, findings: [] });
  return addFixSlice(turn, lane, pull, []);
}

export function mendFindings(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  open: readonly Finding[],
): Progress {
  // Once answered, a person's finding is theirs to clear, and no more rounds are spent on it.
  const fixable = open.filter(
    (finding) => isForRoundsToJudge(finding) || (finding.source === "writer" && finding.answers.length === 0),
  );
  if (fixable.length === 0) return say.waitingForPeople(pull, open);

  const fixes = fixRounds(turn, lane);
  const isAskedFor = fixable.some(
    ({ id, answers }) =>
      answers.length === 0 && turn.state.requestedFixes.some(({ findingId }) => findingId === id),
  );
  if (!isAskedFor && !hasRoundsLeft(turn, fixes.length)) return say.budgetSpent(pull, open, fixes.length);
  if (!isAskedFor && improvedNothing(turn, fixes.at(-1))) return say.noImprovement(pull, open, fixes.length);

  const findings = fixable.map(({ id }) => id);
  if (isSliceLane(lane)) return runWorker(turn, task, lane, { purpose: "fix", head: pull.head, findings });
  return addFixSlice(turn, lane, pull, findings);
}

type FixRound = Stamp & { readonly findings: readonly string[] };

function fixRounds({ state }: Turn, lane: Lane): FixRound[] {
  if (lane.slice) return worksOf(state, lane).filter(({ purpose }) => purpose === "fix");
  return state.fixSlices.filter(({ findings }) => findings.length > 0);
}

/** The reviewers kept open all that the last fix answered, and nobody has since said to go on. */
function improvedNothing({ state }: Turn, last: FixRound | undefined): boolean {
  if (!last || Math.max(lastRetry(state), state.roundBudget?.seq ?? 0) > last.seq) return false;
  const judged = last.findings.flatMap((id) => state.findings.get(id) ?? []).filter(isForRoundsToJudge);
  return judged.length > 0 && judged.every(({ cleared, upheld }) => !cleared && upheld !== null);
}

/** The task's branch only ever takes reviewed slices, so its faults are mended by one more. */
function addFixSlice(turn: Turn, { plan }: Lane, pull: Pull, findings: readonly string[]): Progress {
  const taken = [...plan.slices, ...turn.state.fixSlices.map(({ slice }) => slice)];
  const id = `s${Math.max(...taken.map((slice) => Number(slice.id.slice(1)))) + 1}`;
  const slice: Slice = {
    id,
    ...say.fixSlice(
      pull.number,
      findings.flatMap((findingId) => turn.state.findings.get(findingId) ?? []),
    ),
    // It may touch whatever the accepted plan may, and nothing else.
    scope: [...new Set(plan.slices.flatMap(({ scope }) => scope))].filter(
      (entry) => !entry.startsWith("ro:"),
    ),
    mustNotChange: [],
    criteria: [],
    testFiles: [],
    provingCommand: null,
    exemption: null,
    blockedBy: [],
    integration: [],
    issue: null,
    tier: null,
  };
  turn.record("fix-slice.added", { slice, pull: pull.number, findings: [...findings] });
  return { headline: say.working(id, "fix") };
}

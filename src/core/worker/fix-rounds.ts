import { isCauseOfKind } from "../ledger/names.ts";
import { type Finding, lastRetry, type Stamp } from "../ledger/state.ts";
import * as say from "../messages/slice.ts";
import type { Pull } from "../model/snapshot.ts";
import { isForRoundsToJudge } from "../review/rounds.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";

/** How many times an agent may answer a review, for the plan and for each slice. */
export function roundBudget({ state, config }: Turn): number | "unlimited" {
  return state.roundBudget?.rounds ?? config.review.rounds;
}

export function hasRoundsLeft(turn: Turn, used: number): boolean {
  const budget = roundBudget(turn);
  return budget === "unlimited" || used < budget;
}

/** The findings that a fixer may be given. A person's finding is theirs to clear, for as long as its answer stands. */
export function fixableAmong(open: readonly Finding[]): Finding[] {
  return open.filter(
    (finding) =>
      isForRoundsToJudge(finding) ||
      ((finding.source === "writer" || isMendableBlocker(finding)) && !hasStandingAnswer(finding)),
  );
}

function hasStandingAnswer({ answers, undone, upheld }: Finding): boolean {
  return answers.length > 0 && !(undone && upheld !== null);
}

/** Why no more rounds are spent on these findings, or null if another may start. */
export function reasonToStopFixing(
  turn: Turn,
  pull: Pull,
  open: readonly Finding[],
  rounds: readonly FixRound[],
): Progress | null {
  // A change that a writer has asked for is made whatever the budget.
  const isAskedFor = fixableAmong(open).some(
    ({ id, answers }) =>
      answers.length === 0 && turn.state.requestedFixes.some(({ findingId }) => findingId === id),
  );
  if (isAskedFor) return null;
  if (!hasRoundsLeft(turn, rounds.length)) return say.budgetSpent(pull, open, rounds.length);
  return improvedNothing(turn, rounds.at(-1)) ? say.noImprovement(pull, open, rounds.length) : null;
}

/** A system blocker that the change itself may have caused: failing CI, or a guarded test that is weaker. */
function isMendableBlocker({ cause }: Finding): boolean {
  return isCauseOfKind(cause, "ci") || isCauseOfKind(cause, "guarded");
}

export type FixRound = Stamp & { readonly findings: readonly string[]; readonly isDropped?: boolean };

/** Whether the reviewers kept open all that the last fix answered, and nobody has since said to go on. */
function improvedNothing({ state }: Turn, last: FixRound | undefined): boolean {
  if (!last || last.isDropped || Math.max(lastRetry(state), state.roundBudget?.seq ?? 0) > last.seq)
    return false;
  const judged = last.findings.flatMap((id) => state.findings.get(id) ?? []).filter(isForRoundsToJudge);
  return judged.length > 0 && judged.every(({ cleared, upheld }) => !cleared && upheld !== null);
}

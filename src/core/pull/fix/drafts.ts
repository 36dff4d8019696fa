/** What a fix's drafts add up to. */
import type { Point } from "../../ledger/events.ts";
import type { Draft, PullFix, State } from "../../ledger/state.ts";
import type { PointResult } from "../../messages/pull-fix-report.ts";

export function runningFix({ pullFixes }: State): PullFix | undefined {
  const last = pullFixes.at(-1);
  return last?.outcome === null ? last : undefined;
}

export function predatesRestore({ restores }: State, fix: PullFix): boolean {
  return restores.some(({ seq }) => seq > fix.seq);
}

export function lastReview({ drafts }: PullFix): Draft["review"] {
  return drafts.findLast(({ review }) => review)?.review ?? null;
}

/** The reviewers' objections that keep the fix off the branch. */
export function objectionsTo(fix: PullFix): Point[] {
  return lastReview(fix)?.objections.filter(({ isRequired }) => isRequired) ?? [];
}

/** The agent's last answer to a point, and what the last review made of it. */
export function resultOf(fix: PullFix, point: Point): PointResult {
  const answers = fix.patch?.answers ?? fix.drafts.flatMap((draft) => draft.answers);
  const answer = answers.findLast(({ id }) => id === point.id) ?? null;
  const judged = lastReview(fix)?.verdicts.find(({ id }) => id === point.id);
  const keptOpenBecause = judged?.verdict === "open" ? judged.reason : null;
  return {
    point,
    answer,
    keptOpenBecause,
    isMended: answer?.outcome === "fixed" && judged?.verdict === "fixed",
  };
}

/** The results for the points that were asked for, and for any other that the agent has mended. */
export function resultsOf(fix: PullFix): PointResult[] {
  return fix.points
    .map((point) => resultOf(fix, point))
    .filter(({ point, answer }) => point.isRequired || answer?.outcome === "fixed");
}

/** What the reviewers send back to the fixer. A dispute that they reject is for a person to settle. */
export function sentBack(fix: PullFix): Point[] {
  const unmet = resultsOf(fix).filter(({ answer, isMended }) => answer?.outcome === "fixed" && !isMended);
  return [...unmet.map(({ point }) => point), ...objectionsTo(fix)];
}

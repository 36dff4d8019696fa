import { changedLines, sizeLimit } from "../../change/size.ts";
import type { Diff } from "../../model/facts.ts";
import type { Pull } from "../../model/snapshot.ts";
import { whyThreeFor } from "../../review/panel-size.ts";
import { isThorough, openRequest, roundsOn } from "../../review/rounds.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { offersFor } from "../../offer/offers.ts";
import { isMeetingRequest } from "../model/requests.ts";
import { panelForLane } from "../model/reviewers.ts";
import { holdsOnlyReviewedWork } from "./reviewed-commits.ts";
import { syncCommits } from "../model/syncs.ts";

/**
 * The paths that have changed since the last sheet, if that is all a small fix which a writer asked for. One
 * reviewer is then enough, since the rest has had its reviews. Otherwise null.
 */
export function smallFixOn(turn: Turn, lane: Lane, pull: Pull): string[] | null {
  const { state, config, facts } = turn;
  const sheet = offersFor(state, pull.number).at(-1);
  if (!sheet?.head || !config.review.quickFixes || !isMeetingRequest(turn, lane)) return null;
  const lastUpheaval = Math.max(state.adopted?.seq ?? 0, state.restores.at(-1)?.seq ?? 0);
  if (sheet.seq < lastUpheaval || openRequest(state, pull.number)) return null;

  const fixes = fixesSince(turn, lane, pull, sheet.head);
  if (!fixes || !wasReviewed(turn, lane, pull, sheet.head, sheet.content)) return null;
  if (fixes.reduce((sum, fix) => sum + changedLines(fix, config), 0) > sizeLimit(turn)) return null;
  if (fixes.length === 0) return [];
  const mayNeedThree = config.review.reviewers === "auto" || panelForLane(turn, lane, pull).reviewers === 3;
  if (mayNeedThree && whyThreeFor(turn, { baseHead: sheet.head, head: pull.head }, null) !== null)
    return null;
  return facts.diff(sheet.head, pull.head).files.map(({ path }) => path);
}

/** What each of the fixer's commits since `start` changed. Null if there is any other commit but our own syncs. */
function fixesSince({ state, facts }: Turn, lane: Lane, pull: Pull, start: string): Diff[] | null {
  const { commits } = facts.diff(pull.baseHead, pull.head);
  const syncs = syncCommits(state);
  const fixed = state.works
    .filter(({ slice, purpose, hasChanges }) => slice === lane.id && purpose !== "resolve" && hasChanges)
    .map(({ commit }) => commit);
  const fixes: Diff[] = [];
  for (let commit = pull.head; commit !== start; ) {
    const parent = commits.find(({ sha }) => sha === commit)?.parents[0];
    if (parent === undefined) return null;
    if (fixed.includes(commit)) fixes.push(facts.diff(parent, commit));
    else if (!syncs.includes(commit)) return null;
    commit = parent;
  }
  return fixes;
}

/** Whether what the sheet showed has had all the review that the pull request now needs. */
function wasReviewed(turn: Turn, lane: Lane, pull: Pull, head: string, content: string): boolean {
  const { reviewers } = panelForLane(turn, lane, pull);
  const hasOwnReview = roundsOn(turn.state, pull.number).some(
    (round) =>
      round.kind === "review" && round.fingerprint === content && isThorough(round, reviewers, turn.config),
  );
  return hasOwnReview || (!lane.slice && holdsOnlyReviewedWork(turn, lane, { ...pull, head }));
}

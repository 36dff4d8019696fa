import type { Round, State } from "../../ledger/state.ts";
import type { Pull } from "../../model/snapshot.ts";
import { fingerprint } from "../../review/diff.ts";
import { isThorough, roundsOn } from "../../review/rounds.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { panelForLane, panelForMerged } from "../model/reviewers.ts";
import { syncCommits } from "../model/syncs.ts";

const MAX_COMMITS_LISTED = 250;

/**
 * Whether a landing head holds only reviewed slices and our own syncs, on top of the base or of a
 * commit that had its own review. Then the audit is all the review that it needs.
 */
export function holdsOnlyReviewedWork(turn: Turn, lane: Lane, pull: Pull): boolean {
  const { state } = turn;
  const diff = turn.facts.diff(pull.baseHead, pull.head);
  const parents = new Map(diff.commits.map((commit) => [commit.sha, commit.parents[0]]));
  const syncs = syncCommits(state);
  // During a stop a slice's gate is an ordinary one, which is green without a review.
  const cleanMerges = [...state.merges.values()].filter(
    ({ pull: slice, head, by, openGate }) =>
      openGate === null &&
      !isOutgrown(turn, lane, slice) &&
      (by === turn.situation.self ||
        syncs.includes(head) ||
        reviewsOn(state, slice).some((round) => round.head === head)),
  );
  const trusted = new Set([...cleanMerges.map(({ commit }) => commit), ...syncs]);
  const reviewed = reviewsOn(state, pull.number)
    .filter((round) => isThorough(round, panelForLane(turn, lane, pull).reviewers, turn.config))
    .map(({ head }) => head);

  const isUnknown = (sha: string): boolean =>
    parents.has(sha) && !trusted.has(sha) && !reviewed.includes(sha);

  /**
   * The commit that a trusted one was added to. A rebase adds all of a slice's commits, and GitHub names only
   * the last.
   */
  const before = (commit: string): string | undefined => {
    const parent = parents.get(commit);
    const slice = cleanMerges.find((merge) => merge.commit === commit)?.pull;
    if (slice === undefined || !turn.snapshot.repository.mergeMethods.includes("rebase")) return parent;
    let start = parent;
    while (start !== undefined && isUnknown(start)) start = parents.get(start);
    return start !== undefined && start !== parent && isAsReviewed(turn, slice, start, commit)
      ? start
      : parent;
  };

  let sha: string | undefined = pull.head;
  while (sha !== undefined && trusted.has(sha) && parents.has(sha)) sha = before(sha);
  if (sha === undefined || sha === pull.head) return false;
  // GitHub lists only so many commits. If the list is complete, a commit that it lacks is on the base.
  return reviewed.includes(sha) || (!parents.has(sha) && diff.commits.length < MAX_COMMITS_LISTED);
}

/** Whether the commits from `start` to `end` add up to just the change that this slice's reviewers last read. */
function isAsReviewed(turn: Turn, slice: number, start: string, end: string): boolean {
  return roundsOn(turn.state, slice).at(-1)?.fingerprint === fingerprint(turn.facts.diff(start, end), end);
}

/** Whether the config now asks for more than this slice's last review gave. */
function isOutgrown(turn: Turn, { plan }: Lane, slice: number): boolean {
  const last = reviewsOn(turn.state, slice).at(-1);
  return last !== undefined && !isThorough(last, panelForMerged(turn, last, plan).reviewers, turn.config);
}

function reviewsOn(state: State, pull: number): Round[] {
  return roundsOn(state, pull).filter(({ kind }) => kind === "review");
}

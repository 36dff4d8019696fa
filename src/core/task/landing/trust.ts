import type { Pull } from "../../model/snapshot.ts";
import { roundsOn } from "../../review/rounds.ts";
import type { Turn } from "../../turn/turn.ts";
import { syncCommits } from "./sync.ts";

/**
 * Whether a landing head holds only reviewed slices and our own syncs, on top of the default branch or of a
 * commit that had its own review. Then the audit is all the review that it needs.
 */
export function holdsOnlyReviewedWork(turn: Turn, pull: Pull): boolean {
  const { state } = turn;
  const diff = turn.facts.diff(pull.baseHead, pull.head);
  const parents = new Map(diff.commits.map((commit) => [commit.sha, commit.parents[0]]));
  const cleanMerges = [...state.merges.values()].filter(({ openGate }) => openGate === null);
  const trusted = new Set([...cleanMerges.map(({ commit }) => commit), ...syncCommits(state)]);
  const reviewed = roundsOn(state, pull.number)
    .filter(({ kind }) => kind === "review")
    .map(({ head }) => head);

  let sha: string | undefined = pull.head;
  while (sha !== undefined && trusted.has(sha) && parents.has(sha)) sha = parents.get(sha);
  if (sha === undefined || sha === pull.head) return false;
  // GitHub lists only so many commits. One that a full list lacks is on the default branch.
  return reviewed.includes(sha) || (!parents.has(sha) && diff.commits.length < MAX_COMMITS_LISTED);
}

const MAX_COMMITS_LISTED = 250;

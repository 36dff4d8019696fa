import { isInFamily, writeFamily } from "../../ledger/names.ts";
import { lastRetry } from "../../ledger/state.ts";
import type { BranchRules } from "../../model/facts.ts";
import { MERGE_METHODS, type MergeMethod, type Pull } from "../../model/snapshot.ts";
import { digest } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";

/** What GitHub's refusals of a merge tell of rules that it does not show. */

const WORDS_AGAINST: Readonly<Record<MergeMethod, RegExp>> = {
  merge: /merge commits|linear history|verified signatures/i,
  squash: /squash (?:merges|commits|merging)/i,
  rebase: /rebase (?:merges|commits|merging)|be rebased|verified signatures/i,
};

/** The ledger position at which GitHub last refused this pull request in such words since a retry, or else 0. */
function lastRefusedWith({ state }: Turn, pull: Pull, words: RegExp): number {
  const family = writeFamily.mergesOf(pull.number);
  const positions = [...state.writes]
    .flatMap(([name, { reasons = [] }]) => (isInFamily(name, family) ? [...reasons] : []))
    .flatMap(([reason, seq]) => (seq > lastRetry(state) && words.test(reason) ? [seq] : []));
  return Math.max(0, ...positions);
}

export function methodRefusedAt(turn: Turn, pull: Pull, method: MergeMethod): number {
  return lastRefusedWith(turn, pull, WORDS_AGAINST[method]);
}

/** The rules of a pull request's base, with a merge queue if a refusal has named one. */
export function rulesOfBase(turn: Turn, pull: Pull): BranchRules {
  const rules = turn.facts.get("rules", { branch: pull.baseBranch });
  const hasQueue = pull.isQueued || lastRefusedWith(turn, pull, /merge queue/i) > 0;
  return hasQueue ? { ...rules, hasMergeQueue: true } : rules;
}

/** A digest of all that GitHub may hold against a merge, or null while it is working out the merge state. */
export function circumstancesOfMerge(turn: Turn, pull: Pull): string | null {
  if (pull.mergeState === "UNKNOWN") return null;
  // Only what writers do can meet a rule, so a stranger's review or new thread sets off no other try.
  const votes = pull.reviews.filter(({ state }) => state !== "COMMENTED");
  const writers = turn.facts.writers(
    votes.map(({ author }) => author.login),
    { fresh: false },
  );
  return digest([
    pull.mergeState,
    pull.reviewDecision,
    votes.filter(({ author }) => writers.has(author.login)).map(({ id, state }) => [id, state]),
    pull.threads.filter(({ isResolved }) => isResolved).map(({ id }) => id),
    pull.checks.flatMap(({ isOwn, name, state }) => (isOwn ? [] : `${name} ${state}`)).sort(),
    rulesOfBase(turn, pull),
    turn.snapshot.repository.mergeMethods,
    MERGE_METHODS.filter((method) => methodRefusedAt(turn, pull, method) > 0),
  ]);
}

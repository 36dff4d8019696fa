import type { Entry } from "./ledger/events.ts";
import { fold } from "./ledger/fold.ts";
import { UNKNOWN_PULL } from "./messages/restore.ts";
import { branchPrefix, taskOfBranch } from "./model/branches.ts";
import { ownGateIn } from "./model/checks.ts";
import type { Pull, SnapshotScope } from "./model/snapshot.ts";
import { decidePull } from "./pull/decide-pull.ts";
import { recoverSentPosts } from "./restore/sent-posts.ts";
import { closedGates } from "./sending/closed-gates.ts";
import { decideTask } from "./task/decide-task.ts";
import { ownedNumbers } from "./task/model/lanes.ts";
import type { Outcome, Situation } from "./turn/decision.ts";
import { MissingFacts } from "./turn/facts.ts";
import { Turn } from "./turn/turn.ts";

/** The one entrance to the rules: what should happen next for this key? */
export function decide(situation: Situation): Outcome {
  try {
    return decideWithFacts(new Turn(situation));
  } catch (error) {
    if (error instanceof MissingFacts) return { kind: "needs-facts", requests: error.requests };
    throw error;
  }
}

/** The issues, pull requests and branches that a key owns, besides the one that it is named for. */
export function scopeOf(number: number, ledger: readonly Entry[]): SnapshotScope {
  const state = fold(ledger);
  return { ...ownedNumbers(number, state), branchPrefix: state.adopted ? branchPrefix(number) : null };
}

function decideWithFacts(turn: Turn): Outcome {
  const { snapshot } = turn;
  const { number, signals, self } = turn.situation;
  const pull = snapshot.pulls.find((candidate) => candidate.number === number);
  const issue = snapshot.issues.find((candidate) => candidate.number === number);

  const task = pull?.author.login === self && !pull.isFork ? taskOfBranch(pull.headBranch) : null;
  if (pull && task !== null) return decideUnclaimed(turn, pull, task);

  for (const signal of signals) {
    if (!turn.state.seen.has(signal.id)) turn.record("signal.seen", { signal });
  }
  recoverSentPosts(turn);
  return turn.conclude(pull ? decidePull(turn, pull) : decideTask(turn, issue));
}

/**
 * A task claims its pull request before it writes a gate there. So a green gate on an unclaimed one is left from
 * records that are lost, and nothing would keep it true.
 */
function decideUnclaimed(turn: Turn, pull: Pull, task: number): Outcome {
  const gate = ownGateIn(pull.checks);
  if (pull.state !== "open" || gate?.state !== "success") return { kind: "belongs-to-task", task };
  for (const check of closedGates(pull, UNKNOWN_PULL)) turn.show(check);
  return turn.conclude({ isActive: false });
}

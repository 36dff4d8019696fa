/** Keeps the gate closed after an agent's commit until a writer has seen it, so that auto-merge cannot land it. */
import { recordsIn } from "../../ledger/gate-record.ts";
import { seenId } from "../../ledger/names.ts";
import type { UnseenCommit } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
import { ownGateIn } from "../../model/checks.ts";
import { commentsOn, type Pull } from "../../model/snapshot.ts";
import { SECOND } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { acceptanceOf } from "../acceptance/standing.ts";
import { buildsOn } from "./branch.ts";
import { runningFix } from "./drafts.ts";

/** An approval or a `/uat accept`, and the commit that it was given for. */
interface Assent {
  readonly by: string;
  readonly commit: string;
  readonly at: number;
}

/** Returns the wait for a writer, or null if no agent's commit is unseen. */
export function awaitWriter(turn: Turn, pull: Pull): Progress | null {
  shareHolds(turn, pull);
  for (const assent of pushedCommits(turn).length > 0 ? assentsOn(turn, pull) : []) {
    for (const { commit } of commitsSeenIn(turn, pull, assent))
      turn.record("commit.released", { commit, by: assent.by });
  }
  const unseen = pushedCommits(turn);
  // What was accepted before an agent wrote anything holds none of its work, as after a reset to that content.
  const acceptedAt = unseen.length > 0 ? (acceptanceOf(turn, pull)?.seq ?? Infinity) : 0;
  if (unseen.every(({ seq }) => seq > acceptedAt)) return null;
  return say.awaitingWriter(
    unseen,
    turn.config.gate.secondPerson ? [...new Set(unseen.map(({ by }) => by))] : [],
  );
}

/** The agents' commits whose wait this assent ends. */
export function commitsSeenIn(turn: Turn, pull: Pull, assent: Assent): UnseenCommit[] {
  const { by } = assent;
  // Whoever asked for a fix could have dictated it, so under `gate.secondPerson` it is their own work.
  const isOwnWork = (held: UnseenCommit): boolean => turn.config.gate.secondPerson && held.by === by;
  return pushedCommits(turn).filter(
    (held) =>
      !isOwnWork(held) && covers(turn, pull, assent, held) && turn.facts.isWriter(by, { fresh: true }),
  );
}

function pushedCommits({ state }: Turn): UnseenCommit[] {
  const pushing = runningFix(state)?.drafts.at(-1)?.commit;
  return [...state.unseenCommits.values()].filter(({ commit }) => commit !== pushing);
}

/**
 * A second pull request at the same commit would open its gate. The gate's records say which of the others wait for a
 * writer there, so this one waits too, until a writer has seen it here or there.
 */
function shareHolds(turn: Turn, pull: Pull): void {
  const { seen, unseenCommits } = turn.state;
  const records = recordsIn(ownGateIn(pull.checks)?.summary ?? "");
  for (const { pull: from, unseen } of records.filter((record) => record.pull !== pull.number)) {
    if (unseen && !seen.has(seenId.heldCommit(unseen.commit)))
      turn.record("commit.held", { ...unseen, from });
    for (const { commit, from: origin } of unseen ? [] : [...unseenCommits.values()]) {
      // A record on an older head is from before the commit, and says nothing of it.
      if (origin === from && buildsOn(turn, pull, pull.head, commit))
        turn.record("commit.released", { commit, by: null });
    }
  }
}

function assentsOn(turn: Turn, pull: Pull): Assent[] {
  const approvals = pull.reviews.flatMap(({ state, author, commit, createdAt }) =>
    state === "APPROVED" && commit !== null ? [{ by: author.login, commit, at: createdAt }] : [],
  );
  const accepted = acceptanceOf(turn, pull);
  if (!accepted) return approvals;
  const at = commentsOn(pull).find(({ url }) => url === accepted.url)?.createdAt ?? accepted.at;
  return [...approvals, { by: accepted.by, commit: pull.head, at }];
}

/**
 * A rebase or a squash may keep the agent's work under another id. So where the commit is gone, it takes a later
 * assent to the very head that the branch has.
 */
function covers(turn: Turn, pull: Pull, { commit, at }: Assent, held: UnseenCommit): boolean {
  if (buildsOn(turn, pull, commit, held.commit)) return true;
  const isLater = at + SECOND > held.at;
  return isLater && commit === pull.head && turn.facts.get("branch", { name: pull.headBranch }) === commit;
}

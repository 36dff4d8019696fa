/** Keeps the gate closed after an agent's commit until a writer has seen it, so that auto-merge cannot land it. */
import { needsSecondPerson } from "../../findings/second-person.ts";
import type { UnseenCommit } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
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
  const { unseenCommits } = turn.state;
  const pushing = runningFix(turn.state)?.drafts.at(-1)?.commit;
  const pushed = (): UnseenCommit[] => [...unseenCommits.values()].filter(({ commit }) => commit !== pushing);
  for (const held of pushed()) {
    const assent = assentsOn(turn, pull).find(
      (each) => covers(turn, pull, each, held) && mayRelease(turn, pull, each.by, held),
    );
    if (assent) turn.record("commit.released", { commit: held.commit, by: assent.by });
  }
  const unseen = pushed();
  // What was accepted before an agent wrote anything holds none of its work, as after a reset to that content.
  const acceptedAt = unseen.length > 0 ? (acceptanceOf(turn, pull)?.seq ?? Infinity) : 0;
  if (unseen.every(({ seq }) => seq > acceptedAt)) return null;
  return say.awaitingWriter(
    unseen,
    turn.config.gate.secondPerson ? [...new Set(unseen.map(({ by }) => by))] : [],
  );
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

/** Whoever asked for a fix could have dictated it, so under `gate.secondPerson` it is their own work. */
function mayRelease(turn: Turn, pull: Pull, login: string, held: UnseenCommit): boolean {
  if (turn.config.gate.secondPerson && login === held.by) return false;
  return turn.facts.isWriter(login, { fresh: true }) && !needsSecondPerson(turn, pull, login);
}

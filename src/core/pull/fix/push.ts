/** Moves a person's branch to a draft that has passed, with the gate closed before it. */
import { isProtected } from "../../change/protected.ts";
import type { GateInput } from "../../gate/input.ts";
import { recordOnGate } from "../../gate/record.ts";
import { writeName } from "../../ledger/names.ts";
import { type PullFix, receiptOf } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
import { GATE_CHECK } from "../../model/checks.ts";
import type { Pull } from "../../model/snapshot.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { buildsOn, whyNoCommit } from "./branch.ts";
import { runningFix } from "./drafts.ts";
import { giveUp, isGateClosedOn, reportPush } from "./end.ts";

const PUSH_SHOWS_WITHIN = 5 * MINUTE;

export function pushDraft(turn: Turn, pull: Pull, fix: PullFix, commit: string): Progress | null {
  const objection = objectionToPushing(turn, pull, fix, commit);
  if (objection) return giveUp(turn, pull, fix, objection);

  if (!turn.state.unseenCommits.has(commit)) turn.record("commit.held", { commit, by: fix.by });
  if (!isGateClosedOn(turn, commit)) {
    turn.hasReached(turn.now + 10 * SECOND);
    return say.pushing(commit);
  }
  const name = writeName.pushFix(fix.seq);
  const refusal = turn.state.writes.get(name)?.refusal;
  if (refusal)
    return giveUp(turn, pull, fix, refusal.status === 409 ? say.BRANCH_MOVED : say.refused(refusal));
  turn.tryWrite(name, () => ({
    kind: "advance-branch",
    branch: pull.headBranch,
    from: fix.head,
    sha: commit,
  }));
  return say.pushing(commit);
}

/** What allowed the fix at its command may have changed while it ran. */
function objectionToPushing(turn: Turn, pull: Pull, fix: PullFix, commit: string): string | null {
  if (pull.isQueued) return say.IS_QUEUED;
  const why = whyNoCommit(turn, pull);
  if (why) return say.mayNoLongerCommit(why);
  if (!turn.facts.isWriter(fix.by, { fresh: true })) return say.NO_LONGER_A_WRITER;
  // A push whose reply was lost must not be repeated over a person's undoing of it.
  const pushes = turn.facts.get("pushes", { branch: pull.headBranch });
  if (pushes.slice(0, -1).some(({ head }) => head === commit)) return say.TAKEN_OFF;
  const paths = turn.facts.diff(fix.head, commit).files.map(({ path }) => path);
  const offLimits = paths.filter((path) => isProtected(path, turn.config));
  return offLimits.length > 0 ? say.nowProtected(offLimits) : null;
}

/**
 * Shows a closed gate on the commit that is about to be pushed. Its record holds the wait for a writer, so that
 * neither a crash nor a lost ledger can open it.
 */
export function closeGateAhead(turn: Turn, input: GateInput): void {
  const { pull } = input;
  const commit = runningFix(turn.state)?.drafts.at(-1)?.commit;
  const held = turn.state.unseenCommits.get(commit ?? "");
  if (!held || held.commit === pull.head || isGateClosedOn(turn, held.commit)) return;
  const { headline: title, ask } = say.awaitingWriter([held], []);
  const { summary } = recordOnGate(turn, input, ask.advice, "");
  const check = { name: GATE_CHECK, state: "action_required", title, summary } as const;
  turn.show({ kind: "check", sha: held.commit, check, detailsUrl: pull.url, pendingId: null });
  turn.awaitOwnChecks();
}

/** The draft that has reached the branch, if one has. The push's reply may be lost, and so may part of the ledger. */
export function pushedDraft(turn: Turn, pull: Pull, fix: PullFix): string | undefined {
  const { commit, review } = fix.drafts.at(-1) ?? {};
  if (!commit || !review) return undefined;
  if (receiptOf(turn.state, writeName.pushFix(fix.seq))) return commit;
  const isShown = pull.head !== fix.head && buildsOn(turn, pull, pull.head, commit);
  return isShown && turn.state.unseenCommits.has(commit) ? commit : undefined;
}

/** Reports once the pull request shows the commit, so that no finding is cleared on the code from before it. */
export function finishPush(turn: Turn, pull: Pull, fix: PullFix, commit: string): Progress | null {
  const pushedAt = receiptOf(turn.state, writeName.pushFix(fix.seq))?.at ?? 0;
  const isLagging = pull.state === "open" && pull.head === fix.head;
  if (isLagging && !turn.hasReached(pushedAt + PUSH_SHOWS_WITHIN, 10 * SECOND)) return say.pushing(commit);
  reportPush(turn, pull, fix, commit);
  return null;
}

/** The commands that start, stop and take up a fix on a person's pull request. */
import { type CommandResult, declined, OBEYED } from "../../commands/obey/handle.ts";
import type { PullFix } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
import { headIsNewer, NOT_OPEN } from "../../messages/replies.ts";
import { DESCRIPTION_EDITED } from "../../messages/talk.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import { DAY } from "../../model/time.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import { strangerEditedSince } from "../../talk/inquiries.ts";
import { threadOf } from "../../talk/replies.ts";
import type { Turn } from "../../turn/turn.ts";
import { isHeadOlder } from "../head.ts";
import { whyNoCommit } from "./branch.ts";
import { predatesRestore, runningFix } from "./drafts.ts";
import { giveUp } from "./end.ts";
import { choosePoints } from "./points.ts";
import { pushedDraft } from "./push.ts";
import { scopeFor } from "./scope.ts";

/** An ended fix's draft is on no ref, so GitHub may in time delete it. */
const DRAFTS_LAST = 7 * DAY;

interface Request extends Pick<PullFix, "text" | "threadId"> {
  /** For a `/sw retry`: the fix that did not finish, and the writer's advice. */
  readonly retry?: { readonly of: PullFix; readonly advice: string };
}

export function requestFix(turn: Turn, pull: Pull, comment: Comment, text: string): CommandResult {
  return start(turn, pull, comment, { text, threadId: threadOf(turn.snapshot, comment.id)?.id ?? null });
}

/** Obeys `/sw retry` for a fix that is running, or that began after the event `since` and did not finish. */
export function retryFix(
  turn: Turn,
  pull: Pull,
  comment: Comment,
  advice: string,
  since: number,
): CommandResult | null {
  if (runningFix(turn.state)) return OBEYED;
  const fix = turn.state.pullFixes.at(-1);
  if (fix?.outcome !== "unfinished" || fix.seq < since) return null;
  return start(turn, pull, comment, { text: fix.text, threadId: fix.threadId, retry: { of: fix, advice } });
}

/** Ends the running fix for a `/sw stop`, and returns whether there was one to stop. */
export function stopFix(turn: Turn, pull: Pull, by: string): boolean {
  const fix = runningFix(turn.state);
  if (!fix || pushedDraft(turn, pull, fix)) return false;
  giveUp(turn, pull, fix, say.stoppedBy(by));
  return true;
}

function start(turn: Turn, pull: Pull, comment: Comment, { text, threadId, retry }: Request): CommandResult {
  const objection = objectionTo(turn, pull, comment);
  if (objection) return declined(objection);
  if (isOvertaken(turn, pull, comment))
    return declined(headIsNewer(pull.head, retry ? "/sw retry" : "/sw fix"));

  const why = whyNoCommit(turn, pull);
  const resumed = retry && !why && mayResume(turn, pull, retry.of) ? retry.of : undefined;
  const chosen = resumed
    ? { points: resumed.points, more: 0, unmendable: [] }
    : choosePoints(turn, pull, comment, { text, threadId });
  const { points } = chosen;
  if (!points.some(({ isRequired }) => isRequired))
    return declined(say.nothingToFix(chosen, threadId !== null));
  const named = scopeFor(turn, pull, points, [text, retry?.advice ?? ""]);
  const scope = [...new Set([...named.scope, ...(resumed?.scope ?? [])])];
  if (scope.length === 0) return declined(say.NOTHING_WRITABLE);

  turn.record("pull-fix.requested", {
    by: comment.author.login,
    url: comment.url,
    text,
    threadId,
    head: pull.head,
    base: pull.baseBranch,
    description: { title: pull.title, body: pull.body },
    isPatch: why !== null,
    points,
    scope,
    resumes: resumed !== undefined,
  });
  const from = resumed?.drafts.at(-1)?.commit ?? null;
  return { isObeyed: true, reply: say.started({ ...chosen, ...named, head: pull.head, why, from }) };
}

function objectionTo(turn: Turn, pull: Pull, comment: Comment): string | null {
  if (pull.state !== "open") return NOT_OPEN;
  if (runningFix(turn.state)) return say.ALREADY_FIXING;
  if (pull.isQueued) return say.IS_QUEUED;
  if (!hasWorkflow(turn)) return say.NEEDS_WORKFLOW;
  return strangerEditedSince(turn, pull, comment.createdAt) ? DESCRIPTION_EDITED : null;
}

/** Whether the head may be newer than the command. GitHub dates the pushes to a branch, but not those to a fork. */
function isOvertaken(turn: Turn, pull: Pull, comment: Comment): boolean {
  if (isHeadOlder(turn, pull, comment)) return false;
  if (pull.isFork) return true;
  return turn.facts.get("pushes", { branch: pull.headBranch }).some(({ at }) => at > comment.createdAt);
}

/** A draft is taken up only on the code that it was written for. After a restore, GitHub may know of later ones. */
function mayResume({ state, now }: Turn, pull: Pull, fix: PullFix): boolean {
  const { head, base, drafts } = fix;
  const isRecent = drafts.some(({ at }) => now < at + DRAFTS_LAST);
  return isRecent && !predatesRestore(state, fix) && head === pull.head && base === pull.baseBranch;
}

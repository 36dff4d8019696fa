/** What Slicewise itself cleared, as far as GitHub shows it. The record is in a ledger, which a report does not have. */
import { clear, findingsOn, isOpen } from "../findings/findings.ts";
import type { Finding } from "../ledger/state.ts";
import { type Comment, commentsOn, type Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

const SHORT_COMMIT = /\b[\da-f]{7}\b/;

/**
 * Slicewise resolves a thread only once it has answered there and its reviewers have agreed. GitHub may not name an
 * App as the resolver, and then the answer is all that there is to go by.
 */
export function observeOwnClearances(turn: Turn, pull: Pull): void {
  const { self } = turn.situation;
  for (const finding of findingsOn(turn.state, [pull.number]).filter(isOpen)) {
    const thread = pull.threads.find(({ id }) => id === finding.threadId);
    if (!thread?.isResolved || (thread.resolvedBy ?? self) !== self) continue;
    const answer = thread.comments.findLast((comment) => mayAnswer(comment, finding, self));
    if (!answer) continue;
    // An answer's first line names the commit that mends the finding, unless it is a dispute.
    const [lead = ""] = answer.body.split("\n");
    clear(turn, finding, SHORT_COMMIT.test(lead) ? "fixed" : "dispute-accepted", self);
  }
}

/** Whether Slicewise posted after an open finding that has no thread to show what came of it. */
export function mayHaveClearedMore({ state, situation }: Turn, pull: Pull): boolean {
  return findingsOn(state, [pull.number])
    .filter((finding) => isOpen(finding) && finding.threadId === null)
    .some((finding) => commentsOn(pull).some((comment) => mayAnswer(comment, finding, situation.self)));
}

/** A post from before a finding was last stated says nothing of it. */
function mayAnswer({ author, createdAt }: Comment, { statement, comment }: Finding, self: string): boolean {
  return author.login === self && createdAt >= (statement?.writtenAt ?? comment?.createdAt ?? Infinity);
}

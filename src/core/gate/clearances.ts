import type { Pull, Review, Thread } from "../model/snapshot.ts";
import type { Finding } from "../model/state.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import { clear, findingsOn, isOpen } from "./findings.ts";

/** GitHub does not always say who resolved a thread. No account can have this name. */
const UNKNOWN_RESOLVER = "unknown[bot]";

/** Clears the findings that people have cleared on GitHub: by resolving, approving, dismissing or deleting. */
export function observeClearances(turn: Turn, pull: Pull): void {
  const findings = findingsOn(turn.state, [pull.number]);
  const threads = new Map(pull.threads.map((thread) => [thread.id, thread]));
  const reviews = new Map(pull.reviews.map((review) => [review.id, review]));
  const approvals = pull.reviews.filter(({ state }) => state === "APPROVED");

  for (const thread of pull.threads) noteResolution(turn, thread);

  for (const finding of findings) {
    const thread = threads.get(finding.threadId ?? "");
    if (thread && !thread.isResolved && finding.cleared?.how === "resolved") {
      turn.record("finding.reopened", { id: finding.id });
    }
    if (!isOpen(finding)) continue;

    const { comment, author } = finding;
    const resolver = thread && whoResolved(turn, pull, finding, thread);
    const deleter = comment && turn.state.deletions.get(comment.id);
    if (resolver) clear(turn, finding, "resolved", resolver);
    else if (deleter && isSameAuthor(deleter, author)) clear(turn, finding, "withdrawn", author);
    else if (approvals.some((approval) => approves(turn, pull, approval, finding))) {
      clear(turn, finding, "approved", author);
    } else if (!finding.threadId && reviews.get(comment?.id ?? "")?.state === "DISMISSED") {
      clear(turn, finding, "dismissed", "");
    }
  }
  for (const { id } of approvals) {
    if (!turn.state.seen.has(approvalId(id))) turn.record("item.seen", { id: approvalId(id) });
  }
}

function noteResolution(turn: Turn, { id: threadId, isResolved, resolvedBy }: Thread): void {
  const known = turn.state.resolutions.get(threadId);
  const by = resolvedBy ?? UNKNOWN_RESOLVER;
  if (isResolved && known?.by !== by) turn.record("thread.resolved", { threadId, by });
  if (!isResolved && known) turn.record("thread.reopened", { threadId });
}

/** Who resolved the finding's thread, if their doing so clears it. */
function whoResolved(turn: Turn, pull: Pull, finding: Finding, thread: Thread): string | undefined {
  const resolution = turn.state.resolutions.get(thread.id);
  if (!resolution) return undefined;
  const { by } = resolution;

  // A reply does not reopen a thread, and what was resolved earlier cannot have meant this finding.
  const source = thread.comments.find(({ id }) => id === finding.comment?.id);
  const isLaterWord = source !== undefined && (source !== thread.comments[0] || source.edit !== null);
  if (isLaterWord && finding.seq > resolution.seq) return undefined;

  if (finding.source === "bot" && isSameAuthor(by, finding.author)) return by;
  const isOthersBlocker =
    finding.source === "writer" && finding.severity === "BLOCKER" && by !== finding.author;
  if (isOthersBlocker && by === pull.author.login) return undefined;
  return turn.facts.isWriter(by, { fresh: false }) ? by : undefined;
}

function approves(turn: Turn, pull: Pull, approval: Review, finding: Finding): boolean {
  const { comment } = finding;
  if (!comment || !isSameAuthor(approval.author.login, finding.author)) return false;
  if (finding.source === "bot" && finding.threadId) return false;
  if (comment.reviewId === approval.id) return false;
  if (approval.createdAt !== comment.createdAt) return approval.createdAt > comment.createdAt;
  // GitHub's times are whole seconds. Within one, go by the order of reviews, or of first sight.
  const position = pull.reviews.findIndex(({ id }) => id === comment.reviewId);
  if (position >= 0) return pull.reviews.indexOf(approval) > position;
  return turn.isOld(finding) && !turn.state.seen.has(approvalId(approval.id));
}

/** Apart from the review's own id, which marks its commands as handled. */
function approvalId(reviewId: string): string {
  return `approval ${reviewId}`;
}

import { seenId } from "../ledger/names.ts";
import type { Finding } from "../ledger/state.ts";
import type { Pull, Review, Thread } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import { isRetraction, mayClearItself } from "./bot-clearances.ts";
import { isBeforeInstallation } from "./bot-posts.ts";
import { clear, clearAt, findingsAgainst, findingsOn, isOpen, predatesUndoing } from "./findings.ts";
import { dismissalClears, isBarredFrom } from "./second-person.ts";

/** Stands in when GitHub does not say who resolved a thread. No account can have this name. */
const UNKNOWN_RESOLVER = "unknown[bot]";

/**
 * Notes who has resolved each thread. This comes before findings are read: GitHub does not say when a thread
 * was resolved, so a reply that is first seen in a resolved thread must count as having come later.
 */
export function observeResolutions(turn: Turn, pull: Pull): void {
  for (const { id: threadId, isResolved, resolvedBy } of pull.threads) {
    const known = turn.state.resolutions.get(threadId);
    const by = resolvedBy ?? UNKNOWN_RESOLVER;
    if (isResolved && known?.by !== by) turn.record("thread.resolved", { threadId, by });
    if (!isResolved && known) turn.record("thread.reopened", { threadId });
  }
}

/** Clears the findings that people have cleared on GitHub: by resolving, approving, dismissing or deleting. */
export function observeClearances(turn: Turn, pull: Pull): void {
  const threads = new Map(pull.threads.map((thread) => [thread.id, thread]));
  // A branch rule can dismiss approvals at each push. That must not clear the findings in a dismissed
  // approval.
  const dismissed = new Set(
    pull.reviews
      .filter((review) => review.state === "DISMISSED" && !turn.state.seen.has(seenId.approval(review.id)))
      .map(({ id }) => id),
  );

  for (const finding of findingsOn(turn.state, [pull.number])) {
    const { comment, author, cleared } = finding;
    const thread = threads.get(finding.threadId ?? "");
    if (thread && cleared?.how === "resolved" && turn.state.resolutions.get(thread.id)?.by !== cleared.by) {
      turn.record("finding.reopened", { id: finding.id });
    }
    if (!isOpen(finding) || comment?.requestsChanges) continue;

    const resolver = thread && whoResolved(turn, pull, finding, thread);
    const deleter = comment && turn.state.deletions.get(comment.id);
    const isDeleted = deleter && isSameAuthor(deleter, author);
    const isDismissed = !finding.threadId && comment && dismissed.has(comment.id);
    if (resolver) clearAt(turn, pull, finding, "resolved", resolver);
    else if (isDeleted && (finding.source !== "bot" || isRetraction(turn, pull, finding, null)))
      clear(turn, finding, "withdrawn", author);
    else if (
      isDismissed &&
      !isPutAway(turn, pull, finding, comment.id) &&
      dismissalClears(turn, pull, finding, comment.id)
    )
      clear(turn, finding, "dismissed", "");
  }
  observeApprovals(turn, pull);
}

/** Whether a bot has dismissed its own review only because of a push, which says nothing of the finding. */
function isPutAway(turn: Turn, pull: Pull, finding: Finding, review: string): boolean {
  if (finding.source !== "bot" || isRetraction(turn, pull, finding, null)) return false;
  const by = turn.facts.get("dismissals", { pull: pull.number }).get(review);
  return by !== undefined && isSameAuthor(by, finding.author);
}

/** Who resolved the finding's thread, if their doing so clears it. */
function whoResolved(turn: Turn, pull: Pull, finding: Finding, thread: Thread): string | undefined {
  const resolution = turn.state.resolutions.get(thread.id);
  const { undone, repeated } = finding;
  if (!resolution || resolution.seq < Math.max(undone?.seq ?? 0, repeated?.seq ?? 0)) return undefined;
  const { by } = resolution;
  if (finding.seq > resolution.seq && wasAddedLater(turn, finding, thread, resolution.at)) return undefined;

  if (finding.source === "bot" && isSameAuthor(by, finding.author))
    return mayClearItself(turn, pull, finding, pull.head) ? by : undefined;
  const isOthersBlocker =
    finding.source === "writer" && finding.severity === "BLOCKER" && by !== finding.author;
  if (isOthersBlocker && by === pull.author.login) return undefined;
  return turn.facts.isWriter(by, { fresh: false }) && !isBarredFrom(turn, finding, by) ? by : undefined;
}

/** Whether a finding was added to its thread later on, so that whoever resolved it may never have seen it. */
function wasAddedLater(turn: Turn, finding: Finding, thread: Thread, resolvedAt: number): boolean {
  const { comment } = finding;
  const [first] = thread.comments;
  // A thread that was resolved before the App was installed stays resolved.
  if (!comment || isBeforeInstallation(turn, comment.createdAt)) return false;
  // Bots edit a thread's first comment as they resolve it, so only an edit that is seen later counts.
  if (comment.id === first?.id) return first.edit !== null && finding.at > resolvedAt;
  if (thread.comments.some(({ id }) => id === comment.id)) return true;
  // The finding is in a summary. A person's later one says that the fault is back. A bot's may only rate its
  // threads, unless it came after the resolution.
  return (
    comment.reviewId !== first?.reviewId && (finding.source === "writer" || comment.createdAt > resolvedAt)
  );
}

function observeApprovals(turn: Turn, pull: Pull): void {
  const approvals = pull.reviews.filter(({ state }) => state === "APPROVED");
  const latest = [...new Map(approvals.map((review) => [review.author.login, review])).values()];
  const order = new Map(pull.reviews.map(({ id }, position) => [id, position]));

  const approves = (approval: Review, finding: Finding): boolean => {
    const { comment } = finding;
    if (!comment || finding.source === "bot" || approval.author.login !== finding.author) return false;
    if (comment.requestsChanges && finding.pull === pull.number) return false;
    if (comment.reviewId === approval.id || predatesUndoing(approval, finding)) return false;
    if (approval.createdAt !== comment.createdAt) return approval.createdAt > comment.createdAt;
    // GitHub's times are whole seconds. Within one, the order of the reviews decides, or else which was seen
    // first.
    const position = order.get(comment.reviewId ?? "");
    if (position !== undefined) return (order.get(approval.id) ?? 0) > position;
    return turn.isOld(finding) && !turn.state.seen.has(seenId.approval(approval.id));
  };

  for (const finding of findingsAgainst(turn, pull).filter(isOpen)) {
    if (latest.some((approval) => approves(approval, finding)))
      clearAt(turn, pull, finding, "approved", finding.author);
  }
  for (const id of approvals.map((approval) => seenId.approval(approval.id))) {
    if (!turn.state.seen.has(id)) turn.record("item.seen", { id });
  }
}

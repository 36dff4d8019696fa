import type { Comment, Pull } from "../model/snapshot.ts";
import { SECOND } from "../model/time.ts";
import type { Turn } from "../turn/turn.ts";

/**
 * Since when a pull request has been as it is. A commit's dates are its author's to choose, and its checks may come
 * from another pull request, so for a fork only the ledger can tell.
 */

/** Notes a new head or base. A head that was put back while nobody looked shows as another force-push. */
export function observeHead(turn: Turn, pull: Pull): void {
  const { number, head, baseBranch: base, lastForcePush } = pull;
  // Most pull requests never need a ledger, and only those with write access can push to one that is no fork.
  if (!pull.isFork && turn.state.seq === 0) return;
  const seen = turn.state.heads.get(number);
  if (seen?.head === head && seen.base === base && seen.forcePush === lastForcePush) return;
  turn.record("head.seen", { pull: number, head, base, ...(lastForcePush && { forcePush: lastForcePush }) });
}

/**
 * Whether the present head was there before a comment that is being handled. An earlier decision must have seen it,
 * which holds whatever the clocks say. The times must agree too, since GitHub's list of comments can lag.
 */
export function isHeadOlder(turn: Turn, pull: Pull, { createdAt }: Comment): boolean {
  const seen = turn.state.heads.get(pull.number);
  if (seen?.head === pull.head && turn.isOld(seen) && seen.at < createdAt + SECOND) return true;
  // Until a pull request has a ledger, our checks are the only sign. That is not enough for a fork.
  const isUnrecorded = !pull.isFork && (seen?.isFirst ?? true);
  return (
    isUnrecorded && pull.checks.some(({ isOwn, startedAt }) => isOwn && (startedAt ?? Infinity) < createdAt)
  );
}

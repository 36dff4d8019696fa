import { commentsIn } from "../model/snapshot.ts";
import { SECOND } from "../model/time.ts";
import type { Turn } from "../turn/turn.ts";
import { markersOf } from "./evidence.ts";

/**
 * Keeps a one-off post from being sent twice, if a backup was made while it was queued. The marker that it then went
 * out with is lost, so it is known by its text.
 */
export function recoverSentPosts(turn: Turn): void {
  const { outbox, writes } = turn.state;
  for (const { name, write, at } of outbox) {
    if (!("body" in write) || writes.get(name)?.receipt) continue;
    const sent = commentsIn(turn.snapshot).find((comment) => {
      if (comment.createdAt + SECOND <= at || !comment.body.startsWith(write.body)) return false;
      const own = markersOf(turn, comment)?.write;
      const isKnown = [...writes.values()].some(
        ({ marker, receipt }) => marker === own || receipt?.id === comment.databaseId,
      );
      return own !== undefined && !isKnown;
    });
    if (!sent) continue;
    const { databaseId: id, url, createdAt } = sent;
    turn.record("write.done", { name, receipt: { id, url, createdAt } });
  }
}

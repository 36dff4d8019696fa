import { withMarker, withTicket } from "../../ledger/marks.ts";
import { writeName } from "../../ledger/names.ts";
import { fit } from "../../markdown/write/defuse.ts";
import { MAX_BODY_BYTES } from "../../model/effects.ts";
import type { Phase } from "../../model/labels.ts";
import { readsBackAs } from "../../model/same-text.ts";
import { MINUTE } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Task } from "../model/task.ts";

/** Creates the status comment, edits it in place, and makes it anew if someone deletes it. */
export function keepStatusComment(turn: Turn, { number, issue }: Task, status: string): void {
  const text = fit(status, MAX_BODY_BYTES);
  const lastTicket = turn.state.tickets.at(-1);
  const body = lastTicket ? withTicket(text, lastTicket.id) : text;
  for (let count = 1; ; count++) {
    const name = writeName.status(count);
    const { receipt, marker } = turn.state.writes.get(name) ?? {};
    if (!receipt) {
      turn.write(name, () => ({ kind: "comment", issue: number, body }));
      return;
    }
    const comment = issue.comments.find(({ databaseId }) => databaseId === receipt.id);
    if (comment) {
      const wanted = withMarker(body, marker ?? "");
      if (!readsBackAs(comment.body, wanted))
        turn.show({ kind: "edit-comment", commentId: comment.databaseId, body: wanted });
      return;
    }
    // A new comment can be missing from GitHub's lists for a while.
    if (!turn.hasReached(receipt.at + MINUTE)) return;
  }
}

interface Status {
  readonly headline: string;
  readonly phase: Phase | undefined;
  readonly progress: readonly Progress[];
  /** The progress of each lane, by the lane's id. */
  readonly stages: ReadonlyMap<string, Progress>;
}

/** Puts in the ledger what only a snapshot can tell, so that a task can be shown without asking GitHub. */
export function recordStatus(turn: Turn, { headline, phase, progress, stages }: Status): void {
  const waits = progress.flatMap((item) => {
    if (!item.ask) return [];
    const { occasion, logins = [], askedAt = null } = item.ask;
    const lane = [...stages].find(([, stage]) => stage === item)?.[0] ?? null;
    return [{ headline: item.headline, occasion, lane, logins: [...logins], askedAt }];
  });
  const last = turn.state.status;
  const isSame =
    last?.headline === headline &&
    last.phase === phase &&
    JSON.stringify(last.waits ?? []) === JSON.stringify(waits);
  if (!isSame) turn.record("status.changed", { headline, ...(phase && { phase }), waits });
}

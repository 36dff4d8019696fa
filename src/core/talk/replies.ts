/** Where a reply goes, and when there have been enough of them. */
import { type WriteName, writeName } from "../ledger/names.ts";
import type { State } from "../ledger/state.ts";
import type { Snapshot, Thread } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

/**
 * How many comments in a row by one account get a reply. A machine user looks like a person, and may answer each
 * reply. Time alone never resets the count, since it may answer slowly; other work does, and has its own limits.
 */
export const MAX_EXCHANGES = 20;

export function hasExchangesLeft({ exchanges }: State, login: string): boolean {
  return (exchanges.get(login) ?? 0) < MAX_EXCHANGES;
}

/** Whether an account has been told that it gets no more replies. */
export function isMuted({ exchanges }: State, login: string): boolean {
  return (exchanges.get(login) ?? 0) > MAX_EXCHANGES;
}

export function threadOf({ pulls }: Snapshot, commentId: string): Thread | undefined {
  return pulls
    .flatMap(({ threads }) => threads)
    .find(({ comments }) => comments.some(({ id }) => id === commentId));
}

/** Queues a reply to a comment: in its review thread if it has one, and otherwise in the conversation. */
export function replyTo(turn: Turn, name: WriteName, on: number, commentId: string, body: string): void {
  const inReplyTo = threadOf(turn.snapshot, commentId)?.comments[0]?.databaseId;
  if (inReplyTo === undefined) turn.say(name, on, body);
  else turn.record("write.queued", { name, write: { kind: "reply", pull: on, inReplyTo, body } });
}

/** Posts in the conversation what GitHub refused in a thread, as it does once the thread is deleted. */
export function rescueReplies(turn: Turn): void {
  for (const { name, write } of turn.state.outbox) {
    if (write.kind !== "reply" || !turn.isGivenUp(name)) continue;
    turn.tryWrite(writeName.outsideThread(name), () => ({
      kind: "comment",
      issue: write.pull,
      body: write.body,
    }));
  }
}

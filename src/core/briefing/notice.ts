/** Keeps in the ledger what each ticket lacked, so that writers can be told of it with no further request. */
import type { Omission } from "../ledger/events.ts";
import type { TicketRecord } from "../ledger/state.ts";
import { type Comment, commentsIn } from "../model/snapshot.ts";
import type { Brief } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";

export function recordBriefing(turn: Turn, { id }: TicketRecord, brief: Brief | undefined): void {
  if (!brief) return;
  const told = placesWithOwnNotice(turn);
  // That only writers are heard is the rule, and no news. A stranger must not change what Slicewise shows, either.
  const omitted = brief.notPassedOn.filter(
    ({ what, why }) => why !== "not-a-writer" && !(why === "hidden" && told.has(what)),
  );
  const issues = brief.linkedIssues.map(({ number }) => number);
  const images = brief.images.map(({ address }) => address);
  if (omitted.length + issues.length + images.length > 0)
    turn.record("ticket.briefed", { id, issues, images, omitted });
}

/** The URLs of the texts whose hidden parts the snapshot alone tells of, even before any agent runs. */
function placesWithOwnNotice(turn: Turn): ReadonlySet<string> {
  const { snapshot, situation, state } = turn;
  const own = [...snapshot.issues, ...snapshot.pulls].filter(({ number }) => number === situation.number);
  const places = [
    ...own,
    ...own.flatMap(({ comments }) => comments),
    ...(state.task ? commentsWithFindings(turn) : []),
  ];
  return new Set(places.map(({ url }) => url));
}

export function commentsWithFindings({ snapshot, state }: Turn): Comment[] {
  const ids = new Set([...state.findings.values()].map(({ comment }) => comment?.id));
  return commentsIn(snapshot).filter(({ id }) => ids.has(id));
}

/** An Action that knows nothing of images drops them, and does not say that it had them. */
export function noteDroppedImages(turn: Turn, { id, briefing, droppedImages }: TicketRecord): void {
  if (briefing?.images.length && !droppedImages) turn.record("ticket.images-dropped", { id });
}

/** What these tickets' agents did not get, unless a later one did. */
export function omittedFrom(tickets: readonly TicketRecord[]): Omission[] {
  const omitted = new Map<string, Omission>();
  for (const { briefing, droppedImages, settled } of tickets) {
    if (!briefing) continue;
    for (const number of briefing.issues) omitted.delete(`#${number}`);
    for (const what of briefing.images) {
      if (droppedImages) omitted.set(what, { what, why: "old-action" });
      else if (settled?.outcome === "done") omitted.delete(what);
    }
    for (const omission of briefing.omitted) omitted.set(omission.what, omission);
  }
  return [...omitted.values()];
}

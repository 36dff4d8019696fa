import { seenId } from "../ledger/names.ts";
import { CHANGES_REQUESTED } from "../messages/findings.ts";
import type { Pull, Review } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { standingsOf } from "./authors.ts";
import { clear, clearAt, findingsOn, isOpen, predatesUndoing, raise } from "./findings.ts";
import { wording } from "./parsed-comments.ts";
import { dismissalClears } from "./second-person.ts";

/**
 * Keeps a BLOCKER open while a writer's "Request changes" stands. Returns the standing requests of
 * non-writers.
 */
export function observeChangeRequests(turn: Turn, pull: Pull): Review[] {
  // As on GitHub, a person's stance is their last review that was more than a comment.
  const stances = new Map(
    pull.reviews
      .filter(({ state, author }) => state !== "COMMENTED" && !author.isBot)
      .map((review) => [review.author.login, review]),
  );
  const open = findingsOn(turn.state, [pull.number]).filter(
    (finding) => finding.source === "writer" && finding.comment?.requestsChanges && isOpen(finding),
  );
  for (const finding of open) {
    const { id = "", state, createdAt = 0 } = stances.get(finding.author) ?? {};
    // While GitHub withholds the request, an approval from before it looks like the last word.
    if (createdAt < (finding.comment?.createdAt ?? 0)) continue;
    if (state === "APPROVED" && !predatesUndoing({ createdAt }, finding))
      clearAt(turn, pull, finding, "approved", finding.author);
    if (state === "DISMISSED" && dismissalClears(turn, pull, finding, id))
      clear(turn, finding, "dismissed", "");
  }

  const requests = [...stances.values()].filter(({ state }) => state === "CHANGES_REQUESTED");
  const standingOf = standingsOf(
    turn,
    requests.map(({ author }) => author),
  );
  const objectors = new Set(open.map(({ author }) => author));
  for (const review of requests.filter(({ author }) => standingOf(author) === "writer")) {
    // Each request is recorded as seen, so that a waiver also covers those that only repeated the waived one.
    const id = seenId.changeRequest(review.id);
    if (turn.state.seen.has(id)) continue;
    turn.record("item.seen", { id });
    if (objectors.has(review.author.login)) continue;
    raise(turn, {
      pull: pull.number,
      severity: "BLOCKER",
      source: "writer",
      author: review.author.login,
      ...wording(review, CHANGES_REQUESTED),
      url: review.url,
      comment: { id: review.id, reviewId: review.id, createdAt: review.createdAt, requestsChanges: true },
    });
  }
  return requests.filter(({ id }) => !turn.state.seen.has(seenId.changeRequest(id)));
}

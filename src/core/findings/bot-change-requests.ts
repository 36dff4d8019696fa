import { isListed } from "../dialects/listed.ts";
import { seenId } from "../ledger/names.ts";
import { CHANGES_REQUESTED } from "../messages/findings.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import { isBeforeUpgrade } from "./bot-posts.ts";
import { clear, findingsOn, isOpen, raise } from "./findings.ts";
import { type ParsedComment, wording } from "./parsed-comments.ts";
import { dismissalClears, needsWriter } from "./second-person.ts";
import { restate, wasMended } from "./statements.ts";

/**
 * Raises a BLOCKER for a listed bot's "Request changes" that gives no finding. Where it gives some, they hold the
 * merge by their own severities, since a bot may request changes for a nit.
 */
export function observeBotChangeRequests(turn: Turn, pull: Pull, comments: readonly ParsedComment[]): void {
  const stances = pull.reviews.filter(({ state, author }) => author.isBot && state !== "COMMENTED");
  if (stances.length === 0) return;
  const withFindings = new Set(
    comments.filter(({ parsed }) => parsed.length > 0).map(({ reviewId }) => reviewId),
  );

  for (const review of new Map(stances.map((each) => [each.author.login, each])).values()) {
    const { id, author, state, createdAt } = review;
    const earlier = findingsOn(turn.state, [pull.number]).findLast(
      (finding) => finding.comment?.requestsChanges && isSameAuthor(finding.author, author.login),
    );
    if (earlier && isOpen(earlier) && createdAt >= (earlier.comment?.createdAt ?? 0)) {
      if (state === "APPROVED" && !needsWriter(turn, pull, earlier))
        clear(turn, earlier, "approved", author.login);
      if (state === "DISMISSED" && dismissalClears(turn, pull, earlier, id))
        clear(turn, earlier, "dismissed", "");
    }

    const isNew = !turn.state.seen.has(seenId.changeRequest(id)) && !isBeforeUpgrade(turn, createdAt);
    if (state !== "CHANGES_REQUESTED" || !isNew || !isListed(turn.config, author.login)) continue;
    turn.record("item.seen", { id: seenId.changeRequest(id) });
    if (withFindings.has(id)) continue;
    if (earlier && (isOpen(earlier) || wasMended(earlier))) {
      restate(turn, pull, earlier, review, { title: CHANGES_REQUESTED, isStillThere: true });
      continue;
    }
    raise(turn, {
      pull: pull.number,
      severity: "BLOCKER",
      source: "bot",
      author: author.login,
      ...wording(review, CHANGES_REQUESTED),
      url: review.url,
      comment: { id, reviewId: id, createdAt, requestsChanges: true },
    });
  }
}

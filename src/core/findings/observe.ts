import type { Uncounted } from "../gate/input.ts";
import * as say from "../messages/findings.ts";
import { groupBy } from "../model/group-by.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { standingsOf } from "./authors.ts";
import { observeBotChangeRequests } from "./bot-change-requests.ts";
import { observeBotClearances } from "./bot-clearances.ts";
import { observeChangeRequests } from "./change-requests.ts";
import { observeClearances, observeResolutions } from "./clearances.ts";
import { recordDuplicates } from "./duplicates.ts";
import { findingsOn, setSystemBlockers, type SystemBlocker } from "./findings.ts";
import { observeComment } from "./observe-comment.ts";
import { parseComments, type ParsedComment, type ParsedFinding } from "./parsed-comments.ts";
import { predatesListing } from "./readings.ts";
import { observeUnclearEmails } from "./unclear-emails.ts";

/** Brings the ledger's findings into line with a pull request's comments, reviews and threads. */
export function observeFindings(turn: Turn, pull: Pull, { isOwn }: { isOwn: boolean }): Uncounted[] {
  observeResolutions(turn, pull);
  const recorded = groupBy(findingsOn(turn.state, [pull.number]), ({ comment }) =>
    comment && !comment.requestsChanges ? [comment.id] : [],
  );
  const comments = parseComments(turn, pull, isOwn).filter(
    ({ comment, parsed }) => parsed.length > 0 || recorded.has(comment.id),
  );
  const standingOf = standingsOf(
    turn,
    comments.map(({ comment }) => comment.author),
  );
  const counts = ({ comment }: ParsedComment): boolean =>
    recorded.has(comment.id) ||
    (["writer", "bot"].includes(standingOf(comment.author)) && !predatesListing(turn, comment));

  const counted = comments.filter(counts);
  const duplicates = recordDuplicates(turn, counted);
  for (const source of counted)
    observeComment(turn, pull, source, recorded.get(source.comment.id) ?? [], duplicates);
  const objectors = observeChangeRequests(turn, pull).map((review) =>
    uncounted(review, { severity: "BLOCKER", title: say.CHANGES_REQUESTED }),
  );
  observeBotChangeRequests(turn, pull, counted);
  observeUnclearEmails(turn, pull);
  observeClearances(turn, pull);
  observeBotClearances(turn, pull);
  setSystemBlockers(turn, pull.number, "overflow", unreadParts(turn, pull, isOwn));

  const remarks = comments
    .filter((source) => !counts(source))
    .flatMap(({ comment, parsed }) =>
      parsed.filter(({ thread }) => !thread?.isResolved).map((found) => uncounted(comment, found)),
    );
  return [...remarks, ...objectors];
}

/** A task's issues count for its open pull requests, since a comment there can stop the task. */
function unreadParts({ snapshot }: Turn, pull: Pull, isOwn: boolean): SystemBlocker[] {
  const places = isOwn && pull.state === "open" ? [pull, ...snapshot.issues] : [pull];
  return [
    ...(pull.overflow ? [say.overflow(pull.overflow)] : []),
    ...places.flatMap(({ number, withheld }) => withheld.map((items) => say.withheld(number, items))),
  ];
}

function uncounted(
  { author, url }: Comment,
  { severity, title }: Pick<ParsedFinding, "severity" | "title">,
): Uncounted {
  return { severity, title, author: author.login, isBot: author.isBot, url };
}

import type { Uncounted } from "../gate/input.ts";
import type { Finding } from "../ledger/state.ts";
import * as say from "../messages/findings.ts";
import { groupBy } from "../model/group-by.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor, standingsOf } from "./authors.ts";
import { observeChangeRequests } from "./change-requests.ts";
import { observeClearances, observeResolutions } from "./clearances.ts";
import { recordDuplicates } from "./duplicates.ts";
import { clear, findingsOn, isOpen, raise, setSystemBlockers, type SystemBlocker } from "./findings.ts";
import { parseComments, type ParsedComment, type ParsedFinding, wording } from "./parsed-comments.ts";
import { isInEcho, isReadAnew, predatesListing, teachingOf } from "./readings.ts";
import { dropRepeats, wasRepeat } from "./repeats.ts";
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
  observeUnclearEmails(turn, pull);
  observeClearances(turn, pull);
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

function observeComment(
  turn: Turn,
  pull: Pull,
  source: ParsedComment,
  recorded: readonly Finding[],
  duplicates: ReadonlySet<ParsedFinding>,
): void {
  const { comment } = source;
  const isAuthorsEdit = comment.edit !== null && isSameAuthor(comment.edit.by.login, comment.author.login);
  const unmatched = [...source.parsed];
  const take = (test: (found: ParsedFinding) => boolean): ParsedFinding | undefined => {
    const index = unmatched.findIndex(test);
    return index < 0 ? undefined : unmatched.splice(index, 1)[0];
  };

  const missing: Finding[] = [];
  for (const finding of recorded.filter(({ cleared }) => cleared?.how !== "withdrawn")) {
    const same = take(({ severity, title }) => severity === finding.severity && title === finding.title);
    if (!same) missing.push(finding);
    else if (duplicates.has(same) && isOpen(finding)) clear(turn, finding, "duplicate", finding.author);
    // A summary can be listed before the thread that it links to.
    else if (same.thread && finding.threadId === null && (comment.edit === null || isAuthorsEdit)) {
      turn.record("finding.threaded", { id: finding.id, threadId: same.thread.id, url: comment.url });
    }
  }
  // Only a comment's author can change its findings, because anyone with write access can edit its text.
  const isRetaught = isReadAnew(turn, comment, recorded);
  const mayChange = recorded.length === 0 || isAuthorsEdit || isRetaught;

  // A finding that was raised before echoes were known is not one that its author has taken back.
  for (const finding of mayChange ? missing.filter((each) => !isInEcho(turn, comment, each)) : []) {
    const reworded = isOpen(finding) ? take(({ severity }) => severity === finding.severity) : undefined;
    if (reworded) turn.record("finding.reworded", { id: finding.id, ...wording(comment, reworded.title) });
    // A finding that its thread cleared is withdrawn too, so that reopening the thread cannot bring it back.
    else if (isOpen(finding) || finding.cleared?.how === "resolved") {
      const isUnedited = (comment.edit?.at ?? 0) <= (finding.comment?.createdAt ?? 0);
      if (isRetaught && isUnedited) clear(turn, finding, "withdrawn", turn.situation.self, say.READ_ANEW);
      else clear(turn, finding, "withdrawn", finding.author);
    }
  }
  const unrecorded = unmatched.filter(
    (found) => !duplicates.has(found) && (mayChange || wasRepeat(turn, comment, found)),
  );
  for (const found of dropRepeats(turn, pull, comment, unrecorded)) {
    const teaching = teachingOf(turn, comment);
    raise(turn, {
      pull: pull.number,
      severity: found.severity,
      source: comment.author.isBot ? "bot" : "writer",
      author: comment.author.login,
      ...wording(comment, found.title),
      path: found.path,
      line: found.thread?.line ?? null,
      url: comment.url,
      threadId: found.thread?.id ?? null,
      comment: {
        id: comment.id,
        reviewId: source.reviewId,
        createdAt: comment.edit?.at ?? comment.createdAt,
        requestsChanges: false,
        ...(teaching && { teaching }),
      },
    });
  }
}

function uncounted(
  { author, url }: Comment,
  { severity, title }: Pick<ParsedFinding, "severity" | "title">,
): Uncounted {
  return { severity, title, author: author.login, isBot: author.isBot, url };
}

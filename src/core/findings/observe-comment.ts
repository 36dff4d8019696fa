import type { Finding } from "../ledger/state.ts";
import { READ_ANEW } from "../messages/findings.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isRetraction } from "./bot-clearances.ts";
import { isAsWritten, writtenAt } from "./bot-posts.ts";
import { clear, isOpen, raise } from "./findings.ts";
import { type ParsedComment, type ParsedFinding, wording } from "./parsed-comments.ts";
import { isInEcho, isReadAnew, teachingOf } from "./readings.ts";
import { recapIn, recordRepeats, wasRepeat } from "./repeats.ts";
import { lastStatement, noteFirstStatement, restate } from "./statements.ts";

/** Brings the findings that were recorded from one comment into line with what it says now. */
export function observeComment(
  turn: Turn,
  pull: Pull,
  source: ParsedComment,
  recorded: readonly Finding[],
  duplicates: ReadonlySet<ParsedFinding>,
): void {
  const { comment } = source;
  const { isBot } = comment.author;
  const unmatched = [...source.parsed];
  const take = (test: (found: ParsedFinding) => boolean): ParsedFinding | undefined => {
    const index = unmatched.findIndex(test);
    return index < 0 ? undefined : unmatched.splice(index, 1)[0];
  };

  const standing = recorded.filter(({ cleared }) => cleared?.how !== "withdrawn");
  const listed = new Set<Finding>();
  for (const finding of standing) {
    if (isBot) noteFirstStatement(turn, pull, finding, comment);
    const same = take(({ severity, title }) => severity === finding.severity && title === finding.title);
    if (!same) continue;
    listed.add(finding);
    if (duplicates.has(same) && isOpen(finding)) clear(turn, finding, "duplicate", finding.author);
    // A summary can be listed before the thread that it links to.
    else if (same.thread && finding.threadId === null && isAsWritten(comment))
      turn.record("finding.threaded", { id: finding.id, threadId: same.thread.id, url: comment.url });
    else if (isBot) restate(turn, pull, finding, comment, same);
  }

  const isRetaught = isReadAnew(turn, comment, recorded);
  // Only a comment's author can change its findings, because anyone with write access can edit its text.
  const mayChange = recorded.length === 0 || isRetaught || (comment.edit !== null && isAsWritten(comment));
  // A finding that was raised before echoes were known is not one that its author has taken back.
  const missing = standing.filter((each) => mayChange && !listed.has(each) && !isInEcho(turn, comment, each));
  for (const finding of missing.filter(isOpen)) {
    // Once a bot has rewritten its summary for another commit, an entry of the same severity may be any fault.
    const isNewRound =
      isBot &&
      comment.kind === "comment" &&
      comment.edit !== null &&
      lastStatement(pull, finding)?.commit !== pull.head;
    if (isNewRound || (isBot && finding.repeated)) continue;
    const reworded = take(({ severity }) => severity === finding.severity);
    if (!reworded) continue;
    listed.add(finding);
    turn.record("finding.reworded", { id: finding.id, ...wording(comment, reworded.title) });
  }

  const entries = unmatched.filter((found) => mayChange || wasRepeat(turn, comment, found));
  // A summary that gives a thread its first or a worse severity repeats nothing.
  const mayRepeat = entries.filter((found) =>
    comment.kind === "inline" ? recorded.length === 0 : found.thread === null || duplicates.has(found),
  );
  const repeats = recordRepeats(turn, pull, source, mayRepeat, listed);
  for (const finding of repeats.values()) listed.add(finding);

  for (const finding of missing.filter((each) => !listed.has(each))) {
    // A finding that its thread cleared is withdrawn too, so that reopening the thread cannot bring it back.
    if (!isOpen(finding) && finding.cleared?.how !== "resolved") continue;
    if (isRetaught && writtenAt(comment) <= (finding.comment?.createdAt ?? 0))
      clear(turn, finding, "withdrawn", turn.situation.self, READ_ANEW);
    else if (!isBot || isRetraction(turn, pull, finding, comment))
      clear(turn, finding, "withdrawn", finding.author);
  }

  const unrecorded = entries.filter((found) => !duplicates.has(found) && !repeats.has(found));
  const recap = unrecorded.length > 0 ? recapIn(turn, pull, source) : null;
  for (const found of unrecorded.filter((each) => !recap?.has(each))) raiseFrom(turn, pull, source, found);
}

function raiseFrom(turn: Turn, pull: Pull, { comment, reviewId }: ParsedComment, found: ParsedFinding): void {
  const teaching = teachingOf(turn, comment);
  raise(turn, {
    pull: pull.number,
    severity: found.severity,
    source: comment.author.isBot ? "bot" : "writer",
    author: comment.author.login,
    ...wording(comment, found.title),
    path: found.path,
    line: found.thread?.line ?? found.lines?.[0] ?? null,
    url: comment.url,
    threadId: found.thread?.id ?? null,
    comment: {
      id: comment.id,
      reviewId,
      createdAt: writtenAt(comment),
      requestsChanges: false,
      ...(teaching && { teaching }),
    },
  });
}

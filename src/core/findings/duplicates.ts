import { seenId } from "../ledger/names.ts";
import { groupBy } from "../model/group-by.ts";
import { isAtLeast } from "../model/severity.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import type { ParsedComment, ParsedFinding } from "./parsed-comments.ts";
import { titleIndex, wordCount } from "./titles.ts";

interface Original {
  readonly source: ParsedComment;
  readonly found: ParsedFinding;
}

/** Records and returns the findings in summaries that only repeat what their author said in a thread. */
export function recordDuplicates(turn: Turn, comments: readonly ParsedComment[]): ReadonlySet<ParsedFinding> {
  const all = comments.flatMap((source) => source.parsed.map((found) => ({ source, found })));
  const summaries = all.filter(({ source }) => source.comment.kind !== "inline");
  const duplicates = new Set<ParsedFinding>();
  if (summaries.length === 0) return duplicates;

  // A summary can give a thread its only severity; later summaries then repeat that one.
  const threaded = all.filter(({ found }) => found.thread !== null);
  const byThread = groupBy(threaded, ({ found }) => [found.thread]);
  const withTitle = titleIndex(threaded, ({ found }) => found.title);
  const originals = new Set(threaded.filter(({ source }) => source.comment.kind === "inline"));

  for (const candidate of summaries) {
    const { source, found } = candidate;
    // The duplicate is recorded, so that resolving its thread does not turn it into a new finding.
    const id = seenId.duplicate(source.comment.id, found);
    if (!turn.state.seen.has(id)) {
      const alike = found.thread ? byThread.get(found.thread) : withTitle(found.title);
      if (alike?.some((other) => originals.has(other) && repeats(candidate, other)))
        turn.record("item.seen", { id });
    }
    if (turn.state.seen.has(id)) duplicates.add(found);
    else if (found.thread) originals.add(candidate);
  }
  return duplicates;
}

/** Whether a finding repeats an original with which it shares a thread or a title. */
function repeats({ source, found }: Original, original: Original): boolean {
  const { author } = source.comment;
  if (!isSameAuthor(author.login, original.source.comment.author.login)) return false;
  if (!isAtLeast(original.found.severity, found.severity)) return false;
  // A person who repeats a finding after its thread was resolved means that the fault is back.
  const isOfOneReview = source.reviewId !== null && source.reviewId === original.source.reviewId;
  if (!author.isBot && !isOfOneReview && original.found.thread?.isResolved) return false;
  // A person whose title is longer than the thread's may mean another fault: "… in payments too".
  if (!author.isBot && !isOfOneReview && wordCount(found.title) > wordCount(original.found.title))
    return false;
  return found.thread !== null || found.path === null || found.path === original.found.path;
}

import { seenId } from "../ledger/names.ts";
import { groupBy } from "../model/group-by.ts";
import { isAtLeast } from "../model/severity.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import type { SightedComment, Sighting } from "./parsed-comments.ts";
import { titleIndex, wordCount } from "./titles.ts";

interface Original {
  readonly source: SightedComment;
  readonly sighting: Sighting;
}

/** The findings in summaries that only repeat what their author said in a thread. */
export function findDuplicates(turn: Turn, comments: readonly SightedComment[]): ReadonlySet<Sighting> {
  const all = comments.flatMap((source) => source.sightings.map((sighting) => ({ source, sighting })));
  const summaries = all.filter(({ source }) => source.comment.kind !== "inline");
  const duplicates = new Set<Sighting>();
  if (summaries.length === 0) return duplicates;

  // A summary can give a thread its only severity; later summaries then repeat that one.
  const threaded = all.filter(({ sighting }) => sighting.thread !== null);
  const byThread = groupBy(threaded, ({ sighting }) => [sighting.thread]);
  const withTitle = titleIndex(threaded, ({ sighting }) => sighting.title);
  const originals = new Set(threaded.filter(({ source }) => source.comment.kind === "inline"));

  for (const candidate of summaries) {
    const { source, sighting } = candidate;
    // Remembered, because resolving the thread must not bring its summary to life.
    const id = seenId.duplicate(source.comment.id, sighting);
    if (!turn.state.seen.has(id)) {
      const alike = sighting.thread ? byThread.get(sighting.thread) : withTitle(sighting.title);
      if (alike?.some((other) => originals.has(other) && repeats(candidate, other)))
        turn.record("item.seen", { id });
    }
    if (turn.state.seen.has(id)) duplicates.add(sighting);
    else if (sighting.thread) originals.add(candidate);
  }
  return duplicates;
}

/** For two that share a thread or a title. */
function repeats({ source, sighting }: Original, original: Original): boolean {
  const { author } = source.comment;
  if (!isSameAuthor(author.login, original.source.comment.author.login)) return false;
  if (!isAtLeast(original.sighting.severity, sighting.severity)) return false;
  // A person who says it again after its thread was resolved means that it is back.
  const isOfOneReview = source.reviewId !== null && source.reviewId === original.source.reviewId;
  if (!author.isBot && !isOfOneReview && original.sighting.thread?.isResolved) return false;
  // And one who says more than the thread did may mean another fault: "… in payments too".
  if (!author.isBot && !isOfOneReview && wordCount(sighting.title) > wordCount(original.sighting.title))
    return false;
  return sighting.thread !== null || sighting.path === null || sighting.path === original.sighting.path;
}

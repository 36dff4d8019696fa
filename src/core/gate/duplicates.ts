import { isAtLeast } from "../model/severity.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import type { SightedComment, Sighting } from "./sightings.ts";
import { isSameTitle } from "./titles.ts";

interface Original {
  readonly source: SightedComment;
  readonly sighting: Sighting;
}

/** The findings in summaries that only repeat what their author said in a thread. */
export function findDuplicates(turn: Turn, comments: readonly SightedComment[]): ReadonlySet<Sighting> {
  const all = comments.flatMap((source) => source.sightings.map((sighting) => ({ source, sighting })));
  const originals = all.filter(({ source }) => source.comment.kind === "inline");
  const duplicates = new Set<Sighting>();

  for (const candidate of all.filter(({ source }) => source.comment.kind !== "inline")) {
    const { source, sighting } = candidate;
    // Remembered, because resolving the thread must not bring its summary to life.
    const id = `duplicate ${source.comment.id} ${sighting.severity} ${sighting.title}`;
    if (!turn.state.seen.has(id) && originals.some((original) => repeats(candidate, original))) {
      turn.record("item.seen", { id });
    }
    if (turn.state.seen.has(id)) duplicates.add(sighting);
    // A summary can give a thread its only severity; later summaries then repeat that one.
    else if (sighting.thread) originals.push(candidate);
  }
  return duplicates;
}

function repeats({ source, sighting }: Original, original: Original): boolean {
  const { author } = source.comment;
  if (!isSameAuthor(author.login, original.source.comment.author.login)) return false;
  if (!isAtLeast(original.sighting.severity, sighting.severity)) return false;
  // A person who says it again after its thread was resolved means that it is back.
  const isOfOneReview = source.reviewId !== null && source.reviewId === original.source.reviewId;
  if (!author.isBot && !isOfOneReview && original.sighting.thread?.isResolved) return false;
  if (sighting.thread) return sighting.thread === original.sighting.thread;
  const isElsewhere = sighting.path !== null && sighting.path !== original.sighting.path;
  return !isElsewhere && isSameTitle(sighting.title, original.sighting.title);
}

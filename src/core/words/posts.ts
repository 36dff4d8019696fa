/** Remembers what Slicewise has posted on a key, so that it is known when it comes back in a comment. */
import type { EventData } from "../ledger/events.ts";
import type { State } from "../ledger/state.ts";
import type { NamedWrite, Projection } from "../model/effects.ts";
import { type Comment, commentsIn, type Snapshot } from "../model/snapshot.ts";
import { withOwnWords } from "./own-words.ts";
import { lettersOf, packPrints, printsOf, unpackPrints } from "./prints.ts";

/** A line is known by this many of its first letters, since a mail program may wrap the rest. */
const OPENING_LETTERS = 30;

/** Readings are cached, because a snapshot is decided on again for each fact that was missing. */
const readings = new WeakMap<Comment, Comment>();

/** The snapshot as the rules read it, in which each comment says only what its author said. */
export function withoutEchoes(snapshot: Snapshot, { posts }: State, self: string): Snapshot {
  let times: Map<number, number> | undefined;
  let openings: Map<string, number> | undefined;
  const read = <Kind extends Comment>(comment: Kind): Kind => {
    if (comment.author.login === self) return comment;
    const time = writtenAt(comment);
    // Slicewise repeats others too, so only what it posted first can be echoed.
    const isPosted = (print: number): boolean =>
      ((times ??= timesOfPrints(snapshot, posts, self)).get(print) ?? Infinity) < time;
    const wasSaid = (line: string): boolean =>
      ((openings ??= timesOfOpenings(snapshot, self)).get(openingOf(line)) ?? Infinity) < time;
    const reading = readings.get(comment) ?? withOwnWords(comment, isPosted, wasSaid);
    readings.set(comment, reading);
    return reading as Kind;
  };
  return {
    ...snapshot,
    issues: snapshot.issues.map((issue) => ({ ...issue, comments: issue.comments.map(read) })),
    pulls: snapshot.pulls.map((pull) => ({
      ...pull,
      comments: pull.comments.map(read),
      reviews: pull.reviews.map(read),
      threads: pull.threads.map((thread) => ({ ...thread, comments: thread.comments.map(read) })),
    })),
  };
}

/** A person's edit is not a later comment, but a bot often writes its whole review into an earlier one. */
function writtenAt({ author, createdAt, edit }: Comment): number {
  return author.isBot && edit?.by.isBot ? edit.at : createdAt;
}

function openingOf(line: string): string {
  return lettersOf(line).slice(0, OPENING_LETTERS);
}

/** For each line of a comment that is not ours, when it was first said. */
function timesOfOpenings(snapshot: Snapshot, self: string): Map<string, number> {
  const times = new Map<string, number>();
  for (const { body, createdAt } of commentsIn(snapshot).filter(({ author }) => author.login !== self)) {
    for (const opening of body.split("\n").map(openingOf))
      times.set(opening, Math.min(createdAt, times.get(opening) ?? createdAt));
  }
  return times;
}

/** For each print, the time by GitHub's clock after which a comment may be repeating it. */
function timesOfPrints(snapshot: Snapshot, posts: State["posts"], self: string): Map<number, number> {
  const times = new Map<number, number>();
  const add = (prints: readonly number[], time: number): void => {
    for (const print of prints) times.set(print, Math.min(time, times.get(print) ?? time));
  };
  for (const { prints, after } of posts) add(unpackPrints(prints), after);
  // GitHub may show posts that the ledger lacks, after an upgrade or a restore.
  for (const { author, body, createdAt, edit } of commentsIn(snapshot)) {
    if (author.login === self && (edit?.by.login ?? self) === self)
      add(printsOf(body), edit?.at ?? createdAt);
  }
  return times;
}

/** What the ledger must learn of the text that these effects post, or null if none of it is new. */
export function newPrints(
  effects: { readonly writes: readonly NamedWrite[]; readonly projections: readonly Projection[] },
  snapshot: Snapshot,
  state: State,
  self: string,
): EventData<"posts.noted"> | null {
  const written = effects.writes.flatMap(({ write }) => {
    if (write.kind !== "review") return "body" in write ? [write.body] : [];
    return [write.body, write.bodyWithoutComments, ...write.comments.map(({ body }) => body)];
  });
  const shown = effects.projections.flatMap((projection) => {
    if (projection.kind === "edit-comment") return [projection.body];
    // Most pull requests never need a ledger, and their checks hold no finding and offer no command.
    return projection.kind === "check" && state.seq > 0 ? [projection.check.summary] : [];
  });
  const prints = new Set([...written, ...shown].flatMap(printsOf));
  if (prints.size === 0) return null;
  for (const post of state.posts) for (const print of unpackPrints(post.prints)) prints.delete(print);
  if (prints.size === 0) return null;
  const after = commentsIn(snapshot)
    .filter(({ author }) => author.login !== self)
    .reduce((newest, comment) => Math.max(newest, writtenAt(comment)), 0);
  return { prints: packPrints([...prints]), after };
}

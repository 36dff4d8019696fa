/** Remembers what Slicewise has posted on a key, so that it is known when it comes back in a comment. */
import type { EventData } from "../ledger/events.ts";
import type { State } from "../ledger/state.ts";
import type { NamedWrite, Projection } from "../model/effects.ts";
import { type Comment, commentsIn, type Snapshot } from "../model/snapshot.ts";
import { withOwnWords } from "./own-words.ts";
import { packPrints, printsOf, unpackPrints } from "./prints.ts";

/** Readings are cached, because a snapshot is decided on again for each fact that was missing. */
const readings = new WeakMap<Comment, Comment>();

/** The snapshot as the rules read it, in which each person's comment says only what that person said. */
export function withoutEchoes(snapshot: Snapshot, { posts }: State, self: string): Snapshot {
  let times: Map<number, number> | undefined;
  const read = <Kind extends Comment>(comment: Kind): Kind => {
    if (comment.author.isBot) return comment;
    // Slicewise repeats people too, so only what it posted first can be echoed. An edit is not a later comment.
    const isPosted = (print: number): boolean =>
      ((times ??= timesOfPrints(snapshot, posts, self)).get(print) ?? Infinity) < comment.createdAt;
    const reading = readings.get(comment) ?? withOwnWords(comment, isPosted);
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
    .filter(({ author }) => !author.isBot)
    .reduce((newest, { createdAt }) => Math.max(newest, createdAt), 0);
  return { prints: packPrints([...prints]), after };
}

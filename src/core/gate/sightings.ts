import { parseCommands } from "../commands/parse.ts";
import { firstLine } from "../messages/format.ts";
import type { Severity } from "../model/severity.ts";
import type { Comment, Pull, Thread } from "../model/snapshot.ts";
import { type Reading, readComment } from "./dialects/read-comment.ts";

/** A finding as a comment shows it now, before anything is known of its author or its past. */
export interface Sighting {
  readonly severity: Severity;
  readonly title: string;
  readonly path: string | null;
  /** The thread that it stands in, or that a summary links it to. */
  readonly thread: Thread | null;
}

export interface SightedComment {
  readonly comment: Comment;
  /** The review that it is, or is part of. */
  readonly reviewId: string | null;
  readonly sightings: readonly Sighting[];
}

/** Every comment on a pull request that is not ours, oldest first, with what it raises. */
export function sightComments(pull: Pull, self: string, isOwn: boolean): SightedComment[] {
  const threadOf = new Map(
    pull.threads.flatMap((thread) => thread.comments.map(({ databaseId }) => [databaseId, thread] as const)),
  );
  const isTheirs = ({ author }: Comment): boolean => author.login !== self;

  const inline = pull.threads.flatMap((thread) =>
    thread.comments.filter(isTheirs).map((comment) => ({
      comment,
      reviewId: comment.reviewId,
      sightings: (isOwn && isUnmarkedThread(comment, thread)
        ? [{ severity: "MINOR" as const, title: firstLine(comment.body) }]
        : read(comment).findings
      ).map(({ severity, title }) => ({ severity, title, path: thread.path, thread })),
    })),
  );
  const summaries = [...pull.reviews, ...pull.comments].filter(isTheirs).map((comment) => ({
    comment,
    reviewId: comment.kind === "review" ? comment.id : null,
    sightings: read(comment).findings.map(({ severity, title, path, threadCommentId }) => {
      const thread = threadOf.get(threadCommentId ?? "") ?? null;
      return { severity, title, path: path ?? thread?.path ?? null, thread };
    }),
  }));
  return [...inline, ...summaries].sort((a, b) => a.comment.createdAt - b.comment.createdAt);
}

/** On our own pull requests a person's plain remark is a finding too, so that it gets an answer. */
function isUnmarkedThread(comment: Comment, thread: Thread): boolean {
  if (comment !== thread.comments[0] || comment.author.isBot) return false;
  const { labelled, findings } = read(comment);
  return !labelled && findings.length === 0 && parseCommands(comment.body).length === 0;
}

/** The rules look at one snapshot many times over. */
const readings = new WeakMap<Comment, Reading>();

export function read(comment: Comment): Reading {
  const { author, kind, body } = comment;
  const reading = readings.get(comment) ?? readComment({ author: author.login, kind, body });
  readings.set(comment, reading);
  return reading;
}

import type { Listener } from "../commands/parse/of-comment.ts";
import { parseCommands } from "../commands/parse/parse.ts";
import { readComment, type Reading } from "../dialects/read-comment.ts";
import type { NewFinding } from "../ledger/events.ts";
import { firstLine } from "../messages/format.ts";
import type { Severity } from "../model/severity.ts";
import type { Comment, Original, Pull, Thread } from "../model/snapshot.ts";
import { titleAsDrawn, visibleBody } from "../words/visible-words.ts";
import { isSameAuthor } from "./authors.ts";

const MAX_DETAIL_CHARACTERS = 6000;

/** A finding as a comment shows it now, before anything is known of its author or its past. */
export interface ParsedFinding {
  readonly severity: Severity;
  readonly title: string;
  readonly path: string | null;
  /** The thread that the finding is in, or that a summary links it to. */
  readonly thread: Thread | null;
}

export interface ParsedComment {
  readonly comment: Comment;
  /** The review that the comment is, or is part of. */
  readonly reviewId: string | null;
  readonly parsed: readonly ParsedFinding[];
}

/** Every comment on a pull request that is not ours, oldest first, with its parsed findings. */
export function parseComments(pull: Pull, listener: Listener, isOwn: boolean): ParsedComment[] {
  const linkable = new Map(
    pull.threads.flatMap((thread) =>
      thread.comments.map(({ databaseId, author }) => [databaseId, { thread, author }] as const),
    ),
  );
  const isTheirs = ({ author }: Comment): boolean => author.login !== listener.self;

  const inline = pull.threads.flatMap((thread) =>
    thread.comments.filter(isTheirs).map((comment) => ({
      comment,
      reviewId: comment.reviewId,
      parsed: (isOwn && isUnmarkedThread(comment, thread)
        ? [{ severity: "MINOR" as const, title: firstLine(visibleBody(comment).text) }]
        : read(comment).findings
      ).map(({ severity, title }) => ({ severity, title, path: thread.path, thread })),
    })),
  );
  const summaries = [...pull.reviews, ...pull.comments].filter(isTheirs).map((comment) => ({
    comment,
    reviewId: comment.kind === "review" ? comment.id : null,
    parsed: read(comment).findings.map(({ severity, title, path, threadCommentId }) => {
      const linked = linkable.get(threadCommentId ?? "");
      // A link to someone else's comment is only a reference, so resolving that thread must not clear the
      // finding.
      const thread = linked && isSameAuthor(linked.author.login, comment.author.login) ? linked.thread : null;
      return { severity, title, path: path ?? thread?.path ?? null, thread };
    }),
  }));
  return [...inline, ...summaries].sort((a, b) => a.comment.createdAt - b.comment.createdAt);
}

/** On our own pull requests a person's plain remark is a finding too, so that it gets an answer. */
function isUnmarkedThread(comment: Comment, thread: Thread): boolean {
  if (comment !== thread.comments[0] || comment.author.isBot || comment.original?.isWhole === false)
    return false;
  const { labelled, findings } = read(comment);
  // A mention is no command here. The remark may be an objection, which no model's reading may set aside.
  return !labelled && findings.length === 0 && parseCommands(comment.body, comment).length === 0;
}

/** What the ledger keeps of a finding's comment. */
export function wording(
  comment: Comment,
  title: string,
): Pick<NewFinding, "title" | "visibleTitle" | "detail"> {
  const body = visibleBody(comment).text;
  // A long summary holds many findings, so the part that is kept starts near this one.
  const start = body.length > MAX_DETAIL_CHARACTERS ? Math.max(0, body.indexOf(title.slice(0, 30)) - 200) : 0;
  const visibleTitle = titleAsDrawn(title, comment);
  return {
    title,
    ...(visibleTitle !== title && { visibleTitle }),
    detail: body.slice(start, start + MAX_DETAIL_CHARACTERS),
  };
}

/** Whether a finding is still in its comment, though in a part that is not taken for the author's words. */
export function isInEcho(
  { author, kind, original }: Comment,
  { severity, title }: Pick<ParsedFinding, "severity" | "title">,
): boolean {
  if (!original) return false;
  const reading = readings.get(original) ?? readComment({ author: author.login, kind, body: original.body });
  readings.set(original, reading);
  return reading.findings.some((found) => found.severity === severity && found.title === title);
}

/** Readings are cached, because the rules run many times over one snapshot. */
const readings = new WeakMap<Comment | Original, Reading>();

export function read(comment: Comment): Reading {
  const { author, kind, body } = comment;
  const reading = readings.get(comment) ?? readComment({ author: author.login, kind, body });
  readings.set(comment, reading);
  return reading;
}

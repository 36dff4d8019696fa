import { isFromBeforeUpgrade } from "../commands/parse/of-comment.ts";
import { parseCommands } from "../commands/parse/parse.ts";
import { isListed } from "../dialects/listed.ts";
import type { ReadFinding } from "../dialects/reading.ts";
import type { NewFinding } from "../ledger/events.ts";
import { firstLine } from "../messages/format.ts";
import type { Severity } from "../model/severity.ts";
import type { Comment, Pull, Thread } from "../model/snapshot.ts";
import { titleAsDrawn, visibleBody } from "../words/visible-words.ts";
import { isSameAuthor } from "./authors.ts";
import { read, type Reader } from "./readings.ts";
import { restatedThreads } from "./restated.ts";

const MAX_DETAIL_CHARACTERS = 6000;

/** A finding as a comment shows it now, before anything is known of its author or its past. */
export interface ParsedFinding {
  readonly severity: Severity;
  readonly title: string;
  readonly path: string | null;
  readonly lines?: ReadFinding["lines"] | undefined;
  /** Whether a bot lists it as an earlier finding that is still there. */
  readonly isStillThere?: boolean;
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
export function parseComments(reader: Reader, pull: Pull, isOwn: boolean): ParsedComment[] {
  const linkable = new Map(
    pull.threads.flatMap((thread) =>
      thread.comments.map(({ databaseId, author }) => [databaseId, { thread, author }] as const),
    ),
  );
  const isTheirs = ({ author }: Comment): boolean => author.login !== reader.situation.self;

  const summaries = [...pull.reviews, ...pull.comments].filter(isTheirs).map((comment) => {
    const reading = read(reader, comment);
    // What was written before the upgrade neither repeats nor restates anything, so that no gate changes colour.
    const isOld = isFromBeforeUpgrade({ createdAt: comment.edit?.at ?? comment.createdAt }, reader.situation);
    const restated = restatedThreads(comment, reading, isOld ? [] : pull.threads);
    const repeats = isOld ? [] : reading.repeats;
    const parsed = [...reading.findings, ...repeats].map((found) => {
      const linked = linkable.get(found.threadCommentId ?? "");
      // A link to someone else's comment is only a reference, so resolving that thread must not clear the
      // finding.
      const isOwnLink = linked && isSameAuthor(linked.author.login, comment.author.login);
      const thread = isOwnLink ? linked.thread : (restated.get(found) ?? null);
      return {
        severity: found.severity,
        title: found.title,
        path: found.path ?? thread?.path ?? null,
        lines: found.lines,
        isStillThere: repeats.includes(found),
        thread,
      };
    });
    return { comment, reviewId: comment.kind === "review" ? comment.id : null, parsed };
  });
  const rated = new Set(summaries.flatMap(({ parsed }) => parsed.map(({ thread }) => thread)));
  const inline = pull.threads.flatMap((thread) =>
    thread.comments.filter(isTheirs).map((comment) => {
      const isUnrated =
        opensUnlabelled(reader, comment, thread) && !(comment.author.isBot && rated.has(thread));
      const findings = isUnrated
        ? ofUnlabelled(reader, comment, pull, isOwn)
        : read(reader, comment).findings;
      const parsed = findings.map(({ severity, title }) => ({ severity, title, path: thread.path, thread }));
      return { comment, reviewId: comment.reviewId, parsed };
    }),
  );
  return [...inline, ...summaries].sort((a, b) => a.comment.createdAt - b.comment.createdAt);
}

function opensUnlabelled(reader: Reader, comment: Comment, thread: Thread): boolean {
  if (comment !== thread.comments[0] || comment.original?.isWhole === false) return false;
  const { labelled, saysFixed } = read(reader, comment);
  // A mention is no command here. The remark may be an objection, which no model's reading may set aside.
  return (
    !labelled && !saysFixed && (comment.author.isBot || parseCommands(comment.body, comment).length === 0)
  );
}

/**
 * What a thread with no label counts as. An author's own only explains the change. On our pull requests a
 * person's is a finding even if the config gives it no severity, so that it gets an answer.
 */
function ofUnlabelled(
  reader: Reader,
  comment: Comment,
  pull: Pull,
  isOwn: boolean,
): Pick<ParsedFinding, "severity" | "title">[] {
  const { unlabelled } = read(reader, comment);
  if (isOwn && !comment.author.isBot)
    return [{ severity: unlabelled?.severity ?? "MINOR", title: firstLine(visibleBody(comment).text) }];
  return unlabelled && !isSameAuthor(comment.author.login, pull.author.login) ? [unlabelled] : [];
}

/** For each open thread that a listed bot gave no severity, that bot's login. */
export function unratedThreads(reader: Reader, pull: Pull): string[] {
  const rated = new Set(
    parseComments(reader, pull, false).flatMap(({ parsed }) => parsed.map(({ thread }) => thread)),
  );
  return pull.threads.flatMap((thread) => {
    const [first] = thread.comments;
    if (!first?.author.isBot || thread.isResolved || rated.has(thread)) return [];
    const { login } = first.author;
    const isReviewer = isListed(reader.config, login) && !isSameAuthor(login, pull.author.login);
    return isReviewer && opensUnlabelled(reader, first, thread) ? [login] : [];
  });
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

import { scopeOverlap } from "../change/scope.ts";
import { parseCommands } from "../commands/parse/parse.ts";
import type { Finding } from "../ledger/state.ts";
import { visibleMarkdown } from "../markdown/visible/visible.ts";
import type { HiddenText } from "../messages/hidden-text.ts";
import { type Comment, commentsIn } from "../model/snapshot.ts";
import type { Brief, OpenFinding, Request } from "../prompts/contexts.ts";
import type { Files } from "../style/files.ts";
import { readConventions } from "../style/instruction-files.ts";
import type { Turn } from "../turn/turn.ts";
import { type Description, titleAsDrawn, visibleBody, visibleDescription } from "../words/visible-words.ts";
import { baseHeadOf } from "./base.ts";

/** What agents are told about the request and the repository. Of people's text, that is only what GitHub draws. */

export const MAX_COMMENTS = 50;
const MAX_LESSONS = 15;

export function briefFor(
  turn: Turn,
  request: Omit<Request, "comments">,
  comments: readonly Comment[],
  paths: readonly string[],
): Brief {
  const { title, body } = visibleDescription(request);
  return {
    request: {
      number: request.number,
      title,
      body,
      comments: byWriters(
        turn,
        comments.filter(({ isHidden }) => !isHidden),
      )
        .slice(-MAX_COMMENTS)
        .map((comment) => ({ author: comment.author.login, body: visibleBody(comment).text }))
        .filter((comment) => comment.body.trim() !== "" && !isBareCommand(comment.body)),
    },
    ...readConventions(baseFiles(turn), paths),
    lessons: lessonsFor(turn, paths),
  };
}

function byWriters(turn: Turn, comments: readonly Comment[]): Comment[] {
  const authors = comments.map(({ author }) => author.login);
  const writers = turn.facts.writers(authors, { fresh: false });
  return comments.filter(({ author }) => writers.has(author.login));
}

/** Whether a comment is only a command, such as `/uat accept`, and so says nothing about the work. */
function isBareCommand(body: string): boolean {
  return /^\/\w+(?: +\w+)?$/.test(body.trim()) && parseCommands(body).length > 0;
}

function lessonsFor(turn: Turn, paths: readonly string[]): Brief["lessons"] {
  return turn.facts
    .get("lessons", {})
    .filter((lesson) => lesson.paths.length === 0 || scopeOverlap(lesson.paths, paths) !== null)
    .slice(0, MAX_LESSONS)
    .map(({ text, paths: about }) => ({ text, paths: about }));
}

/** Conventions are read from the base, so that no pull request can rewrite the rules that it is judged by. */
function baseFiles(turn: Turn): Files {
  return {
    tree: turn.facts.get("tree", { commit: baseHeadOf(turn) }),
    read(blobs) {
      const queries = blobs.map((blob) => ({ blob }));
      turn.facts.require("text", queries);
      return queries.map((query) => turn.facts.get("text", query));
    },
  };
}

export function describeFindings(turn: Turn, ids: readonly string[]): OpenFinding[] {
  const comments = new Map(commentsIn(turn.snapshot).map((comment) => [comment.id, comment]));
  return ids
    .flatMap((id) => turn.state.findings.get(id) ?? [])
    .map((finding) => {
      const { id, severity, author, path, line, upheld } = finding;
      const last = finding.answers.at(-1);
      const answer = last ? { outcome: last.outcome, explanation: last.explanation } : null;
      const comment = comments.get(finding.comment?.id ?? "");
      const title = visibleTitle(finding, comment);
      const detail = finding.comment ? visibleDetail(finding, comment) : finding.detail;
      return { id, severity, author, path, line, title, detail, answer, keptOpenBecause: upheld };
    });
}

/** Older ledgers hold a title only as it was typed, and then the detail was too. */
function visibleTitle(finding: Finding, comment: Comment | undefined): string {
  const source = comment ?? { body: finding.comment ? finding.detail : "" };
  return finding.visibleTitle ?? titleAsDrawn(finding.title, source);
}

/** Of a minimised comment agents get only the finding's title, which the checks show. */
function visibleDetail({ detail }: Finding, comment: Comment | undefined): string {
  if (comment?.isHidden) return "";
  // Older ledgers hold a detail as it was typed.
  return comment && visibleBody(comment).text.includes(detail) ? detail : visibleMarkdown(detail).text;
}

export function commentsWithFindings({ snapshot, state }: Turn): Comment[] {
  const ids = new Set([...state.findings.values()].map(({ comment }) => comment?.id));
  return commentsIn(snapshot).filter(({ id }) => ids.has(id));
}

/** Where a description, or writers' comments on it, hold text that agents do not get. */
export function hiddenTextIn(
  turn: Turn,
  described: { readonly text: Description; readonly url: string } | null,
  comments: readonly Comment[],
): HiddenText[] {
  const kindsIn = (comment: Comment): HiddenText["kinds"] =>
    comment.original?.mayBeCut ? [...visibleBody(comment).hidden, "email"] : visibleBody(comment).hidden;
  const withHidden = comments.filter(
    (comment) => !comment.author.isBot && !comment.isHidden && kindsIn(comment).length > 0,
  );
  const inComments = byWriters(turn, withHidden).map(
    (comment): HiddenText => ({ place: "comment", url: comment.url, kinds: kindsIn(comment) }),
  );
  const kinds = described ? visibleDescription(described.text).hidden : [];
  return described && kinds.length > 0
    ? [{ place: "description", url: described.url, kinds }, ...inComments]
    : inComments;
}

import { answersIn } from "../briefing/answers.ts";
import { byWriters, remarkOf, writersComments } from "../briefing/comments.ts";
import { rangesOf, remarksAmong, threadsAmong, writersCommentsIn } from "../briefing/discussion.ts";
import { imagesOf } from "../briefing/images.ts";
import { linkedIssuesOf } from "../briefing/linked-issues.ts";
import { Omissions } from "../briefing/omissions.ts";
import { commentSource, descriptionSource, type Source } from "../briefing/sources.ts";
import { scopeOverlap } from "../change/scope.ts";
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

interface Surroundings {
  /** The issues and pull requests whose discussion bears on the work. By default that is only the request's. */
  readonly places?: readonly number[];
  /** When a writer took the request up, and so could see all that it pointed to by then. */
  readonly seenAt?: number;
  /** The issues that the request points to besides its text. They have the first claim to the room. */
  readonly alsoLinked?: Source;
}

/** Call this only while a ticket is written, since it looks up whatever the texts link to and show. */
export function briefFor(
  turn: Turn,
  request: Omit<Request, "comments">,
  comments: readonly Comment[],
  paths: readonly string[],
  { places = [request.number], seenAt = 0, alsoLinked }: Surroundings = {},
): Brief {
  const { number } = request;
  const omissions = new Omissions();
  const [issues, pulls] = [
    turn.snapshot.issues.filter(isAmong(places)),
    turn.snapshot.pulls.filter(isAmong(places)),
  ];
  const { title, body, hidden } = visibleDescription(request);
  const url = [...issues, ...pulls].find(isAmong([number]))?.url;
  if (url && hidden.length > 0) omissions.add(url, "hidden");

  const all = writersComments(turn, number, comments, omissions);
  if (all.length > MAX_COMMENTS) omissions.add(`older comments on #${number}`, "no-room");
  const onRequest = all.slice(-MAX_COMMENTS);
  const elsewhere = writersCommentsIn(turn, [...issues, ...pulls], comments, omissions);
  const newestFirst = [...onRequest.map((comment) => ({ on: number, comment })), ...elsewhere].sort(
    (a, b) => b.comment.createdAt - a.comment.createdAt,
  );
  const sources = [
    descriptionSource(number, body),
    ...newestFirst.map(({ on, comment }) => commentSource(on, comment)),
  ];
  const linked = linkedIssuesOf(turn, alsoLinked ? [alsoLinked, ...sources] : sources, seenAt, omissions);
  const texts = {
    request: {
      number,
      title,
      body,
      comments: onRequest.map((comment) => remarkOf(comment, omissions, Infinity)),
    },
    discussion: remarksAmong(turn, elsewhere, omissions),
    threads: threadsAmong(turn, pulls, elsewhere, omissions),
    answers: answersIn(turn, places, omissions),
    linkedIssues: linked.issues,
    images: imagesOf(turn, [sources, linked.sources], omissions),
  };
  return {
    ...texts,
    notPassedOn: omissions.all,
    ...readConventions(baseFiles(turn), paths),
    lessons: lessonsFor(turn, texts.request, paths),
  };
}

function isAmong(numbers: readonly number[]): (place: { readonly number: number }) => boolean {
  return ({ number }) => numbers.includes(number);
}

/** An agent that has yet to find its paths may need any lesson, and most likely those about a file that is named. */
function lessonsFor(
  turn: Turn,
  { title, body, comments }: Request,
  paths: readonly string[],
): Brief["lessons"] {
  const words = [title, body, ...comments.map((comment) => comment.body)].join("\n");
  const isNamed = (path: string): boolean => words.includes(/[^/]+\/?$/.exec(path)?.[0] ?? path);
  const lessons = turn.facts.get("lessons", {});
  const bearing = lessons.filter(
    ({ paths: about }) =>
      about.length === 0 || (paths.length === 0 ? about.some(isNamed) : scopeOverlap(about, paths) !== null),
  );
  return [...new Set([...bearing, ...(paths.length === 0 ? lessons : [])])]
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

/** The findings that a ticket's agents must answer or judge, each with the lines of its thread. */
export function findingsInFull(turn: Turn, ids: readonly string[]): OpenFinding[] {
  // Our own reviewers name one line, and never suggest.
  const threadOf = (id: string): string | null | undefined => {
    const finding = turn.state.findings.get(id);
    return finding?.comment && finding.threadId;
  };
  const wanted = new Set(ids.map(threadOf));
  const ranges = rangesOf(
    turn,
    turn.snapshot.pulls.flatMap(({ threads }) => threads.filter(({ id }) => wanted.has(id))),
  );
  return describeFindings(turn, ids).map((finding) => ({
    ...finding,
    range: ranges.get(threadOf(finding.id) ?? "") ?? null,
  }));
}

export function describeFindings(turn: Turn, ids: readonly string[]): Omit<OpenFinding, "range">[] {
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

/** What writers have said on pull requests and sub-issues: conversations, reviews and whole threads. */
import { writeName } from "../ledger/names.ts";
import { type Finding, receiptOf } from "../ledger/state.ts";
import type { ThreadRange } from "../model/facts.ts";
import { groupBy } from "../model/group-by.ts";
import type { Comment, Issue, Pull, Thread } from "../model/snapshot.ts";
import type { Brief, FindingStatus, ReviewThread } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import { visibleBody } from "../words/visible-words.ts";
import { newestThatFit, remarkOf, saysSomething, sizeOf, writersComments } from "./comments.ts";
import type { Omissions } from "./omissions.ts";

const ROOM_FOR_REMARKS = 20_000;
const ROOM_FOR_THREADS = 40_000;
const ROOM_FOR_REPLIES = 12_000;
const MAX_THREADS = 40;
/** GitHub looks up at most this many nodes in one query. */
const MAX_RANGES = 100;

/** These reach agents as part of the request, for as long as they stand. */
const CHANGES_THE_REQUEST = /^\s*\/(?:uat +defer|(?:uat|sw) +fix)\b/i;

/** A writer's comment, and the issue or pull request that it is on. */
export interface Placed {
  readonly on: number;
  readonly comment: Comment;
}

/** Writers' comments in these places, oldest first, apart from those that are `given` with the request. */
export function writersCommentsIn(
  turn: Turn,
  places: readonly (Issue | Pull)[],
  given: readonly Comment[],
  omissions: Omissions,
): Placed[] {
  const known = new Set([...given.map(({ id }) => id), ...botsFindings(turn)]);
  return places
    .flatMap((place) => {
      const inReviews =
        "threads" in place ? [place.reviews, ...place.threads.map((each) => each.comments)] : [];
      const others = [place.comments, ...inReviews].flat().filter(({ id }) => !known.has(id));
      return writersComments(turn, place.number, others, omissions).map((comment) => ({
        on: place.number,
        comment,
      }));
    })
    .sort((a, b) => a.comment.createdAt - b.comment.createdAt);
}

/** Whether a comment says nothing but a change to the request. A mention that was taken as a `/uat fix` is one. */
function isInTheRequest({ state }: Turn, comment: Comment): boolean {
  const { text } = visibleBody(comment);
  const isAllOf = (asked: string): boolean => /^(?:@\S+|\/sw ask)$/.test(text.replace(asked, "").trim());
  return CHANGES_THE_REQUEST.test(text) || state.requestedFixes.some((fix) => isAllOf(fix.text));
}

export function remarksAmong(turn: Turn, said: readonly Placed[], omissions: Omissions): Brief["discussion"] {
  const findings = groupBy([...turn.state.findings.values()], ({ comment }) => (comment ? [comment.id] : []));
  const remarks = said.filter(({ comment }) => comment.kind !== "inline" && !isInTheRequest(turn, comment));
  const kept = new Set(
    newestThatFit(
      remarks.map(({ comment }) => comment),
      ROOM_FOR_REMARKS,
    ),
  );
  if (kept.size < remarks.length) omissions.add("older comments and reviews", "no-room");
  return remarks
    .filter(({ comment }) => kept.has(comment))
    .map(({ on, comment }) => ({
      on,
      kind: comment.kind === "review" ? "review" : "comment",
      ...remarkOf(comment, omissions),
      findings: (findings.get(comment.id) ?? []).map(statusOf),
    }));
}

/** The threads in which a writer has spoken. If they do not all fit, open findings and then the newest come first. */
export function threadsAmong(
  turn: Turn,
  pulls: readonly Pull[],
  said: readonly Placed[],
  omissions: Omissions,
): ReviewThread[] {
  const findings = groupBy([...turn.state.findings.values()], ({ threadId }) =>
    threadId === null ? [] : [threadId],
  );
  const writers = new Set(said.map(({ comment }) => comment.id));
  // A listed bot may raise findings and nothing else, and a stranger can put words in its replies.
  const withFindings = new Set(botsFindings(turn));
  const isPassedOn = (comment: Comment): boolean =>
    saysSomething(comment) &&
    (writers.has(comment.id) || withFindings.has(comment.id) || comment.author.login === turn.situation.self);
  const urgency = ({ id, isResolved }: Thread): number =>
    findings.get(id)?.some(({ cleared }) => cleared === null) ? 2 : Number(!isResolved);

  const threads = pulls
    .flatMap((pull) => pull.threads.map((thread) => ({ on: pull.number, thread })))
    .filter(({ thread }) => thread.comments.some(({ id }) => writers.has(id)));
  const kept = new Map<Thread, ReviewThread["comments"]>();
  let room = ROOM_FOR_THREADS;
  for (const { thread } of threads.toReversed().sort((a, b) => urgency(b.thread) - urgency(a.thread))) {
    const all = thread.comments.filter(isPassedOn);
    const comments = [...all.slice(0, 1), ...newestThatFit(all.slice(1), ROOM_FOR_REPLIES)];
    if (kept.size === MAX_THREADS || sizeOf(comments) > room) {
      omissions.add("some review threads", "no-room");
      continue;
    }
    if (comments.length < all.length) omissions.add("older replies in threads", "no-room");
    room -= sizeOf(comments);
    kept.set(
      thread,
      comments.map((comment) => remarkOf(comment, omissions)),
    );
  }

  const ranges = rangesOf(turn, [...kept.keys()]);
  return threads.flatMap(({ on, thread }) => {
    const { id, path } = thread;
    const url = thread.comments[0]?.url ?? "";
    const comments = kept.get(thread);
    if (!comments) return [];
    const [range, isResolved] = [ranges.get(id) ?? null, isSettled(turn, thread)];
    return [{ on, url, path, range, isResolved, findings: (findings.get(id) ?? []).map(statusOf), comments }];
  });
}

/** A pull request's author can resolve any thread on it, so only a writer's or Slicewise's doing so counts. */
function isSettled({ facts, state }: Turn, { id, isResolved, resolvedBy }: Thread): boolean {
  if (!isResolved) return false;
  if (receiptOf(state, writeName.resolveThread(id))) return true;
  return resolvedBy !== null && facts.isWriter(resolvedBy, { fresh: false });
}

/** The lines that each of these threads is about, by its id. One about a whole file has none. */
export function rangesOf({ facts }: Turn, threads: readonly Thread[]): ReadonlyMap<string, ThreadRange> {
  const ids = threads.slice(0, MAX_RANGES).map(({ id }) => id);
  return ids.length === 0 ? new Map() : facts.get("ranges", { threads: ids.sort() });
}

/** The ids of the bots' comments that hold a finding, and so reach agents though no writer wrote them. */
function botsFindings({ state }: Turn): string[] {
  return [...state.findings.values()].flatMap(({ source, comment }) =>
    source === "bot" && comment ? [comment.id] : [],
  );
}

function statusOf({ id, cleared }: Finding): FindingStatus {
  return { id, status: cleared?.how ?? "open" };
}

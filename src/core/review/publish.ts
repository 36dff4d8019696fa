import { omittedFrom } from "../briefing/notice.ts";
import { findingsOn, isOpen } from "../findings/findings.ts";
import type { Omission } from "../ledger/events.ts";
import { findingIn, withFinding } from "../ledger/marks.ts";
import { isCauseOfKind, writeName } from "../ledger/names.ts";
import { type Finding, receiptOf, type Round } from "../ledger/state.ts";
import * as say from "../messages/review.ts";
import type { HiddenText } from "../messages/hidden-text.ts";
import type { Pull, Thread } from "../model/snapshot.ts";
import { hiddenTextIn } from "../runs/brief.ts";
import type { Turn } from "../turn/turn.ts";
import { roundsOn } from "./rounds.ts";

/**
 * Posts each round as a review and the fixer's answers in their threads, and resolves the threads of
 * confirmed fixes. Returns true once all of that is done.
 */
export function publishReviews(turn: Turn, pull: Pull): boolean {
  const rounds = roundsOn(turn.state, pull.number);
  const findings = findingsOn(turn.state, [pull.number]);
  const said = rounds.map((round, index) =>
    publishRound(turn, pull, round, rounds.slice(0, index), findings),
  );
  linkThreads(turn, pull);

  const threads = new Map(pull.threads.map((thread) => [thread.id, thread]));
  const inUse = new Set(findings.filter(isOpen).map(({ threadId }) => threadId));
  for (const finding of findings) {
    const thread = threads.get(finding.threadId ?? "");
    said.push(...finding.answers.map((_, index) => publishAnswer(turn, finding, thread, index)));
    if (thread && isConfirmed(finding) && !inUse.has(thread.id)) said.push(resolve(turn, thread));
  }
  return said.every(Boolean);
}

function publishRound(
  turn: Turn,
  pull: Pull,
  round: Round,
  earlier: readonly Round[],
  findings: readonly Finding[],
): boolean {
  const lookUp = (ids: readonly string[]): Finding[] =>
    ids.flatMap((id) => turn.state.findings.get(id) ?? []);
  const blockers = (): Finding[] =>
    findings.filter(
      (finding) => isCauseOfKind(finding.cause, "review") && isOpen(finding) && finding.seq < round.seq,
    );
  const report = (inThreads: readonly string[]): string =>
    say.roundReport(
      {
        round,
        number: earlier.filter(({ kind }) => kind === round.kind).length + 1,
        raised: lookUp(round.raised),
        judged: lookUp(round.judged),
        standing: lookUp(earlier.flatMap(({ raised }) => raised)).filter(
          (finding) => isOpen(finding) && !round.judged.includes(finding.id),
        ),
        blockers: blockers(),
        works: turn.state.works.filter(({ seq }) => round.works?.includes(seq)),
        hiddenText: newlyHidden(turn, pull, earlier.at(-1)),
        omitted: newlyOmitted(turn, round, earlier.at(-1)),
      },
      inThreads,
    );

  const asReview = writeName.round(round.seq);
  const isTried = turn.tryWrite(asReview, () => ({
    kind: "review",
    pull: pull.number,
    commit: round.head,
    body: report(round.anchored),
    bodyWithoutComments: report([]),
    comments: lookUp(round.anchored).map((finding) => ({
      path: finding.path ?? "",
      line: finding.line ?? 1,
      body: withFinding(say.inlineFinding(finding), finding.id),
    })),
  }));
  if (!isTried) return false;

  // GitHub refuses a review of a commit that a force-push has dropped, so the findings then go in a comment.
  const name = receiptOf(turn.state, asReview) ? asReview : writeName.roundAsComment(round.seq);
  const isTold = turn.tryWrite(name, () => ({ kind: "comment", issue: pull.number, body: report([]) }));
  const url = receiptOf(turn.state, name)?.url;
  for (const { id, url: known } of [...lookUp(round.raised), ...blockers()]) {
    if (url !== undefined && known === null) turn.record("finding.linked", { id, url });
  }
  return isTold;
}

/** The hidden text that no earlier round has told of. A task tells of its own in the status comment. */
function newlyHidden(turn: Turn, pull: Pull, previous: Round | undefined): HiddenText[] {
  if (turn.state.task) return [];
  const comments = pull.comments.filter(({ createdAt }) => createdAt > (previous?.at ?? 0));
  return hiddenTextIn(turn, previous ? null : { text: pull, url: pull.url }, comments);
}

/** What this round's reviewers were not given, unless an earlier round has told of it. */
function newlyOmitted({ state }: Turn, round: Round, previous: Round | undefined): Omission[] {
  if (state.task) return [];
  const upTo = (end: number): Omission[] => omittedFrom(state.tickets.filter(({ seq }) => seq < end));
  const told = upTo(previous?.seq ?? 0);
  return upTo(round.seq).filter(({ what, why }) => !told.some((old) => old.what === what && old.why === why));
}

/** Ties our reviewers' findings to the threads that were posted for them. */
function linkThreads(turn: Turn, pull: Pull): void {
  for (const { id: threadId, comments } of pull.threads) {
    const [first] = comments;
    if (first?.author.login !== turn.situation.self || first.edit !== null) continue;
    const finding = turn.state.findings.get(findingIn(first.body) ?? "");
    if (finding?.source === "reviewer" && finding.threadId === null) {
      turn.record("finding.threaded", { id: finding.id, threadId, url: first.url });
    }
  }
}

function publishAnswer(turn: Turn, finding: Finding, thread: Thread | undefined, index: number): boolean {
  return turn.tryWrite(writeName.answer(finding.id, index), () => {
    const inReplyTo = thread?.comments[0]?.databaseId;
    const isRequest = turn.state.requestedFixes.some(({ findingId }) => findingId === finding.id);
    const body = say.answer(finding, index, { isInThread: inReplyTo !== undefined, isRequest });
    return inReplyTo === undefined
      ? { kind: "comment", issue: finding.pull, body }
      : { kind: "reply", pull: finding.pull, inReplyTo, body };
  });
}

function isConfirmed({ cleared }: Finding): boolean {
  return cleared?.how === "fixed" || cleared?.how === "dispute-accepted";
}

/** Resolves a thread only once, so that a person who reopens it is not overruled. */
function resolve(turn: Turn, { id, isResolved }: Thread): boolean {
  return (
    isResolved || turn.tryWrite(writeName.resolveThread(id), () => ({ kind: "resolve-thread", threadId: id }))
  );
}

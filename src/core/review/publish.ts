import { findingsOn } from "../gate/findings.ts";
import * as say from "../messages/review.ts";
import { markerComment } from "../model/effects.ts";
import type { Pull, Thread } from "../model/snapshot.ts";
import { type Finding, type Round, receiptOf } from "../model/state.ts";
import type { Turn } from "../turn/turn.ts";
import { roundsOn } from "./rounds.ts";

/**
 * Tells a pull request what the ledger knows: each round as a review, the fixer's answers in their threads,
 * and the threads of confirmed fixes resolved. True once all of that has been said.
 */
export function publishReviews(turn: Turn, pull: Pull): boolean {
  const rounds = roundsOn(turn.state, pull.number);
  const said = rounds.map((round, index) => publishRound(turn, pull, round, rounds.slice(0, index)));
  for (const finding of findingsOn(turn.state, [pull.number])) {
    const thread = pull.threads.find(({ id }) => id === finding.threadId);
    said.push(...finding.answers.map((_, index) => publishAnswer(turn, finding, thread, index)));
    if (thread && isConfirmed(finding)) said.push(resolve(turn, pull, thread));
  }
  return said.every(Boolean);
}

function publishRound(turn: Turn, pull: Pull, round: Round, earlier: readonly Round[]): boolean {
  const name = `round/${round.seq}`;
  const lookUp = (ids: readonly string[]): Finding[] =>
    ids.flatMap((id) => turn.state.findings.get(id) ?? []);
  const anchored = lookUp(round.anchored);

  const isPosted = turn.tryWrite(name, () => {
    const report = {
      round,
      number: earlier.filter(({ kind }) => kind === round.kind).length + 1,
      raised: lookUp(round.raised),
      judged: lookUp(round.judged),
      obstacles: findingsOn(turn.state, [pull.number]).filter(
        ({ cause, cleared }) => cause?.startsWith("review:") && !cleared,
      ),
    };
    return {
      kind: "review",
      pull: pull.number,
      commit: round.head,
      body: say.roundReport(report, round.anchored),
      bodyWithoutComments: say.roundReport(report, []),
      comments: anchored.map((finding) => ({
        path: finding.path ?? "",
        line: finding.line ?? 1,
        body: `${say.inlineFinding(finding)}\n\n${findingMarker(finding)}`,
      })),
    };
  });

  if (receiptOf(turn.state, name)) {
    for (const finding of anchored.filter(({ threadId }) => threadId === null))
      linkThread(turn, pull, finding);
  }
  return isPosted;
}

function linkThread(turn: Turn, pull: Pull, finding: Finding): void {
  for (const { id: threadId, comments } of pull.threads) {
    const [first] = comments;
    const isOurs = first?.author.login === turn.situation.self && first.edit === null;
    if (isOurs && first.body.includes(findingMarker(finding))) {
      turn.record("finding.threaded", { id: finding.id, threadId, url: first.url });
      return;
    }
  }
}

function findingMarker({ id }: Finding): string {
  return markerComment(`finding-${id}`);
}

function publishAnswer(turn: Turn, finding: Finding, thread: Thread | undefined, index: number): boolean {
  return turn.tryWrite(`answer/${finding.id}/${index}`, () => {
    const inReplyTo = thread?.comments[0]?.databaseId;
    const body = say.answer(finding, index, { isInThread: inReplyTo !== undefined });
    return inReplyTo === undefined
      ? { kind: "comment", issue: finding.pull, body }
      : { kind: "reply", pull: finding.pull, inReplyTo, body };
  });
}

function isConfirmed({ cleared }: Finding): boolean {
  return cleared?.how === "fixed" || cleared?.how === "dispute-accepted";
}

/** Only once, so that a person who reopens it is not overruled; and not over someone else's open finding. */
function resolve(turn: Turn, pull: Pull, thread: Thread): boolean {
  const isInUse = findingsOn(turn.state, [pull.number]).some(
    ({ threadId, cleared }) => threadId === thread.id && !cleared,
  );
  if (thread.isResolved || isInUse) return true;
  return turn.tryWrite(`resolve/${thread.id}`, () => ({ kind: "resolve-thread", threadId: thread.id }));
}

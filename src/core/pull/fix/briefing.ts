/** What a fix's agents are told. */
import { rangesOf } from "../../briefing/discussion.ts";
import type { Point } from "../../ledger/events.ts";
import type { PullFix } from "../../ledger/state.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Brief, OpenFinding, PullFixFacts } from "../../prompts/contexts.ts";
import { briefFor, findingsInFull } from "../../runs/brief.ts";
import { changedFiles } from "../../talk/conversation.ts";
import type { Turn } from "../../turn/turn.ts";
import { resultOf } from "./drafts.ts";

export function fixBrief(turn: Turn, pull: Pull, fix: PullFix): Brief {
  return briefFor(turn, { number: pull.number, ...fix.description }, pull.comments, fix.scope);
}

/** `inHand` are the points that the agent must answer or judge. It gets the others as background. */
export function fixFacts(turn: Turn, pull: Pull, fix: PullFix, inHand: readonly Point[]): PullFixFacts {
  const others = fix.points.filter((point) => !inHand.includes(point));
  return {
    asker: fix.by,
    text: fix.text,
    files: changedFiles(turn, pull, fix.head, undefined),
    otherFindings: describePoints(turn, pull, fix, others),
  };
}

export function describePoints(
  turn: Turn,
  pull: Pull,
  fix: PullFix,
  points: readonly Point[],
): OpenFinding[] {
  const isFinding = ({ kind }: Point): boolean => kind === "finding";
  const findings = findingsInFull(
    turn,
    points.filter(isFinding).map(({ id }) => id),
  );
  const ranges = rangesOf(
    turn,
    pull.threads.filter(({ id }) => points.some((point) => point.threadId === id && !isFinding(point))),
  );
  return points.map((point) => {
    const { id, severity, author, path, line, title, detail, threadId } = point;
    const { answer, keptOpenBecause } = resultOf(fix, point);
    const range = ranges.get(threadId ?? "") ?? null;
    return {
      ...(findings.find((finding) => finding.id === id) ?? {
        id,
        severity,
        author,
        path,
        line,
        range,
        title,
        detail,
      }),
      answer: answer && { outcome: answer.outcome, explanation: answer.explanation },
      keptOpenBecause,
    };
  });
}

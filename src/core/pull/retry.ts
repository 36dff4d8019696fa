import { type CommandResult, OBEYED } from "../commands/obey/handle.ts";
import { findingsOn, isOpen } from "../findings/findings.ts";
import { isCauseOfKind } from "../ledger/names.ts";
import { blocks } from "../messages/format.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSheetOnItsWay, isSheetStuck, requestSheet } from "./acceptance/request.ts";
import { retryFix } from "./fix/commands.ts";
import { isProofStuck, requestProof } from "./proof/commands.ts";

/**
 * Obeys `/sw retry` for the fix, the sheet and the proof that could not be had. Returns null if it means none of them.
 * A fix adds a commit, so one that has ended is taken up only if no later work could be meant.
 */
export function retryOnPull(turn: Turn, pull: Pull, comment: Comment, text: string): CommandResult | null {
  const { state } = turn;
  const isPullOpen = pull.state === "open";
  const isWriting = isPullOpen && isSheetOnItsWay(turn, pull);
  const lacksSheet = isPullOpen && isSheetStuck(turn, pull);
  const lacksProof = isPullOpen && isProofStuck(turn, pull);
  const others = [
    isWriting || lacksSheet ? state.sheetRequests.get(pull.number) : undefined,
    lacksProof ? state.proofs.get(pull.number) : undefined,
    state.reviewRequests.findLast(({ by }) => by !== turn.situation.self),
    findingsOn(state, [pull.number]).findLast(
      (finding) => isOpen(finding) && isCauseOfKind(finding.cause, "failed-review"),
    ),
  ];

  const results = [
    retryFix(turn, pull, comment, text, Math.max(...others.map((other) => other?.seq ?? 0))),
    isWriting ? OBEYED : null,
    lacksSheet ? requestSheet(turn, pull, comment) : null,
    lacksProof ? requestProof(turn, pull, comment) : null,
  ].filter((result) => result !== null);
  if (results.length === 0) return null;
  const isObeyed = results.some((result) => result.isObeyed);
  if (isObeyed) turn.record("retry.requested", { by: comment.author.login, text });
  const reply = blocks(...results.map((result) => result.reply));
  return { isObeyed, ...(reply && { reply }) };
}

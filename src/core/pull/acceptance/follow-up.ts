import { writeName } from "../../ledger/names.ts";
import { followUp } from "../../messages/landing.ts";
import * as say from "../../messages/pull-sheet.ts";
import type { Pull } from "../../model/snapshot.ts";
import { deferredItems, fileDeferredItems, isInLostRecords } from "../../offer/deferrals.ts";
import { ownerOf } from "../../runs/house-style.ts";
import type { Turn } from "../../turn/turn.ts";

/** Opens one issue for what `/uat defer` left, once a person has merged their pull request. */
export function openFollowUp(turn: Turn, { number, title, state: pullState }: Pull): void {
  const { state } = turn;
  if (pullState !== "merged" || state.deferrals.length === 0 || isInLostRecords(turn)) return;
  const isAnswered = turn.tryWrite(writeName.followUp, () => ({
    kind: "issue",
    ...followUp(number, title, ownerOf(turn), deferredItems(state)),
    parent: null,
  }));
  if (!isAnswered) return;
  // A follow-up that was announced before it could have sub-issues stays as it is.
  if (!state.writes.has(writeName.followUpTold) && !fileDeferredItems(turn, number)) return;
  const { receipt, refusal } = state.writes.get(writeName.followUp) ?? {};
  const body = receipt?.number
    ? say.followUpOpened(receipt.number)
    : say.noFollowUp(refusal?.message ?? "", state.deferrals);
  turn.tryWrite(writeName.followUpTold, () => ({ kind: "comment", issue: number, body }));
}

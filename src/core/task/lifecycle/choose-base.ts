import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import { workIn } from "../../ledger/names.ts";
import * as say from "../../messages/base.ts";
import { isOwnBranch } from "../../model/branches.ts";
import { baseBranchOf, headOfBranch } from "../../runs/base.ts";
import type { Turn } from "../../turn/turn.ts";
import { requestReplan, withdrawPlanOffer } from "../plan/replan.ts";

/** Which branch a task lands on: a writer's choice, or else the config's, or else the default branch. */

/** Obeys `/sw base`. The command may come before the label, so that no run is spent on the wrong branch. */
export function chooseBase(turn: Turn, branch: string, by: string): CommandResult {
  const { state } = turn;
  if (isOwnBranch(branch)) return declined(say.ownBranch(branch));
  const isBuilding = state.works.length > 0 || state.tickets.some(({ job }) => workIn(job));
  if (isBuilding) return declined(say.tooLate(baseBranchOf(turn)));
  if (headOfBranch(turn, branch) === null) return declined(say.noSuchBranch(branch));

  const isPlannedAgain = state.task !== null && branch !== baseBranchOf(turn);
  setBase(turn, branch, by);
  return { isObeyed: true, reply: say.chosen(branch, { isLabelled: state.task !== null, isPlannedAgain }) };
}

/** Follows the config's `base` until a plan is adopted, so that a later change cannot move work in flight. */
export function followConfiguredBase(turn: Turn): void {
  const { state, config } = turn;
  if (state.adopted || state.base?.by) return;
  const branch = config.base ?? null;
  if (branch !== (state.base?.branch ?? null)) setBase(turn, branch, null);
}

function setBase(turn: Turn, branch: string | null, by: string | null): void {
  const { state, snapshot } = turn;
  const name = branch ?? snapshot.repository.defaultBranch;
  const isMove = name !== baseBranchOf(turn);
  turn.record("base.chosen", { branch, by, isMove });
  if (!isMove) return;
  // Any plan so far was made from the old branch's code, and nobody accepted it for the new one.
  if (state.adopted) requestReplan(turn, say.moved(name));
  else withdrawPlanOffer(turn, say.moved(name));
}

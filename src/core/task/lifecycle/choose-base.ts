import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import { workIn, writeFamily } from "../../ledger/names.ts";
import { presentName, receiptsUnder } from "../../ledger/state.ts";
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
  followRenamedBase(turn);
  const from = baseBranchOf(turn);
  const isBuilding =
    state.works.length > 0 ||
    state.tickets.some(({ job }) => workIn(job)) ||
    receiptsUnder(state, writeFamily.cuts).length > 0;
  if (isBuilding && headOfBranch(turn, from) !== null) return declined(say.tooLate(from));
  if (headOfBranch(turn, branch) === null) return declined(say.noSuchBranch(branch));

  const isPlannedAgain = state.task !== null && !isBuilding && branch !== from;
  // A base that has gone from under a build can be given its new name, where GitHub did not tell it.
  if (isBuilding) turn.record("base.renamed", { from, to: branch });
  else setBase(turn, branch, by);
  return { isObeyed: true, reply: say.chosen(branch, { isLabelled: state.task !== null, isPlannedAgain }) };
}

/** Follows the config's `base` until a plan is adopted, so that a later change cannot move work in flight. */
export function followConfiguredBase(turn: Turn): void {
  const { state, config } = turn;
  if (state.adopted || state.base?.by) return;
  const branch = config.base === undefined ? null : presentName(state, config.base);
  if (branch !== (state.base?.branch ?? null)) setBase(turn, branch, null);
}

/** Follows a base that is gone to its new name. The code is the same, so plans and acceptances hold. */
export function followRenamedBase(turn: Turn): void {
  const from = baseBranchOf(turn);
  if (headOfBranch(turn, from) !== null) return;
  const to = newNameOf(turn, from);
  if (to !== null && !isOwnBranch(to) && headOfBranch(turn, to) !== null)
    turn.record("base.renamed", { from, to });
}

function newNameOf({ state, snapshot, facts }: Turn, branch: string): string | null {
  const { defaultBranch } = snapshot.repository;
  const name = facts.get("newName", { branch });
  if (!state.base?.branch) return name ?? defaultBranch;
  // GitHub sends `master` to the default branch even if it was deleted, but that closes its pull requests.
  const isInDoubt = branch === "master" && name === defaultBranch;
  const hasFollowed = snapshot.pulls.some((pull) => pull.state === "open" && pull.baseBranch === name);
  return isInDoubt && !hasFollowed ? null : name;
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

import { baseIsMissing } from "../../messages/base.ts";
import * as say from "../../messages/troubles.ts";
import { baseBranchOf, headOfBranch } from "../../runs/base.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";

/** A reason why no run could succeed, if there is one. The task then pauses, so that none is paid for. */
export function reasonToPause(turn: Turn): Progress | null {
  const { configProblems, snapshot } = turn.situation;
  const { configBlob } = snapshot.repository;
  if (configProblems.length > 0) return say.invalidConfig(configBlob, configProblems);
  if (turn.config.verify.length === 0) return say.noVerifyCommand(configBlob);
  if (!hasWorkflow(turn)) return say.NO_WORKFLOW;

  const base = baseBranchOf(turn);
  const commit = headOfBranch(turn, base);
  if (commit === null) return baseIsMissing(base);
  return turn.facts.get("tree", { commit }).isTruncated ? say.tooManyFiles(base) : null;
}

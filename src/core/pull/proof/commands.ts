import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import { requireCheck } from "../../gate/asked-checks.ts";
import * as say from "../../messages/proof.ts";
import { headIsNewer } from "../../messages/replies.ts";
import { isProven } from "../../model/proof.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import type { Turn } from "../../turn/turn.ts";
import { isHeadOlder } from "../head.ts";
import { findingOfProof, followsPushes, needsProof, startProof } from "./check.ts";
import { provingOf } from "./standing.ts";

/** Obeys `/sw proof`. Where the repository is not set up for one, the gate is left as it is. */
export function requestProof(turn: Turn, pull: Pull, comment: Comment): CommandResult {
  const { need, standing } = provingOf(turn, pull);
  if (need.kind === "no-command") return declined(say.cannotProve("no-command"));
  if (need.kind === "run" && !hasWorkflow(turn)) return declined(say.cannotProve("no-workflow"));
  if (need.kind === "run" && pull.isFork && !isHeadOlder(turn, pull, comment))
    return declined(headIsNewer(pull.head, "/sw proof"));

  requireCheck(turn, pull.number, "proof");
  if (standing === "running" || isProven(standing))
    return { isObeyed: true, reply: say.alreadyAsked(pull.head, standing === "running") };
  const isSealed = startProof(turn, pull, comment.author.login);
  const reply =
    need.kind === "run"
      ? say.started(pull.head, followsPushes(turn, pull), isSealed)
      : say.decidedAtOnce(need.kind);
  return { isObeyed: true, reply };
}

/** Cancels a proof for `/sw stop`, and returns whether one was running. A stopped proof is no pass. */
export function stopProof(turn: Turn, pull: Pull, by: string): boolean {
  if (!needsProof(turn, pull) || provingOf(turn, pull).standing !== "running") return false;
  turn.record("proof.abandoned", { pull: pull.number, ...say.stoppedBy(by) });
  return true;
}

/** Whether the proof could not be run, and still holds the merge. */
export function isProofStuck(turn: Turn, pull: Pull): boolean {
  if (!needsProof(turn, pull) || findingOfProof(turn, pull)?.cleared) return false;
  return provingOf(turn, pull).standing === "abandoned";
}

import type { ProofAttempt } from "../../ledger/state.ts";
import { isProven, type ProofStanding } from "../../model/proof.ts";
import type { Pull } from "../../model/snapshot.ts";
import { digest } from "../../review/diff.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import type { Turn } from "../../turn/turn.ts";
import { basisOf } from "../../verify/commands-job.ts";
import { type Need, needOf } from "./need.ts";
import { resultOf } from "./result.ts";

export interface Proving {
  readonly need: Need;
  /** The attempt that counts for the pull request as it is. */
  readonly attempt: ProofAttempt | undefined;
  readonly standing: ProofStanding;
}

/** A proof belongs to its two commits and its settings. A base branch that moves on changes none of them. */
export function subjectOf(turn: Turn, { baseHead, head }: Pull): string {
  return digest([head, turn.facts.diff(baseHead, head).mergeBase, basisOf(turn), turn.config.proof.test]);
}

export function provingOf(turn: Turn, pull: Pull): Proving {
  const need = needOf(turn.facts.diff(pull.baseHead, pull.head), turn.config);
  const last = turn.state.proofs.get(pull.number);
  const attempt = last?.subject === subjectOf(turn, pull) ? last : undefined;
  const standing = standingOf(turn, pull, need, attempt);
  // A push ends an unfinished attempt for good, or a fork's owner could start runs by putting the head back.
  const seen = turn.state.heads.get(pull.number);
  const isOvertaken = standing === "running" && seen?.isFirst === false && seen.seq > (attempt?.seq ?? 0);
  return isOvertaken
    ? { need, attempt: undefined, standing: standingOf(turn, pull, need, undefined) }
    : { need, attempt, standing };
}

function standingOf(turn: Turn, pull: Pull, need: Need, attempt: ProofAttempt | undefined): ProofStanding {
  if (need.kind !== "exempt" && pull.isDraft && !attempt) return "draft";
  if (need.kind !== "run") return need.kind;
  if (!hasWorkflow(turn)) return "no-workflow";
  if (!attempt) return "awaits-command";
  if (attempt.abandoned) return "abandoned";
  if (!attempt.run) return "running";
  const result = resultOf(attempt.run.commands, attempt.control?.commands ?? []);
  return isProven(result) && need.isWholeSuite && !attempt.control ? "running" : result;
}

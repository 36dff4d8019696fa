import { isBaseJob, jobName } from "../../ledger/names.ts";
import { lastRetry } from "../../ledger/state.ts";
import * as say from "../../messages/verification.ts";
import { digest } from "../../review/diff.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { installedBlobs } from "../../runs/installed.ts";
import { branchesOf } from "../../runs/job.ts";
import { termsForVerifying } from "../../runs/terms.ts";
import { sandboxAt } from "../../runs/workspace.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runCommands } from "../pipeline/verification.ts";
import { baseHints } from "./base-hints.ts";

/**
 * Verifies the base branch, and returns null once building may start. On a base that is already red, every
 * slice would fail and still be paid for.
 */
export function verifyBase(turn: Turn): Progress | null {
  const { baseVerification: last, base, tickets } = turn.state;
  // `/sw retry` overrules a failure, since the task's purpose may be to fix the base.
  if (last && (last.passed || lastRetry(turn.state) > last.seq)) return null;
  // A run in flight is left to finish. On a busy branch, restarting at each new commit would never end.
  const running = tickets.find(
    ({ job, settled, seq }) => !settled && isBaseJob(job) && seq > (base?.seq ?? 0),
  );
  const head = running?.head ?? baseHeadOf(turn);
  const branch = base?.branch ?? null;
  const name = running?.job ?? jobName.base(head, setUpOf(turn));
  const lastJob = tickets.findLast(({ job, settled }) => isBaseJob(job) && settled?.outcome === "done")?.job;
  if (last && !running && (lastJob === name || lastJob === jobName.baseAlone(head)))
    return say.baseIsRed(last, lastJob, branch, baseHints(last.commands, sandboxAt(turn, head, [])));
  return runCommands(turn, {
    name,
    activity: say.verifyingBase(branch),
    head,
    commands: turn.config.verify,
    proof: null,
    exemption: "",
    record: (verification) => turn.record("base.verified", { verification }),
  });
}

/**
 * A digest of the config, the workflow and the Action. They come from the default branch, so they can change
 * a verification's result while the base stays put.
 */
function setUpOf(turn: Turn): string {
  const terms = termsForVerifying(turn.config, branchesOf(turn));
  return digest([terms, turn.config.verify, installedBlobs(turn)]);
}

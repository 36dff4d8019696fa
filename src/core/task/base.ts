import { isBaseJob, jobName } from "../ledger/names.ts";
import * as say from "../messages/verification.ts";
import type { Progress } from "../model/progress.ts";
import { lastRetry } from "../ledger/state.ts";
import { baseHeadOf } from "../runs/base.ts";
import type { Turn } from "../turn/turn.ts";
import { runCommands } from "./verification.ts";

/** Null once building may start. On a base that is already red, every slice would fail at the task's cost. */
export function verifyBase(turn: Turn): Progress | null {
  const { baseVerification: last } = turn.state;
  // A retry overrules it, since the task may be the very thing that is to mend the base.
  if (last && (last.passed || lastRetry(turn.state) > last.seq)) return null;
  // A run in flight is left to finish: on a busy branch, one that chased the newest commit never would.
  const running = turn.state.tickets.find(({ job, settled }) => !settled && isBaseJob(job));
  const head = running?.head ?? baseHeadOf(turn);
  const branch = turn.state.base?.branch ?? null;
  if (last?.head === head) return say.baseIsRed(last, branch);
  return runCommands(turn, {
    name: jobName.base(head),
    activity: say.verifyingBase(branch),
    head,
    commands: turn.config.verify,
    proof: null,
    exemption: "",
    record: (verification) => turn.record("base.verified", { verification }),
  });
}

import type { Finding, State } from "../../ledger/state.ts";
import * as say from "../../messages/slice.ts";
import { ranOutOfTime } from "../../messages/verification.ts";
import type { Pull } from "../../model/snapshot.ts";
import { MAX_FAILURES } from "../../runs/attempts.ts";
import { describeFindings } from "../../runs/brief.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { fixableAmong, type FixRound, reasonToStopFixing } from "../../worker/fix-rounds.ts";
import { firstFreeId, wholeTaskSlice } from "../model/fix-slice.ts";
import { isSliceLane, type Lane, worksOf } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { workOnLane } from "../worker/work-on-lane.ts";
import { recentFailures } from "./verification.ts";

/** What happens to a pull request that failed verification or has gating findings, and when that stops. */

export function repairVerification(turn: Turn, task: Task, lane: Lane, pull: Pull): Progress {
  const failures = recentFailures(turn.state, pull);
  const last = failures.at(-1);
  if (last?.outOfMinutes !== undefined) return ranOutOfTime(last);
  if (failures.length >= MAX_FAILURES) return say.neverVerifies(pull, failures);
  if (isSliceLane(lane))
    return workOnLane(turn, task, lane, { purpose: "repair", head: pull.head, findings: [] });
  const closed = closedFixSlice(turn.state, []);
  return closed ? say.fixSliceClosed(pull, closed, []) : addFixSlice(turn, pull, []);
}

export function fixFindings(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  open: readonly Finding[],
): Progress {
  const fixable = fixableAmong(open);
  if (fixable.length === 0) return say.waitingForPeople(pull, open);

  const closed = lane.slice ? null : closedFixSlice(turn.state, fixable);
  if (closed) return say.fixSliceClosed(pull, closed, open);

  const stopped = reasonToStopFixing(turn, pull, open, fixRounds(turn, lane));
  if (stopped) return stopped;

  const findings = fixable.map(({ id }) => id);
  if (isSliceLane(lane)) return workOnLane(turn, task, lane, { purpose: "fix", head: pull.head, findings });
  return addFixSlice(turn, pull, fixable);
}

/** The last fix slice's id, if a person closed it and a new one would address the same faults. */
function closedFixSlice(state: State, findings: readonly Finding[]): string | null {
  const { fix, dropped, closedAt } = [...state.slices.values()].at(-1) ?? {};
  if (!fix || !dropped?.by || (state.adopted?.seq ?? 0) > fix.seq) return null;
  const isRetried = (state.retries.at(-1)?.at ?? 0) > (closedAt ?? 0);
  const isSame = findings.length > 0 ? findings.every(({ seq }) => seq < fix.seq) : fix.findings.length === 0;
  return isSame && !isRetried ? fix.slice.id : null;
}

function fixRounds({ state }: Turn, lane: Lane): FixRound[] {
  if (lane.slice) return worksOf(state, lane).filter(({ purpose }) => purpose === "fix");
  return [...state.slices.values()].flatMap(({ fix, dropped }) =>
    fix && fix.findings.length > 0 ? [{ ...fix, isDropped: dropped !== null }] : [],
  );
}

/** Adds a slice to fix the landing pull request, since the task's branch takes only reviewed slices. */
function addFixSlice(turn: Turn, pull: Pull, findings: readonly Finding[]): Progress {
  const id = firstFreeId(turn.state);
  const ids = findings.map((finding) => finding.id);
  // A fault that our reviewers call a BLOCKER is a bug, and needs a test that fails without its fix.
  const isBugFix = findings.some(
    ({ severity, source, author }) =>
      severity === "BLOCKER" && source === "reviewer" && author === turn.situation.self,
  );
  const slice = wholeTaskSlice(turn.state, {
    id,
    exemption: isBugFix ? null : "refactor",
    ...say.fixSlice(pull.number, describeFindings(turn, ids)),
  });
  turn.record("fix-slice.added", { slice, pull: pull.number, findings: ids });
  return { headline: say.working(id, "fix") };
}

import type { Finding, State } from "../../ledger/state.ts";
import { verificationNeedsHost } from "../../messages/network.ts";
import * as say from "../../messages/slice.ts";
import { ANSWERING_FIRST } from "../../messages/talk.ts";
import { failingOutput, ranOutOfTime } from "../../messages/verification.ts";
import type { Pull } from "../../model/snapshot.ts";
import { MAX_FAILURES } from "../../runs/attempts.ts";
import { failsForHosts } from "../../runs/network.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { fixableAmong, type FixRound, reasonToStopFixing } from "../../worker/fix-rounds.ts";
import { addFixSlice } from "../model/fix-slice.ts";
import { inquiryBehind } from "../model/inquiries.ts";
import { isSliceLane, type Lane } from "../model/lanes.ts";
import { isMeetingRequest } from "../model/requests.ts";
import type { Task } from "../model/task.ts";
import { workOnLane } from "../worker/work-on-lane.ts";
import { recentFailures } from "./verification.ts";

/** What happens to a pull request that failed verification or has gating findings, and when that stops. */

export function repairVerification(turn: Turn, task: Task, lane: Lane, pull: Pull): Progress {
  const failures = recentFailures(turn.state, pull);
  const last = failures.at(-1);
  if (last?.outOfMinutes !== undefined) return ranOutOfTime(last);
  if (failures.length >= MAX_FAILURES) return say.neverVerifies(pull, failures);
  const passes = [...turn.state.verifications, turn.state.baseVerification].flatMap((run) =>
    run?.passed ? run : [],
  );
  if (last && failsForHosts([...passes, ...failures]))
    return verificationNeedsHost(pull.number, last.seq, failingOutput(last));
  const closed = lane.slice ? null : closedFixSlice(turn.state, []);
  return closed ? say.fixSliceClosed(pull, closed, []) : mend(turn, task, lane, pull, []);
}

export function fixFindings(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  open: readonly Finding[],
): Progress {
  // A question in a thread holds the merge until a person clears it, but its answer leaves a fixer nothing to do.
  const isBeingAnswered = (finding: Finding): boolean =>
    inquiryBehind(turn.state, finding)?.isClosed === false;
  const fixable = fixableAmong(open).filter(
    (finding) => !isBeingAnswered(finding) && inquiryBehind(turn.state, finding)?.report?.isRequest !== false,
  );
  if (fixable.length === 0)
    return open.some(isBeingAnswered) ? ANSWERING_FIRST : say.waitingForPeople(pull, open);

  const closed = lane.slice ? null : closedFixSlice(turn.state, fixable);
  if (closed) return say.fixSliceClosed(pull, closed, open);

  return reasonToStopFixing(turn, pull, open, fixRounds(turn, lane)) ?? mend(turn, task, lane, pull, fixable);
}

/** The last fix slice's id, if a person closed it and a new one would address the same faults. */
function closedFixSlice(state: State, findings: readonly Finding[]): string | null {
  const { fix, dropped, closedAt } = [...state.slices.values()].at(-1) ?? {};
  if (!fix || !dropped?.by || (state.adopted?.seq ?? 0) > fix.seq) return null;
  const isRetried = (state.retries.at(-1)?.at ?? 0) > (closedAt ?? 0);
  const isSame = findings.length > 0 ? findings.every(({ seq }) => seq < fix.seq) : fix.findings.length === 0;
  return isSame && !isRetried ? fix.slice.id : null;
}

/** A slice is mended on its own branch. So is a landing, while it meets a request; otherwise a slice is added. */
export function isMendedInPlace(turn: Turn, lane: Lane): boolean {
  return isSliceLane(lane) || isMeetingRequest(turn, lane);
}

function mend(turn: Turn, task: Task, lane: Lane, pull: Pull, findings: readonly Finding[]): Progress {
  if (!isMendedInPlace(turn, lane))
    return { headline: say.working(addFixSlice(turn, pull.number, findings), "fix") };
  const purpose = findings.length > 0 ? "fix" : "repair";
  return workOnLane(turn, task, lane, { purpose, head: pull.head, findings: findings.map(({ id }) => id) });
}

function fixRounds({ state }: Turn, lane: Lane): FixRound[] {
  const inPlace = state.works.filter(({ slice, purpose }) => slice === lane.id && purpose === "fix");
  if (lane.slice) return inPlace;
  const asSlices = [...state.slices.values()].flatMap(({ fix, dropped }) =>
    fix && fix.findings.length > 0 ? [{ ...fix, isDropped: dropped !== null }] : [],
  );
  return [...inPlace, ...asSlices].sort((a, b) => a.seq - b.seq);
}

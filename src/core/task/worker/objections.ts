import { isAcceptanceTest } from "../../change/acceptance-tests.ts";
import { isProtected } from "../../change/protected.ts";
import { pathProblem, writablePaths } from "../../change/scope.ts";
import { jobName, writeName } from "../../ledger/names.ts";
import { laneRecordOf, type TicketRecord } from "../../ledger/state.ts";
import { isLocked } from "../../messages/acceptance-tests.ts";
import * as say from "../../messages/replanning.ts";
import type { Report } from "../../model/reports.ts";
import { refuse, runAgents } from "../../runs/agent-job.ts";
import { historyOf } from "../../runs/attempts.ts";
import { DONE, DROPPED, type Settlement } from "../../runs/job.ts";
import { namesRefusedHost } from "../../runs/network.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Assignment } from "../../worker/subject.ts";
import { sliceToWorkOn } from "../model/fix-slice.ts";
import { isFinished, isSliceLane, issueNumberOf, type Lane, lanesOf } from "../model/lanes.ts";
import { requestsOn } from "../model/requests.ts";
import { type Task, taskBrief } from "../model/task.ts";
import { sharedBy } from "../plan/check-plan.ts";
import { requestReplan } from "../plan/replan.ts";
import { promoteForPaths } from "../plan/way.ts";

/**
 * Handles a worker's NEEDS_CONTEXT or BLOCKED, so that the next try has more context, more scope, a stronger
 * model or a new plan.
 */
export function handleObjection(
  turn: Turn,
  task: Task,
  lane: Lane,
  {
    report,
    ticket,
    isFirstBuild,
  }: { report: Report<"builder">; ticket: TicketRecord; isFirstBuild: boolean },
): Settlement {
  const doubted: Settlement = { outcome: "doubted", reason: say.couldNotFinish(report) };
  // Only a person can allow a host, so this counts towards no scout or new plan.
  if (!report.scopeRequest && namesRefusedHost(doubted.reason, ticket.refusals))
    return { ...doubted, outcome: "failed" };
  if (report.status === "NEEDS_CONTEXT") {
    if (laneRecordOf(turn.state, lane.id).research.length === 0)
      turn.record("context.requested", { slice: lane.id, question: report.summary });
    return doubted;
  }
  if (report.scopeRequest) {
    const locked = report.scopeRequest.paths.filter((path) => isAcceptanceTest(turn.state, path));
    if (locked.length > 0) return refuse(locked.map(isLocked));
    weighScopeRequest(turn, task, lane, report.scopeRequest);
    return DROPPED;
  }
  // A second objection comes from a stronger model, so a slice's first build then goes back to the planner.
  const wasDoubted = historyOf(turn.state, ticket.job).countedFailures.some(
    ({ outcome }) => outcome === "doubted",
  );
  if (!wasDoubted || !isFirstBuild) return doubted;
  requestReplan(turn, say.blockedTwice(lane.id, report.summary));
  return DROPPED;
}

/** A lane gets one grant, and one more after each `/uat fix`, which may ask for what no plan foresaw. */
export function mayAskForScope(turn: Turn, lane: Lane): boolean {
  const { lastGrant } = laneRecordOf(turn.state, lane.id);
  return lastGrant === null || requestsOn(turn, lane).some(({ seq }) => seq > lastGrant);
}

function weighScopeRequest(
  turn: Turn,
  task: Task,
  lane: Lane,
  request: NonNullable<Report<"builder">["scopeRequest"]>,
): void {
  const { state, config } = turn;
  const { paths } = request;
  const owner = ownerOf(turn, task, lane, paths);
  const isAllowed =
    writablePaths(paths).length === paths.length &&
    paths.every((path) => !pathProblem(path) && !isProtected(path, config));
  if (owner || !isAllowed || !mayAskForScope(turn, lane)) {
    const why = owner ? say.ownedBy(owner.id) : isAllowed ? say.ASKED_BEFORE : say.OUT_OF_BOUNDS;
    requestReplan(turn, say.scopeRefused(lane.id, request, why));
    return;
  }
  if (promoteForPaths(turn, task, paths)) {
    requestReplan(turn, say.scopeRefused(lane.id, request, say.NEEDS_A_PLAN));
    return;
  }
  const isFirst = laneRecordOf(state, lane.id).lastGrant === null;
  turn.record("scope.granted", { slice: lane.id, paths });
  turn.say(
    isFirst ? writeName.scopeGranted(lane.id) : writeName.scopeGrantedAgain(lane.id, state.seq),
    issueNumberOf(state, lane) ?? task.number,
    say.scopeGranted(lane.id, request),
  );
}

export function supplyContext(
  turn: Turn,
  task: Task,
  lane: Lane,
  question: string,
  { head, purpose }: Assignment,
): Progress {
  const { scope } = sliceToWorkOn(turn, lane, purpose);
  return runAgents(turn, {
    role: "scout",
    name: jobName.context(lane.id),
    activity: say.scoutingFor(lane.id),
    head,
    calls: [{ name: "scout", facts: () => ({ ...taskBrief(turn, task, scope, lane), question }) }],
    receive: ({ reports: [{ report }] }) => {
      turn.record("context.supplied", { slice: lane.id, research: { ...report, question } });
      return DONE;
    },
  });
}

/** Another slice, not yet finished, that may write one of these paths. */
export function ownerOf({ state }: Turn, task: Task, lane: Lane, paths: string[]): Lane | undefined {
  return lanesOf(task.number, state)
    .filter(isSliceLane)
    .find(
      (other) => other.id !== lane.id && !isFinished(state, other) && sharedBy(other.slice, { scope: paths }),
    );
}

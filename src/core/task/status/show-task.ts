import { commentsWithFindings, omittedFrom } from "../../briefing/notice.ts";
import { isRestricted } from "../../config/network.ts";
import { isOpen } from "../../findings/findings.ts";
import type { GateInput } from "../../gate/input.ts";
import { publishVerdict } from "../../gate/publish.ts";
import { writeName } from "../../ledger/names.ts";
import { lastRetry } from "../../ledger/state.ts";
import { hostsInForce } from "../../messages/network.ts";
import * as say from "../../messages/status.ts";
import { refusal } from "../../messages/troubles.ts";
import { type Phase, phaseLabel, PHASES } from "../../model/labels.ts";
import { worstSeverity } from "../../model/severity.ts";
import { hiddenTextIn } from "../../runs/brief.ts";
import { totalCost } from "../../runs/cost.ts";
import { usdLimit } from "../../runs/limits.ts";
import { asksPerson } from "../../runs/stall.ts";
import { isMuted } from "../../talk/replies.ts";
import { showLabels } from "../../turn/labels.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { findingsOf, isFinished, issueNumberOf, type Lane, pullNumberOf } from "../model/lanes.ts";
import { markSuperseded } from "../../offer/offers.ts";
import { spendingOf } from "../model/spending.ts";
import { modeOf, type Task } from "../model/task.ts";
import type { Stage } from "../pipeline/pipeline.ts";
import { hintAtWaits } from "./hint.ts";
import { keepStatusComment, recordStatus } from "./status-comment.ts";
import { wayTaken } from "./way-taken.ts";

/** Where a task stands once the rules have settled. */
export interface Overview {
  readonly task: Task | null;
  readonly lanes: readonly Lane[];
  /** Progress that holds for the whole task, if any. Without a `phase`, the phase label stays as it is. */
  readonly overall: (Progress & { readonly phase?: Phase }) | null;
  readonly stages: ReadonlyMap<string, Stage>;
  readonly gateInputs: readonly GateInput[];
}

/** Shows a task to people: checks, labels, the status comment, and one comment for each thing asked of them. */
export function showTask(turn: Turn, overview: Overview): void {
  const { task, overall, stages, gateInputs } = overview;
  for (const input of gateInputs) publishVerdict(turn, input);
  for (const pull of turn.snapshot.pulls.filter(({ state }) => state !== "open")) showLabels(turn, pull, {});
  if (!task) return;

  const refusals = turn.refusedWrites.filter(asksPerson);
  const moving = [...stages.values()].filter(({ isQueued }) => !isQueued);
  const everything = [...refusals.map(refusal), ...(overall ? [overall] : moving)];
  const asks = everything.filter(({ ask }) => ask);
  const phase = overall ? overall.phase : phaseOfTask(overview);
  const open = overview.lanes.flatMap((lane) => findingsOf(turn, lane)).filter(isOpen);

  showStatus(turn, task, overview, phase, everything);
  for (const progress of asks) announce(turn, task, progress);
  hintAtWaits(turn, task, asks);
  showLabels(turn, task.issue, {
    phase: phase ?? labelledPhase(task.issue.labels),
    severity: phase === "done" ? undefined : worstSeverity(open),
    needsPerson: asks.length > 0,
  });
  for (const lane of overview.lanes) labelSubIssue(turn, lane, overview);
  const inUse = overview.lanes.map((lane) => issueNumberOf(turn.state, lane));
  for (const issue of turn.snapshot.issues) {
    if (issue !== task.issue && !inUse.includes(issue.number)) showLabels(turn, issue, {});
  }
  markSuperseded(turn);
}

/** The earliest phase of anything that is moving. A slice's merge is not yet the task's landing. */
function phaseOfTask({ lanes, stages }: Overview): Phase {
  const phases = lanes.map(({ id, lands }) => {
    const phase = stages.get(id)?.phase;
    return phase === "land" && !lands ? "review" : phase;
  });
  const earliest = PHASES.find((phase) => phase !== "plan" && phases.includes(phase)) ?? "build";
  // The phase stays at "build" while slices wait, or the label would flip with each slice of a chain.
  const hasMoreToBuild = [...stages.values()].some(({ isQueued }) => isQueued);
  return earliest === "review" && hasMoreToBuild ? "build" : earliest;
}

function labelledPhase(labels: readonly string[]): Phase {
  return PHASES.find((phase) => labels.includes(phaseLabel(phase))) ?? "understand";
}

function labelSubIssue(turn: Turn, lane: Lane, { overall, stages }: Overview): void {
  const issue = turn.snapshot.issues.find(({ number }) => number === issueNumberOf(turn.state, lane));
  if (!issue) return;
  if (overall?.phase === "done") return showLabels(turn, issue, { phase: "done" });
  const stage = stages.get(lane.id);
  const finished = lane.lands ? "done" : "land";
  showLabels(turn, issue, {
    phase: stage?.phase ?? (isFinished(turn.state, lane) ? finished : labelledPhase(issue.labels)),
    severity: worstSeverity(findingsOf(turn, lane).filter(isOpen)),
    needsPerson: stage?.ask !== undefined,
  });
}

function announce(turn: Turn, task: Task, progress: Progress): void {
  if (!progress.ask || progress.ask.askedAt) return;
  // Each retry has the question asked anew, which a bot that retries whenever it is asked would never let end.
  if (isMuted(turn.state, turn.state.retries.at(-1)?.by ?? "")) return;
  turn.write(writeName.ask(progress.ask.occasion, lastRetry(turn.state)), () => ({
    kind: "comment",
    issue: task.number,
    body: say.askComment(task.start.by, progress),
  }));
}

function showStatus(
  turn: Turn,
  task: Task,
  { lanes, stages }: Overview,
  phase: Phase | undefined,
  everything: readonly Progress[],
): void {
  const { state } = turn;
  const headline = say.headline(everything);
  recordStatus(turn, { headline, phase, progress: everything, stages });
  const status = say.statusComment({
    headline,
    since: state.status?.at ?? turn.now,
    phase,
    skipsPlanAcceptance: modeOf(state) !== "full",
    way: wayTaken(
      turn,
      lanes.filter(({ id }) => stages.has(id)),
    ),
    base: state.base?.branch ?? undefined,
    spending: spendingOf(state, lanes),
    progress: everything,
    lanes: lanes.map((lane) => ({
      id: lane.id,
      title: lane.slice?.title ?? null,
      issue: issueNumberOf(state, lane),
      pull: pullNumberOf(state, lane),
      stage: stages.get(lane.id),
      // A merged slice has a stage only if it has left the task's branch.
      isFinished: isFinished(state, lane) && !stages.has(lane.id),
      open: findingsOf(turn, lane).filter(isOpen),
    })),
    cost: totalCost(state.tickets),
    runs: state.tickets.length,
    usdLimit: usdLimit(turn),
    network: isRestricted(turn.config) && hostsInForce(state.learning, turn.config.network.allow),
    omitted: omittedFrom(state.tickets),
    hiddenText: hiddenTextIn(turn, { text: task.start, url: task.issue.url }, [
      ...task.issue.comments,
      ...commentsWithFindings(turn),
    ]),
  });
  keepStatusComment(turn, task, status);
}

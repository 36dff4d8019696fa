import { isMeant, leftOutFault, worthTelling } from "../../change/left-out.ts";
import { protectedPaths } from "../../change/protected.ts";
import { writablePaths } from "../../change/scope.ts";
import { jobName, workIn, type WorkJob } from "../../ledger/names.ts";
import type { TicketRecord, Work } from "../../ledger/state.ts";
import * as say from "../../messages/slice.ts";
import type { Slice } from "../../model/plan.ts";
import { builderReport, type Report } from "../../model/reports.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { type AgentOutput, refuse, runAgents } from "../../runs/agent-job.ts";
import { historyOf } from "../../runs/attempts.ts";
import { describeFindings } from "../../runs/brief.ts";
import { DONE, type Settlement } from "../../runs/job.ts";
import { sandboxAt } from "../../runs/workspace.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { wholeTaskSlice } from "../model/fix-slice.ts";
import { isSliceLane, type Lane, leftOutOf, worksOf } from "../model/lanes.ts";
import { modeOf, type Task, taskBrief } from "../model/task.ts";
import { templateFor, titlesFor, workCommit } from "../model/wording.ts";
import { commitChange, commitOf, isPushed } from "./commit.ts";
import { conflictBetween } from "./conflict.ts";
import { handleObjection, supplyContext } from "./objections.ts";

/** Having an agent change a lane's code. */

export interface Assignment {
  /** `repair` mends a failed verification, `fix` answers findings, and `resolve` settles a conflict. */
  readonly purpose: Work["purpose"];
  readonly head: string;
  readonly findings: readonly string[];
  /** For `resolve`: the base's commit to merge in. */
  readonly mergeFrom?: string | undefined;
}

const MAX_CAPSULES = 20;

export function runWorker(turn: Turn, task: Task, lane: Lane, assignment: Assignment): Progress {
  const { purpose, head, findings, mergeFrom } = assignment;
  if (isSliceLane(lane) && lane.record.question !== null)
    return supplyContext(turn, task, lane, lane.record.question, head);

  const role = purpose === "build" && !lane.record?.fix ? "builder" : "fixer";
  const slice = sliceToWorkOn(turn, lane);
  // Attempts at a first commit are one job, however the base moves meanwhile.
  const subject = turn.snapshot.branches.has(lane.branch) ? head : null;
  const repairs = worksOf(turn.state, lane).filter((work) => work.purpose === "repair").length;
  return runAgents(turn, {
    role,
    name: openWork(turn, lane)?.ticket.job ?? jobName.work({ lane: lane.id, purpose, mergeFrom }, subject),
    activity: say.working(lane.id, purpose),
    head,
    findings,
    playedBy: slice.exemption === "docs" ? "scribe" : undefined,
    tier: slice.tier,
    failuresElsewhere: purpose === "repair" ? repairs + 1 : 0,
    merge: mergeFrom ? { from: mergeFrom, base: turn.facts.diff(mergeFrom, head).mergeBase } : undefined,
    calls: [
      { name: role, facts: (ticket) => workFacts(turn, task, lane, { slice, ticket, role, mergeFrom }) },
    ],
    receive: (delivery) => {
      const settlement = receive(turn, task, lane, slice, assignment, delivery);
      const text = delivery.reports[0].report.capsule;
      if (settlement !== "pending" && settlement !== DONE)
        turn.record("capsule.left", { slice: lane.id, text });
      return settlement;
    },
  });
}

/** The landing lane has no slice, and is worked on only to resolve a conflict. */
export function sliceToWorkOn(turn: Turn, lane: Lane): Slice {
  return lane.slice ?? wholeTaskSlice(turn.state, { id: lane.id, exemption: "refactor", ...say.MERGE_SLICE });
}

/** The work in flight on this lane, unless someone has moved the branch from under it. */
export function workInFlight(turn: Turn, lane: Lane): (Assignment & { isPushed: boolean }) | undefined {
  const open = openWork(turn, lane);
  if (!open) return undefined;
  const { ticket, purpose, mergeFrom } = open;
  const { head, findings } = ticket;
  return { purpose, head, findings, mergeFrom, isPushed: isPushed(turn, lane, ticket) };
}

function openWork(turn: Turn, lane: Lane): (WorkJob & { ticket: TicketRecord }) | undefined {
  const branchHead = turn.snapshot.branches.get(lane.branch);
  for (const ticket of turn.state.tickets.filter(({ settled }) => !settled).toReversed()) {
    const work = workIn(ticket.job);
    const isOnItsHead = branchHead === undefined || branchHead === ticket.head;
    if (work?.lane === lane.id && (isOnItsHead || isPushed(turn, lane, ticket))) return { ...work, ticket };
  }
  return undefined;
}

function receive(
  turn: Turn,
  task: Task,
  lane: Lane,
  slice: Slice,
  { purpose, mergeFrom }: Assignment,
  { reports: [{ report }], changes, leftOut, ticket }: AgentOutput<"builder" | "fixer">,
): Settlement | "pending" {
  const isFirstBuild = purpose === "build" && !lane.record?.fix;
  if (report.status === "NEEDS_CONTEXT" || report.status === "BLOCKED") {
    return handleObjection(turn, task, lane, { report, ticket, isFirstBuild });
  }
  const given = "answers" in report ? report.answers : [];
  const answers = ticket.findings.flatMap((id) => given.find((answer) => answer.id === id) ?? []);
  // A merge is a change even if it keeps our side of every file.
  const hasChanges = changes.length > 0 || mergeFrom !== undefined;
  const fault = faultInReport(ticket, answers, hasChanges);
  const meant = leftOut.filter((file) => isMeant(file, slice, report.summary));
  const told = historyOf(turn.state, ticket.job).failures.flatMap((failure) => failure.leftOut ?? []);
  // An agent that has been told of a file, and leaves it out again, has made its choice.
  if (fault || meant.some(({ path }) => !told.includes(path))) {
    const lost = fault ? worthTelling(leftOut, slice) : meant;
    return { ...refuse([fault ?? [], lost.map(leftOutFault)].flat()), leftOut: lost.map(({ path }) => path) };
  }

  if (hasChanges && !isPushed(turn, lane, ticket)) {
    const text = workCommit(turn, task, lane, { purpose, report });
    return commitChange(turn, task, lane, { slice, ticket, changes, text, mergeFrom, isFirstBuild });
  }

  const commit = commitOf(turn.state, ticket) ?? ticket.head;
  turn.record("work.finished", {
    slice: lane.id,
    purpose,
    hasChanges,
    commit,
    // Without a fixer's answers, which are events of their own.
    report: builderReport.parse(report),
    findings: ticket.findings,
    ...(leftOut.length > 0 && { leftOut: worthTelling(leftOut, slice) }),
  });
  for (const { id, outcome, explanation } of answers) {
    turn.record("finding.answered", { id, answer: { outcome, explanation, commit } });
  }
  return DONE;
}

function faultInReport(
  ticket: TicketRecord,
  answers: Report<"fixer">["answers"],
  hasChanges: boolean,
): string | null {
  const unanswered = ticket.findings.filter((id) => !answers.some((answer) => answer.id === id));
  if (unanswered.length > 0) return say.leftUnanswered(unanswered);
  const disputesAll = answers.length > 0 && answers.every(({ outcome }) => outcome === "disputed");
  return hasChanges || disputesAll ? null : say.NOTHING_CHANGED;
}

function workFacts(
  turn: Turn,
  task: Task,
  lane: Lane,
  {
    slice,
    ticket,
    role,
    mergeFrom,
  }: { slice: Slice; ticket: TicketRecord; role: "builder" | "fixer"; mergeFrom: string | undefined },
): RoleFacts["builder" | "fixer"] {
  const { state, config } = turn;
  const { plan, criteria, record, base } = lane;
  const isWholeTask = !record || record.fix !== null;
  const capsules = [
    ...state.works.map((work) => ({ slice: work.slice, text: work.report.capsule })),
    ...state.failedCapsules,
  ].filter((capsule) => isWholeTask || [slice.id, ...slice.blockedBy].includes(capsule.slice));
  const facts = {
    ...taskBrief(turn, task, writablePaths(slice.scope)),
    titles: titlesFor(turn),
    pullTemplate: worksOf(state, lane).length === 0 ? templateFor(turn, task, lane) : null,
    plan,
    slice,
    criteria,
    verify: config.verify,
    sliceLines: config.limits.sliceLines,
    protectedPaths: protectedPaths(config),
    capsules: capsules
      .slice(-MAX_CAPSULES)
      .map((capsule) => ({ ...capsule, text: firstWords(capsule.text) })),
    research: record?.research ?? [],
    mayRequestScope: record?.granted.length === 0,
    isLight: modeOf(state) === "light",
    sandbox: sandboxAt(turn, ticket.head, writablePaths(slice.scope)),
    leftOut: leftOutOf(turn, lane, ticket.head),
  };
  if (role === "builder") return facts;
  const verification = state.verifications.findLast(({ head }) => head === ticket.head);
  return {
    ...facts,
    findings: describeFindings(turn, ticket.findings),
    failedVerification: verification && !verification.passed && !mergeFrom ? verification.commands : [],
    conflict: mergeFrom ? { branch: base, paths: conflictBetween(turn, ticket.head, mergeFrom).both } : null,
  };
}

/** A capsule is at most 400 words, whatever its author wrote. */
function firstWords(text: string): string {
  return (
    text
      .match(/\S+\s*/g)
      ?.slice(0, 400)
      .join("")
      .trimEnd() ?? ""
  );
}

import { wentAsRequired } from "../../ticket/result.ts";
import { sheetAnsweredBy } from "../briefing/sheet.ts";
import { isByProduct, isMeant, leftOutFault, worthTelling } from "../change/left-out.ts";
import { protectedPaths } from "../change/protected.ts";
import { writablePaths } from "../change/scope.ts";
import { sizeLimit } from "../change/size.ts";
import { jobName, workIn, type WorkJob, writeName } from "../ledger/names.ts";
import type { AcceptanceTest, HeldWork, TicketRecord, Work } from "../ledger/state.ts";
import { noSuchTest } from "../messages/acceptance-tests.ts";
import * as say from "../messages/slice.ts";
import { itemsLeftOpen } from "../messages/sub-issues.ts";
import { disputingReport, type Report, testDisputes, workReport } from "../model/reports.ts";
import { unneededLinesIn } from "../model/untested.ts";
import type { RoleFacts } from "../prompts/contexts.ts";
import { type AgentOutput, refuse, runAgents } from "../runs/agent-job.ts";
import { historyOf } from "../runs/attempts.ts";
import { findingsInFull } from "../runs/brief.ts";
import { DONE, type JobProgress, type Settlement } from "../runs/job.ts";
import { sandboxAt } from "../runs/workspace.ts";
import type { Turn } from "../turn/turn.ts";
import { awaitHosts } from "../verify/learn-hosts.ts";
import { commitChange, commitOf, HELD, isPushed } from "./commit.ts";
import { conflictBetween } from "./conflict.ts";
import { editsFor, keepEdits } from "./kept-edits.ts";
import { setBranch } from "./set-branch.ts";
import {
  type Assignment,
  branchHead,
  type NothingToBuild,
  type WorkBranch,
  type WorkSubject,
} from "./subject.ts";
import { hasOtherWorkflows } from "./workflows.ts";

type Worker = "builder" | "fixer";

/** Has an agent change a branch's code, and commits the result if it passes every check. */
export function runWorker(
  turn: Turn,
  role: Worker,
  subject: WorkSubject,
  assignment: Assignment,
): JobProgress {
  const { id, slice, works } = subject;
  const { purpose, head, findings, mergeFrom } = assignment;
  // Attempts at a first commit are one job, however the base moves meanwhile.
  const onHead = branchHead(turn, subject.branch) === undefined ? null : head;
  const open = openWork(turn, subject);
  // GitHub may refuse a branch with outdated workflows, so that is found out before an agent is paid.
  const mayBeRefused = !open && onHead === null && hasOtherWorkflows(turn, head);
  if (mayBeRefused && !setBranch(turn, writeName.cutBranch(id, head), subject, head))
    return say.creatingBranch(id);

  const repairs = works.filter((work) => work.slice === id && work.purpose === "repair").length;
  return runAgents(turn, {
    role,
    name: open?.ticket.job ?? jobName.work({ lane: id, purpose, mergeFrom }, onHead),
    activity: subject.drafting?.activity ?? say.working(id, purpose),
    head,
    findings,
    waitsFor: (job) => awaitHosts(turn, job),
    needsIsolation: subject.drafting?.needsIsolation,
    playedBy: slice.exemption === "docs" ? "scribe" : undefined,
    tier: slice.tier,
    failuresElsewhere: purpose === "repair" ? repairs + 1 : 0,
    merge: mergeFrom ? { from: mergeFrom, base: turn.facts.diff(mergeFrom, head).mergeBase } : undefined,
    ...(role === "fixer" && turn.state.acceptanceTests.length > 0 && { report: disputingReport }),
    trial: mergeFrom ? undefined : subject.trial,
    // In a merge, the next agent could not tell an earlier one's edits from the base's, and might undo those.
    ...(!mergeFrom && {
      edits: {
        toStartFrom: (ticket) => editsFor(turn, subject, ticket),
        keep: (ticket, changes) => keepEdits(turn, subject, ticket, changes),
      },
    }),
    calls: [{ name: role, facts: (ticket) => contextFor(turn, role, subject, ticket, mergeFrom) }],
    receive: (output) => {
      const found = nothingToBuildIn(turn, output);
      const settlement =
        (found && subject.onNoChange?.(found, output.ticket)) ?? receive(turn, subject, assignment, output);
      if (settlement !== "pending" && settlement !== DONE)
        turn.record("capsule.left", { slice: id, text: output.reports[0].report.capsule });
      return settlement;
    },
  });
}

/** The work in flight on this branch, unless someone has moved the branch from under it. */
export function workInFlight(turn: Turn, on: WorkBranch): (Assignment & { isPushed: boolean }) | undefined {
  const open = openWork(turn, on);
  if (!open) return undefined;
  const { ticket, purpose, mergeFrom } = open;
  const { head, findings } = ticket;
  return { purpose, head, findings, mergeFrom, isPushed: isPushed(turn, on.branch, ticket) };
}

/** The files that agents wrote and that could not be committed as written, except those put right since. */
export function leftOutOf(
  { facts }: Turn,
  works: readonly Work[],
  commit: string,
): NonNullable<Work["leftOut"]> {
  const files = new Map(works.flatMap(({ leftOut = [] }) => leftOut.map((file) => [file.path, file])));
  return [...files.values()].filter(
    ({ path, why }) => why !== "ignored" || !facts.get("tree", { commit }).entries.has(path),
  );
}

function openWork(turn: Turn, { id, branch }: WorkBranch): (WorkJob & { ticket: TicketRecord }) | undefined {
  const head = branchHead(turn, branch);
  for (const ticket of turn.state.tickets.filter(({ settled }) => !settled).toReversed()) {
    const work = workIn(ticket.job);
    const isOnItsHead = head === undefined || head === ticket.head;
    if (work?.lane === id && (isOnItsHead || isPushed(turn, branch, ticket))) return { ...work, ticket };
  }
  return undefined;
}

/** A builder's `noChange`. One that does not know that field says as much by changing nothing twice. */
function nothingToBuildIn(
  { state }: Turn,
  { reports: [{ report }], changes, leftOut, ticket }: AgentOutput<Worker>,
): NothingToBuild | null {
  if ("noChange" in report && report.noChange) return report.noChange;
  const isIdle = report.status.startsWith("DONE") && changes.length + leftOut.length === 0;
  const wasIdle = historyOf(state, ticket.job).countedFailures.at(-1)?.reason === say.NOTHING_CHANGED;
  return isIdle && wasIdle ? { kind: null, reason: report.summary } : null;
}

/** Places in the checklist, from 1. A report with no list says nothing, but a list leaves open whatever it omits. */
function workItemsIn(
  report: AgentOutput<Worker>["reports"][number]["report"],
  checklist: readonly string[],
): { doneItems: number[]; openItems: number[] } {
  const items = "workItems" in report ? report.workItems : null;
  const places = items ? checklist.map((_, index) => index + 1) : [];
  const isDone = (place: number): boolean => {
    const own = items?.filter(({ number }) => number === place) ?? [];
    return own.length > 0 && own.every((item) => item.isDone);
  };
  return { doneItems: places.filter(isDone), openItems: places.filter((place) => !isDone(place)) };
}

function receive(
  turn: Turn,
  subject: WorkSubject,
  { purpose, mergeFrom }: Assignment,
  { reports: [{ report }], changes, leftOut, trial, ticket }: AgentOutput<Worker>,
): Settlement | "pending" {
  const { slice, drafting } = subject;
  if (report.status === "NEEDS_CONTEXT" || report.status === "BLOCKED") {
    // A build may be finished, and blocked only by a wrong criterion, which a new plan mends.
    const mayBeSound = purpose === "build" && report.status === "BLOCKED" && !report.scopeRequest;
    const kept = mayBeSound && keepEdits(turn, subject, ticket, changes);
    return { ...subject.onObjection(report, ticket), ...kept };
  }
  const given = "answers" in report ? report.answers : [];
  const answers = ticket.findings.flatMap((id) => given.find((answer) => answer.id === id) ?? []);
  // A merge is a change even if it keeps our side of every file.
  const hasChanges = changes.length > 0 || mergeFrom !== undefined;
  const { doneItems, openItems } = workItemsIn(report, slice.checklist);
  const { disputes, unknown } = disputesIn(report, subject.testsIn?.(ticket.head) ?? []);
  const fault =
    openItems.length > 0
      ? itemsLeftOpen(slice.checklist, openItems)
      : (unknown.map(noSuchTest)[0] ?? faultInReport(ticket, answers, hasChanges || disputes.length > 0));
  const meant = leftOut.filter((file) => isMeant(file, slice, report.summary));
  const told = historyOf(turn.state, ticket.job).failures.flatMap((failure) => failure.leftOut ?? []);
  // A file that was left out fails the attempt only once. An agent that was told and does it again means it.
  if (fault || meant.some(({ path }) => !told.includes(path))) {
    const lost = fault ? worthTelling(leftOut, slice) : meant;
    return { ...refuse([fault ?? [], lost.map(leftOutFault)].flat()), leftOut: lost.map(({ path }) => path) };
  }

  // A change that went onto a newer commit is no longer what was tried.
  const hasPassed = hasChanges && !ticket.rebasedOn && trial.length > 0 && trial.every(wentAsRequired);
  const unkept = worthTelling(leftOut, slice);
  const byProducts = unkept.filter((file) => isByProduct(file, slice, report.summary));
  const work = (): HeldWork["work"] => ({
    slice: subject.id,
    purpose,
    hasChanges,
    commit: commitOf(turn.state, ticket) ?? ticket.head,
    // Parsing drops a fixer's answers, which are events of their own.
    report: workReport.parse(report),
    findings: ticket.findings,
    ...(doneItems.length > 0 && { doneItems }),
    ...(disputes.length > 0 && { disputes }),
    ...(leftOut.length > 0 && { leftOut: unkept.filter((file) => !byProducts.includes(file)) }),
    ...(byProducts.length > 0 && { byProducts: byProducts.map(({ path }) => path) }),
    ...(hasPassed && { trial: [...trial] }),
  });
  if (!hasChanges || (drafting ? commitOf(turn.state, ticket) : isPushed(turn, subject.branch, ticket))) {
    if (drafting) drafting.keep(work(), given);
    else finishWork(turn, { work: work(), answers });
    return DONE;
  }

  const text = subject.commitText(purpose, report);
  const settlement = commitChange(turn, subject, { ticket, changes, text, mergeFrom });
  if (settlement === HELD) turn.record("work.held", { ticket: ticket.id, work: work(), answers });
  return settlement;
}

/** Records work that its branch now holds, with the fixer's answers. */
export function finishWork(turn: Turn, { work, answers }: Pick<HeldWork, "work" | "answers">): void {
  turn.record("work.finished", work);
  for (const { id, outcome, explanation, cause } of answers) {
    const answer = { outcome, explanation, commit: work.commit, ...(cause && { cause }) };
    turn.record("finding.answered", { id, answer });
  }
}

/** A fixer's disputes of these tests, and the criteria that it named and that have none. */
function disputesIn(
  report: Report<Worker>,
  tests: readonly AcceptanceTest[],
): { disputes: NonNullable<Work["disputes"]>; unknown: string[] } {
  const given = testDisputes.parse(report).disputedTests ?? [];
  const disputes = tests.flatMap(({ seq, criterion }) => {
    const evidence = given.filter((each) => each.criterion === criterion).map((each) => each.evidence);
    return evidence.length > 0 ? [{ test: seq, evidence: evidence.join("\n") }] : [];
  });
  const unknown = given
    .map(({ criterion }) => criterion)
    .filter((id) => !tests.some(({ criterion }) => criterion === id));
  return { disputes, unknown };
}

function faultInReport(
  ticket: TicketRecord,
  answers: Report<"fixer">["answers"],
  hasDoneSomething: boolean,
): string | null {
  const unanswered = ticket.findings.filter((id) => !answers.some((answer) => answer.id === id));
  if (unanswered.length > 0) return say.leftUnanswered(unanswered);
  const disputesAll = answers.length > 0 && answers.every(({ outcome }) => outcome === "disputed");
  return hasDoneSomething || disputesAll ? null : say.NOTHING_CHANGED;
}

function contextFor(
  turn: Turn,
  role: Worker,
  subject: WorkSubject,
  ticket: TicketRecord,
  mergeFrom: string | undefined,
): RoleFacts[Worker] {
  const { state, config } = turn;
  const { slice, works, base } = subject;
  const acceptanceTests = (subject.testsIn?.(ticket.head) ?? []).map(
    ({ criterion, command, files, upheld }) => ({
      criterion,
      command,
      files: files.map(({ path }) => path),
      upheldBecause: upheld,
    }),
  );
  const context = {
    ...subject.background(),
    ...(acceptanceTests.length > 0 && { acceptanceTests }),
    slice,
    verify: config.verify,
    sliceLines: sizeLimit(turn),
    protectedPaths: protectedPaths(config),
    sandbox: sandboxAt(turn, ticket.head, writablePaths(slice.scope)),
    leftOut: leftOutOf(turn, works, ticket.head),
  };
  if (role === "builder") return context;
  const verification = state.verifications.findLast(({ head }) => head === ticket.head);
  return {
    ...context,
    findings: findingsInFull(turn, ticket.findings),
    sheet: sheetAnsweredBy(turn, ticket.findings),
    failedVerification: verification && !verification.passed && !mergeFrom ? verification.commands : [],
    conflict: mergeFrom ? { branch: base, paths: conflictBetween(turn, ticket.head, mergeFrom).both } : null,
    unneededLines: mergeFrom ? [] : unneededLinesIn(subject.untested?.()),
    ...subject.drafting?.facts(),
  };
}

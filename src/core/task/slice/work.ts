import { checkChange } from "../../change/check-change.ts";
import { protectedPaths } from "../../change/protected.ts";
import { writablePaths } from "../../change/scope.ts";
import * as say from "../../messages/slice.ts";
import type { Progress } from "../../model/progress.ts";
import type { Report } from "../../model/reports.ts";
import { receiptOf, type TicketRecord, type Work } from "../../model/state.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { type Delivery, refuse, runAgents } from "../../runs/agent-job.ts";
import { describeFindings } from "../../runs/brief.ts";
import { DONE, type Settlement } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import type { SliceLane } from "../lanes.ts";
import { type Task, taskBrief } from "../task.ts";

/** Having an agent change a slice's code, and committing what it hands back. */

export interface Assignment {
  /** `repair` mends a failed verification; `fix` answers findings. */
  readonly purpose: Work["purpose"];
  readonly head: string;
  readonly findings: readonly string[];
}

const PURPOSES: readonly Work["purpose"][] = ["build", "repair", "fix"];

export function runWorker(turn: Turn, task: Task, lane: SliceLane, assignment: Assignment): Progress {
  const { purpose, head, findings } = assignment;
  const role = purpose === "build" && !lane.fix ? "builder" : "fixer";
  return runAgents(turn, {
    role,
    name: jobName(lane, purpose, turn.snapshot.branches.has(lane.branch) ? head : null, openWork(turn, lane)),
    activity: say.working(lane.id, purpose),
    head,
    findings,
    tier: lane.slice.tier,
    failuresElsewhere:
      turn.state.works.filter((work) => work.slice === lane.id && work.purpose === "repair").length +
      (purpose === "repair" ? 1 : 0),
    calls: [{ name: role, facts: (ticket) => workFacts(turn, task, lane, ticket, role) }],
    receive: (delivery) => receive(turn, lane, purpose, delivery),
  });
}

/** The work in flight on this lane, unless someone has moved the branch from under it. */
export function workInFlight(turn: Turn, lane: SliceLane): (Assignment & { isPushed: boolean }) | undefined {
  const ticket = openWork(turn, lane);
  const purpose = PURPOSES.find((candidate) => ticket?.job.startsWith(`${lane.id}/${candidate}/`));
  return (
    ticket &&
    purpose && {
      purpose,
      head: ticket.head,
      findings: ticket.findings,
      isPushed: isPushed(turn, lane, ticket),
    }
  );
}

function openWork(turn: Turn, lane: SliceLane): TicketRecord | undefined {
  const branchHead = turn.snapshot.branches.get(lane.branch);
  return turn.state.tickets.findLast(
    (ticket) =>
      !ticket.settled &&
      ticket.job.startsWith(`${lane.id}/`) &&
      (branchHead === undefined || branchHead === ticket.head || isPushed(turn, lane, ticket)),
  );
}

/** Attempts at a first commit are one job, however the base moves meanwhile. */
function jobName(
  lane: SliceLane,
  purpose: string,
  head: string | null,
  open: TicketRecord | undefined,
): string {
  return open?.job ?? `${lane.id}/${purpose}/${head ?? "new"}`;
}

function isPushed({ state, snapshot }: Turn, lane: SliceLane, { id }: TicketRecord): boolean {
  const commit = receiptOf(state, `commit/${id}`)?.sha;
  if (commit === undefined) return false;
  return receiptOf(state, `push/${id}`) !== undefined || snapshot.branches.get(lane.branch) === commit;
}

function receive(
  turn: Turn,
  lane: SliceLane,
  purpose: Work["purpose"],
  { reports: [{ report }], changes, ticket }: Delivery<"builder" | "fixer">,
): Settlement | "pending" {
  if (report.status === "NEEDS_CONTEXT" || report.status === "BLOCKED") {
    return { outcome: "doubted", reason: say.couldNotFinish(report) };
  }
  const given = "answers" in report ? report.answers : [];
  const answers = ticket.findings.flatMap((id) => given.find((answer) => answer.id === id) ?? []);
  const hasChanges = changes.length > 0;

  if (!isPushed(turn, lane, ticket)) {
    const faults = [...faultsInReport(ticket, answers, hasChanges)];
    if (hasChanges) {
      const tree = turn.facts.get("tree", { commit: ticket.head });
      faults.push(...checkChange({ changes, scope: lane.slice.scope, config: turn.config, tree }));
    }
    if (faults.length > 0) return refuse(faults);
  }
  if (hasChanges && !isPushed(turn, lane, ticket)) {
    const message = say.commitMessage(turn.situation.number, lane.id, report);
    const sha = turn.write(`commit/${ticket.id}`, () => ({
      kind: "commit",
      parent: ticket.head,
      message,
      changes,
    }))?.sha;
    const isNew = !turn.snapshot.branches.has(lane.branch);
    if (sha) turn.write(`push/${ticket.id}`, () => ({ kind: "branch", branch: lane.branch, sha, isNew }));
    return "pending";
  }

  const commit = receiptOf(turn.state, `commit/${ticket.id}`)?.sha ?? ticket.head;
  turn.record("work.finished", {
    slice: lane.id,
    purpose,
    hasChanges,
    commit,
    report,
    findings: ticket.findings,
  });
  for (const { id, outcome, explanation } of answers) {
    turn.record("finding.answered", { id, answer: { outcome, explanation, commit } });
  }
  return DONE;
}

function faultsInReport(
  ticket: TicketRecord,
  answers: Report<"fixer">["answers"],
  hasChanges: boolean,
): string[] {
  const unanswered = ticket.findings.filter((id) => !answers.some((answer) => answer.id === id));
  if (unanswered.length > 0) return [say.leftUnanswered(unanswered)];
  const disputesAll = answers.length > 0 && answers.every(({ outcome }) => outcome === "disputed");
  return hasChanges || disputesAll ? [] : [say.NOTHING_CHANGED];
}

function workFacts(
  turn: Turn,
  task: Task,
  lane: SliceLane,
  ticket: TicketRecord,
  role: "builder" | "fixer",
): RoleFacts["builder" | "fixer"] {
  const { state, config } = turn;
  const { plan, slice, criteria, fix } = lane;
  const isRelevant = (work: Work): boolean =>
    fix !== null || [slice.id, ...slice.blockedBy].includes(work.slice);
  const facts = {
    ...taskBrief(turn, task, writablePaths(slice.scope)),
    plan,
    slice,
    criteria,
    verify: config.verify,
    sliceLines: config.limits.sliceLines,
    protectedPaths: protectedPaths(config),
    capsules: state.works
      .filter(isRelevant)
      .map((work) => ({ slice: work.slice, text: work.report.capsule })),
  };
  if (role === "builder") return facts;
  const verification = state.verifications.findLast(({ head }) => head === ticket.head);
  const failedVerification = verification && !verification.passed ? verification.commands : [];
  return { ...facts, findings: describeFindings(turn, ticket.findings), failedVerification };
}

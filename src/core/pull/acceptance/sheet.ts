import type { CommandRun } from "../../../ticket/result.ts";
import { omittedFrom } from "../../briefing/notice.ts";
import { weakenedTests } from "../../change/weakened-tests.ts";
import { findingsAgainst } from "../../findings/findings.ts";
import { isLearningJob, jobName, writeName } from "../../ledger/names.ts";
import type { SheetRequest } from "../../ledger/state.ts";
import * as say from "../../messages/pull-sheet.ts";
import { leftUnaudited } from "../../messages/review.ts";
import type { Criterion } from "../../model/plan.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { unacceptedDependencies } from "../../review/dependencies.ts";
import { diffForReviewers } from "../../review/diff.ts";
import { auditorsOwn, screenshotsOf } from "../../review/audit-evidence.ts";
import { factsForAudit, type ReviewSubject } from "../../review/panel.ts";
import { refuse, runAgents } from "../../runs/agent-job.ts";
import { briefFor, hiddenTextIn } from "../../runs/brief.ts";
import { totalCost } from "../../runs/cost.ts";
import { DONE, type JobProgress } from "../../runs/job.ts";
import { isMuted } from "../../talk/replies.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runCommands } from "../../verify/commands-job.ts";
import { obstacleTo } from "../obstacle.ts";
import { needsProof } from "../proof/check.ts";
import { provingOf } from "../proof/standing.ts";
import { closedBy } from "./points.ts";

/** Makes the sheet of a person's pull request: the repository's commands run, and an auditor reads the result. */

/** Runs the next step. Call it for as long as the request has no audit. */
export function gatherEvidence(turn: Turn, pull: Pull, request: SheetRequest): Progress {
  const { number } = pull;
  const isVerifying = turn.config.verify.length > 0 && !request.verified;
  const progress = isVerifying ? verify(turn, pull, request) : audit(turn, pull, request);
  const obstacle = obstacleTo(turn, `sheet-${number}`, progress);
  if (obstacle && isVerifying) {
    // The change can still be read, and the sheet then says that nothing ran.
    const name = jobName.sheet(number, request.seq, "verify");
    const reason = turn.state.tickets.findLast(({ job }) => job === name || isLearningJob(job))?.settled
      ?.reason;
    turn.record("sheet.verified", { pull: number, outcome: null, trouble: reason || obstacle.headline });
  } else if (obstacle) {
    giveUpSheet(turn, request, "abandoned", say.couldNotRun(obstacle));
  }
  return progress;
}

/** Ends a request, and tells whoever is still waiting for its sheet why there is none. */
export function giveUpSheet(
  turn: Turn,
  request: SheetRequest,
  how: "outdated" | "abandoned",
  why: string,
): void {
  turn.record("sheet.closed", { pull: request.pull, how });
  if (!request.audit && !isMuted(turn.state, request.by))
    turn.say(writeName.noSheet(request.seq), request.pull, say.noSheet(request.by, why));
}

function verify(turn: Turn, { number: pull, isFork, baseHead }: Pull, request: SheetRequest): JobProgress {
  const { seq, head, isSealed = isFork } = request;
  return runCommands(turn, {
    name: jobName.sheet(pull, seq, "verify"),
    activity: say.runningCommands(pull),
    head,
    isFork: isSealed,
    isOptional: true,
    commands: turn.config.verify,
    proof: null,
    exemption: "",
    comparesWith: () => turn.facts.diff(baseHead, head).mergeBase,
    record: (outcome) => turn.record("sheet.verified", { pull, outcome, trouble: null }),
  });
}

function audit(turn: Turn, pull: Pull, request: SheetRequest): JobProgress {
  const { number } = pull;
  const { seq, head, description, askedAt, isSealed = pull.isFork } = request;
  const name = jobName.sheet(number, seq, "audit");
  const isProving = needsProof(turn, pull) && provingOf(turn, pull).standing === "running";
  if (isProving && !turn.state.tickets.some(({ job }) => job === name)) return say.AWAITING_PROOF;

  const criteria = criteriaOf(request);
  const subject: ReviewSubject = {
    pull,
    head,
    findings: findingsAgainst(turn, pull),
    plan: null,
    slice: null,
    verification: runsOn(turn, request),
    concerns: [],
    reviewers: 1,
    brief: (paths) =>
      briefFor(turn, { number, ...description }, pull.comments, paths, {
        seenAt: askedAt,
        alsoLinked: closedBy(turn, number, description),
      }),
  };
  return runAgents(turn, {
    role: "auditor",
    name,
    activity: say.gatheringEvidence(number),
    head,
    isFork: isSealed,
    isOptional: true,
    images: () => screenshotsOf(turn, subject, criteria).images,
    calls: [
      {
        name: "auditor",
        facts: (ticket): RoleFacts["auditor"] => ({
          ...factsForAudit(turn, subject, ticket),
          ...auditorsOwn(turn, subject, criteria),
          arePoints: true,
        }),
      },
    ],
    receive: ({ reports: [{ report }] }) => {
      const { summary, deviations, evidence } = report;
      const unaudited = criteria.filter(({ id }) => !evidence.some(({ criterion }) => criterion === id));
      if (unaudited.length > 0) return refuse([leftUnaudited(unaudited.map(({ id }) => id))]);
      const findings = report.findings.map(({ severity, title, problem, path, line }) => ({
        severity,
        title,
        problem,
        path,
        line,
      }));
      turn.record("sheet.audited", { pull: number, audit: { summary, deviations, findings, evidence } });
      return DONE;
    },
  });
}

/** A point says only what must hold, and nothing is invented for a criterion's other fields. */
function criteriaOf({ points }: SheetRequest): Criterion[] {
  const unknown = { given: "", when: "", shouldNot: "", command: "" };
  return points.map((outcome, index) => ({ id: `C${index + 1}`, outcome, ...unknown }));
}

/** The sheet's own commands, and a proof of the same commit. */
function runsOn({ state }: Turn, { pull, head, verified }: SheetRequest): CommandRun[] {
  const proof = state.proofs.get(pull)?.run;
  const proofRuns = proof?.head === head ? proof.commands.filter(({ stage }) => stage !== "setup") : [];
  return [...(verified?.outcome?.commands ?? []), ...proofRuns];
}

export function sheetFor(turn: Turn, pull: Pull, request: SheetRequest, report: say.Audit): string {
  const { state, facts, config } = turn;
  const jobs = (["verify", "audit"] as const).map((run) => jobName.sheet(pull.number, request.seq, run));
  const tickets = state.tickets.filter(({ job }) => jobs.includes(job));
  const diff = facts.diff(pull.baseHead, request.head);
  return say.sheet({
    request,
    criteria: criteriaOf(request),
    audit: report,
    runs: runsOn(turn, request),
    isSealed: request.isSealed ?? pull.isFork,
    openFindings: findingsAgainst(turn, pull).filter(({ cleared }) => !cleared),
    dependencies: unacceptedDependencies(turn, { baseHead: pull.baseHead, head: request.head }),
    weakened: weakenedTests(diff.files),
    unread: diffForReviewers(diff, request.head, config).unread.map(({ path }) => path),
    deferrals: state.deferrals.map(({ text }) => text),
    hiddenText: hiddenTextIn(turn, { text: request.description, url: pull.url }, pull.comments),
    omitted: omittedFrom(tickets),
    cost: totalCost(tickets),
    runCount: tickets.length,
  });
}

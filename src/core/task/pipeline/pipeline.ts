import { awaitBots } from "../../gate/awaited-bots.ts";
import { gating, thresholdsOf } from "../../gate/threshold.ts";
import { isRoundJob, jobName, writeName } from "../../ledger/names.ts";
import type { Round } from "../../ledger/state.ts";
import { awaitingTests } from "../../messages/acceptance-tests.ts";
import * as say from "../../messages/merging.ts";
import { CONFIG_ASKS_MORE, POSTING_REVIEW } from "../../messages/review.ts";
import { ANSWERING_FIRST } from "../../messages/talk.ts";
import type { Phase } from "../../model/labels.ts";
import type { Pull } from "../../model/snapshot.ts";
import { type ReviewSubject, runAudit, runFixReview, runReview } from "../../review/panel.ts";
import { publishReviews } from "../../review/publish.ts";
import { currentRounds, isOfKind, isThorough, openRequest } from "../../review/rounds.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { leftOutOf } from "../../worker/run-worker.ts";
import { askForAcceptance, currentSheet } from "../acceptance/sheet.ts";
import { testFilesOn, testsOn } from "../model/acceptance-tests.ts";
import { sliceToWorkOn } from "../model/fix-slice.ts";
import { awaitsAnswer } from "../model/inquiries.ts";
import { droppedTitles, findingsOf, type Lane, worksOf } from "../model/lanes.ts";
import { panelForLane } from "../model/reviewers.ts";
import { modeOf, type Task, taskBrief } from "../model/task.ts";
import { untestedOn } from "../model/untested.ts";
import { holdForBase } from "./branch-rules.ts";
import { type CiStanding, observeChecks, waitForChecks } from "./ci.ts";
import { isEarly, isOvertaken, runsForEarlyAudit } from "./early-audit.ts";
import { fixFindings, isMendedInPlace, repairVerification } from "./fixes.ts";
import { holdGuardedTests } from "./guarded-tests.ts";
import { joinTests } from "./join-tests.ts";
import { awaitGitHub } from "./lag.ts";
import { merge } from "./merging.ts";
import { holdProtectedPaths } from "./protected-paths.ts";
import { restyleTitle } from "./retitling.ts";
import { holdsOnlyReviewedWork } from "./reviewed-commits.ts";
import { smallFixOn } from "./small-fix.ts";
import { mergeBaseIn, resolveConflict, syncWithBase } from "./sync.ts";
import { holdAcceptanceTests, settleTests, withWayOut } from "./test-disputes.ts";
import { hasNewCommands, runVerification, trialOf, verificationOf } from "./verification.ts";

type Evidence = Pick<ReviewSubject, "verification" | "isUnconfirmed" | "predatesTests" | "areFromSlices">;

/** Where a lane has got to. */
export interface Stage extends Progress {
  readonly phase: Phase;
  /** Every gate is passed, and only the merge is left. */
  readonly isClear?: boolean;
  /** The lane is only waiting for other slices or the tester, so the task's headline leaves it out. */
  readonly isQueued?: boolean;
  /** A person is asked about a write that this lane needs, and that GitHub has refused. */
  readonly isRefused?: boolean;
}

/**
 * Takes one of our open pull requests towards its merge. It starts from the top each time, so whatever
 * changes sends the pull request back to the first step that no longer holds.
 */
export function advancePull(turn: Turn, task: Task, lane: Lane, pull: Pull): Stage {
  const building = lane.slice ? "build" : "review";
  if (pull.baseBranch !== lane.base) return { phase: building, ...holdForBase(turn, lane, pull) };
  if (turn.snapshot.branches.get(lane.branch) !== pull.head)
    return { phase: building, ...awaitGitHub(turn, say.commitNeverShown(pull)) };

  holdProtectedPaths(turn, lane, pull);
  holdGuardedTests(turn, lane, pull);
  const ci = observeChecks(turn, task, lane, pull);
  const bots = awaitBots(turn, pull);
  const troubled = holdAcceptanceTests(turn, lane, pull);
  const subject = (): ReviewSubject =>
    reviewSubjectOf(turn, task, lane, pull, { verification: verificationOf(turn, pull)?.commands ?? [] });
  const testing = settleTests(turn, lane, troubled, subject) ?? joinTests(turn, task, lane, pull);
  const stage = testing
    ? { phase: phaseOfRework(turn, lane, pull), ...testing }
    : withWayOut(turn, lane, pull, troubled, nextStep(turn, task, lane, pull, ci, bots));
  return ci.asking && !stage.ask ? { ...stage, ...ci.asking, isQueued: false } : stage;
}

function nextStep(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  ci: CiStanding,
  bots: Progress | null,
): Stage {
  const resolving = resolveConflict(turn, task, lane, pull);
  if (resolving) return { phase: "review", ...resolving };

  const verification = verificationOf(turn, pull);
  if (!verification) {
    const verifying = advanceVerification(turn, lane, pull);
    reviewBeside(turn, task, lane, pull);
    return { phase: phaseOfRework(turn, lane, pull), ...verifying };
  }
  if (!verification.passed) {
    return { phase: phaseOfRework(turn, lane, pull), ...repairVerification(turn, task, lane, pull) };
  }

  const isReady =
    !pull.isDraft ||
    turn.tryWrite(writeName.ready(pull.number), () => ({ kind: "ready-for-review", pullId: pull.id }));
  const checks = (): Progress | null => waitForChecks(turn, pull, ci);
  const review =
    advanceReview(turn, task, lane, pull, { verification: verification.commands }) ??
    advanceFindings(turn, task, lane, pull, checks) ??
    checks();
  if (review) return { phase: "review", ...review };
  if (pull.isDraft) return { phase: "review", ...(isReady ? say.stillDraft(pull) : say.CATCHING_UP) };
  if (testsOn(turn, lane).some(({ failsOnBase }) => !failsOnBase))
    return { phase: "review", isQueued: true, ...awaitingTests(lane.id) };
  if (bots) return { phase: "review", ...bots };
  if (restyleTitle(turn, task, lane, pull)) return { phase: "review", ...say.retitling(pull) };

  const accepted = (lane.lands && currentSheet(turn, pull)?.accepted) || null;
  if (lane.lands && !accepted) {
    const audit = roundOf(turn, lane, pull, "audit") ?? null;
    return { phase: "uat", ...askForAcceptance(turn, task, lane, { pull, verification, audit }) };
  }
  if (awaitsAnswer(turn.state, pull)) return { phase: "land", ...ANSWERING_FIRST };
  const sync = syncWithBase(turn, pull, accepted);
  if (sync) return { phase: "land", ...sync };
  return { phase: "land", isClear: true, ...merge(turn, task, lane, pull) };
}

/** Whether reviewers have reported on the code as it now stands. */
export function isReviewed(turn: Turn, lane: Lane, pull: Pull): boolean {
  if (roundOf(turn, lane, pull, "review")) return true;
  return roundOf(turn, lane, pull, "audit") !== undefined && !needsOwnReview(turn, lane, pull);
}

/** A new command may need files that reached the base with it, so a lane that lands takes those in first. */
function advanceVerification(turn: Turn, lane: Lane, pull: Pull): Progress {
  // A review of this same commit is already paid for, so it is left to finish while the commit is verified again.
  for (const { id, job, head } of turn.state.tickets) {
    if (head === pull.head && isRoundJob(job, pull.number)) turn.keepRun(id);
  }
  const needsBase =
    lane.lands && hasNewCommands(turn, pull) && turn.facts.diff(pull.baseHead, pull.head).behindBy > 0;
  return needsBase ? mergeBaseIn(turn, pull) : runVerification(turn, lane, pull);
}

/**
 * Reviews a commit whose trial passed, or audits a landing, while it is being verified. A round starts only while that
 * verification runs, so that it cannot take its slot. What the round finds is fixed only after verification has passed.
 */
function reviewBeside(turn: Turn, task: Task, lane: Lane, pull: Pull): void {
  const trial = trialOf(turn, lane, pull);
  const isUnderWay = turn.state.tickets.some(
    ({ job, head, settled }) =>
      !settled &&
      head === pull.head &&
      (job === jobName.verify(pull.number, head) || isRoundJob(job, pull.number)),
  );
  if (!isUnderWay) return;
  const ofSlices = trial ? undefined : runsForEarlyAudit(turn, lane, pull);
  // Only a commit of acceptance tests can stand between a trial and the head.
  const predatesTests = !turn.state.works.some(
    ({ commit, hasChanges }) => hasChanges && commit === pull.head,
  );
  if (trial)
    advanceReview(turn, task, lane, pull, {
      verification: trial,
      isUnconfirmed: true,
      ...(predatesTests && { predatesTests }),
    });
  else if (ofSlices && !needsOwnReview(turn, lane, pull))
    advanceReview(turn, task, lane, pull, {
      verification: ofSlices,
      isUnconfirmed: true,
      areFromSlices: true,
    });
}

/** Runs the review, and the audit of a lane that lands. Returns null when neither is due. */
function advanceReview(turn: Turn, task: Task, lane: Lane, pull: Pull, evidence: Evidence): Progress | null {
  if (!publishReviews(turn, pull)) return POSTING_REVIEW;
  const subject = reviewSubjectOf(turn, task, lane, pull, evidence);
  const open = gating(subject.findings, thresholdsOf(turn.config, "slices"));

  const review = roundOf(turn, lane, pull, "review");
  const needsAudit = lane.lands && !(modeOf(turn.state) === "light" && lane.slice !== null);
  // A trial's pictures are not kept, so an audit that is to cite them waits for verification's.
  const lacksPictures =
    evidence.isUnconfirmed && evidence.verification.some(({ screenshots }) => screenshots);
  const mayAudit = needsAudit && !lacksPictures;
  if (!review && needsOwnReview(turn, lane, pull)) {
    const fixed = smallFixOn(turn, lane, pull);
    if (fixed && needsAudit && !mayAudit) return null;
    const criteria = mayAudit ? lane.criteria : null;
    if (fixed) return runFixReview(turn, subject, fixed, criteria);
    const isOutgrown = currentRounds(turn, pull, subject.findings).some(
      (round) => !isThorough(round, subject.reviewers, turn.config),
    );
    const isShared = lane.slice !== null && !roundOf(turn, lane, pull, "audit");
    const progress = runReview(turn, subject, isShared ? criteria : null);
    return { ...(isOutgrown && { note: CONFIG_ASKS_MORE }), ...progress };
  }
  // The audit waits until a review's findings are fixed. With no review, the audit itself must judge them.
  const isAuditDue = mayAudit && !roundOf(turn, lane, pull, "audit") && (!review || open.length === 0);
  return isAuditDue ? runAudit(turn, subject, lane.criteria) : null;
}

/** Has the gating findings fixed. Returns null once no finding holds the merge. */
function advanceFindings(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  checks: () => Progress | null,
): Progress | null {
  const open = gating(findingsOf(turn, lane), thresholdsOf(turn.config, "slices"));
  if (open.length === 0) return null;
  // One fix slice should cover all of a landing's faults, so running CI gets to finish first.
  const waiting = isMendedInPlace(turn, lane) ? null : checks();
  return waiting && !waiting.ask ? waiting : fixFindings(turn, task, lane, pull, open);
}

function needsOwnReview(turn: Turn, lane: Lane, pull: Pull): boolean {
  return (
    lane.slice !== null ||
    turn.state.restores.length > 0 ||
    openRequest(turn.state, pull.number) !== undefined ||
    !holdsOnlyReviewedWork(turn, lane, pull)
  );
}

function roundOf(turn: Turn, lane: Lane, pull: Pull, kind: Round["kind"]): Round | undefined {
  // An audit counts only for the plan that it was given.
  const since = kind === "audit" ? (turn.state.adopted?.seq ?? 0) : 0;
  const { reviewers } = panelForLane(turn, lane, pull);
  return currentRounds(turn, pull, findingsOf(turn, lane)).findLast(
    (round) =>
      isOfKind(round, kind) &&
      round.seq > since &&
      isThorough(round, reviewers, turn.config) &&
      !isOvertaken(turn, pull, round),
  );
}

/** Verifying a fix or a sync is part of the phase that called for it, not a return to building. */
function phaseOfRework(turn: Turn, lane: Lane, pull: Pull): Phase {
  if (lane.lands && currentSheet(turn, pull)?.accepted) return "land";
  return !lane.slice || turn.state.rounds.some((round) => round.pull === pull.number) ? "review" : "build";
}

function reviewSubjectOf(turn: Turn, task: Task, lane: Lane, pull: Pull, evidence: Evidence): ReviewSubject {
  return {
    pull,
    head: pull.head,
    findings: findingsOf(turn, lane),
    plan: lane.plan,
    slice: lane.slice && sliceToWorkOn(turn, lane, "fix"),
    ...evidence,
    isEarly: (ticket) => isEarly(turn.state, lane, ticket),
    concerns: worksOf(turn.state, lane).flatMap(({ report }) => report.concerns),
    leftOut: leftOutOf(turn, worksOf(turn.state, lane), pull.head),
    testersFiles: testFilesOn(turn, lane),
    dropped: droppedTitles(turn.state),
    reviewers: panelForLane(turn, lane, pull).reviewers,
    untested: () => untestedOn(turn, lane, pull),
    brief: (paths) => taskBrief(turn, task, paths, lane),
  };
}

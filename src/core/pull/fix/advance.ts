/** Takes a `/sw fix` from its command to its end. A draft is written, verified and reviewed, and only then pushed. */
import { jobName, pullFixId, writeName } from "../../ledger/names.ts";
import { type Draft, lastRetry, type PullFix } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
import type { Pull } from "../../model/snapshot.ts";
import { MAX_FAILURES } from "../../runs/attempts.ts";
import type { JobProgress } from "../../runs/job.ts";
import { failsForHosts } from "../../runs/network.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { basisOf, runCommands } from "../../verify/commands-job.ts";
import { hasRoundsLeft } from "../../worker/fix-rounds.ts";
import { obstacleTo } from "../obstacle.ts";
import { objectionsTo, predatesRestore, resultsOf, runningFix, sentBack } from "./drafts.ts";
import { endAfterRestore, giveUp, reportAnswers } from "./end.ts";
import { runFixer } from "./fixer.ts";
import { writePatch } from "./patch.ts";
import { finishPush, pushDraft, pushedDraft } from "./push.ts";
import { reviewDraft } from "./review.ts";

/** Moves the running fix on, if there is one. Returns its progress if it is to hold the gate meanwhile. */
export function advanceFix(turn: Turn, pull: Pull): Progress | null {
  dropScratchRefs(turn);
  const fix = runningFix(turn.state);
  if (!fix) return null;
  if (predatesRestore(turn.state, fix)) return endAfterRestore(turn, pull, fix);
  const pushed = pushedDraft(turn, pull, fix);
  if (pushed) return finishPush(turn, pull, fix, pushed);
  const upset = upsetOf(pull, fix);
  if (upset) return giveUp(turn, pull, fix, upset);

  const refusedBefore = turn.refusedWrites.length;
  const step = fix.isPatch ? patchStep(turn, pull, fix) : commitStep(turn, pull, fix);
  if (!step || fix.outcome) return null;

  // No task is there to pause, and a person's pull request must not wait on Slicewise, so any trouble ends the fix.
  const [refusal] = turn.refusedWrites.slice(refusedBefore);
  if (refusal && !step.refusal) return giveUp(turn, pull, fix, say.refused(refusal));
  const obstacle = obstacleTo(turn, pullFixId(fix.seq), step);
  if (obstacle) return giveUp(turn, pull, fix, say.cannotGoOn(obstacle));
  return fix.isPatch ? null : step;
}

/** What has happened since the command, if that ends the fix. A patch overwrites nothing, so it outlasts a push. */
function upsetOf(pull: Pull, fix: PullFix): string | null {
  if (pull.state !== "open") return say.noLongerOpen(pull.state);
  if (fix.isPatch) return null;
  if (pull.head !== fix.head) return say.BRANCH_MOVED;
  return pull.baseBranch === fix.base ? null : say.BASE_CHANGED;
}

function patchStep(turn: Turn, pull: Pull, fix: PullFix): JobProgress | null {
  return fix.patch ? reportAnswers(turn, pull, fix) : writePatch(turn, pull, fix);
}

function commitStep(turn: Turn, pull: Pull, fix: PullFix): JobProgress | null {
  const draft = fix.drafts.at(-1);
  if (!draft) {
    const asked = fix.points.filter(({ isRequired }) => isRequired);
    return runFixer(turn, pull, fix, asked);
  }
  const { commit, verification, review } = draft;
  if (commit === fix.head || turn.facts.diff(fix.head, commit).files.length === 0)
    return reportAnswers(turn, pull, fix);

  // GitHub serves a commit that no ref holds, though it does not promise to. So a refusal here stops nothing.
  const keep = { kind: "scratch-ref", sha: commit, isKept: true } as const;
  if (!turn.tryWrite(writeName.keepDraft(fix.seq, commit), () => keep))
    return { headline: say.drafting(fix) };

  const isRetried = verification?.outOfMinutes !== undefined && verification.seq < lastRetry(turn.state);
  if (!verification || verification.basis !== basisOf(turn) || isRetried)
    return verify(turn, pull, fix, draft);
  if (!verification.passed) {
    const failures = ownDrafts(fix).filter((each) => each.verification?.passed === false);
    const lacksHost = failsForHosts(ownDrafts(fix).flatMap((each) => each.verification ?? []));
    const isHopeless =
      verification.outOfMinutes !== undefined || failures.length >= MAX_FAILURES || lacksHost;
    return isHopeless
      ? giveUp(turn, pull, fix, say.neverVerified(verification))
      : runFixer(turn, pull, fix, []);
  }
  if (!review) return reviewDraft(turn, pull, fix, draft);

  const returned = sentBack(fix);
  if (returned.length > 0 && mayTryAgain(turn, fix)) return runFixer(turn, pull, fix, returned);
  const results = resultsOf(fix);
  const objections = objectionsTo(fix);
  return objections.length === 0 && results.some(({ isMended }) => isMended)
    ? pushDraft(turn, pull, fix, commit)
    : giveUp(turn, pull, fix, say.neverPassedReview(objections, results));
}

function verify(turn: Turn, { baseHead, head }: Pull, fix: PullFix, { commit }: Draft): JobProgress {
  return runCommands(turn, {
    name: jobName.verifyDraft(fix.seq, commit),
    activity: say.verifyingDraft(commit),
    head: commit,
    basis: basisOf(turn),
    commands: turn.config.verify,
    proof: null,
    exemption: "",
    comparesWith: () => turn.facts.diff(baseHead, head).mergeBase,
    record: (verification) => turn.record("pull-fix.verified", { verification }),
  });
}

/** Another round needs room in the budget, and a last round that changed something. */
function mayTryAgain(turn: Turn, fix: PullFix): boolean {
  const reviewed = ownDrafts(fix).filter(({ review }) => review);
  const [last, before] = [reviewed.at(-1), fix.drafts.at(-2)];
  return !last || (last.commit !== before?.commit && hasRoundsLeft(turn, reviewed.length - 1));
}

/** The drafts since the command. A `/sw retry` takes over the earlier ones, and counts afresh. */
function ownDrafts({ drafts, seq }: PullFix): Draft[] {
  return drafts.filter((draft) => draft.seq > seq);
}

function dropScratchRefs(turn: Turn): void {
  const { pullFixes } = turn.state;
  for (const [index, { seq, head, drafts, outcome }] of pullFixes.entries()) {
    if (outcome === null || pullFixes[index + 1]?.resumes) continue;
    for (const { commit: sha } of drafts.filter(({ commit }) => commit !== head))
      turn.tryWrite(writeName.dropDraft(seq, sha), () => ({ kind: "scratch-ref", sha, isKept: false }));
  }
}

import { findingsAgainst, setSystemBlockers } from "../findings/findings.ts";
import { askAboutBots, awaitBots } from "../gate/awaited-bots.ts";
import { observeCoverage } from "../gate/coverage.ts";
import type { GateInput } from "../gate/input.ts";
import { thresholdsOf } from "../gate/threshold.ts";
import { causeKey, isRoundJob, seenId, writeName } from "../ledger/names.ts";
import * as sayOf from "../messages/findings.ts";
import * as say from "../messages/review.ts";
import type { Pull } from "../model/snapshot.ts";
import { runReview } from "../review/panel.ts";
import { panelForChange } from "../review/panel-size.ts";
import { publishReviews } from "../review/publish.ts";
import { fingerprintOf, openRequest, roundsOn } from "../review/rounds.ts";
import { briefFor } from "../runs/brief.ts";
import { isMuted } from "../talk/replies.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";
import { advanceAcceptance } from "./acceptance/check.ts";
import type { ObservedPull } from "./observe-pull.ts";
import { obstacleTo } from "./obstacle.ts";
import { advanceProof } from "./proof/check.ts";

/** Judges a pull request that Slicewise is not building: its findings, and a review if one was asked for. */
export function judgeOrdinaryPull(turn: Turn, { isOwn, ...observed }: ObservedPull): GateInput {
  const { pull } = observed;
  // A running task is about to close the pull request of a dropped slice, so no review is paid for.
  if (!isOwn) requestAutomaticReview(turn, pull);
  const review = runRequestedReview(turn, pull);
  const otherGates = isOwn ? [] : [advanceProof(turn, pull), advanceAcceptance(turn, pull)];
  const isPublished = publishReviews(turn, pull);
  const bots = awaitBots(turn, pull);
  const asking = askAboutBots(turn, pull);
  const last = roundsOn(turn.state, pull.number).at(-1);
  const ownReview = !last ? "none" : last.fingerprint === fingerprintOf(turn, pull) ? "current" : "outdated";
  return {
    ...observed,
    findings: findingsAgainst(turn, pull),
    thresholds: thresholdsOf(turn.config, "others"),
    coverage: observeCoverage(turn, pull, ownReview),
    awaitsReview: review !== null,
    otherGates: otherGates.filter((check) => check !== null),
    hold: review ?? (isPublished ? (asking ?? bots) : say.POSTING_REVIEW),
  };
}

/**
 * With `review.auto`, requests a review whenever a pull request holds code that no round has seen. Its author
 * must be a writer, or Slicewise on a writer's behalf.
 */
function requestAutomaticReview(turn: Turn, pull: Pull): void {
  const { state, config, facts } = turn;
  if (!config.review.auto || pull.isDraft) return;
  const { login } = pull.author;
  if (login !== turn.situation.self && !facts.isWriter(login, { fresh: false })) return;
  // A stop must cost nothing, so the code that a task left is reviewed only once someone changes it.
  const isLeftByTask =
    state.works.some(({ commit }) => commit === pull.head) ||
    state.tickets.some(({ head, seq }) => head === pull.head && seq < (state.stop?.seq ?? 0));
  if (isLeftByTask) return;
  const last = roundsOn(state, pull.number).at(-1);
  const request = state.reviewRequests.findLast((candidate) => candidate.pull === pull.number);
  const isTried = request?.head === pull.head && request.seq > (last?.seq ?? 0);
  if (isTried || last?.fingerprint === fingerprintOf(turn, pull)) return;
  const isPaid = (content: string): boolean => state.seen.has(seenId.paidReview(content));
  if (state.restores.length > 0 && (isPaid(pull.head) || isPaid(fingerprintOf(turn, pull)))) return;
  turn.record("review.requested", { pull: pull.number, head: pull.head, by: turn.situation.self });
}

function runRequestedReview(turn: Turn, pull: Pull): Progress | null {
  const request = openRequest(turn.state, pull.number);
  if (!request) return null;
  const progress = runReview(turn, {
    pull,
    head: request.head,
    findings: findingsAgainst(turn, pull),
    plan: null,
    slice: null,
    verification: [],
    concerns: [],
    reviewers: panelForChange(turn, { baseHead: pull.baseHead, head: request.head }, null).reviewers,
    brief: (paths) => briefFor(turn, pull, pull.comments, paths),
  });

  const failure = obstacleTo(turn, `review-${pull.number}`, progress);
  if (!failure) return progress;
  turn.record("review.withdrawn", { pull: pull.number });
  const lastRun = turn.state.tickets.findLast(
    ({ seq, job }) => seq > request.seq && isRoundJob(job, pull.number),
  );
  setSystemBlockers(turn, pull.number, "failed-review", [
    {
      key: causeKey.failedReview(request.seq),
      url: lastRun?.settled?.url ?? null,
      ...sayOf.unfinishedReview(failure),
    },
  ]);
  const author = turn.state.stop?.by ?? pull.author.login;
  const person = request.by === turn.situation.self ? author : request.by;
  if (!isMuted(turn.state, request.by))
    turn.say(writeName.reviewFailed(request.seq), pull.number, say.reviewFailed(person, failure));
  return null;
}

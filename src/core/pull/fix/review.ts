/**
 * Reviews a draft. It is no round of the pull request's: the draft may never reach the branch, so nothing that the
 * reviewers say of it raises or clears a finding.
 */
import { weakenedTests } from "../../change/weakened-tests.ts";
import { holdsMerge, thresholdsOf } from "../../gate/threshold.ts";
import type { Point } from "../../ledger/events.ts";
import { jobName } from "../../ledger/names.ts";
import type { Draft, PullFix } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
import type { ReviewFinding } from "../../model/reports.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { diffForReviewers, digest } from "../../review/diff.ts";
import { decidingJudgement, findingsIn, gapsIn } from "../../review/outcome.ts";
import { panelOf } from "../../review/panel.ts";
import { panelForChange, whyThreeFor } from "../../review/panel-size.ts";
import { refuse, type Reported, runAgents } from "../../runs/agent-job.ts";
import { DONE, type JobProgress, type Settlement } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import { describePoints, fixBrief } from "./briefing.ts";
import { lastReview, objectionsTo, resultsOf } from "./drafts.ts";
import { giveUp } from "./end.ts";

export function reviewDraft(turn: Turn, pull: Pull, fix: PullFix, draft: Draft): JobProgress | null {
  const diff = turn.facts.diff(fix.head, draft.commit);
  const { change, unread } = diffForReviewers(diff, draft.commit, turn.config);
  if (unread.length > 0) return giveUp(turn, pull, fix, say.unreadable(unread.map(({ path }) => path)));

  const answered = resultsOf(fix).flatMap(({ point, answer }) => (answer ? [point] : []));
  const inHand = [...answered, ...objectionsTo(fix)];
  const others = fix.points.filter((point) => !inHand.includes(point));
  const facts = (): Omit<RoleFacts["reviewer"], "axes"> => ({
    ...fixBrief(turn, pull, fix),
    pullFix: { asker: fix.by, text: fix.text },
    plan: null,
    slice: null,
    change,
    round: fix.drafts.filter(({ review }) => review).length + 1,
    changedSinceLastRound: null,
    changeSinceLastRound: null,
    openFindings: describePoints(turn, pull, fix, inHand),
    sheet: null,
    otherFindings: describePoints(turn, pull, fix, others).map(({ severity, title }) => ({
      severity,
      title,
    })),
    verification: draft.verification?.commands ?? [],
    weakenedTests: weakenedTests(diff.files),
    dropped: [],
    concerns: fix.drafts.flatMap(({ report }) => report.concerns),
    leftOut: draft.leftOut,
  });
  const reviewers = reviewersFor(turn, fix, draft);
  return runAgents(turn, {
    role: "reviewer",
    name: jobName.reviewDraft(fix.seq, draft.seq),
    basis: digest(reviewers),
    activity: say.reviewingDraft(draft.commit),
    head: draft.commit,
    findings: inHand.map(({ id }) => id),
    calls: panelOf(reviewers).map(({ name, axes }) => ({ name, facts: () => ({ ...facts(), axes }) })),
    receive: ({ reports, ticket }) => recordReview(turn, fix, ticket.findings, reports),
  });
}

/** A small fix has one reviewer, as it has on a task. */
function reviewersFor(turn: Turn, fix: PullFix, draft: Draft): 1 | 3 {
  const range = { baseHead: fix.head, head: draft.commit };
  const isQuick = turn.config.review.quickFixes && whyThreeFor(turn, range, null) === null;
  return isQuick ? 1 : panelForChange(turn, range, null).reviewers;
}

function recordReview(
  turn: Turn,
  fix: PullFix,
  judged: readonly string[],
  opinions: readonly Reported<"reviewer">[],
): Settlement {
  const gaps = opinions.flatMap((opinion) => gapsIn(opinion, judged, []));
  if (gaps.length > 0) return refuse(gaps);

  const verdicts = judged.flatMap((id) => decidingJudgement(id, opinions) ?? []);
  const isUpheld = ({ id }: Point): boolean =>
    verdicts.some((each) => each.id === id && each.verdict === "open");
  const standing = (lastReview(fix)?.objections ?? []).filter(
    (point) => !point.isRequired || isUpheld(point),
  );
  const used = new Set(fix.drafts.flatMap(({ review }) => review?.objections.map(({ id }) => id) ?? [])).size;
  const raised = opinions
    .flatMap(findingsIn)
    .map((finding, index) => objectionOf(turn, finding, used + index + 1));
  turn.record("pull-fix.reviewed", {
    reviewers: opinions.length,
    verdicts,
    objections: [...standing, ...raised],
  });
  return DONE;
}

/** The draft is Slicewise's own work, so it is held to the threshold of a slice. */
function objectionOf({ config, situation }: Turn, finding: ReviewFinding, number: number): Point {
  const { severity, title, path, line } = finding;
  return {
    id: `R${number}`,
    kind: "objection",
    isRequired: holdsMerge(
      { severity, path, source: "reviewer", author: situation.self },
      thresholdsOf(config, "slices"),
    ),
    severity,
    author: situation.self,
    title,
    detail: say.objectionDetail(finding),
    path,
    line,
    url: null,
    threadId: null,
  };
}

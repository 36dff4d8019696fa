/** The ways in which a fix ends. Each is told once, in one comment, and in the threads that it answers. */
import { omittedFrom } from "../../briefing/notice.ts";
import { weakenedTests } from "../../change/weakened-tests.ts";
import { clear, isOpen } from "../../findings/findings.ts";
import { needsWriter } from "../../findings/second-person.ts";
import { isJobOfFix, writeName } from "../../ledger/names.ts";
import type { Finding, PullFix } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix-report.ts";
import { ownGateIn } from "../../model/checks.ts";
import type { Diff } from "../../model/facts.ts";
import type { Pull } from "../../model/snapshot.ts";
import { hiddenTextIn } from "../../runs/brief.ts";
import { totalCost } from "../../runs/cost.ts";
import { replyTo } from "../../talk/replies.ts";
import type { Turn } from "../../turn/turn.ts";
import { buildsOn } from "./branch.ts";
import { lastReview, resultsOf } from "./drafts.ts";

export function reportPush(turn: Turn, pull: Pull, fix: PullFix, commit: string): void {
  const { state } = turn;
  const diff = turn.facts.diff(fix.head, commit);
  const isOnBranch = buildsOn(turn, pull, pull.head, commit);
  const results = resultsOf(fix).map((result) => {
    const finding = state.findings.get(result.point.id);
    if (finding && result.isMended && isOnBranch && isForReviewersToClear(turn, pull, finding, diff))
      clear(turn, finding, "fixed", turn.situation.self, "");
    // A proof's blocker is no person's to clear, since the proof runs again on the new head.
    return finding && finding.source !== "slicewise" ? { ...result, isOpen: isOpen(finding) } : result;
  });
  answerThreads(turn, pull, fix, results, { commit });
  const report = say.pushed({
    ...accountOf(turn, pull, fix),
    author: pull.author.isBot ? null : pull.author.login,
    commit,
    results,
    drafts: fix.drafts,
    notes: lastReview(fix)?.objections ?? [],
    weakenedTests: weakenedTests(diff.files),
  });
  end(turn, pull, fix, "pushed", report);
}

/**
 * An agent never clears a person's finding. It clears another only with a commit, which a writer must then approve,
 * so that no model opens the gate by itself.
 */
function isForReviewersToClear(turn: Turn, pull: Pull, finding: Finding, { files }: Diff): boolean {
  if (!isOpen(finding)) return false;
  if (finding.source !== "bot") return finding.source === "reviewer";
  if (needsWriter(turn, pull, finding)) return false;
  return finding.path === null || files.some(({ path }) => path === finding.path);
}

/** Ends a fix whose agent has answered, with a patch or with no change at all. */
export function reportAnswers(turn: Turn, pull: Pull, fix: PullFix): null {
  const patch = fix.patch?.patch ?? null;
  const results = resultsOf(fix);
  const summary = fix.patch?.summary ?? fix.drafts.at(-1)?.report.summary ?? "";
  answerThreads(turn, pull, fix, results, patch === null ? "nothing" : "patch");
  const report = say.answered({ ...accountOf(turn, pull, fix), results, summary, patch, head: pull.head });
  return end(turn, pull, fix, "answered", report);
}

/** Ends a fix that has not reached the branch. `reason` is Markdown that says why, and what to do. */
export function giveUp(turn: Turn, pull: Pull, fix: PullFix, reason: string): null {
  const { state } = turn;
  const commit = fix.drafts.findLast((draft) => draft.commit !== fix.head)?.commit ?? null;
  // A push whose reply was lost may have been rebased since, so only one that surely failed lifts its hold.
  const isRefused = state.writes.get(writeName.pushFix(fix.seq))?.refusal !== undefined;
  const isHeld = commit !== null && state.unseenCommits.has(commit);
  const mayBePushed = isHeld && !isRefused && isGateClosedOn(turn, commit);
  if (isHeld && !mayBePushed) turn.record("commit.released", { commit, by: null });
  return end(
    turn,
    pull,
    fix,
    "unfinished",
    say.unfinished({ ...accountOf(turn, pull, fix), reason, commit, mayBePushed }),
  );
}

/** The lost records may hold the fix's runs, its push and its report, so none of those is made again. */
export function endAfterRestore(turn: Turn, pull: Pull, fix: PullFix): null {
  return end(turn, pull, fix, "unfinished", say.lostTrack(fix));
}

/** Whether GitHub shows a closed gate on a commit. No push is sent until it does. */
export function isGateClosedOn({ facts }: Turn, commit: string): boolean {
  const gate = ownGateIn(facts.get("checks", { commit }));
  return gate !== undefined && gate.state !== "success";
}

function answerThreads(
  turn: Turn,
  pull: Pull,
  fix: PullFix,
  results: readonly say.PointResult[],
  delivery: say.Delivery,
): void {
  for (const { id, comments } of pull.threads) {
    const own = results.filter(({ point, answer }) => point.threadId === id && answer);
    const [first] = comments;
    if (first && own.length > 0)
      replyTo(turn, writeName.fixAnswer(fix.seq, id), pull.number, first.id, say.inThread(own, delivery));
  }
}

function accountOf(turn: Turn, pull: Pull, fix: PullFix): say.Account {
  const { state, snapshot } = turn;
  const tickets = state.tickets.filter(({ job }) => isJobOfFix(job, fix.seq));
  return {
    fix,
    repository: snapshot.repository.url,
    runs: tickets.length,
    // A run that is still going has no cost yet, and that must not be shown as none.
    cost: tickets.every(({ settled }) => settled) ? totalCost(tickets) : null,
    omitted: omittedFrom(tickets),
    hiddenText: hiddenTextIn(turn, { text: fix.description, url: pull.url }, pull.comments),
  };
}

function end(
  turn: Turn,
  pull: Pull,
  fix: PullFix,
  outcome: NonNullable<PullFix["outcome"]>,
  report: string,
): null {
  turn.record("pull-fix.ended", { outcome });
  turn.say(writeName.fixReport(fix.seq), pull.number, report);
  return null;
}

/** What the checks on a commit amount to, and whether a pull request may merge. */

import { diffCommits, type FileDiff } from "../git/diff.ts";
import { commitsBetween, isAncestor, mergeBase } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import type { Commit } from "../git/objects.ts";
import { pullsOf, tipOf } from "./lookup.ts";
import type { CheckRun, Pull, QueueEntry, Repository, RequiredCheck, Status } from "./model.ts";
import { hasMergeQueue, hasRule, pullObjections, rulesOn } from "./rulesets.ts";

export type Outcome = "passed" | "pending" | "failed";
export type MergeState = "behind" | "blocked" | "clean" | "dirty" | "draft" | "unknown" | "unstable";

const PASSING = new Set(["success", "neutral", "skipped"]);

export function checkRunsOn(repo: Repository, sha: string): CheckRun[] {
  return repo.suites
    .filter((suite) => suite.sha === sha)
    .flatMap((suite) => suite.runs)
    .sort((a, b) => a.id - b.id);
}

/**
 * Of the runs with one name in one suite, the newest-created counts, whichever was updated last. Jobs of one attempt
 * all count, since a matrix may give several the same name.
 */
export function latestRuns(runs: readonly CheckRun[]): CheckRun[] {
  const latest = new Map<string, CheckRun[]>();
  for (const run of runs) {
    const key = `${run.suite.id} ${run.name}`;
    const earlier = run.attempt === undefined ? [] : (latest.get(key) ?? []);
    latest.set(key, [...earlier.filter(({ attempt }) => attempt === run.attempt), run]);
  }
  return [...latest.values()].flat().filter(({ isWithdrawn }) => !isWithdrawn);
}

export function latestStatuses(repo: Repository, sha: string): Status[] {
  const statuses = repo.statuses.filter((status) => status.sha === sha);
  return [...new Map(statuses.map((status) => [status.context.toLowerCase(), status])).values()];
}

export function reportsOn(repo: Repository, sha: string): (CheckRun | Status)[] {
  return [...latestRuns(checkRunsOn(repo, sha)), ...latestStatuses(repo, sha)];
}

export function outcomeOf(report: CheckRun | Status): Outcome {
  const word = report.kind === "Status" ? report.state : (report.conclusion ?? "pending");
  if (word === "pending") return "pending";
  return PASSING.has(word) ? "passed" : "failed";
}

export function worstOutcome(outcomes: readonly Outcome[]): Outcome {
  if (outcomes.includes("failed")) return "failed";
  return outcomes.includes("pending") ? "pending" : "passed";
}

export function answers(report: CheckRun | Status, { context, appId }: RequiredCheck): boolean {
  const [name, app] =
    report.kind === "Status" ? [report.context, report.creator.app] : [report.name, report.suite.app];
  return name === context && (appId === undefined || appId === app?.id);
}

export function requiredChecksOf(repo: Repository, branch: string): readonly RequiredCheck[] {
  return rulesOn(repo, branch).flatMap((rules) => rules.requiredChecks ?? []);
}

/** The required checks that have not passed on a commit, each with GitHub's words for it. */
export function unmetChecks(
  repo: Repository,
  branch: string,
  sha: string,
): { outcome: Outcome; reason: string }[] {
  const reports = reportsOn(repo, sha);
  return requiredChecksOf(repo, branch).flatMap((required) => {
    const outcomes = reports.filter((report) => answers(report, required)).map(outcomeOf);
    const outcome = outcomes.length === 0 ? "pending" : worstOutcome(outcomes);
    const state = outcome === "failed" ? "failing" : outcomes.length === 0 ? "expected" : "in progress";
    const reason = `Required status check "${required.context}" is ${state}.`;
    return outcome === "passed" ? [] : [{ outcome, reason }];
  });
}

export function queueOf(pull: Pull): QueueEntry[] | undefined {
  return hasMergeQueue(pull.repo, pull.baseRef) ? pull.repo.mergeQueue : undefined;
}

export function baseTip(pull: Pull): string {
  return tipOf(pull.repo, pull.baseRef) ?? pull.baseSha;
}

export function hasConflict(pull: Pull): boolean {
  return mergeTrees(pull.repo.objects, baseTip(pull), pull.headSha) === undefined;
}

export function mustCatchUp(pull: Pull): boolean {
  const { repo } = pull;
  const strict =
    hasRule(repo, pull.baseRef, (rules) => rules.strict) &&
    !queueOf(pull) &&
    requiredChecksOf(repo, pull.baseRef).length > 0;
  return strict && !isAncestor(repo.objects, baseTip(pull), pull.headSha);
}

/** Why the rules keep a pull request from merging, and from joining a queue. */
export function blockersOf(pull: Pull): string[] {
  const unmet = unmetChecks(pull.repo, pull.baseRef, pull.headSha);
  return [...unmet.map((check) => check.reason), ...pullObjections(pull)];
}

export function mergeStateOf(pull: Pull): MergeState {
  if (pull.closed || !pull.repo.world.hasSettled(pull.syncedAt)) return "unknown";
  if (hasConflict(pull)) return "dirty";
  if (pull.draft) return "draft";
  if (mustCatchUp(pull)) return "behind";
  if (blockersOf(pull).length > 0) return "blocked";
  return worstOutcome(reportsOn(pull.repo, pull.headSha).map(outcomeOf)) === "passed" ? "clean" : "unstable";
}

export function changesOf(pull: Pull, head = pull.headSha): readonly FileDiff[] {
  const { objects } = pull.repo;
  return diffCommits(objects, mergeBase(objects, pull.baseSha, head), head);
}

export function commitsOf(pull: Pull): Commit[] {
  return commitsBetween(pull.repo.objects, pull.baseSha, pull.headSha);
}

export function totalLines(files: readonly FileDiff[], kind: "additions" | "deletions"): number {
  return files.reduce((sum, file) => sum + file[kind], 0);
}

/** The open and merged pull requests that a commit is part of, or is the merge of. */
export function pullsHolding(repo: Repository, sha: string): Pull[] {
  return pullsOf(repo).filter(
    (pull) =>
      (!pull.closed || pull.merge) &&
      (pull.merge?.sha === sha || commitsOf(pull).some((commit) => commit.sha === sha)),
  );
}

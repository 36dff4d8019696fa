/** Check runs, suites and statuses, as REST and webhooks show them. */

import { branchAt } from "../state/lookup.ts";
import { latestRuns, outcomeOf, worstOutcome } from "../state/merge-rules.ts";
import type { CheckRun, CheckSuite, Json, Pull, Repository, Status } from "../state/model.ts";
import { appJson, userJson } from "./accounts.ts";
import { simpleCommitJson } from "./commits.ts";
import { pullUrl } from "./pulls.ts";

/** The open pull requests whose head is this commit. GitHub leaves out those from forks. */
export function pullsAtJson(repo: Repository, sha: string): Json[] {
  const home = { id: repo.id, url: repo.url, name: repo.name };
  return repo.topics
    .filter((topic): topic is Pull => topic.kind === "Pull" && topic.headSha === sha)
    .filter((pull) => !pull.closed && pull.headRepo === repo)
    .map((pull) => ({
      id: pull.id,
      number: pull.number,
      url: pullUrl(pull),
      head: { ref: pull.headRef, sha, repo: home },
      base: { ref: pull.baseRef, sha: pull.baseSha, repo: home },
    }));
}

export function suiteProgress(suite: CheckSuite): { status: string; conclusion: string | null } {
  if (suite.progress) return { status: suite.progress.status, conclusion: suite.progress.conclusion };
  const outcomes = latestRuns(suite.runs).map(outcomeOf);
  if (outcomes.length === 0) return { status: "queued", conclusion: null };
  if (outcomes.includes("pending")) return { status: "in_progress", conclusion: null };
  return { status: "completed", conclusion: worstOutcome(outcomes) === "passed" ? "success" : "failure" };
}

export function suiteUpdatedAt(suite: CheckSuite): string {
  return suite.progress?.updatedAt ?? suite.runs.at(-1)?.createdAt ?? suite.createdAt;
}

export function suiteJson(suite: CheckSuite): Json {
  const { repo, sha } = suite;
  const url = `${repo.url}/check-suites/${suite.id}`;
  return {
    id: suite.id,
    node_id: suite.nodeId,
    url,
    ...suiteProgress(suite),
    head_sha: sha,
    head_branch: branchAt(repo, sha),
    head_commit: simpleCommitJson(repo, sha),
    before: repo.objects.commit(sha).parents[0] ?? null,
    after: sha,
    app: appJson(suite.app),
    pull_requests: pullsAtJson(repo, sha),
    latest_check_runs_count: latestRuns(suite.runs).length,
    check_runs_url: `${url}/check-runs`,
    created_at: suite.createdAt,
    updated_at: suiteUpdatedAt(suite),
  };
}

export function checkRunPage(run: CheckRun): string {
  return `${run.repo.htmlUrl}/runs/${run.id}`;
}

export function checkRunJson(run: CheckRun): Json {
  const url = `${run.repo.url}/check-runs/${run.id}`;
  return {
    id: run.id,
    node_id: run.nodeId,
    url,
    html_url: checkRunPage(run),
    details_url: run.detailsUrl ?? checkRunPage(run),
    name: run.name,
    head_sha: run.suite.sha,
    external_id: run.externalId,
    status: run.status,
    conclusion: run.conclusion,
    started_at: run.startedAt,
    completed_at: run.completedAt,
    output: {
      title: null,
      summary: null,
      text: null,
      ...run.output,
      annotations_count: run.annotationCount,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: run.suite.id },
    app: appJson(run.suite.app),
    pull_requests: pullsAtJson(run.repo, run.suite.sha),
  };
}

export function statusJson(status: Status): Json {
  return {
    id: status.id,
    node_id: status.nodeId,
    url: `${status.repo.url}/statuses/${status.sha}`,
    avatar_url: null,
    context: status.context,
    state: status.state,
    description: status.description,
    target_url: status.targetUrl,
    creator: userJson(status.creator),
    created_at: status.createdAt,
    updated_at: status.createdAt,
  };
}

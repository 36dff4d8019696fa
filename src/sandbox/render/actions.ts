/** Workflows, runs, jobs and artifacts, as REST and webhooks show them. */

import { shortRefName } from "../state/lookup.ts";
import type { Artifact, Job, Json, Run, Workflow } from "../state/model.ts";
import { toTimestamp } from "../state/world.ts";
import { userJson } from "./accounts.ts";
import { pullsAtJson } from "./checks.ts";
import { encodePath, simpleCommitJson } from "./commits.ts";
import { repositoryJson } from "./repositories.ts";

const RETENTION_MS = 90 * 24 * 60 * 60 * 1000;

export function runUrl(run: Run): string {
  return `${run.repo.url}/actions/runs/${run.id}`;
}

export function runPage(run: Run): string {
  return `${run.repo.htmlUrl}/actions/runs/${run.id}`;
}

export function eventOf(run: Run): string {
  return run.event?.name ?? "workflow_dispatch";
}

export function workflowJson({ repo, id, nodeId, name, path, createdAt, isDisabled }: Workflow): Json {
  return {
    id,
    node_id: nodeId,
    name,
    path,
    state: isDisabled ? "disabled_manually" : "active",
    url: `${repo.url}/actions/workflows/${id}`,
    html_url: `${repo.htmlUrl}/blob/${encodePath(`${repo.defaultBranch}/${path}`)}`,
    badge_url: `${repo.htmlUrl}/workflows/${id}/badge.svg`,
    created_at: createdAt,
    updated_at: createdAt,
  };
}

export function runJson(run: Run): Json {
  const { repo } = run;
  const url = runUrl(run);
  const repository = repositoryJson(repo);
  return {
    id: run.id,
    node_id: run.nodeId,
    url,
    html_url: runPage(run),
    name: run.event ? run.workflow.name : run.title,
    display_title: run.title,
    path: run.workflow.path,
    workflow_id: run.workflow.id,
    workflow_url: `${repo.url}/actions/workflows/${run.workflow.id}`,
    event: eventOf(run),
    run_number: run.number,
    run_attempt: run.attempt,
    previous_attempt_url: run.attempt > 1 ? `${url}/attempts/${run.attempt - 1}` : null,
    status: run.status,
    conclusion: run.conclusion,
    head_branch: shortRefName(run.ref),
    head_sha: run.sha,
    head_commit: simpleCommitJson(repo, run.sha),
    actor: userJson(run.actor),
    triggering_actor: userJson(run.triggeringActor),
    check_suite_id: run.suite.id,
    check_suite_node_id: run.suite.nodeId,
    check_suite_url: `${repo.url}/check-suites/${run.suite.id}`,
    jobs_url: `${url}/jobs`,
    logs_url: `${url}/logs`,
    artifacts_url: `${url}/artifacts`,
    cancel_url: `${url}/cancel`,
    rerun_url: `${url}/rerun`,
    pull_requests: pullsAtJson(repo, run.sha),
    repository,
    head_repository: repository,
    created_at: run.createdAt,
    run_started_at: run.startedAt,
    updated_at: run.updatedAt,
  };
}

export function jobJson({ run, attempt, check, steps, hasRunner }: Job): Json {
  return {
    id: check.id,
    node_id: check.nodeId,
    url: `${run.repo.url}/actions/jobs/${check.id}`,
    html_url: `${runPage(run)}/job/${check.id}`,
    run_id: run.id,
    run_url: runUrl(run),
    run_attempt: attempt,
    workflow_name: run.event ? run.workflow.name : run.title,
    head_branch: shortRefName(run.ref),
    head_sha: run.sha,
    name: check.name,
    status: check.status,
    conclusion: check.conclusion,
    created_at: check.createdAt,
    started_at: check.startedAt,
    completed_at: check.completedAt,
    check_run_url: `${run.repo.url}/check-runs/${check.id}`,
    steps: steps.map(({ name, conclusion, endedAt }, index) => ({
      name,
      status: "completed",
      conclusion,
      number: index + 1,
      started_at: steps[index - 1]?.endedAt ?? check.startedAt,
      completed_at: endedAt,
    })),
    labels: [],
    runner_id: hasRunner ? 1 : null,
    runner_name: hasRunner ? "stand-in" : null,
    runner_group_id: null,
    runner_group_name: null,
  };
}

export function artifactJson({ run, id, nodeId, name, zip, digest, createdAt, bornAt }: Artifact): Json {
  const url = `${run.repo.url}/actions/artifacts/${id}`;
  return {
    id,
    node_id: nodeId,
    name,
    url,
    archive_download_url: `${url}/zip`,
    size_in_bytes: zip.length,
    digest: run.repo.world.isEnterpriseServer ? undefined : digest,
    expired: false,
    created_at: createdAt,
    updated_at: createdAt,
    expires_at: toTimestamp(new Date(bornAt + RETENTION_MS)),
    workflow_run: {
      id: run.id,
      repository_id: run.repo.id,
      head_repository_id: run.repo.id,
      head_branch: shortRefName(run.ref),
      head_sha: run.sha,
    },
  };
}

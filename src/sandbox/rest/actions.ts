/** Workflows, their runs, and what the runs leave behind. */

import { z } from "zod";
import { createRun, inputsSchema, workflowNamed, workflowsOf } from "../actions/dispatch.ts";
import { currentJobs } from "../actions/runs.ts";
import { type Call, created, NO_CONTENT, ok, type Reply, repoRoute } from "../call.ts";
import { found, Refusal } from "../refusal.ts";
import { artifactJson, eventOf, jobJson, runJson, runPage, runUrl, workflowJson } from "../render/actions.ts";
import { reading, writing } from "../state/access.ts";
import { shortRefName } from "../state/lookup.ts";
import type { Artifact, Job, Run } from "../state/model.ts";

const READ = reading("actions");
const WRITE = writing("actions");
const WORKFLOW = "/actions/workflows/{workflow_id}";
const RUN = "/actions/runs/{run_id}";
const MAX_LISTED_RUNS = 1000;

const dispatchSchema = z.object({
  ref: z.string(),
  inputs: inputsSchema.default({}),
  return_run_details: z.boolean().optional(),
});

function runOf(call: Call): Run {
  return found(call.repo.runs.find((run) => run.id === call.number("run_id")));
}

function jobOf(call: Call): Job {
  return found(
    call.repo.runs.flatMap((run) => run.jobs).find((job) => job.check.id === call.number("job_id")),
  );
}

function artifactOf(call: Call): Artifact {
  return found(
    call.repo.runs.flatMap((run) => run.artifacts).find(({ id }) => id === call.number("artifact_id")),
  );
}

/** GitHub's search syntax: `>=A`, `<A`, `A..B` or `A`, where a bare date stands for its whole day. */
function isWithin(timestamp: string, range: string): boolean {
  const compareTo = (bound: string): number => {
    if (Number.isNaN(Date.parse(bound))) throw new Refusal(422, `"${bound}" is not an ISO 8601 date.`);
    return Date.parse(bound.includes("T") ? timestamp : timestamp.slice(0, 10)) - Date.parse(bound);
  };
  const [from = "", to] = range.split("..");
  if (to !== undefined) return (from === "*" || compareTo(from) >= 0) && (to === "*" || compareTo(to) <= 0);
  const [, operator = "=", bound = ""] = /^([<>]=?)?(.*)$/s.exec(range) ?? [];
  const difference = compareTo(bound);
  return operator.includes(difference === 0 ? "=" : difference > 0 ? ">" : "<");
}

function listRuns(call: Call, runs: readonly Run[]): Reply {
  const range = call.query("created");
  const wanted = runs.filter(
    (run) =>
      call.matches("actor", run.actor.login) &&
      call.matches("branch", shortRefName(run.ref)) &&
      call.matches("event", eventOf(run)) &&
      call.matches("status", run.status, run.conclusion) &&
      call.matches("head_sha", run.sha) &&
      call.matches("check_suite_id", run.suite.id) &&
      (range === undefined || isWithin(run.createdAt, range)),
  );
  return call.list(wanted.slice(-MAX_LISTED_RUNS).reverse(), runJson, "workflow_runs");
}

function listArtifacts(call: Call, runs: readonly Run[]): Reply {
  const artifacts = runs.flatMap((run) => run.artifacts).filter(({ name }) => call.matches("name", name));
  return call.list(artifacts.reverse(), artifactJson, "artifacts");
}

function download(call: Call, content: Buffer, type: string): Reply {
  if (!call.viewer) throw new Refusal(401, "Requires authentication");
  return { status: 302, headers: { location: call.services.downloads.offer(content, type) } };
}

export const actionRoutes = [
  repoRoute("GET /actions/workflows", READ, (call, repo) =>
    call.page(workflowsOf(repo), workflowJson, "workflows"),
  ),
  repoRoute(`GET ${WORKFLOW}`, READ, (call, repo) =>
    ok(workflowJson(workflowNamed(repo, call.param("workflow_id")))),
  ),
  ...["enable", "disable"].map((action) =>
    repoRoute(`PUT ${WORKFLOW}/${action}`, WRITE, (call, repo) => {
      workflowNamed(repo, call.param("workflow_id")).isDisabled = action === "disable";
      return NO_CONTENT;
    }),
  ),
  repoRoute(`POST ${WORKFLOW}/dispatches`, WRITE, (call, repo) => {
    const body = call.body(dispatchSchema);
    const run = createRun(workflowNamed(repo, call.param("workflow_id")), call.actor, body.ref, body.inputs);
    call.services.runs.start(run);
    if (!body.return_run_details) return NO_CONTENT;
    return ok({ workflow_run_id: run.id, run_url: runUrl(run), html_url: runPage(run) });
  }),
  repoRoute(`GET ${WORKFLOW}/runs`, READ, (call, repo) => {
    const workflow = workflowNamed(repo, call.param("workflow_id"));
    return listRuns(
      call,
      repo.runs.filter((run) => run.workflow === workflow),
    );
  }),

  repoRoute("GET /actions/runs", READ, (call, repo) => listRuns(call, repo.runs)),
  repoRoute(`GET ${RUN}`, READ, (call) => ok(runJson(runOf(call)))),
  repoRoute(`POST ${RUN}/cancel`, WRITE, (call) => {
    call.services.runs.cancel(runOf(call));
    return { status: 202, json: {} };
  }),
  repoRoute(`POST ${RUN}/rerun`, WRITE, (call) => {
    call.services.runs.rerun(runOf(call), call.actor);
    return created({});
  }),
  repoRoute(`POST ${RUN}/rerun-failed-jobs`, WRITE, (call) => {
    const run = runOf(call);
    const failed = currentJobs(run).filter(
      ({ check }) => check.conclusion === "failure" || check.conclusion === "cancelled",
    );
    call.services.runs.rerun(run, call.actor, failed);
    return created({});
  }),

  repoRoute(`GET ${RUN}/jobs`, READ, (call) => {
    const run = runOf(call);
    return call.page(
      call.choice("filter", ["latest", "all"]) === "all" ? run.jobs : currentJobs(run),
      jobJson,
      "jobs",
    );
  }),
  repoRoute(`GET ${RUN}/attempts/{attempt_number}/jobs`, READ, (call) =>
    call.page(
      runOf(call).jobs.filter((job) => job.attempt === call.number("attempt_number")),
      jobJson,
      "jobs",
    ),
  ),
  repoRoute("GET /actions/jobs/{job_id}", READ, (call) => ok(jobJson(jobOf(call)))),
  repoRoute("GET /actions/jobs/{job_id}/logs", READ, (call) => {
    const { log, lacksLog } = jobOf(call);
    return download(
      call,
      Buffer.from(found(lacksLog ? undefined : log).join("")),
      "text/plain; charset=utf-8",
    );
  }),
  repoRoute("POST /actions/jobs/{job_id}/rerun", WRITE, (call) => {
    const job = jobOf(call);
    call.services.runs.rerun(job.run, call.actor, [job]);
    return created({});
  }),

  repoRoute("GET /actions/artifacts", READ, (call, repo) => listArtifacts(call, repo.runs)),
  repoRoute(`GET ${RUN}/artifacts`, READ, (call) => listArtifacts(call, [runOf(call)])),
  repoRoute("GET /actions/artifacts/{artifact_id}", READ, (call) => ok(artifactJson(artifactOf(call)))),
  repoRoute("GET /actions/artifacts/{artifact_id}/{archive_format}", READ, (call) =>
    download(
      call,
      found(call.param("archive_format") === "zip" ? artifactOf(call).zip : undefined),
      "application/zip",
    ),
  ),
];

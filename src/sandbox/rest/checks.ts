/** Check runs, check suites and commit statuses. */

import { z } from "zod";
import { type Call, created, ok, type Reply, repoRoute } from "../call.ts";
import { createCheckRun, createStatus, rerequest, suiteFor, updateCheckRun } from "../operations/checks.ts";
import { Refusal } from "../refusal.ts";
import { checkRunJson, statusJson, suiteJson } from "../render/checks.ts";
import { repositoryJson } from "../render/repositories.ts";
import { reading, writing } from "../state/access.ts";
import { findById } from "../state/lookup.ts";
import { checkRunsOn, latestRuns, latestStatuses, outcomeOf, worstOutcome } from "../state/merge-rules.ts";
import type { App, CheckRun, CheckSuite, Repository } from "../state/model.ts";
import { listed } from "../state/world.ts";
import { commitNamed } from "./history.ts";

const READ = reading("checks");
const WRITE = writing("checks");
const COMBINED_STATES = { passed: "success", pending: "pending", failed: "failure" };

const time = z.iso.datetime({ offset: true }).optional();
const annotationSchema = z.object({
  path: z.string(),
  start_line: z.int(),
  end_line: z.int(),
  annotation_level: z.enum(["notice", "warning", "failure"]),
  message: z.string().max(65_536),
  title: z.string().max(255).optional(),
});
const buttonSchema = z.object({
  label: z.string().max(20),
  description: z.string().max(40),
  identifier: z.string().max(20),
});
const updateSchema = z.object({
  name: z.string().min(1).optional(),
  status: z.enum(["queued", "in_progress", "completed"]).optional(),
  conclusion: z
    .enum(["success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"])
    .optional(),
  started_at: time,
  completed_at: time,
  external_id: z.string().optional(),
  details_url: z.string().optional(),
  actions: z.array(buttonSchema).max(3).optional(),
  output: z
    .object({
      title: z.string(),
      summary: z.string(),
      text: z.string().optional(),
      annotations: z.array(annotationSchema).max(50).optional(),
    })
    .optional(),
});
const createSchema = updateSchema.extend({ name: z.string().min(1), head_sha: z.string() });
const statusSchema = z.object({
  state: z.enum(["error", "failure", "pending", "success"]),
  context: z.string().default("default"),
  description: z.string().nullable().default(null),
  target_url: z.string().nullable().default(null),
});

/** Only an App has checks, and it may change only its own. */
function appOf({ actor: { app } }: Call, suite?: CheckSuite): App {
  if (!app) throw new Refusal(403, "You must authenticate via a GitHub App.");
  if (suite && suite.app !== app)
    throw new Refusal(403, `Invalid app_id \`${app.id}\`: the check is another App's.`);
  return app;
}

function runOf(call: Call): CheckRun {
  return findById(call.repo, "CheckRun", call.number("check_run_id"));
}

/** A writer's request stands in for the Re-run button, which has no API. */
function rerun(call: Call, subject: CheckRun | CheckSuite): Reply {
  if (call.caller.kind !== "user") appOf(call, subject.kind === "CheckRun" ? subject.suite : subject);
  rerequest(subject, call.actor);
  return created({});
}

function listRuns(call: Call, repo: Repository): Reply {
  const all = listed(call.world, checkRunsOn(repo, commitNamed(repo, call.param("ref"))));
  const runs = (call.choice("filter", ["latest", "all"]) === "all" ? all : latestRuns(all)).filter(
    (run) =>
      call.matches("check_name", run.name) &&
      call.matches("status", run.status) &&
      call.matches("app_id", run.suite.app.id),
  );
  return call.page(
    runs.sort((a, b) => b.id - a.id),
    checkRunJson,
    "check_runs",
  );
}

function combinedStatus(call: Call, repo: Repository): Reply {
  const sha = commitNamed(repo, call.param("ref"));
  const statuses = listed(call.world, latestStatuses(repo, sha));
  const state = COMBINED_STATES[statuses.length === 0 ? "pending" : worstOutcome(statuses.map(outcomeOf))];
  const page = call.page(statuses, statusJson, "statuses");
  const commitUrl = `${repo.url}/commits/${sha}`;
  const links = { commit_url: commitUrl, url: `${commitUrl}/status` };
  return { ...page, json: { ...page.json, ...links, state, sha, repository: repositoryJson(repo) } };
}

export const checkRoutes = [
  repoRoute("POST /check-runs", WRITE, (call, repo) => {
    const body = call.body(createSchema);
    return created(checkRunJson(createCheckRun(suiteFor(repo, appOf(call), body.head_sha), body.name, body)));
  }),
  repoRoute("GET /check-runs/{check_run_id}", READ, (call) => ok(checkRunJson(runOf(call)))),
  repoRoute("PATCH /check-runs/{check_run_id}", WRITE, (call) => {
    const run = runOf(call);
    appOf(call, run.suite);
    updateCheckRun(run, call.body(updateSchema));
    return ok(checkRunJson(run));
  }),
  repoRoute("POST /check-runs/{check_run_id}/rerequest", WRITE, (call) => rerun(call, runOf(call))),
  repoRoute("POST /check-suites", WRITE, (call, repo) => {
    const known = repo.suites.length;
    const suite = suiteFor(repo, appOf(call), call.body(z.object({ head_sha: z.string() })).head_sha);
    const json = { ...suiteJson(suite), repository: repositoryJson(repo) };
    return repo.suites.length > known ? created(json) : ok(json);
  }),
  repoRoute("POST /check-suites/{check_suite_id}/rerequest", WRITE, (call, repo) =>
    rerun(call, findById(repo, "CheckSuite", call.number("check_suite_id"))),
  ),
  repoRoute("GET /commits/{+ref}/check-runs", READ, listRuns),
  repoRoute("GET /commits/{+ref}/check-suites", READ, (call, repo) => {
    const sha = commitNamed(repo, call.param("ref"));
    const suites = repo.suites.filter((suite) => suite.sha === sha && call.matches("app_id", suite.app.id));
    return call.list(
      suites,
      (suite) => ({ ...suiteJson(suite), repository: repositoryJson(repo) }),
      "check_suites",
    );
  }),

  repoRoute("POST /statuses/{sha}", writing("statuses"), (call, repo) => {
    const { target_url: targetUrl, ...body } = call.body(statusSchema);
    return created(
      statusJson(createStatus({ ...body, targetUrl, repo, sha: call.param("sha"), creator: call.actor })),
    );
  }),
  repoRoute("GET /commits/{+ref}/status", reading("statuses"), combinedStatus),
  repoRoute("GET /commits/{+ref}/statuses", reading("statuses"), (call, repo) => {
    const sha = commitNamed(repo, call.param("ref"));
    return call.list(repo.statuses.filter((status) => status.sha === sha).reverse(), statusJson);
  }),
];

import { z } from "zod";
import type { Run } from "../../core/model/facts.ts";
import { runTitle, WORKFLOW_FILE } from "../../ticket/ticket.ts";
import {
  type Context,
  formatTime,
  type Identity,
  isApp,
  REPO,
  restUser,
  timestamp,
} from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { readResult } from "./artifact.ts";
import { findSecrets } from "./secrets.ts";
import { type Job, jobSchema, readBreakdown } from "./steps.ts";
import { withoutSecrets } from "./withhold.ts";

const runSchema = z.object({
  id: z.int(),
  html_url: z.string(),
  display_title: z.string(),
  event: z.string(),
  path: z.string(),
  head_sha: z.string(),
  actor: restUser,
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  run_attempt: z.int(),
  created_at: timestamp,
  updated_at: timestamp,
});

type WorkflowRun = z.infer<typeof runSchema>;

const runsSchema = z.object({ workflow_runs: z.array(runSchema) }).transform((page) => page.workflow_runs);

const jobsSchema = z.object({ jobs: z.array(jobSchema) }).transform((page) => page.jobs);

export async function readRun(context: Context, ticket: string, runId: number | null): Promise<Run | null> {
  const key = `${context.id} ${ticket} ${runId}`;
  const known = context.caches.runs.get(key);
  if (known) return known;

  const found =
    runId === null ? await findEarliestRun(context, ticket, null) : await getRun(context, ticket, runId);
  let run = found && (await describe(context, ticket, found));
  if (run?.result?.kind === "duplicate") {
    const earliest = await findEarliestRun(context, ticket, null);
    if (earliest && earliest.id !== run.id) run = await describe(context, ticket, earliest);
  }
  // GitHub's lists lag, so a run is cached only once it has its jobs and a result that is no duplicate.
  if (run?.result && run.result.kind !== "duplicate" && run.jobs.length > 0)
    context.caches.runs.set(key, run);
  return run;
}

/** Finds a ticket's first run among the newest 1,000, which is all that GitHub lists once a filter is set. */
export async function findEarliestRun(
  context: Context,
  ticket: string,
  since: number | null,
): Promise<WorkflowRun | null> {
  const identity = await context.identity();
  const created = since === null ? {} : { created: `>=${formatTime(since)}` };
  const params = { ...context.at, workflow: WORKFLOW_FILE, event: "workflow_dispatch", ...created };
  const runs = await nullOn(
    [404],
    context.api.list(runsSchema, `${REPO}/actions/workflows/{workflow}/runs`, params),
  );
  const own = runs?.filter((run) => run.display_title === runTitle(ticket) && isOwn(run, identity));
  return own?.sort((a, b) => a.id - b.id)[0] ?? null;
}

/** The tickets of unfinished runs among the newest 50. Missing one is safe: its key then reads the run itself. */
export async function listRunningTickets(context: Context): Promise<string[]> {
  const identity = await context.identity();
  const params = { ...context.at, workflow: WORKFLOW_FILE, event: "workflow_dispatch", per_page: 50 };
  const runs = await nullOn(
    [404],
    context.api.get(runsSchema, `${REPO}/actions/workflows/{workflow}/runs`, params),
  );
  return (runs ?? [])
    .filter((run) => run.status !== "completed" && run.run_attempt === 1 && isOwn(run, identity))
    .map((run) => run.display_title.slice(runTitle("").length));
}

async function getRun(context: Context, ticket: string, id: number): Promise<WorkflowRun | null> {
  const run = await nullOn(
    [404],
    context.api.get(runSchema, `${REPO}/actions/runs/{id}`, { ...context.at, id }),
  );
  if (!run || !isOwn(run, await context.identity())) return null;
  // A run whose workflow failed to start names no ticket, and its failure must still be seen.
  const namesTicket = run.display_title.startsWith(runTitle(""));
  return namesTicket && run.display_title !== runTitle(ticket) ? null : run;
}

/** Whether this App dispatched the run. A title proves nothing, since any writer can copy one. */
function isOwn(run: WorkflowRun, identity: Identity): boolean {
  const [path] = run.path.split("@");
  return (
    run.event === "workflow_dispatch" &&
    path === `.github/workflows/${WORKFLOW_FILE}` &&
    isApp(run.actor, identity)
  );
}

async function describe(context: Context, ticket: string, run: WorkflowRun): Promise<Run | null> {
  const bare = {
    id: run.id,
    url: run.html_url,
    updatedAt: run.updated_at,
    conclusion: null,
    jobs: [],
    minutes: 0,
    secrets: [],
    result: null,
  };
  // An artifact does not say which attempt made it, so after a rerun none can be trusted.
  if (run.run_attempt > 1) return { ...bare, status: "completed" };
  if (run.status !== "completed")
    return { ...bare, status: run.status === "in_progress" ? "running" : "queued" };

  const jobs = await context.api.list(jobsSchema, `${REPO}/actions/runs/{id}/jobs`, {
    ...context.at,
    id: run.id,
  });
  const result = await readResult(context, ticket, run.id);
  const secrets = await findSecrets(context, result);
  const shown = await withoutSecrets(result, run.html_url);
  const breakdown = result ? null : await readBreakdown(context, run, jobs);
  // Someone may have pressed Re-run while the jobs and the result were being read.
  const latest = await getRun(context, ticket, run.id);
  if (!latest) return null;
  if (latest.run_attempt > 1) return { ...bare, status: "completed" };
  return {
    ...bare,
    status: "completed",
    conclusion: run.conclusion,
    jobs: jobs.map(({ name, conclusion }) => ({ name, conclusion })),
    minutes: jobs.reduce((sum, job) => sum + billedMinutes(job), 0),
    secrets,
    result: shown,
    ...(breakdown && { breakdown }),
  };
}

function billedMinutes({ conclusion, started_at: start, completed_at: end }: Job): number {
  if (conclusion === "skipped" || start === null || end === null) return 0;
  return Math.max(Math.ceil((end - start) / 60_000), 1);
}

/** The workflow runs on a commit: which of them count, and what they say that their jobs do not. */

import { checkWith } from "../../core/model/checks.ts";
import { groupBy } from "../../core/model/group-by.ts";
import type { Check, CiRun } from "../../core/model/snapshot.ts";
import { type CheckRunNode, outcomeOf, type SuiteNode } from "./check-nodes.ts";

/** A run from any other event, such as a schedule, counts only if GitHub lists its jobs among the checks. */
const EVENTS_OF_CI = ["push", "pull_request", "pull_request_target", "merge_group", "workflow_run"];

export interface WorkflowRun {
  readonly shown: CiRun;
  readonly workflowId: number | null;
  readonly event: string;
  readonly url: string;
  readonly suite: SuiteNode;
  readonly jobs: readonly CheckRunNode[];
}

/**
 * The runs that no newer one has replaced, by id. Only Actions' suites have a run, so the empty suites that other
 * Apps leave queued for ever are left out.
 */
export function currentRuns(
  suites: readonly SuiteNode[],
  checks: readonly CheckRunNode[],
): Map<number, WorkflowRun> {
  const jobsByRun = groupBy(checks, ({ checkSuite }) => [checkSuite.workflowRun?.databaseId]);
  const runs = new Map<number, WorkflowRun>();
  for (const suite of [...suites, ...checks.map(({ checkSuite }) => checkSuite)]) {
    if (!suite.workflowRun) continue;
    const { databaseId: id, event, url, workflow } = suite.workflowRun;
    const jobs = jobsByRun.get(id) ?? [];
    if (id === null || runs.has(id) || (jobs.length === 0 && !EVENTS_OF_CI.includes(event))) continue;
    const isOver = suite.status === "COMPLETED";
    const shown = {
      id,
      workflow: workflow.name,
      isOver,
      isRunning: !isOver && jobs.some(({ status }) => status === "IN_PROGRESS"),
      createdAt: suite.createdAt,
      movedAt: Math.max(
        suite.updatedAt,
        ...jobs.map(({ startedAt, completedAt }) => Math.max(startedAt ?? 0, completedAt ?? 0)),
      ),
    };
    runs.set(id, { shown, workflowId: workflow.databaseId, event, url, suite, jobs });
  }
  const all = [...runs.values()];
  return new Map([...runs].filter(([, run]) => !all.some((other) => replaces(other, run))));
}

function replaces(newer: WorkflowRun, older: WorkflowRun): boolean {
  if (newer.workflowId !== older.workflowId || newer.shown.id <= older.shown.id) return false;
  // A label or an edit can start a run that skips its jobs, and that must not hide what they found before.
  if (newer.suite.conclusion === "SKIPPED" || skipsMore(newer, older)) return false;
  // One concurrency group can hold the runs of several events.
  if (isCancelled(older)) return true;
  if (newer.event !== older.event) return false;
  if (older.shown.isOver && older.jobs.length === 0) return true;
  return !isCancelled(newer) && !newer.jobs.some(isSkipped);
}

/**
 * Whether the newer run skipped a job that the older may have been meant to run. The older need not list that job: it
 * may have ended before the job's turn, and a skipped matrix does not get its jobs' names.
 */
function skipsMore(newer: WorkflowRun, older: WorkflowRun): boolean {
  const skippedBefore = groupBy(older.jobs.filter(isSkipped), ({ name }) => [name]);
  return newer.jobs.filter(isSkipped).some(({ name }) => !skippedBefore.get(name)?.pop());
}

export function isSkipped({ conclusion }: CheckRunNode): boolean {
  return conclusion === "SKIPPED";
}

export function hasPassed(node: SuiteNode | CheckRunNode): boolean {
  return ["success", "neutral"].includes(outcomeOf(node).state);
}

export function sourceOfWorkflow(id: number | null): string {
  return `workflow ${id}`;
}

export function isCancelled({ suite }: WorkflowRun): boolean {
  return suite.status === "COMPLETED" && suite.conclusion === "CANCELLED";
}

/**
 * A check that stands for the run itself, if its jobs look better than it does. A job with `needs:` does not
 * exist until its turn, a rerun first withdraws every job, and a run that cannot start has none.
 */
export function checkForRun(run: WorkflowRun, checks: readonly Check[]): Check[] {
  const { shown, suite, url, workflowId } = run;
  if (hasPassed(suite) || isToldByJob(run, checks)) return [];
  const { state, cutShort } = outcomeOf(suite);
  return [
    checkWith({
      name: shown.workflow,
      source: sourceOfWorkflow(workflowId),
      state,
      cutShort: state === "failure" ? (cutShort ?? "no-failed-job") : null,
      url,
      run: shown,
      startedAt: shown.movedAt,
    }),
  ];
}

function isToldByJob(run: WorkflowRun, checks: readonly Check[]): boolean {
  // A failed job may have passed in a newer run, which settles it. That says nothing of what a cancellation prevented.
  if (run.shown.isOver && !isCancelled(run)) return !run.jobs.every(hasPassed);
  const telling = [outcomeOf(run.suite).state, "action_required"];
  return checks.some((check) => check.run?.id === run.shown.id && telling.includes(check.state));
}

/** A check that stands for a run which GitHub does not name, until it has passed or one of its jobs shows why not. */
export function checkForWithheldRun(suite: SuiteNode, checks: readonly CheckRunNode[]): Check[] {
  if (!suite.isRunWithheld || hasPassed(suite)) return [];
  const { state, cutShort } = outcomeOf(suite);
  const jobs = checks.filter(({ checkSuite }) => checkSuite.databaseId === suite.databaseId);
  if (state === "failure" && jobs.some((job) => outcomeOf(job).state === "failure")) return [];
  return [
    checkWith({
      name: "A workflow that GitHub does not name",
      source: `suite ${suite.databaseId}`,
      state,
      cutShort: state === "failure" ? (cutShort ?? "unknown") : null,
      startedAt: suite.updatedAt,
    }),
  ];
}

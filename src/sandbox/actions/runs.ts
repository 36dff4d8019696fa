/** Hands each run to the executor in the background, and records what comes of it. */

import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { ZipFile } from "yazl";
import type { Activity } from "../activity.ts";
import { pathOn, requireSupport } from "../enterprise.ts";
import type { JobConclusion, RunConclusion, RunExecutor, RunningJob, RunRequest } from "../executor.ts";
import { filesAt } from "../git/trees.ts";
import { announce } from "../operations/announce.ts";
import {
  announceIfCompleted,
  type CheckUpdate,
  createCheckRun,
  updateCheckRun,
} from "../operations/checks.ts";
import { advanceMerges } from "../operations/merge-queue.ts";
import { Refusal } from "../refusal.ts";
import { runJson, runPage, workflowJson } from "../render/actions.ts";
import type { Credentials } from "../state/credentials.ts";
import type { Account, CheckRun, Job, Permissions, Run } from "../state/model.ts";

const MAX_RERUNS = 50;
const WORST_FIRST = ["failure", "cancelled", "success"] as const;

/** The jobs that make up a run's result: the latest attempt at each, since a partial rerun keeps the others. */
export function currentJobs(run: Run): Job[] {
  const isReplaced = ({ attempt, check }: Job): boolean =>
    run.jobs.some((other) => other.attempt > attempt && other.check.name === check.name);
  return run.jobs.filter((job) => job.attempt >= run.fullAttempt && !isReplaced(job));
}

export class Runs {
  readonly #execute: RunExecutor;
  readonly #credentials: Credentials;
  readonly #activity: Activity;
  readonly #active = new Map<Run, AbortController>();
  #closed = false;

  constructor(execute: RunExecutor, credentials: Credentials, activity: Activity) {
    this.#execute = execute;
    this.#credentials = credentials;
    this.#activity = activity;
  }

  start(run: Run, otherJobs?: RunRequest["otherJobs"]): void {
    const abort = new AbortController();
    if (this.#closed) abort.abort();
    this.#active.set(run, abort);
    advance(run, "queued");
    void this.#activity.track("run", this.#carryOut(run, abort.signal, otherJobs));
  }

  /** Reruns every job, or the jobs in `only` and those that need them. */
  rerun(run: Run, actor: Account, only?: readonly Job[]): void {
    if (run.status !== "completed") throw new Refusal(403, "This workflow is already running");
    if (run.attempt > MAX_RERUNS) throw new Refusal(403, "This workflow run cannot be retried");
    const jobs = currentJobs(run);
    if (only?.some((job) => !jobs.includes(job)))
      throw new Refusal(403, "Only jobs from the current attempt can be re-run");
    run.attempt += 1;
    run.triggeringActor = actor;
    run.conclusion = null;
    run.startedAt = run.repo.world.timestamp();
    if (run.repo.world.answers.rerunWithdrawsChecks) for (const { check } of jobs) check.isWithdrawn = true;
    if (only) {
      // An executor knows jobs only by name, so namesakes are rerun together.
      const others = jobs.filter((job) => !only.some(({ check }) => check.name === job.check.name));
      this.start(run, new Map(others.map(({ check }) => [check.name, conclusionOf(check)])));
    } else {
      run.fullAttempt = run.attempt;
      run.artifacts = [];
      this.start(run);
    }
  }

  cancel(run: Run): void {
    if (run.status === "completed") throw new Refusal(409, "Cannot cancel a workflow run that is completed.");
    this.#active.get(run)?.abort();
  }

  close(): void {
    this.#closed = true;
    for (const abort of this.#active.values()) abort.abort();
  }

  async #carryOut(run: Run, signal: AbortSignal, otherJobs: RunRequest["otherJobs"]): Promise<void> {
    await setImmediate();
    const started: RunningJob[] = [];
    let crashed = false;
    let given: RunConclusion | undefined;
    // The jobs that a partial rerun keeps are shown again with its first job.
    const showKeptJobs = (): void => {
      for (const { check } of currentJobs(run)) if (otherJobs?.has(check.name)) check.isWithdrawn = false;
    };
    try {
      signal.throwIfAborted();
      requireSupport(run, "start");
      advance(run, "in_progress");
      await this.#execute({
        runId: run.id,
        runAttempt: run.attempt,
        repository: run.repo.fullName,
        defaultBranch: run.repo.defaultBranch,
        event: run.event,
        otherJobs,
        ...run.checkout,
        actor: run.actor.login,
        workflowPath: run.workflow.path,
        workflowText: run.workflowText,
        inputs: run.inputs,
        secrets: run.isFromFork ? {} : run.repo.secrets,
        variables: run.repo.variables,
        apiUrl: run.repo.world.origin + pathOn(run.repo.world, ""),
        serverUrl: run.repo.world.origin,
        signal,
        startJob: (name, permissions) => {
          showKeptJobs();
          const job = this.#startJob(run, name, permissions);
          started.push(job);
          return job;
        },
        skipJob: (name) => void addJob(run, name, { conclusion: "skipped" }),
        expectJob: (name) => {
          if (run.repo.world.answers.waitingJobIsListed) addJob(run, name, { status: "queued" });
        },
        refuseJob: (name) => {
          const job = addJob(run, name, { conclusion: "failure" });
          job.lacksLog = !run.repo.world.answers.unstartedJobHasLog;
          job.log.push(`${run.repo.world.now().toISOString()} The job was not started.\n`);
        },
        filesAt: (sha) => filesAt(run.repo.objects, sha),
        conclude: (conclusion) => {
          given = conclusion;
        },
      });
    } catch (error) {
      crashed = true;
      if (!signal.aborted) started.at(-1)?.log(`##[error]${String(error)}`);
    }
    for (const job of started) job.finish(signal.aborted ? "cancelled" : "failure");
    for (const { check } of run.jobs.filter(isWaiting))
      updateCheckRun(check, { conclusion: signal.aborted ? "cancelled" : "skipped" });
    showKeptJobs();
    const conclusions = currentJobs(run).map((job) => job.check.conclusion);
    const worst = crashed ? "failure" : WORST_FIRST.find((conclusion) => conclusions.includes(conclusion));
    run.conclusion = signal.aborted ? "cancelled" : (given ?? worst ?? "skipped");
    this.#active.delete(run);
    advance(run, "completed");
  }

  #startJob(run: Run, name: string, permissions: Permissions): RunningJob {
    const { world } = run.repo;
    const job = addJob(run, name, { status: "in_progress" });
    job.hasRunner = true;
    const token = this.#credentials.issue({
      kind: "integration",
      account: world.actionsApp.bot,
      // A workflow file spells with hyphens what an App's manifest spells with underscores.
      permissions: Object.fromEntries(
        Object.entries(permissions).map(([scope, level]) => [scope.replaceAll("-", "_"), level]),
      ),
      covers: (repo) => repo === run.repo,
    });
    return {
      token,
      log(text) {
        const stamp = world.now().toISOString();
        for (const line of text.replace(/\n$/, "").split("\n")) job.log.push(`${stamp} ${line}\n`);
      },
      uploadArtifact: (artifactName, files) => addArtifact(run, artifactName, files),
      endStep: (step, conclusion) =>
        void job.steps.push({ name: step, conclusion, endedAt: world.timestamp() }),
      finish: (conclusion) => {
        this.#credentials.revoke(token);
        updateCheckRun(job.check, { conclusion });
        advanceMerges(world);
      },
    };
  }
}

function conclusionOf(check: CheckRun): JobConclusion | "skipped" {
  return WORST_FIRST.find((conclusion) => conclusion === check.conclusion) ?? "skipped";
}

function advance(run: Run, status: Run["status"]): void {
  run.status = status;
  run.updatedAt = run.repo.world.timestamp();
  const isLate = run.attempt > 1 && status !== "completed" && run.repo.world.answers.rerunReopensSuiteLate;
  if (!isLate) showInSuite(run);
  if (status === "completed") announceIfCompleted(run.suite);
  announce(run.repo, run.triggeringActor, "workflow_run", {
    action: status === "queued" ? "requested" : status,
    workflow: workflowJson(run.workflow),
    workflow_run: runJson(run),
  });
}

function showInSuite({ suite, status, conclusion, repo }: Run): void {
  suite.progress = { status, conclusion, updatedAt: repo.world.timestamp() };
}

function isWaiting({ check }: Job): boolean {
  return check.status === "queued";
}

/** A job that was listed before its turn keeps its id. */
function addJob(run: Run, name: string, state: CheckUpdate): Job {
  showInSuite(run);
  const listed = run.jobs.find((job) => isWaiting(job) && job.check.name === name);
  if (listed && state.status !== "queued") {
    updateCheckRun(listed.check, { ...state, started_at: run.repo.world.timestamp() });
    return listed;
  }
  const check = createCheckRun(run.suite, name, { ...state, details_url: runPage(run) });
  check.attempt = run.attempt;
  const job = { run, attempt: run.attempt, check, log: [], steps: [] };
  run.jobs.push(job);
  return job;
}

async function addArtifact(run: Run, name: string, files: ReadonlyMap<string, Uint8Array>): Promise<void> {
  requireSupport(run, "upload");
  const archive = new ZipFile();
  for (const [path, content] of files) archive.addBuffer(Buffer.from(content), path);
  archive.end();
  const zip = await buffer(archive.outputStream);
  if (run.artifacts.some((artifact) => artifact.name === name)) {
    throw new Error(`An artifact named ${name} already exists on this workflow run.`);
  }
  const digest = `sha256:${createHash("sha256").update(zip).digest("hex")}`;
  run.artifacts.push({ ...run.repo.world.identify("Artifact"), run, name, zip, digest });
}

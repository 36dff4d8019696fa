import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { JobConclusion, RunningJob, RunRequest } from "../../executor.ts";
import { createCommandFiles, readCommandFiles } from "./command-files.ts";
import { asVariables, eventPayload, githubContext, runnerContext } from "./contexts.ts";
import {
  type Contexts,
  holds,
  interpolate,
  interpolateAll,
  type Variables,
} from "../../../expressions/evaluate.ts";
import { JobLog } from "./job-log.ts";
import { runStep } from "./steps.ts";
import type { JobDefinition, Step, Workflow } from "./workflow-file.ts";

/**
 * The time that an `always()` step gets after a cancellation. GitHub gives minutes, which would stall a
 * shutdown.
 */
const AFTER_CANCEL_MS = 10_000;

export interface JobPlan {
  readonly id: string;
  readonly definition: JobDefinition;
  readonly workflow: Workflow;
  readonly request: RunRequest;
  /** The contexts that are known before the job starts. */
  readonly contexts: Contexts;
  /** The machine's variables, which the workflow's own override. */
  readonly machineEnv: Variables;
}

export interface JobOutcome {
  readonly result: JobConclusion | "skipped";
  readonly outputs: Variables;
  /** Set when the outcome is kept from an earlier attempt, because the job was not rerun. */
  readonly isKept?: true;
}

interface StepRecord {
  outputs: Variables;
  outcome: JobConclusion | "skipped";
  conclusion: JobConclusion | "skipped";
}

/** Runs a started job's steps in folders of its own, then finishes it. */
export async function runJob(plan: JobPlan, job: RunningJob): Promise<JobOutcome> {
  const log = new JobLog((text) => job.log(text), [job.token, ...Object.values(plan.request.secrets)]);
  let outcome: JobOutcome & { result: JobConclusion } = { result: "failure", outputs: {} };
  try {
    const root = await realpath(await mkdtemp(join(tmpdir(), "slicewise-job-")));
    try {
      outcome = await new JobRun(plan, job, log, root).run();
    } finally {
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
    }
  } catch (error) {
    logError(log, error);
  }
  job.finish(outcome.result);
  return outcome;
}

class JobRun {
  readonly #plan: JobPlan;
  readonly #job: RunningJob;
  readonly #log: JobLog;
  readonly #root: string;
  readonly #workspace: string;
  readonly #github: Variables;
  readonly #timeout = new AbortController();
  /** Aborted when the run is cancelled or the job runs out of time. */
  readonly #stop: AbortSignal;
  readonly #steps: Record<string, StepRecord> = {};
  readonly #addedPaths: string[] = [];
  readonly #cleanUps: (() => void)[] = [];
  #env: Variables = {};
  #failed = false;

  constructor(plan: JobPlan, job: RunningJob, log: JobLog, root: string) {
    this.#plan = plan;
    this.#job = job;
    this.#log = log;
    this.#root = root;
    this.#workspace = join(root, "workspace");
    this.#stop = AbortSignal.any([plan.request.signal, this.#timeout.signal]);
    this.#github = {
      ...githubContext(plan.request, plan.workflow),
      job: plan.id,
      workspace: this.#workspace,
      event_path: join(root, "event.json"),
    };
  }

  async run(): Promise<JobOutcome & { result: JobConclusion }> {
    const { definition, workflow, request } = this.#plan;
    await Promise.all([
      ...["workspace", "home", "temp", "tools"].map((name) => mkdir(join(this.#root, name))),
      writeFile(join(this.#root, "event.json"), JSON.stringify(eventPayload(request))),
    ]);
    this.#env = interpolateAll({ ...workflow.env, ...definition.env }, this.#jobContexts());
    for (const name of Object.keys(definition.services)) {
      this.#log.write(
        `The stand-in starts no container, so the service ${name} must already run on this machine.`,
      );
    }

    const minutes = definition["timeout-minutes"];
    const timer = setTimeout(
      () => this.#timeout.abort(new Error(`The job has exceeded its time limit of ${minutes} minutes.`)),
      minutes * 60_000,
    );
    try {
      this.#job.endStep("Set up job", "success");
      for (const step of definition.steps) await this.#takeStep(step);
      this.#job.endStep("Complete job", "success");
      return { result: this.#status(), outputs: interpolateAll(definition.outputs, this.#stepContexts()) };
    } finally {
      clearTimeout(timer);
      for (const cleanUp of this.#cleanUps) cleanUp();
    }
  }

  async #takeStep(step: Step): Promise<void> {
    const record: StepRecord = { outputs: {}, outcome: "skipped", conclusion: "skipped" };
    try {
      const status = this.#status();
      const { secrets: _secrets, ...contexts } = this.#stepContexts();
      const wanted = holds(step.if, contexts, {
        success: status === "success",
        failure: status === "failure",
        cancelled: status === "cancelled",
      });
      if (wanted) {
        await this.#execute(step, record);
        record.outcome = "success";
      }
    } catch (error) {
      logError(this.#log, error);
      record.outcome = this.#stop.aborted ? "cancelled" : "failure";
    }
    record.conclusion =
      record.outcome === "failure" && step["continue-on-error"] ? "success" : record.outcome;
    this.#failed ||= record.conclusion === "failure";
    if (step.id) this.#steps[step.id] = record;
    this.#job.endStep(this.#titleOf(step), record.conclusion);
  }

  /** The jobs API shows a title too, so it holds no secret. One that cannot be evaluated stays as it is written. */
  #titleOf({ name, uses, run, env }: Step): string {
    if (!name) return `Run ${uses ?? run?.split("\n")[0]}`;
    try {
      const contexts = {
        ...this.#stepContexts(),
        env: { ...this.#env, ...interpolateAll(env, this.#stepContexts()) },
      };
      return this.#log.masked(interpolate(name, contexts));
    } catch {
      return name;
    }
  }

  async #execute(step: Step, record: { outputs: Variables }): Promise<void> {
    const env = { ...this.#env, ...interpolateAll(step.env, this.#stepContexts()) };
    const contexts = { ...this.#stepContexts(), env };
    this.#log.write(`##[group]${this.#titleOf(step)}`);

    const stepDir = await mkdtemp(join(this.#root, "step-"));
    const minutes = step["timeout-minutes"] ?? this.#plan.definition["timeout-minutes"];
    const afterCancel = this.#stop.aborted;
    const limit = new AbortController();
    const timer = setTimeout(
      () => limit.abort(new Error("The step has timed out.")),
      afterCancel ? AFTER_CANCEL_MS : minutes * 60_000,
    );
    try {
      await runStep(step, {
        request: this.#plan.request,
        job: this.#job,
        log: this.#log,
        contexts,
        workspace: this.#workspace,
        stepDir,
        env: { ...this.#environment(env), ...(await createCommandFiles(stepDir)) },
        signal: afterCancel ? limit.signal : AbortSignal.any([this.#stop, limit.signal]),
        defer: (cleanUp) => this.#cleanUps.push(cleanUp),
      });
    } finally {
      clearTimeout(timer);
      this.#log.endStep();
      this.#log.write("##[endgroup]");
      const written = await readCommandFiles(stepDir);
      record.outputs = written.outputs;
      this.#env = { ...this.#env, ...written.env };
      this.#addedPaths.unshift(...written.paths.reverse());
    }
  }

  #environment(workflowEnv: Variables): Variables {
    const env: Variables = {
      HOME: join(this.#root, "home"),
      CI: "true",
      ...this.#plan.machineEnv,
      ...workflowEnv,
    };
    return {
      ...env,
      PATH: [...this.#addedPaths, env.PATH].join(delimiter),
      GITHUB_ACTIONS: "true",
      ...asVariables("GITHUB", this.#github),
      ...asVariables("RUNNER", runnerContext(this.#root)),
    };
  }

  #jobContexts(): Contexts {
    const { request, contexts } = this.#plan;
    const { token } = this.#job;
    return {
      ...contexts,
      github: { ...this.#github, event: eventPayload(request), token },
      secrets: { ...request.secrets, GITHUB_TOKEN: token },
    };
  }

  #stepContexts(): Contexts {
    return {
      ...this.#jobContexts(),
      env: this.#env,
      job: { status: this.#status() },
      runner: runnerContext(this.#root),
      steps: this.#steps,
    };
  }

  #status(): JobConclusion {
    if (this.#stop.aborted) return "cancelled";
    return this.#failed ? "failure" : "success";
  }
}

function logError(log: JobLog, error: unknown): void {
  log.write(`##[error]${error instanceof Error ? error.message : String(error)}`);
}

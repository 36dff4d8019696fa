import type { Check } from "../../../../src/core/model/snapshot.ts";
import { SECOND } from "../../../../src/core/model/time.ts";
import { outcomeOf } from "../../../../src/github/snapshot/check-nodes.ts";
import { checkForRun, type WorkflowRun } from "../../../../src/github/snapshot/workflow-runs.ts";
import type { World } from "./world.ts";

const WORKFLOW = "CI";
export const LAST_JOB = "test";
/** Each job needs the one before, and so does not exist until that has passed. */
const JOBS = ["build", LAST_JOB];
const RERUN_SHOWS_AFTER = 12 * SECOND;

interface Job {
  readonly id: number;
  readonly name: string;
  readonly startedAt: number;
  conclusion: "SUCCESS" | "FAILURE" | "CANCELLED" | "ACTION_REQUIRED" | null;
}

export interface CiRun {
  readonly id: number;
  readonly head: string;
  readonly createdAt: number;
  movedAt: number;
  jobs: Job[];
  isOver: boolean;
  isHung: boolean;
  /** What GitHub shows in the first moments of a rerun, if that is not yet the new attempt. */
  lag: { readonly until: number; readonly checks: readonly Check[] } | null;
}

/** The repository's own workflow, which runs in stages. */
export class Ci {
  readonly #world: World;
  readonly runs = new Map<string, CiRun>();

  constructor(world: World) {
    this.#world = world;
  }

  /** Gives false if the commit already has a run. */
  start(head: string) {
    if (this.runs.has(head)) return false;
    const { now } = this.#world;
    const id = this.#world.nextId();
    this.runs.set(head, {
      id,
      head,
      createdAt: now,
      movedAt: now,
      jobs: [],
      isOver: false,
      isHung: false,
      lag: null,
    });
    return true;
  }

  /** Reruns the jobs that did not pass, or else all. Gives false while the run is going. */
  rerun(head: string, showing: "reopened" | "the old failure" | "nothing") {
    const run = this.runs.get(head);
    if (!run?.isOver) return false;
    const { now } = this.#world;
    const checks = showing === "nothing" ? [] : this.checksOn(head);
    const passed = run.jobs.filter(({ conclusion }) => conclusion === "SUCCESS");
    run.lag = showing === "reopened" ? null : { until: now + RERUN_SHOWS_AFTER, checks };
    return Boolean(
      Object.assign(run, { jobs: passed.length < JOBS.length ? passed : [], isOver: false, movedAt: now }),
    );
  }

  /** The runs that can take another step, and that an open pull request waits for. */
  get going() {
    return this.#world.openPulls
      .flatMap(({ head }) => this.runs.get(head) ?? [])
      .filter((run) => !run.isOver && !run.isHung);
  }

  /** Starts the next job, or ends the one that is running. */
  advance(run: CiRun) {
    const world = this.#world;
    world.now = run.movedAt = Math.max(world.now, run.lag?.until ?? 0);
    const running = run.jobs.find(({ conclusion }) => conclusion === null);
    if (running) {
      const isBad = world.dice.chance(0.15);
      running.conclusion = isBad
        ? world.dice.oneOf("FAILURE", "FAILURE", "FAILURE", "CANCELLED", "ACTION_REQUIRED")
        : "SUCCESS";
      run.isOver = isBad || running.name === LAST_JOB;
    } else {
      run.jobs.push({
        id: world.nextId(),
        name: JOBS[run.jobs.length] ?? "",
        startedAt: world.now,
        conclusion: null,
      });
    }
    run.isHung = !run.isOver && world.dice.chance(0.015);
    const { name, conclusion } = run.jobs.at(-1) as Job;
    world.tell(
      `CI on ${run.head.slice(0, 7)}: ${name} ${conclusion ?? "starts"}${run.isHung ? ", and hangs" : ""}`,
    );
    world.refreshPulls();
  }

  /** The job, or else the workflow, that keeps a commit from having passed. */
  lacking(head: string) {
    const run = this.runs.get(head);
    const job = run?.jobs.find(({ conclusion }) => conclusion !== "SUCCESS");
    return job?.name ?? (run && !run.isOver ? WORKFLOW : null);
  }

  /** The run as the GitHub layer reads it, whose own code tells what the jobs do not show. */
  checksOn(head: string): readonly Check[] {
    const run = this.runs.get(head);
    if (!run) return [];
    if (run.lag && this.#world.now < run.lag.until) return run.lag.checks;
    const { id, isOver, createdAt, movedAt } = run;
    const shown = {
      id,
      workflow: WORKFLOW,
      isOver,
      isRunning: run.jobs.some(({ conclusion }) => !conclusion),
      createdAt,
      movedAt,
    };
    const jobs = run.jobs.map((job) => ({ ...job, ...nodeFor(job.conclusion) }));
    const blank = {
      source: "workflow 1",
      isOwn: false,
      title: "",
      summary: "",
      url: null,
      isRequired: false,
      isJob: true,
      run: shown,
    };
    const checks = jobs.map((job) => ({
      ...blank,
      id: job.id,
      name: job.name,
      startedAt: job.startedAt,
      ...outcomeOf(job),
    }));
    const suite = nodeFor(isOver ? (jobs.at(-1)?.conclusion ?? null) : null);
    return [
      ...checks,
      ...checkForRun({ shown, suite, jobs, workflowId: 1, url: null } as unknown as WorkflowRun, checks),
    ];
  }
}

function nodeFor(conclusion: Job["conclusion"]) {
  return { status: conclusion ? "COMPLETED" : "IN_PROGRESS", conclusion } as const;
}

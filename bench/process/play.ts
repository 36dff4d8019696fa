/**
 * Plays the sample through the real App and runner, on a simulated clock. A run does its work at once, and then
 * stays in progress for as long as that work is assumed to take.
 */

import { z } from "zod";
import type { Config } from "../../src/core/config/schema.ts";
import { MINUTE, SECOND } from "../../src/core/model/time.ts";
import type { RunRequest } from "../../src/sandbox/executor.ts";
import { Jobs } from "../../test/support/story/jobs.ts";
import { planOf } from "../../test/support/story/toy-agent.ts";
import { sum } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig, SELF } from "../rig/rig.ts";
import { CI_SECONDS, type Cost, costOfRun, type Size } from "./estimates.ts";
import { sampleFiles, SCRIPT } from "./sample.ts";

/** No work that goes well is silent for this long. */
const PATIENCE = 120 * MINUTE;

const QUESTIONS = /^## \d+ questions? before the plan/m;
const OFFER = /^## (Plan\b|Ready for acceptance)/m;

const commentEvent = z.object({
  action: z.string(),
  issue: z.object({ number: z.int() }),
  comment: z.object({ body: z.string(), user: z.object({ login: z.string() }) }),
});
const runEvent = z.object({ action: z.string(), workflow_run: z.object({ id: z.int() }) });

interface Comment {
  readonly on: number;
  readonly body: string;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

interface PlayedRun extends Span {
  readonly isCi: boolean;
  readonly usd: number;
}

export interface Tally {
  readonly runsInARow: number;
  /** This leaves out the repository's own CI. */
  readonly runs: number;
  readonly calls: number;
  readonly seconds: number;
  readonly usd: number;
}

/** The most spans of which each began only when the one before it had ended, whether or not it waited for it. */
export function longestChain(spans: readonly Span[]): number {
  let [length, freeAt] = [0, -Infinity];
  for (const { start, end } of spans.toSorted((a, b) => a.end - b.end)) {
    if (start >= freeAt) [length, freeAt] = [length + 1, end];
  }
  return length;
}

export class Play {
  rig!: Rig;
  repository!: Repository;
  accepts = 0;
  #jobs!: Jobs;
  readonly #size: Size;
  readonly #runs: PlayedRun[] = [];
  /** The runs that GitHub shows as unfinished. */
  readonly #open = new Set<number>();
  /** Those of them that have done their work, and wait for their time to pass. */
  readonly #waiting = new Set<number>();
  /** The App's comments, of which the maintainer has read the first `#read`. */
  readonly #comments: Comment[] = [];
  #read = 0;
  #onChange = (): void => {};

  private constructor(size: Size) {
    this.#size = size;
  }

  static async start(process: Config["process"], size: Size): Promise<Play> {
    const play = new Play(size);
    play.rig = await Rig.start({
      time: "manual",
      executeRun: (folder) => {
        play.#jobs = play.#createJobs(folder);
        return (request) => play.#execute(request);
      },
      onEvent: ({ name, payload }) => play.#observe(name, payload),
    });
    play.repository = await Repository.withFiles(play.rig, "pantry", await sampleFiles(process));
    return play;
  }

  /** Counts what starts during `work`, and the time that it takes. */
  async tally(work: () => Promise<unknown>): Promise<Tally> {
    const [start, runsBefore, callsBefore] = [
      this.rig.clock.now(),
      this.#runs.length,
      this.#jobs.calls.length,
    ];
    await work();
    const runs = this.#runs.slice(runsBefore);
    return {
      runsInARow: longestChain(runs),
      runs: runs.filter(({ isCi }) => !isCi).length,
      calls: this.#jobs.calls.length - callsBefore,
      seconds: (this.rig.clock.now() - start) / SECOND,
      usd: sum(runs.map(({ usd }) => usd)),
    };
  }

  /**
   * Takes the recommended answers and accepts each offer, until the App posts a comment that matches. Gives the
   * number of the issue or pull request where it did.
   */
  async agreeUntil(ending: RegExp): Promise<number> {
    for (;;) {
      const { on, body } = await this.#nextComment();
      if (ending.test(body)) return on;
      if (QUESTIONS.test(body)) await this.reply(on, "/sw answer");
      else if (OFFER.test(body)) await this.accept(on);
    }
  }

  accept(on: number): Promise<void> {
    this.accepts++;
    return this.reply(on, "/uat accept");
  }

  /** The maintainer takes a second, since GitHub's times cannot order two comments within one. */
  async reply(on: number, body: string): Promise<void> {
    this.rig.clock.advance(SECOND);
    await this.#settle();
    await this.repository.comment(on, body);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.rig[Symbol.asyncDispose]();
  }

  /** Moves the clock from one timer to the next, until the App has posted something. */
  async #nextComment(): Promise<Comment> {
    const { clock } = this.rig;
    const deadline = clock.now() + PATIENCE;
    for (;;) {
      await this.#settle();
      const comment = this.#comments[this.#read];
      if (comment) {
        this.#read++;
        return comment;
      }
      const next = Math.min(...[...clock.timers].map(({ time }) => time));
      if (next > deadline) throw new Error(`The work stands still, after: ${this.#comments.at(-1)?.body}`);
      clock.advance(Math.max(0, next - clock.now()));
    }
  }

  #createJobs(folder: string): Jobs {
    const jobs = new Jobs({ plan: planOf(), script: SCRIPT, folder, onHold() {} });
    jobs.takesShortcuts = false;
    jobs.triesWork = true;
    jobs.traffic = () => ({ asksFor: [] });
    return jobs;
  }

  async #execute(request: RunRequest): Promise<void> {
    if (request.event) {
      const job = request.startJob("test", {});
      await this.#last(request, { seconds: CI_SECONDS, usd: 0 });
      return job.finish("success");
    }
    const log: string[] = [];
    await this.#jobs.execute({
      ...request,
      startJob: (...job) => ({ ...request.startJob(...job), log: (text) => void log.push(text) }),
    });
    const run = this.#jobs.runs.find(({ id }) => id === request.runId);
    if (run) await this.#last(request, costOfRun(run.ticket, log, this.#size));
  }

  #last({ runId, event, signal }: RunRequest, { seconds, usd }: Cost): Promise<void> {
    const start = this.rig.clock.now();
    const end = start + seconds * SECOND;
    this.#runs.push({ start, end, usd, isCi: event !== undefined });
    return new Promise((resolve) => {
      const finish = (): void => {
        this.#waiting.delete(runId);
        resolve();
      };
      if (signal.aborted) return resolve();
      this.#waiting.add(runId);
      this.rig.clock.at(end, finish);
      signal.addEventListener("abort", finish);
      this.#onChange();
    });
  }

  #observe(name: string, payload: unknown): void {
    if (name === "issue_comment") {
      const { action, issue, comment } = commentEvent.parse(payload);
      if (action === "created" && comment.user.login === SELF)
        this.#comments.push({ on: issue.number, body: comment.body });
    } else if (name === "workflow_run") {
      const { action, workflow_run: run } = runEvent.parse(payload);
      if (action === "completed") this.#open.delete(run.id);
      else this.#open.add(run.id);
      this.#onChange();
    }
  }

  /** Returns when nothing more can happen until the clock moves. */
  async #settle(): Promise<void> {
    const isWorking = (): boolean => [...this.#open].some((id) => !this.#waiting.has(id));
    do {
      while (isWorking()) await new Promise<void>((resolve) => (this.#onChange = resolve));
      await this.rig.rest();
    } while (isWorking());
  }
}

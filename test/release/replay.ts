/** Brings an empty stand-in to a recorded moment, by doing again what the journal lists. */

import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { RunExecutor, RunningJob, RunRequest } from "../../src/sandbox/executor.ts";
import type { Story } from "../support/story/story.ts";
import type { Installed } from "./installed.ts";
import { type Act, madeBy, type Step } from "./journal.ts";

/** A run that the stand-in has started, and whose jobs the journal drives. */
interface OpenRun {
  readonly request: RunRequest;
  /** A skipped job is null. */
  readonly jobs: Map<string, RunningJob | null>;
  readonly end: (rest?: Promise<void>) => void;
  isCancelled?: boolean;
}

export class Replay {
  readonly #installed: Installed;
  readonly #tokens = new Map<string, string>();
  readonly #runs = new Map<number, OpenRun>();
  #live: RunExecutor | undefined;

  constructor(installed: Installed) {
    this.#installed = installed;
  }

  readonly executeRun: RunExecutor = (request) =>
    this.#live?.(request) ??
    new Promise((end) => this.#runs.set(request.runId, { request, jobs: new Map(), end }));

  async play(story: Story, steps: readonly Step[]): Promise<void> {
    for (const step of steps) {
      story.clock.advance(step.at - story.clock.now());
      await this.#perform(story, step);
      // The stand-in starts and completes runs on the next turn of the event loop.
      await new Promise(setImmediate);
    }
  }

  /** Hands the runs that were in flight, and all later ones, to an executor. */
  goLive(execute: RunExecutor): void {
    this.#live = execute;
    for (const { request, jobs, end } of this.#runs.values()) {
      end(
        execute({
          ...request,
          startJob: (name, permissions) => jobs.get(name) ?? request.startJob(name, permissions),
          skipJob(name) {
            if (!jobs.has(name)) request.skipJob(name);
          },
        }),
      );
    }
  }

  async #perform(story: Story, act: Act): Promise<void> {
    switch (act.kind) {
      case "account":
        return void this.#tokenOf(story, act.login);
      case "repository": {
        const { owner, name, collaborators, requiredChecks } = act;
        const sample = act.isSample ? this.#installed.files : [];
        const files = new Map<string, Buffer | string>([...sample, ...Object.entries(act.files)]);
        const repository = { owner, name, collaborators, requiredChecks, files };
        story.gitUrl = (await story.github.createRepository(repository)).gitUrl;
        return;
      }
      case "request":
        return this.#send(story, act);
      case "moment":
        return;
      default:
        return this.#drive(act);
    }
  }

  async #send(
    story: Story,
    { who, method, path, body, made }: Extract<Act, { kind: "request" }>,
  ): Promise<void> {
    const headers = { authorization: `Bearer ${this.#tokenOf(story, who)}` };
    const reply = await fetch(story.github.apiUrl + path, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    const json = text ? JSON.parse(text) : {};
    if (!reply.ok || json.errors) throw new Error(`The stand-in now refuses ${method} ${path}: ${text}`);
    const now = madeBy(json);
    if (!isDeepStrictEqual({ ...now, ...made }, now)) {
      throw new Error(
        `${method} ${path} made ${JSON.stringify(made)}, and now makes ${JSON.stringify(now)}. ` +
          "Recorded stores refer to these, so the stand-in must give the same requests the same ids and SHAs.",
      );
    }
  }

  async #drive(act: Extract<Act, { run: number }>): Promise<void> {
    const run = this.#runs.get(act.run);
    if (!run) throw new Error(`The stand-in no longer starts run ${act.run} at this point of the journal.`);
    const { request, jobs } = run;
    switch (act.kind) {
      case "job-started":
        return void jobs.set(act.job, request.startJob(act.job, act.permissions));
      case "job-skipped":
        jobs.set(act.job, null);
        return request.skipJob(act.job);
      case "job-logged":
        return jobs.get(act.job)?.log(act.text);
      case "job-uploaded": {
        const files = Object.entries(act.files).map(([path, text]) => [path, Buffer.from(text)] as const);
        return jobs.get(act.job)?.uploadArtifact(act.artifact, new Map(files));
      }
      case "job-finished":
        run.isCancelled = act.conclusion === "cancelled";
        return jobs.get(act.job)?.finish(act.conclusion);
      case "run-ended":
        this.#runs.delete(act.run);
        // A request is noted once it is answered, so a cancelled run's end can come before its cause.
        if (run.isCancelled && !request.signal.aborted)
          return run.end(once(request.signal, "abort").then(() => {}));
        return run.end();
    }
  }

  #tokenOf({ github }: Story, login: string): string {
    const token = this.#tokens.get(login) ?? github.createAccount(login).token;
    this.#tokens.set(login, token);
    return token;
  }
}

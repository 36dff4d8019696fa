/** Stands in for the workflow file: the real runner, in this process, with the story's agents. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plan } from "../../../src/core/model/plan.ts";
import type { Role } from "../../../src/core/model/roles.ts";
import { runJob } from "../../../src/runner/run.ts";
import type { RunningJob, RunRequest } from "../../../src/sandbox/executor.ts";
import {
  type CallResult,
  type Result,
  RESULT_ARTIFACT,
  RESULT_FILE,
  SCREENSHOTS_ARTIFACT,
} from "../../../src/ticket/result.ts";
import type { AgentCall, Ticket } from "../../../src/ticket/ticket.ts";
import { playNetwork, type Traffic } from "./network.ts";
import { type Finished, takeShortcut } from "./shortcuts.ts";
import { type AgentInput, inputFor, Outcome, type Script } from "./toy-agent.ts";

export interface StoryRun {
  readonly id: number;
  readonly ticket: Ticket;
  /** The role of its agents, or `verify`. */
  readonly role: string;
}

/** What a job leaves behind. Null uploads nothing; a string is uploaded as it is. */
export interface Upload {
  readonly result: Result | string | null;
  readonly passed: boolean;
}

export class Jobs {
  /** Every run so far, oldest first. */
  readonly runs: StoryRun[] = [];
  /** Every agent call so far. */
  readonly calls: AgentInput<any>[] = [];
  /** How agents depart from the usual. A test may change it as the story goes on. */
  script: Script;
  /** Changes what a job uploads, as code running in it could. */
  tamper: (upload: Upload, run: StoryRun) => Upload = (upload) => upload;

  /** False sends every ticket through the real runner, as `SHORTCUTS=off` does in all stories. */
  takesShortcuts = process.env.SHORTCUTS !== "off";

  /** Whether a worker's job tries its change, through the real runner. Otherwise it does as the released Action. */
  triesWork = false;

  /** What each run asks of a restricted network. Without it, such a ticket needs the real runner and bubblewrap. */
  traffic: ((run: StoryRun) => Traffic) | undefined;

  /** What the workflow gives the real runner besides PATH. */
  variables: Record<string, string> = {};

  /** The repository's own CI, if it has a workflow. For each job: a log to fail with, or null to pass. */
  ci: (request: RunRequest, job: string) => string | null = () => null;
  ciJobs = ["test"];
  /** Carries out a whole CI run, in place of `ci`. `hold` keeps it where it is until `release`, or a cancellation. */
  ciRun: ((request: RunRequest, hold: () => Promise<void>) => Promise<void> | void) | undefined;

  /** The runs that are waiting to be released. */
  readonly held = new Map<number, () => void>();
  #holds: (run: StoryRun) => boolean = () => false;
  readonly #plan: Plan;
  readonly #folder: string;
  readonly #onHold: () => void;

  constructor(options: { plan: Plan; script: Script; folder: string; onHold: () => void }) {
    this.script = options.script;
    this.#plan = options.plan;
    this.#folder = options.folder;
    this.#onHold = options.onHold;
  }

  /** Keeps matching runs in progress, before their work, until `release`. */
  hold(matches: (run: StoryRun) => boolean): void {
    this.#holds = matches;
  }

  release(): void {
    this.#holds = () => false;
    for (const resume of this.held.values()) resume();
  }

  count(role: string): number {
    return this.runs.filter((run) => run.role === role).length;
  }

  callsOf<R extends Role>(role: R): AgentInput<R>[] {
    return this.calls.filter((call) => call.role === role);
  }

  readonly execute = async (request: RunRequest): Promise<void> => {
    if (request.event && this.ciRun) return this.ciRun(request, () => this.#wait(request));
    if (request.event) return this.#runCi(request);
    const { kind = "" } = request.inputs;
    request.skipJob(kind === "agent" ? "verify" : "agent");
    const job = request.startJob(kind, { contents: "read", actions: "read" });
    const ticket = await fetchTicket(request, job.token);
    const run = {
      id: request.runId,
      ticket,
      role: ticket.kind === "agent" ? (ticket.calls[0]?.role ?? "") : "verify",
    };
    this.runs.push(run);
    if (this.#holds(run)) await this.#wait(request);
    if (request.signal.aborted) return job.finish("cancelled");

    const finished = await this.#carryOut(request, job, ticket);
    const outcome = this.traffic ? playNetwork(ticket, finished, this.traffic(run)) : finished;
    const { result, passed } = this.tamper(outcome, run);
    if (result !== null) {
      const text = typeof result === "string" ? result : JSON.stringify(result);
      await job.uploadArtifact(RESULT_ARTIFACT, new Map([[RESULT_FILE, Buffer.from(text)]]));
    }
    const pictures = join(this.#folder, `run-${request.runId}`, SCREENSHOTS_ARTIFACT);
    if (kind === "verify" && existsSync(pictures)) {
      const files = readdirSync(pictures).map((name) => [name, readFileSync(join(pictures, name))] as const);
      await job.uploadArtifact(SCREENSHOTS_ARTIFACT, new Map(files));
    }
    job.finish(passed ? "success" : "failure");
  };

  async #carryOut(request: RunRequest, job: RunningJob, ticket: Ticket): Promise<Finished> {
    const tempDir = join(this.#folder, `run-${request.runId}`);
    const runAgent = this.#runAgent;
    const isTried = this.triesWork && ticket.kind === "agent" && ticket.trial !== undefined;
    const needsRealNetwork = ticket.network !== undefined && !this.traffic;
    if (this.takesShortcuts && !isTried && !needsRealNetwork && request.runAttempt === 1) {
      const filesOf = (sha: string) => request.filesAt(sha);
      const finished = await takeShortcut(ticket, { folder: `${tempDir}-plain`, filesOf, runAgent });
      if (finished) return finished;
    }

    const { id: ticketId = "", blob = "", kind = "" } = request.inputs;
    const place = { checkoutDir: this.#folder, tempDir, env: { PATH: process.env.PATH, ...this.variables } };
    const isolation = this.variables.SLICEWISE_ISOLATION;
    const log = (text: string) => job.log(text);
    const dropped = { ...(!isTried && { trial: undefined }), ...(this.traffic && { network: undefined }) };
    return runJob(
      { ...request, ...place, ticketId, blob, kind, token: job.token, log, isolation },
      { runAgent, alter: (whole) => ({ ...whole, ...dropped }) },
    );
  }

  #runCi(request: RunRequest): void {
    for (const name of this.ciJobs.filter((job) => !request.otherJobs?.has(job))) {
      const job = request.startJob(name, {});
      const failure = this.ci(request, name);
      job.log(failure ?? "All is well.");
      job.finish(failure ? "failure" : "success");
    }
  }

  #wait({ runId, signal }: RunRequest): Promise<void> {
    return new Promise((resolve) => {
      const resume = () => {
        this.held.delete(runId);
        resolve();
      };
      if (signal.aborted) return resolve();
      this.held.set(runId, resume);
      signal.addEventListener("abort", resume);
      this.#onHold();
    });
  }

  readonly #runAgent = async (call: AgentCall, { workspace }: { workspace: string }) => {
    const count = this.calls.filter(({ role, name }) => role === call.role && name === call.name).length + 1;
    const input = inputFor(call, workspace, count, this.#plan);
    this.calls.push(input);
    const script = this.script[input.role] as ((input: AgentInput) => unknown) | undefined;
    const report = await (script ? script(input) : input.usual());
    const reported = { name: call.name, outcome: "reported", usage: { usd: 0.01 } };
    return (
      report instanceof Outcome ? { ...reported, ...report.result } : { ...reported, report }
    ) as CallResult;
  };
}

async function fetchTicket({ apiUrl, repository, inputs }: RunRequest, token: string): Promise<Ticket> {
  const headers = { authorization: `Bearer ${token}` };
  const reply = await fetch(`${apiUrl}/repos/${repository}/git/blobs/${inputs.blob}`, { headers });
  const { content } = (await reply.json()) as { content: string };
  return JSON.parse(Buffer.from(content, "base64").toString());
}

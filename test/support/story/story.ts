/**
 * The real App against the stand-in, over HTTP, on one clock that only the test moves. All traffic is held to
 * GitHub's OpenAPI descriptions, and a story fails if the App logs an error that the test did not expect.
 */

import { mkdtemp, readFile, rm, statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import type { App } from "../../../src/app/app.ts";
import type { Plan } from "../../../src/core/model/plan.ts";
import type { RunExecutor } from "../../../src/sandbox/executor.ts";
import { type Limits, UNPACED_LIMITS } from "../../../src/sandbox/meter.ts";
import type { RepositoryOptions } from "../../../src/sandbox/operations/repositories.ts";
import type { Exchange, StandIn } from "../../../src/sandbox/stand-in.ts";
import type { Answers } from "../../../src/sandbox/state/answers.ts";
import { importBundled } from "../bundle.ts";
import { ManualClock } from "../clock.ts";
import { createContract } from "../openapi.ts";
import { Jobs } from "./jobs.ts";
import { Person, REPO } from "./person.ts";
import { planOf, type Script, TOY_FILES, TOY_VERIFY } from "./toy-agent.ts";

/** A story that spies on the App must take the class from here, since an import of src/ gives another copy. */
export const product = await importBundled<typeof import("./product.ts")>(
  new URL("product.ts", import.meta.url),
);

export const SELF = "slicewise[bot]";
export const PEOPLE = ["maintainer", "developer", "colleague", "triager", "visitor"] as const;

/** In memory where there is room, since the App syncs its data file at every commit. */
const SCRATCH = await statfs("/dev/shm").then(
  ({ bavail, bsize }) => (bavail * bsize > 2 ** 30 ? "/dev/shm" : tmpdir()),
  () => tmpdir(),
);

export interface StoryOptions {
  /** Laid over a config that can run the toy project. A string is the file itself; null is no file. */
  readonly config?: object | string | null;
  readonly hasWorkflow?: boolean;
  readonly files?: Record<string, string | Uint8Array>;
  /** What the planner usually answers. By default one slice, whose pull request is also the landing. */
  readonly plan?: Plan;
  readonly script?: Script;
  readonly repository?: Partial<RepositoryOptions>;
  readonly listLagMs?: number;
  readonly answers?: Partial<Answers>;
  /** By default only the hourly quotas and concurrency, since a story's writes all fall in one instant. */
  readonly limits?: Limits;
  readonly isEnterpriseServer?: boolean;
  /** As `serve --poll`: no webhook is ever delivered. */
  readonly polls?: boolean;
  readonly writeGapMs?: number;
  /** In place of the in-process runner. */
  readonly executeRun?: RunExecutor;
  /** In place of today's `app.yml`. */
  readonly manifest?: string;
  /** In place of the story's data file. */
  readonly databaseUrl?: string;
  readonly onExchange?: (exchange: Exchange) => void;
  /** Fills GitHub and the store before the App first starts, in place of the usual repository. */
  readonly prepare?: (story: Story) => Promise<void>;
}

export async function startStory(options: StoryOptions = {}): Promise<Story> {
  const story = new Story(options, await mkdtemp(join(SCRATCH, "slicewise-story-")));
  await story.open();
  return story;
}

/** A story whose issue 1 the maintainer has labelled, and whose plan they have accepted. */
export async function startAcceptedTask(
  options: StoryOptions = {},
  before?: (story: Story) => void,
): Promise<Story> {
  const story = await startStory(options);
  before?.(story);
  await story.maintainer.labels(await story.maintainer.opensIssue());
  await story.maintainer.comments(1, "/uat accept");
  return story;
}

export function configFile(config: object = {}): string {
  return stringify({ verify: [TOY_VERIFY], agent: { command: "toy" }, research: "quick", ...config });
}

export class Story {
  readonly clock = new ManualClock();
  readonly jobs: Jobs;
  readonly defaultBranch: string;
  /** Every request that the stand-in has answered. */
  readonly exchanges: Exchange[] = [];
  /** What the App has logged as failures. A test that expects some takes them out. */
  readonly errors: string[] = [];
  github!: StandIn;
  gitUrl!: string;
  /** They have admin, write, write, triage and read access. */
  maintainer!: Person;
  developer!: Person;
  colleague!: Person;
  triager!: Person;
  visitor!: Person;

  readonly #options: StoryOptions;
  readonly #folder: string;
  readonly #contract: ReturnType<typeof createContract>;
  readonly #running = new Set<number>();
  #app: App | undefined;
  #onChange = () => {};

  constructor(options: StoryOptions, folder: string) {
    this.#options = options;
    this.#folder = folder;
    this.#contract = createContract(options.isEnterpriseServer ? "ghes-3.19" : undefined);
    this.defaultBranch = options.repository?.defaultBranch ?? "main";
    const { plan = planOf("apple"), script = {} } = options;
    this.jobs = new Jobs({ plan, script, folder, onHold: () => this.#onChange() });
  }

  async open(): Promise<void> {
    const { listLagMs, answers, executeRun = this.jobs.execute, prepare } = this.#options;
    this.github = await product.startStandIn({
      manifest: this.#options.manifest ?? (await projectFile("app.yml")),
      executeRun,
      listLagMs,
      answers,
      limits: this.#options.limits ?? UNPACED_LIMITS,
      isEnterpriseServer: this.#options.isEnterpriseServer,
      now: () => new Date(this.clock.now()),
      onExchange: (exchange) => {
        this.exchanges.push(exchange);
        this.#contract.onExchange(exchange);
        this.#options.onExchange?.(exchange);
      },
      onEvent: (event) => {
        this.#contract.onEvent(event);
        if (event.name === "workflow_run") this.#trackRun(event.payload);
      },
    });

    await (prepare ? prepare(this) : this.#createRepository());
    for (const login of PEOPLE) this[login] = this.as(login);
    await this.startApp();
  }

  async #createRepository(): Promise<void> {
    const { config = {}, hasWorkflow = true } = this.#options;
    const files = new Map<string, string | Uint8Array>(Object.entries(TOY_FILES));
    if (config !== null)
      files.set(".github/slicewise.yml", typeof config === "string" ? config : configFile(config));
    if (hasWorkflow)
      files.set(".github/workflows/slicewise.yml", await projectFile("templates/slicewise.yml"));
    for (const [path, content] of Object.entries(this.#options.files ?? {})) files.set(path, content);
    ({ gitUrl: this.gitUrl } = await this.github.createRepository({
      owner: REPO.owner,
      name: REPO.repo,
      files,
      collaborators: { maintainer: "admin", developer: "write", colleague: "write", triager: "triage" },
      requiredChecks: [{ context: "slicewise / gate", appId: this.github.app.id }],
      ...this.#options.repository,
    }));
  }

  get dataFile(): string {
    return join(this.#folder, "slicewise.db");
  }

  get webhookUrl(): string | undefined {
    return this.#app?.webhookUrl || undefined;
  }

  /** Any other account. A login that ends in `[bot]` is another App. */
  as(login: string): Person {
    return new Person(this, login);
  }

  /** Starts the App on the story's data file, and lets it catch up as it does at every start. */
  async startApp(): Promise<void> {
    const { id, privateKey, webhookSecret } = this.github.app;
    this.#app = await product.startApp({
      appId: id,
      privateKey,
      webhookSecret: this.#options.polls ? undefined : webhookSecret,
      apiUrl: this.github.apiUrl,
      databaseUrl: this.#options.databaseUrl ?? this.dataFile,
      port: 0,
      sweepSeconds: 0,
      writeGapMs: this.#options.writeGapMs ?? 0,
      logLevel: "silent",
      clock: this.clock,
      onError: (error, doing) => this.errors.push(`${doing}: ${(error as Error).stack ?? String(error)}`),
    });
    this.github.setWebhookUrl(this.webhookUrl);
    await this.sweep();
  }

  /** Until it is started again, webhooks are lost. */
  async stopApp(): Promise<void> {
    this.github.setWebhookUrl(undefined);
    await this.#app?.close();
    this.#app = undefined;
  }

  async sweep(): Promise<void> {
    await this.#app?.sweep();
    await this.settle();
  }

  /** Lets time pass, and with it whatever the App had put off. */
  async wait({ seconds = 0, minutes = 0 }): Promise<void> {
    this.clock.advance((minutes * 60 + seconds) * 1000);
    await this.settle();
  }

  async release(): Promise<void> {
    this.jobs.release();
    await this.settle();
  }

  /** Returns when nothing more can happen by itself: only held runs, and timers, are left. */
  async settle(): Promise<void> {
    for (let quietLooks = 0; quietLooks < 2; ) {
      const before = this.exchanges.length;
      await this.github.deliveriesIdle();
      await this.#app?.idle();
      if ([...this.#running].some((id) => !this.jobs.held.has(id))) {
        await new Promise<void>((resolve) => {
          this.#onChange = resolve;
        });
        quietLooks = 0;
      } else {
        await new Promise(setImmediate);
        quietLooks = this.exchanges.length === before && this.#app?.isIdle() !== false ? quietLooks + 1 : 0;
      }
    }
  }

  #trackRun({ action, workflow_run: run }: any): void {
    if (action === "completed") this.#running.delete(run.id);
    else this.#running.add(run.id);
    this.#onChange();
  }

  /** The App's requests that change something, as "POST /route". */
  get writes(): string[] {
    const isWrite = ({ method, route, requestBody }: Exchange) =>
      route === "/graphql" ? /^\s*mutation/.test((requestBody as any).query) : method !== "GET";
    return this.exchanges
      .filter((exchange) => exchange.who === SELF && isWrite(exchange))
      .map(({ method, route }) => `${method} ${route}`);
  }

  async issue(issue_number: number) {
    return (await this.maintainer.api.issues.get({ ...REPO, issue_number })).data;
  }

  async subIssues(issue_number: number) {
    return (await this.maintainer.api.issues.listSubIssues({ ...REPO, issue_number, per_page: 100 })).data;
  }

  async pull(pull_number: number) {
    return (await this.maintainer.api.pulls.get({ ...REPO, pull_number })).data;
  }

  /** Oldest first. */
  async pulls() {
    const { api } = this.maintainer;
    return api.paginate(api.pulls.list, { ...REPO, state: "all", direction: "asc", per_page: 100 });
  }

  /** The number of task 1's pull request for a slice, or with "task" of the one that lands. */
  async pullOf(branch: string, task = 1): Promise<number> {
    const pull = (await this.pulls()).findLast(({ head }) => head.ref === `slicewise/${task}/${branch}`);
    if (!pull)
      throw new Error(`There is no pull request from ${branch}. The status is:\n${await this.status(task)}`);
    return pull.number;
  }

  /** Slicewise's own labels, sorted. */
  async labels(number: number): Promise<string[]> {
    const names = (await this.issue(number)).labels.map((label) => (label as { name: string }).name);
    return names.filter((name) => name.startsWith("sw:")).sort();
  }

  /** What Slicewise has said in a conversation, oldest first, apart from the status comment. */
  async said(issue_number: number): Promise<string[]> {
    return (await this.#ownComments(issue_number)).filter((body) => !isStatus(body));
  }

  async lastSaid(number: number): Promise<string> {
    return (await this.said(number)).at(-1) ?? "";
  }

  async status(issue_number = 1): Promise<string> {
    return (await this.#ownComments(issue_number)).filter(isStatus).join("\n\n");
  }

  async #ownComments(issue_number: number): Promise<string[]> {
    const { api } = this.maintainer;
    const comments = await api.paginate(api.issues.listComments, { ...REPO, issue_number, per_page: 100 });
    return comments.filter(({ user }) => user?.login === SELF).map(({ body }) => body ?? "");
  }

  /** The bodies of Slicewise's reviews, oldest first. */
  async reviews(pull_number: number): Promise<string[]> {
    const { api } = this.maintainer;
    const reviews = await api.paginate(api.pulls.listReviews, { ...REPO, pull_number, per_page: 100 });
    return reviews.filter(({ user, body }) => user?.login === SELF && body).map(({ body }) => body);
  }

  async threads(number: number) {
    const { repository } = await this.maintainer.api.graphql<any>(
      `query($owner: String!, $repo: String!, $number: Int!) { repository(owner: $owner, name: $repo) {
        pullRequest(number: $number) { reviewThreads(first: 100) { nodes {
          id isResolved isOutdated path line comments(first: 20) { nodes { body } } } } } } }`,
      { ...REPO, number },
    );
    return (repository.pullRequest.reviewThreads.nodes as any[]).map((thread) => ({
      ...(thread as {
        id: string;
        isResolved: boolean;
        isOutdated: boolean;
        path: string;
        line: number | null;
      }),
      comments: thread.comments.nodes as { body: string }[],
    }));
  }

  /** The latest `slicewise / NAME` on a pull request's head, or on a commit. `state` is "absent" if none. */
  async check(target: number | string, name = "gate") {
    const ref = typeof target === "number" ? (await this.pull(target)).head.sha : target;
    const { data } = await this.maintainer.api.checks.listForRef({
      ...REPO,
      ref,
      check_name: `slicewise / ${name}`,
    });
    const [run] = data.check_runs;
    const state = run ? (run.conclusion ?? "pending") : "absent";
    return { id: run?.id ?? 0, state, title: run?.output.title ?? "", summary: run?.output.summary ?? "" };
  }

  async gate(target: number | string): Promise<string> {
    return (await this.check(target)).state;
  }

  async branches(): Promise<string[]> {
    const { data } = await this.maintainer.api.repos.listBranches({ ...REPO, per_page: 100 });
    return data.map(({ name }) => name);
  }

  /** A file's text, or null if it is not there. */
  async file(path: string, ref = this.defaultBranch): Promise<string | null> {
    const reply = await this.maintainer.api.repos.getContent({ ...REPO, path, ref }).catch((error) => {
      if (error.status !== 404) throw error;
    });
    return reply ? Buffer.from((reply.data as { content: string }).content, "base64").toString() : null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stopApp();
    await this.github.close();
    await rm(this.#folder, { recursive: true, force: true });
    expect.soft(this.errors, "errors that the App logged").toEqual([]);
    expect.soft(this.#contract.violations, "departures from GitHub's descriptions").toEqual([]);
  }
}

function isStatus(body: string): boolean {
  return body.startsWith("### Slicewise:");
}

function projectFile(path: string): Promise<string> {
  return readFile(new URL(`../../../${path}`, import.meta.url), "utf8");
}

/** A local GitHub: REST, GraphQL, git, webhooks and Actions on a loopback port. See docs/develop/stand-in.md. */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parse } from "yaml";
import { z } from "zod";
import { Downloads } from "./actions/downloads.ts";
import { Runs } from "./actions/runs.ts";
import { runsFor } from "./actions/triggers.ts";
import { Activity } from "./activity.ts";
import { createApi } from "./api.ts";
import type { HeavyQueries } from "./call.ts";
import { pathOn } from "./enterprise.ts";
import type { Exchange, Interceptor } from "./exchange.ts";
import type { RunExecutor } from "./executor.ts";
import { listen } from "./listen.ts";
import { Attachments } from "./operations/attachments.ts";
import { addComment } from "./operations/comments.ts";
import { GITHUB_LIMITS, type Limits, Meter, NO_LIMITS } from "./meter.ts";
import { commitFilesOn, type FilesDraft } from "./operations/commits.ts";
import { deleteIssue, moveRepository, setSuspended } from "./operations/departures.ts";
import { importHistory } from "./operations/imports.ts";
import { advanceMerges } from "./operations/merge-queue.ts";
import { checkRefName, moveRef } from "./operations/refs.ts";
import { grantsSchema, Registrations } from "./operations/registration.ts";
import { createRepository, type RepositoryOptions, setInstalled } from "./operations/repositories.ts";
import { found } from "./refusal.ts";
import type { Caller } from "./state/access.ts";
import { type Answers, DEFAULT_ANSWERS } from "./state/answers.ts";
import { appPrivateKey, Credentials } from "./state/credentials.ts";
import { branchRef, repositoryNamed, resolveCommit, tipOf, topicNumbered } from "./state/lookup.ts";
import type {
  Json,
  Permissions,
  Protection,
  Repository,
  RepositoryEvent,
  Ruleset,
  World,
} from "./state/model.ts";
import { accountNamed, addApp, createWorld } from "./state/world.ts";
import { Webhooks } from "./webhooks.ts";

export type { Exchange };

export interface StandInOptions {
  /** The text of `app.yml`, which gives the App's permissions and events. Null leaves the App to be registered. */
  readonly manifest: string | null;
  readonly executeRun: RunExecutor;
  readonly now?: () => Date;
  readonly webhookUrl?: string;
  /** How long new items stay out of lists, and a new head's mergeability unknown, by `now`. */
  readonly listLagMs?: number;
  readonly answers?: Partial<Answers>;
  /** By default, those that github.com documents. */
  readonly limits?: Limits;
  /** Plays Enterprise Server 3.19, which has no limits. */
  readonly isEnterpriseServer?: boolean;
  readonly onExchange?: (exchange: Exchange) => void;
  /** Every webhook event as it happens, whether the App subscribes to it or not. */
  readonly onEvent?: (event: { name: string; payload: Json }) => void;
}

/** A commit on a branch. Unlike in `FilesDraft`, `merge` may also name a branch. */
interface FileCommit extends FilesDraft {
  readonly branch: string;
  /** Where a new branch starts; by default, at the default branch. */
  readonly from?: string;
  readonly by: string;
}

export interface StandIn {
  readonly apiUrl: string;
  readonly graphqlUrl: string;
  readonly app: {
    readonly id: number;
    readonly slug: string;
    readonly privateKey: string;
    readonly webhookSecret: string;
    readonly installationId: number;
  };
  /** A login that ends in `[bot]` is another App, which may comment, review and report checks. */
  createAccount(login: string): { login: string; token: string };
  createRepository(options: RepositoryOptions): Promise<{ fullName: string; id: number; gitUrl: string }>;
  /** Takes the branches, tags and LFS objects of a bare repository on disk, with no webhook. */
  importHistory(fullName: string, gitDirectory: string): void;
  install(fullName: string): void;
  uninstall(fullName: string): void;
  /** Renames a repository, or transfers it to another owner whom the installation covers. */
  move(fullName: string, newFullName: string): void;
  setArchived(fullName: string, isArchived: boolean): void;
  setPullsFrom(fullName: string, who: Repository["pullsFrom"]): void;
  /** Has GraphQL list these comments, reviews, threads, labels, checks and events as null, and no others. */
  setNullItems(nodeIds: readonly string[]): void;
  deleteRepository(fullName: string): void;
  deleteIssue(fullName: string, number: number): void;
  /** Uploads a file as the web page does, and gives the address to put in a post. No API can do that. */
  attach(content: Uint8Array): string;
  /** Posts a reply to a notification, with whatever the mail program quoted. No API can make one. */
  replyByEmail(fullName: string, number: number, login: string, body: string): void;
  /** Links an issue in a pull request's sidebar. No API can do that. */
  linkIssue(fullName: string, pull: number, issue: number): void;
  /** While the installation is suspended, it gets no token, no answer and no webhook. */
  setSuspended(isSuspended: boolean): void;
  /** Replaces the `rules` option, and leaves `requiredChecks`, `strict` and `mergeQueue`. */
  setRules(fullName: string, rules: Ruleset | readonly Ruleset[]): void;
  /** Replaces a branch's classic protection. */
  setProtection(fullName: string, branch: string, protection: Protection): void;
  /** Commits whatever the branch rules say, with the usual webhooks. Returns the commit's SHA. */
  commitFiles(fullName: string, commit: FileCommit): Promise<string>;
  /** Keeps events from starting workflows, as a busy GitHub does, until the returned function is called. */
  delayWorkflows(): () => void;
  /** Sets where webhooks go. While there is no URL, deliveries are lost. */
  setWebhookUrl(url: string | undefined): void;
  /** Sends a delivery again, by default the latest, under its old GUID. */
  redeliver(deliveryGuid?: string): void;
  setHeavyQueries(heavy: HeavyQueries | undefined): void;
  intercept(hook: Interceptor | undefined): void;
  /** Resolves once no webhook is in flight, no run is executing and no request is open. */
  idle(): Promise<void>;
  isIdle(): boolean;
  deliveriesIdle(): Promise<void>;
  close(): Promise<void>;
}

const STOP_GRACE_MS = 5000;

const OTHER_APP_PERMISSIONS: Permissions = {
  checks: "write",
  contents: "write",
  issues: "write",
  pull_requests: "write",
  statuses: "write",
};

export async function startStandIn(options: StandInOptions): Promise<StandIn> {
  const manifest = grantsSchema.safeParse(options.manifest === null ? {} : parse(options.manifest));
  if (!manifest.success)
    throw new Error(`The App's manifest is not valid:\n${z.prettifyError(manifest.error)}`);
  const directory = await mkdtemp(join(tmpdir(), "slicewise-stand-in-"));
  const [main, storage] = await Promise.all([listen(), listen()]);

  const { isEnterpriseServer = false, limits = GITHUB_LIMITS } = options;
  const activity = new Activity();
  const now = options.now ?? (() => new Date());
  const webhooks = new Webhooks(activity, options.webhookUrl, now);
  let delayed: RepositoryEvent[] | undefined;
  const world: World = createWorld({
    origin: main.origin,
    directory,
    answers: { ...DEFAULT_ANSWERS, ...options.answers },
    isEnterpriseServer,
    permissions: manifest.data.default_permissions,
    events: manifest.data.default_events,
    stage: options.manifest === null ? "unregistered" : "installed",
    now,
    listLagMs: options.listLagMs ?? 0,
    publish(name, payload, to) {
      const body = JSON.stringify(payload);
      options.onEvent?.({ name, payload: JSON.parse(body) as Json });
      if (to.app && !world.suspendedAt) webhooks.deliver(name, payload, body);
    },
    trigger(event) {
      if (delayed) delayed.push(event);
      else for (const run of runsFor(event)) runs.start(run);
    },
  });
  const credentials = new Credentials(world.app.id);
  const runs = new Runs(options.executeRun, credentials, activity);
  const downloads = new Downloads(storage.origin, world);
  const attachments = new Attachments(world);

  let interceptor: Interceptor | undefined;
  let heavyQueries: HeavyQueries | undefined;
  const api = createApi(
    {
      world,
      credentials,
      meter: new Meter(world, isEnterpriseServer ? NO_LIMITS : limits),
      heavyQueries: () => heavyQueries,
      runs,
      downloads,
      attachments,
      webhooks,
      registrations: new Registrations(world, webhooks),
    },
    {
      intercept: (request) => interceptor?.(request),
      onExchange: (exchange) => options.onExchange?.(exchange),
    },
  );
  main.serve((request, env) => activity.track("request", Promise.resolve(api.fetch(request, env))));
  storage.serve((request) => downloads.serve(request));

  return {
    apiUrl: main.origin + pathOn(world, ""),
    graphqlUrl: main.origin + pathOn(world, "/graphql"),
    app: {
      id: world.app.id,
      get slug() {
        return world.app.slug;
      },
      privateKey: appPrivateKey(),
      webhookSecret: webhooks.secret,
      installationId: world.installationId,
    },
    createAccount: (login) => ({ login, token: credentials.issue(callerNamed(world, login)) }),
    async createRepository(repository) {
      const { fullName, id, htmlUrl } = createRepository(world, repository);
      return { fullName, id, gitUrl: `${htmlUrl}.git` };
    },
    importHistory: (fullName, gitDirectory) => importHistory(repositoryNamed(world, fullName), gitDirectory),
    install: (fullName) => setInstalled(repositoryNamed(world, fullName), true),
    uninstall: (fullName) => setInstalled(repositoryNamed(world, fullName), false),
    move: (fullName, newFullName) => moveRepository(repositoryNamed(world, fullName), newFullName),
    setArchived(fullName, isArchived) {
      repositoryNamed(world, fullName).isArchived = isArchived;
    },
    setPullsFrom(fullName, who) {
      repositoryNamed(world, fullName).pullsFrom = who;
    },
    setNullItems(nodeIds) {
      world.nullItems.clear();
      for (const id of nodeIds) world.nullItems.add(id);
    },
    deleteRepository(fullName) {
      world.repositories.delete(repositoryNamed(world, fullName).fullName.toLowerCase());
    },
    deleteIssue(fullName, number) {
      const topic = topicNumbered(repositoryNamed(world, fullName), number);
      deleteIssue(found(topic.kind === "Issue" ? topic : undefined, "Only an issue can be deleted."));
    },
    attach: (content) => attachments.add(content),
    replyByEmail(fullName, number, login, body) {
      const author = found(world.accounts.get(login.toLowerCase()), `Create the account ${login} first.`);
      addComment(topicNumbered(repositoryNamed(world, fullName), number), author, body, true);
    },
    linkIssue(fullName, pull, issue) {
      const [from, to] = [pull, issue].map((number) =>
        topicNumbered(repositoryNamed(world, fullName), number),
      );
      if (from?.kind !== "Pull" || to?.kind !== "Issue")
        throw new Error("Name a pull request, and then an issue.");
      from.linkedIssues.push(to);
    },
    setSuspended: (isSuspended) => setSuspended(world, isSuspended),
    setRules(fullName, rules) {
      repositoryNamed(world, fullName).rulesets = [rules].flat();
      advanceMerges(world);
    },
    setProtection(fullName, branch, protection) {
      repositoryNamed(world, fullName).protections.set(branch, protection);
      advanceMerges(world);
    },
    commitFiles: async (fullName, commit) => commitFiles(world, fullName, commit),
    delayWorkflows() {
      const events = (delayed ??= []);
      return () => {
        delayed = undefined;
        for (const event of events.splice(0)) world.trigger(event);
      };
    },
    setWebhookUrl(url) {
      webhooks.url = url;
    },
    redeliver: (guid) => webhooks.redeliver(guid),
    setHeavyQueries(heavy) {
      heavyQueries = heavy;
    },
    intercept(hook) {
      interceptor = hook;
    },
    idle: () => activity.idle(),
    isIdle: () => activity.isIdle(),
    deliveriesIdle: () => activity.idle("delivery"),
    async close() {
      webhooks.close();
      runs.close();
      // Executors get a moment to stop their processes. One that ignores the signal is left behind.
      await Promise.race([activity.idle("run"), setTimeout(STOP_GRACE_MS, undefined, { ref: false })]);
      await Promise.all([main.close(), storage.close()]);
      await rm(directory, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function callerNamed(world: World, login: string): Caller {
  if (!login.endsWith("[bot]")) return { kind: "user", account: accountNamed(world, login, "User") };
  const slug = login.slice(0, -"[bot]".length);
  const { id } = accountNamed(world, login, "Bot");
  const app = addApp(world, { id: id + 1_000_000, slug, permissions: OTHER_APP_PERMISSIONS, events: [] });
  const permissions = app === world.app ? app.permissions : OTHER_APP_PERMISSIONS;
  return { kind: "integration", account: app.bot, permissions, covers: () => true };
}

function commitFiles(world: World, fullName: string, commit: FileCommit): string {
  const repo = repositoryNamed(world, fullName);
  const { branch, from = repo.defaultBranch } = commit;
  const author = found(world.accounts.get(commit.by.toLowerCase()), `Create the account ${commit.by} first.`);
  const parent = found(
    tipOf(repo, branch) ?? resolveCommit(repo, from),
    `${fullName} has no commit ${from}.`,
  );
  checkRefName(repo, branchRef(branch));
  const merge =
    commit.merge && found(resolveCommit(repo, commit.merge), `${fullName} has no commit ${commit.merge}.`);
  const sha = commitFilesOn(repo, author, parent, { ...commit, merge });
  moveRef(repo, author, branchRef(branch), sha);
  advanceMerges(world);
  return sha;
}

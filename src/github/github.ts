import { setTimeout } from "node:timers/promises";
import type { Probot, ProbotOctokit } from "probot";
import { z } from "zod";
import type { FileLocation, RepositoryName } from "../core/config/location.ts";
import type { Receipt, WriteLocation } from "../core/ledger/events.ts";
import { type Projection, useOf, type Write, type WriteUse } from "../core/model/effects.ts";
import type {
  BranchRules,
  BranchUse,
  ConfigChange,
  Diff,
  FileContent,
  HouseStyle,
  Image,
  LinkedIssue,
  OwnPull,
  Picture,
  Push,
  Post,
  Run,
  SubIssue,
  ThreadRange,
  Tree,
} from "../core/model/facts.ts";
import type { Priority } from "../core/model/priority.ts";
import type { Check, FoundFile, Snapshot, SnapshotScope, StoredFile } from "../core/model/snapshot.ts";
import { Api, reportQuotas } from "./client/api.ts";
import { createCaches } from "./client/caches.ts";
import type { Context, Identity } from "./client/context.ts";
import { refusing } from "./client/failures.ts";
import { readBranchUse } from "./facts/branch-use.ts";
import { readNewName } from "./facts/branches.ts";
import { findFiles, readConfigChanges, readConfigFile } from "./facts/config-files.ts";
import { readDismissals } from "./facts/dismissals.ts";
import { readEarlierChecks } from "./facts/earlier-checks.ts";
import { readFirstEdit } from "./facts/edits.ts";
import { readHouseStyle } from "./facts/house-style.ts";
import { readImage } from "./facts/images.ts";
import { readLinkedIssue } from "./facts/linked-issues.ts";
import { readBlob, readBranch, readDiff, readDiffIfAny, readTree } from "./facts/objects.ts";
import { isWriter } from "./facts/permissions.ts";
import { listPushes } from "./facts/pushes.ts";
import { readRanges } from "./facts/ranges.ts";
import { hasReacted } from "./facts/reactions.ts";
import { readRules } from "./facts/rules.ts";
import { readSidebarIssues } from "./facts/sidebar-issues.ts";
import { type Blocker, listBlockers, listOwnIssues, listSubIssues } from "./facts/sub-issues.ts";
import { Limiter, pacesInMemory, type PaceStore } from "./limits/limiter.ts";
import { readLog } from "./runs/log.ts";
import { listRunningTickets, readRun } from "./runs/runs.ts";
import { readScreenshots } from "./runs/screenshots.ts";
import { readCommitChecks } from "./snapshot/checks.ts";
import { readSnapshot } from "./snapshot/snapshot.ts";
import { type Probe, readProbe } from "./sweep/probe.ts";
import { listCommentsSince, listUpdated, type RecentComment, type Updated } from "./sweep/updates.ts";
import { find, listOwnPulls } from "./writes/find.ts";
import { kindOfProjection, project } from "./writes/project.ts";
import { send } from "./writes/send.ts";

export interface RepositoryRef {
  readonly id: number;
  readonly owner: string;
  readonly name: string;
  readonly installationId: number;
}

/** Any method may throw `RateLimited`, `Deferred` or `RepositoryGone`. A failed read always throws. */
export interface RepositoryClient {
  snapshot(number: number, scope: SnapshotScope): Promise<Snapshot>;
  /** Whether an account has write access. Unless `fresh`, an answer from the last minute will do. */
  isWriter(login: string, options: { readonly fresh: boolean }): Promise<boolean>;
  /** A branch's head commit, or null if there is no such branch. */
  branch(name: string): Promise<string | null>;
  /** The new name of a branch that is gone, or null unless GitHub says that it was renamed. */
  newName(branch: string): Promise<string | null>;
  branchUse(branch: string): Promise<BranchUse>;
  diff(base: string, head: string): Promise<Diff>;
  diffIfAny(base: string, head: string): Promise<Diff | null>;
  tree(commit: string): Promise<Tree>;
  blob(sha: string): Promise<Uint8Array>;
  /** Looks up files on the default branches of any repositories that this one's installation can see. */
  findFiles(files: readonly FileLocation[], use: "read" | "sweep"): Promise<FoundFile[]>;
  configFile(repository: RepositoryName, file: StoredFile): Promise<FileContent>;
  configChanges(base: string, head: string): Promise<ConfigChange[]>;
  /** The run that this App dispatched for a ticket, or null while GitHub shows none. */
  run(ticket: string, runId: number | null): Promise<Run | null>;
  /** A commit's checks. They are read without a pull request, so none is marked as required. */
  checks(commit: string): Promise<Check[]>;
  /** This App's checks on whichever of a pull request's recent commits got its gate last. */
  earlierChecks(pull: number): Promise<Check[]>;
  /** The end of an Actions job's log. Null if GitHub has none. */
  log(job: number): Promise<string | null>;
  /** A branch's rules, at most a minute old. */
  rules(branch: string): Promise<BranchRules>;
  /** A branch's house style, at most ten minutes old. */
  houseStyle(branch: string): Promise<HouseStyle>;
  firstEdit(comment: string): Promise<number | null>;
  pushes(branch: string): Promise<Push[]>;
  dismissals(pull: number): Promise<Map<string, string>>;
  sidebarIssues(pull: number): Promise<string[]>;
  hasReacted(comment: string): Promise<boolean>;
  blockers(issue: number): Promise<Blocker[] | null>;
  subIssues(issue: number): Promise<SubIssue[]>;
  issue(number: number): Promise<LinkedIssue | null>;
  ranges(threads: readonly string[]): Promise<Map<string, ThreadRange>>;
  /** An image that a post shows. A failed download is an answer, and does not throw. */
  image(post: Post, address: string): Promise<Image>;
  screenshots(runId: number, names: readonly string[]): Promise<Map<string, Picture>>;
  /** The issues that the App opened and that have changed since this time, oldest first. */
  ownIssues(since: number): Promise<SubIssue[]>;
  /** The pull requests that this App opened from a branch, oldest first. */
  ownPulls(branch: string): Promise<OwnPull[]>;
  probe(watched: readonly number[], branches: readonly string[]): Promise<Probe>;
  /** The tickets whose runs are known not to have ended. */
  runningTickets(): Promise<string[]>;
  commentsSince(since: number): Promise<RecentComment[]>;
  /** Issues and pull requests, newest change first. Null asks for all that are open. */
  updatedSince(since: number | null): Promise<Updated[]>;
  /** Throws `Deferred` if the key is of the backlog, and it is not yet its turn to be read. */
  admitRun(): Promise<void>;
  /**
   * Returns when the key may begin its next effect, which is this projection or else a write. If it throws
   * `Deferred`, the key keeps its place in the queue.
   */
  acquireWriteSlot(use: WriteUse, projection?: Projection): Promise<void>;
  /** Lets the next key write. */
  releaseWriteSlot(): Promise<void>;
  /**
   * Sends a write, and throws `Refusal` if GitHub did not do it. After a 5xx or a network error, GitHub may
   * have.
   */
  send(write: Write, marker: string): Promise<Receipt>;
  /** Looks for an unconfirmed write. `since` is when it was first sent. */
  find(location: WriteLocation, marker: string, since: number): Promise<Receipt | null>;
  /** Updates a check, labels or a comment. It throws as `send` does. */
  project(projection: Projection, use?: WriteUse): Promise<void>;
}

export interface GitHub {
  identity(): Promise<Identity>;
  /**
   * The App's repositories, except suspended or archived ones. An installation that cannot be listed goes to
   * `onError`.
   */
  repositories(onError: (error: unknown, installationId: number) => void): Promise<RepositoryRef[]>;
  /** A client for one repository. `key` is the number of the issue or pull request that it writes for. */
  repository(ref: RepositoryRef, key?: number, priority?: Priority): RepositoryClient;
}

const appSchema = z.object({ id: z.int(), slug: z.string() });

const installationsSchema = z.array(z.object({ id: z.int(), suspended_at: z.string().nullish() }));

const repositoriesSchema = z
  .object({
    repositories: z.array(
      z.object({
        id: z.int(),
        name: z.string(),
        owner: z.object({ login: z.string() }),
        archived: z.boolean(),
      }),
    ),
  })
  .transform((page) => page.repositories);

export function createGitHub(options: {
  /** A Probot that was made with `SlicewiseOctokit`. */
  readonly probot: Probot;
  readonly writeGapMs: number;
  readonly paces?: PaceStore;
  readonly now?: () => number;
  readonly pauseUntil?: (time: number) => Promise<void>;
  /** How many keys may sleep through a gap at once. Each holds a worker that other installations could use. */
  readonly mostPauses?: number;
}): GitHub {
  const { probot, writeGapMs, paces = pacesInMemory(), now = () => Date.now() } = options;
  const { pauseUntil: sleepUntil = (time) => setTimeout(time - now()), mostPauses = Infinity } = options;
  const caches = createCaches();
  const apis = new Map<number | null, Api>();
  let knownIdentity: Promise<Identity> | undefined;
  let pauses = 0;

  const canPause = (): boolean => pauses < mostPauses;
  function pauseUntil(time: number): Promise<void> {
    pauses++;
    return sleepUntil(time).finally(() => pauses--);
  }

  function apiOf(installationId: number | null): Api {
    const known = apis.get(installationId);
    if (known) return known;
    // The App has limits of its own, and no installation has the id 0.
    const limiter = new Limiter({
      paces,
      installation: installationId ?? 0,
      writeGapMs,
      now,
      pauseUntil,
      canPause,
    });
    let signedIn: Promise<ProbotOctokit> | undefined;
    const octokit = (): Promise<ProbotOctokit> =>
      (signedIn ??= probot.auth(installationId ?? undefined).then((made) => reportQuotas(made, limiter)));
    const api = new Api({ octokit, installationId, limiter, etags: caches.etags, now });
    apis.set(installationId, api);
    return api;
  }

  function identity(): Promise<Identity> {
    knownIdentity ??= apiOf(null)
      .getOnce(appSchema, "/app", {})
      .then(
        ({ id, slug }) => ({ appId: id, login: `${slug}[bot]` }),
        (error: unknown) => {
          knownIdentity = undefined;
          throw error;
        },
      );
    return knownIdentity;
  }

  async function repositoriesOf(installationId: number): Promise<RepositoryRef[]> {
    const repositories = await apiOf(installationId).list(
      repositoriesSchema,
      "/installation/repositories",
      {},
    );
    return repositories
      .filter(({ archived }) => !archived)
      .map(({ id, owner, name }) => ({ id, owner: owner.login, name, installationId }));
  }

  return {
    identity,

    async repositories(onError) {
      const refs: RepositoryRef[] = [];
      for (const installation of await apiOf(null).list(installationsSchema, "/app/installations", {})) {
        if (installation.suspended_at) continue;
        try {
          refs.push(...(await repositoriesOf(installation.id)));
        } catch (error) {
          onError(error, installation.id);
        }
      }
      return refs;
    },

    repository({ id, owner, name, installationId }, key = 0, priority = "task") {
      const api = apiOf(installationId).for({ key: { repository: id, number: key }, priority });
      return clientFor({ api, id, at: { owner, repo: name }, caches, identity, now });
    },
  };
}

function clientFor(context: Context): RepositoryClient {
  const sweeping = { ...context, api: context.api.for({ reads: "sweep" }) };
  const writing = (writes: WriteUse): Context => ({ ...context, api: context.api.for({ writes }) });
  return {
    snapshot: (number, scope) => readSnapshot(context, number, scope),
    isWriter: (login, { fresh }) => isWriter(context, login, fresh),
    branch: (name) => readBranch(context, name),
    newName: (branch) => readNewName(context, branch),
    branchUse: (branch) => readBranchUse(context, branch),
    diff: (base, head) => readDiff(context, base, head),
    diffIfAny: (base, head) => readDiffIfAny(context, base, head),
    tree: (commit) => readTree(context, commit),
    blob: (sha) => readBlob(context, sha),
    findFiles: (files, use) => findFiles(use === "sweep" ? sweeping : context, files),
    configFile: (repository, file) => readConfigFile(context, repository, file),
    configChanges: (base, head) => readConfigChanges(context, base, head),
    run: (ticket, runId) => readRun(context, ticket, runId),
    checks: (commit) => readCommitChecks(context, commit),
    earlierChecks: (pull) => readEarlierChecks(context, pull),
    log: (job) => readLog(context, job),
    rules: (branch) => readRules(context, branch),
    houseStyle: (branch) => readHouseStyle(context, branch),
    firstEdit: (comment) => readFirstEdit(context, comment),
    pushes: (branch) => listPushes(context, branch),
    dismissals: (pull) => readDismissals(context, pull),
    sidebarIssues: (pull) => readSidebarIssues(context, pull),
    hasReacted: (comment) => hasReacted(context, comment),
    blockers: (issue) => listBlockers(context, issue),
    subIssues: (issue) => listSubIssues(context, issue),
    issue: (number) => readLinkedIssue(context, number),
    ranges: (threads) => readRanges(context, threads),
    image: (post, address) => readImage(context, post, address),
    screenshots: (runId, names) => readScreenshots(context, runId, names),
    ownIssues: (since) => listOwnIssues(context, since),
    ownPulls: (branch) => listOwnPulls(context, branch),
    probe: (watched, branches) => readProbe(sweeping, watched, branches),
    runningTickets: () => listRunningTickets(sweeping),
    commentsSince: (since) => listCommentsSince(sweeping, since),
    updatedSince: (since) => listUpdated(sweeping, since),
    admitRun: () => context.api.admitRun(),
    acquireWriteSlot: (use, projection) =>
      context.api.acquireWriteSlot(use, projection ? kindOfProjection(projection) : "creation"),
    releaseWriteSlot: () => context.api.releaseWriteSlot(),
    send: (write, marker) => refusing(send(writing(useOf(write)), write, marker)),
    find: (location, marker, since) => find(context, location, marker, since),
    project: (projection, use = "write") => refusing(project(writing(use), projection)),
  };
}

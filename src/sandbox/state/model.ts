/** Everything the stand-in remembers. Times are ISO strings at GitHub's one-second precision. */

import type { RunConclusion, RunRequest } from "../executor.ts";
import type { ObjectStore } from "../git/objects.ts";
import type { Answers } from "./answers.ts";

export type Json = Record<string, unknown>;
export type Role = "admin" | "write" | "triage" | "read";
export type Permissions = Readonly<Record<string, "read" | "write">>;

export interface World {
  /** The one origin that serves both the API and git. */
  readonly origin: string;
  app: App;
  /** Without a manifest to start from, there is no App until someone registers it, and then no installation. */
  stage: "unregistered" | "registered" | "installed";
  readonly actionsApp: App;
  readonly installationId: number;
  suspendedAt?: string | undefined;
  /** Accounts and repositories are keyed by lower-case name. */
  readonly accounts: Map<string, Account>;
  readonly repositories: Map<string, Repository>;
  readonly nodes: Map<string, Node>;
  readonly directory: string;
  readonly answers: Answers;
  /** The node ids of the comments, reviews, threads and events that GraphQL lists as null. */
  readonly nullItems: Set<string>;
  readonly isEnterpriseServer: boolean;
  now(): Date;
  timestamp(): string;
  identify<Kind extends NodeKind>(kind: Kind): Identity<Kind>;
  /** Whether something that happened at this instant shows in lists yet, given their lag. */
  hasSettled(instant: number): boolean;
  publish(name: string, payload: Json, to: { app: boolean }): void;
  /** Starts the workflows that ask for this event. */
  trigger(event: RepositoryEvent): void;
}

export interface RepositoryEvent {
  readonly repo: Repository;
  readonly sender: Account;
  readonly name: string;
  readonly payload: Json;
}

export type Node =
  | Account
  | Repository
  | Label
  | Issue
  | Pull
  | IssueEvent
  | IssueComment
  | Review
  | Thread
  | ReviewComment
  | CheckSuite
  | CheckRun
  | Status;

export type NodeKind =
  Node["kind"] | "Activity" | "Reaction" | "QueueEntry" | "ReadyEvent" | "Workflow" | "Run" | "Artifact";

export interface Identity<Kind extends NodeKind> {
  readonly kind: Kind;
  readonly id: number;
  readonly nodeId: string;
  readonly createdAt: string;
  /** `createdAt` in milliseconds, for list lag. */
  readonly bornAt: number;
}

export interface Account extends Identity<"Account"> {
  readonly origin: string;
  readonly login: string;
  readonly type: "User" | "Bot" | "Organization";
  app?: App;
}

export interface App {
  readonly id: number;
  readonly slug: string;
  readonly bot: Account;
  readonly permissions: Permissions;
  readonly events: readonly string[];
  /** `name` and `owner` are set only on an App that was registered from a manifest. */
  readonly name?: string;
  readonly owner?: Account;
}

export interface RequiredCheck {
  readonly context: string;
  readonly appId?: number;
}

export type MergeMethod = "merge" | "squash" | "rebase";

/** Branches as a ruleset names them: `~ALL`, `~DEFAULT_BRANCH`, or a pattern for the full ref. */
export interface RefPatterns {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
}

/** Rules for some branches. Where several rulesets apply, all must be met. */
export interface Ruleset {
  /** The branches that the ruleset covers; by default, only the default branch. */
  readonly branches?: "default" | "all" | RefPatterns;
  /** Who may bypass the ruleset. Without this list, it binds everyone. */
  readonly bypass?: readonly { readonly who: "admins" | "app"; readonly mode: "always" | "pull_request" }[];
  /** What nobody may do to the branch. */
  readonly restricts?: readonly ("creation" | "update" | "deletion" | "non_fast_forward")[];
  /** The REST request that created the ruleset, if one did. */
  readonly definition?: { readonly name: string; readonly rules: readonly Json[] } & Json;
  readonly requiredChecks?: readonly RequiredCheck[];
  /** A pull request must be up to date with its base. Has no effect on a branch that requires no check. */
  readonly strict?: boolean;
  /** `approvals` and the next three settings also make every change come through a pull request. */
  readonly approvals?: number;
  readonly dismissStaleApprovals?: boolean;
  readonly resolveThreads?: boolean;
  readonly mergeMethods?: readonly MergeMethod[];
  readonly signatures?: boolean;
  readonly linearHistory?: boolean;
  readonly mergeQueue?: boolean;
}

/** Classic branch protection. It binds as a ruleset does, but GitHub keeps it apart and shows it elsewhere. */
export type Protection = Omit<Ruleset, "branches" | "restricts" | "definition" | "mergeMethods">;

export interface Repository extends Identity<"Repository"> {
  readonly world: World;
  readonly owner: Account;
  readonly name: string;
  readonly fullName: string;
  readonly url: string;
  readonly htmlUrl: string;
  defaultBranch: string;
  /** The present name of each branch that was renamed. */
  readonly renamedBranches: Map<string, string>;
  readonly parent: Repository | undefined;
  readonly isPrivate: boolean;
  readonly collaborators: ReadonlyMap<string, Role>;
  /**
   * The ruleset made from `requiredChecks`, `strict` and `mergeQueue`, which stays when the others are
   * replaced.
   */
  readonly baseRuleset: Ruleset;
  rulesets: readonly Ruleset[];
  /** Classic protection, by the branch's name. */
  readonly protections: Map<string, Protection>;
  /** Whether the owner's plan includes rulesets. */
  readonly hasRulesets: boolean;
  readonly mergeMethods: readonly MergeMethod[];
  readonly deleteBranchOnMerge: boolean;
  readonly allowsAutoMerge: boolean;
  /** The secrets that push protection refuses, by token type. GitHub documents both statuses. */
  readonly pushProtection:
    | { readonly status: 409 | 422; readonly patterns: Readonly<Record<string, RegExp>> }
    | undefined;
  /** The default branch's merge queue, which stays empty unless a rule turns it on. */
  readonly mergeQueue: QueueEntry[];
  readonly secrets: Readonly<Record<string, string>>;
  readonly variables: Readonly<Record<string, string>>;
  installed: boolean;
  isArchived?: boolean;
  /** Who may open a pull request. With `nobody`, pull requests are switched off. */
  pullsFrom: "all" | "collaborators" | "nobody";
  readonly gitDirectory: string;
  /** The git objects, which forks share, as on GitHub. */
  readonly objects: ObjectStore;
  /** Each ref's target by its full name, such as `refs/heads/main`. */
  readonly refs: Map<string, string>;
  /** Every move of a branch, oldest first. */
  readonly activities: Activity[];
  readonly labels: Label[];
  /** Issues and pull requests share one sequence: number n is at index n - 1. */
  readonly topics: Topic[];
  readonly suites: CheckSuite[];
  readonly statuses: Status[];
  readonly workflows: Workflow[];
  readonly runs: Run[];
}

export interface Activity extends Identity<"Activity"> {
  readonly type: "push" | "force_push" | "branch_creation" | "branch_deletion" | "pr_merge";
  readonly actor: Account;
  readonly ref: string;
  readonly before: string;
  readonly after: string;
}

export interface Label extends Identity<"Label"> {
  readonly repo: Repository;
  readonly name: string;
  readonly color: string;
  readonly description: string | null;
}

export interface Reaction extends Identity<"Reaction"> {
  readonly author: Account;
  readonly content: string;
}

/** Text that someone wrote and that others can edit, hide and react to. */
export interface Writing {
  readonly repo: Repository;
  readonly author: Account;
  body: string;
  updatedAt: string;
  /** The edits of the body, newest first. */
  edits?: readonly { readonly by: Account; readonly at: string }[];
  minimizedReason?: string | undefined;
  readonly isByEmail?: boolean;
  readonly reactions: Reaction[];
}

export interface Conversation extends Writing {
  readonly number: number;
  title: string;
  isDeleted?: boolean;
  closed?: { readonly by: Account; readonly at: string } | undefined;
  labels: Label[];
  comments: IssueComment[];
  readonly events: IssueEvent[];
}

export interface Issue extends Identity<"Issue">, Conversation {
  stateReason: string | null;
  parent?: Issue | undefined;
  subIssues: Issue[];
  blockedBy: Issue[];
  blocking: Issue[];
}

export interface Pull extends Identity<"Pull">, Conversation {
  /** REST gives a pull request another id when it is read as an issue. */
  readonly issueId: number;
  /** Its `updated_at` as an issue, while that is behind `updatedAt`. */
  issueUpdatedAt?: string | undefined;
  readonly headRepo: Repository;
  readonly headRef: string;
  headSha: string;
  baseRef: string;
  /** The base as it was when the head last moved: GitHub does not keep it current either. */
  baseSha: string;
  syncedAt: number;
  /** The heads that force-pushes have replaced, oldest first. */
  readonly replacedHeads: string[];
  /** The issues that people have linked in the sidebar. */
  readonly linkedIssues: Issue[];
  draft: boolean;
  autoMerge?: { readonly by: Account; readonly method: MergeMethod } | undefined;
  merge?: { readonly by: Account; readonly at: string; readonly sha: string };
  reviews: Review[];
  threads: Thread[];
}

export type Topic = Issue | Pull;

export type Happening =
  | { readonly event: "labeled" | "unlabeled"; readonly label: Label }
  | { readonly event: "closed" | "reopened"; readonly stateReason: string | null }
  | { readonly event: "renamed"; readonly from: string; readonly to: string }
  | { readonly event: "ready_for_review" }
  | { readonly event: "merged"; readonly sha: string };

export type IssueEvent = Identity<"IssueEvent"> &
  Happening & { readonly repo: Repository; readonly actor: Account };

export interface IssueComment extends Identity<"IssueComment">, Writing {
  readonly topic: Topic;
}

export interface Review extends Identity<"Review">, Writing {
  readonly pull: Pull;
  readonly sha: string;
  state: "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";
  submittedAt: string | null;
  dismissal?: { readonly by: Account; readonly at: string; readonly was: Review["state"] };
}

export type Side = "LEFT" | "RIGHT";

export interface Anchor {
  readonly sha: string;
  readonly path: string;
  /** The line that is commented on, or null for a comment on the whole file. */
  readonly line: number | null;
  readonly side: Side;
  readonly startLine: number | null;
  readonly startSide: Side | null;
  readonly position: number;
  readonly hunk: string;
}

export interface Thread extends Identity<"Thread"> {
  readonly repo: Repository;
  readonly pull: Pull;
  readonly anchor: Anchor;
  comments: ReviewComment[];
  resolvedBy?: Account | undefined;
}

export interface ReviewComment extends Identity<"ReviewComment">, Writing {
  readonly thread: Thread;
  readonly review: Review;
}

export interface CheckSuite extends Identity<"CheckSuite"> {
  readonly repo: Repository;
  readonly app: App;
  readonly sha: string;
  readonly runs: CheckRun[];
  /** An Actions suite follows its workflow run. Any other suite follows its check runs. */
  progress?: { readonly status: string; readonly conclusion: string | null; readonly updatedAt: string };
}

interface CheckOutput {
  readonly title: string;
  readonly summary: string;
  readonly text: string | null;
}

export interface CheckRun extends Identity<"CheckRun"> {
  readonly repo: Repository;
  readonly suite: CheckSuite;
  name: string;
  status: "queued" | "in_progress" | "completed";
  conclusion: string | null;
  startedAt: string;
  completedAt: string | null;
  externalId: string;
  detailsUrl: string | null;
  output: CheckOutput | null;
  annotationCount: number;
  /** Set for an Actions job: the attempt of its workflow run. */
  attempt?: number;
  /** A rerun of its workflow run has taken this check out of the commit's current ones. */
  isWithdrawn?: boolean;
}

export interface Status extends Identity<"Status"> {
  readonly repo: Repository;
  readonly sha: string;
  readonly creator: Account;
  readonly context: string;
  readonly state: "error" | "failure" | "pending" | "success";
  readonly description: string | null;
  readonly targetUrl: string | null;
}

export interface MergeGroup {
  readonly ref: string;
  readonly sha: string;
  readonly baseSha: string;
  readonly bornAt: number;
}

export interface QueueEntry extends Identity<"QueueEntry"> {
  readonly pull: Pull;
  readonly headSha: string;
  readonly enqueuer: Account;
  group?: MergeGroup | undefined;
}

export interface Workflow extends Identity<"Workflow"> {
  readonly repo: Repository;
  readonly path: string;
  name: string;
  isDisabled?: boolean;
}

export interface Run extends Identity<"Run"> {
  readonly repo: Repository;
  readonly workflow: Workflow;
  readonly workflowText: string;
  readonly number: number;
  readonly title: string;
  /** The event that started the run, or undefined for a dispatch. */
  readonly event: RunRequest["event"];
  /** `ref` and `sha` name the head, which gets the run's checks. */
  readonly ref: string;
  readonly sha: string;
  /** What its jobs work on: for a pull request, the test merge. */
  readonly checkout: { readonly ref: string; readonly sha: string };
  readonly isFromFork: boolean;
  readonly inputs: Readonly<Record<string, string>>;
  readonly actor: Account;
  readonly suite: CheckSuite;
  triggeringActor: Account;
  attempt: number;
  /** The last attempt that ran every job. */
  fullAttempt: number;
  status: "queued" | "in_progress" | "completed";
  conclusion: RunConclusion | null;
  startedAt: string;
  updatedAt: string;
  readonly jobs: Job[];
  artifacts: Artifact[];
}

/** A job is a check run of the Actions App, and shares its id. */
export interface Job {
  readonly run: Run;
  readonly attempt: number;
  readonly check: CheckRun;
  readonly log: string[];
  /** Set once a runner has taken the job. */
  hasRunner?: boolean;
  readonly steps: { readonly name: string; readonly conclusion: string; readonly endedAt: string }[];
  /** Set if GitHub keeps no log of the job. */
  lacksLog?: boolean;
}

export interface Artifact extends Identity<"Artifact"> {
  readonly run: Run;
  readonly name: string;
  readonly zip: Buffer;
  readonly digest: string;
}

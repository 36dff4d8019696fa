/** What GitHub holds for one key, read at one moment. Times are milliseconds since the epoch. */

export interface Actor {
  /** The login as REST spells it, so a bot's ends in `[bot]`. A deleted account is `ghost`. */
  readonly login: string;
  readonly isBot: boolean;
}

export interface Comment {
  /** The GraphQL node id, which is unique across all three kinds. */
  readonly id: string;
  readonly databaseId: string;
  readonly kind: "comment" | "review" | "inline";
  readonly author: Actor;
  readonly body: string;
  readonly url: string;
  /** When others could first see the comment. For a review and its comments, that is when it was submitted. */
  readonly createdAt: number;
  /** The last edit since `createdAt`. */
  readonly edit: Edit | null;
  /** Whether someone has minimised the comment, so that GitHub folds it away. */
  readonly isHidden: boolean;
  /** Whether the comment came as a reply to a notification. GitHub shows it as plain text. */
  readonly isByEmail: boolean;
  /** Set by `words/` on an e-mail or a comment with an echo, whose `body` is then only its author's words. */
  readonly original?: Original;
}

export interface Original {
  readonly body: string;
  /** Whether a command or a finding in the comment could be either its author's or a quoted message's. */
  readonly isUnclear: boolean;
  /** Whether the author said something, and none of that was cut off with a quoted message. */
  readonly isWhole: boolean;
  /** Whether what was cut off an e-mail holds more than a header and the message that it surely quotes. */
  readonly mayBeCut: boolean;
  /** The titles of the BLOCKERs in an e-mail that could be either its author's or a quoted message's. */
  readonly unclearBlockers: readonly string[];
}

export interface Edit {
  readonly at: number;
  readonly by: Actor;
}

/** Pending reviews and their comments are left out of snapshots. */
export interface Review extends Comment {
  readonly state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED";
  readonly commit: string | null;
}

export interface InlineComment extends Comment {
  readonly reviewId: string | null;
}

export interface Thread {
  readonly id: string;
  readonly path: string;
  /** The current line, or the original one if the thread is outdated. */
  readonly line: number | null;
  readonly isResolved: boolean;
  /** Who resolved the thread. It may be null on a resolved thread, if an App resolved it. */
  readonly resolvedBy: string | null;
  /** The thread's comments, oldest first. */
  readonly comments: readonly InlineComment[];
}

/** The states of a check, worst first. */
export const CHECK_STATES = ["failure", "action_required", "pending", "neutral", "success"] as const;

export type CheckState = (typeof CHECK_STATES)[number];

/** Why a check ended without passing, and yet without a plain failure. */
export type CutShort =
  "cancelled" | "timed-out" | "stale" | "unstarted" | "errored" | "no-failed-job" | "withheld" | "unknown";

/** A run of one of the repository's own workflows. */
export interface CiRun {
  readonly id: number;
  /** The workflow's name. */
  readonly workflow: string;
  readonly isOver: boolean;
  /** Whether a runner is at work on one of its jobs. */
  readonly isRunning: boolean;
  readonly createdAt: number;
  /** When the run last started or ended a job, or changed its status. */
  readonly movedAt: number;
}

/**
 * The newest check run or commit status of one name from one source, or each such job of a run that has not passed.
 * A workflow run whose jobs do not show that it is unfinished or has failed is a check too, under its workflow's
 * name. A run that a newer one replaced has none.
 */
export interface Check {
  /** The check run's id, or null for a commit status or a whole workflow run. */
  readonly id: number | null;
  readonly name: string;
  /** The workflow or App that reports it, alike on every commit. Ledgers store this in the causes of findings. */
  readonly source: string;
  /** Whether this App wrote the check, going by its suite and never by its name. */
  readonly isOwn: boolean;
  /** Skipped reads as neutral, waiting for approval as `action_required`, and whatever was cut short as failure. */
  readonly state: CheckState;
  readonly cutShort: CutShort | null;
  readonly title: string;
  readonly summary: string;
  readonly url: string | null;
  readonly isRequired: boolean;
  /** Whether the check is a GitHub Actions job, which has a log. `id` is then also the job's id. */
  readonly isJob: boolean;
  /** A job's workflow run, by which it can be rerun. */
  readonly run: CiRun | null;
  readonly startedAt: number | null;
}

/** The items of one kind that GitHub listed as null, or refused in part. Checks and suites become a `Check` instead. */
export interface Withheld {
  /** A plural noun, such as "reviews". */
  readonly noun: string;
  readonly count: number;
}

export interface Pull {
  readonly id: string;
  readonly number: number;
  readonly url: string;
  readonly title: string;
  readonly body: string;
  /** The last edit of the body, if there is one. */
  readonly edit?: Edit | undefined;
  readonly author: Actor;
  readonly state: "open" | "closed" | "merged";
  /** Who last closed the pull request, if anyone has. */
  readonly closedBy: string | null;
  /** The last change of the title. */
  readonly renamed: (Edit & { readonly from: string; readonly to: string }) | null;
  readonly isDraft: boolean;
  /** When a draft was last marked ready for review. */
  readonly readyAt: number | null;
  readonly isFork: boolean;
  readonly headBranch: string;
  readonly head: string;
  /** Set if the head is the only commit and replaced no other, so that no earlier head can have checks. */
  readonly isFirstHead?: boolean;
  /** When the head's first check suite was made, if it has one. The commit was pushed no later. */
  readonly headSince?: number | undefined;
  readonly wasForcePushed?: boolean;
  /** The id of the last force-push in the timeline. */
  readonly lastForcePush?: string | undefined;
  readonly baseBranch: string;
  /** Where the base branch is now, or where it last was if it is gone. */
  readonly baseHead: string;
  /** GitHub's `mergeStateStatus`, such as CLEAN, BEHIND, BLOCKED, DIRTY or UNKNOWN. */
  readonly mergeState: string;
  /** What required reviews still lack; null if they lack nothing, or none are required. */
  readonly reviewDecision: "REVIEW_REQUIRED" | "CHANGES_REQUESTED" | null;
  /** Whether the pull request is in the merge queue, even if its merge group has no commit yet. */
  readonly isQueued: boolean;
  readonly merge: { readonly by: Actor; readonly commit: string | null } | null;
  readonly labels: readonly string[];
  readonly comments: readonly Comment[];
  readonly reviews: readonly Review[];
  readonly threads: readonly Thread[];
  /** The checks on the head commit. */
  readonly checks: readonly Check[];
  readonly queue: QueueEntry | null;
  /** The limit that left the lists above incomplete, if any, such as "more than 5,000 review threads". */
  readonly overflow: string | null;
  readonly withheld: readonly Withheld[];
}

export interface QueueEntry {
  /** The merge group's commit, and its checks. */
  readonly head: string;
  readonly checks: readonly Check[];
  /** The pull requests ahead of this one, whose changes that commit also holds. */
  readonly ahead: readonly number[];
}

export interface TimelineEvent {
  readonly id: string;
  readonly kind: "labeled" | "unlabeled" | "closed" | "reopened" | "renamed";
  readonly label: string | null;
  readonly actor: Actor;
  readonly at: number;
}

export interface Issue {
  readonly databaseId: number;
  readonly number: number;
  readonly url: string;
  readonly title: string;
  readonly body: string;
  readonly isOpen: boolean;
  /** The last edit of the body. */
  readonly edit: Edit | null;
  readonly labels: readonly string[];
  readonly comments: readonly Comment[];
  /** The issue's events, oldest first. */
  readonly timeline: readonly TimelineEvent[];
  readonly withheld: readonly Withheld[];
}

export const MERGE_METHODS = ["squash", "merge", "rebase"] as const;

export type MergeMethod = (typeof MERGE_METHODS)[number];

export interface StoredFile {
  readonly blob: string;
  /** The size in bytes. */
  readonly size: number;
}

/**
 * The result of looking up a file. It is null if the file, or a repository that the App may see, is missing.
 */
export type FoundFile = StoredFile | { readonly unreadable: string } | null;

export interface Repository {
  readonly url: string;
  readonly defaultBranch: string;
  readonly defaultHead: string;
  /** The config files on the default branch. Having two is a mistake, which the config's reader reports. */
  readonly configFiles: readonly (StoredFile & { readonly path: string })[];
  /** The first config file's blob id, which tells one version of the config from the next. */
  readonly configBlob: string | null;
  readonly mergeMethods: readonly MergeMethod[];
}

/** What to read besides the key's own issue or pull request. */
export interface SnapshotScope {
  readonly issues: readonly number[];
  readonly pulls: readonly number[];
  /** The prefix of the branches to read, such as `slicewise/7/`. */
  readonly branchPrefix: string | null;
}

export interface Snapshot {
  readonly repository: Repository;
  /** The key's own issue or pull request and those in scope. Any that GitHub says is gone is absent. */
  readonly issues: readonly Issue[];
  readonly pulls: readonly Pull[];
  /** Head commits by branch name, for the branches in scope. */
  readonly branches: ReadonlyMap<string, string>;
  /** Whether the key is a pull request whose head may have other config files than the default branch. */
  readonly mayChangeConfig: boolean;
}

export function commentsIn({ issues, pulls }: Pick<Snapshot, "issues" | "pulls">): Comment[] {
  return [...issues.flatMap(({ comments }) => comments), ...pulls.flatMap(commentsOn)];
}

/** A pull request's conversation, reviews and inline comments. */
export function commentsOn({ comments, reviews, threads }: Pull): Comment[] {
  return [...comments, ...reviews, ...threads.flatMap((thread) => thread.comments)];
}

/** What GitHub holds for one key, read at one moment. Times are milliseconds since the epoch. */

export interface Actor {
  /** As REST spells it, so a bot's ends in `[bot]`. A deleted account is `ghost`. */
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
  /** When others could first see it: for a review and its comments, when it was submitted. */
  readonly createdAt: number;
  /** The last edit since then. */
  readonly edit: Edit | null;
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
  /** May be null on a resolved thread, if an App resolved it. */
  readonly resolvedBy: string | null;
  /** Oldest first. */
  readonly comments: readonly InlineComment[];
}

/** Worst first. */
export const CHECK_STATES = ["failure", "action_required", "pending", "neutral", "success"] as const;

export type CheckState = (typeof CHECK_STATES)[number];

/** The newest check run or commit status of one name from one source. */
export interface Check {
  /** Null for a commit status. */
  readonly id: number | null;
  readonly name: string;
  /** Written by this App, going by its id. */
  readonly isOwn: boolean;
  /** Skipped reads as neutral; cancelled, timed out, stale and errored read as failure. */
  readonly state: CheckState;
  readonly title: string;
  readonly summary: string;
  readonly url: string | null;
  readonly isRequired: boolean;
  /** A GitHub Actions job, which has a log. Its `id` is also the job's. */
  readonly isJob: boolean;
  /** A job's workflow run, by which it can be rerun. */
  readonly run: { readonly id: number; readonly isOver: boolean } | null;
  readonly startedAt: number | null;
}

export interface Pull {
  readonly id: string;
  readonly number: number;
  readonly url: string;
  readonly title: string;
  readonly body: string;
  readonly author: Actor;
  readonly state: "open" | "closed" | "merged";
  /** Who last closed it, if anyone has. */
  readonly closedBy: string | null;
  /** The last change of its title. */
  readonly renamed: (Edit & { readonly from: string; readonly to: string }) | null;
  readonly isDraft: boolean;
  readonly isFork: boolean;
  readonly headBranch: string;
  readonly head: string;
  readonly baseBranch: string;
  /** Where the base branch is now, or where it last was if it is gone. */
  readonly baseHead: string;
  /** GitHub's `mergeStateStatus`, such as CLEAN, BEHIND, BLOCKED, DIRTY or UNKNOWN. */
  readonly mergeState: string;
  /** What required reviews still lack; null if they lack nothing, or none are required. */
  readonly reviewDecision: "REVIEW_REQUIRED" | "CHANGES_REQUESTED" | null;
  /** In the merge queue, whether or not its group's commit exists yet. */
  readonly isQueued: boolean;
  readonly merge: { readonly by: Actor; readonly commit: string | null } | null;
  readonly labels: readonly string[];
  readonly comments: readonly Comment[];
  readonly reviews: readonly Review[];
  readonly threads: readonly Thread[];
  /** On the head commit. */
  readonly checks: readonly Check[];
  readonly queue: QueueEntry | null;
  /** Set if a limit was passed and the lists above are incomplete: "more than 5,000 review threads". */
  readonly overflow: string | null;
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
  /** Oldest first. */
  readonly timeline: readonly TimelineEvent[];
}

export const MERGE_METHODS = ["squash", "merge", "rebase"] as const;

export type MergeMethod = (typeof MERGE_METHODS)[number];

export interface StoredFile {
  readonly blob: string;
  /** In bytes. */
  readonly size: number;
}

/** Null if there is no such file, or no such repository that the App may see. */
export type FoundFile = StoredFile | { readonly unreadable: string } | null;

export interface Repository {
  readonly url: string;
  readonly defaultBranch: string;
  readonly defaultHead: string;
  /** On the default branch. Two is a mistake, which the config's reader names. */
  readonly configFiles: readonly (StoredFile & { readonly path: string })[];
  /** The first one's, which tells one version of the config from the next. */
  readonly configBlob: string | null;
  readonly mergeMethods: readonly MergeMethod[];
}

/** What to read besides the key's own issue or pull request. */
export interface SnapshotScope {
  readonly issues: readonly number[];
  readonly pulls: readonly number[];
  /** Such as `slicewise/7/`. */
  readonly branchPrefix: string | null;
}

export interface Snapshot {
  readonly repository: Repository;
  /** The key's own issue or pull request and those in scope. Any that GitHub says is gone is absent. */
  readonly issues: readonly Issue[];
  readonly pulls: readonly Pull[];
  /** Head commits by branch name, for the branches in scope. */
  readonly branches: ReadonlyMap<string, string>;
  /** The key is a pull request, whose head is not known to have the default branch's config files. */
  readonly mayChangeConfig: boolean;
}

import type { Result } from "../../ticket/result.ts";
import type { Learning, Lesson } from "../ledger/events.ts";
import type { GuardedTest } from "./guarded.ts";
import type { Actor, Check, Comment, Edit, MergeMethod } from "./snapshot.ts";
import type { Verdict } from "./verdict.ts";

/**
 * Facts are what only some decisions need, and so are not in the snapshot. A decision that lacks one says
 * so; the app looks it up and asks for the decision again. The core itself never fetches.
 */
export interface FactKinds {
  /** Whether an account has write access. Unless `fresh`, a recent answer will do. */
  writer: { query: { login: string; fresh: boolean }; answer: boolean };
  /** A branch's head commit. Null if there is no such branch. */
  branch: { query: { name: string }; answer: string | null };
  /** The new name of a branch that is gone. Null unless GitHub says that it was renamed. */
  newName: { query: { branch: string }; answer: string | null };
  branchUse: { query: { branch: string }; answer: BranchUse };
  /** The unfinished tasks for which this branch was chosen as the base. */
  tasksOn: { query: { branch: string }; answer: readonly number[] };
  diff: { query: { base: string; head: string }; answer: Diff };
  /** The same, or null if GitHub fails to give it. It is for what must never hold up a gate. */
  diffIfAny: { query: { base: string; head: string }; answer: Diff | null };
  tree: { query: { commit: string }; answer: Tree };
  text: { query: { blob: string }; answer: string };
  /** The config files that `head` has changed since it parted from `base`. */
  configChanges: { query: { base: string; head: string }; answer: readonly ConfigChange[] };
  /** When anyone but its author first edited a comment, by its node id. Null if GitHub's history does not tell. */
  firstEdit: { query: { comment: string }; answer: number | null };
  /** The pushes to a branch of this repository, oldest first. */
  pushes: { query: { branch: string }; answer: readonly Push[] };
  /** Who dismissed each of a pull request's reviews, by the review's node id. */
  dismissals: { query: { pull: number }; answer: ReadonlyMap<string, string> };
  /** The addresses of the issues that were linked to a pull request in its sidebar, and not by its text. */
  sidebarIssues: { query: { pull: number }; answer: readonly string[] };
  /** Whether this App has reacted to a comment, by its node id. */
  hasReacted: { query: { comment: string }; answer: boolean };
  /** A ticket's workflow run, or null while GitHub shows none. */
  run: { query: { ticket: string; runId: number | null }; answer: Run | null };
  checks: { query: { commit: string }; answer: readonly Check[] };
  /** This App's checks on whichever of a pull request's recent commits it judged last. */
  earlierChecks: { query: { pull: number }; answer: readonly Check[] };
  /** The end of an Actions job's log, without timestamps or colours. Null if GitHub has none. */
  log: { query: { job: number }; answer: string | null };
  rules: { query: { branch: string }; answer: BranchRules };
  houseStyle: { query: { branch: string }; answer: HouseStyle };
  subIssues: { query: { issue: number }; answer: readonly SubIssue[] };
  /** What an issue is blocked by, or null where GitHub has no such links. One in another repository has no number. */
  blockers: {
    query: { issue: number };
    answer: readonly { number: number | null; isOpen: boolean }[] | null;
  };
  /** An issue or pull request of this repository. Null if none has the number. */
  issue: { query: { number: number }; answer: LinkedIssue | null };
  /** The lines that review threads are about, by node id. A thread about a whole file has none. */
  ranges: { query: { threads: readonly string[] }; answer: ReadonlyMap<string, ThreadRange> };
  /** An attachment, by its address in a post's Markdown. */
  image: { query: { address: string; post: Post }; answer: Image };
  /** Pictures from a run's artifact, by name. They are read in this order, for as long as a ticket has room. */
  screenshots: { query: { runId: number; names: readonly string[] }; answer: ReadonlyMap<string, Picture> };
  /** The issues that this App opened and that have changed since a time, oldest first, with or without a parent. */
  ownIssues: { query: { since: number }; answer: readonly SubIssue[] };
  /** The pull requests that this App opened from a branch, oldest first, whether or not the ledger has them. */
  ownPulls: { query: { branch: string }; answer: readonly OwnPull[] };
  /** What the repository's other tasks may still write. */
  footprints: { query: Record<string, never>; answer: readonly Footprint[] };
  /** The repository's other tasks that have neither stopped nor finished, newest first. */
  otherTasks: { query: Record<string, never>; answer: readonly OtherTask[] };
  /** The URL of a run in which any of the repository's tasks saw this job on a base pass, or null. */
  basePass: { query: { job: string }; answer: string | null };
  /** The last run on a branch that learned its hosts and passed, in any task or pull request. */
  learnedHosts: { query: { branch: string }; answer: Learning | null };
  /** The sorted paths of the tests that proved the repository's accepted criteria. */
  guardedPaths: { query: Record<string, never>; answer: readonly string[] };
  /** What the tests at these paths proved, or with null all of them, newest task first. */
  guardedTests: { query: { paths: readonly string[] | null }; answer: readonly GuardedTest[] };
  /** The repository's lessons that nobody has removed, newest first. */
  lessons: { query: Record<string, never>; answer: readonly Lesson[] };
  /** The runs and dollars that the repository's other keys have used. */
  usage: { query: { day: string }; answer: RepositoryUsage };
  /** The latest runs of the repository's other keys that did their work at a known cost. */
  pastRuns: { query: Record<string, never>; answer: readonly PastRun[] };
  /** The last verdicts on open pull requests that have this head or one of these numbers. */
  verdicts: { query: { head: string; pulls: readonly number[] }; answer: readonly Verdict[] };
}

export type FactKind = keyof FactKinds;

export type FactRequest = { [K in FactKind]: { kind: K; query: FactKinds[K]["query"] } }[FactKind];

/** Answers by `factKey`. */
export type KnownFacts = ReadonlyMap<string, unknown>;

export function factKey(request: { readonly kind: FactKind; readonly query: unknown }): string {
  return `${request.kind} ${JSON.stringify(request.query)}`;
}

export const SUBMODULE_MODE = "160000";

export interface TreeEntry {
  readonly mode: string;
  readonly sha: string;
  /** The size in bytes, or 0 for a submodule. */
  readonly size: number;
}

export interface Tree {
  /** Files, symlinks and submodules by full path; no directories. */
  readonly entries: ReadonlyMap<string, TreeEntry>;
  readonly isTruncated: boolean;
}

export interface DiffFile {
  readonly path: string;
  /** `before` or `after` is null where the file is absent. A rename is a deletion and an addition. */
  readonly before: TreeEntry | null;
  readonly after: TreeEntry | null;
  /** Unified hunks; null where GitHub gives none: a binary or very large file, or one past its limit. */
  readonly patch: string | null;
  /** Lines added plus lines removed; 0 for a binary file, null where GitHub does not say. */
  readonly lines: number | null;
  /** Set if GitHub saw the file as moved from or to another path. `patch` is then against that path. */
  readonly renamed: { readonly from: string } | { readonly to: string } | null;
}

/** What `head` changes since it parted from `base`. */
export interface Diff {
  readonly mergeBase: string;
  /** How many commits `base` has that `head` lacks. */
  readonly behindBy: number;
  /** The commits that only `head` has. GitHub cuts a long list short. */
  readonly commits: readonly Commit[];
  /** The changed files, sorted by path. */
  readonly files: readonly DiffFile[];
  /** False if a tree was too large for GitHub to list, so `files` may lack some. */
  readonly isComplete: boolean;
}

export interface Commit {
  readonly sha: string;
  readonly parents: readonly string[];
  /** The account that has its author's e-mail address, which anyone may put in a commit. */
  readonly author?: string | undefined;
}

export interface Push {
  readonly by: string;
  readonly at: number;
  /** Where the push left the branch, or null if it deleted it. */
  readonly head: string | null;
  /** Whether the branch moved because a pull request was merged into it. */
  readonly isMerge: boolean;
}

export interface ConfigChange {
  readonly path: string;
  /** The file's new content, or null if it is deleted. */
  readonly content: FileContent | null;
}

export interface Run {
  readonly id: number;
  readonly url: string;
  readonly status: "queued" | "running" | "completed";
  /** When GitHub last updated the run. For a completed run, that is when it ended. */
  readonly updatedAt: number;
  /** This field and those below are filled in once the run's first attempt has completed. */
  readonly conclusion: string | null;
  readonly jobs: readonly { readonly name: string; readonly conclusion: string | null }[];
  /** The minutes as GitHub bills them, with each job rounded up. */
  readonly minutes: number;
  /**
   * Text in an agent's result that looks like a credential. `path` is null if it is in a report rather than a file.
   */
  readonly secrets: readonly { readonly path: string | null; readonly line: number; readonly kind: string }[];
  /** The run's result, or null if it left none. A `malformed` one names the cause and the fix. */
  readonly result:
    | Result
    | { readonly kind: "malformed"; readonly reason: string; readonly needsPerson?: boolean }
    | null;
  /** Set if the first attempt left no result. */
  readonly breakdown?: Breakdown;
}

/** How far a run with no result came. */
export interface Breakdown {
  /** At `start` GitHub refused the run, at `queue` no runner took it, and at `set-up` the Action had yet to run. */
  readonly at: "start" | "queue" | "set-up" | "upload" | "action-and-upload" | "unknown";
  /** The name of the step that failed or was cancelled, if one was. */
  readonly step: string | null;
}

export interface PastRun {
  /** The number of the issue or pull request that it was for. */
  readonly key: number;
  readonly usdByRole: Readonly<Record<string, number>>;
}

export interface RepositoryUsage {
  readonly runsInFlight: number;
  readonly runsToday: number;
  /** Known costs, and the caps of runs in flight. */
  readonly usdToday: number;
}

/** A branch's rulesets, and as much of its classic protection as the App may read, added up. */
export interface BranchRules {
  readonly requiredChecks: readonly string[];
  readonly mustBeUpToDate: boolean;
  readonly approvals: number;
  readonly mustResolveThreads: boolean;
  readonly mustBeSigned: boolean;
  readonly mustBeLinear: boolean;
  /** The merge methods that the rules allow, or null if they allow any. */
  readonly mergeMethods: readonly MergeMethod[] | null;
  readonly hasMergeQueue: boolean;
  /** Set if the branch has classic protection whose details GitHub withholds. Those show only in refusals. */
  readonly isPartlyHidden?: true;
}

/** What else rests on a branch, read afresh. */
export interface BranchUse {
  /** Whether it has classic protection, or a ruleset that guards it and not merely the form of its commits. */
  readonly isProtected: boolean;
  readonly isBaseOfPull: boolean;
  /** The open pull requests from the branch. */
  readonly pulls: readonly { readonly number: number; readonly hasAutoMerge: boolean }[];
}

/** Samples of how a repository words its changes. They may be ten minutes old. */
export interface HouseStyle {
  /** The branch's most recent commits, newest first. */
  readonly commits: readonly PastCommit[];
  /** The pull request templates that GitHub offers: the default branch's, or else the owner's. */
  readonly templates: readonly Template[];
}

export interface PastCommit {
  readonly subject: string;
  readonly isByBot: boolean;
}

export interface Template {
  /** The file's name, without its folder. */
  readonly name: string;
  readonly text: string;
}

/** A sub-issue in the same repository. */
export interface SubIssue {
  readonly number: number;
  readonly databaseId: number;
  readonly title: string;
  readonly body: string;
  readonly author: Actor;
  readonly isOpen: boolean;
  readonly labels: readonly string[];
}

export interface LinkedIssue {
  readonly number: number;
  readonly url: string;
  readonly isPull: boolean;
  readonly state: "open" | "closed" | "merged";
  readonly title: string;
  readonly body: string;
  readonly author: Actor;
  readonly createdAt: number;
  /** The last edit of the body, and of the title. */
  readonly edit: Edit | null;
  readonly renamed: Edit | null;
  /** The newest comments in its conversation, oldest first. */
  readonly comments: readonly Comment[];
  readonly hasOlderComments: boolean;
}

export interface ThreadRange {
  /** The first and the last line, in the `old` or the `new` file. If outdated, they are as they once were. */
  readonly start: number;
  readonly end: number;
  readonly side: "old" | "new";
  readonly isOutdated: boolean;
  /** The diff as it was when the thread began, down to the last of those lines. */
  readonly code: string;
}

/** A description, or a comment by its database id, `on` an issue or a pull request. */
export type Post =
  | { readonly kind: "description"; readonly on: number }
  | { readonly kind: Comment["kind"]; readonly on: number; readonly id: string };

export interface Picture {
  readonly type: "png" | "jpg" | "gif" | "webp";
  readonly bytes: Uint8Array;
}

export type Image =
  Picture | { readonly problem: "not-an-image" | "not-shown" | "too-large" | "unavailable" };

export interface OwnPull {
  readonly number: number;
  readonly baseBranch: string;
  readonly isOpen: boolean;
  readonly isMerged: boolean;
}

/** A task's issue as it stood when a writer labelled it, or last had it planned again. */
export interface OtherTask {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly startedAt: number;
}

export interface Footprint {
  readonly task: number;
  readonly paths: readonly string[];
}

/** A file's bytes, or why they cannot be had. */
export type FileContent = Uint8Array | { readonly unreadable: string };

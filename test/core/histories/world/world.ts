import type { Config } from "../../../../src/core/config/schema.ts";
import type { BranchRules, Run } from "../../../../src/core/model/facts.ts";
import type * as github from "../../../../src/core/model/snapshot.ts";
import type { Ticket } from "../../../../src/ticket/ticket.ts";
import type { Dice } from "../dice.ts";
import { Git } from "./git.ts";

export const TASK = 1;
export const TASK_BRANCH = `slicewise/${TASK}/task`;
export const MAIN = "main";
export const APP = "slicewise[bot]";
export const LABELLER = "maintainer";
export const WRITERS = [LABELLER, "developer"] as const;
export const LISTED_BOT = "listed[bot]";
export const STRANGERS = ["visitor", "unlisted[bot]"] as const;

const URL = "https://github.test/owner/sample";

type Mutable<Shape> = {
  -readonly [Key in keyof Shape]: Shape[Key] extends readonly (infer Item)[] ? Item[] : Shape[Key];
};
export type Issue = Mutable<github.Issue>;
export type Thread = Mutable<github.Thread>;
export type Pull = Mutable<Omit<github.Pull, "threads">> & { threads: Thread[] };

export interface WorkflowRun {
  readonly ticket: Ticket;
  readonly startedAt: number;
  /** A lost run never appears, and a hung one ends only if it is cancelled. */
  readonly fate: "ends" | "lost" | "hangs";
  shown: Run;
}

export interface Setting {
  readonly label: "slicewise" | "slicewise:light" | "slicewise:afk";
  readonly config: Config;
  readonly rules: BranchRules;
  readonly mergeMethods: readonly github.MergeMethod[];
}

export function isWriter(login: string) {
  return WRITERS.some((writer) => writer === login);
}

export function actor(login: string): github.Actor {
  return { login, isBot: login.endsWith("[bot]") };
}

/** One repository with one task, in memory. */
export class World {
  readonly dice: Dice;
  readonly setting: Setting;
  readonly git = new Git();
  readonly branches = new Map<string, string>();
  readonly issues: Issue[] = [];
  readonly pulls: Pull[] = [];
  readonly runs: WorkflowRun[] = [];
  readonly checks = new Map<string, github.Check[]>();
  readonly task: Issue;
  /** What has happened, for whoever must read a failure. */
  readonly story: { readonly at: number; readonly line: string }[] = [];
  now = Date.UTC(2026, 2, 14, 20);
  #lastId = 100;

  constructor(dice: Dice, setting: Setting) {
    this.dice = dice;
    this.setting = setting;
    const paths = [".github/workflows/slicewise.yml", "src/a/index.js", "src/b/index.js", "README.md"];
    const root = this.git.commit(
      [],
      paths.map((path) => [path, "original"]),
    );
    this.branches.set(MAIN, root).set("release", root);
    this.task = this.openIssue("Add discounts", "Carts should take discount codes.");
  }

  tell(line: string) {
    this.story.push({ at: this.now, line });
  }

  nextId() {
    return ++this.#lastId;
  }

  head(branch: string) {
    const sha = this.branches.get(branch);
    if (!sha) throw new Error(`There is no branch ${branch}.`);
    return sha;
  }

  subject(number: number): Issue | Pull {
    return this.issues.find((issue) => issue.number === number) ?? this.pull(number);
  }

  pull(key: number | string) {
    const pull = this.pulls.find(({ number, id }) => key === number || key === id);
    if (!pull) throw new Error(`There is no pull request ${key}.`);
    return pull;
  }

  get openPulls() {
    return this.pulls.filter(({ state }) => state === "open");
  }

  /** The status comment, as it reads now. */
  get status() {
    return this.task.comments.findLast(({ body }) => body.startsWith("### Slicewise: "))?.body ?? "";
  }

  openIssue(title: string, body: string) {
    const issue: Issue = {
      ...this.#newSubject(title, body),
      databaseId: this.nextId(),
      isOpen: true,
      edit: null,
      timeline: [],
      withheld: [],
    };
    this.issues.push(issue);
    return issue;
  }

  openPull(fields: Pick<Pull, "title" | "body" | "headBranch" | "baseBranch" | "isDraft">) {
    const pull: Pull = {
      ...this.#newSubject(fields.title, fields.body),
      ...fields,
      id: `PR_${this.nextId()}`,
      author: actor(APP),
      state: "open",
      head: this.head(fields.headBranch),
      baseHead: this.head(fields.baseBranch),
      mergeState: "CLEAN",
      isFork: false,
      isQueued: false,
      reviewDecision: null,
      merge: null,
      closedBy: null,
      renamed: null,
      readyAt: null,
      reviews: [],
      threads: [],
      checks: [],
      queue: null,
      overflow: null,
      withheld: [],
    };
    this.pulls.push(pull);
    this.refreshPulls();
    return pull;
  }

  #newSubject(title: string, body: string) {
    const number = this.issues.length + this.pulls.length + 1;
    return { number, url: `${URL}/issues/${number}`, title, body, labels: [], comments: [] };
  }

  post(kind: github.Comment["kind"], login: string, body: string): github.Comment {
    const id = this.nextId();
    const place = { id: `C_${id}`, databaseId: String(id), url: `${URL}/comments/${id}` };
    return {
      ...place,
      kind,
      author: actor(login),
      body,
      createdAt: this.now,
      edit: null,
      isHidden: false,
      isByEmail: false,
    };
  }

  comment(on: Issue | Pull, login: string, body: string) {
    const comment = this.post("comment", login, body);
    on.comments.push(comment);
    return comment;
  }

  review(pull: Pull, login: string, state: github.Review["state"], body: string, commit = pull.head) {
    const review = { ...this.post("review", login, body), state, commit };
    pull.reviews.push(review);
    return review;
  }

  startThread(
    pull: Pull,
    review: github.Review,
    { path, line, body }: { path: string; line: number; body: string },
  ) {
    const comments = [{ ...this.post("inline", review.author.login, body), reviewId: review.id }];
    const thread: Thread = {
      id: `T_${this.nextId()}`,
      path,
      line,
      isResolved: false,
      resolvedBy: null,
      comments,
    };
    pull.threads.push(thread);
    return thread;
  }

  /** Labels, unlabels, closes or reopens an issue. */
  change(issue: Issue, login: string, kind: github.TimelineEvent["kind"], label: string | null = null) {
    if (kind === "closed" || kind === "reopened") issue.isOpen = kind === "reopened";
    if (kind === "labeled" && label) issue.labels.push(label);
    if (kind === "unlabeled") issue.labels = issue.labels.filter((had) => had !== label);
    issue.timeline.push({ id: `E_${this.nextId()}`, kind, label, actor: actor(login), at: this.now });
  }

  setCheck(sha: string, fields: Pick<github.Check, "name" | "state"> & Partial<github.Check>) {
    const others = this.checks.get(sha)?.filter(({ name }) => name !== fields.name) ?? [];
    const blank = { title: "", summary: "", url: null, isOwn: false, isRequired: false, isJob: false };
    const id = this.nextId();
    const run = fields.isJob
      ? { id, workflow: "CI", isOver: true, createdAt: this.now, movedAt: this.now }
      : null;
    this.checks.set(sha, [...others, { ...blank, id, run, cutShort: null, startedAt: this.now, ...fields }]);
  }

  moveBranch(branch: string, sha: string | null) {
    if (sha === null) this.branches.delete(branch);
    else this.branches.set(branch, sha);
    this.refreshPulls();
  }

  mergePull(pull: Pull, login: string, method: github.MergeMethod) {
    const commit = this.git.merge(pull.baseHead, pull.head, { isSquash: method !== "merge" });
    pull.state = "merged";
    pull.merge = { by: actor(login), commit };
    this.moveBranch(pull.baseBranch, commit);
    return commit;
  }

  /** An open pull request follows its branches, and closes if either is deleted. */
  refreshPulls() {
    for (const pull of this.pulls) pull.baseHead = this.branches.get(pull.baseBranch) ?? pull.baseHead;
    for (const pull of this.openPulls) {
      if (!this.branches.has(pull.headBranch) || !this.branches.has(pull.baseBranch)) pull.state = "closed";
      pull.head = this.branches.get(pull.headBranch) ?? pull.head;
      const isBehind =
        this.rulesOf(pull.baseBranch).mustBeUpToDate && !this.git.holds(pull.head, pull.baseHead);
      const isDirty = this.git.conflicts(pull.baseHead, pull.head).length > 0;
      pull.mergeState = isDirty ? "DIRTY" : isBehind ? "BEHIND" : "CLEAN";
    }
  }

  rulesOf(branch: string): BranchRules {
    return branch === MAIN ? this.setting.rules : NO_RULES;
  }

  snapshot({ issues, pulls, branchPrefix }: github.SnapshotScope): github.Snapshot {
    const { mergeMethods } = this.setting;
    return {
      repository: {
        url: URL,
        defaultBranch: MAIN,
        defaultHead: this.head(MAIN),
        configFiles: [{ path: ".github/slicewise.yml", blob: "config", size: 1 }],
        configBlob: "config",
        mergeMethods,
      },
      issues: this.issues.filter(({ number }) => number === TASK || issues.includes(number)),
      pulls: this.pulls
        .filter(({ number }) => pulls.includes(number))
        .map((pull) => Object.assign(pull, { checks: this.checks.get(pull.head) ?? [] })),
      branches: new Map([...this.branches].filter(([name]) => branchPrefix && name.startsWith(branchPrefix))),
    };
  }
}

export const NO_RULES: BranchRules = {
  requiredChecks: [],
  mustBeUpToDate: false,
  approvals: 0,
  mustResolveThreads: false,
  mustBeSigned: false,
  mustBeLinear: false,
  mergeMethods: null,
  hasMergeQueue: false,
};

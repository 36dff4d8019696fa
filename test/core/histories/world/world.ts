import type { Config } from "../../../../src/core/config/schema.ts";
import type { BranchRules, Run } from "../../../../src/core/model/facts.ts";
import type * as github from "../../../../src/core/model/snapshot.ts";
import type { CheckView } from "../../../../src/core/model/verdict.ts";
import type { Ticket } from "../../../../src/ticket/ticket.ts";
import type { Dice } from "../dice.ts";
import { Ci } from "./ci.ts";
import { Git } from "./git.ts";
import { refreshEntry } from "./queue.ts";
import { applyRules } from "./rules.ts";

export const TASK = 1;
export const TASK_BRANCH = `slicewise/${TASK}/task`;
export const MAIN = "main";
export const APP = "slicewise[bot]";
export const LABELLER = "maintainer";
export const WRITERS = [LABELLER, "developer"] as const;
export const LISTED_BOT = "listed[bot]";
export const STRANGERS = ["visitor", "unlisted[bot]"] as const;
export const CONFIG_PATH = ".github/slicewise.yml";
export const BROKEN_CONFIG = "nonsense: true";

const URL = "https://github.test/owner/sample";

type Mutable<Shape> = {
  -readonly [Key in keyof Shape]: Shape[Key] extends readonly (infer Item)[] ? Item[] : Shape[Key];
};
export type Issue = Mutable<github.Issue>;
export type Thread = Mutable<github.Thread>;
export type Pull = Mutable<Omit<github.Pull, "threads">> & {
  threads: Thread[];
  /** The base that it was opened against. */
  readonly firstBase: string;
  /** Its place in the merge queue. `onto` is the base commit of its merge group. */
  entry: { by: string; head: string; base: string; onto: string | null; isStuck: boolean } | null;
};

export interface WorkflowRun {
  readonly ticket: Ticket;
  readonly startedAt: number;
  /** A lost run never appears, and a hung one ends only if it is cancelled. */
  readonly fate: "ends" | "lost" | "hangs";
  shown: Run;
  /** A restore has taken it out of the ledger. */
  isForgotten?: boolean;
}

export interface Setting {
  readonly label: "slicewise" | "slicewise:light" | "slicewise:afk";
  readonly rules: BranchRules;
  readonly approval: "once" | "of each head" | "by a hidden rule" | null;
  /** Whether CI starts by itself on each head of a pull request. */
  readonly hasCi: boolean;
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
  /** The App's checks, by commit. */
  readonly checks = new Map<string, github.Check[]>();
  readonly ci = new Ci(this);
  /** Every head that a branch has had, oldest first. */
  readonly reflog: { readonly branch: string; readonly sha: string }[] = [];
  /** The App's comments as it posted them, whatever people have done to them since. */
  readonly posted: github.Comment[] = [];
  /** When a person first edited each of the App's comments. */
  readonly firstEdits = new Map<string, number>();
  /** The comments to which the App has reacted. */
  readonly reactions = new Set<string>();
  config: Config;
  configProblems: readonly string[] = [];
  readonly task: Issue;
  /** What has happened, for whoever must read a failure. */
  readonly story: { readonly at: number; readonly line: string }[] = [];
  now = Date.UTC(2026, 2, 14, 20);
  #lastId = 100;

  constructor(dice: Dice, config: Config, setting: Setting) {
    this.config = config;
    this.dice = dice;
    this.setting = setting;
    const paths = [
      ".github/workflows/slicewise.yml",
      CONFIG_PATH,
      "src/a/index.js",
      "src/b/index.js",
      "README.md",
    ];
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
      entry: null,
      firstBase: fields.baseBranch,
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
    if (login === APP) this.posted.push(comment);
    return comment;
  }

  review(pull: Pull, login: string, state: github.Review["state"], body: string, commit = pull.head) {
    const review = { ...this.post("review", login, body), state, commit };
    pull.reviews.push(review);
    this.refreshPulls();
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

  setCheck(sha: string, view: CheckView, url: string) {
    const others = this.checks.get(sha)?.filter(({ name }) => name !== view.name) ?? [];
    const blank = { source: "own", isOwn: true, isRequired: false, isJob: false, run: null, cutShort: null };
    this.checks.set(sha, [...others, { ...blank, id: this.nextId(), url, startedAt: this.now, ...view }]);
    if (this.setting.rules.requiredChecks.includes(view.name)) this.refreshPulls();
  }

  checksOn(sha: string, required: readonly string[] = []): github.Check[] {
    const outside = this.ci
      .checksOn(sha)
      .map((check) => ({ ...check, isRequired: required.includes(check.name) }));
    return [...(this.checks.get(sha) ?? []), ...outside];
  }

  moveBranch(branch: string, sha: string | null) {
    if (sha === null) this.branches.delete(branch);
    else this.branches.set(branch, sha);
    if (sha !== null) this.reflog.push({ branch, sha });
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
      if (this.setting.hasCi) this.ci.start(pull.head);
      applyRules(this, pull);
    }
    for (const pull of this.pulls) refreshEntry(pull);
  }

  rulesOf(branch: string): BranchRules {
    const { rules, approval } = this.setting;
    return branch === MAIN
      ? { ...rules, approvals: approval && approval !== "by a hidden rule" ? 1 : 0 }
      : NO_RULES;
  }

  snapshot({ issues, pulls, branchPrefix }: github.SnapshotScope): github.Snapshot {
    const { mergeMethods } = this.setting;
    const configBlob = this.git.get(this.head(MAIN)).files.get(CONFIG_PATH) ?? "";
    return {
      repository: {
        url: URL,
        defaultBranch: MAIN,
        defaultHead: this.head(MAIN),
        configFiles: [{ path: CONFIG_PATH, blob: configBlob, size: 1 }],
        configBlob,
        mergeMethods,
      },
      issues: this.issues.filter(({ number }) => number === TASK || issues.includes(number)),
      pulls: this.pulls
        .filter(({ number }) => pulls.includes(number))
        .map((pull) => ({
          ...pull,
          checks: this.checksOn(pull.head, this.rulesOf(pull.baseBranch).requiredChecks),
          queue: pull.queue && { ...pull.queue, checks: this.checksOn(pull.queue.head) },
        })),
      branches: new Map([...this.branches].filter(([name]) => branchPrefix && name.startsWith(branchPrefix))),
      mayChangeConfig: false,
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

/** A task's pull request and all that the rules can learn of it, as plain data that a row may change. */

import { type Config, DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import {
  type Entry,
  type EventData,
  eventSchema,
  type Learning,
  type LedgerEvent,
} from "../../../src/core/ledger/events.ts";
import type { BranchRules, Diff, FactRequest, Run } from "../../../src/core/model/facts.ts";
import type { GuardedTest } from "../../../src/core/model/guarded.ts";
import type { Check, Comment, Issue, MergeMethod, Pull } from "../../../src/core/model/snapshot.ts";
import type { Verdict } from "../../../src/core/model/verdict.ts";
import { WORKFLOW_FILE } from "../../../src/ticket/ticket.ts";
import { PULL } from "../gate/situation.ts";

export const SELF = "slicewise[bot]";
export const START = Date.UTC(2026, 0, 1);
export const TASK = 1;
export const TASK_BRANCH = "slicewise/1/task";
export const CONFIG_FILE = ".github/slicewise.yml";
export const TITLE = "Greet by name";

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

/** Contents by path. */
export type Files = Record<string, string>;

/** One fact about a scene, or one thing that happens in it. */
export type Change = (scene: Scene) => void;

export class Scene {
  now = START;
  ledger: Entry[] = [];
  config: Config = { ...DEFAULT_CONFIG, verify: ["npm test"] };
  pull: Pull = { ...PULL, id: "P10", number: 10, title: TITLE, author: { login: SELF, isBot: true } };
  otherPulls: Pull[] = [];
  taskComments: Comment[] = [];
  subIssues: Issue[] = [];
  /** When each comment was first edited, by its id. */
  firstEdits = new Map<string, number>();
  branches = new Map([["main", "base"]]);
  commits = new Map<string, { parents: string[]; files: Files }>([["base", { parents: [], files: {} }]]);
  /** The commits whose trees are too large for GitHub to list. */
  hugeCommits = new Set<string>();
  mergeMethods: MergeMethod[] = ["squash", "merge", "rebase"];
  rules = new Map<string, BranchRules>();
  checksByCommit = new Map<string, Check[]>();
  otherWorkflows: string[] = [];
  logs = new Map<number, string>();
  /** The content of the default branch's workflow. */
  workflow = "jobs";
  runs = new Map<string, Run>();
  /** The jobs on a base that other tasks have seen pass. */
  basePasses = new Set<string>();
  /** What other tasks have learned of each branch's hosts. */
  learnedHosts = new Map<string, Learning>();
  guardedTests: GuardedTest[] = [];
  otherVerdicts: Verdict[] = [];
  /** Who has write access now, and who had it when the App last asked. */
  writers = { fresh: ["maintainer"], cached: ["maintainer"] };
  /** Whether GitHub shows the App's checks as soon as they are sent. */
  showsChecks = true;

  record<Type extends LedgerEvent["type"]>(type: Type, data: EventData<Type>): number {
    const event = eventSchema.parse({ type, ...data });
    return this.ledger.push({ seq: this.ledger.length + 1, at: this.now, event });
  }

  recorded<Type extends LedgerEvent["type"]>(type: Type) {
    return this.ledger.flatMap(({ event }) =>
      event.type === type ? [event as unknown as EventData<Type>] : [],
    );
  }

  setPull(fields: Partial<Pull>) {
    this.pull = { ...this.pull, ...fields };
  }

  /** Adds a commit to a branch, and the pull request follows. `merging` is its second parent. */
  commit(branch: string, sha: string, files: Files, merging?: string) {
    const parents = [this.branches.get(branch) ?? this.pull.baseHead, ...(merging ? [merging] : [])];
    const inherited = parents.map((parent) => this.commits.get(parent)!.files).toReversed();
    this.commits.set(sha, { parents, files: Object.assign({}, ...inherited, files) });
    this.branches.set(branch, sha);
    if (branch === this.pull.headBranch) this.setPull({ head: sha });
    if (branch === this.pull.baseBranch) this.setPull({ baseHead: sha });
  }

  diff(base = this.pull.baseHead, head = this.pull.head): Diff {
    const [theirs, ours] = [this.ancestry(base), this.ancestry(head)];
    const mergeBase = [...this.commits.keys()].findLast((sha) => theirs.has(sha) && ours.has(sha))!;
    const [before, after] = [this.commits.get(mergeBase)!.files, this.commits.get(head)!.files];
    return {
      mergeBase,
      behindBy: [...theirs].filter((sha) => !ours.has(sha)).length,
      commits: [...ours]
        .filter((sha) => !theirs.has(sha))
        .map((sha) => ({ sha, parents: this.commits.get(sha)!.parents })),
      files: Object.keys(after)
        .filter((path) => before[path] !== after[path])
        .sort()
        .map((path) => ({
          path,
          before: before[path] ? blob(before[path]) : null,
          after: blob(after[path]!),
          patch: `@@ -0,0 +1 @@\n+${after[path]}`,
          lines: 1,
          renamed: null,
        })),
      isComplete: !this.hugeCommits.has(head),
    };
  }

  answer({ kind, query }: FactRequest): unknown {
    switch (kind) {
      case "writer":
        return this.writers[query.fresh ? "fresh" : "cached"].includes(query.login);
      case "diff":
      case "diffIfAny":
        return this.diff(query.base, query.head);
      case "tree":
        return {
          entries: new Map(
            Object.entries({
              ...this.commits.get(query.commit)?.files,
              [`.github/workflows/${WORKFLOW_FILE}`]: this.workflow,
              ...Object.fromEntries(
                this.otherWorkflows.map((text, index) => [`.github/workflows/${index}.yml`, text]),
              ),
            }).map(([path, content]) => [path, blob(content)]),
          ),
          isTruncated: false,
        };
      case "text":
        return query.blob;
      case "firstEdit":
        return this.firstEdits.get(query.comment) ?? null;
      case "rules":
        return this.rules.get(query.branch) ?? NO_RULES;
      case "checks":
        return this.checksByCommit.get(query.commit) ?? [];
      case "log":
        return this.logs.get(query.job) ?? null;
      case "run":
        return this.runs.get(query.ticket) ?? null;
      case "verdicts":
        return this.otherVerdicts;
      case "basePass":
        return this.basePasses.has(query.job) ? "https://github.test/run" : null;
      case "learnedHosts":
        return this.learnedHosts.get(query.branch) ?? null;
      case "branch":
        return this.branches.get(query.name) ?? null;
      case "guardedPaths":
        return this.guardedTests.map(({ path }) => path);
      case "guardedTests":
        return this.guardedTests.filter(({ path }) => query.paths?.includes(path) ?? true);
      case "issue":
        return null;
      case "ranges":
        return new Map();
      case "screenshots":
        return new Map(
          query.names
            .filter((name) => !name.includes("huge"))
            .map((name) => [name, { type: "png", bytes: Buffer.from(name) }]),
        );
      case "image":
        return { problem: "unavailable" };
      case "houseStyle":
        return { commits: [], templates: [] };
      case "usage":
        return { runsInFlight: 0, runsToday: 0, usdToday: 0 };
      case "configChanges":
        return this.diff(query.base, query.head)
          .files.filter(({ path }) => path === CONFIG_FILE)
          .map(({ path, after }) => ({ path, content: Buffer.from(after!.sha) }));
      case "earlierChecks":
      case "subIssues":
      case "ownIssues":
      case "footprints":
      case "otherTasks":
      case "pastRuns":
      case "lessons":
        return [];
      default:
        throw new Error(`The scene has no answer for the fact "${kind}".`);
    }
  }

  private ancestry(head: string): Set<string> {
    const found = new Set([head]);
    for (const sha of found) for (const parent of this.commits.get(sha)!.parents) found.add(parent);
    return found;
  }
}

function blob(content: string) {
  return { mode: "100644", sha: content, size: content.length };
}

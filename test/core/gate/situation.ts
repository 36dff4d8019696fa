/** The rules alone, on a pull request made by hand: for states that the stand-in cannot reach cheaply. */

import { withDefaults } from "../../../src/core/config/merge.ts";
import { parseFile } from "../../../src/core/config/parse.ts";
import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import { decide } from "../../../src/core/decide.ts";
import type { Entry } from "../../../src/core/ledger/events.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { Comment, Pull, Review, Thread } from "../../../src/core/model/snapshot.ts";
import type { Verdict } from "../../../src/core/model/verdict.ts";
import type { Situation } from "../../../src/core/turn/decision.ts";

export function comment(id: number, body: string, login = "colleague"): Comment {
  const author = { login, isBot: login.endsWith("[bot]") };
  const url = `https://github.test/${id}`;
  const state = { createdAt: id, edit: null, isHidden: false, isByEmail: false };
  return { id: `C${id}`, databaseId: `${id}`, kind: "comment", author, body, url, ...state };
}

export function review(
  id: number,
  body: string,
  login?: string,
  state: Review["state"] = "COMMENTED",
): Review {
  return { ...comment(id, body, login), kind: "review", state, commit: "head" };
}

export function thread(id: number, body: string, login?: string, resolvedBy: string | null = null): Thread {
  const first = { ...comment(id, body, login), kind: "inline" as const, reviewId: `C${id + 1}` };
  return {
    id: `T${id}`,
    path: "a.txt",
    line: 1,
    isResolved: resolvedBy !== null,
    resolvedBy,
    comments: [first],
  };
}

export function configOf(yaml: string) {
  const file = parseFile(Buffer.from(yaml));
  if (!file.ok) throw new Error(file.problems.join("\n"));
  return withDefaults(file.settings);
}

export function situationOf(pull: Pull): Situation {
  return {
    number: 1,
    ledger: [],
    snapshot: { repository: REPOSITORY, issues: [], pulls: [pull], branches: new Map() },
    facts: new Map(),
    signals: [],
    config: DEFAULT_CONFIG,
    configProblems: [],
    self: "slicewise[bot]",
    listeningSince: 0,
    now: 0,
    nonce: "nonce",
  };
}

/**
 * Each call decides once more, on the same ledger, and gives the checks by name: the merge group's, if
 * there is one. Every person is a writer.
 */
export function judge(others: readonly Verdict[] = []) {
  const ledger: Entry[] = [];
  const answers: Record<string, unknown> = { writer: true, guardedPaths: [], dismissals: new Map() };
  return (fields: Partial<Pull>, situation: Partial<Situation> = {}) => {
    const pull = { ...PULL, ...fields };
    const facts = new Map<string, unknown>();
    for (;;) {
      const outcome = decide({ ...situationOf(pull), ledger, facts, now: ledger.length, ...situation });
      if (outcome.kind === "belongs-to-task") throw new Error("This pull request is no task's.");
      if (outcome.kind === "decided") {
        for (const event of outcome.events) ledger.push({ seq: ledger.length + 1, at: 0, event });
        const sha = pull.queue?.head ?? pull.head;
        const checks = outcome.projections.flatMap((one) =>
          one.kind === "check" && one.sha === sha ? [one.check] : [],
        );
        return Object.fromEntries(checks.map((check) => [check.name.replace("slicewise / ", ""), check]));
      }
      for (const request of outcome.requests) facts.set(factKey(request), answers[request.kind] ?? others);
    }
  };
}

const REPOSITORY = {
  url: "",
  defaultBranch: "main",
  defaultHead: "base",
  configFiles: [],
  configBlob: null,
  mergeMethods: [],
};

export const PULL: Pull = {
  id: "P1",
  number: 1,
  url: "https://github.test/1",
  title: "My change",
  body: "",
  author: { login: "developer", isBot: false },
  state: "open",
  closedBy: null,
  renamed: null,
  readyAt: null,
  isDraft: false,
  isFork: false,
  isQueued: false,
  headBranch: "work",
  head: "head",
  baseBranch: "main",
  baseHead: "base",
  mergeState: "CLEAN",
  reviewDecision: null,
  merge: null,
  labels: [],
  comments: [],
  reviews: [],
  threads: [],
  checks: [],
  queue: null,
  overflow: null,
  withheld: [],
};

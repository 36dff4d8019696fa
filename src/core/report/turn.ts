/** Runs the gate's rules on a merged pull request, with no further request to GitHub. */
import type { Config } from "../config/schema.ts";
import { type Diff, factKey, type FactRequest, type Push, type Tree } from "../model/facts.ts";
import type { Pull, Repository } from "../model/snapshot.ts";
import { MissingFacts } from "../turn/facts.ts";
import { Turn } from "../turn/turn.ts";
import { atMerge, type Merge } from "./merge.ts";

export interface Setting {
  readonly config: Config;
  readonly writers: ReadonlySet<string>;
  /** The login under which Slicewise has posted here, or an empty one. */
  readonly self: string;
}

/** No rule about findings reads the repository. */
const REPOSITORY: Repository = {
  url: "",
  defaultBranch: "",
  defaultHead: "",
  configFiles: [],
  configBlob: null,
  mergeMethods: [],
};

/** Gives `rules` the turn that Slicewise would have had, if it had been installed at the moment of the merge. */
export function inTurnAtMerge<Result>(
  merge: Merge,
  setting: Setting,
  rules: (turn: Turn, pull: Pull) => Result,
): Result {
  // The commits stand in for the pushes, even a fork's. A list that is cut short is reported, and holds nothing.
  const pull = { ...atMerge(merge), isFork: false, overflow: null, withheld: [] };
  const facts = new Map<string, unknown>();
  const learn = (requests: readonly FactRequest[]): void => {
    for (const request of requests) facts.set(factKey(request), answer(request, merge, setting));
  };
  // Each missing fact starts the rules again, so those that grow with the commits are given beforehand.
  for (const head of new Set([...merge.commits.map(({ sha }) => sha), pull.head])) {
    learn([
      { kind: "tree", query: { commit: head } },
      { kind: "diff", query: { base: pull.baseHead, head } },
    ]);
  }
  for (;;) {
    const turn = new Turn({
      number: pull.number,
      ledger: [],
      snapshot: {
        repository: REPOSITORY,
        issues: [],
        pulls: [pull],
        branches: new Map(),
        mayChangeConfig: false,
      },
      facts,
      signals: [],
      config: setting.config,
      configProblems: [],
      self: setting.self,
      listeningSince: merge.mergedAt + 1,
      now: merge.mergedAt,
      nonce: "",
    });
    try {
      return rules(turn, turn.snapshot.pulls[0] ?? pull);
    } catch (error) {
      if (!(error instanceof MissingFacts)) throw error;
      learn(error.requests);
    }
  }
}

/**
 * Files would cost requests for each pull request. Told of none, the rules take any two commits to differ in
 * whichever file a finding names.
 */
function answer(request: FactRequest, { pull, commits, dismissals }: Merge, { writers }: Setting): unknown {
  if (request.kind === "writer") return writers.has(request.query.login);
  if (request.kind === "dismissals") return new Map(dismissals.map(({ review, by }) => [review, by]));
  if (request.kind === "tree") return { entries: new Map(), isTruncated: false } satisfies Tree;
  if (request.kind === "diff") {
    const own = commits.map(({ sha }) => ({ sha, parents: [] }));
    return {
      mergeBase: pull.baseHead,
      behindBy: 0,
      commits: own,
      files: [],
      isComplete: false,
    } satisfies Diff;
  }
  if (request.kind === "pushes") {
    // A comment from before every known commit is about one that a force-push has removed.
    const heads = [{ sha: pull.baseHead, committedAt: 0 }, ...commits];
    return heads.map(
      ({ sha, committedAt }): Push => ({ by: "", at: committedAt, head: sha, isMerge: false }),
    );
  }
  throw new Error(`A report cannot look up the fact "${request.kind}".`);
}

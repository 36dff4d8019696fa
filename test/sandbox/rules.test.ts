import { describe, expect, test } from "vitest";
import type { RepositoryOptions } from "../../src/sandbox/operations/repositories.ts";
import { at, NUMBERED, REPO, refusal, startHub } from "./hub.ts";

async function startRuled(repository: Partial<RepositoryOptions>) {
  const hub = await startHub(repository);
  const pull = await hub.openPull();
  const state = async (id = pull.node_id) => {
    const { node } = await hub.app.graphql<any>(
      "query ($id: ID!) { node(id: $id) { ... on PullRequest { mergeStateStatus reviewDecision } } }",
      { id },
    );
    return `${node.mergeStateStatus} ${node.reviewDecision}`;
  };
  return {
    ...hub,
    pull,
    state,
    merge: (merge_method: "merge" | "squash" | "rebase" = "squash") =>
      hub.app.pulls.merge({ ...pull.at, merge_method }),
    push: (branch: string, more: object = {}) =>
      hub.standIn.commitFiles(REPO, {
        branch,
        files: new Map([[`${branch}.txt`, "new"]]),
        message: "Push",
        by: "developer",
        ...more,
      }),
    moveTo: (branch: string, sha: string) => hub.app.git.updateRef({ ...at, ref: `heads/${branch}`, sha }),
    ruleTypes: async (branch: string) =>
      (await hub.app.repos.getBranchRules({ ...at, branch })).data.map(({ type }) => type),
    tip: async () => (await hub.app.repos.getCommit({ ...at, ref: "main" })).data,
  };
}

test("rulesets are listed for the branches that they cover, and can be replaced", async () => {
  const { ruleTypes, standIn } = await startRuled({
    requiredChecks: [{ context: "gate" }],
    rules: [
      { approvals: 1, linearHistory: true, mergeQueue: true },
      { branches: "all", signatures: true },
    ],
  });
  const base = ["non_fast_forward", "required_status_checks"];
  expect(await ruleTypes("main")).toEqual([
    ...base,
    "pull_request",
    "required_linear_history",
    "merge_queue",
    "required_signatures",
  ]);
  expect(await ruleTypes("a/b")).toEqual(["required_signatures"]);
  standIn.setRules(REPO, []);
  expect(await ruleTypes("main")).toEqual(base);
});

test("required approvals count each writer's last word, until a push makes them stale", async () => {
  const { pull, state, merge, push, moveTo, maintainer, visitor, bot, sent } = await startRuled({
    rules: { approvals: 1, dismissStaleApprovals: true },
  });
  const approve = { ...pull.at, event: "APPROVE" } as const;
  await visitor.pulls.createReview(approve);
  await bot.pulls.createReview(approve);
  expect(await state()).toBe("BLOCKED REVIEW_REQUIRED");
  expect(await refusal(merge())).toMatch(/^405 .*At least 1 approving review is required/s);
  expect(await refusal(moveTo("main", pull.head.sha))).toMatch(/^422 .*through a pull request/s);

  await maintainer.pulls.createReview({ ...pull.at, event: "REQUEST_CHANGES", body: "No" });
  expect(await state()).toBe("BLOCKED CHANGES_REQUESTED");
  await maintainer.pulls.createReview(approve);
  await maintainer.pulls.createReview({ ...pull.at, event: "COMMENT", body: "Also" });
  expect(await state()).toBe("CLEAN APPROVED");

  await push("topic");
  expect(await state()).toBe("BLOCKED REVIEW_REQUIRED");
  expect(sent("pull_request_review.dismissed")).toHaveLength(3);
  await maintainer.pulls.createReview(approve);
  expect((await merge()).data.merged).toBe(true);
});

test("an open thread blocks where resolution is required", async () => {
  const { app, pull, state, merge, visitor } = await startRuled({ rules: { resolveThreads: true } });
  await visitor.pulls.createReviewComment({
    ...pull.at,
    commit_id: pull.head.sha,
    path: "src/list.txt",
    line: 15,
    body: "Why?",
  });
  expect(await state()).toBe("BLOCKED null");
  expect(await refusal(merge())).toMatch(/conversation must be resolved/);
  const { node } = await app.graphql<any>(
    "query ($id: ID!) { node(id: $id) { ... on PullRequest { reviewThreads(first: 1) { nodes { id } } } } }",
    { id: pull.node_id },
  );
  await app.graphql(
    "mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }",
    node.reviewThreads.nodes[0],
  );
  expect(await state()).toBe("CLEAN null");
});

test("required signatures refuse unsigned commits and rebases, and take GitHub's own", async () => {
  const { app, pull, state, merge, push, moveTo, tip } = await startRuled({
    rules: { branches: "all", signatures: true },
    mergeMethods: ["squash", "rebase"],
  });
  expect(await state()).toBe("BLOCKED null");
  expect(await refusal(merge())).toMatch(/must have verified signatures/);
  await app.git.createRef({ ...at, ref: "refs/heads/other", sha: pull.base.sha });
  expect(await refusal(moveTo("other", pull.head.sha))).toMatch(/^422 .*verified signatures/s);

  await push("other", { signed: true });
  const { data } = await app.pulls.create({ ...at, title: "Signed", head: "other", base: "main" });
  const signed = { ...at, pull_number: data.number };
  expect(await refusal(app.pulls.merge({ ...signed, merge_method: "rebase" }))).toMatch(
    /cannot be automatically signed/,
  );
  await app.pulls.merge({ ...signed, merge_method: "squash" });
  expect((await tip()).commit.verification?.verified).toBe(true);
});

test.each<[string, Partial<RepositoryOptions>]>([
  ["the repository's settings", { mergeMethods: ["squash"] }],
  ["a ruleset", { rules: { mergeMethods: ["squash"] } }],
  ["linear history", { rules: { linearHistory: true } }],
])("%s can rule out merge commits", async (_, repository) => {
  const { merge, tip } = await startRuled(repository);
  expect(await refusal(merge("merge"))).toMatch(/^405 Merge commits are not allowed/);
  await merge("squash");
  expect((await tip()).parents).toHaveLength(1);
});

test("linear history on every branch refuses to merge the base in", async () => {
  const { app, pull, push } = await startRuled({ rules: { branches: "all", linearHistory: true } });
  await push("main");
  expect(await refusal(app.repos.merge({ ...at, base: "topic", head: "main" }))).toMatch(
    /not contain merge commits/,
  );
  expect(await refusal(app.pulls.updateBranch(pull.at))).toMatch(/not contain merge commits/);
});

test("a rebase replays each commit on the base, without the merges", async () => {
  const { app, merge, push } = await startRuled({ mergeMethods: ["rebase"] });
  await push("main", { message: "Base" });
  await push("topic", { merge: "main", files: new Map(), message: "Merge" });
  await push("topic", { message: "Second" });
  await merge("rebase");
  const { data } = await app.repos.listCommits(at);
  expect(data.map(({ commit }) => commit.message)).toEqual([
    "Second",
    "Change files",
    "Base",
    "Initial commit",
  ]);
  const { tree } = (await app.git.getTree({ ...at, tree_sha: "main" })).data;
  expect(tree).toEqual((await app.git.getTree({ ...at, tree_sha: "topic" })).data.tree);
});

test("a pull request is blocked by a check that never reports, then behind, then dirty", async () => {
  const { state, push, commit } = await startRuled({
    rules: { requiredChecks: [{ context: "ci" }], strict: true },
  });
  expect(await state()).toBe("BLOCKED null");
  await push("main");
  expect(await state()).toBe("BEHIND null");
  await commit("main", { "src/list.txt": NUMBERED.replace("line 15", "other") });
  expect(await state()).toBe("DIRTY null");
});

test("deleting a merged head first retargets the pull requests that are based on it", async () => {
  const { app, merge, push } = await startRuled({ deleteBranchOnMerge: true });
  await push("next", { from: "topic" });
  const { number } = (await app.pulls.create({ ...at, title: "Next", head: "next", base: "topic" })).data;
  await merge();
  expect((await app.repos.listBranches(at)).data.map(({ name }) => name)).toEqual(["main", "next"]);
  expect((await app.pulls.get({ ...at, pull_number: number })).data).toMatchObject({
    state: "open",
    base: { ref: "main" },
  });
});

test("a queue takes only what the rules allow, lets it out again, and squashes for linear history", async () => {
  const { app, pull, maintainer, sent, tip } = await startRuled({
    rules: { mergeQueue: true, approvals: 1, linearHistory: true, requiredChecks: [{ context: "ci" }] },
  });
  const mutate = (field: string, key: string) =>
    app.graphql(`mutation ($id: ID!) { ${field}(input: { ${key}: $id }) { clientMutationId } }`, {
      id: pull.node_id,
    });
  const enqueue = () => mutate("enqueuePullRequest", "pullRequestId");
  const pass = (head_sha: string) =>
    app.checks.create({ ...at, name: "ci", head_sha, conclusion: "success" });
  await pass(pull.head.sha);
  expect(await refusal(enqueue())).toMatch(/^UNPROCESSABLE At least 1 approving/);
  await maintainer.pulls.createReview({ ...pull.at, event: "APPROVE" });
  await enqueue();
  await mutate("dequeuePullRequest", "id");
  expect(sent("pull_request.dequeued")).toMatchObject([{ reason: "MANUAL" }]);
  expect(await refusal(mutate("dequeuePullRequest", "id"))).toMatch(/not in the queue/);

  await enqueue();
  await pass(sent("merge_group.checks_requested").at(-1).merge_group.head_sha);
  expect((await app.pulls.get(pull.at)).data.merged).toBe(true);
  expect((await tip()).parents).toHaveLength(1);
});

describe("commitFiles", () => {
  test("makes a file executable", async () => {
    const { app, push } = await startRuled({});
    await push("main", { executable: ["main.txt"] });
    const { tree } = (await app.git.getTree({ ...at, tree_sha: "main" })).data;
    expect(tree.find(({ path }) => path === "main.txt")?.mode).toBe("100755");
  });

  test("merges, once every conflict is settled", async () => {
    const { app, pull, push, commit, state } = await startRuled({});
    const base = await commit("main", { "src/list.txt": "rewritten\n" });
    await expect(push("topic", { merge: "main" })).rejects.toThrow("Give the contents of src/list.txt.");
    const ref = await push("topic", { merge: "main", files: new Map([["src/list.txt", "both\n"]]) });
    expect((await app.repos.getCommit({ ...at, ref })).data.parents).toMatchObject([
      { sha: pull.head.sha },
      { sha: base },
    ]);
    expect(await state()).toBe("CLEAN null");
  });
});

test.for([
  ["shown", { requiresLinearHistory: true }],
  ["null", null],
  ["refused", "FORBIDDEN"],
] as const)("classic protection binds, is in no ruleset, and is %s to an App", async ([answer, seen]) => {
  const { app, openPull } = await startHub(
    { protection: { linearHistory: true, requiredChecks: [{ context: "ci" }] } },
    { answers: { classicProtection: answer } },
  );
  const pull = await openPull();
  expect(await refusal(app.pulls.merge(pull.at))).toMatch(/^405 Merge commits are not allowed/);
  expect(await refusal(app.pulls.merge({ ...pull.at, merge_method: "squash" }))).toMatch(
    /^405 Required status/,
  );
  expect((await app.repos.getBranchRules({ ...at, branch: "main" })).data).toEqual([]);
  const { protection } = (await app.repos.getBranch({ ...at, branch: "main" })).data;
  expect(protection.required_status_checks?.contexts).toEqual(["ci"]);
  const query = `{ repository(owner: "acme", name: "shop") { defaultBranchRef { refUpdateRule { requiresLinearHistory } } } }`;
  const rule = await app.graphql<any>(query).then(
    ({ repository }) => repository.defaultBranchRef.refUpdateRule,
    ({ errors }) => errors[0].type,
  );
  expect(rule).toEqual(seen);
});

test("a renamed branch keeps its pull requests and protection, and its old name redirects", async () => {
  const { app, maintainer, developer, openPull } = await startHub({ protection: { linearHistory: true } });
  const pull = await openPull();
  const rename = { ...at, branch: "main", new_name: "release/trunk" };
  expect(await refusal(developer.repos.renameBranch(rename))).toMatch(/^403/);
  await maintainer.repos.renameBranch(rename);
  expect((await app.repos.get(at)).data.default_branch).toBe("release/trunk");
  expect((await app.pulls.get(pull.at)).data).toMatchObject({
    state: "open",
    base: { ref: "release/trunk" },
  });
  expect((await app.repos.getBranch(rename)).data).toMatchObject({ name: "release/trunk", protected: true });
  expect(await refusal(app.git.getRef({ ...at, ref: "heads/main" }))).toMatch(/^404/);
});

const LENIENT = {
  staleBranchIsRefused: "never",
  workflowMergeIsRefused: false,
  workflowInTreeIsRefused: false,
} as const;

test.for([
  [{}, []],
  [{ staleBranchIsRefused: "unless-another-has-them" }, ["lone branch"]],
  [{ staleBranchIsRefused: "always" }, ["lone branch", "branch"]],
  [{ staleFastForwardIsRefused: true }, ["fast-forward"]],
  [{ workflowMergeIsRefused: true }, ["merge"]],
  [{ workflowInTreeIsRefused: true }, ["tree"]],
] as const)("after a workflow has changed, the answers %j refuse an App %j", async ([answers, expected]) => {
  const { app, developer, commit } = await startHub({}, { answers: { ...LENIENT, ...answers } });
  const path = ".github/workflows/work.yml";
  const [old, next] = [await commit("main", { a: "a" }), await commit("main", { b: "b" })];
  await commit("main", { [path]: "on: workflow_call\n" });
  const refused: string[] = [];
  const attempt = (what: string, request: Promise<unknown>) =>
    request.catch(({ status }) => refused.push(status === 403 ? what : `${status}`));
  const entry = { path, mode: "100644", type: "blob" } as const;

  await attempt("lone branch", app.git.createRef({ ...at, ref: "refs/heads/lone", sha: old }));
  await developer.git.createRef({ ...at, ref: "refs/heads/old", sha: old });
  await attempt("branch", app.git.createRef({ ...at, ref: "refs/heads/second", sha: old }));
  await attempt("fast-forward", app.git.updateRef({ ...at, ref: "heads/old", sha: next }));
  await attempt("merge", app.repos.merge({ ...at, base: "old", head: "main" }));
  await attempt("tree", app.git.createTree({ ...at, tree: [{ ...entry, content: "on: workflow_call\n" }] }));
  expect(refused).toEqual(expected);
  expect(await refusal(app.git.createTree({ ...at, tree: [{ ...entry, content: "new" }] }))).toMatch(/^403/);
});

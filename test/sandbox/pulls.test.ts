import { expect, test } from "vitest";
import { at, NUMBERED, refusal, startHub } from "./hub.ts";

test("a pull request shows its commits and files, and follows its branch", async () => {
  const { app, openPull, commit, sent } = await startHub();
  const pull = await openPull();
  const head = await commit("topic", {
    "README.md": null,
    "docs/read me.md": "# Shop\n",
    "logo.bin": "\0\u0001",
  });
  await app.issues.addLabels({ ...at, issue_number: pull.number, labels: ["a"] });
  await app.issues.createComment({ ...at, issue_number: pull.number, body: "Hello" });
  expect((await app.pulls.get(pull.at)).data).toMatchObject({
    head: { sha: head },
    commits: 2,
    additions: 1,
    mergeable: true,
  });
  expect(sent("pull_request.synchronize")).toMatchObject([{ before: pull.head.sha, after: head }]);
  expect(sent("issue_comment")[0].issue.pull_request).toBeDefined();
  expect((await app.pulls.listCommits(pull.at)).data.map(({ sha }) => sha)).toEqual([pull.head.sha, head]);
  const { data: files } = await app.pulls.listFiles(pull.at);
  expect(files.map((file) => [file.filename, file.status, file.patch?.split("\n").length])).toEqual([
    ["docs/read me.md", "renamed", undefined],
    ["logo.bin", "added", undefined],
    ["src/list.txt", "modified", 9],
  ]);
  expect((await app.pulls.list({ ...at, head: "acme:topic", base: "main" })).data).toHaveLength(1);
  expect((await app.pulls.list({ ...at, head: "acme:other" })).data).toHaveLength(0);
  expect(
    (await app.repos.listPullRequestsAssociatedWithCommit({ ...at, commit_sha: head })).data,
  ).toHaveLength(1);
  await app.issues.removeLabel({ ...at, issue_number: pull.number, name: "a" });
});

test("a pull request needs two branches with something between them, once", async () => {
  const { app, openPull } = await startHub();
  await openPull();
  const open = (head: string, base: string) =>
    refusal(app.pulls.create({ ...at, title: "Again", head, base }));
  expect(await open("topic", "main")).toMatch(/^422.*already exists/);
  expect(await open("main", "topic")).toMatch(/^422.*No commits/);
  expect(await open("missing", "main")).toMatch(/^422.*head/);
  expect(await open("topic", "missing")).toMatch(/^422.*base/);
});

test("merging needs the right head and the required check from the right App", async () => {
  const { app, bot, maintainer, visitor, openPull, openIssue, sent } = await startHub({
    requiredChecks: [{ context: "gate", appId: 424_242 }],
  });
  const issue = await openIssue();
  const pull = await openPull("topic", { a: "a" }, { body: `Fixes #${issue.number}` });
  const gate = { ...at, name: "gate", head_sha: pull.head.sha };
  await bot.checks.create({ ...gate, conclusion: "success" });
  expect(await refusal(maintainer.pulls.merge(pull.at))).toMatch(/^405.*"gate" is expected/s);
  await app.checks.create({ ...gate, conclusion: "failure" });
  expect(await refusal(app.pulls.merge(pull.at))).toMatch(/^405.*failing/s);
  expect((await app.pulls.get(pull.at)).data.mergeable_state).toBe("blocked");
  await app.checks.create({ ...gate, conclusion: "neutral" });
  expect(await refusal(app.pulls.merge({ ...pull.at, sha: pull.base.sha }))).toMatch(/^409/);
  expect(await refusal(app.pulls.merge({ ...pull.at, merge_method: "rebase" }))).toMatch(/^405/);
  expect(await refusal(visitor.pulls.merge(pull.at))).toMatch(/^403/);

  const { sha } = (await app.pulls.merge({ ...pull.at, sha: pull.head.sha, merge_method: "squash" })).data;
  expect((await app.repos.getBranch({ ...at, branch: "main" })).data.commit).toMatchObject({
    sha,
    parents: [{ sha: pull.base.sha }],
  });
  expect(sent("pull_request.closed")).toMatchObject([
    { pull_request: { merged: true, merge_commit_sha: sha } },
  ]);
  expect((await app.pulls.checkIfMerged(pull.at)).status).toBe(204);
  expect((await app.issues.get(issue.at)).data.state).toBe("closed");
  expect(await refusal(app.pulls.merge(pull.at))).toMatch(/^405/);
  expect(await refusal(app.pulls.update({ ...pull.at, state: "open" }))).toMatch(/^422/);
});

test("closing keywords act only on reaching the default branch", async () => {
  const { app, openPull, openIssue, commit } = await startHub();
  const issue = await openIssue();
  await commit("task", { t: "t" }, "Resolves acme/shop#1");
  const pull = await openPull("slice", { a: "a" }, { body: "Closes #1", base: "task" });
  await app.pulls.merge(pull.at);
  expect((await app.issues.get(issue.at)).data.state).toBe("open");
  expect((await app.repos.merge({ ...at, base: "main", head: "task" })).status).toBe(201);
  expect((await app.issues.get(issue.at)).data.state).toBe("closed");
  expect((await app.repos.merge({ ...at, base: "main", head: "task" })).status).toBe(204);
});

test("drafts and conflicts do not merge", async () => {
  const { app, openPull, commit } = await startHub();
  expect(await refusal(app.pulls.merge((await openPull("draft", { a: "a" }, { draft: true })).at))).toMatch(
    /^405.*draft/,
  );
  const pull = await openPull();
  await commit("main", { "src/list.txt": NUMBERED.replace("line 15", "XV") });
  expect((await app.pulls.get(pull.at)).data).toMatchObject({ mergeable: false, mergeable_state: "dirty" });
  expect(await refusal(app.pulls.merge(pull.at))).toMatch(/^405/);
  expect(await refusal(app.pulls.updateBranch(pull.at))).toMatch(/^422.*conflict/);
  expect(await refusal(app.repos.merge({ ...at, base: "topic", head: "main" }))).toMatch(/^409/);
});

test("a strict rule makes a branch catch up, which the App cannot do across a workflow change", async () => {
  const { app, developer, openPull, commit } = await startHub({
    requiredChecks: [{ context: "ci" }],
    strict: true,
  });
  const pull = await openPull();
  await developer.repos.createCommitStatus({ ...at, sha: pull.head.sha, context: "ci", state: "success" });
  await commit("main", { b: "b" });
  expect((await app.repos.getBranchRules({ ...at, branch: "main" })).data).toContainEqual(
    expect.objectContaining({
      parameters: {
        strict_required_status_checks_policy: true,
        do_not_enforce_on_create: true,
        required_status_checks: [{ context: "ci" }],
      },
    }),
  );
  expect(await refusal(app.pulls.merge(pull.at))).toMatch(/^405.*out of date/s);
  expect(await refusal(app.pulls.updateBranch({ ...pull.at, expected_head_sha: pull.base.sha }))).toMatch(
    /^422/,
  );
  expect((await app.pulls.updateBranch(pull.at)).status).toBe(202);
  expect((await app.pulls.get(pull.at)).data).toMatchObject({ mergeable_state: "blocked", changed_files: 1 });
  await commit("main", { ".github/workflows/ci.yml": "on: push\n" });
  expect(await refusal(app.pulls.updateBranch(pull.at))).toMatch(/^403.*`workflows` permission/);
  expect((await developer.pulls.updateBranch(pull.at)).status).toBe(202);
});

test("deleting a branch closes the pull requests on it, which then keep their base", async () => {
  const { app, openPull, commit, sent } = await startHub();
  await commit("task", { t: "t" });
  const [moved, left] = [
    await openPull("one", { a: "a" }, { base: "task" }),
    await openPull("two", { b: "b" }, { base: "task" }),
  ];
  await app.pulls.update({ ...moved.at, base: "main", title: "Moved" });
  expect(sent("pull_request.edited")[0].changes.base.ref.from).toBe("task");
  await app.git.deleteRef({ ...at, ref: "heads/task" });
  expect((await app.pulls.list({ ...at, state: "closed" })).data).toMatchObject([
    { number: left.number, merged_at: null },
  ]);
  expect(await refusal(app.pulls.update({ ...left.at, base: "main" }))).toMatch(/^422/);
  await app.pulls.update({ ...moved.at, state: "closed" });
  expect((await app.pulls.update({ ...moved.at, state: "open" })).data.state).toBe("open");
});

test("a fork's commits are readable in the base repository, and its checks name no pull request", async () => {
  const { app, visitor } = await startHub();
  await visitor.repos.createFork(at);
  const file = { owner: "visitor", repo: "shop", path: "new.txt", message: "Add", content: btoa("new") };
  expect(await refusal(app.repos.createOrUpdateFileContents(file))).toMatch(/^403/);
  await visitor.repos.createOrUpdateFileContents(file);
  const { data: pull } = await visitor.pulls.create({
    ...at,
    title: "From a fork",
    head: "visitor:main",
    base: "main",
  });
  expect(pull.head.repo.full_name).toBe("visitor/shop");
  expect((await app.git.getRef({ ...at, ref: "pull/1/head" })).data.object.sha).toBe(pull.head.sha);
  expect((await app.repos.getContent({ ...at, path: "new.txt", ref: pull.head.sha })).status).toBe(200);
  expect(
    (await app.checks.create({ ...at, name: "gate", head_sha: pull.head.sha })).data.pull_requests,
  ).toEqual([]);
});

test("a merge queue merges what passes on its group commit, and drops what fails", async () => {
  const { app, openPull, sent } = await startHub({ requiredChecks: [{ context: "gate" }], mergeQueue: true });
  const gate = (sha: string, conclusion: "success" | "failure") =>
    app.checks.create({ ...at, name: "gate", head_sha: sha, conclusion });
  const enqueue = (id: string) =>
    app.graphql(
      "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { mergeQueueEntry { position } } }",
      { id },
    );
  const groups = () => sent("merge_group.checks_requested").map((event) => event.merge_group.head_sha);
  const [first, second] = [await openPull("one", { a: "a" }), await openPull("two", { b: "b" })];
  expect(await refusal(enqueue(first.node_id))).toMatch(/^UNPROCESSABLE.*expected/);
  for (const pull of [first, second]) await gate(pull.head.sha, "success");
  expect(await refusal(app.pulls.merge(first.at))).toMatch(/^405.*merge queue/s);
  expect((await app.repos.getBranchRules({ ...at, branch: "main" })).data.map(({ type }) => type)).toContain(
    "merge_queue",
  );
  await enqueue(first.node_id);
  expect(await enqueue(second.node_id)).toEqual({ enqueuePullRequest: { mergeQueueEntry: { position: 2 } } });

  await gate(groups()[1], "success");
  await gate(groups()[0], "failure");
  expect((await app.pulls.list(at)).data).toHaveLength(2);
  await gate(groups()[2], "success");
  expect((await app.pulls.list({ ...at, state: "closed" })).data).toMatchObject([
    { number: 2, merge_commit_sha: groups()[2] },
  ]);
  expect(sent("merge_group.destroyed").map(({ reason }) => reason)).toEqual([
    "dequeued",
    "invalidated",
    "merged",
  ]);
});

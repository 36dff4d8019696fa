import { readFileSync } from "node:fs";
import { Octokit } from "@octokit/rest";
import { Probot } from "probot";
import { expect, onTestFinished, test } from "vitest";
import type { NonIdempotentWrite, Write } from "../../src/core/model/effects.ts";
import { SlicewiseOctokit } from "../../src/github/client/octokit.ts";
import { createGitHub } from "../../src/github/github.ts";
import type { RepositoryOptions } from "../../src/sandbox/operations/repositories.ts";
import { UNPACED_LIMITS } from "../../src/sandbox/meter.ts";
import { startStandIn } from "../../src/sandbox/stand-in.ts";
import { RESULT_ARTIFACT, RESULT_FILE } from "../../src/ticket/result.ts";
import { createContract } from "../support/openapi.ts";

const ALONE = { issues: [], pulls: [], branchPrefix: null };
const BRANCH = "slicewise/1/task";
const at = { owner: "owner", repo: "sample" };

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const file = (path: string, content: string | Buffer, mode = "100644") =>
  ({ action: "write", path, mode, base64: Buffer.from(content).toString("base64") }) as const;

/** A repository with a task open as issue 1, and the App's client for it. */
async function start(settings: Partial<RepositoryOptions> = {}) {
  const contract = createContract();
  const standIn = await startStandIn({
    limits: UNPACED_LIMITS,
    manifest: read("app.yml"),
    onExchange: contract.onExchange,
    async executeRun(run) {
      if (run.event) {
        const ci = run.startJob("test", {});
        ci.log("1 failing\nPost job cleanup.");
        return ci.finish(run.runAttempt === 1 ? "failure" : "success");
      }
      const job = run.startJob("verify", {});
      const result = { version: 1, ticket: run.inputs.id, kind: "verify", head: run.sha, commands: [] };
      await job.uploadArtifact(
        RESULT_ARTIFACT,
        new Map([[RESULT_FILE, Buffer.from(JSON.stringify(result))]]),
      );
      job.finish("success");
    },
  });
  onTestFinished(async () => {
    await standIn.close();
    expect(contract.violations).toEqual([]);
  });
  const maintainer = new Octokit({
    baseUrl: standIn.apiUrl,
    auth: standIn.createAccount("maintainer").token,
  });
  standIn.createAccount("visitor");
  await standIn.createRepository({
    owner: "owner",
    name: "sample",
    collaborators: { maintainer: "admin" },
    files: new Map([
      ["old.txt", "old\n"],
      [".github/slicewise.yml", "verify: [npm test]\n"],
      [".github/workflows/slicewise.yml", read("templates/slicewise.yml")],
    ]),
    ...settings,
  });
  await maintainer.issues.create({ ...at, title: "Task", labels: ["slicewise"] });

  const { id: appId, privateKey } = standIn.app;
  const probot = new Probot({ appId, privateKey, baseUrl: standIn.apiUrl, Octokit: SlicewiseOctokit });
  const github = createGitHub({ probot, writeGapMs: 0 });
  const [ref] = await github.repositories((error) => expect.unreachable(String(error)));
  const client = github.repository(ref!);
  const { repository, issues } = await client.snapshot(1, ALONE);

  let markers = 0;
  /** Sends a creation and loses its reply, so each one is also found again. */
  async function create(write: NonIdempotentWrite) {
    const marker = `m${++markers}`;
    expect(await client.find(write, marker, Date.now())).toBeNull();
    standIn.intercept(({ method, path }) =>
      method === "GET" || path.endsWith("/blobs") ? undefined : { when: "after", status: 502 },
    );
    await expect(client.send(write, marker)).rejects.toMatchObject({ name: "HttpError", status: 502 });
    standIn.intercept(undefined);
    return (await client.find(write, marker, Date.now()))!;
  }

  /** Sends a step twice, as a restart can. */
  async function step(write: Write) {
    await client.send(write, "");
    return client.send(write, "");
  }

  async function openPull(draft: boolean) {
    const changes = [
      file("run.sh", "echo é\n", "100755"),
      file("logo", Buffer.of(0, 255)),
      { action: "delete", path: "old.txt" } as const,
    ];
    const head = (
      await step({
        kind: "commit",
        parent: repository.defaultHead,
        message: "Change",
        signOff: false,
        changes,
      })
    ).sha!;
    await step({ kind: "branch", branch: BRANCH, sha: head, isNew: true });
    const write = { kind: "pull", title: "Slice", body: "Text", head: BRANCH, base: "main", draft } as const;
    const number = (await create(write)).number!;
    const pull = async () => (await client.snapshot(number, ALONE)).pulls[0]!;
    return { write, number, head, pull };
  }

  return { standIn, maintainer, client, repository, task: issues[0]!, create, step, openPull };
}

test("a task's issues, comments and labels read back as they were written", async () => {
  const { client, repository, task, create, step } = await start();
  expect(task.timeline).toMatchObject([
    { kind: "labeled", label: "slicewise", actor: { login: "maintainer" } },
  ]);
  expect(new TextDecoder().decode(await client.blob(repository.configFiles[0]!.blob))).toBe(
    "verify: [npm test]\n",
  );
  const writers = ["maintainer", "visitor", "nobody[bot]"].map((login) =>
    client.isWriter(login, { fresh: true }),
  );
  expect(await Promise.all(writers)).toEqual([true, false, false]);

  const first = await create({ kind: "issue", title: "One", body: "Text", parent: task.databaseId });
  const second = await create({ kind: "issue", title: "Two", body: "Text", parent: task.databaseId });
  await step({ kind: "blocked-by", issue: second.number!, blockerId: Number(first.id) });
  await step({ kind: "close-issue", issue: first.number!, reason: "completed" });
  const comment = await create({ kind: "comment", issue: 1, body: "Status" });
  await client.project({ kind: "edit-comment", commentId: comment.id!, body: "Edited" });
  await client.project({ kind: "labels", issue: 1, add: ["sw:phase/plan"], remove: ["sw:needs-you"] });
  await client.project({ kind: "labels", issue: 1, add: ["sw:phase/build"], remove: ["sw:phase/plan"] });

  const { issues } = await client.snapshot(1, {
    issues: [2, 3, 98],
    pulls: [99],
    branchPrefix: "slicewise/1/",
  });
  const app = { login: "slicewise[bot]", isBot: true };
  expect(issues).toMatchObject([
    {
      labels: ["slicewise", "sw:phase/build"],
      comments: [{ databaseId: comment.id, body: "Edited", author: app, edit: { by: app } }],
    },
    { number: 2, isOpen: false },
    { number: 3, isOpen: true },
  ]);
  await step({ kind: "react", commentId: issues[0]!.comments[0]!.id });
  expect((await client.updatedSince(null)).map(({ number }) => number).sort((a, b) => a - b)).toEqual([1, 3]);
  expect(await client.updatedSince(0)).toHaveLength(3);
});

test("a change is committed, reviewed, synced and merged", async () => {
  const { standIn, client, repository, create, step, openPull } = await start();
  const { write, number, head, pull } = await openPull(true);
  expect(await client.send(write, "again")).toMatchObject({ number });
  const diff = await client.diff(repository.defaultHead, head);
  expect(diff.files).toMatchObject([
    { path: "logo", patch: null },
    { path: "old.txt", after: null },
    { path: "run.sh", after: { mode: "100755" }, patch: expect.stringContaining("+echo é") },
  ]);
  expect(await client.blob(diff.files[0]!.after!.sha)).toEqual(Uint8Array.of(0, 255));

  const review = (line: number) =>
    ({
      kind: "review",
      pull: number,
      commit: head,
      body: "Short",
      bodyWithoutComments: "Long",
      comments: [{ path: "run.sh", line, body: "BLOCKER" }],
    }) as const;
  await create(review(1));
  await client.send(review(50), "off");
  const thread = (await pull()).threads[0]!;
  await create({ kind: "reply", pull: number, inReplyTo: thread.comments[0]!.databaseId, body: "Fixed" });
  await step({ kind: "resolve-thread", threadId: thread.id });
  await step({ kind: "ready-for-review", pullId: (await pull()).id });
  const view = { name: "slicewise / gate", title: "Title", summary: "Summary" };
  const check = { kind: "check", sha: head, detailsUrl: repository.url } as const;
  await client.project({ ...check, check: { ...view, state: "pending" }, pendingId: null });
  await client.project({
    ...check,
    check: { ...view, state: "success" },
    pendingId: (await pull()).checks[0]!.id,
  });
  expect(await pull()).toMatchObject({
    isDraft: false,
    reviews: [
      { body: expect.stringMatching(/^Short/), commit: head },
      { body: expect.stringMatching(/^Long/) },
      { body: "" },
    ],
    threads: [{ line: 1, isResolved: true, comments: [{ body: "BLOCKER", edit: null }, { kind: "inline" }] }],
    checks: [{ ...view, state: "success", isOwn: true }],
  });

  const files = new Map([["new.txt", "new\n"]]);
  const from = await standIn.commitFiles("owner/sample", {
    branch: "main",
    files,
    message: "Move on",
    by: "maintainer",
  });
  expect(await pull()).toMatchObject({ baseHead: from });
  expect(await step({ kind: "sync", branch: BRANCH, from, message: "Sync", signOff: false })).toEqual({});
  const merge = {
    kind: "merge",
    pull: number,
    method: "squash",
    title: "Slice",
    message: "Why",
    signOff: false,
  } as const;
  await expect(client.send({ ...merge, sha: head }, "")).rejects.toMatchObject({
    name: "Refusal",
    status: 409,
  });
  const branches = async () =>
    (await client.snapshot(1, { ...ALONE, branchPrefix: "slicewise/1/" })).branches;
  const merged = await create({ ...merge, sha: (await branches()).get(BRANCH)! });
  expect(await pull()).toMatchObject({ state: "merged", merge: { by: { isBot: true }, commit: merged.sha } });
  await step({ kind: "delete-branch", branch: BRANCH });
  expect((await branches()).size).toBe(0);
  expect(await pull()).toMatchObject({ state: "merged" });
});

test("a queued pull request shows its merge group", async () => {
  const { maintainer, client, repository, openPull } = await start({
    mergeQueue: true,
    requiredChecks: [{ context: "gate" }],
  });
  const { head, pull } = await openPull(false);
  const check = { name: "gate", state: "success", title: "Title", summary: "" } as const;
  await client.project({ kind: "check", sha: head, check, detailsUrl: repository.url, pendingId: null });
  const enqueue =
    "mutation ($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
  await maintainer.graphql(enqueue, { id: (await pull()).id });
  expect(await pull()).toMatchObject({
    checks: [{ isRequired: true }],
    queue: { head: expect.not.stringContaining(head), ahead: [], checks: [] },
  });
});

test("a ticket is dispatched, and its result comes back", async () => {
  const { standIn, client, repository, create, step } = await start();
  const work = {
    version: 1,
    kind: "verify",
    head: repository.defaultHead,
    timeoutMinutes: 5,
    proof: null,
  } as const;
  const dispatch = (id: string): NonIdempotentWrite => ({
    kind: "dispatch",
    ref: "main",
    ticket: { ...work, id, setup: [], env: [], commands: [] },
  });
  const lost = await create(dispatch("1-1-a"));
  const sent = await client.send(dispatch("1-2-a"), "");
  await standIn.idle();
  expect(await client.run("1-1-a", null)).toMatchObject({ id: Number(lost.id), result: { ticket: "1-1-a" } });
  expect(await client.run("1-2-a", Number(sent.id))).toMatchObject({
    conclusion: "success",
    jobs: [{ name: "verify", conclusion: "success" }],
    result: { kind: "verify" },
  });
  expect(await client.run("1-3-a", null)).toBeNull();
  expect(await step({ kind: "cancel-run", runId: Number(sent.id) })).toEqual({});
});

test("a failing job is read and rerun, and the pull request joins and leaves the queue", async () => {
  const { client, standIn } = await start({
    files: new Map([[".github/workflows/ci.yml", "on: pull_request"]]),
    rules: { requiredChecks: [{ context: "test" }], mergeQueue: true, mergeMethods: ["squash"] },
  });
  const step = async (write: Write) => {
    await client.send(write, "m");
    await standIn.idle();
    return (await client.snapshot(2, ALONE)).pulls[0]!;
  };
  expect(await client.rules("main")).toMatchObject({
    requiredChecks: ["test"],
    hasMergeQueue: true,
    mergeMethods: ["squash"],
  });
  const files = new Map([["a.txt", "a\nb\n"]]);
  const sha = await standIn.commitFiles("owner/sample", {
    branch: BRANCH,
    files,
    message: "Add",
    by: "maintainer",
  });
  const pull = await step({ kind: "pull", title: "Add", body: "", head: BRANCH, base: "main", draft: false });
  expect((await client.diff(pull.baseHead, sha)).files).toMatchObject([{ lines: 2 }]);

  const [check] = await client.checks(sha);
  expect(check).toMatchObject({ name: "test", state: "failure", isJob: true });
  expect(await client.log(check!.id!)).toBe("1 failing");
  expect((await step({ kind: "rerun-failed-jobs", runId: check!.run!.id })).checks).toMatchObject([
    { state: "success" },
  ]);

  const [enqueue, dequeue] = [
    { kind: "enqueue", pullId: pull.id, sha },
    { kind: "dequeue", pullId: pull.id },
  ] as const;
  await expect(step({ ...enqueue, sha: pull.baseHead })).rejects.toMatchObject({ name: "Refusal" });
  const queued = [];
  for (const write of [enqueue, enqueue, dequeue, dequeue]) queued.push((await step(write)).isQueued);
  expect(queued).toEqual([true, true, false, false]);
  expect((await step({ kind: "close-pull", pull: 2 })).state).toBe("closed");

  await client.send(
    {
      kind: "issue",
      title: "Slice",
      body: "",
      parent: (await client.snapshot(1, ALONE)).issues[0]!.databaseId,
    },
    "m",
  );
  expect(await client.subIssues(1)).toMatchObject([{ number: 3, author: { isBot: true }, labels: [] }]);
});

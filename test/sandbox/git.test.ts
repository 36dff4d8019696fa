import { randomBytes } from "node:crypto";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { gitEnvironment } from "../../src/sandbox/git/run.ts";
import { at, NUMBERED, refusal, startHub } from "./hub.ts";

async function clone(gitUrl: string, ...options: string[]) {
  const cwd = await mkdtemp(join(tmpdir(), "stand-in-clone-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  const run = execa({
    cwd,
    env: { ...gitEnvironment(), GIT_TERMINAL_PROMPT: "0" },
    extendEnv: false,
    reject: false,
    all: true,
  });
  const git = (...args: string[]) =>
    run("git", ["-c", "user.name=developer", "-c", "user.email=developer@example.com", ...args]);
  expect((await git("clone", "-q", ...options, gitUrl, ".")).all).toBe("");
  return {
    git,
    read: (path: string) => readFile(join(cwd, path), "utf8"),
    async commit(path: string, content: string | Buffer) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), content);
      await git("add", ".");
      await git("commit", "-m", `Write ${path}`);
      return (await git("rev-parse", "HEAD")).stdout;
    },
    push: async ({ token }: { token: string | undefined }, ...refs: string[]) =>
      (await git("push", "-q", gitUrl.replace("//", `//anyone:${token}@`), ...refs)).all,
  };
}

test("what the API writes is a sound repository to git", async () => {
  const { app, gitUrl } = await startHub();
  const parent = (await app.git.getRef({ ...at, ref: "heads/main" })).data.object.sha;
  const blob = (await app.git.createBlob({ ...at, content: btoa("#!/bin/sh\n"), encoding: "base64" })).data
    .sha;
  const { data: tree } = await app.git.createTree({
    ...at,
    base_tree: (await app.git.getCommit({ ...at, commit_sha: parent })).data.tree.sha,
    tree: [
      { path: "bin/run", mode: "100755", type: "blob", sha: blob },
      { path: "bin.txt", mode: "100644", type: "blob", content: "é" },
      { path: "src/list.txt", mode: "100644", type: "blob", sha: null },
    ],
  });
  const draft = { ...at, message: "Add a script", tree: tree.sha, parents: [parent] };
  const { data: commit } = await app.git.createCommit(draft);
  expect(commit.verification.verified).toBe(true);
  expect((await app.git.createCommit(draft)).data.sha).not.toBe(commit.sha);
  const author = { name: "developer", email: "developer@example.com" };
  expect((await app.git.createCommit({ ...draft, author })).data.verification.verified).toBe(false);
  await app.git.updateRef({ ...at, ref: "heads/main", sha: commit.sha });

  const work = await clone(gitUrl);
  expect((await work.git("fsck", "--strict")).all).toBe("");
  expect((await work.git("ls-files", "--stage", "bin", "src")).stdout).toBe(`100755 ${blob} 0\tbin/run`);
  expect(await work.read("bin.txt")).toBe("é");
  expect(atob((await app.git.getBlob({ ...at, file_sha: blob })).data.content)).toBe("#!/bin/sh\n");
  const { data: listing } = await app.git.getTree({ ...at, tree_sha: commit.sha, recursive: "1" });
  expect(listing.tree).toContainEqual(expect.objectContaining({ path: "bin/run", mode: "100755", size: 10 }));
});

test("bad trees and refs are refused", async () => {
  const { app, commit } = await startHub();
  const [sha, other] = [await commit("a/b", { a: "a" }), await commit("c", { c: "c" })];
  for (const entry of [
    { path: "missing", sha: null },
    { path: "../up", content: "" },
    { path: ".git/config", content: "" },
    { path: "x", sha },
    { path: "x" },
  ]) {
    expect(
      await refusal(app.git.createTree({ ...at, base_tree: sha, tree: [{ mode: "100644", ...entry }] })),
    ).toMatch(/^422/);
  }
  for (const ref of [
    "refs/heads/a",
    "refs/heads/a/b",
    "refs/heads/a/b/c",
    "heads/d",
    "refs/heads/d..e",
    "refs/pull/1/head",
  ]) {
    expect(await refusal(app.git.createRef({ ...at, ref, sha }))).toMatch(/^422/);
  }
  expect(await refusal(app.git.updateRef({ ...at, ref: "heads/a/b", sha: other }))).toMatch(
    /^422.*fast forward/,
  );
  expect(await refusal(app.git.deleteRef({ ...at, ref: "heads/main" }))).toMatch(/^422/);
  await app.git.updateRef({ ...at, ref: "heads/a/b", sha: other, force: true });
  await app.git.createRef({ ...at, ref: "refs/heads/a/d", sha });
  expect(
    (await app.git.listMatchingRefs({ ...at, ref: "heads/a/" })).data.map(({ object }) => object.sha),
  ).toEqual([other, sha]);
  expect((await app.repos.listBranches(at)).data.map(({ name }) => name)).toEqual([
    "a/b",
    "a/d",
    "c",
    "main",
  ]);
});

test("files are read and written one at a time", async () => {
  const { app, developer } = await startHub();
  const file = { ...at, path: "src/list.txt" };
  const raw = await app.repos.getContent({ ...file, mediaType: { format: "raw" } });
  expect(Buffer.from(raw.data as any).toString()).toBe(NUMBERED);
  expect((await app.repos.getContent({ ...at, path: "src" })).data).toMatchObject([{ path: "src/list.txt" }]);
  const { sha } = (await app.repos.getContent(file)).data as { sha: string };
  const change = { ...file, message: "Shorten", content: btoa("short") };
  expect(await refusal(app.repos.createOrUpdateFileContents(change))).toMatch(/^422/);
  const { data } = await app.repos.createOrUpdateFileContents({ ...change, sha });
  expect(await refusal(app.repos.createOrUpdateFileContents({ ...change, sha }))).toMatch(/^409/);
  await app.repos.deleteFile({ ...file, message: "Remove", sha: data.content?.sha ?? "" });
  expect(await refusal(app.repos.getContent(file))).toMatch(/^404/);

  const workflow = { ...change, path: ".github/workflows/new.yml" };
  expect(await refusal(app.repos.createOrUpdateFileContents(workflow))).toMatch(
    /^403.*`workflows` permission/,
  );
  expect((await developer.repos.createOrUpdateFileContents(workflow)).status).toBe(201);
  expect((await app.repos.listCommits(file)).data.map(({ commit }) => commit.message)).toEqual([
    "Remove",
    "Shorten",
    "Initial commit",
  ]);
});

test("a comparison starts at the merge base and stops at 300 files", async () => {
  const { app, commit } = await startHub();
  const ancestor = await commit("main", { base: "base" });
  const head = await commit(
    "a/b",
    Object.fromEntries(Array.from({ length: 301 }, (_, index) => [`many/${index}`, `${index}`])),
  );
  await commit("main", { later: "later" });
  const { data } = await app.repos.compareCommitsWithBasehead({ ...at, basehead: "main...a/b" });
  expect(data).toMatchObject({
    status: "diverged",
    ahead_by: 1,
    behind_by: 1,
    merge_base_commit: { sha: ancestor },
    commits: [{ sha: head }],
  });
  expect(data.files).toHaveLength(300);
  expect((await app.repos.getCommit({ ...at, ref: "a/b" })).data.stats?.additions).toBe(301);
});

test("a push moves pull requests, and only writers can push", async () => {
  const { app, developer, visitor, gitUrl, openPull, sent } = await startHub();
  const pull = await openPull();
  const work = await clone(gitUrl, "--depth=1", "--branch=topic");
  const sha = await work.commit("large.bin", randomBytes(1_500_000));
  expect(await work.push(visitor, "topic")).toContain("403");
  expect(await work.push({ token: "wrong" }, "topic")).toContain("Authentication failed");
  expect(await work.push(developer, "topic")).toBe("");
  expect(sent("push").at(-1)).toMatchObject({
    after: sha,
    sender: { login: "developer" },
    commits: [{ message: "Write large.bin" }],
  });
  expect((await app.pulls.get(pull.at)).data).toMatchObject({ head: { sha }, changed_files: 2 });

  const other = await clone(gitUrl);
  expect((await other.git("fetch", "-q", "origin", pull.head.sha, "refs/pull/1/head")).all).toBe("");
  expect(await work.push(developer, ":topic")).toBe("");
  expect((await app.pulls.get(pull.at)).data.state).toBe("closed");
});

test("the default branch takes a commit only once its required checks pass", async () => {
  const { app, maintainer, gitUrl } = await startHub({ requiredChecks: [{ context: "gate" }] });
  const work = await clone(gitUrl);
  const sha = await work.commit("a", "a");
  expect(await work.push(maintainer, "--atomic", "main", "main:copy")).toContain('"gate" is expected');
  expect(await refusal(app.repos.getBranch({ ...at, branch: "copy" }))).toMatch(/^404/);
  expect(await refusal(maintainer.git.updateRef({ ...at, ref: "heads/main", sha }))).toMatch(
    /^422.*rule violations/,
  );
  await app.checks.create({ ...at, name: "gate", head_sha: sha, conclusion: "success" });
  expect(await work.push(maintainer, "main")).toBe("");
  await work.commit(".github/workflows/new.yml", "on: push\n");
  expect(await work.push(app, "main:copy")).toContain("`workflows` permission");
});

test("an annotated tag can be pushed, and stands for its commit", async () => {
  const { developer, gitUrl, sent } = await startHub();
  const work = await clone(gitUrl);
  const commit = await work.commit("a.txt", "a");
  await work.git("tag", "--annotate", "--message=One", "v1");
  expect(await work.push(developer, "main", "v1")).toBe("");

  const { object } = (await developer.git.getRef({ ...at, ref: "tags/v1" })).data;
  expect(object).toMatchObject({ type: "tag", sha: (await work.git("rev-parse", "v1")).stdout });
  expect((await developer.repos.getCommit({ ...at, ref: "v1" })).data.sha).toBe(commit);
  expect(sent("push").at(-1)).toMatchObject({ after: object.sha, head_commit: { id: commit } });
  expect((await (await clone(gitUrl, "--depth=1")).git("describe")).stdout).toBe("v1");
});

test("a private repository does not exist for a stranger, in the API, git or Git LFS", async () => {
  const { app, client, developer, triager, visitor, gitUrl } = await startHub({ private: true });
  const statuses = async ({ token }: { token: string | undefined }) => {
    const headers = token ? { authorization: `Basic ${btoa(`anyone:${token}`)}` } : undefined;
    const batch = (operation: string) =>
      fetch(`${gitUrl}/info/lfs/objects/batch`, {
        method: "POST",
        headers,
        body: JSON.stringify({ operation, objects: [] }),
      });
    const refs = fetch(`${gitUrl}/info/refs?service=git-upload-pack`, { headers });
    return (await Promise.all([refs, batch("download"), batch("upload")])).map(({ status }) => status);
  };

  expect(await statuses(client())).toEqual([401, 401, 401]);
  expect(await statuses(visitor)).toEqual([404, 404, 404]);
  expect(await statuses(triager)).toEqual([200, 200, 403]);
  expect(await statuses(developer)).toEqual([200, 200, 200]);
  expect((await app.repos.get(at)).data).toMatchObject({ private: true, visibility: "private" });
  expect(await refusal(visitor.repos.get(at))).toMatch(/^404/);
  const query = '{ repository(owner: "acme", name: "shop") { isPrivate } }';
  expect(await refusal(visitor.graphql(query))).toMatch(/^NOT_FOUND/);
});

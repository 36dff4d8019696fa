import { expect, test } from "vitest";
import type { Ruleset } from "../../../src/sandbox/state/model.ts";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { finding, planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, acceptLater, LIGHT, saying, startTask } from "./acts.ts";

const TWO = planOf("apple", "pear");

async function history(story: Story) {
  const { data } = await story.maintainer.api.repos.listCommits({ ...REPO, sha: story.defaultBranch });
  return data.slice(0, -1);
}

/** No webhook tells of this, so it is for a sweep to find. */
async function changeRules(story: Story, rules: Ruleset) {
  story.github.setRules(FULL_NAME, rules);
  await story.wait({ minutes: 10 });
  await story.sweep();
}

function mergeMethods(story: Story): unknown[] {
  return story.exchanges
    .filter(({ route }) => route?.endsWith("/merge"))
    .map(({ requestBody }) => (requestBody as { merge_method: string }).merge_method);
}

function ci(story: Story, head_sha: string, conclusion?: "success" | "failure") {
  const run = {
    ...REPO,
    name: "ci",
    head_sha,
    ...(conclusion ? { conclusion } : { status: "in_progress" as const }),
  };
  return story.as("ci[bot]").does((api) => api.checks.create(run));
}

test("required approvals and thread resolution are waited for, each by name, and never tried against", async () => {
  await using story = await startTask(LIGHT, {
    repository: { rules: { approvals: 2, resolveThreads: true } },
  });
  const { maintainer, developer, visitor } = story;
  const pull = await story.pullOf("task");
  await visitor.commentsOnLine(pull, { path: "src/apple.txt", line: 1, body: "Why apples?" });
  expect(await story.lastSaid(pull)).toContain("A branch rule also requires approval");
  await maintainer.reviews(pull, "APPROVE", "/uat accept");
  expect(await story.lastSaid(1)).toContain("A branch rule requires 2 approving reviews");
  expect(await story.status()).toContain(`#${pull} needs approval on GitHub`);
  await developer.reviews(pull, "APPROVE");
  expect(await story.lastSaid(1)).toMatch(/1 unresolved thread[^]*\[`src\/apple.txt`\]\(http/);
  expect(mergeMethods(story)).toEqual([]);

  await maintainer.resolves(pull, "Why apples?");
  expect((await story.pull(pull)).merged).toBe(true);
});

test("a task lands on a default branch that is not main, with signatures, squashing only and deleted branches", async () => {
  const reviewer: Script["reviewer"] = ({ context, usual }) =>
    context.slice?.id === "s1" && context.round === 1
      ? { ...usual(), findings: [finding("MINOR", "Dull word", { path: "src/apple.txt", line: 1 })] }
      : usual();
  await using story = await startTask(AFK, {
    plan: TWO,
    script: { reviewer },
    repository: {
      defaultBranch: "release/next",
      mergeMethods: ["squash"],
      deleteBranchOnMerge: true,
      rules: { branches: "all", signatures: true },
    },
  });
  await story.maintainer.comments(1, "/uat accept");
  expect(mergeMethods(story)).toEqual(["squash", "squash", "squash"]);
  expect((await history(story)).map(({ commit }) => commit.verification?.verified)).toEqual([true]);
  expect(await story.file("src/apple.txt")).toBe("apple\nmended\n");
  expect(await story.lastSaid(1)).toContain("## Landed on `release/next`");
  expect(await story.lastSaid(1)).not.toContain("Loose ends");
  expect(await story.branches()).toEqual(["release/next"]);
});

test("linear history gets no merge commit, and rules that leave no way to merge are named", async () => {
  await using story = await startTask(AFK, {
    plan: TWO,
    repository: { rules: { branches: "all", linearHistory: true } },
  });
  await story.maintainer.pushes("main", { "README.md": "# Fruit\n" });
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.lastSaid(1)).toMatch(/must be rebased[^]*forbids merge commits on `slicewise\/1\/task`/);

  await changeRules(story, { linearHistory: true, mergeMethods: ["merge"] });
  expect(await story.lastSaid(1)).toContain("No merge method is allowed");

  await changeRules(story, { linearHistory: true });
  expect((await story.issue(1)).state).toBe("closed");
  expect((await history(story)).map(({ parents }) => parents.length)).toEqual([1, 1]);
});

test("where only rebasing is allowed, slices still count as reviewed, a person's commit does not, and a conflict is theirs", async () => {
  const reviewer: Script["reviewer"] = ({ count, usual }) => ({
    ...usual(),
    findings: count === 1 ? [finding("MINOR", "Dull word")] : [],
  });
  await using story = await startTask(AFK, {
    plan: TWO,
    script: { reviewer },
    repository: { mergeMethods: ["rebase"] },
    // The fix below is larger than this, so it becomes a slice.
    config: { limits: { sliceLines: 2 } },
  });
  const { maintainer, developer, jobs } = story;
  const landing = await story.pullOf("task");
  expect((await story.pull(landing)).commits).toBe(3);
  expect(await story.reviews(landing)).toEqual([saying("## Audit")]);

  jobs.hold(({ role }) => role === "reviewer");
  await maintainer.comments(landing, "/uat fix Apples must be ripe.");
  await developer.pushes("slicewise/1/task", { "NOTES.md": "Unread\n" });
  await story.release();
  expect((await story.reviews(landing)).slice(1)).toEqual([saying("## Review"), saying("## Audit")]);

  const fixers = jobs.count("fixer");
  await developer.pushes("main", { "src/pear.txt": "nashi\n" });
  await story.sweep();
  expect(await story.lastSaid(1)).toMatch(/must be rebased[^]*Rebase `slicewise\/1\/task` onto `main`/);
  expect(jobs.count("fixer"), "a merge commit could not land").toBe(fixers);

  await developer.pushes("main", { "src/pear.txt": null });
  await story.sweep();
  await acceptLater(story, landing);
  expect(new Set(mergeMethods(story))).toEqual(new Set(["rebase"]));
  expect(await story.file("NOTES.md")).toBe("Unread\n");
  expect((await history(story)).filter(({ parents }) => parents.length > 1)).toEqual([]);
});

test("a strict branch is chased for as long as it moves, and required or started checks are waited for", async () => {
  await using story = await startTask(LIGHT, {
    repository: { strict: true, rules: { requiredChecks: [{ context: "ci" }] } },
  });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  const head = async () => (await story.pull(pull)).head.sha;
  expect(await story.status()).toMatch(/Waiting for .*ci/);
  await ci(story, await head());
  expect(await story.said(pull)).toEqual([]);
  await ci(story, await head(), "success");

  await maintainer.pushes("main", { "README.md": "# Fruit\n" });
  await maintainer.comments(pull, "/uat accept");
  await maintainer.pushes("main", { "README.md": "# Fresh fruit\n" });
  await ci(story, await head(), "success");
  expect(await story.file("README.md", "slicewise/1/task")).toBe("# Fresh fruit\n");
  expect((await story.pull(pull)).merged).toBe(false);

  await ci(story, await head(), "success");
  expect((await story.pull(pull)).merged).toBe(true);
  expect(jobs.count("reviewer"), "syncs need no review, and keep the acceptance").toBe(1);
});

test("a merge queue is joined after acceptance, left on a stop, joined after a failure only when a writer says so, and asked about if it stands still", async () => {
  await using story = await startTask(LIGHT, {
    repository: { mergeQueue: true, rules: { requiredChecks: [{ context: "ci" }] } },
  });
  const { maintainer } = story;
  const pull = await story.pullOf("task");
  const group = async () => (await story.branches()).find((name) => name.startsWith("gh-readonly-queue/"));
  const groupHead = async () =>
    (await maintainer.api.git.getRef({ ...REPO, ref: `heads/${await group()}` })).data.object.sha;
  await ci(story, (await story.pull(pull)).head.sha, "success");
  expect(await group()).toBeUndefined();
  await maintainer.comments(pull, "/uat accept");
  expect(await story.status()).toContain(`#${pull} is in the merge queue`);

  await maintainer.comments(1, "/sw retry");
  await maintainer.unlabels(1, LIGHT);
  expect(await group(), "a retry in between does not make it stay").toBeUndefined();
  await maintainer.labels(1, LIGHT);
  await ci(story, await groupHead(), "failure");
  await story.wait({ minutes: 2 });
  expect(await story.lastSaid(1)).toMatch(/left the merge queue without merging[^]*\/sw retry/);
  expect(await group()).toBeUndefined();

  await maintainer.comments(1, "/sw retry");
  await story.wait({ minutes: 8 * 60 });
  expect(await story.lastSaid(1)).toMatch(/Stalled: .*in the merge queue[^]*\/sw retry/);
  await ci(story, await groupHead(), "success");
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect((await story.issue(1)).state).toBe("closed");
  expect(mergeMethods(story)).toEqual([]);
});

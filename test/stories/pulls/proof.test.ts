import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile, startAcceptedTask, startStory } from "../../support/story/story.ts";
import { opensPullFromFork, retargets } from "../gates/acts.ts";
import { APPLE, forcesFork, PROOF, pushesToFork, states } from "./acts.ts";

const BRANCH = "developer-work";
const OTHERS = { config: { proof: { ...PROOF, others: true } } };

test("/sw proof holds the gate until the changed tests fail on the base and pass on the head, at every push", async () => {
  await using story = await startStory({ config: { proof: PROOF } });
  const { developer, colleague, jobs } = story;
  const pull = await developer.opensPull({ files: APPLE });
  expect(await states(story, pull, "proof"), "nobody has asked").toEqual(["success", "absent"]);

  jobs.hold(() => true);
  await colleague.comments(pull, "/sw proof");
  await developer.comments(pull, "/sw proof");
  expect(await states(story, pull, "proof")).toEqual(["pending", "pending"]);
  expect(await story.said(pull)).toEqual([
    expect.stringContaining("each push is proven in turn"),
    expect.stringContaining("already being proven"),
  ]);
  await story.release();
  expect(await states(story, pull, "proof")).toEqual(["success", "success"]);
  expect(jobs.runs.map(({ ticket }) => ticket)).toMatchObject([
    { version: 1, commands: [], proof: { testFiles: ["test/apple.sh"], command: "sh test/apple.sh" } },
  ]);

  await colleague.pushes("main", { "src/other.txt": "other\n" });
  await story.sweep();
  expect([await story.gate(pull), jobs.runs.length], "the base has only moved on").toEqual(["success", 1]);

  await developer.pushes(BRANCH, { "test/apple.sh": "true\n" });
  expect(await story.check(pull, "proof")).toMatchObject({
    state: "failure",
    title: "The changed tests pass without the change",
    summary: expect.stringContaining("/sw waive B1 REASON"),
  });
  await developer.pushes(BRANCH, { "test/apple.sh": "grep -x pear src/apple.txt\n" });
  expect((await story.check(pull, "proof")).title).toBe("The changed tests do not pass with the change");
  expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B2)");
  await developer.pushes(BRANCH, { "src/apple.txt": "pear\n" });
  expect(await states(story, pull, "proof")).toEqual(["success", "success"]);
  expect(jobs.calls, "no model takes part").toEqual([]);
  expect((await story.pull(pull)).merged).toBe(false);
});

test("proof.others exempts docs and tests, lists weakened tests, waits for a draft, and lets another writer waive a refactoring", async () => {
  await using story = await startStory({ config: { ...OTHERS.config, gate: { secondPerson: true } } });
  const { developer, colleague, jobs } = story;
  const docs = await developer.opensPull({
    branch: "docs",
    files: { "README.md": "# All\n", "test/first.sh": null },
  });
  expect(await story.check(docs, "proof")).toMatchObject({
    state: "success",
    title: "Exempt: only docs or tests have changed · 1 test file may be weaker",
    summary: expect.stringContaining("`test/first.sh`: deleted"),
  });
  const draft = await developer.opensPull({ branch: "draft", files: APPLE, draft: true });
  expect(await states(story, draft, "proof")).toEqual(["pending", "pending"]);

  const pull = await developer.opensPull();
  expect((await story.check(pull, "proof")).title).toBe("No test comes with this change");
  await developer.comments(pull, "/sw waive B1 It only moves code.");
  expect(await states(story, pull, "proof"), "their own work").toEqual(["failure", "failure"]);
  await colleague.comments(pull, "/sw waive B1 It only moves code.");
  expect(await states(story, pull, "proof")).toEqual(["success", "neutral"]);
  expect((await story.check(pull, "proof")).summary).toContain(
    "**Waived** by colleague: It only moves code.",
  );
  await developer.pushes(BRANCH, { "src/mine.txt": "more\n" });
  expect(await states(story, pull, "proof"), "the waiver was for other content").toEqual([
    "failure",
    "failure",
  ]);
  expect(jobs.runs).toEqual([]);

  const id = (await story.pull(draft)).node_id;
  const ready =
    "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";
  await developer.does((api) => api.graphql(ready, { id }));
  expect(await states(story, draft, "proof")).toEqual(["success", "success"]);
});

test("a whole suite proves nothing on a base that already fails, and another base is proven afresh", async () => {
  await using story = await startStory();
  const { developer, colleague, jobs } = story;
  await colleague.pushes("broken", { "src/first.txt": "wrong\n" });
  const { sha } = (await colleague.api.git.getRef({ ...REPO, ref: "heads/broken" })).data.object;
  await developer.does((api) => api.git.createRef({ ...REPO, ref: `refs/heads/${BRANCH}`, sha }));
  const files = { "src/first.txt": "first\n", "src/apple.txt": "apple\n", "test/apple.sh": "true\n" };
  const pull = await developer.opensPull({ base: "broken", files });
  await colleague.comments(pull, "/sw proof");
  expect(await story.check(pull, "proof")).toMatchObject({
    state: "failure",
    title: "The base fails without the changed tests too",
  });
  expect(jobs.runs.at(-1)?.ticket).toMatchObject({ head: sha, proof: null });

  await retargets(developer, pull, "main");
  expect((await story.check(pull, "proof")).title).toBe("The changed tests pass without the change");
  await developer.pushes(BRANCH, APPLE);
  expect(await states(story, pull, "proof")).toEqual(["success", "success"]);
});

test("a test's name stays text in the command", async () => {
  await using story = await startStory(OTHERS);
  const name = "test/a'; exit 0; '$(exit 0)_test.sh";
  const pull = await story.developer.opensPull({
    files: { "src/apple.txt": "apple\n", [name]: APPLE["test/apple.sh"] },
  });
  expect((await story.check(pull, "proof")).title).toBe("Proven");
});

test("a stranger starts no run: not by a command, a push, or putting a head back", async () => {
  await using story = await startStory(OTHERS);
  const { visitor, triager, maintainer, jobs } = story;
  const pull = await opensPullFromFork(story, visitor, APPLE);
  const first = (await story.pull(pull)).head.sha;
  for (const command of [
    "/sw proof",
    "/uat",
    "/uat accept",
    "/uat fix More",
    "/uat defer Less",
    "/sw retry",
  ]) {
    await visitor.comments(pull, command);
    await triager.comments(pull, command);
  }
  expect(await states(story, pull, "proof")).toEqual(["action_required", "action_required"]);
  expect([(await story.check(pull, "UAT")).state, jobs.runs]).toEqual(["absent", []]);

  jobs.hold(() => true);
  await maintainer.comments(pull, "/sw proof");
  expect(await story.lastSaid(pull)).toMatch(/each push needs a new `\/sw proof`[^]*runs isolated/);
  await pushesToFork(story, visitor, { "src/late.txt": "late\n" });
  await forcesFork(visitor, first);
  await story.release();
  expect(await states(story, pull, "proof")).toEqual(["action_required", "action_required"]);
  expect(jobs.runs.map(({ ticket }) => ticket.head)).toEqual([first]);

  await maintainer.comments(pull, "/sw proof");
  expect(await states(story, pull, "proof")).toEqual(["success", "success"]);
  await pushesToFork(story, visitor, { "src/later.txt": "later\n" });
  expect([await story.gate(pull), jobs.runs.length]).toEqual(["action_required", 2]);
});

test("nor does a stranger start runs again by closing and reopening", async () => {
  await using story = await startStory({ config: { proof: PROOF } });
  const { visitor, maintainer, jobs } = story;
  const pull = await opensPullFromFork(story, visitor, APPLE);
  jobs.hold(() => true);
  await maintainer.comments(pull, "/sw proof\n/uat");
  await visitor.setsState(pull, "closed");
  await story.release();
  await visitor.setsState(pull, "open");
  expect([jobs.runs.length, ...(await states(story, pull, "UAT"))]).toEqual([
    2,
    "failure",
    "action_required",
  ]);
});

test("proof.others runs neither a writer's fork nor a non-writer's pull request unasked", async () => {
  await using story = await startStory(OTHERS);
  const fork = await opensPullFromFork(story, story.developer, APPLE);
  await story.developer.pushes("bump", { ...APPLE, "src/bump.txt": "1\n" });
  const others = await story.visitor.opensPull({ branch: "bump", files: {} });
  expect([await story.gate(fork), await story.gate(others), story.jobs.runs]).toEqual([
    "action_required",
    "action_required",
    [],
  ]);
  await story.developer.comments(others, "/sw proof");
  expect(await story.gate(others)).toBe("success");
});

test.each(["/sw proof", "/uat", "/uat accept"])(
  "%s never reaches a fork's head that came after it, even one that Slicewise has seen before",
  async (command) => {
    await using story = await startStory({ config: { proof: PROOF } });
    const { visitor, maintainer, jobs } = story;
    const pull = await opensPullFromFork(story, visitor, APPLE);
    const harmless = (await story.pull(pull)).head.sha;
    await pushesToFork(story, visitor, { "src/trap.txt": "trap\n" });
    const trap = (await story.pull(pull)).head.sha;
    await story.wait({ minutes: 5 });

    await story.stopApp();
    await forcesFork(visitor, harmless);
    await maintainer.comments(pull, command);
    await forcesFork(visitor, trap);
    await story.startApp();

    expect(await story.lastSaid(pull)).toContain(
      `first saw this pull request at ${trap.slice(0, 7)} after your comment`,
    );
    expect([jobs.runs, (await story.check(pull, "UAT")).state]).toEqual([[], "absent"]);
  },
);

test("a stop or a cap never opens the gate, and /sw retry runs the proof rather than a review", async () => {
  await using story = await startStory({ config: { proof: PROOF, limits: { taskRuns: 1 } } });
  const { developer, maintainer, jobs } = story;
  const pull = await developer.opensPull({ files: APPLE });
  jobs.hold(() => true);
  await developer.comments(pull, "/sw proof");
  await maintainer.comments(pull, "/sw stop");
  expect(jobs.held.size, "the run is cancelled").toBe(0);
  expect(await story.check(pull, "proof")).toMatchObject({
    state: "failure",
    summary: expect.stringContaining("maintainer commented `/sw stop`"),
  });
  await story.release();

  await developer.comments(pull, "/sw proof");
  expect((await story.check(pull, "proof")).summary).toContain("The limit of 1 run is reached");
  expect(await story.gate(pull)).toBe("failure");
  await maintainer.pushes("main", { ".github/slicewise.yml": configFile({ proof: PROOF }) });
  await developer.comments(pull, "/sw retry");
  expect(await states(story, pull, "proof")).toEqual(["success", "success"]);
  expect(jobs.runs.map(({ role }) => role)).toEqual(["verify", "verify"]);
});

test("with nothing to run the tests, /sw proof says what is missing and leaves the gate alone", async () => {
  await using story = await startStory({ config: null, hasWorkflow: false });
  const pull = await story.developer.opensPull({ files: APPLE });
  await story.developer.comments(pull, "/sw proof");
  expect(await story.lastSaid(pull)).toContain("no `proof.test`");
  await story.developer.comments(pull, "/uat");
  expect(await story.lastSaid(pull)).toContain("`slicewise init`");
  expect(await states(story, pull, "proof")).toEqual(["success", "absent"]);
});

test("a lost store does not open a gate that waited for a proof and an acceptance", async () => {
  await using story = await startStory({ config: { proof: PROOF } });
  const { visitor, maintainer } = story;
  const pull = await opensPullFromFork(story, visitor, APPLE);
  await maintainer.comments(pull, "/sw proof\n/uat");
  await story.stopApp();
  await pushesToFork(story, visitor, { "src/late.txt": "late\n" });
  await rm(story.dataFile);
  const runs = story.jobs.runs.length;
  await story.startApp();

  expect(await states(story, pull, "proof")).toEqual(["action_required", "action_required"]);
  expect([(await story.check(pull, "UAT")).state, story.jobs.runs.length]).toEqual(["action_required", runs]);
});

test("a task's own pull request gets no second proof, and once it is stopped a writer can still open its gate", async () => {
  await using story = await startAcceptedTask({ config: { ...OTHERS.config, gate: { uat: true } } });
  const { maintainer } = story;
  const pull = await story.pullOf("task");
  await maintainer.comments(pull, "/sw proof");
  expect(await story.lastSaid(pull)).toContain("`slicewise / verify` has the proof");
  await maintainer.comments(1, "/sw stop");
  expect(await states(story, pull, "proof")).toEqual(["action_required", "absent"]);
  await maintainer.comments(pull, "/uat accept");
  expect([await story.gate(pull), (await story.pull(pull)).merged]).toEqual(["success", false]);
});

test("Re-run repeats a failed proof on a writer's branch, and the merge queue gets the proof of what it holds", async () => {
  await using story = await startStory({ ...OTHERS, repository: { mergeQueue: true } });
  const { developer, maintainer, jobs } = story;
  jobs.tamper = ({ result }) => ({
    passed: false,
    result: JSON.stringify(result).replaceAll('"exitCode":0', '"exitCode":1'),
  });
  const pull = await developer.opensPull({ files: APPLE });
  const failed = await story.check(pull, "proof");
  expect(failed.state).toBe("failure");
  jobs.tamper = (upload) => upload;
  await maintainer.does((api) => api.checks.rerequestRun({ ...REPO, check_run_id: failed.id }));
  expect(await states(story, pull, "proof")).toEqual(["success", "success"]);

  const enqueue =
    "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
  const id = (await story.pull(pull)).node_id;
  await maintainer.does((api) => api.graphql(enqueue, { id }));
  const { merged, merge_commit_sha: group } = await story.pull(pull);
  expect([merged, (await story.check(group ?? "", "proof")).state, jobs.runs.length]).toEqual([
    true,
    "success",
    2,
  ]);
});

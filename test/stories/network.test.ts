/** A restricted network, as the server asks for it and tells of it. The runner's own tests show that it holds. */

import { expect, test } from "vitest";
import type { StoryRun } from "../support/story/jobs.ts";
import { configFile, type Story, startStory } from "../support/story/story.ts";
import { BRANCH, MINE, PULL, startPull } from "./fix/acts.ts";
import { opensPullFromFork } from "./gates/acts.ts";
import { APPLE, PROOF } from "./pulls/acts.ts";
import { backUp } from "./recovery/acts.ts";

const REGISTRY = "registry.test";
const CONFIG = ".github/slicewise.yml";
const network = { mode: "restricted" };
const LINES = "```yaml\nnetwork:\n  mode: restricted\n  allow:\n    - cdn.test\n```";

const isLearning = ({ ticket }: StoryRun) => ticket.network?.mode === "learning";

/** Each run's role, and what it may reach. */
function terms({ jobs }: Story, from = 0): string[] {
  return jobs.runs.slice(from).map(({ role, ticket }) => {
    const reach = ticket.network?.mode === "restricted" ? ticket.network.hosts.join() : ticket.network?.mode;
    return `${role}: ${reach}`;
  });
}

test("a task learns the hosts beside its first run, later work reuses them, and a harmless refusal is one line", async () => {
  await using story = await startStory({ config: { network, proof: PROOF } });
  const { maintainer, developer, jobs } = story;
  jobs.traffic = (run) => ({
    asksFor: isLearning(run) ? [REGISTRY] : run.role === "verify" ? ["cdn.test"] : [],
  });
  const restore = await backUp(story);
  jobs.hold(() => true);
  await maintainer.labels(await maintainer.opensIssue());
  expect(terms(story).sort()).toEqual(["scout: ", "verify: learning"]);
  await story.release();
  expect(await story.status()).toMatch(/restricted to 1 host<.*on `main` at \w+: `registry\.test`/s);

  await maintainer.comments(1, "/uat accept");
  expect(terms(story, 2)).toEqual([
    "planner: ",
    "plan-reviewer: ",
    `builder: ${REGISTRY}`,
    `verify: ${REGISTRY}`,
    "reviewer: ",
  ]);
  const sheet = await story.lastSaid(await story.pullOf("task"));
  expect(sheet).toContain(LINES);
  expect(sheet.replace(/<\/summary>.*?<\/details>/gs, "").match(/.*(network|cdn\.test).*/g)).toEqual([
    "<details><summary>The network refused 1 host",
  ]);

  const before = jobs.runs.length;
  await maintainer.comments(await developer.opensPull({ files: APPLE }), "/sw proof");
  expect(terms(story, before)).toEqual([`verify: ${REGISTRY}`]);

  await restore();
  await maintainer.comments(await developer.opensPull({ branch: "later", files: APPLE }), "/sw proof");
  expect(terms(story, before + 1)[0], "the backup has no hosts").toBe("verify: learning");
  expect(terms(story).at(-1)).toBe(`verify: ${REGISTRY}`);
});

test("a fork's proof waits for the default branch's hosts, and its check has the lines that allow another", async () => {
  await using story = await startStory({ config: { network, proof: PROOF } });
  const { maintainer, jobs } = story;
  jobs.traffic = (run) => ({
    asksFor: isLearning(run) ? [REGISTRY] : [REGISTRY, "cdn.test"],
    isNeeded: true,
  });
  const pull = await opensPullFromFork(story, story.visitor, APPLE);
  await maintainer.comments(pull, "/sw proof");

  const { base, head } = await story.pull(pull);
  expect(jobs.runs.map(({ ticket }) => ticket)).toMatchObject([
    { head: base.sha, network: { mode: "learning" } },
    { head: head.sha, isFork: true, version: 4, network: { mode: "restricted", hosts: [REGISTRY] } },
  ]);
  expect(await story.check(pull, "proof")).toMatchObject({
    state: "failure",
    summary: expect.stringContaining(LINES),
  });
  await maintainer.comments(pull, "/uat");
  expect(await story.lastSaid(pull)).toMatch(/^## Acceptance sheet.*- cdn\.test\n/s);
});

test("/sw fix gives up at the second failure for want of a host, and goes on once it is allowed", async () => {
  await using story = await startPull({ config: { network } });
  const { maintainer, jobs } = story;
  jobs.traffic = (run) => ({ asksFor: isLearning(run) ? [] : ["cdn.test"], isNeeded: true });
  await maintainer.comments(PULL, "/sw fix Add a line.");
  expect(terms(story)).toEqual(["verify: learning", "fixer: ", "verify: ", "fixer: ", "verify: "]);
  expect(await story.lastSaid(PULL)).toContain(LINES);

  await maintainer.pushes("main", { [CONFIG]: configFile({ network: { ...network, allow: ["cdn.test"] } }) });
  await maintainer.comments(PULL, "/sw retry");
  expect(terms(story, 5)).toEqual(["verify: cdn.test", "reviewer: "]);
  expect(await story.file(MINE, BRANCH)).toContain("mended");
});

test("a learning run that fails adds to the known hosts for its own task, and teaches no other", async () => {
  await using story = await startStory({ config: { network, proof: PROOF } });
  const { maintainer, developer, jobs } = story;
  jobs.traffic = () => ({ asksFor: [REGISTRY] });
  const pull = await developer.opensPull({ files: APPLE });
  await maintainer.comments(pull, "/sw proof");

  await maintainer.pushes("main", { "package.json": "{}", "test/red.sh": "false\n" });
  jobs.traffic = (run) => ({ asksFor: isLearning(run) ? ["mirror.test"] : [] });
  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.comments(2, "/uat accept");
  expect(await story.status(2)).toMatch(
    /already fails verification.*That run failed, so it may have missed/s,
  );
  jobs.hold(({ role }) => role === "builder");
  await maintainer.comments(2, "/sw retry");
  expect(terms(story).at(-1)).toBe(`builder: mirror.test,${REGISTRY}`);

  const before = jobs.runs.length;
  await developer.pushes(BRANCH, { "src/more.txt": "more\n" });
  expect(terms(story, before)).toEqual(["verify: learning", `verify: mirror.test,${REGISTRY}`]);
  await story.release();
});

test("an Action that refuses such tickets is told of once, and each later request tries afresh", async () => {
  await using story = await startStory({ config: { network, proof: PROOF } });
  const { maintainer, developer, jobs } = story;
  jobs.traffic = () => ({ asksFor: [] });
  const reason = "The installed Action is too old for the server. Run `slicewise init` in this repository.";
  jobs.tamper = (_, { ticket }) => ({
    result: { version: 1, ticket: ticket.id, kind: "error", reason, needsPerson: true },
    passed: false,
  });
  await maintainer.labels(await maintainer.opensIssue());
  await story.wait({ minutes: 60 });
  expect(await story.said(1)).toEqual([expect.stringContaining("slicewise init")]);
  expect(jobs.runs.map(({ ticket }) => ticket.version)).toEqual([4, 4]);

  const pull = await developer.opensPull({ files: APPLE });
  await maintainer.comments(pull, "/sw proof");
  expect((await story.check(pull, "proof")).summary).toContain("slicewise init");
  jobs.tamper = (upload) => upload;
  await maintainer.comments(pull, "/sw proof");
  expect((await story.check(pull, "proof")).state).toBe("success");
});

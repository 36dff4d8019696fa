import { expect, test } from "vitest";
import { GITHUB_LIMITS, UNPACED_LIMITS } from "../../../src/sandbox/meter.ts";
import { REPO } from "../../support/story/person.ts";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { finding, planOf } from "../../support/story/toy-agent.ts";
import { GATES_ONLY, onLine } from "../gates/acts.ts";
import { LIGHT, startTask } from "../protocol/acts.ts";
import { requestsDuring, sweepLater } from "./acts.ts";

const BLOCKER = "**BLOCKER:** This loses data.";

test("no event, sweep or restart gets past a rate limit, and what happened meanwhile is not lost", async () => {
  await using story = await startStory();
  const pull = await story.developer.opensPull();
  const limit = { when: "before", status: 429, headers: { "retry-after": "600" } } as const;
  story.github.intercept(({ who }) => (who === SELF ? limit : undefined));
  await story.maintainer.comments(pull, BLOCKER);
  story.github.intercept(undefined);

  let other = 0;
  const requests = await requestsDuring(story, async () => {
    other = await story.colleague.opensPull({ files: { "src/other.txt": "other\n" } });
    await story.sweep();
    await story.stopApp();
    await story.startApp();
  });
  expect(requests.filter((request) => !request.startsWith("GET /app"))).toEqual([]);

  await story.wait({ minutes: 10 });
  expect([await story.gate(pull), await story.gate(other)]).toEqual(["failure", "success"]);
  expect(story.errors.splice(0).filter((error) => !error.includes("rate limit"))).toEqual([]);
});

test("a failed read is never taken for a pull request without findings", async () => {
  await using story = await startStory();
  const pull = await story.developer.opensPull();
  await story.maintainer.comments(pull, BLOCKER);
  story.github.intercept(({ who, method, route }) =>
    who === SELF && (method === "GET" || route === "/graphql") ? { when: "before", status: 502 } : undefined,
  );
  await story.developer.comments(pull, "Is it ready?");
  await story.sweep();
  expect(await story.gate(pull)).toBe("failure");
  expect(story.errors.splice(0)).not.toEqual([]);
});

/** Lets the clock run on by itself whenever the App waits for no more than its write gap. */
function skipPauses({ clock }: Story): void {
  const at = clock.at.bind(clock);
  clock.at = (time, callback) => {
    if (time <= clock.now() + 1000) setImmediate(() => clock.advance(Math.max(time - clock.now(), 0)));
    return at(time, callback);
  };
}

test("paced tasks and pull requests take turns, and get to their end within all of GitHub's limits", async () => {
  await using story = await startStory({
    writeGapMs: 1000,
    limits: GITHUB_LIMITS,
    plan: planOf("apple", "pear"),
  });
  const { maintainer } = story;
  await maintainer.opensIssue();
  await story.stopApp();
  await maintainer.labels(1);
  const pulls = [];
  for (const branch of ["one", "two", "three"])
    pulls.push(await story.developer.opensPull({ branch, files: { "src/mine.txt": `${branch}\n` } }));

  skipPauses(story);
  const start = story.clock.now();
  await story.startApp();
  for (const pull of pulls) expect(await story.gate(pull)).toBe("success");
  expect(story.clock.now() - start).toBeGreaterThanOrEqual((story.writes.length - 1) * 1000);

  // The clock moves only while the App waits for it, so unpaced writes would all fall in one minute.
  async function waitUntil(isDone: () => Promise<boolean>) {
    for (let turns = 0; turns < 10 && !(await isDone()); turns++) await story.wait({ seconds: 30 });
  }
  for (const phase of ["plan", "uat"]) {
    await waitUntil(async () => (await story.labels(1)).join() === `sw:needs-you,sw:phase/${phase}`);
    await maintainer.comments(1, "/uat accept");
  }
  await waitUntil(async () => (await story.issue(1)).state === "closed");
  expect((await story.issue(1)).state).toBe("closed");
  expect(story.exchanges.filter(({ status }) => [403, 422, 429].includes(status))).toEqual([]);
});

test("once GitHub has refused a check run as content, they are counted, and every one is still sent", async () => {
  await using story = await startStory({ writeGapMs: 1, limits: GITHUB_LIMITS });
  await story.stopApp();
  let last = 0;
  // Each pull request gets four checks.
  for (let count = 0; count * 4 <= 2 * GITHUB_LIMITS.contentAMinute; count++)
    last = await story.developer.opensPull({ branch: `idea-${count}`, files: { idea: `${count}` } });

  skipPauses(story);
  await story.startApp();
  for (let minutes = 0; minutes < 3; minutes++) await story.wait({ minutes: 1 });
  expect(story.exchanges.filter(({ status }) => [403, 422, 429].includes(status))).toHaveLength(1);
  expect(story.writes).toHaveLength(last * 4 + 1);
  expect(story.errors.splice(0).filter((error) => !error.includes("rate limit"))).toEqual([]);
});

test("a review that is throttled with 422 waits, and keeps its inline comments", async () => {
  const limits = { ...UNPACED_LIMITS, contentAMinute: 12 };
  await using story = await startStory({ limits, answers: { checkRunsAreContent: false } });
  const findings = [finding("BLOCKER", "The list is unsorted", { path: "src/mine.txt", line: 1 })];
  story.jobs.script = { reviewer: ({ usual }) => ({ ...usual(), findings }) };
  const pull = await story.developer.opensPull();
  story.jobs.hold(() => true);
  await story.developer.comments(pull, "/review");
  const { issues } = story.as(SELF).api;
  const spend = (name: string) => issues.createLabel({ ...REPO, name }).catch(() => null);
  for (let count = 0; count < limits.contentAMinute; count++) await spend(`label ${count}`);

  await story.release();
  const sent = story.exchanges.filter(
    ({ method, route }) => method === "POST" && route?.endsWith("/reviews"),
  );
  expect(sent.map(({ status }) => status)).toEqual([422]);
  await story.wait({ minutes: 1 });
  await story.wait({ seconds: 10 });
  expect(await story.threads(pull)).toMatchObject([{ path: "src/mine.txt", line: 1 }]);
  expect(story.errors.splice(0)).toEqual([expect.stringContaining("rate limit")]);
});

test("a fixer's reply that is throttled with 422 and the code `abuse` waits, and is not dropped", async () => {
  await using story = await startTask(LIGHT);
  const pull = await story.pullOf("task");
  const errors = [{ resource: "PullRequestReview", code: "abuse", field: "base" }];
  const throttled = { when: "before", status: 422, body: { message: "Validation Failed", errors } } as const;
  story.github.intercept(({ route }) => (route?.endsWith("/replies") ? throttled : undefined));
  await story.colleague.commentsOnLine(pull, onLine(1, BLOCKER, "src/apple.txt"));
  expect((await story.threads(pull))[0]?.comments).toHaveLength(1);

  story.github.intercept(undefined);
  await story.wait({ minutes: 1 });
  await story.wait({ seconds: 10 });
  expect((await story.threads(pull))[0]?.comments[1]?.body).toContain("B1: changed in");
  expect(story.errors.splice(0)).toEqual([expect.stringContaining("rate limit")]);
});

test("queries that are too heavy for GitHub are made smaller, and stay so until the task has merged", async () => {
  await using story = await startStory();
  story.github.setHeavyQueries({ maxNodes: 1500, answer: "partial" });
  await story.maintainer.labels(await story.maintainer.opensIssue(), "slicewise:light");
  await story.maintainer.comments(1, "/uat accept");
  expect((await story.issue(1)).state).toBe("closed");
  const givenUp = story.exchanges.filter(({ responseBody }) =>
    JSON.stringify(responseBody ?? "").includes("RESOURCE_LIMITS_EXCEEDED"),
  );
  expect(givenUp.length).toBeLessThanOrEqual(3);
});

test("a sweep whose query times out asks about fewer pull requests at once", async () => {
  await using story = await startStory({ ...GATES_ONLY, polls: true });
  const { maintainer, developer } = story;
  let pull = 0;
  for (const branch of ["one", "two", "three", "four"]) {
    pull = await developer.opensPull({ branch, files: { "src/mine.txt": `${branch}\n` } });
    await maintainer.commentsOnLine(pull, onLine(1, BLOCKER));
  }
  await sweepLater(story);
  expect(await story.gate(pull)).toBe("failure");

  await maintainer.resolves(pull, BLOCKER);
  story.github.setHeavyQueries({ maxNodes: 1500, answer: 502 });
  await sweepLater(story);
  expect(await story.gate(pull)).toBe("success");
});

import { expect, test } from "vitest";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { requestsDuring } from "./acts.ts";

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

test("with writes paced, tasks and pull requests take turns, and all get to their end", async () => {
  await using story = await startStory({ writeGapMs: 1000 });
  const { maintainer } = story;
  await maintainer.opensIssue();
  await story.stopApp();
  await maintainer.labels(1, "slicewise:light");
  const pulls = [];
  for (const branch of ["one", "two", "three"])
    pulls.push(await story.developer.opensPull({ branch, files: { "src/mine.txt": `${branch}\n` } }));

  skipPauses(story);
  const start = story.clock.now();
  await story.startApp();
  for (const pull of pulls) expect(await story.gate(pull)).toBe("success");
  expect(story.clock.now() - start).toBeGreaterThanOrEqual((story.writes.length - 1) * 1000);

  for (let turns = 0; turns < 10; turns++) await story.wait({ seconds: 30 });
  await maintainer.comments(1, "/uat accept");
  for (let turns = 0; turns < 10; turns++) await story.wait({ seconds: 30 });
  expect((await story.issue(1)).state).toBe("closed");
});

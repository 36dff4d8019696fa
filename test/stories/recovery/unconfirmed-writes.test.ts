import { expect, test } from "vitest";
import { SELF, startStory, type Story } from "../../support/story/story.ts";

/** The App's next write that matches takes effect, and is answered so that the App rests for a minute. */
function loseReply({ github }: Story, route: RegExp, words = ""): void {
  github.intercept((request) => {
    const isWrite = request.who === SELF && request.method === "POST" && route.test(request.route ?? "");
    if (!isWrite || !JSON.stringify(request.requestBody).includes(words)) return undefined;
    github.intercept(undefined);
    return { when: "after", status: 429, headers: { "retry-after": "60" } };
  });
}

test("what was made without a reply still counts when a person acts before Slicewise has looked for it", async () => {
  await using story = await startStory();
  const { maintainer } = story;

  loseReply(story, /comments$/, "this plan needs your decision");
  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.comments(1, "/uat accept");
  loseReply(story, /pulls$/);
  await story.wait({ minutes: 1 });
  expect(await story.said(1), "the plan, and no word that it was accepted too early").toHaveLength(1);

  const pull = await story.pullOf("task");
  await maintainer.comments(1, "/sw stop");
  await story.wait({ minutes: 1 });
  expect(await story.status()).toContain("Stopped");
  expect(await story.gate(pull), "it is an ordinary pull request, which people can take over").toBe(
    "success",
  );
  expect(await story.pulls()).toHaveLength(1);
  expect(story.errors.splice(0).filter((error) => !error.includes("rate limit"))).toEqual([]);
});

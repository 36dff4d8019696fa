import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { acceptLater, AFK, slicesOf, startTask } from "./acts.ts";

test("a slice that a force-push takes off the task's branch has not landed, and the task, the sheet and the report say so", async () => {
  await using story = await startTask(AFK, { plan: planOf("apple", "pear after s1") });
  const { maintainer, developer } = story;
  const landing = await story.pullOf("task");
  const sha = (await story.pull(await story.pullOf("s1"))).merge_commit_sha!;
  await developer.does((api) =>
    api.git.updateRef({ ...REPO, ref: "heads/slicewise/1/task", sha, force: true }),
  );
  await acceptLater(story, landing);
  expect((await story.said(1)).join()).toMatch(/s2 is gone from the task's branch[^]*\/sw replan/);
  expect(await story.status()).not.toMatch(/Add pear.*Merged/);
  expect(await story.pull(landing)).toMatchObject({ merged: false });

  const [, pear] = await story.subIssues(1);
  await maintainer.does((api) =>
    api.issues.update({ ...REPO, issue_number: pear!.number, state: "closed", state_reason: "not_planned" }),
  );
  await story.wait({ minutes: 1 });
  const gone = /Merged, but then taken off the task's branch: s2: Add pear/;
  expect(await story.lastSaid(landing)).toMatch(gone);
  expect(story.jobs.callsOf("scribe").at(-1)?.context.built).toMatchObject([{ slice: "s1" }]);

  await acceptLater(story, landing);
  expect(await slicesOf(story)).toEqual(["Add apple: completed", "Add pear: not_planned"]);
  expect(await story.lastSaid(1)).toMatch(gone);
  expect(await story.lastSaid(1)).not.toContain("| Add pear |");
});

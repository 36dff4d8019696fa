import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile, startAcceptedTask, startStory } from "../../support/story/story.ts";
import { deletes, dismisses, edits, onLine, openIds } from "./acts.ts";

const gate = { secondPerson: true };

test("whoever opened a pull request or pushed to it clears nothing there but their own remarks", async () => {
  await using story = await startStory({ config: { gate }, hasWorkflow: false });
  const { maintainer, developer, colleague } = story;
  const pull = await developer.opensPull();
  await colleague.pushes("developer-work", { "src/more.txt": "more\n" });
  // The author takes the commit over, so that only GitHub's record of pushes names the colleague.
  await developer.does(async (api) => {
    const { data } = await api.git.getCommit({ ...REPO, commit_sha: (await story.pull(pull)).head.sha });
    const parents = data.parents.map(({ sha }) => sha);
    const copy = await api.git.createCommit({ ...REPO, tree: data.tree.sha, parents, message: "Mine" });
    await api.git.updateRef({ ...REPO, ref: "heads/developer-work", sha: copy.data.sha, force: true });
  });
  await maintainer.pushes("main", { "src/other.txt": "other\n" });
  await maintainer.does((api) => api.pulls.updateBranch({ ...REPO, pull_number: pull }));

  const bot = story.as("claude[bot]");
  const request = await maintainer.reviews(pull, "REQUEST_CHANGES");
  await bot.commentsOnLine(pull, onLine(1, "IMPORTANT: One is wrong"));
  const remark = await maintainer.comments(pull, "IMPORTANT: There is no test");
  await developer.comments(pull, "IMPORTANT: Wait for the migration");
  expect(await openIds(story, pull)).toEqual(["B1", "I1", "I2", "I3"]);

  await dismisses(developer, pull, request);
  await colleague.resolves(pull, "One is wrong");
  await edits(developer, remark, "Fine by me");
  await deletes(developer, remark);
  await developer.comments(pull, "/sw waive all It is urgent");
  await colleague.comments(pull, "/sw waive I1 It is urgent");
  expect(await story.lastSaid(pull)).toContain("@colleague Nothing was done. This is your own work");
  await developer.comments(pull, "/sw waive I3 It has run");
  expect(await openIds(story, pull)).toEqual(["B1", "I1", "I2"]);
  expect((await story.check(pull)).summary).toContain("a second person reopens its thread");

  await maintainer.resolves(pull, "One is wrong", false);
  await maintainer.resolves(pull, "One is wrong");
  await dismisses(maintainer, pull, await bot.reviews(pull, "REQUEST_CHANGES", "IMPORTANT: Two is wrong"));
  expect(await openIds(story, pull), "updating the branch is no work on it").toEqual(["B1", "I2"]);
  await maintainer.comments(pull, "/sw waive all Agreed");
  expect(await story.lastSaid(pull)).toContain("Waived B1 and I2.");
  expect(await story.gate(pull)).toBe("success");
});

test("a task's labeller accepts its plan, and someone else its result", async () => {
  await using story = await startAcceptedTask({ config: { merge: "manual" } });
  const { maintainer, colleague } = story;
  const pull = await story.pullOf("task");
  await maintainer.comments(pull, "/uat accept");
  expect(await story.gate(pull)).toBe("success");

  await colleague.pushes("main", { ".github/slicewise.yml": configFile({ gate }) });
  expect(await story.lastSaid(pull), "the earlier acceptance is void").toContain("neither labelled the task");
  await story.wait({ minutes: 5 });
  await maintainer.comments(pull, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("another person with write access must accept it");
  expect((await story.pull(pull)).merged).toBe(false);
  await colleague.comments(pull, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
});

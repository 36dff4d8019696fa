import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { deletes, edits } from "../gates/acts.ts";
import { acceptLater, holdWorkOn, LIGHT, slicesOf, startTask } from "./acts.ts";

async function newest({ maintainer }: Story, issue_number: number, heading: string) {
  const { data } = await maintainer.api.issues.listComments({ ...REPO, issue_number });
  const comment = data.findLast(({ body }) => body?.includes(heading))!;
  return { ...comment, body: comment.body! };
}

const newestPlan = (story: Story) => newest(story, 1, "## Plan");

test("a plan that is edited, hidden or deleted is offered again, and only an acceptance from before an edit counts", async () => {
  await using story = await startTask("slicewise", { plan: planOf("apple", "pear") });
  const { maintainer, developer } = story;
  holdWorkOn(story, "s1", "s2");

  const first = await newestPlan(story);
  await story.stopApp();
  await edits(developer, first.id, first.body.replace(/^.*Add pear.*\n/gm, ""));
  await maintainer.comments(1, "/uat accept");
  await edits(developer, first.id, first.body);
  await story.startApp();
  expect(await slicesOf(story), "undoing the edit does not make the acceptance count").toEqual([]);
  expect((await story.said(1)).join()).toContain("The plan was edited by developer, so your comment did not");
  const second = await newestPlan(story);
  expect(second.body).toMatch(/edited by developer[^]*## Plan: 2 slices[^]*Add pear/);

  await developer.does((api) =>
    api.graphql(
      `mutation($id: ID!) { minimizeComment(input: { subjectId: $id, classifier: OUTDATED }) { clientMutationId } }`,
      { id: second.node_id },
    ),
  );
  await maintainer.comments(1, "/uat accept");
  expect((await story.said(1)).join()).toContain("The plan was hidden, so your comment did not");

  await story.wait({ minutes: 1 });
  await deletes(developer, (await newestPlan(story)).id);
  expect(await story.lastSaid(1)).toMatch(/Something keeps changing the plan[^]*\/sw retry/);
  await maintainer.comments(1, "/sw retry");

  await story.wait({ minutes: 1 });
  await story.stopApp();
  await maintainer.comments(1, "/uat accept");
  await edits(developer, (await newestPlan(story)).id, "Nothing is planned.");
  await story.startApp();
  expect(await slicesOf(story)).toEqual(["Add apple: open", "Add pear: open"]);
});

test("a sheet that is edited or deleted is offered again, and only a whole copy can be accepted", async () => {
  await using story = await startTask(LIGHT);
  const { maintainer, developer } = story;
  const pull = await story.pullOf("task");
  const newestSheet = () => newest(story, pull, "Ready for acceptance");

  await edits(developer, (await newestSheet()).id, "Ready for acceptance: it only mends a typo.");
  await maintainer.comments(pull, "/uat accept");
  expect(await story.pull(pull)).toMatchObject({ merged: false });
  expect((await newestSheet()).body).toMatch(/edited by developer[^]*Adds the word apple/);

  await story.wait({ minutes: 1 });
  await deletes(developer, (await newestSheet()).id);
  await maintainer.comments(pull, "/uat accept");
  expect(await story.pull(pull)).toMatchObject({ merged: false });
  expect((await newestSheet()).body).toMatch(/was deleted[^]*Adds the word apple/);

  await acceptLater(story, pull);
  expect(await story.pull(pull)).toMatchObject({ merged: true });
});

test.each([
  ["newest", false],
  ["oldest", true],
] as const)(
  "an acceptance counts only before the first edit, where the history starts with the %s (original listed: %s)",
  async (editHistoryStarts, editHistoryHasOriginal) => {
    const answers = { editHistoryStarts, editHistoryHasOriginal };
    await using story = await startTask("slicewise", { answers });
    const { maintainer, developer } = story;
    holdWorkOn(story, "s1");
    const acceptAmidEdits = async (before: string[], after: string[]) => {
      const { id } = await newestPlan(story);
      await story.wait({ minutes: 1 });
      await story.stopApp();
      for (const body of before) await edits(developer, id, body);
      await maintainer.comments(1, "/uat accept");
      await story.wait({ seconds: 5 });
      for (const body of after) await edits(developer, id, body);
      await story.startApp();
      return story.jobs.count("builder");
    };
    expect(await acceptAmidEdits(["Nothing is planned."], ["Little is planned."])).toBe(0);
    expect(await acceptAmidEdits([], ["Nothing is planned.", "Little is planned."])).toBe(1);
  },
);

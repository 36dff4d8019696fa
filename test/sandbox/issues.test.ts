import { expect, test } from "vitest";
import { at, refusal, startHub } from "./hub.ts";

test("labels follow the caller's role", async () => {
  const { visitor, triager, sent } = await startHub();
  const { data } = await visitor.issues.create({ ...at, title: "Mine", labels: ["slicewise"] });
  const issue = { ...at, issue_number: data.number };
  expect(data.labels).toEqual([]);
  expect((await visitor.issues.update({ ...issue, labels: ["slicewise"] })).data.labels).toEqual([]);
  expect(await refusal(visitor.issues.addLabels({ ...issue, labels: ["slicewise"] }))).toMatch(/^403/);
  await triager.issues.addLabels({ ...issue, labels: ["slicewise"] });
  expect(sent("issues.labeled")).toMatchObject([
    { sender: { login: "triager" }, label: { name: "slicewise" } },
  ]);
});

test("labels are created, matched without case, and removed", async () => {
  const { app, openIssue } = await startHub();
  const issue = (await openIssue()).at;
  const name = "sw:phase/plan";
  await app.issues.createLabel({ ...at, name, color: "00ff00" });
  for (const wrong of [
    { name: name.toUpperCase() },
    { name: "x".repeat(51) },
    { name: "a", color: "#00ff00" },
    { name: "a", description: "x".repeat(101) },
  ]) {
    expect(await refusal(app.issues.createLabel({ ...at, ...wrong }))).toMatch(/^422/);
  }
  await app.issues.setLabels({ ...issue, labels: [name.toUpperCase(), "new"] });
  expect((await app.issues.listLabelsForRepo(at)).data).toMatchObject([{ name }, { name: "new" }]);
  expect((await app.issues.getLabel({ ...at, name })).data.color).toBe("00ff00");
  await app.issues.removeLabel({ ...issue, name });
  expect((await app.issues.listLabelsOnIssue(issue)).data).toMatchObject([{ name: "new" }]);
  expect(await refusal(app.issues.removeLabel({ ...issue, name }))).toMatch(/^404/);
});

test("the timeline records who did what", async () => {
  const { app, maintainer, visitor, openIssue, clock } = await startHub();
  const issue = (await openIssue()).at;
  await maintainer.issues.update({ ...issue, title: "Renamed", body: "Text", labels: ["a"] });
  await maintainer.issues.update({ ...issue, labels: [], state: "closed", state_reason: "not_planned" });
  expect((await app.issues.get(issue)).data).toMatchObject({
    state_reason: "not_planned",
    closed_at: "2030-01-01T00:00:00Z",
  });
  expect(await refusal(visitor.issues.update({ ...issue, state: "open" }))).toMatch(/^403/);
  await app.issues.createComment({ ...issue, body: "Hello" });
  clock.ms += 1000;
  await app.issues.update({ ...issue, state: "open" });
  const names = (items: { event?: string }[]) => items.map(({ event }) => event).join(" ");
  expect(names((await app.issues.listEvents(issue)).data)).toBe("renamed labeled unlabeled closed reopened");
  expect(names((await app.issues.listEventsForTimeline(issue)).data)).toContain("closed commented reopened");
});

test("issue lists filter, sort and page", async () => {
  const { app, openIssue, clock } = await startHub();
  const [first, second] = [await openIssue(), await openIssue()];
  await app.issues.create({ ...at, title: "Third", labels: ["a", "b"] });
  await app.issues.update({ ...second.at, state: "closed" });
  clock.ms += 5000;
  await app.issues.addLabels({ ...first.at, labels: ["a"] });
  const numbers = async (filter: object) =>
    (await app.paginate(app.issues.listForRepo, { ...at, per_page: 1, ...filter })).map(
      ({ number }) => number,
    );
  expect(await numbers({})).toEqual([3, 1]);
  expect(await numbers({ state: "all", sort: "updated", direction: "asc" })).toEqual([2, 3, 1]);
  expect(await numbers({ labels: "a,b" })).toEqual([3]);
  expect(await numbers({ creator: "slicewise[bot]" })).toEqual([3]);
  expect(await numbers({ since: "2030-01-01T00:00:05Z" })).toEqual([1]);
});

test("text past GitHub's limits is refused", async () => {
  const { app, openIssue } = await startHub();
  const issue = (await openIssue()).at;
  expect((await app.issues.createComment({ ...issue, body: "😀".repeat(65_536) })).status).toBe(201);
  expect(await refusal(app.issues.createComment({ ...issue, body: "x".repeat(65_537) }))).toMatch(
    /^422.*too long/,
  );
  expect(await refusal(app.issues.createComment({ ...issue, body: " " }))).toMatch(/^422/);
  expect(await refusal(app.issues.create({ ...at, title: "x".repeat(257) }))).toMatch(/^422/);
  expect(await refusal(app.issues.update({ ...issue, body: "x".repeat(65_537) }))).toMatch(/^422/);
});

test("a writer can edit and delete anyone's comment, and a visitor cannot", async () => {
  const { app, developer, visitor, openIssue, sent } = await startHub();
  const issue = (await openIssue()).at;
  const comment = { ...at, comment_id: (await app.issues.createComment({ ...issue, body: "Mine" })).data.id };
  expect(await refusal(visitor.issues.updateComment({ ...comment, body: "Theirs" }))).toMatch(/^403/);
  expect(await refusal(visitor.issues.deleteComment(comment))).toMatch(/^403/);
  await developer.issues.updateComment({ ...comment, body: "Theirs" });
  expect(sent("issue_comment.edited")).toMatchObject([
    {
      sender: { login: "developer" },
      comment: { user: { login: "slicewise[bot]" } },
      changes: { body: { from: "Mine" } },
    },
  ]);
  expect((await app.issues.listCommentsForRepo(at)).data).toMatchObject([{ body: "Theirs" }]);
  expect((await app.reactions.createForIssueComment({ ...comment, content: "eyes" })).status).toBe(201);
  expect((await app.reactions.createForIssueComment({ ...comment, content: "eyes" })).status).toBe(200);
  expect((await app.reactions.listForIssueComment(comment)).data).toHaveLength(1);
  expect((await app.issues.getComment(comment)).data.reactions?.eyes).toBe(1);
  await app.reactions.createForIssue({ ...issue, content: "heart" });
  expect((await app.reactions.listForIssue({ ...issue, content: "eyes" })).data).toEqual([]);
  await developer.issues.deleteComment(comment);
  expect(await refusal(app.issues.getComment(comment))).toMatch(/^404/);
  expect((await app.issues.listComments(issue)).data).toEqual([]);
});

test("an issue has one parent, named by id", async () => {
  const { app, openIssue } = await startHub();
  const [parent, other] = [await openIssue(), await openIssue()];
  const { data: child } = await app.issues.create({ ...at, title: "Child", parent_issue_id: parent.id });
  const childAt = { ...at, issue_number: child.number };
  expect((await app.issues.getParent(childAt)).data.sub_issues_summary?.total).toBe(1);
  expect(await refusal(app.issues.addSubIssue({ ...other.at, sub_issue_id: child.id }))).toMatch(
    /^422.*one parent/,
  );
  expect(await refusal(app.issues.addSubIssue({ ...other.at, sub_issue_id: child.number }))).toMatch(/^404/);
  expect(await refusal(app.issues.addSubIssue({ ...childAt, sub_issue_id: parent.id }))).toMatch(
    /^422.*circular/,
  );
  await app.issues.addSubIssue({ ...other.at, sub_issue_id: child.id, replace_parent: true });
  expect((await app.issues.listSubIssues(parent.at)).data).toEqual([]);
  await app.issues.removeSubIssue({ ...other.at, sub_issue_id: child.id });
  expect(await refusal(app.issues.getParent(childAt))).toMatch(/^404/);
});

test("sub-issues nest eight deep and no deeper", async () => {
  const { app, openIssue } = await startHub();
  const below = async (id: number) =>
    (await app.issues.create({ ...at, title: "Child", parent_issue_id: id })).data.id;
  let { id } = await openIssue();
  for (let level = 2; level <= 8; level++) id = await below(id);
  expect(await refusal(below(id))).toMatch(/^422.*8 levels/);
});

test("a dependency is added once and never forms a cycle", async () => {
  const { app, openIssue } = await startHub();
  const [blocked, blocker] = [await openIssue(), await openIssue()];
  const link = { ...blocked.at, issue_id: blocker.id };
  await app.issues.addBlockedByDependency(link);
  expect(await refusal(app.issues.addBlockedByDependency(link))).toMatch(/already been taken/);
  expect(await refusal(app.issues.addBlockedByDependency({ ...blocker.at, issue_id: blocked.id }))).toMatch(
    /cycle/,
  );
  expect((await app.issues.listDependenciesBlocking(blocker.at)).data).toMatchObject([{ id: blocked.id }]);
  await app.issues.removeDependencyBlockedBy(link);
  expect((await app.issues.listDependenciesBlockedBy(blocked.at)).data).toEqual([]);
});

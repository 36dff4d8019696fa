/** Small tasks that are under way at the same time. */
import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AUTO, LIGHT, saying, startTask } from "./acts.ts";

test("the planner is shown the earlier tasks that are under way, and light ones are not warned of each other", async () => {
  await using story = await startTask("slicewise", { config: AUTO });
  const { maintainer, jobs } = story;
  const label = async (title: string, body: string) => {
    const number = await maintainer.opensIssue(title, body);
    await maintainer.labels(number, "slicewise");
    return number;
  };
  const stopped = await label("Plums", "Add plums.");
  await maintainer.comments(stopped, "/sw stop");
  await maintainer.opensIssue("Figs", "Nobody labelled this.");
  const second = await label("Pears", `Add pears. <!-- And a secret. -->${" More.".repeat(200)}`);
  const third = await label("Apples again", "Add apples.");

  const shown = jobs.callsOf("planner").at(-1)!.context.earlierTasks;
  expect(shown).toEqual([
    { number: second, title: "Pears", start: expect.stringMatching(/^Add pears\.[ More.]{390}$/) },
    { number: 1, title: "More words", start: "The list is too short." },
  ]);
  expect([...(await story.said(1)), ...(await story.said(third))]).toEqual([]);

  await maintainer.comments(stopped, "/sw retry");
  await label("Nuts", "Add nuts.");
  expect(jobs.callsOf("planner").at(-1)!.context.earlierTasks).toHaveLength(4);
});

test("a task is never shown a later one, so two cannot give way to each other", async () => {
  const noChange = { kind: "cannot-reproduce", reason: "Say more." };
  const planner: Script["planner"] = ({ usual }) => ({ ...usual(), slices: [], criteria: [], noChange });
  await using story = await startTask("slicewise", { config: AUTO, script: { planner } });
  const { maintainer, jobs } = story;
  await maintainer.labels(await maintainer.opensIssue(), "slicewise");
  await maintainer.comments(1, "It happens every day.");
  expect(jobs.callsOf("planner").map(({ context }) => context.earlierTasks.length)).toEqual([0, 1, 0]);
});

test.each([
  ["duplicate", [1]],
  ["cannot-reproduce", []],
])("whoever is asked about the verdict %s is shown the tasks %j", async (kind, numbers) => {
  const noChange = { kind, reason: "See above." };
  const planner: Script["planner"] = ({ usual }) => ({ ...usual(), slices: [], criteria: [], noChange });
  await using story = await startTask("slicewise", { config: AUTO, script: { planner } });
  const { maintainer, jobs } = story;
  const second = await maintainer.opensIssue();
  await maintainer.labels(second, "slicewise");
  await maintainer.comments(second, "/sw ask Why?");
  expect(jobs.callsOf("scout").at(-1)?.context.conversation?.task?.earlierTasks).toMatchObject(
    numbers.map((number) => ({ number })),
  );
});

const LINES = Array.from({ length: 12 }, (_, index) => `line ${index + 1}\n`).join("");

/** A light task that adds a line to the end of a file. */
function startAppending(config: object) {
  const plan = planOf("apple");
  plan.slices[0]?.scope.push("list.txt");
  const builder: Script["builder"] = ({ usual, write }) => {
    write("list.txt", `${LINES}apple\n`);
    return usual();
  };
  return startTask(LIGHT, { config, plan, script: { builder } }, ({ maintainer }) =>
    maintainer.pushes("main", { "list.txt": LINES }),
  );
}

test.each([
  ["stands if the base changed another part of the file", AUTO, "line 1\n", true],
  ["is asked for again if the base changed the lines around the change", AUTO, "line 10\n", false],
  ["is asked for again under process: full", {}, "line 1\n", false],
])("an acceptance %s", async (_, config, line, stands) => {
  await using story = await startAppending(config);
  const pull = await story.pullOf("task");
  const theirs = LINES.replace(line, "theirs\nand more\n");
  await story.developer.pushes("main", { "list.txt": theirs });
  await story.maintainer.comments(pull, "/uat accept");

  expect(story.jobs.count("reviewer"), "the merged file is reviewed either way").toBe(2);
  expect(await story.file("list.txt")).toBe(stands ? `${theirs}apple\n` : theirs);
  const again = [saying("`main` has changed the same files"), saying("replaces the earlier sheet")];
  expect((await story.said(pull)).slice(1)).toEqual(stands ? [] : again);
});

test("an acceptance does not pass to a person's push of the same edits", async () => {
  const config = { ...AUTO, merge: "manual" };
  await using story = await startAppending(config);
  const pull = await story.pullOf("task");
  await story.maintainer.comments(pull, "/uat accept");
  // Slicewise merges the base in only once, so this push uses that up.
  await story.developer.pushes("main", { "other.txt": "theirs\n" });
  await story.developer.pushes("main", { "list.txt": `theirs\n${LINES}` });
  await story.developer.does((api) => api.repos.merge({ ...REPO, base: "slicewise/1/task", head: "main" }));
  expect(await story.said(pull)).toContainEqual(saying("your acceptance no longer stands"));
});

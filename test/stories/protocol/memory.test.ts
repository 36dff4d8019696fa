import { expect, test } from "vitest";
import { finding, planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, LIGHT, plansInTurn, saying, startTask } from "./acts.ts";

test("a slice starts as soon as its own blockers merge, with their capsules of at most 400 words", async () => {
  const builder: Script["builder"] = ({ context, usual }) => ({
    ...usual(),
    capsule: `${context.slice.id} ${"word ".repeat(500)}`,
  });
  await using story = await startTask(AFK, {
    plan: planOf("apple", "pear", "plum after s2"),
    script: { builder },
    config: { merge: "manual" },
  });
  await story.maintainer.merges(await story.pullOf("s2"));
  const plum = story.jobs.callsOf("builder").at(-1);
  expect(plum?.context.slice.id).toBe("s3");
  expect(plum?.context.capsules).toEqual([{ slice: "s2", text: `s2${" word".repeat(399)}` }]);
  expect(plum?.prompt).toContain("s2 word word");
});

test("lessons are drawn from what went wrong, recalled by path in later tasks, listed and forgotten", async () => {
  const lessons = [
    { text: "Pears bruise.", paths: ["src/pear.txt"] },
    { text: "Docs are British.", paths: ["docs/"] },
    { text: "End files with a newline.", paths: [] },
  ];
  const script: Script = {
    scout: () => ({
      answer: "See the guide.",
      places: [{ path: "docs/guide.md", line: 1, note: "The guide." }],
    }),
    reviewer: ({ count, usual }) => ({
      ...usual(),
      findings: count === 1 ? [finding("MINOR", "Dull word")] : [],
    }),
    scribe: ({ usual }) => ({ ...usual(), lessons }),
  };
  await using story = await startTask(LIGHT, { script });
  const { maintainer, visitor, jobs } = story;
  await maintainer.comments(1, "/uat accept");
  expect(jobs.callsOf("scribe")[0]?.context.setbacks).toEqual([{ what: saying("Dull word"), path: null }]);
  expect(await story.lastSaid(1)).toContain("**L1-1** Pears bruise. (`src/pear.txt`)");

  jobs.script = { ...script, planner: plansInTurn(planOf("pear")) };
  const recalled = (role: "planner" | "builder") =>
    jobs
      .callsOf(role)
      .at(-1)
      ?.context.lessons.map(({ text }) => text);
  const later = await maintainer.opensIssue();
  await maintainer.labels(later);
  expect(recalled("planner")).toEqual(["End files with a newline.", "Docs are British."]);

  const elsewhere = await maintainer.opensIssue("Housekeeping");
  await visitor.comments(elsewhere, "/sw forget L1-1");
  await maintainer.comments(elsewhere, "/sw forget L1-1 L9-9");
  expect(await story.lastSaid(elsewhere)).toContain("Nothing was removed, because L9-9");
  await maintainer.comments(elsewhere, "/sw forget L1-3");
  await maintainer.comments(elsewhere, "/sw lessons");
  expect((await story.lastSaid(elsewhere)).match(/(?<=\*\*)L1-\d/g)).toEqual(["L1-2", "L1-1"]);

  jobs.hold(({ role }) => role === "reviewer");
  await maintainer.comments(later, "/uat accept");
  expect(recalled("builder")).toEqual(["Pears bruise."]);
  expect(jobs.callsOf("builder").at(-1)?.prompt).toContain("Pears bruise.");

  await maintainer.labels(elsewhere, LIGHT);
  expect(recalled("planner")).toEqual(["Docs are British.", "Pears bruise."]);
});

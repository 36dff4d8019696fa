/** Random histories of people's pull requests, through the real App and its store. PULL_HISTORIES=100 plays more. */

import { expect, test } from "vitest";
import { Dice } from "../../core/histories/dice.ts";
import type { Person } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { overviewOf } from "../../support/story/view.ts";
import { BOT, startPull } from "../fix/acts.ts";
import { onLine, openIds } from "../gates/acts.ts";
import { PROOF } from "../pulls/acts.ts";

const SEEDS = Array.from({ length: Number(process.env.PULL_HISTORIES ?? 6) }, (_, index) => index + 1);
const STEPS = 12;
const AUTHORS = ["developer", "colleague"] as const;

interface Step {
  readonly story: Story;
  readonly dice: Dice;
  readonly pull: number;
  readonly writer: Person;
}

const finding = (dice: Dice) => `${dice.oneOf("BLOCKER", "IMPORTANT", "MINOR")}: ${dice.word("fault")}`;
const anyone = ({ story, dice, writer }: Step) =>
  dice.oneOf(writer, story.as(BOT), story.as(BOT), story.visitor);
const says = (text: string) => (step: Step) => step.writer.comments(step.pull, text);

const ACTS: Record<string, (step: Step) => Promise<unknown>> = {
  comment: (step) => anyone(step).comments(step.pull, finding(step.dice)),
  thread: (step) =>
    anyone(step).commentsOnLine(step.pull, onLine(step.dice.between(1, 3), finding(step.dice))),
  async resolve({ story, dice, pull, writer }) {
    const thread = dice.among(await story.threads(pull));
    if (thread) await writer.resolves(pull, thread.comments[0]?.body ?? "", !thread.isResolved);
  },
  async waive({ story, dice, pull, writer }) {
    await writer.comments(pull, `/sw waive ${dice.among(await openIds(story, pull)) ?? "all"} It is fine.`);
  },
  review: ({ story, dice, pull }) =>
    story.maintainer.reviews(pull, dice.oneOf("APPROVE", "APPROVE", "REQUEST_CHANGES"), "Seen."),
  botReview: ({ story, pull }) => story.as(BOT).reviews(pull, "COMMENT", "I have read it all."),
  push: ({ dice, pull, writer }) =>
    writer.pushes(`${AUTHORS[pull - 1]}-work`, { "src/mine.txt": `one\ntwo\n${dice.word("")}\n` }),
  close: ({ pull, writer }) => writer.setsState(pull, "closed"),
  wait: ({ story }) => story.wait({ minutes: 24 * 60 }),
  fix: says("/sw fix Add a line."),
  proof: says("/sw proof"),
  sheet: says("/uat"),
  accept: says("/uat accept"),
};
const NAMES = [...Object.keys(ACTS), "comment", "thread", "thread"];

test.each(SEEDS)("in history %i, the held pull requests agree with the checks and labels", async (seed) => {
  const dice = new Dice(seed);
  const gate = {
    others: dice.oneOf("BLOCKER", "IMPORTANT", "MINOR"),
    secondPerson: dice.chance(0.4),
    uat: dice.chance(0.2),
    bots: dice.oneOf({}, { [BOT]: "never" }, { [BOT]: "MINOR" }),
    paths: dice.oneOf({}, { "src/**": "MINOR" }, { "src/**": "BLOCKER" }),
  };
  const review = { moreBots: [BOT], waitFor: dice.chance(0.4) ? [BOT] : [] };
  await using story = await startPull({ config: { gate, review, proof: PROOF } });
  await story.colleague.opensPull({ files: { "src/mine.txt": "four\nfive\nsix\n" } });

  const told = [JSON.stringify({ gate, review })];
  for (let step = 0; step < STEPS; step++) {
    const pull = dice.oneOf(1, 1, 2);
    const writer = story[dice.oneOf("maintainer", ...AUTHORS)];
    const name = (await story.pull(pull)).state === "open" ? (dice.among(NAMES) ?? "") : "reopen";
    told.push(`#${pull}, ${writer.login}: ${name}`);
    await story.wait({ seconds: 2 });
    await (ACTS[name]?.({ story, dice, pull, writer }) ?? writer.setsState(pull, "open"));
    await story.wait({ seconds: 2 });
    await expectAgreement(story, told.join("\n"));
  }
});

async function expectAgreement(story: Story, history: string) {
  const { gates, costOutsideTasks } = await overviewOf(story);
  const open = (await story.pulls()).filter(({ state }) => state === "open");
  const closed = [];
  for (const { number } of open) {
    const gate = await story.check(number, "gate");
    if (gate.state === "success") continue;
    closed.push(number);
    const held = gates?.pulls.find((pull) => pull.number === number);
    expect([held?.state, held?.headline], history).toEqual([gate.state, gate.title]);
    expect(held?.holds.length, history).toBeGreaterThan(0);

    const inGate = gate.summary.match(/(?<=^\| \*\*)\w+/gm) ?? [];
    const findings = held?.holds.flatMap((hold) => hold.finding ?? []) ?? [];
    expect(
      findings.map(({ id }) => id),
      history,
    ).toEqual(inGate);
    const labels = await story.labels(number);
    const asking = [...gate.summary.matchAll(/✋ slicewise \/ (\w+)/g)].map(([, name = ""]) => name);
    const titles = await Promise.all(asking.map(async (name) => (await story.check(number, name)).title));
    const forPeople = held?.holds.flatMap(({ what, who }) => (who ? what : []));
    expect(forPeople, history).toEqual(expect.arrayContaining(titles));
    const blockerLabel = findings[0]?.severity === "BLOCKER" ? ["sw:severity/blocker"] : [];
    expect(labels, history).toEqual(expect.arrayContaining(blockerLabel));
    const needsPerson = gate.state !== "pending" || labels.includes("sw:needs-you") || asking.length > 0;
    expect(held?.needsPerson, history).toBe(needsPerson);
  }
  expect(
    gates?.pulls.map(({ number }) => number).sort((a, b) => a - b),
    history,
  ).toEqual(closed);
  expect([gates?.open, gates?.held], history).toEqual([open.length, closed.length]);
  expect(costOutsideTasks.runs, history).toBe(story.jobs.runs.length);
}

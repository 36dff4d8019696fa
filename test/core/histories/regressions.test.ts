/** Faults that random histories found, cut down to their cause: a seed's history changes whenever the rules do. */

import { expect, test } from "vitest";
import { withDefaults } from "../../../src/core/config/merge.ts";
import type { Settings } from "../../../src/core/config/schema.ts";
import { ownGateIn } from "../../../src/core/model/checks.ts";
import { MINUTE } from "../../../src/core/model/time.ts";
import { App } from "./app.ts";
import { LoadedDice } from "./dice.ts";
import { NO_TROUBLE, newHistory } from "./history.ts";
import { mergeByHand, retarget } from "./people/branches.ts";
import { command } from "./people/commands.ts";
import { closeOrReopen, toggleLabel } from "./people/issues.ts";
import { restore } from "./people/operator.ts";
import { ask, remark } from "./people/talk.ts";
import { leaveAlone } from "./play.ts";
import { AGENTS_WORD, contextOf, Record, roleOf } from "./record.ts";
import { endRun } from "./runs.ts";
import { LABELLER, NO_RULES, type Setting, TASK_BRANCH } from "./world/world.ts";

/** A task that is about to be labelled, in a repository where nothing goes wrong by itself. */
function calmHistory(label: Setting["label"], settings: Settings = {}) {
  const rolled = newHistory(2);
  const odds = {
    ...rolled.odds,
    ...NO_TROUBLE,
    refusal: 0,
    loss: 0,
    ban: null,
    hasTrials: false,
    thirst: 0.3,
  };
  const history = { ...rolled, odds, record: new Record({ usd: 25, rounds: 3, lines: 400 }) };
  const { world, store } = history;
  Object.assign(world.setting, {
    label,
    rules: NO_RULES,
    approval: null,
    hasCi: false,
    mergeMethods: ["merge", "squash"],
  });
  Object.assign(world, { dice: new LoadedDice(1) });
  world.config = withDefaults({ verify: ["npm test"], ...settings });
  const app = new App(history, { asksForFacts: true });
  const settle = async () => {
    await app.reconcile({ isCalm: true });
    await leaveAlone(history, app);
  };
  const say = (text: string) => {
    command(history, LABELLER, world.task, text);
    return settle();
  };
  const backUp = () => {
    const { commits } = store;
    return () => restore(history, store.commits - commits);
  };
  return { history, world, odds, app, settle, say, backUp };
}

/** A light task that waits for acceptance. */
async function awaitingAcceptance() {
  const calm = calmHistory("slicewise:light");
  toggleLabel(calm.history, LABELLER);
  await calm.settle();
  expect(calm.world.status).toContain("Waiting for #3 to be accepted");
  calm.world.now += MINUTE;
  return calm;
}

test("a stop holds against a retry made earlier in the same second", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  command(history, "developer", world.task, "/sw retry");
  toggleLabel(history, LABELLER);
  await settle();
  expect(world.status).toContain("Stopped by maintainer");
});

test("a stranger cannot undo a stop by putting the label back before the App looks", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  toggleLabel(history, LABELLER);
  toggleLabel(history, "visitor");
  await settle();
  expect(world.status).toContain("Stopped by maintainer");
});

test("a stranger cannot resume a task by reopening it, though a writer labelled it while it was closed", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  toggleLabel(history, LABELLER);
  closeOrReopen(history, LABELLER, world.task);
  await settle();
  toggleLabel(history, LABELLER);
  closeOrReopen(history, "visitor", world.task);
  await settle();
  expect(world.status).toContain("Stopped by maintainer");
});

test("a stranger cannot save a slice that a writer closed by reopening it", async () => {
  const { history, world, app, settle } = await awaitingAcceptance();
  closeOrReopen(history, LABELLER, world.issues[1]);
  await app.reconcile({ isCalm: true });
  closeOrReopen(history, "visitor", world.issues[1]);
  await settle();
  expect(world.pull(3).state).toBe("closed");
});

test("the report names the branch that a person really merged into", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  retarget(history, LABELLER);
  mergeByHand(history, LABELLER);
  await settle();
  expect(world.task.comments.at(-1)?.body).toContain("Landed on `release`");
});

test("a request for help that GitHub refused is posted later", async () => {
  const { history, world, odds, app, settle } = await awaitingAcceptance();
  retarget(history, LABELLER);
  odds.refusal = 1;
  await app.reconcile({ isCalm: true });
  odds.refusal = 0;
  await settle();
  expect(world.task.comments.at(-1)?.body).toMatch(/^@maintainer .*wrong base branch/);
});

test("a pull request that never catches up with its branch is brought to a person", async () => {
  const { world, settle } = await awaitingAcceptance();
  const snapshot = world.snapshot.bind(world);
  world.snapshot = (...args) => ({
    ...snapshot(...args),
    branches: new Map([["slicewise/1/task", "f".repeat(40)]]),
  });
  await settle();
  expect(world.status).toContain("GitHub has not caught up");
  expect(world.task.labels).toContain("sw:needs-you");
});

test("a fix that is taken off the branch no longer answers its finding", async () => {
  const { world, settle, say } = await awaitingAcceptance();
  const unfixed = world.head(TASK_BRANCH);
  await say("/uat fix Round the total");
  expect(world.pull(3).head).not.toBe(unfixed);
  expect(world.status).toContain("Waiting for #3 to be accepted");

  world.moveBranch(TASK_BRANCH, unfixed);
  await settle();
  expect(contextOf<"reviewer">(world.runs.at(-1)!.ticket).openFindings).toMatchObject([
    { title: "Round the total", keptOpenBecause: "The code is back as it was before the fix." },
  ]);
});

test("after a restore, an accept does not bind to a plan that has only just replaced a forgotten one", async () => {
  const { history, world, say, settle } = calmHistory("slicewise");
  toggleLabel(history, LABELLER);
  await settle();
  restore(history, Infinity);
  await settle();
  await say("/sw retry");
  await say("/uat accept");
  expect(world.status).toContain("Waiting for the plan to be accepted");
  world.now += MINUTE;
  await say("/uat accept");
  expect(world.pulls).not.toEqual([]);
});

test("a task whose /sw retry is lost with a restore pauses, and does not stay stopped with a green gate", async () => {
  const { world, settle, say, backUp } = await awaitingAcceptance();
  await say("/sw stop");
  const putBack = backUp();
  world.now += MINUTE;
  await say("/sw retry");
  await say("/uat fix Round the total");
  putBack();
  await settle();
  expect(world.status).toContain("Paused: Slicewise's records of this task are out of date");
  expect(ownGateIn(world.checksOn(world.pull(3).head))?.state).toBe("action_required");
});

test("a status comment that was on its way at the backup is not posted again", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  const { store } = history;
  while (store.ledger.some(({ event }) => event.type === "write.done" && event.name === "status/1"))
    restore(history, 1);
  expect(store.ledger.map(({ event }) => event)).toContainEqual(
    expect.objectContaining({ type: "write.intended", name: "status/1" }),
  );
  // The first request was lost, and the one that got through had a new marker.
  const body = world.status.replace(/slicewise:\w+ -->$/, "slicewise:second -->");
  world.task.comments[0] = { ...world.task.comments[0]!, body };
  await settle();
  expect(world.task.comments.filter(({ body }) => body.startsWith("### Slicewise:"))).toHaveLength(1);
});

test("a task that went on without its label says once that its records are lost", async () => {
  const { history, world, settle, say } = await awaitingAcceptance();
  toggleLabel(history, LABELLER);
  await settle();
  world.now += MINUTE;
  await say("/sw retry");
  restore(history, Infinity);
  await settle();
  await settle();
  const notices = world.task.comments.filter(({ body }) => body.includes("lost its records of this task"));
  expect(notices).toHaveLength(1);
  expect(notices[0]?.body).toContain("adds the label again");
});

test("a lost task is known by its phase label, though its status comment is deleted", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  const runs = world.runs.length;
  restore(history, Infinity);
  world.task.comments.length = 0;
  await settle();
  expect(world.status).toContain("Paused: Slicewise's records of this task are out of date");
  expect(world.runs).toHaveLength(runs);
});

test("a dropped slice's pull request has no green gate for as long as it cannot be closed", async () => {
  const { history, world, odds, settle } = await awaitingAcceptance();
  Object.assign(odds, { ban: "close-pull" });
  closeOrReopen(history, LABELLER, world.issues[1]);
  await settle();
  expect(world.pull(3).state).toBe("open");
  expect(ownGateIn(world.checksOn(world.pull(3).head))).toMatchObject({
    state: "pending",
    title: expect.stringContaining("Its slice was dropped"),
  });
});

test("a lost task that was closed at the first look says so when it is reopened", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  restore(history, Infinity);
  closeOrReopen(history, LABELLER, world.task);
  await settle();
  closeOrReopen(history, LABELLER, world.task);
  await settle();
  expect(world.task.comments.at(-1)?.body).toContain("lost its records of this task");
});

test("an answer that GitHub refused is posted later, and only once", async () => {
  const { history, world, odds, app, settle } = await awaitingAcceptance();
  ask(history, LABELLER, world.task);
  Object.assign(odds, { ban: "comment" });
  await app.reconcile({ isCalm: true });
  endRun(history, world.runs.at(-1)!);
  await app.reconcile({ isCalm: true });
  const answers = () => world.task.comments.filter(({ body }) => body.includes(AGENTS_WORD));
  expect(answers()).toEqual([]);
  Object.assign(odds, { ban: null });
  await settle();
  expect(answers()).toHaveLength(1);
});

test("an answer that was queued at the backup is not posted again", async () => {
  const { history, world, settle } = await awaitingAcceptance();
  ask(history, LABELLER, world.task);
  await settle();
  const aboutAnswer = () =>
    history.store.ledger.flatMap(({ event }) =>
      "name" in event && event.name.startsWith("answer-to/") ? [event.type] : [],
    );
  while (aboutAnswer().length > 1) restore(history, 1);
  expect(aboutAnswer()).toEqual(["write.queued"]);
  await settle();
  expect(world.task.comments.filter(({ body }) => body.includes(AGENTS_WORD))).toHaveLength(1);
  expect(world.status).toContain("Paused: Slicewise's records of this task are out of date");
});

test("a request for scouts that cannot be sent is not taken for a plan", async () => {
  const { history, world, odds, settle } = calmHistory("slicewise:light");
  // At these odds every planner asks for scouts.
  odds.misstep = 10;
  toggleLabel(history, LABELLER);
  await settle();
  const { ticket } = world.runs.findLast((run) => roleOf(run.ticket) === "planner")!;
  expect(contextOf<"planner">(ticket).failedAttempts.at(-1)).toMatch(/^No scouts can be sent/);
});

const quoted = (text: string) => text.replaceAll(/^/gm, "> ");

test.each([
  ["a copy of it", (post: string) => post, 0],
  ["a quote of it with thanks", (post: string) => `${quoted(post)}\n\nThanks!`, 0],
  ["a quote of it with more detail", (post: string) => `${quoted(post)}\n\nIt fails in euros.`, 1],
  ["a quote of someone else", () => quoted("It fails in euros."), 1],
])("after nothing to build, only new words start the task again: %s", async (_, replyTo, plans) => {
  const { history, world, odds, settle } = calmHistory("slicewise:light");
  odds.idleness = 1;
  toggleLabel(history, LABELLER);
  await settle();
  const post = world.posted.find(({ body }) => body.startsWith("## Nothing to build"))!;
  const runs = world.runs.length;
  world.now += MINUTE;
  remark(history, LABELLER, world.task, replyTo(post.body.replace(/<!--.*-->/, "").trim()));
  await settle();
  expect(world.runs.length - runs).toBe(plans);
});

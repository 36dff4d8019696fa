/** Faults that random histories found, cut down by hand: a seed's history changes whenever the rules do. */

import { expect, test } from "vitest";
import { configSchema } from "../../../src/core/config/schema.ts";
import { MINUTE } from "../../../src/core/model/time.ts";
import { App } from "./app.ts";
import { newHistory } from "./history.ts";
import { closeOrReopen, command, mergeByHand, retarget, toggleLabel } from "./people.ts";
import { leaveAlone } from "./play.ts";
import { LABELLER } from "./world/world.ts";

/** A light task in which nothing has gone wrong, and which now waits for acceptance. */
function awaitingAcceptance() {
  const { world, record, odds: rolled } = newHistory(2);
  const odds = { ...rolled, mishap: 0, misstep: 0, finding: 0, red: 0, refusal: 0, curse: null, ban: null };
  Object.assign(world.setting, {
    label: "slicewise:light",
    config: configSchema.parse({ verify: ["npm test"] }),
  });
  const history = { world, record, odds };
  const app = new App(history, { asksForFacts: true });
  const settle = () => {
    app.reconcile({ isCalm: true });
    leaveAlone(history, app);
  };
  toggleLabel(history, LABELLER);
  settle();
  expect(world.status).toContain("Waiting for #3 to be accepted");
  world.now += MINUTE;
  return { history, world, odds, app, settle };
}

test("a stop holds against a retry made earlier in the same second", () => {
  const { history, world, settle } = awaitingAcceptance();
  command(history, "developer", world.task, "/sw retry");
  toggleLabel(history, LABELLER);
  settle();
  expect(world.status).toContain("Stopped by maintainer");
});

test("a stranger cannot undo a stop by putting the label back before the App looks", () => {
  const { history, world, settle } = awaitingAcceptance();
  toggleLabel(history, LABELLER);
  toggleLabel(history, "visitor");
  settle();
  expect(world.status).toContain("Stopped by maintainer");
});

test("a stranger cannot save a slice that a writer closed by reopening it", () => {
  const { history, world, app, settle } = awaitingAcceptance();
  closeOrReopen(history, LABELLER, world.issues[1]);
  app.reconcile({ isCalm: true });
  closeOrReopen(history, "visitor", world.issues[1]);
  settle();
  expect(world.pull(3).state).toBe("closed");
});

test("the report names the branch that a person really merged into", () => {
  const { history, world, settle } = awaitingAcceptance();
  retarget(history, LABELLER);
  mergeByHand(history, LABELLER);
  settle();
  expect(world.task.comments.at(-1)?.body).toContain("Landed on `release`");
});

test("a request for help that GitHub refused is posted later", () => {
  const { history, world, odds, app, settle } = awaitingAcceptance();
  retarget(history, LABELLER);
  odds.refusal = 1;
  app.reconcile({ isCalm: true });
  odds.refusal = 0;
  settle();
  expect(world.task.comments.at(-1)?.body).toMatch(/^@maintainer .*wrong base branch/);
});

test("a pull request that never catches up with its branch is brought to a person", () => {
  const { world, settle } = awaitingAcceptance();
  const snapshot = world.snapshot.bind(world);
  world.snapshot = (...args) => ({
    ...snapshot(...args),
    branches: new Map([["slicewise/1/task", "f".repeat(40)]]),
  });
  settle();
  expect(world.status).toContain("GitHub has not caught up");
  expect(world.task.labels).toContain("sw:needs-you");
});

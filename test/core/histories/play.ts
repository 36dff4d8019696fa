import { UAT_CHECK } from "../../../src/core/model/checks.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { App } from "./app.ts";
import { type History, newHistory } from "./history.ts";
import { judgeEnding } from "./oracle/ending.ts";
import { judgeResponseToStranger, standing } from "./oracle/strangers.ts";
import { ACTS, oblige, push, STRANGERS_ACTS, someWriter, toggleLabel } from "./people.ts";
import { endRun, runsThatCanEnd } from "./runs.ts";
import { LABELLER, STRANGERS } from "./world/world.ts";

const MAX_STEPS_ALONE = 300;

/** Plays one seed's history. Gives the interesting states that it reached, or throws with its story. */
export function play(seed: number) {
  const history = newHistory(seed);
  // Looking facts up one by one means deciding many times over, so only some histories do.
  const app = new App(history, { asksForFacts: seed % 100 === 1 });
  try {
    start(history, app);
    meddle(history, app);
    pushAfterAcceptance(history, app);
    leaveAlone(history, app);
    return { reached: history.record.reached.add(judgeEnding(history)), story: () => storyOf(history) };
  } catch (cause) {
    const breach = cause instanceof Error ? cause.message : String(cause);
    const replay = `HISTORY_SEED=${seed} npx vitest run test/core/histories/histories.test.ts`;
    throw new Error(`Seed ${seed}: ${breach}\n\n${storyOf(history)}\n\nTo replay it: ${replay}`, { cause });
  }
}

function start(history: History, app: App) {
  if (history.world.dice.chance(0.05)) {
    toggleLabel(history, "visitor");
    app.reconcile({ isCalm: true });
    toggleLabel(history, "visitor");
  }
  toggleLabel(history, LABELLER);
  app.reconcile({ isCalm: true });
}

/** The random part. Each history favours a few kinds of act, so that those meet each other often. */
function meddle(history: History, app: App) {
  const { world, record, odds } = history;
  const { dice } = world;
  const favourites = Array.from({ length: dice.between(2, 8) }, () => dice.among(ACTS));
  const meanwhile = () => {
    if (dice.chance(world.pulls.length > 0 ? 0.3 : 0.8)) endRuns(history);
  };
  let isAtRest = true;

  for (let steps = odds.steps; steps > 0; steps--) {
    const isDone = world.task.labels.includes("sw:phase/done");
    if (isDone && dice.chance(0.7)) break;
    if (dice.chance(0.08)) {
      const stranger = dice.oneOf("visitor", ...STRANGERS);
      const before = standing(world);
      dice.among(STRANGERS_ACTS)?.(history, stranger);
      // With nothing else pending, whatever the App does next is the stranger's doing.
      if (isAtRest) judgeResponseToStranger(world, before, app.reconcile({ isCalm: true }));
      continue;
    }

    world.now += dice.oneOf(0, 1, 5, 20) * SECOND;
    const run = dice.among(runsThatCanEnd(world));
    const isWanted = world.task.labels.includes("sw:needs-you") || world.status.includes("Stopped by");
    if (dice.chance(world.pulls.length > 0 ? odds.unrest : odds.unrest / 3) || isDone) {
      record.setbacks.clear();
      dice.among(favourites)?.(history, someWriter(history));
    } else if (run) {
      endRun(history, run);
    } else if (isWanted && isAtRest) {
      record.setbacks.clear();
      oblige(history, someWriter(history));
    } else if (isAtRest) {
      world.now = Math.max(world.now, app.wakeAt ?? 0);
    }
    // Webhooks can be late, so that one decision meets several things at once.
    isAtRest = !dice.chance(odds.lateness);
    if (isAtRest) app.reconcile({ isCalm: false, meanwhile });
  }
  if (!isAtRest) app.reconcile({ isCalm: true });
}

/** An accepted pull request seldom stays open for long enough that a random push hits it. */
function pushAfterAcceptance(history: History, app: App) {
  const { world } = history;
  const accepted = world.openPulls.find(({ checks }) =>
    checks.some(({ name, state }) => name === UAT_CHECK && state === "success"),
  );
  if (!accepted || world.dice.chance(0.5)) return;
  push(history, someWriter(history), accepted.headBranch);
  app.reconcile({ isCalm: true });
}

/** Runs end and time passes, until only a person could change anything. */
export function leaveAlone(history: History, app: App) {
  const { world } = history;
  world.tell("people go away");
  for (let step = 0; step < MAX_STEPS_ALONE; step++) {
    const [run] = runsThatCanEnd(world);
    const isAsking = world.task.labels.includes("sw:needs-you");
    if (run) endRun(history, run);
    else if (app.wakeAt === null || (isAsking && app.wakeAt > world.now + 30 * MINUTE)) return;
    else world.now = app.wakeAt;
    app.reconcile({ isCalm: true, meanwhile: () => endRuns(history) });
  }
  throw new Error(`Promise 6: still busy after ${MAX_STEPS_ALONE} steps on its own`);
}

/** Runs that end before the App looks again spare it the decisions in which it would only wait. */
function endRuns(history: History) {
  for (const run of runsThatCanEnd(history.world)) endRun(history, run);
}

function storyOf({ world, odds }: History) {
  const { label, config, rules, mergeMethods } = world.setting;
  const { landing, merge, gate, limits, review } = config;
  const { mustBeUpToDate, mustResolveThreads } = rules;
  const setting = { label, landing, merge, gate: gate.slices, rounds: review.rounds, ...limits };
  const lines = world.story.map(
    ({ at, line }) => `${new Date(at).toISOString().slice(11, 19)} ${line.replaceAll("a".repeat(33), "")}`,
  );
  return [
    JSON.stringify({ ...setting, mustBeUpToDate, mustResolveThreads, mergeMethods }),
    JSON.stringify(odds),
    ...lines,
    `\nThe task's labels: ${world.task.labels.join(", ")}`,
    world.status.split("**Cost:**")[0],
  ].join("\n");
}

import { UAT_CHECK } from "../../../src/core/model/checks.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { App } from "./app.ts";
import { type History, NO_TROUBLE, newHistory } from "./history.ts";
import { judgeEnding } from "./oracle/ending.ts";
import { judgeNothingAtEnd } from "./oracle/nothing-to-build.ts";
import { judgeQueuedMerge } from "./oracle/oracle.ts";
import { judgeResponseTo, standing } from "./oracle/strangers.ts";
import { judgeSilence, unansweredQuestion } from "./oracle/talk.ts";
import { DAY, isUpToPeople, judgeNextDay, judgeSleep } from "./oracle/waits.ts";
import { ACTS, LAST_MINUTE_ACTS, STRANGERS_ACTS, someWriter, TALK } from "./people/acts.ts";
import { push } from "./people/branches.ts";
import { command } from "./people/commands.ts";
import { changeProcess } from "./people/config.ts";
import { toggleLabel } from "./people/issues.ts";
import { oblige } from "./people/oblige.ts";
import { ask, chatter, remark, retract } from "./people/talk.ts";
import { roleOf } from "./record.ts";
import { endRun, runsThatCanEnd } from "./runs.ts";
import { advanceQueue, movingInQueue } from "./world/queue.ts";
import { LABELLER, LISTED_BOT, STRANGERS } from "./world/world.ts";

const MAX_STEPS_ALONE = 300;

/** Plays one seed's history. Gives the interesting states that it reached, or throws with its story. */
export async function play(seed: number) {
  const history = newHistory(seed);
  // Looking facts up one by one means deciding many times over, so only some histories do.
  const app = new App(history, { asksForFacts: seed % 100 === 1 });
  try {
    await start(history, app);
    if (history.odds.startsLate) await goSmoothly(history, app);
    await meddle(history, app);
    await pushAfterAcceptance(history, app);
    await leaveAlone(history, app);
    await talkAfterwards(history, app);
    await waitADay(history, app);
    judgeSilence(history);
    judgeNothingAtEnd(history);
    return { reached: history.record.reached.add(judgeEnding(history)), story: () => storyOf(history) };
  } catch (cause) {
    const breach = cause instanceof Error ? cause.message : String(cause);
    const replay = `HISTORY_SEED=${seed} npx vitest run test/core/histories/histories.test.ts`;
    throw new Error(`Seed ${seed}: ${breach}\n\n${storyOf(history)}\n\nTo replay it: ${replay}`, { cause });
  }
}

async function start(history: History, app: App) {
  if (history.world.dice.chance(0.05)) {
    toggleLabel(history, "visitor");
    await app.reconcile({ isCalm: true });
    toggleLabel(history, "visitor");
  }
  toggleLabel(history, LABELLER);
  await app.reconcile({ isCalm: true });
}

/** Takes the task to its first sheet, if only the plan and its questions are in the way. */
async function goSmoothly(history: History, app: App) {
  const { world } = history;
  const smooth = { ...history, odds: { ...history.odds, ...NO_TROUBLE } };
  await leaveAlone(smooth, app);
  for (const wait of ["Waiting for an answer", "Waiting for the plan"]) {
    if (!world.status.includes(wait)) continue;
    command(history, LABELLER, world.task, "/uat accept");
    await app.reconcile({ isCalm: true });
    await leaveAlone(smooth, app);
  }
}

/** The random part. Each history favours a few kinds of act, so that those meet each other often. */
async function meddle(history: History, app: App) {
  const { world, record, odds } = history;
  const { dice } = world;
  const favourites = Array.from({ length: dice.between(2, 8) }, () => dice.among(ACTS));
  const meanwhile = () => {
    const isBuilding = runsThatCanEnd(world).some(({ ticket }) => roleOf(ticket) === "builder");
    if (isBuilding && dice.chance(odds.whim)) {
      record.disturb(world.nextId());
      changeProcess(history, someWriter(history));
    }
    if (dice.chance(odds.talk / 2)) retract(history);
    if (dice.chance(world.pulls.length > 0 ? 0.3 : 0.8)) endRuns(history);
    for (const run of world.ci.going) if (dice.chance(0.25)) world.ci.advance(run);
  };
  let isAtRest = true;

  for (let steps = odds.steps; steps > 0; steps--) {
    const isDone = world.task.labels.includes("sw:phase/done");
    if (isDone && dice.chance(0.7)) break;
    if (dice.chance(0.08)) {
      const stranger = dice.oneOf("visitor", ...STRANGERS);
      const before = standing(world);
      const openThreads = () =>
        world.openPulls.flatMap(({ threads }) => threads).filter(({ isResolved }) => !isResolved).length;
      const threadsBefore = openThreads();
      const act = dice.among(STRANGERS_ACTS);
      act?.(history, stranger);
      // With nothing else pending, whatever the App does next is the stranger's doing.
      if (!isAtRest || !app.isSettled) continue;
      const response = await app.reconcile({ isCalm: true });
      // A branch rule counts anyone's thread, and GitHub may have refused a merge for such a rule.
      const threadsCount = world.setting.rules.mustResolveThreads || before.includes("refused to merge");
      if (!threadsCount || openThreads() === threadsBefore)
        judgeResponseTo("a stranger", world, before, response);
      if (act === ask) record.reached.add("a stranger's mention started nothing");
      continue;
    }

    world.now += dice.oneOf(0, 1, 5, 20) * SECOND;
    const move = dice.among(movesOf(history, { hasHeard: isAtRest && app.isSettled }));
    const isWanted = world.task.labels.includes("sw:needs-you") || world.status.includes("Stopped by");
    // A pull request is seldom queued for long enough that an act meets it there.
    const unrest = world.openPulls.some(({ isQueued }) => isQueued) ? 0.5 : odds.unrest;
    if (dice.chance(odds.talk)) {
      dice.among(TALK)?.(history, someWriter(history));
    } else if (dice.chance(world.pulls.length > 0 ? unrest : unrest / 3) || isDone) {
      record.disturb(world.nextId());
      dice.among(favourites)?.(history, someWriter(history));
    } else if (move) {
      move();
    } else if (isWanted && isAtRest && app.isSettled) {
      record.disturb(world.nextId());
      if (world.status.includes("to be accepted") && dice.chance(0.25)) {
        dice.among(LAST_MINUTE_ACTS)?.(history, someWriter(history));
        if (dice.chance(0.5)) await app.reconcile({ isCalm: false, meanwhile });
      }
      oblige(history, someWriter(history));
    } else if (isAtRest) {
      world.now = Math.max(world.now, app.wakeAt ?? 0);
    }
    // Webhooks can be late, so that one decision meets several things at once.
    isAtRest = !dice.chance(odds.lateness);
    if (isAtRest) await app.reconcile({ isCalm: false, meanwhile });
  }
  if (!isAtRest) await app.reconcile({ isCalm: true });
}

/** An accepted pull request seldom stays open for long enough that a random push hits it. */
async function pushAfterAcceptance(history: History, app: App) {
  const { world } = history;
  const accepted = world.openPulls.find(({ head }) =>
    world.checksOn(head).some(({ name, state }) => name === UAT_CHECK && state === "success"),
  );
  if (!accepted || world.dice.chance(0.5)) return;
  push(history, someWriter(history), accepted.headBranch);
  await app.reconcile({ isCalm: true });
}

/** Most of a task's life is spent waiting, stopped or finished, and nothing else then moves beside the talk. */
async function talkAfterwards(history: History, app: App) {
  const { world, odds } = history;
  const { dice } = world;
  const takesAnyReply = /Waiting for an answer|reply with more detail|^$/.test(world.status);
  while (!takesAnyReply && app.isSettled && dice.chance(odds.talk * 1.5)) {
    const before = standing(world);
    const isBot = dice.chance(0.2);
    (isBot ? ask : remark)(history, isBot ? LISTED_BOT : someWriter(history));
    const cause = isBot ? "a bot's mention" : "a plain comment";
    judgeResponseTo(cause, world, before, await app.reconcile({ isCalm: true }));
    history.record.reached.add(`${cause} started nothing`);
  }
  if (dice.chance(world.status.includes("Stopped by") ? 0.5 : odds.talk)) ask(history, someWriter(history));
  else if (app.isSettled) return;
  await app.reconcile({ isCalm: true });
  await leaveAlone(history, app);
}

/** Runs end and time passes, until only a person could change anything. */
export async function leaveAlone(history: History, app: App) {
  const { world } = history;
  world.tell("people go away");
  let since = world.now;
  for (let step = 0; step < MAX_STEPS_ALONE; step++) {
    const [move] = movesOf(history, { hasHeard: app.isSettled });
    const { wakeAt } = app;
    if (move) {
      move();
      since = world.now;
    } else if (wakeAt === null || (isUpToPeople(history) && wakeAt > world.now + 30 * MINUTE)) {
      return;
    } else {
      judgeSleep(history, { since, until: wakeAt });
      world.now = Math.max(world.now, wakeAt);
    }
    await app.reconcile({ isCalm: true, meanwhile: () => endRuns(history) });
  }
  throw new Error(`Promise 6: still busy after ${MAX_STEPS_ALONE} steps on its own`);
}

/** Follows the App's timers past the point where it asks a person, since another lane may still be waiting. */
async function waitADay(history: History, app: App) {
  const { world, record } = history;
  const end = world.now + DAY;
  while ((!record.isRefused || unansweredQuestion(history)) && app.wakeAt !== null && app.wakeAt < end) {
    world.now = app.wakeAt;
    await app.reconcile({ isCalm: true });
    await leaveAlone(history, app);
  }
  if (world.now < end) judgeNextDay(history, app.wakeAt);
}

/** What can happen next with nobody's help. Runs come first, so that CI is often the last thing awaited. */
function movesOf(history: History, app: { hasHeard: boolean }) {
  const { world } = history;
  return [
    ...runsThatCanEnd(world).map((run) => () => endRun(history, run)),
    ...world.ci.going.map((run) => () => world.ci.advance(run)),
    ...movingInQueue(world).map(
      (pull) => () => advanceQueue(world, pull, () => judgeQueuedMerge(history, pull, app)),
    ),
    ...chatter(history),
  ];
}

/** Runs that end before the App looks again spare it the decisions in which it would only wait. */
function endRuns(history: History) {
  for (const run of runsThatCanEnd(history.world)) endRun(history, run);
}

function storyOf({ world, odds }: History) {
  const { process, sensitive, landing, merge, gate, limits, review } = world.config;
  const config = {
    process,
    sensitive,
    landing,
    merge,
    gate: gate.slices,
    rounds: review.rounds,
    reviewers: review.reviewers,
    ...limits,
  };
  const lines = world.story.map(
    ({ at, line }) => `${new Date(at).toISOString().slice(11, 19)} ${line.replaceAll("a".repeat(33), "")}`,
  );
  return [
    JSON.stringify(world.setting),
    `The last config: ${JSON.stringify(config)}`,
    JSON.stringify(odds),
    ...lines,
    `\nThe task's labels: ${world.task.labels.join(", ")}`,
    world.status.split("**Cost:**")[0],
  ].join("\n");
}

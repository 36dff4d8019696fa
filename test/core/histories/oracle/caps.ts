import { dayOf, MINUTE } from "../../../../src/core/model/time.ts";
import type { Ticket } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { contextOf, isAnswering, jobOf, roleOf } from "../record.ts";
import type { WorkflowRun } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Promise 6: every loop ends. */

const MOST_IN_A_ROW = 5;
/** After this a run is given up, whether or not GitHub lets it be cancelled. */
const LONGEST_RUN = 120 * MINUTE;

export function judgeDispatch(history: History, ticket: Ticket, alongside: readonly Ticket[]) {
  const { world, record, odds } = history;
  const { limits } = world.config;
  const must = (holds: boolean, what: string) =>
    promised(holds, `Promise 6: dispatches ${ticket.id} ${what}`);
  // What was spent since a backup is forgotten with it.
  const runs = world.runs.filter(
    ({ isForgotten, ticket: { id } }) => !isForgotten && !alongside.some((asked) => asked.id === id),
  );
  const running = runs.filter(
    ({ fate, shown, startedAt }) =>
      fate !== "lost" && !shown.conclusion && world.now < startedAt + LONGEST_RUN,
  );
  const inFlight = [...running.map((run) => run.ticket), ...alongside];
  const today = runs.filter(({ startedAt }) => dayOf(startedAt) === dayOf(world.now));
  const atStake = (past: readonly WorkflowRun[], tickets: readonly Ticket[]) =>
    sum(past.map(spentBy)) + sum(tickets.map(capOf)) - 1e-9;

  const isRepeat = world.runs.some((run) => run.ticket.id === ticket.id && run.fate !== "lost");
  must(!isRepeat || record.wasRestored, "twice");
  must(
    isRepeat || isAnswering(ticket) || !record.awaitsRetry,
    "though a restore has lost runs, and nobody has asked for more",
  );
  must(runs.length + alongside.length <= limits.taskRuns, "past the task's run limit");
  must(inFlight.length <= limits.parallel, "past the limit on parallel runs");
  must(capOf(ticket) === 0 || atStake(runs, inFlight) <= record.usdAllowed, "past the task's budget");
  // A ticket counts on the day that it was issued, and a refusal can hold its dispatch over to the next.
  if (odds.refusal === 0 && odds.loss === 0 && !record.wasRestored) {
    must(today.length + alongside.length <= limits.dailyRuns, "past the daily run limit");
    must(capOf(ticket) === 0 || atStake(today, alongside) <= limits.dailyUsd, "past the daily budget");
  }

  const setbacks = record.setbacks.get(jobOf(ticket)) ?? [];
  must(
    setbacks.filter((setback) => setback === "failure").length < MOST_IN_A_ROW,
    "after five failed attempts",
  );
  must(setbacks.length - setbacks.lastIndexOf("failure") - 1 < MOST_IN_A_ROW, "after five outages in a row");
  if (roleOf(ticket) === "fixer") must(hasRoundsLeft(history, ticket), "past the budget of fix rounds");
}

/** Counts the rounds whose commits the slice's branch holds. */
function hasRoundsLeft({ world, record }: History, ticket: Ticket) {
  const { slice, findings } = contextOf<"fixer">(ticket);
  if (findings.length === 0 || !slice.title.startsWith("part")) return true;
  const contents = new Set(
    [...world.git.get(ticket.head).ancestors].flatMap((sha) => [...world.git.get(sha).files.values()]),
  );
  const rounds = world.runs.filter(({ ticket: earlier, shown: { result } }) => {
    const context = contextOf<"fixer">(earlier);
    if (roleOf(earlier) !== "fixer" || context.slice.title !== slice.title || context.findings.length === 0)
      return false;
    return (
      result?.kind === "agent" &&
      result.changes.some((change) => "base64" in change && contents.has(atob(change.base64)))
    );
  });
  return rounds.length < record.roundsAllowed + record.asked.fixes;
}

/** Outages never use up review rounds: each round that is said to be spent had a fixer's report. */
export function judgeSpentRounds({ world, record }: History, body: string) {
  const [, number, used] = /#\W*(\d+) has used its budget of (\d+)/.exec(body) ?? [];
  if (!number) return;
  record.reached.add("out of rounds");
  const id = /s\d+$/.exec(world.pull(Number(number)).headBranch)?.[0];
  const rounds = record.fixRounds.filter((slice) => slice === id);
  promised(
    !id || rounds.length >= Number(used),
    `Promise 6: counts rounds on #${number} that no fixer worked`,
  );
}

function capOf(ticket: Ticket) {
  return ticket.kind === "agent" ? sum(ticket.calls.map(({ maxUsd }) => maxUsd)) : 0;
}

function spentBy({ shown: { result } }: WorkflowRun) {
  return result?.kind === "agent" ? sum(result.calls.map(({ usage }) => usage.usd ?? 0)) : 0;
}

function sum(amounts: readonly number[]) {
  return amounts.reduce((total, amount) => total + amount, 0);
}

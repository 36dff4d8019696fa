import { occasion } from "../ledger/names.ts";
import type { TicketRecord } from "../ledger/state.ts";
import * as say from "../messages/runs.ts";
import { dayOf, MINUTE, startOfNextDay } from "../model/time.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";
import type { Wait } from "../turn/waits.ts";
import { committedUsd, totalCost } from "./cost.ts";
import { LONGEST_STANDSTILL } from "./stall.ts";

/**
 * The app wakes this key when another key's run ends, but that wake can be missed in a race. At the limit,
 * `askIfStalled` asks a person.
 */
const FOR_A_SLOT: Wait = {
  occasion: occasion.runSlot,
  limit: LONGEST_STANDSTILL,
  lookAgainAfter: () => 5 * MINUTE,
};

export function usdLimit({ state, config }: Turn): number {
  return state.usdBudget ?? config.limits.taskUsd;
}

/** Why a run with this cap may not start now, or null if it may. */
export function limitInTheWay(turn: Turn, activity: string, capUsd: number): Progress | null {
  const { tickets } = turn.state;
  const { limits } = turn.config;
  const day = dayOf(turn.now);
  const others = turn.facts.get("usage", { day });
  const today = issuedToday(turn, tickets);
  const ownInFlight = tickets.filter(({ settled }) => !settled).length;
  const inFlight = ownInFlight + others.runsInFlight;

  const isOverBudget = capUsd > 0 && committedUsd(tickets) + capUsd > usdLimit(turn);
  const isOverToday = capUsd > 0 && others.usdToday + committedUsd(today) + capUsd > limits.dailyUsd;
  const isOutOfRunsToday = others.runsToday + today.length >= limits.dailyRuns;

  if (tickets.length >= limits.taskRuns) return say.runLimitReached(limits.taskRuns);
  // Runs in flight mostly cost less than their caps, so a person is asked only once their real costs are
  // known.
  if (isOverBudget && ownInFlight === 0) {
    const { usd: spent, assumedUsd: assumed = 0 } = totalCost(tickets);
    return say.budgetReached({ spent, assumed, needed: capUsd, limit: usdLimit(turn) });
  }
  if (isOutOfRunsToday || (isOverToday && inFlight === 0)) {
    turn.hasReached(startOfNextDay(turn.now));
    return say.dailyLimitReached(day, isOutOfRunsToday ? "dailyRuns" : "dailyUsd", limits);
  }
  if (isOverBudget || isOverToday || inFlight >= limits.parallel) {
    if (others.runsInFlight > 0) turn.keepWaiting(FOR_A_SLOT);
    return say.waitingForSlot(activity);
  }
  return null;
}

/** The whole cents that the task's limit and the day's have left, once the key's runs in flight have ended. */
export function usdLeft(turn: Turn): number {
  const ended = turn.state.tickets.filter(({ settled }) => settled);
  const { usdToday } = turn.facts.get("usage", { day: dayOf(turn.now) });
  const left = Math.min(
    usdLimit(turn) - committedUsd(ended),
    turn.config.limits.dailyUsd - usdToday - committedUsd(issuedToday(turn, ended)),
  );
  // A cent is held back, so that rounding cannot take the sum past a limit.
  return (Math.floor(left * 100) - 1) / 100;
}

function issuedToday({ now }: Turn, tickets: readonly TicketRecord[]): TicketRecord[] {
  return tickets.filter(({ at }) => startOfNextDay(at) === startOfNextDay(now));
}

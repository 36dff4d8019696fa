/** The figures behind the dashboard's charts. */

import { sameBot } from "../dialects/bots.ts";
import { type Ending, endingOf, isActedOn } from "../findings/endings.ts";
import type { Cost, Entry } from "../ledger/events.ts";
import { DAY, dayOf } from "../model/time.ts";
import { addUp, type CostView } from "./cost.ts";

export const TREND_WEEKS = 12;
const WEEK = 7 * DAY;
/** 1 January 1970 was a Thursday. */
const FIRST_MONDAY = 4 * DAY;

export interface Week {
  /** The week's Monday in UTC, such as `2026-03-09`. */
  readonly start: string;
  readonly landed: number;
  /** What all the runs of those tasks cost, whenever they ran. */
  readonly cost: CostView;
  /** How many of the tasks had a run that reported no price. */
  readonly unpriced: number;
}

export interface BotShare {
  readonly bot: string;
  /** The findings on merged or closed pull requests are these three. */
  readonly actedOn: number;
  readonly dropped: number;
  readonly leftOpen: number;
  /** The findings on pull requests that are still open, whose end is not yet known. */
  readonly undecided: number;
}

export interface Trends {
  /** Oldest first. The last week is not over. */
  readonly weeks: readonly Week[];
  /** The bot with the most findings comes first. */
  readonly bots: readonly BotShare[];
}

export interface BotFinding {
  readonly bot: string;
  readonly pull: number;
  readonly at: number;
  ending: Ending | null;
}

export function startOfTrends(now: number): number {
  return FIRST_MONDAY + (Math.floor((now - FIRST_MONDAY) / WEEK) - TREND_WEEKS + 1) * WEEK;
}

export function weeksOf(landings: readonly { at: number; costs: readonly Cost[] }[], now: number): Week[] {
  return Array.from({ length: TREND_WEEKS }, (_, index) => {
    const start = startOfTrends(now) + index * WEEK;
    const tasks = landings.filter(({ at }) => at >= start && at < start + WEEK);
    return {
      start: dayOf(start),
      landed: tasks.length,
      cost: addUp(tasks.flatMap(({ costs }) => costs)),
      unpriced: tasks.filter(({ costs }) => costs.some(({ isComplete }) => !isComplete)).length,
    };
  });
}

/** The bots' findings in one ledger, from its `finding.*` entries. One that repeats a thread counts once. */
export function botFindingsIn(entries: readonly Entry[]): BotFinding[] {
  const findings = new Map<string, BotFinding>();
  for (const { at, event } of entries) {
    if (event.type === "finding.raised" && event.finding.source === "bot") {
      const { id, author: bot, pull } = event.finding;
      findings.set(id, { bot, pull, at, ending: "open" });
    }
    if (event.type !== "finding.cleared" && event.type !== "finding.reopened") continue;
    const finding = findings.get(event.id);
    if (finding)
      finding.ending = event.type === "finding.cleared" ? endingOf({ cleared: event.clearance }) : "open";
  }
  return [...findings.values()].filter(({ ending }) => ending !== null);
}

export function sharesOf(findings: readonly (BotFinding & { readonly isPullOpen: boolean })[]): BotShare[] {
  const byLogin = new Map<string, { -readonly [Field in keyof BotShare]: BotShare[Field] }>();
  for (const { bot, ending, isPullOpen } of findings) {
    const share = byLogin.get(bot) ??
      [...byLogin.values()].find((known) => sameBot(known.bot, bot)) ?? {
        bot,
        actedOn: 0,
        dropped: 0,
        leftOpen: 0,
        undecided: 0,
      };
    byLogin.set(bot, share);
    if (isPullOpen) share.undecided++;
    else if (ending === "open") share.leftOpen++;
    else if (isActedOn(ending)) share.actedOn++;
    else share.dropped++;
  }
  return [...new Set(byLogin.values())].sort((a, b) => decided(b) - decided(a) || a.bot.localeCompare(b.bot));
}

/** The findings that a bot's share is of. */
export function decided({ actedOn, dropped, leftOpen }: BotShare): number {
  return actedOn + dropped + leftOpen;
}

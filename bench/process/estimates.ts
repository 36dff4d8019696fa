/** What runs and model calls are assumed to take. docs/develop/performance.md states the same figures. */

import type { Role } from "../../src/core/model/roles.ts";
import { secondsForHunks } from "../../src/ticket/hunks.ts";
import type { AgentCall, Ticket } from "../../src/ticket/ticket.ts";
import { sum } from "../rig/figures.ts";
import { SETUP, VERIFY } from "./sample.ts";

const SECONDS = { queue: 20, job: 40, agentCli: 20, setup: 45, verify: 90, oneTest: 10, warmAgentJob: 55 };

export const CI_SECONDS = SECONDS.queue + SECONDS.job + SECONDS.setup + SECONDS.verify;

export type Size = "small" | "feature";

export interface Cost {
  readonly seconds: number;
  readonly usd: number;
}

/** A worker's seconds hold the tests that it runs as it works, but not the `verify` of its trial. */
const FEATURE_CALLS: Readonly<Record<Role, Cost>> = {
  scout: { seconds: 150, usd: 0.02 },
  planner: { seconds: 295, usd: 0.89 },
  "plan-reviewer": { seconds: 135, usd: 0.48 },
  builder: { seconds: 685, usd: 1.02 },
  fixer: { seconds: 275, usd: 0.44 },
  reviewer: { seconds: 175, usd: 0.6 },
  auditor: { seconds: 225, usd: 0.79 },
  scribe: { seconds: 35, usd: 0.01 },
};

const SMALL_CALLS: Readonly<Record<Role, Cost>> = {
  ...FEATURE_CALLS,
  planner: { seconds: 110, usd: 0.36 },
  builder: { seconds: 160, usd: 0.23 },
  fixer: { seconds: 160, usd: 0.23 },
  reviewer: { seconds: 75, usd: 0.28 },
};

const SMALL_PLAN_ON_MEDIUM_TIER: Cost = { ...SMALL_CALLS.planner, usd: 0.21 };

/** One agent that does all the work in one job with a warm cache, and then one run of CI if code has changed. */
export const FLOORS = {
  answer: oneAgent(SMALL_CALLS.scout.seconds),
  look: oneAgent(SMALL_CALLS.planner.seconds),
  small: oneAgent(SMALL_CALLS.builder.seconds + SECONDS.verify) + CI_SECONDS,
  feature: oneAgent(1925) + CI_SECONDS,
};

function oneAgent(seconds: number): number {
  return SECONDS.queue + SECONDS.warmAgentJob + seconds;
}

/** Prices a run by its ticket's calls, which go side by side, and by the commands in its log. */
export function costOfRun(ticket: Ticket, log: readonly string[], size: Size): Cost {
  const calls = ticket.kind === "agent" ? ticket.calls.map((call) => costOfCall(call, size)) : [];
  const agents = Math.max(0, ...calls.map(({ seconds }) => SECONDS.agentCli + seconds));
  return {
    seconds: SECONDS.queue + SECONDS.job + agents + secondsOfLog(ticket, log),
    usd: sum(calls.map(({ usd }) => usd)),
  };
}

/** The sample's tests are so quick that every hunk is tried. At the assumed times, the job would stop at its limit. */
function secondsOfLog(ticket: Ticket, log: readonly string[]): number {
  const secondsOf = (entries: readonly string[]): number =>
    sum(entries.flatMap(commandsIn).map(secondsOfCommand));
  const search = secondsOf(log.filter((entry) => entry.startsWith("[hunks]")));
  const rest = secondsOf(log) - search;
  const terms = ticket.kind === "verify" && ticket.hunkSearch;
  return rest + (terms ? Math.min(search, secondsForHunks(terms, rest)) : 0);
}

function costOfCall({ role, tier }: AgentCall, size: Size): Cost {
  if (size === "feature") return FEATURE_CALLS[role as Role];
  return role === "planner" && tier === "medium" ? SMALL_PLAN_ON_MEDIUM_TIER : SMALL_CALLS[role as Role];
}

/** The proof of a requested fix joins several commands into one. */
function commandsIn(entry: string): string[] {
  const command = /^\[[\w-]+\] \$ (.*)/s.exec(entry)?.[1];
  return command?.replaceAll(/[()\n]/g, "").split(" && ") ?? [];
}

function secondsOfCommand(command: string): number {
  if (command === SETUP) return SECONDS.setup;
  return command === VERIFY ? SECONDS.verify : SECONDS.oneTest;
}

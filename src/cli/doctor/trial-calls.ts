/** One tiny call for each agent and model that the config's roles use. */

import { z } from "zod";
import type { Config } from "../../core/config/schema.ts";
import type { Cost } from "../../core/ledger/events.ts";
import { NO_COST } from "../../core/ledger/state.ts";
import { noPriceFor, SET_A_PRICE } from "../../core/messages/cost.ts";
import { count, spending, usd } from "../../core/messages/format.ts";
import { callFailed, holdsSecrets, invalidReport } from "../../core/messages/runs.ts";
import type { Run } from "../../core/model/facts.ts";
import { groupBy } from "../../core/model/group-by.ts";
import { REPORTS } from "../../core/model/reports.ts";
import { type Role, TIERS } from "../../core/model/roles.ts";
import { type CallTerms, issuedCall, termsOfCall, tierOf } from "../../core/runs/agent-job.ts";
import { costOfRun, sumCosts } from "../../core/runs/cost.ts";
import { withNetwork } from "../../core/runs/network.ts";
import { termsForBuilding, termsForReading } from "../../core/runs/terms.ts";
import type { AgentResult } from "../../ticket/result.ts";
import type { AgentCall, Ticket } from "../../ticket/ticket.ts";
import { type Bench, type Ending, failIn, logOf, newTicketId, runTicket, whyNoWork } from "./trial-run.ts";
import { TRIAL_FILE, trialContext, trialPrompt } from "./trial-task.ts";
import { fail, ok, type Verdict, warn } from "./verdict.ts";

/** A CLI's own instructions and tools are most of a call, and the dearest models charge over ten cents for them. */
const MAX_USD = 0.25;
const MAX_TURNS = 5;

/** A built-in agent gets the hardest schema of its roles. A custom one may do the real work, so it gets the least. */
const HARDEST_FIRST: readonly Role[] = ["planner", "auditor", "reviewer", "plan-reviewer", "scribe", "scout"];

export type TrialCall = AgentCall & CallTerms;

/** Each agent is called with each of its models and efforts, and both as a reader and a writer if it is both. */
export function callsFor(config: Config, head: string): TrialCall[] {
  const usual = (role: Role): CallTerms => termsOfCall(config, role, tierOf(config, role));
  const readers = HARDEST_FIRST.map(usual);
  const uses = [
    usual("builder"),
    ...readers.filter(({ agent }) => typeof agent === "string"),
    ...readers.filter(({ agent }) => typeof agent !== "string").toReversed(),
    usual("fixer"),
    ...(config.proof.acceptanceTests
      ? [termsOfCall(config, "builder", tierOf(config, "tester"), "tester")]
      : []),
    // A light task is planned on the medium tier, a plan may choose any for a slice, and the scribe builds docs.
    termsOfCall(config, "planner", "medium"),
    ...TIERS.map((tier) => termsOfCall(config, "builder", tier)),
    termsOfCall(config, "builder", tierOf(config, "scribe"), "scribe"),
  ];

  const tried = new Set<string>();
  return uses.flatMap((use) => {
    const { agent, role, access, effort, tier } = use;
    const { model, isBuiltIn } = issuedCall("", use);
    // A custom agent is not told the effort.
    const news = [
      [agent, model, isBuiltIn && effort],
      [agent, access],
    ]
      .map((key) => JSON.stringify(key))
      .filter((key) => !tried.has(key));
    if (news.length === 0) return [];
    for (const key of news) tried.add(key);
    return {
      ...use,
      name: `${role}-${tier}-${tried.size}`,
      prompt: trialPrompt(role, access),
      context: Object.fromEntries(Object.entries(trialContext(role, config, head))),
      maxUsd: MAX_USD,
      maxTurns: MAX_TURNS,
    };
  });
}

export function forecast(calls: readonly TrialCall[]): string {
  const isCustom = calls.some(({ agent }) => typeof agent !== "string");
  return [
    `Making ${count(calls.length, "model call")} of a few cents, each stopped at ${usd(MAX_USD)} or ${MAX_TURNS} turns.`,
    `The caps come to ${usd(capOf(calls))}.`,
    ...(isCustom ? ["They hold a custom agent only where it uses the job's model proxy."] : []),
  ].join(" ");
}

export interface TriedCalls {
  readonly verdicts: readonly Verdict[];
  readonly bill: Verdict;
}

/** The readers share a run, and each writer has its own. */
export async function tryCalls(bench: Bench, calls: readonly TrialCall[]): Promise<TriedCalls> {
  const groups = groupBy(calls, ({ access, name }) => [access === "read" ? access : name]);
  const tried = await Promise.all(
    [...groups.values()].map(async (group) => {
      const ending = await runTicket(bench.target, ticketFor(bench, group));
      return { verdicts: judgeCalls(group, ending), cost: costOf(bench.config, group, ending) };
    }),
  );
  // One cause, such as a missing key, fails many calls, and is said once.
  const alike = groupBy(
    tried.flatMap(({ verdicts }) => verdicts),
    ({ call, verdict }) => [verdict.status === "fail" ? verdict.summary : call.name],
  );
  const verdicts = [...alike.values()].flatMap((group) =>
    group.slice(0, 1).map(({ verdict }) => ({
      ...verdict,
      summary: `${group.map(({ call }) => titleOf(call)).join(", ")}: ${verdict.summary}`,
    })),
  );
  const cost = sumCosts(tried.map((each) => each.cost));
  const bill = `The calls cost ${spending(cost)}, and were capped at ${usd(capOf(calls))}.`;
  const { unpriced } = cost;
  return { verdicts, bill: unpriced ? warn(`${bill} ${noPriceFor(unpriced)}`, SET_A_PRICE) : ok(bill) };
}

/** A writer gets no `setup` or service, whose failure would hide its own. The `builder` check tries those. */
function ticketFor({ config, branches, head }: Bench, calls: readonly TrialCall[]): Ticket {
  const terms = calls.some(({ access }) => access === "write")
    ? termsForBuilding({ ...config, setup: [], services: {}, caches: [] }, branches)
    : termsForReading(config, branches, false);
  return withNetwork({ ...terms, id: newTicketId(), head, kind: "agent", calls: [...calls] }, config, []);
}

function judgeCalls(calls: readonly TrialCall[], ending: Ending): { call: TrialCall; verdict: Verdict }[] {
  const verdictOn = (call: TrialCall): Verdict => {
    if (!ending.run) return ending.failure;
    const { run } = ending;
    if (run.result?.kind !== "agent") return whyNoWork(run);
    if (run.secrets.length > 0) return failIn(holdsSecrets(run.secrets), logOf(run));
    return judgeCall(call, run.result, run);
  };
  return calls.map((call) => ({ call, verdict: verdictOn(call) }));
}

export function judgeCall(
  { name, role, agent, access }: TrialCall,
  { calls, changes, leftOut = [] }: AgentResult,
  run: Pick<Run, "url">,
): Verdict {
  const call = calls.find((each) => each.name === name);
  const isBuiltIn = typeof agent === "string";
  if (call?.outcome !== "reported") {
    const verdict = failIn(call?.reason ?? callFailed(role, role, undefined), logOf(run));
    if (call?.atCap) {
      const fix = `A task's caps are higher, but no report has been seen from it. ${logOf(run)}`;
      return warn("The model answered, but the call reached its cap before it reported.", fix);
    }
    if (verdict.fix !== logOf(run)) return verdict;
    return fail(verdict.summary, `Check \`agent\`, \`models\` and \`roles\` in the config. ${logOf(run)}`);
  }
  const { error } = REPORTS[role].safeParse(call.report);
  if (error) {
    const fix = isBuiltIn ? "Choose a model that keeps to a schema." : "Have the agent keep to its `schema`.";
    return failIn(invalidReport(role, role, z.prettifyError(error)), `${fix} ${logOf(run)}`);
  }
  // A custom agent may rightly find that it cannot do this work.
  if (isBuiltIn && access === "write" && ![...changes, ...leftOut].some(({ path }) => path === TRIAL_FILE)) {
    const fix = `Check that the model can call tools, and that any gateway passes them on. ${logOf(run)}`;
    return fail("It reported, but its shell did not make the file that it was asked for.", fix);
  }
  return ok("It gave a valid report.");
}

function costOf({ prices }: Config, calls: readonly TrialCall[], ending: Ending): Cost {
  if (!ending.run) return { ...NO_COST, isComplete: !ending.isStarted };
  const issued = calls.map((call) => issuedCall(call.name, call));
  return costOfRun(
    { tier: issued[0]?.tier ?? null, capUsd: capOf(calls), calls: issued },
    ending.run,
    prices,
  );
}

function capOf(calls: readonly TrialCall[]): number {
  return calls.length * MAX_USD;
}

function titleOf(call: TrialCall): string {
  const { model } = issuedCall(call.name, call);
  const agent = typeof call.agent === "string" ? call.agent : `\`${call.agent.command}\``;
  return `${agent}${model === null ? "" : ` with ${model}`} as ${call.role}`;
}

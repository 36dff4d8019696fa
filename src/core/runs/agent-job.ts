import { z } from "zod";
import { AGENTS } from "../../ticket/agents.ts";
import { pricesWith } from "../../ticket/prices.ts";
import type { AgentResult, CallResult, CommandRun, FileChange, LeftOut } from "../../ticket/result.ts";
import { type AgentCall, type AgentTicket, versionFor } from "../../ticket/ticket.ts";
import { type Images, imagesForTicket } from "../briefing/images.ts";
import { noteDroppedImages, recordBriefing } from "../briefing/notice.ts";
import type { Config } from "../config/schema.ts";
import type { JobName } from "../ledger/names.ts";
import type { TicketRecord } from "../ledger/state.ts";
import * as say from "../messages/runs.ts";
import { type Report, REPORTS } from "../model/reports.ts";
import { type Part, type Role, type Tier, TIERS } from "../model/roles.ts";
import type { Brief, RoleFacts } from "../prompts/contexts.ts";
import { renderPrompt } from "../prompts/render.ts";
import type { Turn } from "../turn/turn.ts";
import { escalate, type History, historyOf } from "./attempts.ts";
import type { IssuedCall } from "./call-cost.ts";
import {
  branchesOf,
  type Job,
  type JobProgress,
  openTicketOf,
  outOfTime,
  runJob,
  type Settlement,
} from "./job.ts";
import { callsToSkip, inputsOf, keepReports, keptFor } from "./kept-reports.ts";
import { usdLeft, usdLimit } from "./limits.ts";
import { termsForBuilding, termsForReading } from "./terms.ts";

interface RoleSettings extends Pick<AgentCall, "access" | "maxUsd" | "maxTurns"> {
  readonly tier: Tier;
}

const ROLE_SETTINGS: Readonly<Record<Role, RoleSettings>> = {
  scout: { tier: "small", access: "read", maxUsd: 1, maxTurns: 40 },
  planner: { tier: "large", access: "read", maxUsd: 4, maxTurns: 60 },
  "plan-reviewer": { tier: "large", access: "read", maxUsd: 2, maxTurns: 40 },
  builder: { tier: "medium", access: "write", maxUsd: 4, maxTurns: 150 },
  fixer: { tier: "medium", access: "write", maxUsd: 3, maxTurns: 100 },
  reviewer: { tier: "large", access: "read", maxUsd: 2, maxTurns: 50 },
  auditor: { tier: "large", access: "read", maxUsd: 3, maxTurns: 60 },
  scribe: { tier: "small", access: "read", maxUsd: 0.5, maxTurns: 15 },
};

/** The default models of one tier cost at least twice those of the tier below. */
const CAP_PER_TIER = 2;

export interface Call<R extends Role> {
  readonly name: string;
  /** The call's role, if it is not the job's. The call then has that role's agent, tier and caps. */
  readonly role?: R;
  facts(ticket: TicketRecord): RoleFacts[R];
}

export interface Reported<R extends Role> {
  readonly name: string;
  readonly report: Report<R>;
}

export interface AgentOutput<R extends Role> {
  /** One valid report for each call. */
  readonly reports: readonly [Reported<R>, ...Reported<R>[]];
  readonly changes: readonly FileChange[];
  readonly leftOut: readonly LeftOut[];
  readonly trial: readonly CommandRun[];
  readonly ticket: TicketRecord;
}

export interface AgentJob<R extends Role> extends Pick<Job, "isOptional" | "basis" | "waitsFor"> {
  readonly role: R;
  /** The role whose agent, tier and effort settings are used, if not those of `role`. */
  readonly playedBy?: Part | undefined;
  readonly name: JobName;
  readonly activity: string;
  readonly head: string;
  /** Whether `head` is a fork's commit. */
  readonly isFork?: boolean;
  /** Whether the agent runs code that is not a writer's. */
  readonly needsIsolation?: boolean | undefined;
  readonly calls: readonly Call<R>[];
  readonly findings?: readonly string[];
  /** The tier that the plan chose, in place of the role's. */
  readonly tier?: Tier | null;
  /** Failures that count towards a higher tier, though they were other jobs'. */
  readonly failuresElsewhere?: number;
  /** The role's report with further fields, all of which a custom agent may leave out. */
  readonly report?: z.ZodType;
  readonly merge?: AgentTicket["merge"];
  readonly trial?: ((ticket: TicketRecord) => AgentTicket["trial"]) | undefined;
  /** Images besides those of the brief. */
  readonly images?: (() => Images) | undefined;
  /** For a worker: the unfinished files to start from, and what becomes of those that a run with no report leaves. */
  readonly edits?: {
    toStartFrom(ticket: TicketRecord): FileChange[];
    keep(ticket: TicketRecord, changes: readonly FileChange[]): Pick<Settlement, "keptFiles" | "keptDigest">;
  };
  /** What one report lacks, beyond its schema. Only its own call then runs again, while a refusal by `receive` voids all. */
  faultsIn?(reported: Reported<R>, ticket: TicketRecord): string[];
  receive(output: AgentOutput<R>): Settlement | "pending";
}

export function runAgents<R extends Role>(turn: Turn, job: AgentJob<R>): JobProgress {
  const { config } = turn;
  const { needsIsolation } = job;
  const settings = ROLE_SETTINGS[job.role];
  const tier = nextTier(turn, job);
  const termsFor = settings.access === "write" ? termsForBuilding : termsForReading;
  const terms = (): ReturnType<typeof termsFor> => termsFor(config, branchesOf(turn), job.isFork ?? false);
  // A ticket's calls differ in their questions, and share their brief.
  const briefOf = (ticket: TicketRecord): Brief | undefined => job.calls[0]?.facts(ticket);
  const inputsAt = (call: Call<R>, ticket: TicketRecord): string =>
    inputsOf(ticket.head, renderCall(turn, job, call, ticket, []));
  const skipped = callsToSkip(turn, job, openTicketOf(turn, job), (name, like) => {
    const call = job.calls.find((candidate) => candidate.name === name);
    return call && inputsAt(call, { ...like, head: job.head, findings: [...(job.findings ?? [])] });
  });
  const running = { ...job, calls: job.calls.filter(({ name }) => !skipped.includes(name)) };

  return runJob(turn, {
    name: job.name,
    activity: job.activity,
    head: job.head,
    basis: job.basis,
    capUsd: capOfJob(turn, running),
    findings: job.findings ?? [],
    isOptional: job.isOptional,
    waitsFor: job.waitsFor,
    tier,
    calls: running.calls.map((call) => issuedCall(call.name, castOf(config, job, call, tier))),
    onIssued(ticket) {
      recordBriefing(turn, ticket, briefOf(ticket));
      if (job.calls.length === 1) return;
      const inputs = Object.fromEntries(running.calls.map((call) => [call.name, inputsAt(call, ticket)]));
      turn.record("ticket.panel-set", { id: ticket.id, inputs, skipped: [...skipped] });
    },
    ticket: (ticket, history) => ({
      ...terms(),
      ...(needsIsolation && { needsIsolation, version: versionFor({ ...terms(), needsIsolation }) }),
      id: ticket.id,
      kind: "agent",
      head: ticket.head,
      calls: running.calls.map((call) => renderCall(turn, running, call, ticket, history.failures)),
      merge: job.merge,
      ...editsForTicket(job, ticket),
      trial: job.trial?.(ticket),
      ...imagesForTicket(turn, briefOf(ticket), job.images?.()),
    }),
    receive: (result, ticket) => {
      if (result.kind !== "agent") return { outcome: "failed", reason: say.WRONG_RESULT };
      if (!result.hasImages) noteDroppedImages(turn, ticket);
      return receiveReports(turn, job, result, ticket);
    },
  });
}

function editsForTicket<R extends Role>(job: AgentJob<R>, ticket: TicketRecord): Pick<AgentTicket, "edits"> {
  const edits = job.edits?.toStartFrom(ticket) ?? [];
  return edits.length > 0 ? { edits } : {};
}

function nextTier<R extends Role>({ config, state }: Turn, job: AgentJob<R>): Tier {
  const first = job.tier ?? tierOf(config, job.playedBy ?? job.role);
  return escalate(first, historyOf(state, job.name), job.failuresElsewhere ?? 0);
}

/**
 * The most that the calls of a job's next attempt may spend together. What a higher tier adds is cut to the money
 * that is left, so that it never stops a task which the usual caps would let go on.
 */
export function capOfJob<R extends Role>(turn: Turn, job: AgentJob<R>): number {
  const usual = job.calls.reduce(
    (sum, { role = job.role }) => sum + capOfCall(turn, role, ROLE_SETTINGS[role].tier),
    0,
  );
  const raised = capsAt(turn, job, nextTier(turn, job));
  return raised > usual ? Math.max(usual, Math.min(raised, usdLeft(turn))) : usual;
}

function capsAt<R extends Role>(turn: Turn, job: AgentJob<R>, jobTier: Tier | null): number {
  return job.calls
    .map((call) => castOf(turn.config, job, call, jobTier))
    .reduce((sum, { role, tier }) => sum + capOfCall(turn, role, tier), 0);
}

/** A call's cap is at most a quarter of a budget, so that a small budget still lets a whole panel start. */
export function capOfCall(turn: Turn, role: Role, tier: Tier): number {
  const usual = ROLE_SETTINGS[role];
  const steps = Math.max(TIERS.indexOf(tier) - TIERS.indexOf(usual.tier), 0);
  return Math.min(usual.maxUsd * CAP_PER_TIER ** steps, usdLimit(turn) / 4, turn.config.limits.dailyUsd / 4);
}

/** A built-in agent is given by its name, and a custom one by its command. */
export function agentOf({ roles, agent }: Config, part: Part): Config["agent"] {
  return roles[part]?.agent ?? agent;
}

export function tierOf({ roles }: Config, part: Part): Tier {
  return roles[part]?.tier ?? ROLE_SETTINGS[part === "tester" ? "builder" : part].tier;
}

interface Cast extends Pick<AgentCall, "tier" | "model" | "effort"> {
  readonly role: Role;
  readonly agent: Config["agent"];
}

/** Who makes a call, when its job runs on `jobTier`. */
function castOf<R extends Role>(
  config: Config,
  job: Pick<AgentJob<R>, "role" | "playedBy">,
  call: Pick<Call<R>, "role">,
  jobTier: Tier | null,
): Cast {
  const { role = job.role } = call;
  const { playedBy = role } = job;
  const tier = call.role ? tierOf(config, role) : (jobTier ?? ROLE_SETTINGS[role].tier);
  const agent = agentOf(config, playedBy);
  // `config.models` names the default agent's models, which another vendor's agent does not know.
  const isOtherVendor =
    typeof agent === "string" && typeof config.agent === "string" && agent !== config.agent;
  const model = isOtherVendor ? null : (config.models[tier] ?? null);
  return { role, agent, tier, model, effort: config.roles[playedBy]?.effort ?? null };
}

export type CallTerms = Cast & Pick<AgentCall, "access" | "schema" | "prices">;

/** What a role's call on `tier` is, apart from its question and its caps. `doctor` tries calls on these terms. */
export function termsOfCall(config: Config, role: Role, tier: Tier, playedBy?: Part): CallTerms {
  return termsOf(config, castOf(config, { role, playedBy }, {}, tier));
}

function termsOf({ prices }: Config, cast: Cast, report: z.ZodType = REPORTS[cast.role]): CallTerms {
  const { access } = ROLE_SETTINGS[cast.role];
  return { ...cast, access, schema: schemaOf(report), prices: pricesWith(prices) };
}

export function issuedCall(name: string, { role, agent, tier, model }: Cast): IssuedCall {
  const isBuiltIn = typeof agent === "string";
  return { name, role, tier, model: model ?? (isBuiltIn ? AGENTS[agent].models[tier] : null), isBuiltIn };
}

function renderCall<R extends Role>(
  turn: Turn,
  job: AgentJob<R>,
  call: Call<R>,
  ticket: TicketRecord,
  failures: History["failures"],
): AgentCall {
  const { config, state } = turn;
  const { role = job.role } = call;
  const cast = castOf(config, job, call, ticket.tier);
  const context = {
    ...call.facts(ticket),
    failedAttempts: failures.slice(-3).map(({ reason }) => reason),
    guidance: state.retries.map(({ text }) => text).filter(Boolean),
  };
  return {
    name: call.name,
    ...termsOf(config, cast, job.report),
    prompt: renderPrompt(role, context),
    context: Object.fromEntries(Object.entries(context)),
    // The ticket's cap stands, even if a budget has changed since it was issued.
    maxUsd: capOfCall(turn, role, cast.tier) * (ticket.capUsd / capsAt(turn, job, ticket.tier)),
    maxTurns: ROLE_SETTINGS[role].maxTurns,
  };
}

const schemas = new Map<z.ZodType, AgentCall["schema"]>();

function schemaOf(report: z.ZodType): AgentCall["schema"] {
  const schema = schemas.get(report) ?? z.toJSONSchema(report, { target: "draft-7" });
  schemas.set(report, schema);
  return schema;
}

/** The job gets its reports only once every call has a sound one. Until then, the sound ones are kept. */
function receiveReports<R extends Role>(
  turn: Turn,
  job: AgentJob<R>,
  result: AgentResult,
  ticket: TicketRecord,
): Settlement | "pending" {
  const { changes, leftOut = [], trial = [] } = result;
  const kept = keptFor(turn, job.name).map(
    ({ name, report }) => ({ name, report, outcome: "reported" }) as const,
  );
  const given: { name: string; report: unknown }[] = [];
  const reports: Reported<R>[] = [];
  const setbacks: Settlement[] = [];
  for (const { name, role = job.role } of job.calls) {
    const call = (ticket.panel?.skipped.includes(name) ? kept : result.calls).find(
      (each) => each.name === name,
    );
    if (call?.outcome !== "reported") {
      setbacks.push({ ...setbackOf(role, name, call, ticket), ...job.edits?.keep(ticket, changes) });
      continue;
    }
    const { data, error } = (job.report ?? REPORTS[role]).safeParse(call.report);
    const reported = { name, report: data as Report<R> };
    const faults = error
      ? [say.invalidReport(role, name, z.prettifyError(error))]
      : (job.faultsIn?.(reported, ticket) ?? []);
    if (faults.length > 0) setbacks.push(refuse(faults));
    else {
      given.push(call);
      reports.push(reported);
    }
  }

  const [first, ...rest] = reports;
  if (!first || setbacks.length > 0) {
    keepReports(turn, ticket, given);
    return gravestOf(setbacks);
  }
  const settlement = job.receive({ reports: [first, ...rest], changes, leftOut, trial, ticket });
  if (settlement !== "pending") keepReports(turn, ticket, []);
  return settlement;
}

function setbackOf(
  role: Role,
  name: string,
  call: Exclude<CallResult, { outcome: "reported" }> | undefined,
  ticket: TicketRecord,
): Settlement {
  if (call?.timedOut) return outOfTime(ticket, say.callFailed(role, name, call.reason));
  if (call?.outcome !== "outage")
    return { ...refuse([say.callFailed(role, name, call?.reason)]), ...(call?.atCap && { atCap: true }) };
  const obstacle = call.cause === "sign-in" ? "setup" : call.cause;
  return { outcome: "outage", reason: call.reason, obstacle, resumeAt: call.resumeAt };
}

/** What needs a person or a pause comes first, and a run that met an outage is no attempt. */
function gravestOf(setbacks: readonly Settlement[]): Settlement {
  return (
    setbacks.find(({ outOfMinutes, obstacle }) => outOfMinutes ?? obstacle) ??
    setbacks.find(({ outcome }) => outcome === "outage") ?? {
      ...(setbacks.find(({ atCap }) => atCap) ?? setbacks[0]),
      ...refuse(setbacks.map(({ reason }) => reason)),
    }
  );
}

export function refuse(problems: readonly string[]): Settlement {
  return { outcome: "failed", reason: problems.join("\n") };
}

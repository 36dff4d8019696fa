import { z } from "zod";
import type { AgentResult, CallResult, CommandRun, FileChange, LeftOut } from "../../ticket/result.ts";
import { type AgentCall, type AgentTicket, versionFor } from "../../ticket/ticket.ts";
import { type Images, imagesForTicket } from "../briefing/images.ts";
import { noteDroppedImages, recordBriefing } from "../briefing/notice.ts";
import type { Config } from "../config/schema.ts";
import type { JobName } from "../ledger/names.ts";
import type { TicketRecord } from "../ledger/state.ts";
import * as say from "../messages/runs.ts";
import { type Report, REPORTS } from "../model/reports.ts";
import type { Part, Role, Tier } from "../model/roles.ts";
import type { Brief, RoleFacts } from "../prompts/contexts.ts";
import { renderPrompt } from "../prompts/render.ts";
import type { Turn } from "../turn/turn.ts";
import { escalate, type History } from "./attempts.ts";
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
import { usdLimit } from "./limits.ts";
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
    keep(ticket: TicketRecord, changes: readonly FileChange[]): Pick<Settlement, "keptFiles">;
  };
  /** What one report lacks, beyond its schema. Only its own call then runs again, while a refusal by `receive` voids all. */
  faultsIn?(reported: Reported<R>, ticket: TicketRecord): string[];
  receive(output: AgentOutput<R>): Settlement | "pending";
}

export function runAgents<R extends Role>(turn: Turn, job: AgentJob<R>): JobProgress {
  const { config } = turn;
  const { needsIsolation } = job;
  const settings = ROLE_SETTINGS[job.role];
  const firstTier = job.tier ?? tierOf(config, job.playedBy ?? job.role);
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
    tier: (history) => escalate(firstTier, history, job.failuresElsewhere ?? 0),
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
      ...(config.transcripts && { transcripts: true }),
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

/** The most that a job's calls may spend together. */
export function capOfJob<R extends Role>(turn: Turn, job: Pick<AgentJob<R>, "role" | "calls">): number {
  return job.calls.reduce((sum, { role = job.role }) => sum + capOfCall(turn, role), 0);
}

/** A call's cap is at most a quarter of a budget, so that a small budget still lets a whole panel start. */
function capOfCall(turn: Turn, role: Role): number {
  return Math.min(ROLE_SETTINGS[role].maxUsd, usdLimit(turn) / 4, turn.config.limits.dailyUsd / 4);
}

/** A built-in agent is given by its name, and a custom one by its command. */
export function agentOf({ roles, agent }: Config, part: Part): Config["agent"] {
  return roles[part]?.agent ?? agent;
}

function tierOf({ roles }: Config, part: Part): Tier {
  return roles[part]?.tier ?? ROLE_SETTINGS[part === "tester" ? "builder" : part].tier;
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
  const { playedBy = role } = job;
  const { access, maxTurns } = ROLE_SETTINGS[role];
  const tier = call.role ? tierOf(config, role) : (ticket.tier ?? ROLE_SETTINGS[role].tier);
  const context = {
    ...call.facts(ticket),
    failedAttempts: failures.slice(-3).map(({ reason }) => reason),
    guidance: state.retries.map(({ text }) => text).filter(Boolean),
  };
  const agent = agentOf(config, playedBy);
  // `config.models` names the default agent's models, which another vendor's agent does not know.
  const isOtherVendor =
    typeof agent === "string" && typeof config.agent === "string" && agent !== config.agent;
  return {
    name: call.name,
    role,
    agent,
    tier,
    model: isOtherVendor ? null : (config.models[tier] ?? null),
    effort: config.roles[playedBy]?.effort ?? null,
    access,
    prompt: renderPrompt(role, context),
    schema: schemaOf(job.report ?? REPORTS[role]),
    context: Object.fromEntries(Object.entries(context)),
    // The ticket's cap stands, even if a budget has changed since it was issued.
    maxUsd: capOfCall(turn, role) * (ticket.capUsd / capOfJob(turn, job)),
    maxTurns,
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
  if (call?.outcome !== "outage") return refuse([say.callFailed(role, name, call?.reason)]);
  const obstacle = call.cause === "sign-in" ? "setup" : call.cause;
  return { outcome: "outage", reason: call.reason, obstacle, resumeAt: call.resumeAt };
}

/** What needs a person or a pause comes first, and a run that met an outage is no attempt. */
function gravestOf(setbacks: readonly Settlement[]): Settlement {
  return (
    setbacks.find(({ outOfMinutes, obstacle }) => outOfMinutes ?? obstacle) ??
    setbacks.find(({ outcome }) => outcome === "outage") ?? {
      ...setbacks[0],
      ...refuse(setbacks.map(({ reason }) => reason)),
    }
  );
}

export function refuse(problems: readonly string[]): Settlement {
  return { outcome: "failed", reason: problems.join("\n") };
}

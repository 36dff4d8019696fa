import type { Result } from "../../ticket/result.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import { isRestricted } from "../config/network.ts";
import type { EventData } from "../ledger/events.ts";
import { type JobName, ticketId, writeName } from "../ledger/names.ts";
import { receiptOf, type Refusals, type TicketRecord } from "../ledger/state.ts";
import { mayHaveHappened } from "../ledger/writes.ts";
import { blocks } from "../messages/format.ts";
import { agentNeedsHost, refusedHosts } from "../messages/network.ts";
import { noResult } from "../messages/no-result.ts";
import { secretRemoved } from "../messages/push-protection.ts";
import * as say from "../messages/runs.ts";
import type { Run } from "../model/facts.ts";
import type { Tier } from "../model/roles.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { RefusedWrite } from "../turn/desired.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";
import {
  backOffUntil,
  type History,
  historyOf,
  isTooMuchWork,
  MAX_DOUBTS,
  MAX_FAILURES,
  MAX_OUTAGES,
  usagePause,
} from "./attempts.ts";
import { baseBranchOf, headOfBranch } from "./base.ts";
import { costOfRun, usdByRole } from "./cost.ts";
import { limitInTheWay } from "./limits.ts";
import { forLearning, namesRefusedHost, refusalsIn, standingRefusals, withNetwork } from "./network.ts";

export const RUN_MUST_APPEAR_WITHIN = 5 * MINUTE;
const RESULT_IS_LISTED_WITHIN = 20 * SECOND;
/** What a run may take beyond the ticket's own time, as it waits for a runner and sets up. */
const ROOM_FOR_QUEUE = 90 * MINUTE;
/** The `timeout-minutes` that `init` first wrote. GitHub cancels a job that reaches it, and does not say why. */
const USUAL_JOB_MINUTES = 120;

export type Settlement = Pick<
  EventData<"ticket.settled">,
  | "outcome"
  | "reason"
  | "obstacle"
  | "resumeAt"
  | "outOfMinutes"
  | "leftOut"
  | "keptFiles"
  | "keptDigest"
  | "atCap"
  | "isResultLost"
>;
export const DONE: Settlement = { outcome: "done", reason: "" };

/** The settlement of a run that counts as neither a success nor an attempt. */
export const DROPPED: Settlement = { outcome: "dropped", reason: "" };

export type WorkResult = Extract<Result, { kind: "agent" | "verify" }>;

/** Work for GitHub Actions. Each attempt at it is one ticket, and one run. */
export interface Job {
  readonly name: JobName;
  /** The job as people are shown it, such as "Building s1". */
  readonly activity: string;
  readonly head: string;
  /** A digest of the settings that the result depends on. A run that began under others is cancelled. */
  readonly basis?: string | undefined;
  readonly capUsd: number;
  readonly findings: readonly string[];
  /** Whether the work can do without this job. If so, a dispatch that GitHub refuses is not tried again. */
  readonly isOptional?: boolean | undefined;
  /** Set if the run is to be open, to learn the hosts of the branch whose head it verifies. */
  readonly learns?: TicketRecord["learns"];
  /** Work that must end before a ticket is issued. It gives null once it has. */
  readonly waitsFor?: ((job: Job) => JobProgress | null) | undefined;
  /** The tier and the calls of the next attempt, if it is an agent's. */
  readonly tier: Tier | null;
  readonly calls?: TicketRecord["calls"];
  /** Called once for each attempt, to record what must be known of its ticket later. */
  onIssued?(record: TicketRecord): void;
  ticket(record: TicketRecord, history: History): Ticket;
  /** Records what the result means. "pending" keeps the ticket open while writes go out. */
  receive(result: WorkResult, record: TicketRecord, run: Run): Settlement | "pending";
}

export interface JobProgress extends Progress {
  /** Set while GitHub refuses to start the run. */
  readonly refusal?: RefusedWrite;
}

/** Moves a job one step on. Call it for as long as the state lacks what `receive` records. */
export function runJob(turn: Turn, job: Job): JobProgress {
  const history = historyOf(turn.state, job.name);
  const open = openTicketOf(turn, job);
  if (open) return follow(turn, job, open, history);

  const { outagesInARow } = history;
  const { runMinutes } = turn.config.limits;
  const asking = reasonToAsk(turn, job, history);
  if (asking) return withRefusals(turn, history, asking);
  const pause = job.capUsd > 0 ? usagePause(turn.state) : null;
  if (pause && !turn.hasReached(pause.until)) return say.pausedByProvider(pause.settled, pause.until);
  const retryAt = backOffUntil(history);
  if (!turn.hasReached(retryAt)) return say.backingOff(job.activity, outagesInARow, retryAt);
  const awaited = job.waitsFor?.(job);
  if (awaited) return awaited;
  const limit = limitInTheWay(turn, job.activity, job.capUsd);
  if (limit) return limit;

  const id = ticketId(turn.situation.number, turn.state.tickets.length + 1, turn.situation.nonce);
  const { name, activity, head, capUsd, findings } = job;
  turn.record("ticket.issued", {
    id,
    job: name,
    activity,
    head,
    capUsd,
    minutes: runMinutes,
    ...(turn.config.docker && { hasDocker: true }),
    ...(job.basis && { basis: job.basis }),
    ...(job.learns && { learns: job.learns }),
    tier: job.tier,
    ...(job.calls && { calls: job.calls }),
    findings: [...findings],
  });
  const issued = turn.state.tickets.at(-1);
  if (issued) job.onIssued?.(issued);
  turn.keepRun(id);
  return { headline: job.activity };
}

/** Why no further attempt is made until a person acts, or null if one may be. */
function reasonToAsk(
  turn: Turn,
  { activity }: Job,
  { countedFailures, outagesInARow }: History,
): Progress | null {
  const last = countedFailures.at(-1);
  if ((last?.outOfMinutes ?? 0) >= turn.config.limits.runMinutes)
    return say.outOfTime(activity, countedFailures);
  if (countedFailures.length >= MAX_FAILURES) return say.tooManyFailures(activity, countedFailures);
  if (isTooMuchWork(countedFailures)) return say.tooMuchWork(activity, countedFailures);
  // No stronger model can allow a host.
  if (last && namesRefusedHost(last.reason, refusalsBehind(turn, [last])))
    return agentNeedsHost(activity, last);
  if (countedFailures.filter(({ outcome }) => outcome === "doubted").length >= MAX_DOUBTS)
    return say.agentIsStuck(activity, countedFailures);
  if (outagesInARow.at(-1)?.isResultLost) return say.resultLost(activity, outagesInARow);
  if (outagesInARow.at(-1)?.obstacle === "setup") return say.cannotRun(activity, outagesInARow);
  return outagesInARow.length >= MAX_OUTAGES ? say.tooManyOutages(activity, outagesInARow) : null;
}

function refusalsBehind(turn: Turn, attempts: readonly { id: string }[]): Refusals | undefined {
  return standingRefusals(
    turn,
    turn.state.tickets.filter((ticket) => attempts.some(({ id }) => id === ticket.id)),
  );
}

function withRefusals(turn: Turn, { countedFailures, outagesInARow }: History, progress: Progress): Progress {
  const { ask } = progress;
  const refused = refusedHosts(refusalsBehind(turn, [...countedFailures, ...outagesInARow]));
  return ask ? { ...progress, ask: { ...ask, advice: blocks(ask.advice, refused) } } : progress;
}

/** The config is read at each dispatch, so one that is sent late is as restricted as the repository is by then. */
function ticketToSend({ config, state }: Turn, job: Job, record: TicketRecord, history: History): Ticket {
  const ticket = job.ticket(record, history);
  if (record.learns && isRestricted(config)) return forLearning(ticket, config);
  return withNetwork(ticket, config, state.learning?.hosts ?? []);
}

export function openTicketOf({ state }: Turn, job: Pick<Job, "name" | "basis">): TicketRecord | undefined {
  return state.tickets.findLast(
    ({ job: name, settled, basis = job.basis }) => name === job.name && !settled && basis === job.basis,
  );
}

function follow(turn: Turn, job: Job, ticket: TicketRecord, history: History): JobProgress {
  const dispatch = writeName.dispatch(ticket.id);
  if (!job.isOptional || !turn.state.writes.get(dispatch)?.refusal) turn.keepRun(ticket.id);
  const dispatched = turn.write(dispatch, () => ({
    kind: "dispatch",
    ticket: ticketToSend(turn, job, ticket, history),
    ref: turn.snapshot.repository.defaultBranch,
  }));
  if (!dispatched) {
    const refusal = turn.refusedWrites.find(({ name }) => name === dispatch);
    return { ...say.running(job.activity, history.failures, undefined), ...(refusal && { refusal }) };
  }

  if (dispatched.secrets) tellOfSecrets(turn, dispatched.secrets);

  const run = runOf(turn, ticket);
  const settlement = run?.status === "completed" ? judge(turn, job, ticket, run) : giveUp(turn, ticket, run);
  if (settlement !== "pending") endTicket(turn, ticket, run, settlement);
  return say.running(job.activity, history.failures, run?.url);
}

/** Every later run may quote the same text, so each kind of secret is mentioned once. */
function tellOfSecrets(turn: Turn, kinds: readonly string[]): void {
  const name = writeName.secretRemoved(kinds);
  if (!turn.state.outbox.some((queued) => queued.name === name))
    turn.say(name, turn.situation.number, secretRemoved(kinds));
}

function judge(turn: Turn, job: Job, ticket: TicketRecord, run: Run): Settlement | "pending" {
  const { result } = run;
  if (run.conclusion === "cancelled" && turn.state.writes.has(writeName.cancel(ticket.id))) {
    const isOverdue = turn.now >= dispatchedAt(turn, ticket) + longestRun(ticket);
    return isOverdue ? { outcome: "outage", reason: say.RUN_OVERDUE } : DROPPED;
  }
  const wasCutOff = run.conclusion === "cancelled" || run.conclusion === "timed_out";
  if (
    wasCutOff &&
    run.breakdown?.at !== "queue" &&
    run.minutes >= Math.min(minutesOf(ticket), USUAL_JOB_MINUTES)
  )
    return { outcome: "outage", reason: say.jobCutOff(run.minutes), obstacle: "setup" };
  const mayYetBeListed =
    run.conclusion !== "cancelled" && (!result || result.kind === "duplicate" || run.jobs.length === 0);
  if (mayYetBeListed && !turn.hasReached(run.updatedAt + RESULT_IS_LISTED_WITHIN)) return "pending";
  if (!result || result.kind === "duplicate") return withoutResult(ticket, run);
  if (result.kind === "malformed" && !result.needsPerson) return { outcome: "failed", reason: result.reason };
  if (result.kind === "error" && result.timedOut) return outOfTime(ticket, result.reason);
  if (result.kind === "error" || result.kind === "malformed") {
    return { outcome: "outage", reason: result.reason, obstacle: result.needsPerson ? "setup" : undefined };
  }
  if (result.ticket !== ticket.id || result.head !== ticket.head) {
    return { outcome: "failed", reason: say.WRONG_RESULT };
  }
  if (result.kind === "agent" && run.secrets.length > 0)
    return { outcome: "failed", reason: say.holdsSecrets(run.secrets) };
  const refusals = refusalsIn(result.network);
  if (refusals && !ticket.refusals) turn.record("ticket.hosts-refused", { id: ticket.id, refusals });
  return job.receive(result, ticket, run);
}

/** Storage stays full for hours, and each try would pay for the work again. */
function withoutResult({ tier }: TicketRecord, { conclusion, breakdown }: Run): Settlement {
  const isResultLost = breakdown?.at === "upload" || (breakdown?.at === "action-and-upload" && tier !== null);
  return {
    outcome: "outage",
    reason: noResult(conclusion, breakdown),
    ...(isResultLost && { isResultLost }),
  };
}

/** Cancels a run that is overdue, and settles it as an outage. A run that never appeared is one too. */
function giveUp(turn: Turn, ticket: TicketRecord, run: Run | null): Settlement | "pending" {
  const since = dispatchedAt(turn, ticket);
  if (!turn.hasReached(since + (run ? longestRun(ticket) : RUN_MUST_APPEAR_WITHIN))) return "pending";
  if (run && !cancel(turn, ticket, run)) return "pending";
  return { outcome: "outage", reason: run ? say.RUN_OVERDUE : say.RUN_NEVER_APPEARED };
}

/** Cancels the runs that no rule has kept in this turn, and records what they cost. */
export function dropUnwantedTickets(turn: Turn): void {
  for (const ticket of turn.state.tickets) {
    if (ticket.settled || turn.isRunKept(ticket.id)) continue;
    const maybeSent = mayHaveHappened(turn.state.writes.get(writeName.dispatch(ticket.id)));
    const run = maybeSent ? runOf(turn, ticket) : null;
    if (run && run.status !== "completed") cancel(turn, ticket, run);
    const isOver = !maybeSent || run?.status === "completed" || giveUp(turn, ticket, run) !== "pending";
    if (isOver) endTicket(turn, ticket, run, DROPPED);
  }
}

function endTicket(turn: Turn, ticket: TicketRecord, run: Run | null, settlement: Settlement): void {
  const { prices } = turn.config;
  const byRole = run && settlement.outcome === "done" && usdByRole(ticket, run, prices);
  turn.record("ticket.settled", {
    id: ticket.id,
    ...settlement,
    reason: settlement.reason.slice(0, 8000),
    url: run?.url ?? null,
    cost: costOfRun(ticket, run, prices),
    ...(byRole && { usdByRole: byRole }),
  });
}

export function minutesOf({ minutes = 30 }: TicketRecord): number {
  return minutes;
}

function longestRun(ticket: TicketRecord): number {
  return minutesOf(ticket) * MINUTE + ROOM_FOR_QUEUE;
}

/**
 * Settles a run that timed out. The same work would take as long again, so a person is asked unless the limit
 * is raised.
 */
export function outOfTime(ticket: TicketRecord, reason: string): Settlement {
  return { outcome: "failed", reason, outOfMinutes: minutesOf(ticket) };
}

/** The branches that a ticket names for its workspace. */
export function branchesOf(turn: Turn): NonNullable<Ticket["branches"]> {
  const [{ defaultBranch }, base] = [turn.snapshot.repository, baseBranchOf(turn)];
  return { default: defaultBranch, base: headOfBranch(turn, base) === null ? defaultBranch : base };
}

function dispatchedAt({ state }: Turn, ticket: TicketRecord): number {
  return receiptOf(state, writeName.dispatch(ticket.id))?.at ?? ticket.at;
}

export function runOf(turn: Turn, ticket: TicketRecord): Run | null {
  const runId = receiptOf(turn.state, writeName.dispatch(ticket.id))?.id;
  return turn.facts.get("run", { ticket: ticket.id, runId: runId ? Number(runId) : null });
}

function cancel(turn: Turn, ticket: TicketRecord, run: Run): boolean {
  return turn.tryWrite(writeName.cancel(ticket.id), () => ({ kind: "cancel-run", runId: run.id }));
}

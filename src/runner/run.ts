import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { type Result, RESULT_VERSION, type Usage, wentAsRequired } from "../ticket/result.ts";
import type { Ticket } from "../ticket/ticket.ts";
import type { AgentAdapter } from "./agents/adapter.ts";
import { publishable } from "./collect/publishable.ts";
import { checkCaches } from "./home/caches.ts";
import { checkDocker } from "./isolation/docker.ts";
import { isWithheld, secretsOf } from "./isolation/environment.ts";
import { checkFork } from "./isolation/fork.ts";
import { chooseIsolation } from "./isolation/isolation.ts";
import { markSecrets } from "./isolation/marked-secrets.ts";
import { checkRestriction } from "./isolation/restriction.ts";
import { runAgents } from "./jobs/agent-job.ts";
import { runVerification } from "./jobs/verify-job.ts";
import { SYSTEM_WIRE, type Wire } from "./network/wire.ts";
import { fetchTicket, hasEarlierRun } from "./support/github.ts";
import { type Job, messageOf, NeedsPerson } from "./support/job.ts";
import { mask } from "./support/mask.ts";
import { createScratch, removeScratch } from "./support/scratch.ts";
import type { Work } from "./work.ts";

/** A timer with a longer delay overflows, and fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const DUE: Readonly<Record<string, string>> = { "proof-base": "fail", service: "stay up" };

const CANCELLED = "The job was cancelled.";

const ISOLATION_OFF =
  "::warning title=Slicewise isolation is off::SLICEWISE_ISOLATION is off, so agents and the repository's commands can read this job's model key and tokens, and forge its result. Remove that variable.";

interface Overrides {
  /** This adapter replaces every agent, so that nothing is installed or signed in. */
  readonly runAgent?: AgentAdapter | undefined;
  /** Changes the ticket before it runs, such as to drop its trial as an older Action does. */
  readonly alter?: (ticket: Ticket) => Ticket;
  /** Replaces the way in which a restricted network finds and calls hosts. */
  readonly wire?: Wire | undefined;
}

/** Runs one ticket. It touches no state of the process, and every failure comes back as a result. */
export async function runJob(
  given: Job,
  overrides: Overrides = {},
): Promise<{ result: Result; passed: boolean }> {
  const spent = new Map<string, Usage>();
  const job: Job = {
    ...given,
    obtained: new Set(),
    marked: new Set(),
    spent,
    log: (text) => given.log(mask(text, secretsOf(job))),
  };
  if (job.isolation === "off") job.log(ISOLATION_OFF);
  // The Actions runner obeys commands in the log, which from here on holds untrusted text.
  const resumeToken = randomUUID();
  job.log(`::stop-commands::${resumeToken}`);

  let scratchDir: string | undefined;
  let result: Result;
  try {
    scratchDir = await createScratch(job);
    const done = await runTicket(job, scratchDir, overrides);
    result = publishable(done, secretsOf(job));
  } catch (error) {
    const reason = job.signal?.aborted ? CANCELLED : messageOf(error);
    const lasting = error instanceof NeedsPerson && !job.signal?.aborted ? { needsPerson: true } : {};
    const paid = spent.size > 0 ? { usage: [...spent.values()] } : {};
    result = publishable({ ...envelope(job), kind: "error", reason, ...lasting, ...paid }, secretsOf(job));
  }

  // A cancelled step has ten seconds left, and clean-up can take longer.
  await job.save?.(result);
  if (scratchDir) await removeScratch(job, scratchDir);

  const problems = problemsOf(result);
  job.log(problems.length > 0 ? problems.join("\n") : "Done.");
  job.log(`::${resumeToken}::`);
  return { result, passed: problems.length === 0 };
}

async function runTicket(
  job: Job,
  scratchDir: string,
  { runAgent, alter, wire = SYSTEM_WIRE }: Overrides,
): Promise<Result> {
  if (job.runAttempt > 1) return { ...envelope(job), kind: "duplicate" };
  const ticket = await fetchTicket(job).then(alter);
  if (await hasEarlierRun(job)) return { ...envelope(job), kind: "duplicate" };

  markSecrets(job, ticket);
  const withheld = ticket.env.filter((name) => isWithheld(name, job.env));
  if (withheld.length > 0) job.log(`Commands never see ${withheld.join(", ")}, though \`env\` asks for it.`);

  checkCaches(ticket);
  checkDocker(job, ticket);
  checkFork(job, ticket);
  checkRestriction(ticket);

  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`the time limit of ${ticket.timeoutMinutes} minutes was reached.`)),
    Math.min(ticket.timeoutMinutes * 60_000, MAX_TIMER_MS),
  );
  const signal = job.signal ? AbortSignal.any([job.signal, deadline.signal]) : deadline.signal;
  // Every concurrent call listens to this signal, and Node would warn of a leak.
  setMaxListeners(0, signal);

  try {
    const isolation = await chooseIsolation({ job, ticket, scratchDir, signal, wire });
    const work: Work = { job, ticket, scratchDir, signal, isolation };
    const common = { ...envelope(job), head: ticket.head, isIsolated: isolation.isOn };
    const result: Result =
      ticket.kind === "agent"
        ? {
            ...common,
            kind: "agent",
            ...(ticket.images && { hasImages: true }),
            ...(await runAgents(work, ticket, runAgent)),
          }
        : { ...common, kind: "verify", ...(await runVerification(work, ticket)) };
    // A cancelled job's failures are not the agent's or the code's.
    job.signal?.throwIfAborted();
    return { ...result, ...(isolation.network && { network: isolation.network.report() }) };
  } finally {
    clearTimeout(timer);
  }
}

function envelope(job: Job): Pick<Result, "version" | "ticket"> {
  return { version: RESULT_VERSION, ticket: job.ticketId };
}

/** Returns the reasons why the job must fail, or none if it passed. */
function problemsOf(result: Result): string[] {
  switch (result.kind) {
    case "agent":
      return result.calls.flatMap((call) =>
        call.outcome === "reported" ? [] : `[${call.name}] ${call.reason}`,
      );
    case "verify":
      return result.commands
        .filter((run) => !wentAsRequired(run))
        .map(({ stage, command }) => `[${stage}] Had to ${DUE[stage] ?? "pass"}: ${command}`);
    case "error":
      return [result.reason];
    case "duplicate":
      // A duplicate run fails, so that re-running a red job can never turn it green.
      return [
        "This ticket has had its run, so nothing was done. To try again, comment `/sw retry` on the task.",
      ];
  }
}

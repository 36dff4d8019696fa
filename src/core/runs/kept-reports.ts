/** When part of a panel gives no report, the others' reports are kept, and only the missing calls run again. */

import { createHash } from "node:crypto";
import type { AgentCall } from "../../ticket/ticket.ts";
import type { JobName } from "../ledger/names.ts";
import type { KeptReport, TicketRecord } from "../ledger/state.ts";
import type { Turn } from "../turn/turn.ts";

/**
 * The facts that may differ from one attempt to the next. A review runs beside its commit's verification, and
 * counts though it never saw the outcome, which the last four tell.
 */
const PASSING_FACTS = new Set([
  "failedAttempts",
  "verification",
  "isUnconfirmed",
  "predatesTests",
  "unneededLines",
]);

/** A digest of all that a call's report depends on. */
export function inputsOf(head: string, { role, agent, model, effort, schema, context }: AgentCall): string {
  const facts = Object.entries(context).filter(([name]) => !PASSING_FACTS.has(name));
  const inputs = JSON.stringify([head, role, agent, model, effort, schema, facts]);
  return createHash("sha256").update(inputs).digest("hex");
}

export function keptFor({ state }: Turn, job: JobName): readonly KeptReport[] {
  return state.keptReports.get(job) ?? [];
}

/**
 * The calls that the job's open ticket leaves out or, if there is none, that the next can leave out. `inputsNow`
 * gives a call's inputs as they would be today, for a ticket like the one that it ran under.
 */
export function callsToSkip(
  turn: Turn,
  job: { readonly name: JobName; readonly calls: readonly { readonly name: string }[] },
  open: TicketRecord | undefined,
  inputsNow: (name: string, like: TicketRecord) => string | undefined,
): readonly string[] {
  if (open) return open.panel?.skipped ?? [];
  const names = keptFor(turn, job.name).flatMap(({ name, ticket, inputs }) => {
    const like = turn.state.tickets.findLast(({ id }) => id === ticket);
    return like && inputsNow(name, like) === inputs ? [name] : [];
  });
  // A job ends with a run, so one that has shrunk to its kept reports repeats a call.
  return names.slice(0, job.calls.length - 1);
}

/** Makes these the job's kept reports. Those of the ticket's own calls are bound to the inputs that it recorded. */
export function keepReports(
  turn: Turn,
  { id, job, panel }: TicketRecord,
  given: readonly { readonly name: string; readonly report: unknown }[],
): void {
  const before = keptFor(turn, job);
  const reports = given.flatMap(({ name, report }): KeptReport[] => {
    if (panel?.skipped.includes(name)) return before.filter((kept) => kept.name === name);
    const inputs = panel?.inputs[name];
    return inputs === undefined ? [] : [{ name, ticket: id, inputs, report }];
  });
  if (JSON.stringify(reports) !== JSON.stringify(before)) turn.record("reports.kept", { job, reports });
}

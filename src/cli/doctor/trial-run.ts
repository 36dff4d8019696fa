/** Sends one of `doctor --run`'s tickets and reads its run, through the server's own client. */

import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Config } from "../../core/config/schema.ts";
import { noResult } from "../../core/messages/no-result.ts";
import { RUN_NEVER_APPEARED, WRONG_RESULT } from "../../core/messages/runs.ts";
import { WRITES } from "../../core/messages/troubles.ts";
import type { Run } from "../../core/model/facts.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import { RUN_MUST_APPEAR_WITHIN } from "../../core/runs/job.ts";
import { Refusal } from "../../github/errors.ts";
import type { RepositoryClient } from "../../github/github.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import { printable } from "../support/terminal.ts";
import type { Target } from "./target.ts";
import { fail, type Verdict } from "./verdict.ts";

/** The run is awaited for this long beyond the ticket's own time limit. */
const EXTRA_MINUTES = 15;
const LONGEST_PAUSE = 10 * SECOND;
/** GitHub's lists lag, so a finished run's result may take a few looks to show. */
const LOOKS_FOR_RESULT = 3;
const FAILED_READS_IN_A_ROW = 5;
const STEPS: Record<Run["status"], string> = {
  queued: "Waiting for a runner",
  running: "The commands are running",
  completed: "Waiting for the run's result",
};

/** What all the parts of a trial share. `head` is the base's commit. */
export interface Bench {
  readonly target: Target;
  readonly config: Config;
  readonly branches: NonNullable<Ticket["branches"]>;
  readonly head: string;
}

/** A finished run, or else why there is none. `isStarted` tells whether GitHub took the ticket. */
export type Ending =
  { readonly run: Run } | { readonly run: null; readonly failure: Verdict; readonly isStarted: boolean };

/** The id names no issue, unlike that of a task's ticket, so a running server ignores the run. */
export function newTicketId(): string {
  return `doctor-${randomBytes(6).toString("hex")}`;
}

/** Gives GitHub's refusal as a value. Any other error is thrown. */
export async function orRefusal<T>(write: Promise<T>): Promise<T | Refusal> {
  try {
    return await write;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export async function runTicket(
  { client, repository }: Target,
  ticket: Ticket,
  onStep: (step: string) => void = () => undefined,
): Promise<Ending> {
  const minutes = ticket.timeoutMinutes + EXTRA_MINUTES;
  const runs = `${repository.html_url}/actions`;
  const noRun = (summary: string, fix: string, isStarted = true): Ending => ({
    run: null,
    failure: fail(summary, fix),
    isStarted,
  });

  const receipt = await orRefusal(
    client.send({ kind: "dispatch", ticket, ref: repository.default_branch }, ticket.id),
  );
  if (receipt instanceof Refusal) {
    const fix = receipt.secrets
      ? "Take it out of the config's commands, and revoke it if it is real."
      : `Check that ${repository.html_url}/settings/actions lets this App run workflows. ${WRITES.dispatch[1]}`;
    return noRun(`GitHub refused to start the workflow: ${receipt.message}`, fix, false);
  }
  console.error(printable(`Waiting for ${receipt.url ?? `the run at ${runs}`}`));
  const run = await follow(client, ticket.id, receipt.id ? Number(receipt.id) : null, { minutes, onStep });
  if (!run) return { run: null, failure: failIn(RUN_NEVER_APPEARED, `See ${runs}.`), isStarted: true };
  if (run.status !== "completed") {
    // A run that is left in the queue would spend money once a runner came.
    await orRefusal(client.send({ kind: "cancel-run", runId: run.id }, ticket.id));
    const fix = `See ${run.url}. If it never left the queue, no runner fits the job's \`runs-on\`.`;
    return noRun(`The run did not end in ${minutes} minutes.`, fix);
  }
  const { result } = run;
  const isAnother =
    (result?.kind === "agent" || result?.kind === "verify") &&
    (result.kind !== ticket.kind || result.ticket !== ticket.id || result.head !== ticket.head);
  return isAnother ? { run: null, failure: failIn(WRONG_RESULT, logOf(run)), isStarted: true } : { run };
}

/** Gives the run as it was last seen. */
async function follow(
  client: RepositoryClient,
  ticket: string,
  runId: number | null,
  { minutes, onStep }: { minutes: number; onStep: (step: string) => void },
): Promise<Run | null> {
  const startedAt = Date.now();
  let [looksLeft, failures] = [LOOKS_FOR_RESULT, 0];
  let seen: Run | null = null;
  onStep(STEPS.queued);
  while (Date.now() - startedAt < (seen ? minutes * MINUTE : RUN_MUST_APPEAR_WITHIN)) {
    await setTimeout(Math.min(SECOND + (Date.now() - startedAt) / 10, LONGEST_PAUSE));
    try {
      const run = await client.run(ticket, runId);
      if (run?.status === "completed" && ((run.result && run.jobs.length > 0) || --looksLeft === 0))
        return run;
      if (run && run.status !== (seen?.status ?? "queued")) onStep(STEPS[run.status]);
      seen = run ?? seen;
      failures = 0;
    } catch (error) {
      if (++failures === FAILED_READS_IN_A_ROW) throw error;
    }
  }
  return seen;
}

/** Why a run has no result of the kind that its ticket asked for. */
export function whyNoWork(run: Run): Verdict {
  const { conclusion, result, breakdown } = run;
  if (result?.kind !== "error" && result?.kind !== "malformed") {
    const summary = `The run ended in ${conclusion ?? "a rerun"}, with no result.`;
    return fail(summary, `${noResult(conclusion, breakdown)} ${logOf(run)}`);
  }
  return failIn(result.reason, logOf(run));
}

/** The server and the Action word a failure as one sentence of cause, then the fix, then any lines that they quote. */
export function failIn(reason: string, lastly: string, lead = ""): Verdict {
  const [words = "", ...quoted] = reason.trim().split("\n");
  const [, cause = words, fix = ""] = /^(.*?\.) (?=[A-Z])(.*)$/.exec(words) ?? [];
  return fail([lead + cause, ...quoted.map((line) => `| ${line}`)].join("\n"), `${fix} ${lastly}`.trim());
}

export function logOf({ url }: Pick<Run, "url">): string {
  return `The log is at ${url}.`;
}

import { MAX_HUNKS, TIME_FOR_HUNKS } from "../../ticket/hunks.ts";
import { type CommandRun, wentAsRequired } from "../../ticket/result.ts";
import type { VerifyTicket } from "../../ticket/ticket.ts";
import { isRestricted } from "../config/network.ts";
import type { Config } from "../config/schema.ts";
import { hasOwnService, servicesOf } from "../config/services.ts";
import { variablesOf } from "../config/variables.ts";
import { type Edit, editsOf } from "../hunks/edits.ts";
import { lineOutcomesOf } from "../hunks/outcomes.ts";
import { hunksOf } from "../hunks/split.ts";
import type { EventData } from "../ledger/events.ts";
import type { JobName } from "../ledger/names.ts";
import type { State } from "../ledger/state.ts";
import { WRONG_RESULT } from "../messages/runs.ts";
import { serviceIsDown } from "../messages/services.ts";
import * as say from "../messages/verification.ts";
import type { Diff } from "../model/facts.ts";
import { digest } from "../review/diff.ts";
import { installedBlobs } from "../runs/installed.ts";
import { branchesOf, DONE, type Job, type JobProgress, minutesOf, runJob } from "../runs/job.ts";
import { termsForFork, termsForVerifying } from "../runs/terms.ts";
import type { Turn } from "../turn/turn.ts";
import { awaitHosts, noteLearned } from "./learn-hosts.ts";

/** Verifies one commit, which need not belong to a task or to a pull request. */

export type Outcome = Omit<EventData<"verification.finished">["verification"], "pull">;

export interface Proof {
  readonly proof: VerifyTicket["proof"];
  /** The reason why no test has to fail first, or empty if one must. */
  readonly exemption: string;
  /** The change from the proof's base, whose hunks are to be taken back, and the command to rerun without each. */
  readonly takesBack?: { readonly diff: Diff; readonly command: string } | undefined;
  readonly onBase?: VerifyTicket["onBase"];
}

/** A digest of all that decides a verification's result, apart from the commit and the plan. */
export function basisOf(turn: Turn): string {
  const { setup, verify, checkout, docker } = turn.config;
  const env = variablesOf(turn.config);
  const { history, submodules, lfs } = checkout;
  const services = servicesOf(turn.config);
  const newer = [...services, ...networkBasis(turn)];
  return digest([setup, verify, env, history, submodules, lfs, docker, installedBlobs(turn), ...newer]);
}

/** What a digest of the settings takes from `network`. An open one adds nothing, so that stored digests still hold. */
export function networkBasis({ config }: Turn): unknown[] {
  return isRestricted(config) ? [config.network] : [];
}

export interface CommandsJob
  extends Proof,
    Pick<Job, "name" | "activity" | "head" | "basis" | "isOptional" | "learns"> {
  readonly commands: readonly string[];
  /** Set if the code gets a fork's terms. For a fork, the caller answers for a writer's command to run this head. */
  readonly isFork?: boolean;
  /** The commit without the change, on which the job tries a service that is down. By default, the proof's base. */
  readonly comparesWith?: (() => string) | undefined;
  /** Set while the result cannot be taken yet. */
  readonly isHeld?: boolean;
  record(verification: Outcome): void;
}

/** Runs commands in the secret-free job, and judges them by their exit codes. */
export function runCommands(turn: Turn, job: CommandsJob): JobProgress {
  const { name, activity, head, basis, isOptional, commands, proof, takesBack, onBase } = job;
  const edits = (): Edit[] => (takesBack ? editsOf(takesBack.diff, turn.config) : []);
  return runJob(turn, {
    name,
    activity,
    head,
    basis,
    isOptional,
    learns: job.learns,
    waitsFor: (waiting) => (job.learns ? null : awaitHosts(turn, waiting)),
    capUsd: 0,
    findings: [],
    tier: null,
    ticket: ({ id, hasDocker = false }) => ({
      // The acceptance sheet reports Docker use from the ledger, so a resent dispatch keeps the recorded
      // setting.
      ...(job.isFork ? termsForFork : termsForVerifying)(
        { ...turn.config, docker: hasDocker },
        branchesOf(turn),
      ),
      id,
      kind: "verify",
      head,
      commands: [...commands],
      proof,
      ...(takesBack && { hunkSearch: searchFor(turn.config, edits(), takesBack.command) }),
      ...(onBase && { onBase }),
      ...(hasOwnService(turn.config) && job.comparesWith && { comparesWith: job.comparesWith() }),
    }),
    receive: (result, ticket, run) => {
      if (job.isHeld) return "pending";
      if (result.kind !== "verify") return { outcome: "failed", reason: WRONG_RESULT };
      const outage = result.commands.find(({ isOutage }) => isOutage);
      if (outage && !isOutageOverruled(turn.state, name))
        return { outcome: "outage", reason: serviceIsDown(outage) };
      const failures = result.commands.filter((command) => !wentAsRequired(command));
      // A real failure is reported before a time-out, since a fixer can act on it.
      const failure = failures.find(({ timedOut }) => !timedOut) ?? firstToRun(failures);
      if (!failure) {
        // The repository's code ran beside the result file, so the file alone is never believed.
        const jobPassed = run.jobs.some((ran) => ran.name === "verify" && ran.conclusion === "success");
        if (!jobPassed) return { outcome: "outage", reason: say.JOB_DISAGREES };
        const skipped = notRun(result.commands, commands, proof);
        if (skipped.length > 0) return { outcome: "failed", reason: say.leftUnrun(skipped) };
      }
      const note = failure ? say.whyFailed(failure) : job.exemption;
      const heldOnBase = onBase?.commands.filter((command) => result.heldOnBase?.includes(command)) ?? [];
      noteLearned(turn, ticket, result, run);
      job.record({
        head,
        passed: !failure,
        note,
        commands: result.commands.map((ran) => (ran.screenshots ? { ...ran, runId: run.id } : ran)),
        url: run.url,
        ...(failure?.timedOut && { outOfMinutes: minutesOf(ticket) }),
        ...(ticket.hasDocker && !job.isFork && { hadDocker: true }),
        ...(ticket.refusals && { refusals: ticket.refusals }),
        ...(ticket.basis && { basis: ticket.basis }),
        ...(takesBack && result.hunks && { lineOutcomes: lineOutcomesOf(edits(), result.hunks) }),
        ...(heldOnBase.length > 0 && { heldOnBase }),
      });
      return DONE;
    },
  });
}

/**
 * Whether a writer has answered this job's outages with advice. A service that is broken with and without the change
 * looks like an outage, even where the task is to mend it, and only a person can tell.
 */
function isOutageOverruled({ retries, tickets }: State, job: JobName): boolean {
  const { text, seq = 0 } = retries.at(-1) ?? {};
  const outages = tickets.filter(
    (ticket) => ticket.job === job && ticket.settled?.outcome === "outage" && ticket.settled.seq < seq,
  );
  return Boolean(text) && outages.length > 0;
}

function searchFor({ limits }: Config, edits: readonly Edit[], command: string): VerifyTicket["hunkSearch"] {
  // A search that the run's own limit cuts off cannot confirm its failures, so half of the run is the most.
  const leastSeconds = Math.min(limits.hunkSeconds, (limits.runMinutes * 60) / 2);
  return { command, hunks: hunksOf(edits).slice(0, MAX_HUNKS), ...TIME_FOR_HUNKS, leastSeconds };
}

/** The proof runs on the head before any other command does, though the result lists it last. */
function firstToRun(runs: readonly CommandRun[]): CommandRun | undefined {
  return runs.find(({ stage }) => stage === "proof-head") ?? runs[0];
}

function notRun(
  ran: readonly CommandRun[],
  commands: readonly string[],
  proof: VerifyTicket["proof"],
): string[] {
  const proofStages = ["proof-base", "proof-head"];
  const expected = [
    ...commands.map((command) => ({ stage: "verify", command })),
    ...(proof ? proofStages.map((stage) => ({ stage, command: proof.command })) : []),
  ];
  return expected
    .filter(({ stage, command }) => !ran.some((run) => run.stage === stage && run.command === command))
    .map(({ command }) => command);
}

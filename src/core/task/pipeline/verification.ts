import { type CommandRun, wentAsRequired } from "../../../ticket/result.ts";
import type { VerifyTicket } from "../../../ticket/ticket.ts";
import type { Config } from "../../config/schema.ts";
import type { EventData } from "../../ledger/events.ts";
import { jobName } from "../../ledger/names.ts";
import { lastRetry, type State, type Verification } from "../../ledger/state.ts";
import { WRONG_RESULT } from "../../messages/runs.ts";
import * as say from "../../messages/verification.ts";
import { VERIFY_CHECK } from "../../model/checks.ts";
import type { Pull } from "../../model/snapshot.ts";
import { digest } from "../../review/diff.ts";
import { installedBlobs } from "../../runs/installed.ts";
import { branchesOf, DONE, type Job, minutesOf, runJob } from "../../runs/job.ts";
import { termsForVerifying } from "../../runs/terms.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { commandsFor } from "../model/commands.ts";
import type { Lane } from "../model/lanes.ts";
import { type Proof, proofFor, proofOfRequestedFix } from "./proof.ts";

type Outcome = Omit<EventData<"verification.finished">["verification"], "pull">;

/** The verification that counts for the pull request's head. A retry, a re-run or new settings call for another. */
export function verificationOf(turn: Turn, pull: Pull): Verification | undefined {
  const { state, config } = turn;
  const last = lastOnHead(state, pull);
  if (!last || isOutdated(turn, last)) return undefined;
  // A pull request that lands is verified against the plan's criteria, which a new plan may have changed.
  if (pull.baseBranch === state.adopted?.defaultBranch && last.seq < state.adopted.seq) return undefined;
  const isRerun = state.reruns.some(
    ({ sha, check, seq }) => sha === pull.head && check === VERIFY_CHECK && seq > last.seq,
  );
  if (isRerun || (last.outOfMinutes ?? Infinity) < config.limits.runMinutes) return undefined;
  // After a time-out, `/sw retry` with advice goes to the fixer instead of starting the same run again.
  const isForFixer = last.outOfMinutes !== undefined && state.retries.at(-1)?.text !== "";
  return !last.passed && lastRetry(state) > last.seq && !isForFixer ? undefined : last;
}

/** Whether the head passed, but without a command that the config has gained since. */
export function hasNewCommands({ state, config }: Turn, pull: Pull): boolean {
  const last = lastOnHead(state, pull);
  return last !== undefined && passedWithoutCommands(last, config);
}

/**
 * The trial by the job that made the head, if reviewers may start from it: it ran every command that is now
 * wanted, and no verification has had its say on that commit.
 */
export function trialOf({ state, config }: Turn, lane: Lane, pull: Pull): readonly CommandRun[] | undefined {
  const trial = state.works.findLast(({ commit, hasChanges }) => hasChanges && commit === pull.head)?.trial;
  if (!trial || lastOnHead(state, pull)) return undefined;
  const wanted = commandsFor(config, lane, { ownTests: true });
  return wanted.every((command) => trial.some((run) => run.command === command)) ? trial : undefined;
}

function lastOnHead({ verifications }: State, { number, head }: Pull): Verification | undefined {
  return verifications.findLast((item) => item.pull === number && item.head === head);
}

/** A digest of all that decides a verification's result, apart from the commit and the plan. */
function basisOf(turn: Turn): string {
  const { setup, verify, env, checkout, docker } = turn.config;
  const { history, submodules, lfs } = checkout;
  return digest([setup, verify, env, history, submodules, lfs, docker, installedBlobs(turn)]);
}

function isOutdated(turn: Turn, verification: Verification): boolean {
  if (verification.basis !== undefined) return verification.basis !== basisOf(turn);
  // An older record has no digest, so it stands unless what it does hold shows a difference.
  const { config } = turn;
  return passedWithoutCommands(verification, config) || (verification.hadDocker === true && !config.docker);
}

function passedWithoutCommands({ passed, commands }: Verification, { setup, verify }: Config): boolean {
  return (
    passed && [...setup, ...verify].some((wanted) => !commands.some(({ command }) => command === wanted))
  );
}

/** The failed verifications since the pull request last passed, or since the last `/sw retry`. */
export function recentFailures(state: State, pull: Pull): Verification[] {
  const recent = state.verifications.filter(
    (item) => item.pull === pull.number && item.seq > lastRetry(state),
  );
  return recent.slice(recent.findLastIndex(({ passed }) => passed) + 1);
}

export function runVerification(turn: Turn, lane: Lane, pull: Pull): Progress {
  const last = lastOnHead(turn.state, pull);
  return {
    ...(last && isOutdated(turn, last) && { note: say.SETTINGS_CHANGED }),
    ...verifyHead(turn, lane, pull),
  };
}

function verifyHead(turn: Turn, lane: Lane, pull: Pull): Progress {
  const finish = (verification: Outcome): void =>
    turn.record("verification.finished", { verification: { ...verification, pull: pull.number } });
  const { proof, exemption } = proofFor(turn, lane, pull);
  // The test reviewer is to see how a requested fix's tests failed, too.
  const failure = turn.state.provenFixes.findLast(({ head }) => head === pull.head)?.failure ?? [];
  const usual: CommandsJob = {
    name: jobName.verify(pull.number, pull.head),
    activity: say.verifying(pull.number),
    head: pull.head,
    basis: basisOf(turn),
    // A slice that need not fail first must still pass its own tests.
    commands: commandsFor(turn.config, lane, { ownTests: !proof }),
    proof,
    exemption: failure.length > 0 ? "" : exemption,
    record: (verification) => finish({ ...verification, commands: [...verification.commands, ...failure] }),
  };

  const requested = proofOfRequestedFix(turn, lane, pull);
  if (!requested) return runCommands(turn, usual);
  return runBeside(turn, usual, {
    ...usual,
    name: jobName.proveFix(pull.number, pull.head),
    commands: [],
    proof: requested.proof,
    exemption: "",
    record(verification) {
      if (!verification.passed) return finish(verification);
      const onBase = verification.commands.filter(({ stage }) => stage === "proof-base");
      turn.record("uat.fix-proven", { findings: requested.findings, head: pull.head, failure: onBase });
    },
  });
}

/**
 * Runs a job, and beside it the one that is to follow, whose result waits. That one starts only while the first is
 * running, so that it can never hold the slot which the first needs.
 */
function runBeside(turn: Turn, next: CommandsJob, first: CommandsJob): Progress {
  const progress = runCommands(turn, first);
  const open = turn.state.tickets.filter(({ settled }) => !settled);
  if (open.some(({ job }) => job === first.name)) runCommands(turn, { ...next, isHeld: true });
  else if (!progress.ask) for (const { id, job } of open) if (job === next.name) turn.keepRun(id);
  return progress;
}

export interface CommandsJob extends Proof, Pick<Job, "name" | "activity" | "head" | "basis" | "isOptional"> {
  readonly commands: readonly string[];
  /** Set while the result cannot be taken yet. */
  readonly isHeld?: boolean;
  record(verification: Outcome): void;
}

/** Runs commands in the secret-free job, and judges them by their exit codes. */
export function runCommands(turn: Turn, job: CommandsJob): Progress {
  const { name, activity, head, basis, isOptional, commands, proof } = job;
  return runJob(turn, {
    name,
    activity,
    head,
    basis,
    isOptional,
    capUsd: 0,
    findings: [],
    tier: () => null,
    ticket: ({ id, hasDocker = false }) => ({
      // The acceptance sheet reports Docker use from the ledger, so a resent dispatch keeps the recorded
      // setting.
      ...termsForVerifying({ ...turn.config, docker: hasDocker }, branchesOf(turn)),
      id,
      kind: "verify",
      head,
      commands: [...commands],
      proof,
    }),
    receive: (result, ticket, run) => {
      if (job.isHeld) return "pending";
      if (result.kind !== "verify") return { outcome: "failed", reason: WRONG_RESULT };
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
      job.record({
        head,
        passed: !failure,
        note,
        commands: result.commands,
        url: run.url,
        ...(failure?.timedOut && { outOfMinutes: minutesOf(ticket) }),
        ...(ticket.hasDocker && { hadDocker: true }),
        ...(ticket.basis && { basis: ticket.basis }),
      });
      return DONE;
    },
  });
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

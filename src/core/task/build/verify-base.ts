import type { EventData } from "../../ledger/events.ts";
import { isBaseJob, isInquiryJob, type JobName, jobName, writeName } from "../../ledger/names.ts";
import { lastRetry } from "../../ledger/state.ts";
import * as say from "../../messages/verification.ts";
import { digest } from "../../review/diff.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { installedBlobs } from "../../runs/installed.ts";
import { branchesOf } from "../../runs/job.ts";
import { termsForVerifying } from "../../runs/terms.ts";
import { sandboxAt } from "../../runs/workspace.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { type CommandsJob, networkBasis, runCommands } from "../../verify/commands-job.ts";
import { learningInFlight, learningOnBase } from "../../verify/learn-hosts.ts";
import { modeOf, type Task } from "../model/task.ts";
import { isAwaitingReply } from "../plan/no-change.ts";
import { isWayOpen } from "../plan/way.ts";
import { baseHints } from "./base-hints.ts";
import { failingProofs } from "./failing-proofs.ts";

interface BaseJob {
  readonly name: JobName;
  readonly head: string;
  readonly isRunning: boolean;
}

type Outcome = EventData<"base.verified">["verification"];

/**
 * Verifies the base branch, and returns null once building may start. On a base that is already red, every
 * slice would fail and still be paid for.
 */
export function verifyBase(turn: Turn): Progress | null {
  const { baseVerification: last, base, tickets } = turn.state;
  // `/sw retry` overrules a failure, since the task's purpose may be to fix the base.
  if (last && (last.passed || lastRetry(turn.state) > last.seq)) return null;
  const job = baseJob(turn);
  const { name, head } = job;
  const branch = base?.branch ?? null;
  const record = (verification: Outcome): void => turn.record("base.verified", { verification, job: name });
  const known = knownOutcome(turn, job);
  if (known) {
    record(known);
    return verifyBase(turn);
  }
  const lastJob = tickets.findLast(
    (ticket) => isBaseJob(ticket.job) && ticket.settled?.outcome === "done",
  )?.job;
  if (last && !job.isRunning && (lastJob === name || lastJob === jobName.baseAlone(head)))
    return say.baseIsRed(last, lastJob, branch, hintsOn(turn, head, last));
  return run(turn, job, { record });
}

/**
 * Verifies the base beside planning, which it never holds up. It starts only together with one of
 * planning's runs, so that it cannot take the slot which that run needs, nor try more often than planning does.
 */
export function verifyBaseEarly(turn: Turn): void {
  const { baseVerification, tickets } = turn.state;
  if (baseVerification) return;
  const isAlongside = tickets.some(
    (ticket) => !turn.isOld(ticket) && ticket.tier !== null && !isInquiryJob(ticket.job),
  );
  const job = baseJob(turn);
  // A base that is not learned from waits for a run on the branch that is.
  const isUnderWay = job.isRunning || learningInFlight(turn) !== undefined;
  if (!isUnderWay && (!isAlongside || knownOutcome(turn, job))) return;
  run(turn, job, {
    isOptional: true,
    record: (verification) => turn.record("base.verified-early", { verification, job: job.name }),
  });
}

/**
 * Tells of a failure as soon as it is known that a plan stands between it and the build. Planning goes on, since
 * the task may be what mends the base. On the light way, `verifyBase` is about to ask anyway.
 */
export function warnOfRedBase(turn: Turn, task: Task): void {
  const { state } = turn;
  const early = state.earlyVerification;
  if (!early || early.verification.passed || state.baseVerification) return;
  if (modeOf(state) === "light" || isWayOpen(turn) || isAwaitingReply(state)) return;
  if (early.job !== baseJob(turn).name) return;
  const { verification } = early;
  const hints = hintsOn(turn, verification.head, verification);
  turn.tryWrite(writeName.redBase(early.job), () => ({
    kind: "comment",
    issue: task.number,
    body: say.redBaseAhead(task.start.by, verification, state.base?.branch ?? null, hints),
  }));
}

function hintsOn(turn: Turn, head: string, { commands }: Outcome): string[] {
  return [...failingProofs(turn, head, commands), ...baseHints(commands, sandboxAt(turn, head, []))];
}

/** A run in flight is left to finish. On a busy branch, restarting at each new commit would never end. */
function baseJob(turn: Turn): BaseJob {
  const { base, tickets } = turn.state;
  const running = tickets.find(
    ({ job, settled, seq }) => !settled && isBaseJob(job) && seq > (base?.seq ?? 0),
  );
  const head = running?.head ?? baseHeadOf(turn);
  return { name: running?.job ?? jobName.base(head, setUpOf(turn)), head, isRunning: running !== undefined };
}

/**
 * How the job went beside planning, or else a pass of it in any task. Another task's failure is never reused, and
 * neither is a pass while the hosts have yet to be learned.
 */
function knownOutcome(turn: Turn, { name, head, isRunning }: BaseJob): Outcome | null {
  const { state, facts } = turn;
  if (isRunning) return null;
  const { baseVerification, earlyVerification: early } = state;
  if (!baseVerification && early?.job === name) return early.verification;
  if (learningOnBase(turn, head)) return null;
  const url = facts.get("basePass", { job: name });
  return url === null ? null : { head, passed: true, note: "", commands: [], url };
}

function run(
  turn: Turn,
  { name, head }: BaseJob,
  rest: Pick<CommandsJob, "record" | "isOptional">,
): Progress {
  return runCommands(turn, {
    name,
    activity: say.verifyingBase(turn.state.base?.branch ?? null),
    head,
    learns: learningOnBase(turn, head),
    commands: turn.config.verify,
    proof: null,
    exemption: "",
    ...rest,
  });
}

/**
 * A digest of the config, the workflow and the Action. They come from the default branch, so they can change
 * a verification's result while the base stays put.
 */
function setUpOf(turn: Turn): string {
  const terms = termsForVerifying(turn.config, branchesOf(turn));
  return digest([terms, turn.config.verify, installedBlobs(turn), ...networkBasis(turn)]);
}

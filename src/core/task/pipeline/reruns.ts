import {
  isInFamily,
  occasion,
  type Rerun,
  rerunIn,
  runOfRerun,
  writeFamily,
  type WriteName,
  writeName,
} from "../../ledger/names.ts";
import { receiptsUnder, type WriteRecord } from "../../ledger/state.ts";
import * as say from "../../messages/ci.ts";
import { checkWith } from "../../model/checks.ts";
import type { Check, CiRun, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Wait } from "../../turn/waits.ts";

/** Gives each failed workflow run a second try, and follows it until it has a result. */

/** GitHub itself ends a job after six hours, unless it runs on the repository's own machine. */
const MINUTES_WHILE_RUNNING = 7 * 60;
export const TIME_TO_START = 10 * MINUTE;
const TIME_TO_SHOW_JOBS = 2 * MINUTE;
/** The most flaky jobs to report for one run, whose matrix may have hundreds. */
const MAX_FLAKY_REPORTS = 5;

/** How long a check may go without news. One that is queued, or is another App's, shows no sign of life. */
export function minutesToFinish({ config }: Turn, run: CiRun | null): number {
  return Math.max(config.limits.checkMinutes, run?.isRunning ? MINUTES_WHILE_RUNNING : 0);
}

/**
 * Reruns a failed job once, and returns true until the rerun has ended. A run's failed jobs are rerun
 * together, so that they reach the fixer together.
 */
export function rerunOnce(turn: Turn, pull: Pull, { id, run, cutShort }: Check): boolean {
  if (!run || cutShort === "unstarted") return false;
  // GitHub refuses to rerun a run that is going, and a rerun can cancel another run of the same workflow.
  const live = pull.checks.flatMap((check) =>
    check.run?.workflow === run.workflow && !check.run.isOver ? [check.run] : [],
  );
  const forEndOf = (other: CiRun): Wait => ({
    occasion: occasion.atHead("checks", pull.number, pull.head),
    limit: minutesToFinish(turn, other) * MINUTE,
    beganAt: other.movedAt,
  });
  if (live.length > 0) return live.some((other) => !turn.keepWaiting(forEndOf(other)).isOverdue);
  // A run has no failed job for a moment after a person reruns it.
  const forJobs = { occasion: occasion.jobsNotShown(run.id), limit: TIME_TO_SHOW_JOBS };
  if (id === null && !turn.keepWaiting(forJobs).isOverdue) return true;

  const rerun = rerunOf(turn, pull, run.id);
  if (rerun?.record.refusal) return false;
  // The old failure may show until the new attempt's job replaces it.
  if (rerun?.record.receipt) {
    const forStart = {
      occasion: occasion.rerunNotStarted(run.id),
      limit: TIME_TO_START,
      beganAt: rerun.record.receipt.at,
    };
    return (id ?? 0) <= rerun.newestJob && !turn.keepWaiting(forStart).isOverdue;
  }

  const jobs = pull.checks.filter((check) => check.run?.id === run.id);
  const newestJob = Math.max(...jobs.map((job) => job.id ?? 0));
  const failed = jobs.filter((job) => job.state === "failure" && job.cutShort === null);
  const checks = failed.slice(0, MAX_FLAKY_REPORTS).map((job) => job.name);
  const name = writeName.rerun(pull.head, run.id, { newestJob, checks });
  if (!turn.state.rerunsRequested.has(name)) turn.record("rerun.requested", { name });
  turn.tryWrite(name, () => ({ kind: "rerun-failed-jobs", runId: run.id }));
  return true;
}

/**
 * A pending check for each of our reruns of which GitHub shows nothing yet. The old failure may be withdrawn
 * before anything takes its place, and only the ledger then knows of it.
 */
export function rerunsNotShown(turn: Turn, pull: Pull): Check[] {
  const jobs = pull.checks.filter(({ isJob }) => isJob);
  return rerunsOn(turn, pull).flatMap(([name, at]) => {
    const [runId, { newestJob, checks }] = [runOfRerun(name), rerunIn(name)];
    const ofRun = pull.checks.filter(({ run }) => run?.id === runId);
    const isFollowed = ofRun.some(({ state }) => state !== "success" && state !== "neutral");
    // A newer run may have taken this one's place.
    const newer = jobs.filter(
      ({ id, run }) =>
        (id ?? 0) > newestJob && (ofRun.length === 0 || run?.id === runId || (run?.createdAt ?? 0) >= at),
    );
    const isBack = checks.length === 0 || newer.some((job) => checks.includes(job.name));
    // A job of a matrix can come back under another name.
    if (isFollowed || (newer.length > 0 && (isBack || turn.hasReached(at + TIME_TO_START)))) return [];
    const awaited = checks[0] ?? say.runNumbered(runId);
    return [checkWith({ name: awaited, source: `run ${runId}`, state: "pending", startedAt: at })];
  });
}

/** The reruns on a head that GitHub has begun, or may have begun without replying, and when. */
function rerunsOn({ state }: Turn, { head }: Pull): [WriteName, number][] {
  const family = writeFamily.rerunsOn(head);
  const unrefused = [...state.rerunsRequested].filter(
    ([name]) => isInFamily(name, family) && !state.writes.get(name)?.refusal,
  );
  const begun = receiptsUnder(state, family).map(({ name, at }) => [name, at] as const);
  return [...new Map([...unrefused, ...begun])];
}

export function reportFlakyJobs(turn: Turn, pull: Pull): void {
  for (const check of pull.checks.filter(({ state }) => state === "success")) {
    const rerun = check.run && rerunOf(turn, pull, check.run.id);
    if (!rerun?.record.receipt || !rerun.checks.includes(check.name)) continue;
    const namesakes = pull.checks.filter(({ name, run }) => name === check.name && run?.id === check.run?.id);
    if (namesakes.some(({ state }) => state !== "success" && state !== "neutral")) continue;
    turn.tryWrite(writeName.flaky(pull.head, check.name), () => ({
      kind: "comment",
      issue: pull.number,
      body: say.flaky(check),
    }));
  }
}

function rerunOf({ state }: Turn, pull: Pull, runId: number): (Rerun & { record: WriteRecord }) | undefined {
  const family = writeFamily.reruns(pull.head, runId);
  for (const [name, record] of state.writes) {
    if (isInFamily(name, family) && (record.receipt || record.refusal)) return { ...rerunIn(name), record };
  }
  return undefined;
}

import { setSystemBlockers, type SystemBlocker } from "../../findings/findings.ts";
import { causeKey, isInFamily, type Rerun, rerunIn, writeFamily, writeName } from "../../ledger/names.ts";
import type { WriteRecord } from "../../ledger/state.ts";
import * as say from "../../messages/ci.ts";
import { isOurCheckName } from "../../model/checks.ts";
import type { Check, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { isNamedForTitles, targetOf } from "../../style/title-checks.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { fixTitleChecks, outdatedTitleChecks, type TitleFailure } from "./retitling.ts";

/** The repository's own CI, and other Apps' checks, on one of our pull requests. */

const TIME_TO_FINISH = 60 * MINUTE;
const TIME_TO_START = 10 * MINUTE;
/** The most flaky jobs to report for one run, whose matrix may have hundreds. */
const MAX_FLAKY_REPORTS = 5;

/**
 * Reruns each failing job once, and raises a finding for each failure that remains. Returns the checks whose
 * next result is awaited.
 */
export function handleFailingChecks(turn: Turn, task: Task, lane: Lane, pull: Pull): Check[] {
  const outside = pull.checks.filter(({ isOwn }) => !isOwn);
  const failing = outside.filter(({ state }) => state === "failure");
  const rerunning = failing.filter((check) => !isNamedForTitles(check) && rerunOnce(turn, pull, check));
  const titles = [pull.title, pull.renamed?.from ?? pull.title];
  const keyOf = ({ name }: Check): string => causeKey.failingCheck(pull.head, name);
  const ofTitle: TitleFailure[] = [];
  const forFixer: SystemBlocker[] = [];
  const forPerson: SystemBlocker[] = [];

  for (const check of failing.filter((candidate) => !rerunning.includes(candidate))) {
    const [key, output] = [keyOf(check), logOf(turn, check)];
    const target = targetOf(check, output, titles);
    if (target === "title") ofTitle.push({ check, output });
    else if (target === "commits") forPerson.push({ key, ...say.failingCommits(check) });
    // A review bot's red status is often only its quota, which no change of ours can mend.
    else if (!check.isJob && !check.isRequired) forPerson.push({ key, ...say.failingElsewhere(check) });
    else if (failsOnBase(turn, lane, pull, check)) forPerson.push({ key, ...say.failingOnBase(check) });
    else forFixer.push({ key, ...say.failingCi(check, output) });
  }
  const whyTitleStays = ofTitle.length > 0 ? fixTitleChecks(turn, task, lane, pull, ofTitle) : null;
  for (const { check, output } of ofTitle) {
    if (whyTitleStays)
      forPerson.push({ key: keyOf(check), ...say.failingTitle(check, whyTitleStays, output) });
    else rerunning.push(check);
  }
  setSystemBlockers(turn, pull.number, "ci", forFixer);
  setSystemBlockers(turn, pull.number, "check", forPerson);

  for (const check of outside.filter(({ state }) => state === "success")) {
    const rerun = check.run && rerunOf(turn, pull, check.run.id);
    if (!rerun?.record.receipt || !rerun.checks.includes(check.name)) continue;
    turn.tryWrite(writeName.flaky(pull.head, check.name), () => ({
      kind: "comment",
      issue: pull.number,
      body: say.flaky(check),
    }));
  }
  return [...rerunning, ...outdatedTitleChecks(turn, pull)];
}

/** Clears the findings about failing checks, for a pull request that people have taken over. */
export function forgetFailingChecks(turn: Turn, pull: Pull): void {
  for (const kind of ["ci", "check"] as const) setSystemBlockers(turn, pull.number, kind, []);
}

/**
 * Reruns a failed job once, and returns true until the rerun has ended. A run's failed jobs are rerun
 * together, so that they reach the fixer together.
 */
function rerunOnce(turn: Turn, pull: Pull, { id, run, startedAt }: Check): boolean {
  if (!run || id === null) return false;
  // GitHub refuses to rerun a job while its run is still going.
  if (!run.isOver) return !turn.hasReached((startedAt ?? turn.now) + TIME_TO_FINISH);
  const rerun = rerunOf(turn, pull, run.id);
  if (rerun?.record.refusal) return false;
  // The old failure shows until the new attempt's job replaces it.
  if (rerun?.record.receipt)
    return id <= rerun.newestJob && !turn.hasReached(rerun.record.receipt.at + TIME_TO_START);

  const failed = pull.checks.filter((check) => check.run?.id === run.id && check.state === "failure");
  const newestJob = Math.max(...failed.map((check) => check.id ?? 0));
  const checks = failed.slice(0, MAX_FLAKY_REPORTS).map(({ name }) => name);
  turn.tryWrite(writeName.rerun(pull.head, run.id, { newestJob, checks }), () => ({
    kind: "rerun-failed-jobs",
    runId: run.id,
  }));
  return true;
}

function rerunOf({ state }: Turn, pull: Pull, runId: number): (Rerun & { record: WriteRecord }) | undefined {
  const family = writeFamily.reruns(pull.head, runId);
  for (const [name, record] of state.writes) {
    if (isInFamily(name, family) && (record.receipt || record.refusal)) return { ...rerunIn(name), record };
  }
  return undefined;
}

/**
 * Whether the check also fails without this pull request. CI may not run on the task's branch, so the task's
 * base is tried next. A fix slice exists to fix the task's branch, so it is compared only with the base.
 */
function failsOnBase(turn: Turn, lane: Lane, pull: Pull, { name }: Check): boolean {
  const baseHead = baseHeadOf(turn);
  for (const commit of new Set([lane.record?.fix ? baseHead : pull.baseHead, baseHead])) {
    const there = turn.facts
      .get("checks", { commit })
      .filter((check) => check.name === name && check.state !== "pending");
    if (there.length > 0) return there.some(({ state }) => state === "failure");
  }
  return false;
}

function logOf(turn: Turn, { isJob, id, title, summary }: Check): string {
  return (isJob && id !== null ? turn.facts.get("log", { job: id }) : null) ?? `${title}\n${summary}`;
}

/** Waits for checks that are required or have started, though never for ever. `since` is when they could start. */
export function waitForChecks(turn: Turn, pull: Pull, since: number): Progress | null {
  const unfinished = pull.checks.filter(
    ({ isOwn, state }) => !isOwn && (state === "pending" || state === "action_required"),
  );
  const running = unfinished.filter(
    ({ startedAt }) => !turn.hasReached((startedAt ?? since) + TIME_TO_FINISH),
  );
  if (running.length > 0) return say.waitingForChecks(running.map(({ name }) => name));
  const overdue = unfinished.filter(({ isRequired }) => isRequired);
  if (overdue.length > 0) return say.checksOverdue(pull, overdue);

  const absent = turn.facts
    .get("rules", { branch: pull.baseBranch })
    .requiredChecks.filter(
      (name) => !isOurCheckName(name) && !pull.checks.some((check) => check.name === name),
    );
  if (absent.length === 0) return null;
  return turn.hasReached(since + TIME_TO_START)
    ? say.checksAbsent(pull, absent)
    : say.waitingForChecks(absent);
}

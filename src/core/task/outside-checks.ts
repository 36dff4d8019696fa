import { type Obstacle, setObstacles } from "../gate/findings.ts";
import * as say from "../messages/outside-checks.ts";
import type { Progress } from "../model/progress.ts";
import type { Check, Pull } from "../model/snapshot.ts";
import type { Finding, WriteRecord } from "../model/state.ts";
import { MINUTE } from "../model/time.ts";
import type { Turn } from "../turn/turn.ts";

/** The repository's own CI, and other Apps' checks, on one of our pull requests. */

const TIME_TO_FINISH = 60 * MINUTE;
const TIME_TO_START = 10 * MINUTE;

/** A failure that the change itself may have caused, and that the fixer is given with its log. */
export function isCiFailure({ cause }: Finding): boolean {
  return cause?.startsWith("ci:") ?? false;
}

/** Reruns each failing job once, and makes a finding of each failure that stands. Gives the reruns under way. */
export function handleFailingChecks(turn: Turn, pull: Pull): Check[] {
  const outside = pull.checks.filter(({ isOwn }) => !isOwn);
  const failing = outside.filter(({ state }) => state === "failure");
  const rerunning = failing.filter((check) => isRerunning(turn, pull, check));
  const forFixer: Obstacle[] = [];
  const forPerson: Obstacle[] = [];

  for (const check of failing.filter((candidate) => !rerunning.includes(candidate))) {
    const key = `${pull.head} ${check.name}`;
    // A review bot's red status is often only its quota, which no change of ours can mend.
    if (!check.isJob && !check.isRequired) forPerson.push({ key, ...say.failingElsewhere(check) });
    else if (failsOnBase(turn, pull, check)) forPerson.push({ key, ...say.failingOnBase(check) });
    else forFixer.push({ key, ...say.failingCi(check, logOf(turn, check)) });
  }
  setObstacles(turn, pull.number, "ci", forFixer);
  setObstacles(turn, pull.number, "check", forPerson);

  for (const check of outside.filter(({ state }) => state === "success")) {
    if (!rerunOf(turn, pull, check)?.record.receipt) continue;
    turn.tryWrite(`flaky/${pull.head}/${check.name}`, () => ({
      kind: "comment",
      issue: pull.number,
      body: say.flaky(check),
    }));
  }
  return rerunning;
}

/** For a pull request that people have taken over. */
export function forgetFailingChecks(turn: Turn, pull: Pull): void {
  for (const kind of ["ci", "check"]) setObstacles(turn, pull.number, kind, []);
}

function isRerunning(turn: Turn, pull: Pull, check: Check): boolean {
  const job = check.id;
  if (!check.isJob || job === null) return false;
  const rerun = rerunOf(turn, pull, check);
  if (rerun?.record.refusal) return false;
  // The old failure shows until the new attempt's job replaces it.
  if (rerun?.record.receipt)
    return rerun.job === job && !turn.hasReached(rerun.record.receipt.at + TIME_TO_START);

  // GitHub reruns no job of a run that is still going.
  const isBusy = pull.checks.some(
    ({ isJob, state, startedAt }) =>
      isJob && state === "pending" && !turn.hasReached((startedAt ?? turn.now) + TIME_TO_FINISH),
  );
  const hasSentOne = [...turn.wishes.writes.keys()].some((name) => name.startsWith(`rerun/${pull.head}/`));
  if (!isBusy && !hasSentOne)
    turn.tryWrite(`${rerunPrefix(pull, check)}${job}`, () => ({ kind: "rerun-job", job }));
  return true;
}

function rerunOf(
  { state }: Turn,
  pull: Pull,
  check: Check,
): { job: number; record: WriteRecord } | undefined {
  const prefix = rerunPrefix(pull, check);
  const [name, record] = [...state.writes].find(([candidate]) => candidate.startsWith(prefix)) ?? [];
  return name && record ? { job: Number(name.slice(prefix.length)), record } : undefined;
}

function rerunPrefix(pull: Pull, check: Check): string {
  return `rerun/${pull.head}/${encodeURIComponent(check.name)}/`;
}

/** CI may not run on the task's branch, so the default branch is asked too. */
function failsOnBase(turn: Turn, pull: Pull, { name }: Check): boolean {
  for (const commit of new Set([pull.baseHead, turn.snapshot.repository.defaultHead])) {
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
      (name) => !name.startsWith("slicewise / ") && !pull.checks.some((check) => check.name === name),
    );
  if (absent.length === 0) return null;
  return turn.hasReached(since + TIME_TO_START)
    ? say.checksAbsent(pull, absent)
    : say.waitingForChecks(absent);
}

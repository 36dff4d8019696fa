import {
  findingsOn,
  isOpen,
  setSystemBlockers,
  type SystemBlocker,
  wasWaived,
} from "../../findings/findings.ts";
import { causeKey, causeName, occasion } from "../../ledger/names.ts";
import * as say from "../../messages/ci.ts";
import { waitingForPeople } from "../../messages/slice.ts";
import { isOurCheckName } from "../../model/checks.ts";
import type { Check, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { keyOfCheck } from "./check-keys.ts";
import { expectedWorkflows } from "./expected-workflows.ts";
import { sortFailures } from "./failing-checks.ts";
import { minutesToFinish, reportFlakyJobs, rerunsNotShown, TIME_TO_START } from "./reruns.ts";
import { outdatedTitleChecks } from "./retitling.ts";

/**
 * The repository's own CI, and other Apps' checks, on one of our pull requests. A check that cannot finish by
 * itself asks a person. Unless a branch rule requires it, it does so as a finding, which a writer can waive.
 */

/** What the checks still hold, besides their findings. */
export interface CiStanding {
  /** The checks whose next result is awaited. */
  readonly awaited: readonly Check[];
  /** What a check wants of a person. That need not wait for any other step. */
  readonly asking: Progress | null;
}

/** Reruns each failing job once, and raises a finding for each check that will not pass by itself. */
export function observeChecks(turn: Turn, task: Task, lane: Lane, pull: Pull): CiStanding {
  const outside = [...pull.checks.filter(({ isOwn }) => !isOwn), ...rerunsNotShown(turn, pull)];
  const failures = sortFailures(turn, task, lane, pull);
  const slowKey = (check: Check): string => keyOfCheck(turn, pull, check, causeKey.unfinishedCheck);
  const actionKey = (check: Check): string => keyOfCheck(turn, pull, check, causeKey.actionForCheck);

  const pending = outside.filter(({ state }) => state === "pending");
  const overdue = pending.filter(
    (check) => wasWaived(turn.state, pull.number, "check", slowKey(check)) || isOverdue(turn, pull, check),
  );
  const wantAction = outside.filter(({ state }) => state === "action_required");
  const needPerson = [
    ...overdue
      .filter(isOptional)
      .map((check) => ({ key: slowKey(check), ...say.unfinished(check, minutesToFinish(turn, check.run)) })),
    ...wantAction.filter(isOptional).map((check) => ({ key: actionKey(check), ...say.wantsAction(check) })),
  ];
  setSystemBlockers(turn, pull.number, "ci", failures.forFixer);
  setSystemBlockers(turn, pull.number, "check", [...failures.forPerson, ...needPerson]);
  reportFlakyJobs(turn, pull);

  return {
    awaited: [
      ...pending.filter((check) => !overdue.includes(check)),
      ...failures.awaited,
      ...outdatedTitleChecks(turn, pull),
    ],
    asking: askAboutRequired(pull, wantAction, overdue) ?? askAboutFindings(turn, pull, needPerson),
  };
}

/** Clears the findings about checks, for a pull request that people have taken over. */
export function forgetFailingChecks(turn: Turn, pull: Pull): void {
  for (const kind of ["ci", "check"] as const) setSystemBlockers(turn, pull.number, kind, []);
}

/** Waits for checks that are required, expected or have started. */
export function waitForChecks(turn: Turn, pull: Pull, ci: CiStanding): Progress | null {
  if (ci.awaited.length > 0) return say.waitingForChecks([...new Set(ci.awaited.map(({ name }) => name))]);
  if (ci.asking) return ci.asking;
  const expected = expectedWorkflows(turn, pull);
  if (expected.length > 0) return say.waitingForChecks(expected);

  const absent = turn.facts
    .get("rules", { branch: pull.baseBranch })
    .requiredChecks.filter(
      (name) => !isOurCheckName(name) && !pull.checks.some((check) => check.name === name),
    );
  if (absent.length === 0) return null;
  const neverStarted = say.checksAbsent(pull, absent);
  return turn.waitThenAsk({
    occasion: neverStarted.ask.occasion,
    limit: TIME_TO_START,
    meanwhile: say.waitingForChecks(absent),
    overdue: () => neverStarted,
  });
}

function isOptional({ isRequired }: Check): boolean {
  return !isRequired;
}

/** A commit's checks share one wait in the ledger, since a matrix may have hundreds. */
function isOverdue(turn: Turn, pull: Pull, { startedAt, run }: Check): boolean {
  return turn.keepWaiting({
    occasion: occasion.atHead("checks", pull.number, pull.head),
    limit: minutesToFinish(turn, run) * MINUTE,
    movedAt: Math.max(startedAt ?? 0, run?.movedAt ?? 0),
  }).isOverdue;
}

function askAboutRequired(
  pull: Pull,
  wantAction: readonly Check[],
  overdue: readonly Check[],
): Progress | null {
  const waiting = wantAction.filter(({ isRequired }) => isRequired);
  if (waiting.length > 0) return say.checksWantAction(pull, waiting);
  const slow = overdue.filter(({ isRequired }) => isRequired);
  return slow.length > 0 ? say.checksOverdue(pull, slow) : null;
}

function askAboutFindings(turn: Turn, pull: Pull, blockers: readonly SystemBlocker[]): Progress | null {
  const open = findingsOn(turn.state, [pull.number]).filter(
    (finding) => isOpen(finding) && blockers.some(({ key }) => finding.cause === causeName("check", key)),
  );
  return open.length > 0 ? waitingForPeople(pull, open) : null;
}

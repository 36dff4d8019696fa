import { type SystemBlocker, wasWaived } from "../../findings/findings.ts";
import { causeKey } from "../../ledger/names.ts";
import * as say from "../../messages/ci.ts";
import type { Check, Pull } from "../../model/snapshot.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { isNamedForTitles, targetOf } from "../../style/title-checks.ts";
import type { Turn } from "../../turn/turn.ts";
import { hasVerdict, isBeyondCode, logOf, whyUnmendable } from "../../worker/mendable-checks.ts";
import type { Lane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { keyOfCheck } from "./check-keys.ts";
import { rerunOnce } from "./reruns.ts";
import { fixTitleChecks, type TitleFailure } from "./retitling.ts";

/** Decides who can mend each failing check. The fixer gets only what a commit can mend. */

interface Failures {
  /** The checks whose next result is awaited, after a rerun or a new title. */
  readonly awaited: Check[];
  readonly forFixer: SystemBlocker[];
  readonly forPerson: SystemBlocker[];
}

export function sortFailures(turn: Turn, task: Task, lane: Lane, pull: Pull): Failures {
  const failing = pull.checks.filter(({ isOwn, state }) => !isOwn && state === "failure");
  const isWorthRerun = (check: Check): boolean => !hasVerdict(check) || !isNamedForTitles(check);
  const titles = [pull.title, pull.renamed?.from ?? pull.title];
  const keyOf = (check: Check): string => keyOfCheck(turn, pull, check, causeKey.failingCheck);
  const isWaived = (check: Check): boolean =>
    (["ci", "check"] as const).some((kind) => wasWaived(turn.state, pull.number, kind, keyOf(check)));
  // A retry starts every wait afresh, which must not hold up what a person has waived.
  const awaited = failing.filter(
    (check) => isWorthRerun(check) && !isWaived(check) && rerunOnce(turn, pull, check),
  );
  // A matrix cancels its other jobs when one fails, and they run again with that job's fix.
  const awaitsSibling = ({ run }: Check): boolean =>
    failing.some((other) => run && other.run?.id === run.id && hasVerdict(other) && !isWaived(other));
  const ofTitle: TitleFailure[] = [];
  const forFixer: SystemBlocker[] = [];
  const forPerson: SystemBlocker[] = [];

  for (const check of failing.filter((candidate) => !awaited.includes(candidate))) {
    const key = keyOf(check);
    if (!hasVerdict(check)) {
      if (!isWaived(check) && !awaitsSibling(check)) forPerson.push({ key, ...say.cutShort(check) });
      continue;
    }
    const log = logOf(turn, check);
    const output = log ?? "";
    const target = targetOf(check, output, titles);
    const unmendable = whyUnmendable(check, log);
    if (target === "title") ofTitle.push({ check, output });
    else if (target === "commits") forPerson.push({ key, ...say.failingCommits(check) });
    else if (isBeyondCode(check)) forPerson.push({ key, ...say.failingElsewhere(check) });
    else if (unmendable) {
      if (!isWaived(check)) forPerson.push({ key, ...say.unmendable(check, unmendable) });
    } else if (failsOnBase(turn, lane, pull, check)) forPerson.push({ key, ...say.failingOnBase(check) });
    else forFixer.push({ key, ...say.failingCi(check, output) });
  }
  const whyTitleStays = ofTitle.length > 0 ? fixTitleChecks(turn, task, lane, pull, ofTitle) : null;
  for (const { check, output } of ofTitle) {
    if (whyTitleStays)
      forPerson.push({ key: keyOf(check), ...say.failingTitle(check, whyTitleStays, output) });
    else awaited.push(check);
  }
  return { awaited, forFixer, forPerson };
}

/**
 * Whether the check also fails without this pull request. CI may not run on the task's branch, so the task's
 * base is tried next. A fix slice exists to fix the task's branch, so it is compared only with the base.
 */
function failsOnBase(turn: Turn, lane: Lane, pull: Pull, { name, source }: Check): boolean {
  const baseHead = baseHeadOf(turn);
  for (const commit of new Set([lane.record?.fix ? baseHead : pull.baseHead, baseHead])) {
    const there = turn.facts
      .get("checks", { commit })
      .filter((check) => check.name === name && check.source === source)
      .filter((check) => check.state !== "pending" && hasVerdict(check));
    if (there.length > 0) return there.some(({ state }) => state === "failure");
  }
  return false;
}

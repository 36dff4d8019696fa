import { setObstacles } from "../gate/findings.ts";
import { failingCheck } from "../messages/findings.ts";
import * as say from "../messages/merging.ts";
import type { Progress } from "../model/progress.ts";
import type { Pull } from "../model/snapshot.ts";
import { MINUTE } from "../model/time.ts";
import type { Turn } from "../turn/turn.ts";

/** The repository's own CI, and other Apps' checks, on one of our pull requests. */

const PATIENCE = 60 * MINUTE;

export function flagFailingChecks(turn: Turn, pull: Pull): void {
  const failing = pull.checks.filter(({ isOwn, state }) => !isOwn && state === "failure");
  const obstacles = failing.map((check) => ({ key: `${pull.head} ${check.name}`, ...failingCheck(check) }));
  setObstacles(turn, pull.number, "check", obstacles);
}

/** Waits for checks that have started, though never for ever: a person hears of a required one that hangs. */
export function waitForChecks(turn: Turn, pull: Pull, since: number): Progress | null {
  const unfinished = pull.checks.filter(
    ({ isOwn, state }) => !isOwn && (state === "pending" || state === "action_required"),
  );
  const running = unfinished.filter(({ startedAt }) => !turn.hasReached((startedAt ?? since) + PATIENCE));
  if (running.length > 0) return say.waitingForChecks(running);
  const required = unfinished.filter(({ isRequired }) => isRequired);
  return required.length > 0 ? say.checksOverdue(pull, required) : null;
}

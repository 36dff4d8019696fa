import * as say from "../messages/checks.ts";
import { GATE_CHECK } from "../model/checks.ts";
import { CHECK_STATES, type Pull } from "../model/snapshot.ts";
import type { CheckView, Verdict } from "../model/verdict.ts";
import type { Turn } from "../turn/turn.ts";

/** A check belongs to a commit, so it must speak for every pull request whose code that commit holds. */

type PullChecks = Pick<Verdict, "pull" | "checks">;

/** The verdicts of the other pull requests that have this one's head, or are ahead of it in the merge queue. */
export function otherVerdicts({ facts }: Turn, pull: Pull): Verdict[] {
  return facts
    .get("verdicts", { head: pull.head, pulls: pull.queue?.ahead ?? [] })
    .filter((verdict) => verdict.pull !== pull.number);
}

/** The checks to show for several pull requests at once. */
export function worstOf(verdicts: readonly PullChecks[]): CheckView[] {
  return [...worstByName(verdicts).values()].map(({ pull, check }) =>
    verdicts.length > 1 ? say.sharedCommit(check, pull) : check,
  );
}

/** The other pull request, if any, whose verdict keeps the gate on this one's head from being green. */
export function pullHoldingGate(turn: Turn, pull: Pull): number | undefined {
  const onHead = otherVerdicts(turn, pull).filter(({ head }) => head === pull.head);
  const worst = worstByName(onHead).get(GATE_CHECK);
  return worst?.check.state === "success" ? undefined : worst?.pull;
}

/**
 * The worst check of each name. Ties go to the lowest pull request, so that keys never undo each other's
 * checks.
 */
function worstByName(verdicts: readonly PullChecks[]): Map<string, { pull: number; check: CheckView }> {
  const worst = new Map<string, { pull: number; check: CheckView }>();
  for (const { pull, checks } of verdicts.toSorted((a, b) => a.pull - b.pull)) {
    for (const check of checks) {
      const rival = worst.get(check.name)?.check;
      if (!rival || CHECK_STATES.indexOf(check.state) < CHECK_STATES.indexOf(rival.state))
        worst.set(check.name, { pull, check });
    }
  }
  return worst;
}

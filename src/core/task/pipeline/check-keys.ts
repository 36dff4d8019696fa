import { findingsOn } from "../../findings/findings.ts";
import { causeKey, causeName } from "../../ledger/names.ts";
import type { Check, Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";

/**
 * The key of a finding about one check, so that its waiver covers no namesake. A job that runs for both a push and
 * its pull request is one check, and stays the same one when it is rerun.
 */
export function keyOfCheck(
  turn: Turn,
  pull: Pull,
  check: Check,
  trouble: (head: string, name: string) => string,
): string {
  const byName = trouble(pull.head, check.name);
  const namesakes = pull.checks.filter(
    (other) => other !== check && !other.isOwn && other.name === check.name,
  );
  // Only their ids tell apart the jobs of one run, or the checks of Apps that GitHub does not name.
  const needsId = namesakes.some(({ source, run }) => source === check.source && run?.id === check.run?.id);
  const isAmbiguous = needsId || namesakes.some(({ source }) => source !== check.source);

  // Older ledgers hold the name alone. Among namesakes, such a finding is about the one that it links to.
  const causes = [causeName("ci", byName), causeName("check", byName)];
  const isStored = findingsOn(turn.state, [pull.number]).some(
    ({ cause, cleared, url }) =>
      causes.includes(cause ?? "") &&
      cleared?.how !== "lapsed" &&
      (!isAmbiguous || (url !== null && url === check.url)),
  );
  return isStored ? byName : causeKey.fromSource(byName, check.source, needsId ? check.id : null);
}

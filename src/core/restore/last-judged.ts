import { type GateRecord, recordsIn } from "../ledger/gate-record.ts";
import { SERVER_IS_OLDER, STORE_IS_DAMAGED, UNKNOWN_PULL } from "../messages/restore.ts";
import { ownGateIn } from "../model/checks.ts";
import type { Check } from "../model/snapshot.ts";

/** These gates are written without a ledger, so they hold no record or a copy of an older one. */
const NOTICES = [STORE_IS_DAMAGED, SERVER_IS_OLDER, UNKNOWN_PULL].map(({ title }) => title);

export function recordIn(checks: readonly Check[], pull: number): GateRecord | undefined {
  return recordsIn(ownGateIn(checks)?.summary ?? "").find((record) => record.pull === pull);
}

/** Given the checks on several commits, this App's on the one where it last judged this pull request. */
export function lastJudged(pull: number, commits: readonly (readonly Check[])[]): Check[] {
  let last = { id: 0, checks: [] as Check[] };
  for (const all of commits) {
    const checks = all.filter(({ isOwn }) => isOwn);
    // A commit may also be the head of another pull request.
    const isOfPull = recordIn(checks, pull) || checks.some(({ url }) => url?.endsWith(`/${pull}`));
    const id = Math.max(...checks.map((check) => (NOTICES.includes(check.title) ? 0 : (check.id ?? 0))));
    if (isOfPull && id > last.id) last = { id, checks };
  }
  return last.checks;
}

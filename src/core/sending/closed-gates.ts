import { recordsIn, withRecords } from "../ledger/gate-record.ts";
import { GATE_CHECK, ownGateIn } from "../model/checks.ts";
import type { CheckProjection } from "../model/effects.ts";
import type { Pull } from "../model/snapshot.ts";

/** Closes the gate on a pull request's head and on its merge group, wherever it does not show this notice. */
export function closedGates(pull: Pull, notice: { title: string; summary: string }): CheckProjection[] {
  if (pull.state !== "open") return [];
  return [pull, ...(pull.queue ? [pull.queue] : [])].flatMap(({ head, checks }) => {
    const shown = ownGateIn(checks);
    if (shown?.state === "action_required" && shown.title === notice.title) return [];
    // The gate's records are kept, since a restored store will need them.
    const summary = withRecords(notice.summary, recordsIn(shown?.summary ?? ""));
    const check = { name: GATE_CHECK, state: "action_required", title: notice.title, summary } as const;
    const pendingId = shown?.state === "pending" ? shown.id : null;
    return [{ kind: "check", sha: head, check, detailsUrl: pull.url, pendingId }];
  });
}

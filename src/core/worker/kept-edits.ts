/**
 * A worker that cannot finish, as at a cap or an outage, leaves its edits in its run's result, and the next attempt's
 * ticket carries them. They are never committed: only that attempt's own change is, once it reports.
 */

import type { FileChange } from "../../ticket/result.ts";
import { isAcceptanceTest } from "../change/acceptance-tests.ts";
import { checkChange, isPermitted } from "../change/check-change.ts";
import { ATTRIBUTES, checkLfs } from "../change/lfs.ts";
import type { TicketRecord } from "../ledger/state.ts";
import { digest } from "../review/diff.ts";
import { runOf, type Settlement } from "../runs/job.ts";
import { textsAbove } from "../runs/workspace.ts";
import type { Turn } from "../turn/turn.ts";
import type { WorkSubject } from "./subject.ts";

type Subject = Pick<WorkSubject, "slice">;

/** The part of a settlement that marks its run as one to start from. */
export function keepEdits(
  turn: Turn,
  subject: Subject,
  ticket: TicketRecord,
  changes: readonly FileChange[],
): Pick<Settlement, "keptFiles" | "keptDigest"> {
  const kept = soundAmong(turn, subject, ticket.head, changes);
  return kept.length > 0 ? { keptFiles: kept.length, keptDigest: digest(kept) } : {};
}

/** The newest edits that were kept since the job last succeeded, as far as they still serve this ticket. */
export function editsFor(turn: Turn, subject: Subject, ticket: TicketRecord): FileChange[] {
  const source = turn.state.tickets.findLast(
    ({ job, settled }) => job === ticket.job && (settled?.keptFiles || settled?.outcome === "done"),
  );
  // The result is gone once its artifact has expired.
  const result = source?.settled?.keptFiles ? runOf(turn, source)?.result : null;
  if (!source || result?.kind !== "agent") return [];
  if (source.head === ticket.head) return soundAmong(turn, subject, ticket.head, result.changes);

  // Edits are whole files, which would undo what the base has done to them since.
  const moved = turn.facts.get("diffIfAny", { base: source.head, head: ticket.head });
  if (!moved?.isComplete || moved.behindBy > 0) return [];
  const paths = new Set(moved.files.map(({ path }) => path));
  const unmoved = result.changes.filter(({ path }) => !paths.has(path));
  return soundAmong(turn, subject, ticket.head, unmoved);
}

/** An agent that is cut off has had no time to remove its scratch files, so those alone cost it nothing. */
function soundAmong(
  turn: Turn,
  { slice }: Subject,
  commit: string,
  given: readonly FileChange[],
): FileChange[] {
  const { config } = turn;
  const { scope } = slice;
  const changes = given.filter(
    ({ path }) => isPermitted(path, scope, config) && !isAcceptanceTest(turn.state, path),
  );
  if (changes.length === 0) return [];
  const tree = turn.facts.get("tree", { commit });
  if (checkChange({ changes, scope, config, tree }).length > 0) return [];
  const paths = changes.map(({ path }) => path);
  return checkLfs(changes, tree, textsAbove(turn, tree, ATTRIBUTES, paths)).length > 0 ? [] : changes;
}

import type { FileChange } from "../../ticket/result.ts";
import { checkChange } from "../change/check-change.ts";
import { ATTRIBUTES, checkLfs } from "../change/lfs.ts";
import { writeName } from "../ledger/names.ts";
import { receiptOf, type State, type TicketRecord } from "../ledger/state.ts";
import type { CommitText } from "../model/effects.ts";
import { refuse } from "../runs/agent-job.ts";
import type { Settlement } from "../runs/job.ts";
import { textsAbove } from "../runs/workspace.ts";
import type { Turn } from "../turn/turn.ts";
import { checkResolution, conflictBetween } from "./conflict.ts";
import { branchHead, type WorkSubject } from "./subject.ts";

/** The only way by which an agent's files reach a branch. */

interface Change {
  readonly ticket: TicketRecord;
  readonly changes: readonly FileChange[];
  readonly text: CommitText;
  readonly mergeFrom: string | undefined;
}

/** Checks a change, commits it on the head that its ticket named, and moves the branch. */
export function commitChange(turn: Turn, subject: WorkSubject, change: Change): Settlement | "pending" {
  const { slice, branch } = subject;
  const { ticket, changes, text, mergeFrom } = change;
  const conflict = mergeFrom ? conflictBetween(turn, ticket.head, mergeFrom) : null;
  const tree = turn.facts.get("tree", { commit: ticket.head });
  const paths = changes.map(({ path }) => path);
  const faults = [
    ...(conflict ? checkResolution(conflict, changes) : []),
    ...checkChange({ changes, scope: slice.scope, config: turn.config, tree }),
    ...checkLfs(changes, tree, textsAbove(turn, tree, ATTRIBUTES, paths)),
  ];
  if (faults.length > 0) return refuse(faults);

  const merge = mergeFrom && conflict ? { parent: mergeFrom, entries: conflict.theirsAlone } : undefined;
  const sha = turn.write(writeName.commit(ticket.id), () => ({
    kind: "commit",
    parent: ticket.head,
    ...text,
    changes,
    merge,
  }))?.sha;
  if (!sha) return "pending";

  const refusal = subject.vetCommit?.(ticket.head, sha);
  if (refusal) return refusal;

  const isNew = branchHead(turn, branch) === undefined;
  turn.write(writeName.push(ticket.id), () => ({ kind: "branch", branch, sha, isNew }));
  return "pending";
}

export function commitOf(state: State, { id }: TicketRecord): string | undefined {
  return receiptOf(state, writeName.commit(id))?.sha;
}

export function isPushed(turn: Turn, branch: string, ticket: TicketRecord): boolean {
  const commit = commitOf(turn.state, ticket);
  if (commit === undefined) return false;
  return (
    receiptOf(turn.state, writeName.push(ticket.id)) !== undefined || branchHead(turn, branch) === commit
  );
}

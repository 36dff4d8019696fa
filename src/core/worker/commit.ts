import type { FileChange } from "../../ticket/result.ts";
import { isAcceptanceTest } from "../change/acceptance-tests.ts";
import { checkChange } from "../change/check-change.ts";
import { ATTRIBUTES, checkLfs } from "../change/lfs.ts";
import { type WriteName, writeName } from "../ledger/names.ts";
import { receiptOf, type State, type TicketRecord } from "../ledger/state.ts";
import { isLocked } from "../messages/acceptance-tests.ts";
import { changeHoldsSecret } from "../messages/push-protection.ts";
import type { CommitText } from "../model/effects.ts";
import { refuse } from "../runs/agent-job.ts";
import { DROPPED, type Settlement } from "../runs/job.ts";
import { textsAbove } from "../runs/workspace.ts";
import type { Turn } from "../turn/turn.ts";
import { checkResolution, conflictBetween } from "./conflict.ts";
import { setBranch, startOn } from "./set-branch.ts";
import { branchHead, type WorkSubject } from "./subject.ts";
import { haveSameWorkflows, wasRefusedForWorkflows } from "./workflows.ts";

/** The only way by which an agent's files reach a branch. */

/** The settlement of a run whose commit is kept off its branch, and remembered in case it is wanted later. */
export const HELD: Settlement = { ...DROPPED };

interface Change {
  readonly ticket: TicketRecord;
  readonly changes: readonly FileChange[];
  readonly text: CommitText;
  readonly mergeFrom: string | undefined;
}

/**
 * Checks a change, commits it on the head that its ticket named, and moves the branch. If a newer workflow keeps
 * GitHub from creating the branch there, the change goes on the base as it is now.
 */
export function commitChange(turn: Turn, subject: WorkSubject, change: Change): Settlement | "pending" {
  const { ticket, changes, text, mergeFrom } = change;
  const paths = changes.map(({ path }) => path);
  const onto = mergeFrom ? undefined : newerStart(turn, subject, ticket);
  if (onto) {
    // The agent wrote whole files, which would undo what the base has done to them since.
    const moved = turn.facts.diff(ticket.head, onto);
    if (moved.behindBy > 0 || !moved.isComplete || moved.files.some(({ path }) => paths.includes(path)))
      return DROPPED;
    turn.record("ticket.rebased", { id: ticket.id, onto });
  }

  const parent = ticket.rebasedOn ?? ticket.head;
  const conflict = mergeFrom ? conflictBetween(turn, parent, mergeFrom) : null;
  const tree = turn.facts.get("tree", { commit: parent });
  const faults = [
    ...(conflict ? checkResolution(conflict, changes) : []),
    ...checkChange({ changes, scope: subject.slice.scope, config: turn.config, tree }),
    ...paths.filter((path) => isAcceptanceTest(turn.state, path)).map(isLocked),
    ...checkLfs(changes, tree, textsAbove(turn, tree, ATTRIBUTES, paths)),
  ];
  if (faults.length > 0) return refuse(faults);
  // The same change would be refused for ever, so it goes back to the agent.
  const secrets = Object.values(writesOf(ticket))
    .map((name) => turn.state.writes.get(name)?.refusal?.secrets)
    .find(Boolean);
  if (secrets) return refuse([changeHoldsSecret(secrets)]);

  const names = writesOf(ticket);
  const merge = mergeFrom && conflict ? { parent: mergeFrom, entries: conflict.theirsAlone } : undefined;
  const { drafting } = subject;
  const place = drafting ? { parent: drafting.parent, amends: parent } : { parent };
  const sha = turn.write(names.commit, () => ({ kind: "commit", ...place, ...text, changes, merge }))?.sha;
  if (!sha || drafting) return "pending";

  const refusal = subject.vetCommit?.(parent, sha, ticket);
  if (refusal) return refusal;
  setBranch(turn, names.push, subject, sha);
  return "pending";
}

/** The base's head, if it has other workflows than the commit on which GitHub would not create the branch. */
function newerStart(turn: Turn, { branch, base }: WorkSubject, ticket: TicketRecord): string | undefined {
  const commit = commitOf(turn.state, ticket);
  if (!commit || branchHead(turn, branch) !== undefined) return undefined;
  if (!wasRefusedForWorkflows(turn, writesOf(ticket).push, commit)) return undefined;
  const start = startOn(turn, base);
  return start && !haveSameWorkflows(turn, start, ticket.rebasedOn ?? ticket.head) ? start : undefined;
}

export function writesOf({ id, rebasedOn }: TicketRecord): { commit: WriteName; push: WriteName } {
  return rebasedOn === undefined
    ? { commit: writeName.commit(id), push: writeName.push(id) }
    : { commit: writeName.commitRebased(id, rebasedOn), push: writeName.pushRebased(id, rebasedOn) };
}

export function commitOf(state: State, ticket: TicketRecord): string | undefined {
  return receiptOf(state, writesOf(ticket).commit)?.sha;
}

export function ticketThatMade(state: State, commit: string): TicketRecord | undefined {
  return state.tickets.find((ticket) => commitOf(state, ticket) === commit);
}

export function isPushed(turn: Turn, branch: string, ticket: TicketRecord): boolean {
  const commit = commitOf(turn.state, ticket);
  if (commit === undefined) return false;
  return receiptOf(turn.state, writesOf(ticket).push) !== undefined || branchHead(turn, branch) === commit;
}

import type { FileChange } from "../../../ticket/result.ts";
import { checkChange } from "../../change/check-change.ts";
import { isGenerated } from "../../change/generated.ts";
import { ATTRIBUTES, checkLfs } from "../../change/lfs.ts";
import { writeName } from "../../ledger/names.ts";
import { receiptOf, type State, type TicketRecord } from "../../ledger/state.ts";
import * as say from "../../messages/replanning.ts";
import type { CommitText } from "../../model/effects.ts";
import type { Slice } from "../../model/plan.ts";
import { refuse } from "../../runs/agent-job.ts";
import { DROPPED, type Settlement } from "../../runs/job.ts";
import { textsAbove } from "../../runs/workspace.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { modeOf, type Task } from "../model/task.ts";
import { promote } from "../plan/planning.ts";
import { requestReplan } from "../plan/replan.ts";
import { checkResolution, conflictBetween } from "./conflict.ts";

/** The only way by which an agent's files reach a branch. */

interface Change {
  readonly slice: Slice;
  readonly ticket: TicketRecord;
  readonly changes: readonly FileChange[];
  readonly text: CommitText;
  readonly mergeFrom: string | undefined;
  readonly isFirstBuild: boolean;
}

/** For a file whose lines GitHub will not count. */
const BYTES_PER_LINE = 40;

/** Checks a change, commits it on the head that its ticket named, and moves the branch. */
export function commitChange(turn: Turn, task: Task, lane: Lane, change: Change): Settlement | "pending" {
  const { slice, ticket, changes, text, mergeFrom } = change;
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

  // The commit is on no branch yet, so GitHub can measure it before anyone has to read it.
  const lines = change.isFirstBuild ? linesIn(turn, ticket.head, sha) : 0;
  const { sliceLines } = turn.config.limits;
  if (lines > sliceLines) {
    if (modeOf(turn.state) === "light") promote(turn, task, say.outgrewLight(lines, sliceLines));
    requestReplan(turn, say.tooLarge(lane.id, lines, sliceLines));
    return DROPPED;
  }

  const isNew = !turn.snapshot.branches.has(lane.branch);
  turn.write(writeName.push(ticket.id), () => ({ kind: "branch", branch: lane.branch, sha, isNew }));
  return "pending";
}

function linesIn(turn: Turn, parent: string, commit: string): number {
  return turn.facts
    .diff(parent, commit)
    .files.filter(({ path }) => !isGenerated(path, turn.config))
    .reduce((sum, { lines, after }) => sum + (lines ?? Math.ceil((after?.size ?? 0) / BYTES_PER_LINE)), 0);
}

export function commitOf(state: State, { id }: TicketRecord): string | undefined {
  return receiptOf(state, writeName.commit(id))?.sha;
}

export function isPushed({ state, snapshot }: Turn, lane: Lane, ticket: TicketRecord): boolean {
  const commit = commitOf(state, ticket);
  if (commit === undefined) return false;
  return (
    receiptOf(state, writeName.push(ticket.id)) !== undefined || snapshot.branches.get(lane.branch) === commit
  );
}

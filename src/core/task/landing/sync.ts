import * as say from "../../messages/merging.ts";
import type { Progress } from "../../model/progress.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Stamp, State } from "../../model/state.ts";
import { SECOND } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";

/**
 * Merges a default branch that has moved into the lane, so that what lands is what was verified. It does so
 * once for each acceptance, and again only where a branch rule insists.
 */
export function syncWithBase(turn: Turn, pull: Pull, acceptance: Stamp): Progress | null {
  if (turn.facts.diff(pull.baseHead, pull.head).behindBy === 0) return null;
  const hasSynced = syncsOf(turn.state, `sync/${pull.number}/`).some(({ seq }) => seq > acceptance.seq);
  if (hasSynced && !["BEHIND", "DIRTY"].includes(pull.mergeState)) {
    const isOurSyncVisible = syncsOf(turn.state, `sync/${pull.number}/${pull.head}/`).length === 0;
    if (isOurSyncVisible) return null;
  }

  const name = `sync/${pull.number}/${pull.head}/${pull.baseHead}`;
  const refusal = turn.state.writes.get(name)?.refusal;
  if (refusal?.status === 409) return say.conflict(pull);
  const message = say.syncCommit(pull);
  const isDone = turn.write(name, () => ({
    kind: "sync",
    branch: pull.headBranch,
    from: pull.baseHead,
    message,
  }));
  if (isDone) turn.wakeAt(turn.now + 5 * SECOND);
  return say.syncing(pull);
}

export function syncCommits(state: State): string[] {
  return syncsOf(state, "sync/").flatMap(({ sha }) => sha ?? []);
}

function syncsOf({ writes }: State, prefix: string): (Stamp & { sha?: string | undefined })[] {
  return [...writes].flatMap(([name, { receipt }]) => (name.startsWith(prefix) && receipt ? [receipt] : []));
}

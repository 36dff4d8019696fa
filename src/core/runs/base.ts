import type { Turn } from "../turn/turn.ts";

/** The branch where a task lands. For anything but a task, it is the default branch. */
export function baseBranchOf({ state, snapshot }: Turn): string {
  return state.base?.branch ?? snapshot.repository.defaultBranch;
}

/** Null if there is no such branch. */
export function headOfBranch({ snapshot, facts }: Turn, branch: string): string | null {
  const { defaultBranch, defaultHead } = snapshot.repository;
  return branch === defaultBranch ? defaultHead : facts.get("branch", { name: branch });
}

/** A task whose base is gone is paused. What it still reads, as for its lessons, comes from the default branch. */
export function baseHeadOf(turn: Turn): string {
  return headOfBranch(turn, baseBranchOf(turn)) ?? turn.snapshot.repository.defaultHead;
}

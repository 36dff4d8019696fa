import type { Turn } from "../turn/turn.ts";

/** The branch where a task lands. For anything but a task, it is the default branch. */
export function baseBranchOf({ state, snapshot }: Turn): string {
  return state.base?.branch ?? state.adopted?.defaultBranch ?? snapshot.repository.defaultBranch;
}

/** A branch's head commit, or null if there is no such branch. */
export function headOfBranch({ snapshot, facts }: Turn, branch: string): string | null {
  const { defaultBranch, defaultHead } = snapshot.repository;
  return branch === defaultBranch ? defaultHead : facts.get("branch", { name: branch });
}

/**
 * The base's head commit. If the base is gone the task pauses, and any reads fall back to the default branch.
 */
export function baseHeadOf(turn: Turn): string {
  return headOfBranch(turn, baseBranchOf(turn)) ?? turn.snapshot.repository.defaultHead;
}

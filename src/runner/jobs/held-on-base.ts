import { secondsForHunks, TIME_FOR_HUNKS } from "../../ticket/hunks.ts";
import type { VerifyTicket } from "../../ticket/ticket.ts";
import type { Store } from "../checkout/store.ts";
import { messageOf } from "../support/job.ts";
import type { Work } from "../work.ts";
import { runOnce } from "../workspace/commands.ts";
import { createWorkspace, type Workspace } from "../workspace/workspace.ts";

interface Verified {
  readonly store: Store;
  /** Where the proof ran on the base, if there is a proof. */
  readonly workspace: Workspace | undefined;
  readonly totalMs: number;
}

/**
 * The commands that pass on the base. This decides nothing, so it gets no `setup` of its own, and no more time than
 * the search for untested lines. A command that fails for want of either is simply not listed.
 */
export async function heldOnBase(
  work: Work,
  { base, commands }: NonNullable<VerifyTicket["onBase"]>,
  { store, workspace, totalMs }: Verified,
): Promise<string[]> {
  const held: string[] = [];
  try {
    const place = workspace ?? (await createWorkspace(work, store, base));
    const limit = AbortSignal.timeout(Math.ceil(1000 * secondsForHunks(TIME_FOR_HUNKS, totalMs / 1000)));
    const signal = AbortSignal.any([work.signal, limit]);
    work.job.log("Trying the criteria on the base, where they may fail.");
    for (const command of commands) {
      if (signal.aborted) break;
      const { exitCode } = await runOnce({ ...work, signal }, place, "proof-base", command);
      if (exitCode === 0) held.push(command);
    }
  } catch (error) {
    work.job.log(`The criteria could not be tried on the base. ${messageOf(error)}`);
  }
  return held;
}

import { secondsForHunks, TIME_FOR_HUNKS } from "../../ticket/hunks.ts";
import type { VerifyTicket } from "../../ticket/ticket.ts";
import type { Store } from "../checkout/store.ts";
import { withServices } from "../services/services.ts";
import { messageOf } from "../support/job.ts";
import type { Work } from "../work.ts";
import { runOnce, runSetup } from "../workspace/commands.ts";
import { createWorkspace, type Workspace } from "../workspace/workspace.ts";

interface Verified {
  readonly store: Store;
  /** Where the proof ran on the base, if there is a proof. */
  readonly workspace: Workspace | undefined;
  readonly totalMs: number;
}

/**
 * The commands that pass on the base. This decides nothing, so they get no more time than the search for untested
 * lines does by default. A command that fails for want of time is simply not listed.
 */
export async function heldOnBase(
  work: Work,
  { base, commands }: NonNullable<VerifyTicket["onBase"]>,
  { store, workspace, totalMs }: Verified,
): Promise<string[]> {
  const held: string[] = [];
  const allowedMs = 1000 * secondsForHunks(TIME_FOR_HUNKS, totalMs / 1000);
  try {
    const place = workspace ?? (await setUpBase(work, store, base, totalMs + allowedMs));
    const limited = within(allowedMs, work);
    work.job.log("Trying the criteria on the base, where they may fail.");
    await withServices(limited, place, async (services) => {
      await services.restart();
      for (const command of commands) {
        if (limited.signal.aborted) break;
        const { exitCode } = await runOnce(limited, place, "proof-base", command);
        if (exitCode === 0) held.push(command);
      }
    });
  } catch (error) {
    work.job.log(`The criteria could not be tried on the base. ${messageOf(error)}`);
  }
  return held;
}

/** A `setup` that fails is let be, since some commands pass without it. */
async function setUpBase(work: Work, store: Store, base: string, limitMs: number): Promise<Workspace> {
  const workspace = await createWorkspace(work, store, base);
  await runSetup(within(limitMs, work), workspace);
  return workspace;
}

function within(ms: number, work: Work): Work {
  return { ...work, signal: AbortSignal.any([work.signal, AbortSignal.timeout(Math.ceil(ms))]) };
}

import type { CommandRun } from "../../ticket/result.ts";
import type { Trial } from "../../ticket/ticket.ts";
import type { Store } from "../checkout/store.ts";
import type { Collected } from "../collect/changes.ts";
import { runOnBase } from "../services/served-runs.ts";
import { git } from "../support/git.ts";
import type { Work } from "../work.ts";
import { takePaths, throughStore, type Workspace } from "../workspace/workspace.ts";
import { notPrepared, proveOnBase } from "./verify-job.ts";

type Proof = NonNullable<Trial["proof"]>;

/**
 * Runs a trial's proof on the base. Undoing the change in the worker's own workspace spares a second `setup`.
 * A test may pass there only on what the change has built, so a pass is checked in a fresh workspace.
 * The worker gets its change back only if the test passes, since no other outcome calls for it again.
 */
export async function proveInTrial(
  { work, store, workspace }: { work: Work; store: Store; workspace: Workspace },
  proof: Proof,
  { changes, tree }: Collected,
): Promise<CommandRun> {
  if (canUndoInPlace(work, proof)) {
    const place = throughStore(work, store, workspace);
    const paths = changes.map(({ path }) => path);
    try {
      await git(place, ["read-tree", tree]);
      await takePaths(place, proof.base, paths);
      await takePaths(place, tree, proof.testFiles);
      const run = await runOnBase(work, workspace, proof.command);
      if (run.exitCode !== 0 || run.isOutage) return run;
      await takePaths(place, tree, paths);
    } catch (error) {
      return notPrepared(work, proof, error);
    }
  }
  return (await proveOnBase(work, store, proof, tree, { isUnchecked: true })).run;
}

/** The change must be all that separates the workspace from the base. The store has only pointers to LFS files. */
function canUndoInPlace({ ticket }: Work, { base }: Proof): boolean {
  return ticket.kind === "agent" && base === ticket.head && !ticket.merge && !ticket.checkout?.lfs;
}

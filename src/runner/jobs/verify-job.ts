import { type CommandRun, type VerifyResult, wentAsRequired } from "../../ticket/result.ts";
import type { VerifyTicket } from "../../ticket/ticket.ts";
import { fetchCheckout } from "../checkout/fetch.ts";
import type { Store } from "../checkout/store.ts";
import { judgeFaults, runOnBase, runOnHead } from "../services/served-runs.ts";
import { type Fault, withServices } from "../services/services.ts";
import { git } from "../support/git.ts";
import { messageOf } from "../support/job.ts";
import { isOutOfTime, type Work } from "../work.ts";
import { runSetup, withNote } from "../workspace/commands.ts";
import { learnRegistries } from "../workspace/registries.ts";
import { registryTokenOf } from "../workspace/registry-token.ts";
import { createWorkspace, takePaths, throughStore, type Workspace } from "../workspace/workspace.ts";
import { heldOnBase } from "./held-on-base.ts";
import { searchHunks } from "./hunk-search.ts";

type Proof = NonNullable<VerifyTicket["proof"]>;
type Report = Pick<VerifyResult, "commands" | "hunks" | "heldOnBase">;

export async function runVerification(work: Work, ticket: VerifyTicket): Promise<Report> {
  const others = [(ticket.proof ?? ticket.onBase)?.base, ticket.comparesWith].flatMap(
    (commit) => commit ?? [],
  );
  const { store, gaps } = await fetchCheckout(work, [...new Set([ticket.head, ...others])]);
  const report = await runCommands(work, ticket, store);
  if (gaps.length === 0) return report;
  // A missing submodule is the likely cause of a failure, and no command's own output would say so.
  const commands = report.commands.map((run) => (wentAsRequired(run) ? run : withNote(gaps.join(" "), run)));
  return { ...report, commands };
}

async function runCommands(work: Work, ticket: VerifyTicket, store: Store): Promise<Report> {
  const { head, proof, hunkSearch, onBase } = ticket;
  const start = performance.now();
  const workspace = await createWorkspace(work, store, head);

  // A registry on the runner itself must be known before `setup`, which may in turn add tools and settings.
  await learnRegistries(work, store, workspace, { takesSamples: false });
  const { runs, failure } = await runSetup(work, workspace);
  await learnRegistries(work, store, workspace, { takesSamples: true });
  if (failure) return { commands: runs };

  // The proof runs before the other commands, as it does on the base. Otherwise a test that merely needs a
  // build's output would pass for a proof.
  const { onHead, faults, proofMs, ...served } = await runOnHead(
    work,
    workspace,
    ticket.commands,
    proof?.command,
  );
  const down = judgeFaults(work, faults, await faultsOnBase(work, ticket, store, faults));
  runs.push(...down, ...served.runs);
  if (down.length > 0) return { commands: runs };

  const proven = proof && (await proveOnBase(work, store, proof, head));
  if (proven && onHead) runs.push(proven.run, onHead);
  if (!runs.every(wentAsRequired)) return { commands: runs };

  const totalMs = performance.now() - start;
  const held = onBase && (await heldOnBase(work, onBase, { store, workspace: proven?.workspace, totalMs }));
  const report = { commands: runs, ...(held && { heldOnBase: held }) };
  if (!proof || !onHead || !hunkSearch) return report;
  const verified = { store, workspace, base: proof.base, isFlaky: onHead.flaky, proofMs, totalMs };
  return { ...report, hunks: await searchHunks(work, hunkSearch, verified) };
}

/** How the services start without the change. Null if that is not known, or if `onHead` does not call for it. */
async function faultsOnBase(
  work: Work,
  { comparesWith, proof }: VerifyTicket,
  store: Store,
  onHead: readonly Fault[],
): Promise<readonly Fault[] | null> {
  const base = comparesWith ?? proof?.base;
  // With no base, the commit is one, and has no change to blame.
  if (!base) return onHead;
  if (work.signal.aborted || onHead.every(({ kind }) => kind === "outage")) return null;
  work.job.log("[services] Starting them on the base, to learn whether the change is the cause.");
  const workspace = await createWorkspace(work, store, base);
  if ((await runSetup(work, workspace)).failure) return null;
  return withServices(work, workspace, (services) => services.start());
}

/**
 * The proof's run on the base with the tests from `source`, or the failure of `setup` or a service that voids it.
 * With `isUnchecked`, the server has not seen those tests, so a `setup` that holds the registry token runs first.
 */
export async function proveOnBase(
  work: Work,
  store: Store,
  proof: Proof,
  source: string,
  { isUnchecked = false } = {},
): Promise<{ run: CommandRun; workspace?: Workspace }> {
  const isSetupFirst = isUnchecked && Boolean(registryTokenOf(work.job));
  try {
    const workspace = await createWorkspace(work, store, proof.base, (place) =>
      takePaths(place, source, isSetupFirst ? [] : proof.testFiles),
    );

    const { failure } = await runSetup(work, workspace);
    if (failure)
      return {
        run: withNote(`On the base, ${proof.base}${isSetupFirst ? "" : ", with the new tests"}.`, failure),
      };
    if (isSetupFirst) {
      const place = throughStore(work, store, workspace);
      await git(place, ["read-tree", proof.base]);
      await takePaths(place, source, proof.testFiles);
    }
    return { run: await runOnBase(work, workspace, proof.command), workspace };
  } catch (error) {
    return { run: notPrepared(work, proof, error) };
  }
}

export function notPrepared(work: Work, { command }: Proof, error: unknown): CommandRun {
  const output = `[Not run: the base could not be prepared. ${messageOf(error)}]`;
  const timing = isOutOfTime(work) && { timedOut: true };
  return { stage: "proof-base", command, exitCode: null, output, flaky: false, ...timing };
}

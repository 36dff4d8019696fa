import {
  type CommandRun,
  MAX_OUTPUT_CHARACTERS,
  type VerifyResult,
  wentAsRequired,
} from "../../ticket/result.ts";
import type { VerifyTicket } from "../../ticket/ticket.ts";
import { fetchCheckout } from "../checkout/fetch.ts";
import type { Store } from "../checkout/store.ts";
import { withScreenshots } from "../collect/screenshots.ts";
import { git } from "../support/git.ts";
import { messageOf } from "../support/job.ts";
import { CappedText } from "../support/text.ts";
import { isOutOfTime, type Work } from "../work.ts";
import { runOnce, runSetup, runWithRetry } from "../workspace/commands.ts";
import { registryTokenOf } from "../workspace/registry-token.ts";
import { createWorkspace, takePaths, throughStore } from "../workspace/workspace.ts";
import { searchHunks } from "./hunk-search.ts";

type Proof = NonNullable<VerifyTicket["proof"]>;
type Report = Pick<VerifyResult, "commands" | "hunks">;

export async function runVerification(work: Work, ticket: VerifyTicket): Promise<Report> {
  const { head, proof } = ticket;
  const { store, gaps } = await fetchCheckout(work, proof ? [head, proof.base] : [head]);
  const report = await runCommands(work, ticket, store);
  if (gaps.length === 0) return report;
  // A missing submodule is the likely cause of a failure, and no command's own output would say so.
  const commands = report.commands.map((run) => (wentAsRequired(run) ? run : withNote(gaps.join(" "), run)));
  return { ...report, commands };
}

async function runCommands(work: Work, ticket: VerifyTicket, store: Store): Promise<Report> {
  const { head, proof, hunkSearch } = ticket;
  const start = performance.now();
  const workspace = await createWorkspace(work, store, head);

  const { runs, failure } = await runSetup(work, workspace);
  if (failure) return { commands: runs };
  const setUpAt = performance.now();

  // The proof runs before the other commands, as it does on the base. Otherwise a test that merely needs a
  // build's output would pass for a proof.
  const onHead = proof && (await runWithRetry(work, workspace, "proof-head", proof.command));
  const proofMs = performance.now() - setUpAt;
  for (const [index, command] of ticket.commands.entries()) {
    runs.push(
      await withScreenshots(work, workspace, String(index + 1), (place) =>
        runWithRetry(work, place, "verify", command),
      ),
    );
  }
  if (!proof || !onHead) return { commands: runs };
  runs.push(await proveOnBase(work, store, proof, head), onHead);
  if (!hunkSearch || !runs.every(wentAsRequired)) return { commands: runs };

  const totalMs = performance.now() - start;
  const verified = { store, workspace, base: proof.base, isFlaky: onHead.flaky, proofMs, totalMs };
  return { commands: runs, hunks: await searchHunks(work, hunkSearch, verified) };
}

/**
 * The proof's run on the base with the tests from `source`, or the setup failure that kept it from running.
 * With `isUnchecked`, the server has not seen those tests, so a `setup` that holds the registry token runs first.
 */
export async function proveOnBase(
  work: Work,
  store: Store,
  proof: Proof,
  source: string,
  { isUnchecked = false } = {},
): Promise<CommandRun> {
  const isSetupFirst = isUnchecked && Boolean(registryTokenOf(work.job));
  try {
    const workspace = await createWorkspace(work, store, proof.base, (place) =>
      takePaths(place, source, isSetupFirst ? [] : proof.testFiles),
    );

    const { failure } = await runSetup(work, workspace);
    if (failure)
      return withNote(`On the base, ${proof.base}${isSetupFirst ? "" : ", with the new tests"}.`, failure);
    if (isSetupFirst) {
      const place = throughStore(work, store, workspace);
      await git(place, ["read-tree", proof.base]);
      await takePaths(place, source, proof.testFiles);
    }
    return await runOnce(work, workspace, "proof-base", proof.command);
  } catch (error) {
    return notPrepared(work, proof, error);
  }
}

export function notPrepared(work: Work, { command }: Proof, error: unknown): CommandRun {
  const output = `[Not run: the base could not be prepared. ${messageOf(error)}]`;
  const timing = isOutOfTime(work) && { timedOut: true };
  return { stage: "proof-base", command, exitCode: null, output, flaky: false, ...timing };
}

function withNote(note: string, run: CommandRun): CommandRun {
  const output = new CappedText(MAX_OUTPUT_CHARACTERS);
  output.append(`[${note}]\n${run.output}`);
  return { ...run, output: output.toString() };
}

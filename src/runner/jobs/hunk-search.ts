/** Finds the lines that no test needs: it takes back each hunk in turn, and reruns the proof. */

import { type Hunk, type HunkSearch, isInside, secondsForHunks, type TriedHunk } from "../../ticket/hunks.ts";
import type { Store } from "../checkout/store.ts";
import { withServices } from "../services/services.ts";
import { messageOf } from "../support/job.ts";
import { runShell } from "../support/process.ts";
import type { Work } from "../work.ts";
import { ChangedFiles } from "../workspace/take-back.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A try has hung once it takes this many times as long as the proof did, and a third of all the time. */
const PATIENCE = 3;
/** The last check is left this many times as long as the proof took. */
const ROOM_FOR_CHECK = 1.25;

type Ending = "passed" | "failed" | "unfinished";

const OUTCOMES = { passed: "unneeded", failed: "needed", unfinished: "unclear" } as const;

/** A verification that has passed. Nothing else uses its workspace afterwards. */
export interface Verified {
  readonly store: Store;
  readonly workspace: Workspace;
  readonly base: string;
  readonly isFlaky: boolean;
  readonly proofMs: number;
  readonly totalMs: number;
}

/** Never rejects. A hunk is left out if there was no time for it, or if it lies inside an unneeded one. */
export async function searchHunks(work: Work, search: HunkSearch, verified: Verified): Promise<TriedHunk[]> {
  const giveUp = (reason: string): TriedHunk[] => {
    work.job.log(`[hunks] No hunk is judged: ${reason}`);
    return search.hunks.map((hunk) => ({ ...hunk, outcome: "unclear" }));
  };
  if (verified.isFlaky) return giveUp("the proof is flaky.");
  try {
    const reruns = new Reruns(work, search, verified);
    const commits = { base: verified.base, head: work.ticket.head };
    const files = await ChangedFiles.read(verified.store, verified.workspace, commits, search.hunks);
    const tried = await tryInTurn(search.hunks, files, reruns);
    if (tried.some(({ outcome }) => outcome === "needed")) return await confirmFailures(tried, reruns);

    const isBlind =
      tried.some(({ outcome }) => outcome === "unneeded") &&
      (await files.withoutAny(() => reruns.check("Without any hunk"))) === "passed";
    return isBlind
      ? giveUp("the proof passes without all of them, so it may run what `setup` built.")
      : tried;
  } catch (error) {
    return giveUp(messageOf(error));
  }
}

async function tryInTurn(hunks: readonly Hunk[], files: ChangedFiles, reruns: Reruns): Promise<TriedHunk[]> {
  const tried: TriedHunk[] = [];
  for (const hunk of hunks) {
    if (tried.some((outer) => outer.outcome === "unneeded" && isInside(hunk, outer))) continue;
    if (!reruns.hasTimeToTry()) break;
    const label = `Without the hunk at ${JSON.stringify(hunk.path)}:${hunk.after.start}`;
    const ending = files.has(hunk) ? await files.without(hunk, () => reruns.try(label)) : "unfinished";
    tried.push({ ...hunk, outcome: OUTCOMES[ending] });
  }
  return tried;
}

/** A try may leave something behind that fails every later one, so a failure counts only once a pass follows. */
async function confirmFailures(tried: readonly TriedHunk[], reruns: Reruns): Promise<TriedHunk[]> {
  const lastPass = tried.findLastIndex(({ outcome }) => outcome === "unneeded");
  const isSound = lastPass === tried.length - 1 || (await reruns.check("With every hunk")) === "passed";
  return tried.map((hunk, index) => (isSound || index <= lastPass ? hunk : { ...hunk, outcome: "unclear" }));
}

/** Runs the search's command, and keeps all of its runs within the time that the ticket allows. */
class Reruns {
  readonly #work: Work;
  readonly #command: string;
  readonly #verified: Verified;
  readonly #allowedMs: number;
  readonly #end: number;
  /** How long the command takes to pass. It may run more tests than the proof did. */
  #passMs: number;

  constructor(work: Work, search: HunkSearch, verified: Verified) {
    this.#work = work;
    this.#command = search.command;
    this.#verified = verified;
    this.#allowedMs = secondsForHunks(search, verified.totalMs / 1000) * 1000;
    this.#end = performance.now() + this.#allowedMs;
    this.#passMs = verified.proofMs;
  }

  hasTimeToTry(): boolean {
    return !this.#work.signal.aborted && this.#msForTries() >= this.#passMs;
  }

  try(label: string): Promise<Ending> {
    const patience = Math.max(this.#passMs * PATIENCE, this.#allowedMs / PATIENCE);
    return this.#run(label, Math.min(patience, this.#msForTries()));
  }

  /** The one run after the tries, which shows whether they can be believed. */
  check(label: string): Promise<Ending> {
    return this.#run(label, this.#end - performance.now());
  }

  #msForTries(): number {
    return this.#end - performance.now() - this.#passMs * ROOM_FOR_CHECK;
  }

  async #run(label: string, limitMs: number): Promise<Ending> {
    const { job, signal } = this.#work;
    const { workspace } = this.#verified;
    const { dir: cwd, env, wrapper } = workspace;
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), Math.max(0, limitMs));
    const start = performance.now();
    job.log(`[hunks] $ ${this.#command}`);
    const options = { cwd, env, wrapper, signal: AbortSignal.any([signal, limit.signal]) };
    // A service that went on running would still serve the lines that were taken back.
    const exitCode = await withServices(
      { ...this.#work, signal: options.signal },
      workspace,
      async (services) => {
        const isOutage = (await services.restart()).some(({ kind }) => kind === "outage");
        return isOutage ? null : (await runShell(this.#command, options)).exitCode;
      },
    );
    clearTimeout(timer);

    const ending = exitCode === null ? "unfinished" : exitCode === 0 ? "passed" : "failed";
    if (ending === "passed") this.#passMs = Math.max(this.#passMs, performance.now() - start);
    job.log(`[hunks] ${label}: ${ending}`);
    return ending;
  }
}

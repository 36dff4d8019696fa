/** Runs commands beside a workspace's services, and keeps a service's failure apart from theirs. */

import type { CommandRun } from "../../ticket/result.ts";
import { Screenshots } from "../collect/screenshots.ts";
import { isOutOfTime, type Work } from "../work.ts";
import { runOnce, runWithRetry, voided } from "../workspace/commands.ts";
import { restoreFolders, type Workspace } from "../workspace/workspace.ts";
import { type Fault, isUnwritten, type Services, withServices } from "./services.ts";

export interface Served {
  readonly onHead?: CommandRun;
  /** The list ends early if a service went down and stayed down. */
  readonly runs: CommandRun[];
  readonly faults: readonly Fault[];
  /** How long the services and the proof took together, as they would for each hunk that is taken back. */
  readonly proofMs: number;
}

/** Runs what must pass on a change: first any `proof`, then `commands`. They do without an unwritten service. */
export async function runOnHead(
  work: Work,
  workspace: Workspace,
  commands: readonly string[],
  proof?: string,
): Promise<Served> {
  const start = performance.now();
  const screenshots = new Screenshots(work, workspace);
  const served = await withServices(work, workspace, async (services): Promise<Served> => {
    const faults = await services.start();
    const unstarted = [...faults];
    const run = async (
      place: Workspace,
      stage: CommandRun["stage"],
      command: string,
    ): Promise<CommandRun> => {
      const first = await runWithRetry(work, place, stage, command);
      const again = async (): Promise<CommandRun> => {
        const second = await runOnce(work, place, stage, command);
        return { ...second, flaky: second.exitCode === 0 };
      };
      return without(unstarted, await despiteLoss(services, faults, first, again));
    };
    const isUp = (): boolean => faults.every(isUnwritten);

    const onHead = proof !== undefined && isUp() ? await run(workspace, "proof-head", proof) : undefined;
    const proofMs = performance.now() - start;
    const runs: CommandRun[] = [];
    for (const [index, command] of commands.entries()) {
      if (isUp()) runs.push(await run(await screenshots.placeFor(index), "verify", command));
    }
    return { ...(onHead && { onHead }), runs, faults, proofMs };
  });
  const { onHead, runs } = served;
  if (await restoreFolders(workspace))
    return { ...served, ...(onHead && { onHead: voided(onHead) }), runs: runs.map(voided) };
  return { ...served, runs: await screenshots.collect(runs) };
}

/**
 * Runs a proof in a workspace that holds the base. A service that the base cannot start is part of what the change
 * brings, so the proof runs without it. One that goes down under the proof voids it.
 */
export async function runOnBase(work: Work, workspace: Workspace, command: string): Promise<CommandRun> {
  const served = await withServices(work, workspace, async (services) => {
    const faults = await services.start();
    const outage = faults.find(({ kind }) => kind === "outage");
    if (outage) return asRun(work, outage, { isOutage: true });

    const known = faults.length;
    const prove = (): Promise<CommandRun> => runOnce(work, workspace, "proof-base", command);
    const run = await despiteLoss(services, faults, await prove(), prove);
    const loss = faults[known];
    if (!loss) return without(faults, run);
    const reason = `${loss.reason} That was on the base, while the proof ran, so the proof shows nothing.`;
    return asRun(work, { ...loss, reason }, { isOutage: true });
  });
  return (await restoreFolders(workspace)) ? voided(served) : served;
}

/** If a service went down during `first`, restarts it and runs `again`. A second loss is added to `faults`. */
async function despiteLoss(
  services: Services,
  faults: Fault[],
  first: CommandRun,
  again: () => Promise<CommandRun>,
): Promise<CommandRun> {
  if (!(await services.lost())) return first;
  const isNew = ({ service }: Fault): boolean => !faults.some((known) => known.service === service);
  const unstarted = (await services.restart()).find(isNew);
  const run = unstarted ? first : await again();
  const loss = unstarted ?? (await services.lost());
  // It was up a moment ago, so the commit does have it.
  if (loss) faults.push(isUnwritten(loss) ? { ...loss, kind: "dead" } : loss);
  return run;
}

function without(faults: readonly Fault[], run: CommandRun): CommandRun {
  return faults.length === 0 ? run : { ...run, without: faults.map(({ service }) => service.name) };
}

/** A fault, as a result lists it among the commands. */
function asRun(work: Work, fault: Fault, { isOutage }: { isOutage: boolean }): CommandRun {
  const { service, reason, exitCode, lastOutput } = fault;
  return {
    stage: "service",
    service: service.name,
    command: service.run ?? service.name,
    exitCode,
    output: `[${reason}]\n${lastOutput}`.trimEnd(),
    flaky: false,
    // The time limit ends a service too.
    ...(isOutOfTime(work) ? { timedOut: true, exitCode: null } : isOutage && { isOutage }),
  };
}

/**
 * The faults of a change's services that count, given those of the same services without the change. `before` is
 * null if nothing is known of that. A service is let off only if it was no further along there, or else a change
 * could pass by deleting it.
 */
export function judgeFaults(
  work: Work,
  faults: readonly Fault[],
  before: readonly Fault[] | null,
): CommandRun[] {
  const isKnown = before !== null && before.every(({ kind }) => kind !== "outage");
  return faults.flatMap((fault) => {
    const was = isKnown
      ? (before.find(({ service }) => service === fault.service)?.kind ?? "healthy")
      : "dead";
    if (isUnwritten(fault) && (was === "absent" || was === fault.kind)) return [];
    return asRun(work, fault, { isOutage: fault.kind === "outage" || was === "dead" });
  });
}

import { type CommandRun, MAX_OUTPUT_CHARACTERS } from "../../ticket/result.ts";
import { REGISTRY_TOKEN, secretsOf } from "../isolation/environment.ts";
import { runsFork } from "../isolation/fork.ts";
import { runShell } from "../support/process.ts";
import { Progress } from "../support/progress.ts";
import { CappedText } from "../support/text.ts";
import { isOutOfTime, type Work } from "../work.ts";
import { eraseRegistryToken, registryTokenOf } from "./registry-token.ts";
import { restoreFolders, WAS_REPLACED, type Workspace } from "./workspace.ts";

type Stage = CommandRun["stage"];

export async function runOnce(
  work: Work,
  workspace: Workspace,
  stage: Stage,
  command: string,
): Promise<CommandRun> {
  const { job } = work;
  job.log(`[${stage}] $ ${command}`);
  const progress = new Progress(stage, (text) => job.log(text));
  const ports = new Set<number>();
  const { ending, exitCode, output } = await runShell(command, {
    cwd: workspace.dir,
    env: workspace.env,
    signal: work.signal,
    wrapper: workspace.confine({ onLocal: (port) => ports.add(port) }),
    // The result's mask comes too late for the log, and for a failed setup's output in the agent's prompt.
    secrets: secretsOf(job),
    onLine: (line) => progress.show(line),
  });
  progress.end(output);
  if (await restoreFolders(workspace)) {
    job.log(`[${stage}] ${WAS_REPLACED}`);
    return voided({ stage, command });
  }
  job.log(`[${stage}] ${exitCode === null ? "did not finish" : `exit code ${exitCode}`}`);
  const timedOut = ending === "stopped" && isOutOfTime(work);
  // Only a restricted network carries each connection, so only there is this known.
  const services = work.isolation.network && stage !== "setup" ? work.ticket.services : undefined;
  const reached = services?.filter(({ port }) => ports.has(port)).map(({ name }) => name);
  return {
    stage,
    command,
    exitCode,
    output,
    flaky: false,
    ...(timedOut && { timedOut }),
    ...(reached && { reached }),
  };
}

/** A run whose workspace was replaced. */
export function voided({ stage, command }: Pick<CommandRun, "stage" | "command">): CommandRun {
  return { stage, command, exitCode: null, output: `[${WAS_REPLACED}]`, flaky: false };
}

export function withNote(note: string, run: CommandRun): CommandRun {
  const output = new CappedText(MAX_OUTPUT_CHARACTERS);
  output.append(`[${note}]\n${run.output}`);
  return { ...run, output: output.toString() };
}

/** Runs a command that must pass, and gives a failure one more try. */
export async function runWithRetry(
  work: Work,
  workspace: Workspace,
  stage: Stage,
  command: string,
): Promise<CommandRun> {
  const first = await runOnce(work, workspace, stage, command);
  if (first.exitCode === 0 || work.signal.aborted) return first;
  const second = await runOnce(work, workspace, stage, command);
  if (second.exitCode === 0) return { ...second, flaky: true };
  // A rerun that was cut short says less than the failure before it.
  return second.exitCode === null ? first : second;
}

/** Stops at the first failure, since each command builds on the one before. */
export async function runSetup(
  work: Work,
  workspace: Workspace,
): Promise<{ runs: CommandRun[]; failure: CommandRun | null }> {
  const runs: CommandRun[] = [];
  const token = runsFork(work.ticket) ? undefined : registryTokenOf(work.job);
  const withToken = { ...workspace, env: { ...workspace.env, [REGISTRY_TOKEN]: token } };
  for (const command of work.ticket.setup) {
    const run = await runWithRetry(work, withToken, "setup", command);
    runs.push(run);
    if (run.exitCode !== 0) break;
  }
  if (token && runs.length > 0) await eraseRegistryToken(work, workspace, token);
  return { runs, failure: runs.find((run) => run.exitCode !== 0) ?? null };
}

import { devNull } from "node:os";
import { RunnerError, type Variables } from "./job.ts";
import { runProcess, type Wrapper } from "./process.ts";
import { excerpt } from "./text.ts";

const MAX_GIT_OUTPUT_BYTES = 256 * 1024 * 1024;

const SETTINGS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"];

export interface GitPlace {
  readonly cwd: string;
  readonly env: Variables;
  readonly signal: AbortSignal;
  /**
   * Isolates git in a folder that untrusted code could write: git runs the filters that a nested repository's
   * config names.
   */
  readonly wrapper?: Wrapper | undefined;
  /** Exit codes up to this one are answers, not failures. */
  readonly maxExitCode?: number;
}

/** Runs git with no hooks, no prompts, and none of the machine's or the user's config. */
export async function git(
  place: GitPlace,
  args: readonly string[],
  input?: Buffer | string,
): Promise<Buffer> {
  const outcome = await runProcess("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
    ...place,
    env: {
      GIT_LITERAL_PATHSPECS: "1",
      ...place.env,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
    },
    input,
    maxStdout: MAX_GIT_OUTPUT_BYTES,
  });
  if (outcome.exitCode !== null && outcome.exitCode <= (place.maxExitCode ?? 0)) return outcome.stdout;
  throw new RunnerError(`git ${args[0]} failed: ${excerpt(outcome.output)}`);
}

const NO_SUCH_FILE = 128;

/** Reads a file of a commit. A file that the commit lacks reads as empty. */
export function fileIn(place: GitPlace, commit: string, path: string): Promise<Buffer> {
  return git({ ...place, maxExitCode: NO_SUCH_FILE }, ["cat-file", "blob", `${commit}:${path}`]);
}

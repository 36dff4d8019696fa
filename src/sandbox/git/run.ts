/** Runs git, unaffected by whatever the user or the system has configured. */

import { spawnSync } from "node:child_process";
import { devNull } from "node:os";

export function gitEnvironment(): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    LC_ALL: "C",
  };
}

interface Options {
  readonly input?: Buffer;
  readonly allowedExits?: readonly number[];
}

export function runGit(
  gitDirectory: string,
  args: readonly string[],
  options?: Options,
): { exit: number; output: string } {
  const { exit, output } = runGitForBytes(gitDirectory, args, options);
  return { exit, output: output.toString() };
}

/** Git runs synchronously, so that each request changes the state in one step and needs no locks. */
export function runGitForBytes(
  gitDirectory: string,
  args: readonly string[],
  { input, allowedExits = [0] }: Options = {},
): { exit: number; output: Buffer } {
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd: gitDirectory,
    env: { ...gitEnvironment(), GIT_DIR: gitDirectory },
    input,
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === null || !allowedExits.includes(status)) {
    const cause = error?.message ?? stderr.toString().trim();
    throw new Error(`git ${args[0]} failed: ${cause}. The stand-in needs git 2.38 or later on the PATH.`);
  }
  return { exit: status, output: stdout };
}

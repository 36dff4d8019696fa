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

/** Synchronous, so that each request changes the state in one step and needs no locks. */
export function runGit(
  gitDirectory: string,
  args: readonly string[],
  { input, allowedExits = [0] }: { input?: Buffer; allowedExits?: readonly number[] } = {},
): { exit: number; output: string } {
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd: gitDirectory,
    env: { ...gitEnvironment(), GIT_DIR: gitDirectory },
    input,
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === null || !allowedExits.includes(status)) {
    const cause = error?.message ?? stderr.trim();
    throw new Error(`git ${args[0]} failed: ${cause}. The stand-in needs git 2.38 or later on the PATH.`);
  }
  return { exit: status, output: stdout };
}

/** How a system test finds a program, and skips without it. Every test that can skip imports this file. */

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { TestContext } from "vitest";
import { inProject } from "../runner/programs.ts";

type Context = Pick<TestContext, "skip">;

/** A place outside PATH where programs are kept. `ONLY_PATH=1` hides it, as on a machine that lacks them. */
export const offPath = (folder: string) => (process.env.ONLY_PATH ? "/nonexistent" : folder);

/** This is where .ci/install-programs links what it takes from conda-forge. */
export const CI_PROGRAMS = offPath(inProject(".ci/bin"));

export const PATH = [CI_PROGRAMS, process.env.PATH].join(delimiter);

/** Skips the test. In CI it fails instead. */
export function lack({ skip }: Context, reason: string): never {
  if (process.env.CI === "true") throw new Error(reason);
  return skip(reason);
}

/** Skips the test unless this command works here. */
export function need(context: Context, program: string, ...args: string[]) {
  const HOME = mkdtempSync(join(tmpdir(), "slicewise-home-"));
  const { status } = spawnSync(program, args, { env: { PATH, HOME } });
  rmSync(HOME, { recursive: true, force: true });
  if (status !== 0) lack(context, `Needs a working ${program}, which .ci/install-programs installs.`);
}

export function needBubblewrap(context: Context) {
  need(context, "bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true");
}

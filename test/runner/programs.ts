import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import type { TestContext } from "vitest";

export const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** With the programs that .ci/install-programs links. */
export const PATH = [inProject(".ci/bin"), process.env.PATH].join(delimiter);

/** Skips the test unless this command works here. In CI it fails instead. */
export function need({ skip }: Pick<TestContext, "skip">, program: string, ...args: string[]) {
  const HOME = mkdtempSync(join(tmpdir(), "slicewise-home-"));
  const { status } = spawnSync(program, args, { env: { PATH, HOME } });
  rmSync(HOME, { recursive: true, force: true });
  if (status === 0) return;
  const reason = `Needs a working ${program}, which .ci/install-programs installs.`;
  if (process.env.CI === "true") throw new Error(reason);
  skip(reason);
}

export function needBubblewrap(context: Pick<TestContext, "skip">) {
  need(context, "bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true");
}

/** Writes an executable file among the job's own folders, and returns its path. */
export function plant({ root }: { root: string }, path: string, content: string | Buffer = "") {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { mode: 0o755 });
  return file;
}

export const outputsOf = (result: { commands: { output: string }[] }) =>
  result.commands.map((run) => run.output);

/** The Action as a repository holds it. Bundled here, so that no test runs a stale dist/. */
export function installedAction() {
  const entryPoints = [inProject("src/runner/main.ts")];
  const [bundle] = buildSync({ entryPoints, bundle: true, platform: "node", write: false }).outputFiles;
  return {
    ".github/workflows/slicewise.yml": readFileSync(inProject("templates/slicewise.yml"), "utf8"),
    ".github/actions/slicewise/action.yml": readFileSync(inProject("templates/action.yml"), "utf8"),
    ".github/actions/slicewise/index.cjs": bundle?.text ?? "",
  };
}

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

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

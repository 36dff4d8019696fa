import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { inProject } from "../../runner/programs.ts";

/** The built CLI in a few files. It starts in a third of the time, which tells over hundreds of restarts. */
export async function bundleCli(folder: string): Promise<string> {
  for (const name of ["package.json", "node_modules"]) await symlink(inProject(name), join(folder, name));
  const outdir = join(folder, "dist/cli");
  await build({
    entryPoints: [inProject("dist/cli/main.js")],
    outdir,
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    // The first loads files beside itself. `serve` on a data file never loads the others.
    external: ["libsql", "graphile-worker", "pg", "@octokit/graphql-schema", "@actions/expressions"],
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    logLevel: "error",
  });
  return join(outdir, "main.js");
}

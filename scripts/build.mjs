// Compiles src/ to dist/ file by file, and bundles the Action into the one file that repositories hold.
import { chmod, readdir, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Leaves every import in place, pointing the relative ones at the compiled files. */
const keepImports = {
  name: "keep-imports",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: path.replace(/^(\..*)\.ts$/, "$1.js"), external: true },
    );
  },
};

const sources = (await readdir("src", { recursive: true })).filter((path) => path.endsWith(".ts"));
const shared = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

await rm("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: sources.map((path) => `src/${path}`),
    outdir: "dist",
    outbase: "src",
    format: "esm",
    plugins: [keepImports],
  }),
  build({ ...shared, entryPoints: ["src/runner/main.ts"], outfile: "dist/action/index.cjs", format: "cjs" }),
]);
await chmod("dist/cli/main.js", 0o755);

// Compiles src/ to dist/ file by file, and bundles the Action into the one file that repositories hold.
// Another process may be running from dist/, so no file that it needs is ever missing or half written.
import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const DRAFT = ".draft";

/** Leaves every import in place, pointing the relative ones at the compiled files. */
const keepImports = {
  name: "keep-imports",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: path.replace(/^(\..*)\.ts$/, "$1.js"), external: true },
    );
  },
};

/** Drops Zod's translations, which would be almost half of the Action. Zod imports English separately. */
const withoutLocales = {
  name: "without-locales",
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export {};" }));
  },
};

async function filesIn(folder) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => resolve(entry.parentPath, entry.name));
}

async function replace({ path, contents, text }) {
  const current = await readFile(path).catch(() => undefined);
  if (current?.equals(contents)) return;
  const draft = join(dirname(path), `${randomUUID()}${DRAFT}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, contents, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(draft, path);
}

/** The Action's first line, from which `init` and `doctor` tell its age: see src/cli/support/action-version.ts. */
async function actionStamp() {
  const { version } = JSON.parse(await readFile("package.json", "utf8"));
  const formatIn = async (file) => /_VERSION = (\d+);/.exec(await readFile(file, "utf8"))[1];
  const formats = `ticket ${await formatIn("src/ticket/ticket.ts")}, result ${await formatIn("src/ticket/result.ts")}`;
  return `// Slicewise Action ${version} (${formats}). Do not edit: \`slicewise init\` replaces this file.`;
}

/** The entry's types, for those who load Slicewise into a Probot of their own. */
async function entryDeclarations() {
  const ts = createRequire(import.meta.url)("typescript");
  const { outputText: text } = ts.transpileDeclaration(await readFile("src/index.ts", "utf8"), {});
  return { outputFiles: [{ path: resolve("dist/index.d.ts"), contents: Buffer.from(text), text }] };
}

const sources = (await filesIn("src")).filter((path) => path.endsWith(".ts"));
// These lines keep a repository's own linters off the Action: see docs/use/init.md.
const banner = [
  `${await actionStamp()} editorconfig-checker-disable-file`,
  "// This line ends in a null byte, so that spelling and whitespace checkers pass over the file. \0",
  "/* eslint-disable */",
  "// @ts-nocheck",
  // Node runs a file with no extension as a module or as CommonJS, by the repository's package.json.
  '"use strict";',
  "var require = (name) => process.getBuiltinModule(name);",
].join("\n");
const shared = { bundle: true, platform: "node", target: "node20", logLevel: "warning", write: false };
const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: sources,
    outdir: "dist",
    outbase: "src",
    format: "esm",
    plugins: [keepImports],
  }),
  build({
    ...shared,
    entryPoints: ["src/runner/main.ts"],
    outfile: "dist/action/index.cjs",
    format: "iife",
    banner: { js: banner },
    // pre-commit refuses a new file of more than 500 kB.
    minify: true,
    // Stack traces still name each function, and short lines keep the source that Node quotes short.
    keepNames: true,
    lineLimit: 120,
    plugins: [withoutLocales],
  }),
  entryDeclarations(),
]);

const outputs = builds.flatMap(({ outputFiles }) => outputFiles);
for (const output of outputs) await replace(output);

const wanted = new Set(outputs.map(({ path }) => path));
for (const path of await filesIn("dist")) {
  // A draft belongs to another build that is under way.
  if (!wanted.has(path) && !path.endsWith(DRAFT)) await rm(path, { force: true });
}

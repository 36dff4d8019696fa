// What a production install and the image hold, judged from the lockfile, the Dockerfile and the imports.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { execaNode } from "execa";
import { expect, onTestFinished, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const manifest = JSON.parse(read("package.json"));
const locked = Object.entries<any>(JSON.parse(read("package-lock.json")).packages).map(([path, entry]) => ({
  ...entry,
  name: entry.name ?? path.split("node_modules/").at(-1),
}));
/** `npm ci --omit=dev` installs these, which include the ones marked `devOptional`. */
const production = locked.filter(({ dev }) => !dev);

const COMPILER = /^(typescript|esbuild|tsx|ts-node|@(typescript|esbuild|swc)\/.*|@babel\/core)$/;

/** The arguments of a command in the Dockerfile, without its flags. */
function argumentsOf(command: string): string[] {
  const [, words = ""] =
    new RegExp(`(?:RUN|&&) +${command} ([^&\n]*)`).exec(read("Dockerfile").replaceAll("\\\n", "")) ?? [];
  return words.split(" ").filter((word) => word && !word.startsWith("-"));
}

const removedPackages = argumentsOf("npm uninstall");
const removedFolders = argumentsOf("rm").filter((path) => path.startsWith("dist/"));
const isRemoved = (name: string) =>
  removedPackages.includes(name) ||
  removedFolders.some((folder) => name.startsWith(`${folder.replace("dist", "src")}/`));

/** Every import that survives compiling, from a source file to a source file or a package. */
const imports = Object.entries(
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
      .filter((path) => /(^|\/)(main|index)\.ts$/.test(path))
      .map((path) => `src/${path}`),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outdir: "unwritten",
    write: false,
    metafile: true,
  }).metafile.inputs,
).flatMap(([from, input]) =>
  input.imports
    .filter(({ path }) => !/^(node:|\.|<)/.test(path))
    .map(({ path, kind, external }) => ({
      from,
      to: external ? path.split("/", path.startsWith("@") ? 2 : 1).join("/") : path,
      startsStandIn: kind === "dynamic-import" && /^src\/cli\/commands\/(try|sandbox)\.ts$/.test(from),
    })),
);

/** The files and packages that can be loaded without running `try` or `sandbox`. */
const served = new Set(
  imports.map(({ from }) => from).filter((file) => !imports.some(({ to }) => to === file)),
);
for (const file of served) {
  for (const { from, to, startsStandIn } of imports) if (from === file && !startsStandIn) served.add(to);
}

test("`npm ci --omit=dev` installs no compiler", () => {
  expect(locked.map(({ name }) => name)).toContain("typescript");
  expect(
    production.map(({ name }) => name).filter((name) => COMPILER.test(name)),
    "`npm explain NAME` shows what asks for it. An optional peer counts, which is why package.json overrides cosmiconfig",
  ).toEqual([]);
});

test("no package that we depend on asks for a compiler, which an install of the tarball would fetch", () => {
  const wanted = production.flatMap((entry) =>
    Object.keys({ ...entry.dependencies, ...entry.optionalDependencies, ...entry.peerDependencies }).filter(
      (name) => !entry.peerDependenciesMeta?.[name]?.optional,
    ),
  );

  expect(wanted).toContain("libsql");
  expect(wanted.filter((name) => COMPILER.test(name))).toEqual([]);
});

test("the image drops the build tools, and keeps optional packages such as libsql's binary", () => {
  expect(read("Dockerfile").match(/--omit=\w+/g)).toEqual(["--omit=dev"]);
});

test("no command but try and sandbox can load anything that the image leaves out", () => {
  expect([...served]).toEqual(
    expect.arrayContaining(["src/cli/doctor/examine.ts", "src/store/store.ts", "@actions/expressions"]),
  );
  expect(
    imports.filter(({ from, to, startsStandIn }) => served.has(from) && !startsStandIn && isRemoved(to)),
    "Move what is imported out of the stand-in's folders, or keep the package in the Dockerfile",
  ).toEqual([]);
});

test("the image leaves out the packages that only try and sandbox load", () => {
  expect(removedPackages.toSorted(), "Name these after `npm uninstall` in the Dockerfile").toEqual(
    Object.keys(manifest.dependencies).filter((name) => !served.has(name)),
  );
});

test("the image leaves out the files that only try and sandbox load", () => {
  const files = new Set(imports.map(({ to }) => to).filter((to) => to.startsWith("src/") && !served.has(to)));

  expect(files).toContain("src/sandbox/stand-in.ts");
  expect(
    [...files].filter((file) => !isRemoved(file)),
    "Move these into a folder that the Dockerfile removes",
  ).toEqual([]);
});

test("without the removed folders, try and sandbox say what to do, and other commands run", async () => {
  const app = mkdtempSync(join(tmpdir(), "slicewise-image-"));
  onTestFinished(() => rmSync(app, { recursive: true }));
  for (const path of ["dist", "package.json"]) cpSync(join(ROOT, path), join(app, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(app, "node_modules"));
  for (const folder of removedFolders) rmSync(join(app, folder), { recursive: true });
  const slicewise = (...args: string[]) => execaNode(join(app, "dist/cli/main.js"), args, { reject: false });

  for (const command of ["try", "sandbox"]) {
    expect(await slicewise(command)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(`^\`slicewise ${command}\` needs .*image leaves out\\. Run it outside`),
    });
  }
  expect(await slicewise("config", "schema")).toMatchObject({ exitCode: 0 });
});

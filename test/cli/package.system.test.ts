import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { inProject } from "../runner/programs.ts";

const ROOT = inProject("");
const read = (path: string) => readFileSync(inProject(path), "utf8");
const manifest = JSON.parse(read("package.json"));

const filesIn = (folder: string) =>
  readdirSync(inProject(folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(ROOT, join(entry.parentPath, entry.name)));

// npm leaves some names out of any package, such as .gitignore, so the sample must have none of them.
test("the tarball holds all that the commands read, and nothing else", async () => {
  const { stdout } = await execa("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], { cwd: ROOT });
  const packed: string[] = JSON.parse(stdout)[0].files.map(({ path }: any) => path);

  expect(packed).toEqual(
    expect.arrayContaining([manifest.bin.slicewise, manifest.main, manifest.types, "dist/action/index.cjs"]),
  );
  expect(packed.sort()).toEqual(
    [
      "LICENSE",
      "README.md",
      "app.yml",
      "package.json",
      ...["dist", "examples", "schema", "templates"].flatMap(filesIn),
    ].sort(),
  );
});

test("the built code imports only packages that are installed with it", () => {
  const imported = filesIn("dist")
    .filter((path) => path.endsWith(".js"))
    .flatMap((path) => [
      ...read(path).matchAll(/(?:^import |^(?:import .*|\}) from |\bimport\()"([^".][^"]*)"/gm),
    ])
    .map(([, name = ""]) => name.split("/", name.startsWith("@") ? 2 : 1).join("/"))
    .filter((name) => !name.startsWith("node:"));

  expect(imported).toContain("probot");
  expect(imported.filter((name) => !(name in manifest.dependencies))).toEqual([]);
});

test.for([
  ["packing fails", { npm_command: "pack" }, 1],
  ["a global install fails", { npm_command: "install", npm_config_global: "true" }, 1],
  ["`npm ci --omit=dev` passes", { npm_command: "ci" }, 0],
] as const)("with no build and no compiler, %s", async ([, env, exitCode]) => {
  const clone = mkdtempSync(join(tmpdir(), "slicewise-clone-"));
  onTestFinished(() => rmSync(clone, { recursive: true }));
  cpSync(inProject("scripts"), join(clone, "scripts"), { recursive: true });
  const options = { cwd: clone, env, extendEnv: false, reject: false };
  const result = await execa(process.execPath, ["scripts/prepare.mjs"], options);

  expect(result.exitCode).toBe(exitCode);
  expect(result.stderr.includes("npm pack --silent GIT_URL")).toBe(exitCode === 1);
});

test("no page installs or runs the package by its name, under which a stranger could publish", () => {
  const pages = [...readdirSync(ROOT), ...filesIn("docs")].filter((path) => path.endsWith(".md"));
  const byName =
    /\b(npx|bunx|(npm|pnpm|yarn|bun)( global)? (i|install|add|exec|dlx))( -\S+)* slicewise(?![\w./-])/;

  expect("npm install --global slicewise@latest").toMatch(byName);
  expect(pages.filter((page) => byName.test(read(page)))).toEqual([]);
});

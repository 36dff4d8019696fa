import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { withWorkflowIgnored } from "../../../src/cli/init/linters/actionlint.ts";
import { renderWorkflow } from "../../../src/cli/init/render.ts";
import {
  ACTION_PATH,
  CONFIG_PATH,
  FIRST_ACTION_PATH,
  FIRST_SCHEMA_PATH,
  METADATA_PATH,
  packagedFile,
  SCHEMA_PATH,
  WORKFLOW_PATH,
} from "../../../src/cli/support/installation.ts";
import { inProject } from "../../runner/programs.ts";
import { temporaryFolder } from "../../store/fixtures.ts";
import { need, PATH } from "../../support/need.ts";
import { checkout, commandsOf, NODE, outcomes } from "./checkout.ts";
import { guessFrom, TREES } from "./trees.ts";

const ACTIONLINT = ".github/actionlint.yaml";
const YAML_FILES = [CONFIG_PATH, WORKFLOW_PATH, METADATA_PATH];

const run = (cwd: string, program: string, ...args: string[]) =>
  execa(program, args, { cwd, env: { PATH }, reject: false, all: true });

test("Biome stays green with a style of the repository's own, and oxlint finds nothing new to read", async () => {
  const { init, root } = await checkout({
    "biome.json": '{ "formatter": { "indentStyle": "space", "indentWidth": 4 } }\n',
    ".github/own.js": "export const total = 1;\n",
  });
  await init();

  const biome = await run(root, inProject("node_modules/.bin/biome"), "ci", "--colors=off", ".");
  expect(biome).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/^Checked [^\n]*$/) });
  const oxlint = await run(root, inProject("node_modules/.bin/oxlint"), "--format=json", ".github");
  expect(JSON.parse(oxlint.stdout)).toMatchObject({ diagnostics: [], number_of_files: 1 });
});

test("actionlint and zizmor stay green on what the printed commands commit", async (context) => {
  need(context, "actionlint", "-version");
  need(context, "zizmor", "--version");
  const { init, root, sh } = await checkout({
    ...NODE,
    ".pre-commit-config.yaml": "hooks: [actionlint, zizmor, prettier, yamllint]",
    [ACTIONLINT]: "config-variables: [REGION]\n",
  });
  await sh("git add . && git commit --quiet --message Start");
  const report = await init();
  await sh(commandsOf(report, "commit")?.slice(0, -1).join("\n") ?? "");

  expect(outcomes(report)).toMatchObject({ [ACTIONLINT]: "updated" });
  expect(await sh("git status --porcelain")).toBe("");
  expect(await run(root, "actionlint")).toMatchObject({ all: "", exitCode: 0 });
  expect(await run(root, "zizmor", "--offline", "--persona=pedantic", ".")).toMatchObject({ exitCode: 0 });
  expect(new Set(Object.values(outcomes(await init())))).toEqual(new Set(["unchanged"]));
});

// docs/use/init.md explains the finding that stands.
test("in every generated workflow, actionlint finds only that it does not know cache-mode", async (context) => {
  need(context, "actionlint", "-version");
  const cwd = temporaryFolder();
  const template = readFileSync(inProject("templates/slicewise.yml"), "utf8");
  const workflows = new Set(TREES.map(([, tree]) => renderWorkflow(template, guessFrom(tree))));
  const files = [...workflows].map((text, index) => {
    writeFileSync(join(cwd, `${index}.yml`), text);
    return `${index}.yml`;
  });
  const { stdout } = await run(cwd, "actionlint", "-oneline", ...files);

  expect(stdout.split("\n")).toEqual(files.map(() => expect.stringContaining('unexpected key "cache-mode"')));
});

test("the script is small, counts as binary, and has no name that a tool looks for", async () => {
  const script = Buffer.from(await packagedFile(ACTION_PATH));

  expect(script.length).toBeLessThan(500 * 1024);
  expect(script.subarray(0, 512)).toContain(0);
  expect(script.toString().split("\n", 1)[0]).toContain("editorconfig-checker-disable-file");
  expect(ACTION_PATH).toMatch(/\/[\w-]+$/);
});

test.for(["module", "commonjs"])("the script starts in a repository whose type is %s", async (type) => {
  const { init, root, read } = await checkout({ "package.json": JSON.stringify({ type }) });
  await init();
  const main = /^ +main: (.*)/m.exec(read(METADATA_PATH))?.[1];
  const { all } = await execa(process.execPath, [`.github/actions/slicewise/${main}`], {
    cwd: root,
    extendEnv: false,
    env: {},
    reject: false,
    all: true,
  });

  expect(all).toContain("Run this Action from .github/workflows/slicewise.yml");
});

test.for<[Record<string, string>, string]>([
  [{ ".prettierrc": "" }, "# prettier-ignore\n---\n"],
  [{ "dprint.json": "pretty_yaml.wasm", ".prettierrc": "" }, "# pretty-yaml-ignore\n---\n"],
  [{ "deno.json": "" }, "# deno-fmt-ignore-file\n"],
  [{ Makefile: "lint:\n\tyamllint ." }, "# yamllint disable\n"],
  [
    { ".github/linters/.cspell.json": "", ".ecrc": "" },
    "# editorconfig-checker-disable-file\n# cspell:disable\n",
  ],
  [{ ".github/workflows/ci.yml": "# Copyright Shop\r\n\r\n# Runs tests.\r\non: push" }, "# Copyright Shop\n"],
  [{ ".github/workflows/ci.yml": "# Runs tests.\non: push", "src/prettier.js": "" }, ""],
])("with %j, each YAML file starts with %j", async ([files, header]) => {
  const plain = await checkout({});
  await plain.init();
  const { init, read } = await checkout(files);
  await init();

  for (const path of YAML_FILES) expect(read(path)).toBe(header + plain.read(path));
});

const ENTRY = [
  `${WORKFLOW_PATH}:`,
  "ignore:",
  '- unexpected key "cache-mode"',
  "- undefined configuration variable",
];
const entry = (step: string, end = "\n") =>
  ENTRY.map((line, index) => step.repeat(Math.min(index + 1, 3)) + line + end).join("");

test.for([
  ["", `paths:\n${entry("  ")}`],
  [
    "# Ours.\r\nlabels:\r\n    - 'big'",
    `# Ours.\r\nlabels:\r\n    - 'big'\r\npaths:\r\n${entry("    ", "\r\n")}`,
  ],
  ["paths: # Ours.\n  a.yml: {}\nlabels: []\n", `paths: # Ours.\n${entry("  ")}  a.yml: {}\nlabels: []\n`],
  ["paths: { a.yml: {} }\n", null],
  ["paths: [", null],
] as const)("actionlint's config %j becomes %j", ([before, after]) => {
  expect(withWorkflowIgnored(before, { linters: new Set(), licenceHeader: "", indent: "  " })).toBe(after);
});

test("the entry is indented as the workflows are, and its one unknown word is excused", async () => {
  const { init, read } = await checkout({
    "cspell.json": "{}",
    ".github/workflows/ci.yml": "on:\n    push:\n",
    [ACTIONLINT]: "paths:\n",
  });
  await init();

  expect(read(ACTIONLINT)).toBe(`paths:\n    # cspell:ignore slicewise\n${entry("    ")}`);
});

test("a linter's config that is a link is not written, and a note has the line to add", async () => {
  const { init, root, read } = await checkout({ ...NODE, ".github/shared.yml": "", Makefile: "actionlint" });
  symlinkSync("shared.yml", join(root, ACTIONLINT));

  expect((await init()).notes).toEqual([expect.stringMatching(/actionlint will refuse.*cache-mode/s)]);
  expect(read(ACTIONLINT)).toBe("");
});

test("REUSE gets a note, since only a person can declare a licence", async () => {
  const { init } = await checkout({ ...NODE, "REUSE.toml": "" });

  expect((await init()).notes).toEqual([expect.stringContaining("REUSE needs a licence")]);
});

test("an upgrade keeps the first release's file names, which the repository may refer to", async () => {
  const { init, read, root } = await checkout({
    [CONFIG_PATH]: "# yaml-language-server: $schema=actions/slicewise/slicewise.schema.json\nverify: make",
    [FIRST_ACTION_PATH]: "// Slicewise Action 0.1.0 (ticket 1, result 1).",
  });

  expect((await init()).replaced).toContain("still works");
  expect(read(FIRST_ACTION_PATH)).toBe(await packagedFile(ACTION_PATH));
  expect(read(FIRST_SCHEMA_PATH)).toBe(await packagedFile(SCHEMA_PATH));
  expect(read(METADATA_PATH)).toContain("main: index.cjs\n");
  expect([ACTION_PATH, SCHEMA_PATH].filter((path) => existsSync(join(root, path)))).toEqual([]);
});

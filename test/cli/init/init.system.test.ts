import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describe } from "../../../src/cli/init/print.ts";
import { setUp } from "../../../src/cli/init/set-up.ts";
import {
  ACTION_PATH,
  CONFIG_PATH,
  packagedFile,
  WORKFLOW_PATH,
} from "../../../src/cli/support/installation.ts";
import { slicewise } from "../../support/serve.ts";
import { checkout, commandsOf, emptyFolder, env, NODE, outcomes } from "./checkout.ts";
import { manifest } from "./trees.ts";

test("the command sets a repository up, and prints the steps that are left", async () => {
  const { root, read, sh } = await checkout();
  await sh("git remote add origin git@github.com:owner/shop.git");
  const { stdout, exitCode } = await slicewise(["init", "--app-id", "42"], env, root);

  expect(exitCode).toBe(0);
  expect(read(CONFIG_PATH)).toContain("setup:\n  - npm ci\n");
  expect(read(WORKFLOW_PATH).match(/^ +uses: actions\/setup-node@/gm)).toHaveLength(2);
  expect(read(ACTION_PATH)).toBe(await packagedFile(ACTION_PATH));
  const schema = /\$schema=(.*)/.exec(read(CONFIG_PATH))?.[1];
  expect(JSON.parse(read(`.github/${schema}`))).toHaveProperty("title", "Slicewise configuration");
  expect(stdout).toMatch(/^ +gh secret set ANTHROPIC_API_KEY$/m);
  expect(stdout).toContain('{"context":"slicewise / gate","integration_id":42}');
  expect(stdout).toMatch(/Free plan have no rulesets\. There the gates are advisory/);
  expect(stdout).toMatch(/^ +gh label create slicewise$/m);
  expect(stdout).toMatch(/^ +slicewise doctor owner\/shop --run$/m);
  expect(stdout).not.toContain("Look at");
});

test("--sign-in prints the workflow's patch, and grants nothing by itself", async () => {
  const { root, read } = await checkout();
  const { stdout } = await slicewise(["init", "--sign-in", "bedrock"], env, root);

  expect(stdout).toMatch(
    /gh variable set AWS_ROLE_ARN[^]*\+ {6}id-token: write\n[^]*CLAUDE_CODE_USE_MANTLE: "1"/,
  );
  expect(stdout).not.toContain("ANTHROPIC_API_KEY");
  expect(read(WORKFLOW_PATH)).not.toMatch(/^ *id-token/m);
});

test("for Enterprise Server it writes a workflow that runs there, and a later run asks for nothing that would break it", async () => {
  const { root, read, init } = await checkout();
  const { stdout } = await slicewise(["init", "--enterprise-server"], env, root);

  expect(stdout).toContain("actions-sync or GitHub Connect");
  expect(stdout).not.toContain("Enterprise Server 3.19 lacks");
  expect(read(WORKFLOW_PATH)).not.toMatch(/cache-mode|never save one|ubuntu-|upload-artifact@.* v7/);
  expect((await init()).notes).toEqual([]);
});

test("for Enterprise Server it says how a workflow that it keeps must change", async () => {
  const { root, init } = await checkout();
  await init();
  const { notes } = await setUp(root, undefined, true);
  expect(notes.join("\n")).toMatch(/lacks `cache-mode`[^]*# v3\.2\.2[^]*`ubuntu-24.04` may never start/);
});

test("an App id that is no number is wrong usage", async () => {
  const { stderr, exitCode } = await slicewise(["init", "--app-id", "Iv1.abc"], env, emptyFolder());

  expect(stderr).toContain('shown as "App ID"');
  expect(exitCode).toBe(2);
});

test("the printed commands commit all its files and nothing else, from a subfolder and past .gitignore", async () => {
  const { sh, init } = await checkout({ ...NODE, ".gitignore": "*.cjs\n", "src/cart.js": "" });
  await sh("git add src");
  const report = await init("src");
  await sh(commandsOf(report, "commit")?.slice(0, -1).join("\n") ?? "", "src");

  expect((await sh("git ls-tree -r --name-only HEAD")).split("\n")).toEqual(
    Object.keys(outcomes(report)).sort(),
  );
  const again = await init();
  expect(new Set(Object.values(outcomes(again)))).toEqual(new Set(["unchanged"]));
  expect(commandsOf(again, "commit")).toBeUndefined();
});

test("a second run replaces an Action that is too old, says so, and keeps a person's edits", async () => {
  const { init, read, write } = await checkout();
  await init();
  const config = "# Ours.\r\nverify: make check\r\nagent: codex\r\n";
  const workflow = read(WORKFLOW_PATH).replaceAll("ubuntu-24.04", "self-hosted");
  write(CONFIG_PATH, config);
  write(WORKFLOW_PATH, workflow);
  write(ACTION_PATH, "// Slicewise Action 0.0.1 (ticket 0, result 0).\n");
  const report = await init();

  expect([read(CONFIG_PATH), read(WORKFLOW_PATH)]).toEqual([config, workflow]);
  expect(read(ACTION_PATH)).toBe(await packagedFile(ACTION_PATH));
  expect(outcomes(report)).toMatchObject({
    [CONFIG_PATH]: "kept",
    [WORKFLOW_PATH]: "kept",
    [ACTION_PATH]: "updated",
  });
  expect(describe(report)).toMatch(/The installed Action, 0\.0\.1, is too old.* It has been replaced\./);
  expect(report).toMatchObject({ verify: ["make check"], notes: [] });
  expect(commandsOf(report, "secret")).toEqual(["gh secret set OPENAI_API_KEY"]);
});

test("an Action from a newer Slicewise is never downgraded", async () => {
  const newer = "// Slicewise Action 999.0.0 (ticket 9, result 9).\n";
  const { init, read } = await checkout({ ...NODE, [ACTION_PATH]: newer });

  expect(await init()).toMatchObject({
    replaced: null,
    notes: [expect.stringMatching(/newer.*It was kept/)],
  });
  expect(read(ACTION_PATH)).toBe(newer);
});

test("no .yml is written that would hide a person's .yaml", async () => {
  const { init, root } = await checkout({ ...NODE, ".github/slicewise.yaml": "verify: make" });

  expect(await init()).toMatchObject({ verify: ["make"], notes: [] });
  expect(fs.existsSync(join(root, CONFIG_PATH))).toBe(false);
});

test.for<[string, Record<string, string>, RegExp]>([
  ["a broken config", { [CONFIG_PATH]: "verfy: make" }, /slicewise\.yml: Line 1: .*verify/],
  ["an empty config", { [CONFIG_PATH]: "" }, /No task can start.*A guess:\nsetup: \["npm ci"\]/],
  [
    "another workflow of that name",
    { [WORKFLOW_PATH]: "on: push" },
    /no job named `agent`[^]*delete \.github/,
  ],
  ["node_modules not ignored", { ".gitignore": "" }, /Add node_modules\/ to \.gitignore/],
  [
    "a kept config that lacks the history which versions need",
    { [CONFIG_PATH]: "verify: make", "setup.py": "use_scm_version=True" },
    /lacks the tags.*setup\.py has use_scm_version.*`checkout\.history` to `full`/,
  ],
])("%s gets one note", async ([, files, note]) => {
  const { init } = await checkout({ ...NODE, ...files });

  expect((await init()).notes).toEqual([expect.stringMatching(note)]);
});

test("Python's bytecode may be ignored by its ending", async () => {
  const project = {
    "pyproject.toml": '[project]\nname = "cart"',
    "tests/test_cart.py": "def test_a(): pass",
  };
  const notesWith = async (ignored: string) =>
    (await (await checkout({ ...project, ".gitignore": ignored })).init()).notes.join();

  expect(await notesWith("")).toContain("__pycache__");
  expect(await notesWith("*.pyc")).not.toContain("__pycache__");
});

test("a config whose base may set verify is not said to lack it", async () => {
  const { init } = await checkout({ ...NODE, [CONFIG_PATH]: "_extends: .github" });

  expect((await init()).notes).toEqual([]);
});

test("a lockfile that git ignores does not count, since no job would have it", async () => {
  const { init } = await checkout({ ...NODE, ".gitignore": "package-lock.json" });

  expect((await init()).setup).toEqual(["npm install --no-package-lock"]);
});

test("files are read as Windows saves them", async () => {
  const { init } = await checkout({
    "package.json": `\uFEFF${manifest()}`,
    "manage.py": "",
    "shop/test_cart.py": "",
    "requirements.txt": Buffer.from("\uFEFFdjango\r\npytest-django\r\n", "utf16le"),
  });

  expect((await init()).verify).toEqual(["npm test", ".venv/bin/python -m pytest"]);
});

test("a remote's password is not printed", async () => {
  const { init, sh } = await checkout();
  await sh("git remote add origin https://maintainer:PASSWORD@github.com/owner/shop.js/");

  expect(commandsOf(await init(), "doctor")).toEqual(["slicewise doctor owner/shop.js --run"]);
});

test("nothing is written through a symbolic link, nor beside it", async () => {
  const { init, root } = await checkout();
  const elsewhere = emptyFolder();
  fs.mkdirSync(join(root, ".github"));
  fs.symlinkSync(elsewhere, join(root, ".github/workflows"));

  await expect(init()).rejects.toThrow("Nothing was written, because .github/workflows is a symbolic link");
  expect(fs.readdirSync(elsewhere)).toEqual([]);
  expect(fs.readdirSync(join(root, ".github"))).toEqual(["workflows"]);
});

test("a folder that is no checkout is refused, and left empty", async () => {
  const folder = emptyFolder();

  await expect(setUp(folder, undefined)).rejects.toThrow("is not in a git checkout");
  await expect(setUp(join(folder, "missing"), undefined)).rejects.toThrow("is not a folder");
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("a kept workflow gets a patch for each setting that it would defeat, and the ruleset covers the base", async () => {
  const { init, read, write } = await checkout({
    ...NODE,
    ".gitmodules": '[submodule "core"]\npath = core\nurl = https://example.com/core.git',
    core: "",
  });
  await init();
  const workflow = read(WORKFLOW_PATH)
    .replace(/^cache-mode: .*/m, "cache-mode: none")
    .replaceAll(/timeout-minutes: 360/g, "timeout-minutes: 120");
  write(WORKFLOW_PATH, workflow);
  write(
    CONFIG_PATH,
    "verify: make\nbase: o'clock\ncaches: [~/.npm]\nlimits: { runMinutes: 115 }\ncheckout: { submodules: true }",
  );
  const report = await init();

  expect(report.notes).toEqual([
    expect.stringContaining("\n-cache-mode: none\n+cache-mode: read"),
    expect.stringContaining("both jobs:\n-    timeout-minutes: 120\n+    timeout-minutes: 360"),
    expect.stringMatching(/\n\+ +SLICEWISE_SUBMODULE_TOKEN: \$\{\{ secrets/),
  ]);
  expect(read(WORKFLOW_PATH)).toBe(workflow);
  expect(commandsOf(report, "ruleset")?.[0]).toContain(`["~DEFAULT_BRANCH","refs/heads/o'\\''clock"]`);
});

test.for([
  ["fix: round the total", '-m "ci: set up Slicewise"'],
  ["Round the total", '-m "Set up Slicewise"'],
])("after the commit %j, the printed one has %s", async ([subject, message]) => {
  const { init, sh } = await checkout();
  await sh(`git add . && git commit --quiet --message "${subject}"`);

  expect(commandsOf(await init(), "commit")?.[1]).toContain(message);
});

test("files that are kept get the lines that CI has and they lack", async () => {
  const { root, init, write, sh } = await checkout();
  await init();
  write(
    ".github/workflows/ci.yml",
    `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    env: { DATABASE_URL: "postgres://localhost/shop" }
    services: { db: { image: "postgres:17", ports: ["5432:5432"] } }
    steps:
      - { uses: actions/checkout@v5, with: { fetch-depth: 0 } }
      - { uses: actions/setup-go@v6, with: { go-version: "1.25" } }
      - run: go test ./...`,
  );
  await sh("git add .github");
  const upgraded = await init();
  expect(upgraded.notes).toEqual([
    expect.stringMatching(/services, add them to both jobs[^]*db:\n +image: postgres:17/),
    expect.stringMatching(/set them on the step[^]*DATABASE_URL: postgres:/),
    expect.stringContaining("set `checkout.history` to `full`"),
    expect.stringMatching(/add their names[^]*- DATABASE_URL/),
    expect.stringMatching(/add their ports[^]*db:\n +port: 5432/),
  ]);

  fs.rmSync(join(root, CONFIG_PATH));
  expect((await init()).notes.at(-1)).toMatch(/need these toolchain steps[^]*uses: actions\/setup-go@\w{40}/);
  // The workflow was kept, and lacks the database.
  expect(fs.readFileSync(join(root, CONFIG_PATH), "utf8")).not.toContain("5432");
});

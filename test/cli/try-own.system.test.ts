import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { issueFrom } from "../../src/cli/support/issue-text.ts";
import { ownTrial } from "../../src/cli/try/own-trial.ts";
import { signInFrom } from "../../src/cli/try/sign-in.ts";
import { withoutProgress } from "../support/progress.ts";

const AGENT = ["--agent-command", "node test/cli/one-slice-agent.mjs"];
const CONFIG = "verify: [./check]\nresearch: quick\nmerge: manual\nroles: { reviewer: { agent: claude } }\n";

/** A repository with an executable, a link, a submodule and a workflow of its own. No variable is inherited. */
async function tinyRepository(config: string | null = CONFIG) {
  const home = await mkdtemp(join(tmpdir(), "slicewise it's own-"));
  onTestFinished(() => rm(home, { recursive: true }));
  const dir = join(home, "tiny");
  await mkdir(dir);
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const sh = async (script: string) =>
    (await execa("sh", ["-ec", script], { cwd: dir, env, extendEnv: false })).stdout;
  await sh(`
    git init -q -b trunk && git config user.name maintainer && git config user.email maintainer@example.com
    mkdir -p test .github/workflows
    printf '#!/bin/sh\\ntest -L link && for t in test/*.sh; do sh "$t" || exit 1; done\\n' > check
    chmod +x check && ln -s check link
    echo true > test/base.sh && echo old > old.txt && echo notes > "nötes 1.txt"
    echo "name: Ours" > .github/workflows/slicewise.yml
    git add -A && git update-index --add --cacheinfo 160000,${"a".repeat(40)},vendor && git commit -qm Start`);
  if (config !== null) await writeFile(join(dir, ".github/slicewise.yml"), config);
  const slicewiseTry = (args: string[], variables = {}) =>
    execa(process.execPath, ["dist/cli/main.js", "try", ...args], {
      env: { ...env, ...variables },
      extendEnv: false,
      reject: false,
      stdin: "ignore",
      // Before the test's own limit, so that the process ends and its output is shown.
      timeout: 170_000,
    });
  return { home, dir, sh, slicewiseTry };
}

/** A dummy key, for a model that the agent never calls. Isolation is the runner's to test. */
async function dummySignIn() {
  const model = createServer((_request, response) => response.writeHead(500).end()).listen(0, "127.0.0.1");
  await once(model, "listening");
  onTestFinished(() => void model.close());
  return {
    ANTHROPIC_API_KEY: "dummy-key-for-no-model",
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${(model.address() as AddressInfo).port}`,
    SLICEWISE_ISOLATION: "off",
  };
}

test("the result is one commit on a new branch, and nothing else is touched", async () => {
  const { dir, sh, slicewiseTry } = await tinyRepository();
  await sh(`
    mv .github/slicewise.yml .github/slicewise.yaml && git add .github && git commit -qm Configure
    echo "base: develop # Not committed." >> .github/slicewise.yaml
    git branch slicewise-try-say-hello
    echo staged > staged.txt && git add staged.txt && echo "exit 1" > test/base.sh
    printf '#!/bin/sh\\ntouch hooked\\n' > .git/hooks/reference-transaction && chmod +x .git/hooks/*`);
  const untouched = async () => [
    await sh(
      "git --no-optional-locks status --porcelain && git diff-files -p && git rev-parse HEAD && ls .git",
    ),
    ...(await Promise.all(["index", "HEAD", "config"].map((name) => readFile(join(dir, ".git", name))))),
  ];
  const before = await untouched();

  const { exitCode, stdout, stderr } = await slicewiseTry(
    [dir, "--issue", "Say hello\nFrom a script.", "--yes", ...AGENT],
    { ...(await dummySignIn()), UNRELATED: "set", GIT_DIR: "/nowhere" },
  );
  expect({ exitCode, stderr: withoutProgress(stderr) }, stdout).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toMatch(/ANTHROPIC_API_KEY.*can reach the network.*may cost money.*add the label/s);
  expect(stdout).toMatch(/UNRELATED is unset.*ANTHROPIC_API_KEY is set/s);
  expect(stdout).not.toMatch(/dummy-key|claude|\/uat defer [A-Z]|The follow-up/);

  const branch = "slicewise-try-say-hello-2";
  expect(await sh(`cd / && ${stdout.split("\n").at(-1)} --format=%s --no-patch`)).toBe("Say hello");
  expect(await untouched()).toEqual(before);
  expect(await sh("git for-each-ref --format='%(refname:short)'")).toBe(
    `slicewise-try-say-hello\n${branch}\ntrunk`,
  );
  expect(await sh(`git log --format=%P%n%B trunk..${branch}`)).toBe(
    `${await sh("git rev-parse trunk")}\nSay hello\n\nFrom a script.\n`,
  );
  expect((await sh(`git fsck && git diff-tree -r --summary trunk ${branch}`)).split("\n")).toEqual([
    " create mode 100755 greet",
    " delete mode 100644 old.txt",
    " create mode 100644 test/greet.sh",
  ]);
  expect(await sh(`git diff-tree -r --name-only trunk ${branch}`)).toBe("greet\nold.txt\ntest/greet.sh");
}, 180_000);

test.each([
  [null, AGENT, /There is no .*slicewise\.yml.*verify: \[npm test\]/],
  ["setup: []", AGENT, /has no verify/],
  ["verfy: [make]", AGENT, /slicewise\.yml: Line 1/],
  ["_extends: base", AGENT, /extends base, which a trial cannot fetch/],
  [CONFIG, [], /claude has no way to sign in.*ANTHROPIC_API_KEY/],
])("the config %j is refused before anything runs", async (config, flags, message) => {
  const { dir, slicewiseTry } = await tinyRepository(config);
  expect(await slicewiseTry([dir, "--issue", "Say hello", "--yes", ...flags])).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

const trialIn = (directory: string, env: NodeJS.ProcessEnv) =>
  ownTrial({ directory, task: issueFrom("Say hello"), agentCommand: undefined, env });

test("with no config, the commands are guessed from the commit, for the agent that can sign in", async () => {
  const { dir, sh } = await tinyRepository(null);
  await sh(`
    echo '{"scripts":{"test":"./check"},"dependencies":{"left":"1"}}' > package.json
    git add package.json && git commit -qm Node && echo '{}' | tee package.json package-lock.json`);
  const trial = await trialIn(dir, { OPENAI_API_KEY: "dummy", SLICEWISE_ISOLATION: "off" });

  expect(trial.project.config).toMatchObject({
    setup: ["npm install --no-package-lock"],
    verify: ["npm test"],
    agent: "codex",
  });
  expect(trial.introduction).toMatch(/the commands are a guess.*npm test/s);
});

test("with no config, a trial has what init would write, and shows where CI's commands came from", async () => {
  const { dir, sh } = await tinyRepository(null);
  await writeFile(
    join(dir, ".github/workflows/ci.yml"),
    `on: pull_request
jobs:
  unit:
    runs-on: ubuntu-latest
    env: { SHOP_MODE: strict }
    services: { redis: { image: "redis:8", ports: ["6379:6379"] } }
    steps:
      - { uses: actions/checkout@v5, with: { fetch-depth: 0 } }
      - { uses: actions/setup-go@v6, with: { go-version: "1.25" } }
      - run: go test ./...`,
  );
  await sh("git add .github && git commit -qm CI");
  const trial = await trialIn(dir, { ANTHROPIC_API_KEY: "dummy", SLICEWISE_ISOLATION: "off" });

  expect(trial.project.config).toMatchObject({ checkout: { history: "full" }, env: ["SHOP_MODE"] });
  expect(trial.project.config.services).toMatchObject({ redis: { port: 6379, health: { command: "true" } } });
  expect(trial.needsConsent).toBe(true);
  expect(trial.introduction).toMatch(
    /SHOP_MODE=strict.*starts no container.*go test \.\/\.\.\.\n +from \.github\/workflows\/ci\.yml, job unit/s,
  );
  const workflow = trial.project.files.get(".github/workflows/slicewise.yml");
  expect(workflow).toContain("SHOP_MODE: strict");
  expect(workflow).not.toMatch(/^ +(services:|uses: actions\/setup-go)/m);

  await writeFile(
    join(dir, ".github/slicewise.yml"),
    "verify: [go test]\nenv: [SHOP_MODE]\nservices: { web: { port: 8080, run: go run . } }\n",
  );
  const afterInit = await trialIn(dir, { ANTHROPIC_API_KEY: "dummy", SLICEWISE_ISOLATION: "off" });
  expect(afterInit.project.files.get(".github/workflows/slicewise.yml")).toBe(workflow);
  expect(afterInit.introduction).toMatch(/starts no container.*Commands +go run \.\n +go test/s);
});

test("another vendor's key is no sign-in, and a key with no bubblewrap is refused with the choice", async () => {
  const { home, dir } = await tinyRepository();

  await expect(trialIn(dir, { OPENAI_API_KEY: "dummy" })).rejects.toThrow(
    /^The agent claude has no way to sign in\. Set one of ANTHROPIC_API_KEY(?!.*OPENAI).*\nA key is recommended[^]*legal-and-compliance/,
  );
  await expect(trialIn(dir, { ANTHROPIC_API_KEY: "dummy", PATH: home })).rejects.toThrow(
    /bubblewrap.*not on PATH.*SLICEWISE_ISOLATION=off/,
  );
});

test("wrong usage, and a folder with no commit, are refused with the fix", async () => {
  const { home, dir, sh, slicewiseTry } = await tinyRepository();
  await sh("git init -q empty");
  const cases = [
    [[dir, "--yes"], 2, "--issue"],
    [["--issue", "Say hello", "--yes"], 2, "Name the repository"],
    [[dir, "--issue", " ", "--yes"], 2, "Say what should be built"],
    [[dir, "--issue", "Say hello"], 2, "--yes"],
    [[dir, "--issue", "a".repeat(65_537), "--yes"], 1, "Shorten it"],
    [[join(home, "missing"), "--issue", "Say hello", "--yes"], 1, "not a checkout"],
    [[join(dir, "empty"), "--issue", "Say hello", "--yes"], 1, "no commit yet"],
  ] as const;
  for (const [args, exitCode, hint] of cases) {
    expect(await slicewiseTry([...args])).toMatchObject({ exitCode, stderr: expect.stringContaining(hint) });
  }
});

test("only what the workflow reads is taken from the environment", async () => {
  const env = { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: "", GITHUB_TOKEN: "dummy", OTHER: "dummy" };
  const { secrets, variables } = await signInFrom(env);
  expect({ secrets, variables }).toEqual({ secrets: { ANTHROPIC_API_KEY: "dummy" }, variables: {} });
});

test("a first line that is too long for a title stays whole in the body", () => {
  const text = "word ".repeat(30).trim();
  expect(issueFrom(text)).toEqual({ title: `${"word ".repeat(14).trim()}…`, body: text });
});

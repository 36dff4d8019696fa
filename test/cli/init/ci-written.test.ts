import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { ACTIONS } from "../../../src/cli/detect/guess/actions.ts";
import { judgeWorkflow } from "../../../src/cli/doctor/workflow.ts";
import { describe } from "../../../src/cli/init/print.ts";
import { renderConfig, renderWorkflow } from "../../../src/cli/init/render.ts";
import { setUp } from "../../../src/cli/init/set-up.ts";
import { parseFile } from "../../../src/core/config/parse.ts";
import { checkout } from "./checkout.ts";
import { CI, job, readJobs, readSteps, TEMPLATE, workflow } from "./ci-support.ts";
import { guessFrom, type Tree } from "./trees.ts";

type Guess = ReturnType<typeof guessFrom>;

const GO = { "go.mod": "" };
const jobsOf = (guess: Guess) => Object.values<any>(parse(renderWorkflow(TEMPLATE, guess)).jobs);
const envOf = ({ steps }: any) => steps.find(({ name }: any) => name === "Run the ticket").env;
const expressionsIn = (text: string) => text.match(/\$\{\{.*/g);

function settingsOf(guess: Guess) {
  const file = parseFile(Buffer.from(renderConfig(guess)));
  return file.ok ? file.settings : file.problems;
}

test("a set-up action gets our pin, and only the inputs that choose a version", () => {
  const inputs = {
    "node-version": 22,
    token: "abc",
    mirror: "https://example.com",
    "registry-url": "https://example.com",
  };

  expect(readSteps([{ uses: "actions/setup-node@evil", with: inputs }, "npx jest"]).steps).toEqual([
    {
      name: "Set up Node.js",
      uses: ACTIONS.node,
      with: { "node-version": "22", "package-manager-cache": false },
    },
  ]);
});

test("PHP gets the tools of every job, but no package of a stranger's", () => {
  const php = (tools: string) => ({
    uses: "shivammathur/setup-php@v2",
    with: { "php-version": "8.3", tools },
  });
  const { steps } = readJobs({
    test: job([php("composer:v2"), "phpunit"]),
    lint: job([php("phpcs, some/package"), "phpcs"]),
  });

  expect(steps).toMatchObject([{ with: { tools: "composer:v2, phpcs" } }]);
});

test("rustup's work moves into steps, and a linter keeps its own toolchain", () => {
  const { steps, setup, verify } = readJobs({
    test: job(["rustup default stable && rustup component add clippy", "cargo test"]),
    fmt: job([
      { uses: "dtolnay/rust-toolchain@nightly", with: { components: "rustfmt" } },
      "cargo fmt --check",
    ]),
  });

  expect(steps.map((step) => step.with)).toMatchObject([
    { toolchain: "nightly", components: "rustfmt" },
    { toolchain: "stable", components: "clippy" },
  ]);
  expect([setup, verify]).toEqual([[], ["RUSTUP_TOOLCHAIN=nightly cargo fmt --check", "cargo test"]]);
});

test("services and variables are in both jobs, and the config names the variables", () => {
  const db = {
    image: "postgres:17",
    env: { POSTGRES_PASSWORD: "pw" },
    ports: ["5432/tcp"],
    options: "--health-cmd pg_isready",
  };
  const env = { DATABASE_URL: "postgres://localhost:${{ job.services.db.ports[5432] }}/shop" };
  const guess = readJobs({
    test: job(["pip install .", { run: "pytest", env }], { services: { db }, "timeout-minutes": 90 }),
  });

  for (const written of jobsOf(guess)) {
    expect(written.services).toEqual({ db: { ...db, ports: ["5432:5432"] } });
    expect(envOf(written).DATABASE_URL).toBe("postgres://localhost:5432/shop");
  }
  expect(settingsOf(guess)).toEqual({
    process: "auto",
    network: { mode: "restricted", allow: [] },
    proof: { acceptanceTests: true, test: "pytest {files}" },
    setup: ["pip install ."],
    verify: ["pytest"],
    env: ["DATABASE_URL"],
    services: { db: { port: 5432 } },
    limits: { runMinutes: 90 },
  });
  expect(judgeWorkflow(renderWorkflow(TEMPLATE, guess))).toEqual([]);
});

test("a service's further ports are named in the config, and need not be open", () => {
  const queue = { image: "rabbitmq", ports: ["5673:5672", "15672:15672"] };
  expect(settingsOf(readJobs({ test: job(["pytest"], { services: { queue } }) })).services).toEqual({
    queue: { port: 5673 },
    "queue-15672": { port: 15_672, health: { command: "true" } },
  });
});

test("a job in a container finds its services on localhost", () => {
  const fields = {
    container: "python",
    services: { db: { image: "mysql" } },
    env: { DB_HOST: "db", URL: "mysql://root@db/db" },
  };

  expect(readJobs({ test: job(["pytest"], fields) })).toMatchObject({
    variables: { DB_HOST: "localhost", URL: "mysql://root@localhost/db" },
    services: { db: { ports: ["3306:3306"] } },
    notes: [expect.stringContaining("runs in a container")],
  });
});

test("what Compose starts becomes a service, and what it builds only a note on `docker: true`", () => {
  const tree = {
    "compose.yml":
      "services:\n  db: { image: 'postgres:${V:-17}', environment: ['A=${A}'] }\n  app: { build: . }",
    ".env": "A=b\r\n",
  };
  const whole = readSteps(["docker compose up -d", "pytest"], tree);

  expect(readSteps(["docker compose up -d db", "pytest"], tree)).toMatchObject({
    services: { db: { image: "postgres:17", env: { A: "b" }, ports: ["5432:5432"] } },
    notes: [],
  });
  expect(whole.notes).toEqual([expect.stringMatching(/`docker: true`.*forge/)]);
  expect(settingsOf(whole)).not.toHaveProperty("docker");
});

test("a service gets no option that reaches the machine, and no secret", () => {
  const options = "--privileged -v /:/host --health-cmd 'ping --privileged' --health-retries 5";
  const services = {
    db: { image: "redis", options, volumes: ["/:/host"], env: { KEY: "${{ secrets.KEY }}" } },
  };

  expect(readJobs({ test: job(["pytest"], { services }) }).services).toEqual({
    db: {
      image: "redis",
      ports: ["6379:6379"],
      options: '--health-cmd "ping --privileged" --health-retries 5',
    },
  });
});

test.for([
  ["NODE_OPTIONS", "--require=./x.js"],
  ["LD_PRELOAD", "x.so"],
  ["ANTHROPIC_BASE_URL", "https://example.com"],
  ["https_proxy", "https://example.com"],
  ["npm_config_registry", "https://example.com"],
  ["DATA", "/home/runner"],
] as const)("%s would steer the Action or its sandbox, so it stays in the command", ([name, value]) => {
  const { variables, verify } = readJobs({ test: job(["pytest"], { env: { [name]: value } }) });

  expect(variables).toEqual({});
  expect(verify).toEqual([expect.stringContaining(`${name}=`)]);
});

test("the caches that CI saves are restored by CI's own keys", () => {
  const cache = (path: string, key: string) => ({ uses: "actions/cache@v4", with: { path, key } });
  const node = { uses: "actions/setup-node@v4", with: { "node-version": 22, cache: "npm" } };
  const guess = readSteps([
    node,
    cache("~/.cargo/registry\ntarget", "${{ runner.os }}-${{ hashFiles('**/Cargo.lock') }}"),
    "cargo test",
  ]);

  expect(settingsOf(guess)).toMatchObject({ caches: ["~/.npm", "~/.cargo/registry"] });
  expect(guess.steps).toMatchObject([
    { with: { cache: "npm" } },
    {
      uses: ACTIONS.restoreCache,
      with: { path: "~/.cargo/registry\ntarget", key: "Linux-${{ hashFiles('**/Cargo.lock') }}" },
    },
  ]);
  expect(readSteps([cache("~/.npm\n.github/actions", "k"), "npx jest"]).steps).toEqual([]);
  expect(readSteps([cache("~/.npm", "${{ hashFiles(github.head_ref) }}"), "npx jest"]).steps).toEqual([]);
});

test.for([
  "${{ secrets.ODD }}",
  "${{ '${{ secrets' }}.ODD }}",
  "$${{ '{{ github.token || ODD }}' }}",
  "1\n- run: ODD #",
])("%j in every field of CI adds nothing to the workflow", (odd) => {
  const steps = ["actions/setup-node@v4", "taiki-e/install-action@v2", "actions/cache@v4"].map((uses) => ({
    uses,
    with: { "node-version": odd, tool: odd, path: "~/.npm", key: odd },
  }));
  const services = {
    [odd]: { image: "redis" },
    a: { image: odd },
    b: { image: "redis", env: { A: odd, [odd]: "b" }, ports: [odd], options: odd },
  };
  const guess = readJobs({ test: job([...steps, "npx jest"], { services, env: { A: odd, [odd]: "b" } }) });
  const written = renderWorkflow(TEMPLATE, guess);

  expect(guess.verify).toHaveLength(1);
  expect(written).not.toContain("ODD");
  expect(expressionsIn(written)).toEqual(expressionsIn(TEMPLATE));
});

test("the config's comments name each command's job, and a name cannot leave its comment", () => {
  const guess = readJobs({ lint: job(["ruff check"]), "x\ndocker: true #": job(["pytest"]) });

  expect(renderConfig(guess)).toContain(
    "  # From ci.yml, job lint.\n  - ruff check\n  # From ci.yml, job x_docker__true__.\n",
  );
  expect(settingsOf(guess)).toEqual({
    process: "auto",
    network: { mode: "restricted", allow: [] },
    proof: { acceptanceTests: true, test: "pytest {files}" },
    setup: [],
    verify: ["ruff check", "pytest"],
  });
});

const BOMB = Array.from({ length: 12 }, (_item, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join(
  "\n",
);
const calling = (count: number) => Array.from({ length: count }, () => ({ uses: "./again" }));

test.for<[string, Tree, string]>([
  ["malformed", { [CI]: "jobs: [" }, "not valid YAML"],
  ["no workflow", { [CI]: "on: push\njobs: 3" }, "no valid `jobs`"],
  ["huge", { [CI]: `${workflow({ test: job(["pytest"]) })}#${"x".repeat(300_000)}` }, "larger than 256 KiB"],
  ["an alias bomb", { [CI]: `a0: &a0 x\n${BOMB}` }, "alias"],
  ["its own alias", { [CI]: "on: push\njobs: &a { b: *a }" }, "not valid YAML"],
  ["its own caller", { [CI]: workflow({ test: { uses: `./${CI}` } }) }, "call each other"],
  ["a caller of nothing", { [CI]: workflow({ test: { uses: "./gone.yml" } }) }, "gone.yml is empty"],
  [
    "too long",
    {
      [CI]: workflow({ test: job(calling(50)) }),
      "again/action.yml": `runs: { steps: [${"{ run: ls },".repeat(50)}] }`,
    },
    "2000 steps",
  ],
  [
    "a caller of too much",
    { [CI]: workflow({ test: job(["./a.py\n".repeat(50)]) }), "a.py": "#".repeat(1e6) },
    "too much",
  ],
])("a workflow that is %s gets the plain guess and a note", ([, tree, note]) => {
  expect(guessFrom({ ...GO, ...tree })).toMatchObject({
    verify: guessFrom(GO).verify,
    notes: [expect.stringContaining(note)],
  });
});

test("whatever a workflow holds, the config is valid and the workflow gains no expression or run", () => {
  const piece = fc.constantFrom(
    ..."pytest|npm ci|make|cd |sudo |docker run -d |docker compose up|rustup |${{|}}|matrix.a|env.A|fromJSON(|secrets.A|'|\"|$(|)|\n|&&|&|<<E|\\|#| |./|..|*|[z-a]|\0|\u2028|constructor|__proto__".split(
      "|",
    ),
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const value = fc.oneof(
    { arbitrary: text, weight: 4 },
    { arbitrary: fc.jsonValue({ maxDepth: 2 }), weight: 1 },
  );
  const table = fc.dictionary(
    fc.oneof(text, fc.constantFrom("A", "a", "include", "image", "node-version")),
    value,
    { maxKeys: 3 },
  );
  const some = (fields: Record<string, fc.Arbitrary<unknown>>) => fc.record(fields, { requiredKeys: [] });
  const uses = fc.oneof(
    text,
    fc.constantFrom("actions/setup-node@v4", "actions/cache@v4", "nick-fields/retry@v3"),
  );
  const step = some({ run: value, uses, with: table, env: table, if: value, "working-directory": value });
  const fields = some({
    env: table,
    services: some({ db: table }),
    strategy: some({ matrix: fc.oneof(table, value) }),
  });

  fc.assert(
    fc.property(fc.array(step, { maxLength: 4 }), fields, text, (steps, more, branch) => {
      const on = { pull_request: { branches: ["main", branch] } };
      const guess = guessFrom({ [CI]: workflow({ test: job([...steps, "pytest"], more) }, { on }) });

      expect(settingsOf(guess)).toMatchObject({ setup: guess.setup, verify: guess.verify });
      expect(expressionsIn(renderWorkflow(TEMPLATE, guess))).toEqual(expressionsIn(TEMPLATE));
      expect(guess.steps.filter(({ run }) => run)).toEqual([]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

async function init(tree: Tree) {
  const root = fs.mkdtempSync(join(tmpdir(), "slicewise-ci-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(tree)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
  await execa("git", ["init", "--quiet", "--initial-branch=trunk"], { cwd: root });
  return setUp(root, undefined);
}

test("init reads a workflow as Windows saves it, and reports each source and what it left out", async () => {
  const text = workflow({ lint: job(["go vet ./...", "gofmt -w ."]) });
  const report = await init({ ...GO, [CI]: `\uFEFF${text.replaceAll("\n", "\r\n")}` });

  expect(report.sources).toEqual([{ command: "go vet ./...", workflow: CI, job: "lint" }]);
  expect(describe(report)).toMatch(/go vet \S+ {2}# ci\.yml, job lint\n.*go test \S+ {2}# a guess/);
  expect(describe(report)).toContain("ci.yml, job lint: `gofmt -w .` rewrites files.");
});

test.for<[object, string]>([
  [{ pull_request: { branches: ["trunk", "v*"] } }, '`branches: [trunk, "v*", "slicewise/**"]`'],
  [{ push: { branches: ["trunk"] } }, "Add the line `pull_request:`"],
])("init says that CI on %j misses the slices, and the line that mends it", async ([on, line]) => {
  const { notes } = await init({ [CI]: workflow({ test: job(["pytest"]) }, { on }) });

  expect(notes).toEqual([expect.stringContaining(line)]);
});

test("Compose gets values from .env only if git tracks it", async () => {
  const { sh, init, read } = await checkout({
    [CI]: workflow({ test: job(["docker compose up -d", "pytest"]) }),
    "compose.yml": "services:\n  db:\n    image: postgres\n    environment: ['KEY=${KEY}']\n",
    ".env": "KEY=personal\n",
  });
  const written = async () => (await init(), read(".github/workflows/slicewise.yml"));

  expect(await written()).not.toContain("personal");
  await sh("git add .env .github/workflows/ci.yml compose.yml && git clean -qdf");
  expect(await written()).toContain("personal");
});

import { expect, test } from "vitest";
import { stringify } from "yaml";
import { CI, job, readJobs, readSteps, scripts, workflow } from "./ci-support.ts";
import { guessFrom } from "./trees.ts";

const GO = { "go.mod": "" };
const GUESSED = ["go vet ./...", "go test ./..."];

test.for<[object, string]>([
  [{ v: [20, 22, 23] }, "23"],
  [{ v: ["3.9", "3.10", "3.11", "3.12", "pypy3.13"] }, "3.11"],
  [{ v: ["nightly", "1.70", "stable"] }, "stable"],
  [{ v: [1, 2], exclude: [{ v: 2 }] }, "1"],
  [{ v: [1], include: [{ v: 9 }] }, "1"],
  [
    {
      include: [
        { os: "windows-latest", v: 3 },
        { os: "ubuntu-latest", v: 2 },
      ],
    },
    "2",
  ],
  [
    {
      os: ["macos-14", "ubuntu-24.04"],
      include: [
        { os: "macos-14", v: "a" },
        { os: "ubuntu-24.04", v: "b" },
      ],
    },
    "b",
  ],
  [{ v: "${{ fromJSON('[4, 5]') }}" }, "5"],
])("of the matrix %j, one leg is read: %s", ([matrix, value]) => {
  const fields = { "runs-on": "${{ matrix.os || 'ubuntu-latest' }}", strategy: { matrix } };

  expect(readJobs({ test: job(["pytest -k ${{ matrix.v }}"], fields) }).verify).toEqual([
    `pytest -k ${value}`,
  ]);
});

test("a linter that runs on one leg, or is a leg, is found", () => {
  const onOne = job([{ if: "matrix.v == 1", run: "ruff check" }, "pytest"], {
    strategy: { matrix: { v: [1, 2] } },
  });
  const asLeg = job(["tox -e ${{ matrix.env }}"], {
    strategy: { matrix: { env: ["py311", "py312", "lint"] } },
  });

  expect(readJobs({ test: onOne }).verify).toEqual(["ruff check", "pytest"]);
  expect(readJobs({ test: asLeg }).verify).toEqual(["tox -e lint", "tox -e py312"]);
});

test.for<[string, boolean]>([
  ["runner.os == 'Windows'", false],
  ["failure()", false],
  ["${{ !cancelled() && github.repository == 'owner/shop' }}", true],
  ["needs.changes.outputs.code == 'true'", true],
  ["steps.cache.outputs.cache-hit == 'true'", false],
  ["startsWith(github.ref, 'refs/tags/')", false],
  ["contains(github.event.pull_request.labels.*.name, 'slow')", false],
  ["((", false],
])("a step under `if: %s` is taken: %s", ([condition, isTaken]) => {
  expect(readSteps([{ if: condition, run: "mypy" }, "pytest"]).verify.includes("mypy")).toBe(isTaken);
});

test.for<[unknown, boolean]>([
  [["push"], true],
  [{ push: { branches: ["main"] } }, true],
  [{ push: { tags: ["v*"] } }, false],
  [{ pull_request: { types: ["closed"] } }, false],
  [{ schedule: [], workflow_dispatch: null, pull_request_target: null }, false],
])("a workflow on %j guards the code: %s", ([on, guards]) => {
  expect(guessFrom({ [CI]: workflow({ test: job(["pytest"]) }, { on }) }).verify).toEqual(
    guards ? ["pytest"] : [],
  );
});

test("local actions and called workflows are opened, with their inputs", () => {
  const guess = readJobs(
    { call: { uses: "./.github/workflows/called.yml", with: { node: "22" } } },
    {
      ".github/workflows/called.yml": workflow(
        {
          unit: job([
            { uses: "./.github/prepare", with: { node: "${{ inputs.node }}" } },
            "npx jest ${{ inputs.flag }}",
          ]),
        },
        { on: { workflow_call: { inputs: { node: {}, flag: { default: "--ci" } } } } },
      ),
      ".github/prepare/action.yml": stringify({
        inputs: { node: {}, install: { default: true } },
        runs: {
          using: "composite",
          steps: [
            { uses: "actions/setup-node@v4", with: { "node-version": "${{ inputs.node }}" } },
            { if: "inputs.install == 'true'", run: "npm ci", shell: "bash" },
          ],
        },
      }),
    },
  );

  expect(guess).toMatchObject({
    setup: ["npm ci"],
    verify: ["npx jest --ci"],
    steps: [{ with: { "node-version": "22" } }],
  });
  expect(guess.sources["npm ci"]).toEqual({ workflow: ".github/workflows/called.yml", job: "unit" });
});

test("each suite runs once, from its most ordinary job, and after the build that it needs", () => {
  const guess = readJobs(
    {
      oldest: job(["npm install react@16", "npm test"]),
      coverage: job(["npm install", "npm run test:coverage"]),
      test: job(["npm ci", "npm test"], { needs: "build" }),
      browser: job(["npm ci", "npm run test:browser"]),
      lint: job(["npm ci --ignore-scripts", "npx eslint ."]),
      build: job(["npm ci", "npm run build"]),
    },
    scripts({ test: "jest", "test:coverage": "jest --coverage", "test:browser": "jest web", build: "tsup" }),
  );

  expect(guess.setup).toEqual(["npm ci"]);
  expect(guess.verify).toEqual(["npm run build", "npx eslint .", "npm test", "npm run test:browser"]);
});

test.for<[string, object]>([
  ["does not run on Linux", job(["mypy"], { "runs-on": "windows-latest" })],
  ["may fail", job(["mypy"], { "continue-on-error": true })],
  ["deploys", job(["mypy"], { environment: "production" })],
  [
    "works on other/project",
    job([{ uses: "actions/checkout@v4", with: { repository: "other/project" } }, "mypy"]),
  ],
  ["changes files", job(["rm -rf src", "mypy"])],
  ["needs root", job(["sudo ./start-database", "pytest tests/db"])],
])("a second job is passed over where it %s", ([reason, other]) => {
  expect(readJobs({ test: job(["pytest"]), other })).toMatchObject({
    verify: ["pytest"],
    leftOut: [
      {
        job: "other",
        what: expect.stringMatching(/^(mypy|pytest)/),
        reason: expect.stringContaining(reason),
      },
    ],
  });
});

test("of jobs that compile one tree with different flags, the plainest is taken", () => {
  const built = (flags: string) =>
    job([
      `cmake -B out ${flags}`.trim(),
      "cmake --build out",
      "ctest --test-dir out",
      `make ${flags ? "-C out test-more" : "docs"}`,
    ]);

  expect(
    readJobs({ a: built("-DFLAGS=-fsanitize=address"), coverage: built("-DGCOV=1"), plain: built("") })
      .verify,
  ).toEqual(["cmake -B out", "cmake --build out", "ctest --test-dir out", "make docs"]);
});

test("tests that run only in another repository's workflow are guessed, beside the linters of CI", () => {
  const guess = readJobs(
    { test: { uses: "org/shared/.github/workflows/go.yml@v1" }, lint: job(["go vet -all ./..."]) },
    GO,
  );

  expect(guess.verify).toEqual(["go vet -all ./...", "go test ./..."]);
  expect(Object.keys(guess.sources)).toEqual(["go vet -all ./..."]);
  expect(guess.leftOut).toMatchObject([{ reason: expect.stringContaining("org/shared") }]);
});

test("where the main tests cannot be taken, the guessed ones get that job's toolchain and services", () => {
  const steps = [
    { uses: "actions/setup-go@v5", with: { "go-version": "1.24" } },
    "go test ${{ needs.a.outputs.b }}",
  ];

  expect(readJobs({ test: job(steps, { services: { cache: { image: "redis" } } }) }, GO)).toMatchObject({
    verify: GUESSED,
    steps: [{ with: { "go-version": "1.24" } }],
    services: { cache: { ports: ["6379:6379"] } },
  });
});

test.for<[string | object, object]>([
  [{ uses: "actions/checkout@v4", with: { "fetch-depth": 2 } }, {}],
  [{ uses: "actions/checkout@v4", with: { "fetch-depth": 0 } }, { history: "full" }],
  [{ uses: "actions/checkout@v4", with: { "fetch-tags": true } }, { history: "full" }],
  [
    { uses: "actions/checkout@v4", with: { submodules: "recursive", lfs: true } },
    { submodules: true, lfs: true },
  ],
  ["git submodule update --init", { submodules: true }],
  ["git fetch --prune --unshallow", { history: "full" }],
])("%j asks for the checkout %j", ([step, checkout]) => {
  const guess = readSteps([step, "pytest"]);

  expect([guess.checkout, guess.setup]).toEqual([checkout, []]);
});

test("only a long time-out raises the time limit", () => {
  const minutes = (limit: number) =>
    readJobs({ test: job(["pytest"], { "timeout-minutes": limit }) }).runMinutes;

  expect([10, 45, 90, 360].map(minutes)).toEqual([null, null, 90, 180]);
});

test.for<[string, object, string[]]>([
  ["an unknown program", { schema: job(["bundle exec frob"]) }, ["bundle exec frob", "pytest"]],
  ["a linter of a special job", { msrv: job(["mypy", "pytest tests/old"]) }, ["mypy", "pytest"]],
  ["a linter on ARM", { style: job(["mypy"], { "runs-on": "ubuntu-24.04-arm" }) }, ["mypy", "pytest"]],
  ["other marks", { slow: job(["pytest -m slow"]) }, ["pytest", "pytest -m slow"]],
  [
    "other tasks",
    { a: job(["./gradlew detekt"]), b: job(["./gradlew spotlessCheck"]) },
    ["./gradlew detekt", "./gradlew spotlessCheck", "pytest"],
  ],
  ["no program whose output it commits", { docs: job(["./frob", "git commit -am docs"]) }, ["pytest"]],
  [
    "no program that is given a token",
    { bot: job([{ run: "./frob", env: { GH_TOKEN: "${{ secrets.GITHUB_TOKEN }}" } }]) },
    ["pytest"],
  ],
])("another job adds %s", ([, jobs, verify]) => {
  expect(readJobs({ test: job(["pytest"]), ...jobs }).verify).toEqual(verify);
});

test("the first job with services keeps them, though it repeats the tests", () => {
  const served = (image: string) => job([`pytest --db ${image}`], { services: { db: { image } } });

  expect(readJobs({ test: job(["pytest"]), a: served("postgres"), b: served("mysql") })).toMatchObject({
    verify: ["pytest", "pytest --db postgres"],
    services: { db: { image: "postgres" } },
    leftOut: [{ what: "pytest --db mysql", reason: expect.stringContaining("repeats") }],
  });
});

test("what a service loses is said, and a secret password is replaced", () => {
  const services = {
    db: { image: "postgres", env: { POSTGRES_PASSWORD: "${{ secrets.DB }}" }, volumes: ["a:/b"] },
    own: { image: "shop/own", credentials: { username: "a" } },
  };

  expect(readJobs({ test: job(["pytest"], { services }) })).toMatchObject({
    services: { db: { env: { POSTGRES_PASSWORD: "Slicewise-1" } } },
    leftOut: [/password/, /volumes/, /credentials/].map((reason) => ({
      reason: expect.stringMatching(reason),
    })),
  });
});

test("a secret is found in a script, and through a local action", () => {
  const env = { API_TOKEN: "${{ secrets.API }}" };
  const guess = readJobs(
    { test: job(["pytest", "./test.sh", { uses: "./live", env }], { env }) },
    {
      "test.sh": 'jest --token "$API_TOKEN"',
      "live/action.yml": stringify({ runs: { steps: [{ run: "npx jest live", shell: "bash" }] } }),
    },
  );

  expect(guess).toMatchObject({ verify: ["pytest"], notes: [expect.stringContaining("API_TOKEN")] });
});

test("another repository's checkout options are not this one's", () => {
  const other = { uses: "actions/checkout@v4", with: { repository: "other/project", "fetch-depth": 0 } };

  expect(readSteps([other, "pytest"]).checkout).toEqual({});
});

test("a matrix with too many keys is refused", () => {
  const include = Array.from({ length: 51 }, (_item, index) => ({ [`key${index}`]: 1 }));

  expect(readJobs({ test: job(["pytest"], { strategy: { matrix: { include } } }) }).notes).toEqual([
    expect.stringContaining("more than 50 keys"),
  ]);
});

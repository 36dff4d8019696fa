import { expect, test } from "vitest";
import { job, readJobs, readSteps, workflow } from "./ci-support.ts";

test("a script that installs in order to run a program is a check, and one that only installs is not", () => {
  const tox = "[testenv:rest]\ncommands = pip install -e .\n    docutils --halt=warning NEWS.rst\n";
  const tools = "#!/bin/sh\npip install -e .\ncp a b\n";
  const { setup, verify } = readSteps(["./tools.sh", "pytest", "tox -e rest"], {
    "tox.ini": tox,
    "tools.sh": tools,
  });
  expect(setup).toEqual(["./tools.sh"]);
  expect(verify).toEqual(["pytest", "tox -e rest"]);
});

test.for([
  ["cargo nextest run", "cargo test --doc", true],
  ["vendor/bin/phpunit -c tests/unit.xml", "vendor/bin/phpunit -c tests/integration.xml", true],
  ["vendor/bin/phpunit", "vendor/bin/phpunit -c phpunit.xml.dist", false],
] as const)("beside %s, %s is another suite: %s", ([main, other, isOther]) => {
  const { verify } = readJobs({ test: job([main]), more: job([other]) });
  expect(verify).toEqual(isOther ? [main, other] : [main]);
});

test("the workspace is never made read-only", () => {
  const { setup, verify, leftOut } = readSteps(["chmod +x run.sh", "chmod -R a-w .", "cargo test"]);
  expect([...setup, ...verify]).toEqual(["chmod +x run.sh", "cargo test"]);
  expect(leftOut).toMatchObject([{ what: "chmod -R a-w .", reason: expect.stringContaining("read-only") }]);
});

test.for<[string, object, string[]]>([
  ["someone/cargo-action@v1", { command: "clippy", args: "--all" }, ["cargo clippy --all"]],
  ["someone/rs-clippy-check@v1", {}, ["cargo clippy"]],
  [
    "docker://ghcr.io/php-cs-fixer/php-cs-fixer:3",
    { args: "check --diff" },
    ["composer global exec -- php-cs-fixer check --diff"],
  ],
  ["docker://someone/php-cs-fixer-ga", {}, []],
  ["someone/setup-rubocop@v1", {}, []],
  ["zizmorcore/zizmor-action@v0", { "advanced-security": false }, ["zizmor --offline ."]],
  ["zizmorcore/zizmor-action@v0", {}, []],
])("the action %s with %j checks with %j", ([uses, inputs, checks]) => {
  expect(readSteps([{ uses, with: inputs }, "pytest"]).verify).toEqual([...checks, "pytest"]);
});

test("the runner's own databases become services", () => {
  const { services, setup } = readSteps([
    "sudo /etc/init.d/mysql start",
    "sudo systemctl start postgresql.service\nsudo -u postgres createdb shop",
    "pytest",
  ]);
  expect(services).toMatchObject({
    mysql: { image: "mysql:8.0", env: { MYSQL_ROOT_PASSWORD: "root" }, ports: ["3306:3306"] },
    postgresql: { image: "postgres:16", ports: ["5432:5432"] },
  });
  expect(setup).toEqual(["createdb -h 127.0.0.1 -U postgres shop"]);
});

test("browsers that CI has from its image are installed", () => {
  const inImage = (steps: string[]) => readJobs({ test: job(steps, { container: "browsers:1" }) }).setup;
  expect(inImage(["npm ci", "npx playwright test"])).toEqual(["npm ci", "npx playwright install"]);
  expect(inImage(["npx playwright install firefox", "npx playwright test"])).toEqual([
    "npx playwright install firefox",
  ]);
});

test("every JDK of a job is set up, and its last is the default", () => {
  const java = (version: number) => ({ uses: "actions/setup-java@v4", with: { "java-version": version } });
  const { steps } = readSteps([java(17), java(21), java(17), "mvn verify"]);
  expect(steps.map((step) => step.with?.["java-version"])).toEqual(["21\n17"]);
});

test("an image that is built after the tests is no sign that they need Docker", () => {
  const notesOf = (steps: string[]) => readSteps(steps).notes.join("\n");
  expect(notesOf(["docker build .", "pytest"])).toContain("need Docker");
  expect(notesOf(["pytest", "docker build ."])).not.toContain("need Docker");
});

test("the base branch stands for a variable with a default, too", () => {
  expect(readSteps(['pytest --against "${GITHUB_BASE_REF-HEAD}"']).verify).toEqual([
    'pytest --against "main"',
  ]);
});

test("a job that commits what it makes on the default branch gives no check", () => {
  const steps = ["task schema:validate", { uses: "someone/git-auto-commit-action@v5" }];
  const generate = workflow({ docs: job(steps) }, { on: "push" });
  expect(readSteps(["pytest"], { ".github/workflows/generate.yml": generate }).verify).toEqual(["pytest"]);
});

test.for([
  ["postgres -c fsync=off -c synchronous_commit=off", ["db"]],
  ["postgres -c ssl=on", []],
  ["postgres, entrypoint: wait", []],
] as const)("a Compose action's service with the command %j gives %j", ([command, names]) => {
  const up = { uses: "someone/compose-action@v2", with: { "compose-file": "ci.yml", services: "db" } };
  const file = `services: { db: { image: postgres, command: ${command} }, cache: { image: redis } }`;
  const { services, notes } = readSteps([up, "pytest"], { "ci.yml": file });
  expect(Object.keys(services)).toEqual(names);
  expect(notes.join().includes("need Docker")).toBe(names.length === 0);
});

test("a leg that turns checks off is not the one that is read", () => {
  const strategy = { matrix: { flags: ["-DdisableStaticAnalysis", "-Pall"] } };
  const { verify } = readJobs({ test: job(["mvn verify ${{ matrix.flags }}"], { strategy }) });
  expect(verify).toEqual(["mvn verify -Pall"]);
});

test("a search that must find nothing is a check", () => {
  expect(readSteps(["pytest", "! git grep debugger"]).verify).toEqual(["pytest", "! git grep debugger"]);
});

test("a recipe on its target's line is read, inside a define too", () => {
  const Makefile = "lint:: ## All\ndefine each\n    lint:: ; cd $1 && golangci-lint run --fix\nendef\n";
  const { verify, leftOut } = readSteps(["make lint", "pytest"], { Makefile });
  expect(verify).toEqual(["pytest"]);
  expect(leftOut).toMatchObject([{ what: "make lint", reason: "rewrites files" }]);
});

test("a target such as test/race runs the tests, so that none are guessed beside it", () => {
  const tree = { Makefile: "test/race:\n", "go.mod": "module cart\n\ngo 1.24\n", "cart_test.go": "" };
  expect(readSteps(["make test/race"], tree).verify).toEqual(["make test/race"]);
});

test.for(["BUNDLE_GEMFILE", "BUNDLE_WITHOUT"])("the tests' %s does not choose the linter's gems", (name) => {
  const { setup, verify, variables } = readJobs({
    test: job(["bundle install", "bundle exec rspec"], { env: { [name]: "few" } }),
    lint: job(["bundle install", "bundle exec rubocop"]),
  });
  expect(variables).toEqual({});
  expect(setup).toEqual([`${name}=few bundle install`, "bundle install"]);
  expect(verify).toEqual(["bundle exec rubocop", `${name}=few bundle exec rspec`]);
});

test("a linter that fails on warnings is no repeat of one that does not", () => {
  const [lax, strict] = ["cargo clippy", "cargo clippy -- -Dwarnings"];
  expect(readJobs({ test: job([lax, "cargo test"]), lint: job([strict]) }).verify).toContain(strict);
  expect(readJobs({ test: job([strict, "cargo test"]), lint: job([lax]) }).verify).not.toContain(lax);
});

test("a command goes with the one that writes its input", () => {
  const { verify } = readSteps([
    "go test -json ./... | tee out.json || true",
    "tally out.json",
    "go test ./...",
  ]);
  expect(verify).toEqual(["go test ./..."]);
});

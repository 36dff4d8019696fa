import { expect, test } from "vitest";
import { readSteps, scripts } from "./ci-support.ts";
import type { Tree } from "./trees.ts";

test.for<[string, (string | object)[], string[], string[]]>([
  ["installs go under setup", ["npm ci\nnpx eslint . && npx jest"], ["npm ci"], ["npx eslint .", "npx jest"]],
  ["what only prints is dropped", ["node --version", "echo hi", "npx jest"], [], ["npx jest"]],
  ["what prepares the first check", ["cp .env.ci .env", "npx jest"], ["cp .env.ci .env"], ["npx jest"]],
  [
    "a late install",
    ["ruff check", "pip install -e .", "pytest"],
    ["pip install -e ."],
    ["ruff check", "pytest"],
  ],
  [
    "a built package",
    ["uv build", "pip install dist/*.whl", "pytest"],
    [],
    ["uv build", "pip install dist/*.whl", "pytest"],
  ],
  [
    "a working directory",
    [{ run: "go test ./...", "working-directory": "./api" }],
    [],
    ["cd api && go test ./..."],
  ],
  ["cd", ["cd web\nnpm ci\nnpx jest"], ["cd web && npm ci"], ["cd web && npx jest"]],
  [
    "an activated environment",
    ["source .venv/bin/activate\npytest"],
    [],
    ["source .venv/bin/activate && pytest"],
  ],
  ["a continued line", ["pytest \\\r\n  -q\r\n"], [], ["pytest -q"]],
  [
    "a step's variable",
    ["ruff check", { run: "pytest", env: { TZ: "A B" } }],
    [],
    ["ruff check", "TZ='A B' pytest"],
  ],
  [
    "GITHUB_ENV",
    ["ruff check", 'echo "MODE=fast" >> $GITHUB_ENV', "pytest -m ${{ env.MODE }}"],
    [],
    ["ruff check", "MODE=fast pytest -m fast"],
  ],
  [
    "GITHUB_PATH",
    ['echo "$HOME/bin" >> $GITHUB_PATH', "pytest"],
    [],
    ['export PATH="$HOME/bin:$PATH" && pytest'],
  ],
  [
    "the workspace's path",
    ["cd api\npytest ${{ github.workspace }}/tests"],
    [],
    ["cd api && pytest $OLDPWD/tests"],
  ],
  [
    "a server in the background",
    ["node server.js &\nsleep 2", "npx jest"],
    [],
    ["node server.js &\nsleep 2\nnpx jest"],
  ],
  [
    "a loop stays whole",
    ["n=0\nfor d in a b; do go test ./$d; done"],
    [],
    ["n=0\nfor d in a b; do go test ./$d; done"],
  ],
  [
    "Playwright and shards",
    ["npx playwright install --with-deps", "npx playwright test --shard=1/4"],
    ["npx playwright install"],
    ["npx playwright test"],
  ],
  ["uv's system Python", ["uv pip install --system -e .", "pytest"], ["pip install -e ."], ["pytest"]],
  ["tox with no environment", ["pip install tox", "tox"], ["pip install tox"], ["GITHUB_ACTIONS=true tox"]],
  ["tox with a variable", [{ run: "tox", env: { TOXENV: "lint" } }], [], ["tox -e lint"]],
  ["tox with another job's package", ["tox -e py --installpkg dist/*.whl"], [], ["tox -e py"]],
  [
    "an unknown program is a check",
    ["npm ci", "npx frob", "npx jest", "./scan-keys"],
    ["npm ci"],
    ["npx frob", "npx jest", "./scan-keys"],
  ],
  [
    "an unknown program before an install",
    ["./frob", "npm ci", "npx jest"],
    ["./frob", "npm ci"],
    ["npx jest"],
  ],
  ["what reports is no check", ["pytest", "./make-badge", "tar cf out.tar out"], [], ["pytest"]],
  ["benchmarks beside the tests", ["go test -bench . ./..."], [], ["go test -bench . ./..."]],
  [
    "a global install needs no root",
    ["sudo npm install -g jshint", "jshint ."],
    ["npm install -g jshint"],
    ["jshint ."],
  ],
  [
    "an installer that the build makes",
    ["dotnet build", { name: "Install browsers", run: "pwsh out/p.ps1 install --with-deps" }, "dotnet test"],
    [],
    ["dotnet build", "pwsh out/p.ps1 install", "dotnet test"],
  ],
  ["a build that reports", ["./gradlew build sonar --info"], [], ["./gradlew build --info"]],
  ["an unknown formatter that only checks", ["npx frob format --check"], [], ["npx frob format --check"]],
  [
    "a migration is no deployment",
    ["npx prisma migrate deploy", "npx jest"],
    ["npx prisma migrate deploy"],
    ["npx jest"],
  ],
  ["a build scan", ["./gradlew check --scan"], [], ["./gradlew check"]],
  ["a daemon", ["tmux new-session -d\npytest"], [], ["tmux new-session -d && pytest"]],
  ["a fallback that mends", ["npx eslint . || npx eslint --fix ."], [], ["npx eslint ."]],
  ["a linter's action", [{ uses: "ibiqlik/action-yamllint@v3" }], ["pip install yamllint"], ["yamllint ."]],
  ["a formatter judged by its diff", ["cargo fmt\ngit diff --exit-code"], [], ["cargo fmt --check"]],
  ["a build that formats first", ["mvn -B fmt:format verify site"], [], ["mvn -B verify site"]],
  ["a newer corepack", ["npm i -g corepack", "pnpm jest"], ["npm i -g corepack --force"], ["pnpm jest"]],
  ["a folder made anew", ["cc a.c\nmkdir out\nctest"], [], ["cc a.c", "mkdir -p out", "ctest"]],
  ["Maven's site", ["mvn verify site"], [], ["mvn verify site"]],
  ["a second build of the tree", ["make test\nmake clean\nmake test CC=clang"], [], ["make test"]],
  ["an unknown program in a named step", [{ name: "Run tests", run: "./harness" }], [], ["./harness"]],
  [
    "ruff-action",
    [{ uses: "astral-sh/ruff-action@v3", with: { args: "format --check" } }],
    ["pip install ruff"],
    ["ruff format --check"],
  ],
  [
    "actions-rs",
    [{ uses: "actions-rs/cargo@v1", with: { command: "test", args: "--all" } }],
    [],
    ["cargo test --all"],
  ],
  [
    "Gradle's arguments",
    [{ uses: "gradle/gradle-build-action@v2", with: { arguments: "check" } }],
    [],
    ["./gradlew check"],
  ],
  ["golangci-lint", [{ uses: "golangci/golangci-lint-action@v8" }], [], ["golangci-lint run"]],
  [
    "Bundler's cache",
    [{ uses: "ruby/setup-ruby@v1", with: { "bundler-cache": true } }, "bundle exec rspec"],
    ["bundle install"],
    ["bundle exec rspec"],
  ],
])("%s", ([, steps, setup, verify]) => {
  expect(readSteps(steps)).toMatchObject({ setup, verify });
});

test.for<[string | object, string, Tree?]>([
  ["npm publish", "publishes"],
  ["./gradlew build publish", "publishes"],
  ["curl -s https://codecov.example/bash | bash", "uploads"],
  ["pnpm -r publish --no-git-checks", "publishes"],
  ["git -C site push origin pages", "publishes"],
  ["terraform apply -auto-approve", "publishes"],
  ["helm upgrade --install shop chart", "publishes"],
  ["curl -X POST https://shop.example/hook", "publishes"],
  ["./ci.sh", "publishes", { "ci.sh": 'jest\nif [ -n "$CI" ]; then npm publish; fi\n' }],
  [{ if: "steps.release.outputs.created", run: "node ship.js" }, "condition"],
  ["go test -run XXX -bench .", "speed"],
  ["bin/frob audit", "advisories"],
  ["git clean -xdf", "rewrites"],
  ["echo 1 > VERSION", "rewrites", { VERSION: "0" }],
  [{ run: "$TOOL test", env: { TOOL: "cross" } }, "Docker"],
  ["npx eslint --fix .", "rewrites"],
  ["black .", "rewrites"],
  ["npm run lint", "rewrites", scripts({ lint: "run-s lint:*", "lint:style": "prettier --write ." })],
  ["npm run check", "publishes", scripts({ check: "echo", postcheck: "npm publish" })],
  ["make lint", "rewrites", { Makefile: "FMT = gofmt\nlint: tidy\n\tgo vet\ntidy:\n\t@$(FMT) -w .\n" }],
  ["just lint", "rewrites", { justfile: "lint:\n  ruff check --fix\n" }],
  ["tox -e style", "rewrites", { "tox.ini": "[testenv:style]\ncommands =\n  black src\n" }],
  ["nox -s lint", "rewrites", { "noxfile.py": 'def lint(session):\n  session.run("isort", "src")\n' }],
  ["composer cs", "rewrites", { "composer.json": '{"scripts":{"cs":["@php vendor/bin/php-cs-fixer fix"]}}' }],
  ["bash ci/check.sh", "root", { "ci/check.sh": "sudo make install\n" }],
  ["docker build .", "Docker"],
  ["npm audit", "advisories"],
  ["npx jest --token ${{ secrets.KEY }}", "secret"],
  [{ run: "npx jest live", env: { API_KEY: "${{ secrets.KEY }}" } }, "secret"],
  ["npx jest ${{ steps.changed.outputs.files }}", "only a run"],
  ["npx jest --id $GITHUB_RUN_ID", "only a run"],
  ["mypy . || true", "may fail"],
  [{ run: "mypy .", "continue-on-error": true }, "may fail"],
  [{ run: "print(1)", shell: "python" }, "not bash"],
  [{ uses: "someone/something@v1" }, "does not know"],
])("%j is left out, since it %s", ([step, reason, tree]) => {
  const { sources, leftOut } = readSteps([step, "pytest"], tree);

  expect({ taken: Object.keys(sources), leftOut }).toMatchObject({
    taken: ["pytest"],
    leftOut: [{ job: "test", reason: expect.stringContaining(reason) }],
  });
});

test.for<[string, Tree]>([
  ["npm run format", scripts({ format: "prettier --check ." })],
  ["pnpm fix", scripts({ fix: "eslint ." })],
  ["make fmt", { Makefile: 'fmt:\n\ttest -z "$$(gofmt -l .)"\n' }],
  ["tox -e format", { "tox.ini": "[testenv:format]\ncommands = black --check {posargs:.}\n" }],
  ["./run", { run: '#!/bin/sh\nif [ "$1" = fix ]; then black .; fi\npytest\n' }],
  ["npm test", scripts({ test: "npm run again", again: "npm test && jest" })],
])("%s is a check, by what is inside it", ([command, tree]) => {
  expect(readSteps([command], tree)).toMatchObject({
    verify: [command],
    sources: { [command]: { job: "test" } },
  });
});

test("of a script that rewrites and checks, the checks are taken", () => {
  const tree = scripts({ validate: "run-s style unit && tsc", style: "prettier --write .", unit: "jest" });

  expect(readSteps(["yarn validate"], tree)).toMatchObject({
    verify: ["yarn run unit", "yarn tsc"],
    leftOut: [{ what: "yarn prettier --write .", reason: "rewrites files" }],
  });
});

test("a script that calls itself in ever new ways is read only so far", () => {
  const again = Array.from({ length: 50 }, (_item, index) => `npm test -- ${index}`).join("; ");
  const tree = scripts({ test: `jest; ${again}` });

  expect(readSteps(["npm test"], tree)).toMatchObject({
    sources: { "npm test": { job: "test" } },
    notes: [],
  });
});

test("system packages become a note with the step to add, and never a step", () => {
  const { setup, steps, notes } = readSteps([
    "sudo apt-get update && sudo apt-get install -y libpq-dev '$(id)'",
    "pytest",
  ]);

  expect([setup, steps]).toEqual([[], []]);
  expect(notes).toEqual([expect.stringMatching(/- run: sudo apt-get .* install -y libpq-dev$/)]);
});

test("a command goes with the installer that was left out", () => {
  expect(readSteps([{ uses: "someone/setup-frob@v1" }, "frob check", "pytest"])).toMatchObject({
    verify: ["pytest"],
    leftOut: [{}, { what: "frob check", reason: "needs frob, which only `someone/setup-frob` installs" }],
  });
});

test("of Make's targets, the harmless ones are taken", () => {
  const tree = { Makefile: "ci: tidy unit\ntidy:\n\tgo mod tidy\nunit:\n\tgo test\n" };

  expect(["make ci", "make tidy unit"].map((line) => readSteps([line], tree).verify)).toEqual([
    ["make unit"],
    ["make unit"],
  ]);
});

test("notes name the unknown commands that are taken, and what root prepares", () => {
  expect(readSteps(["sudo locale-gen de_DE.utf8", "pytest", "./frob"]).notes).toEqual([
    expect.stringContaining("`./frob`"),
    expect.stringMatching(/- run: sudo locale-gen de_DE.utf8$/),
  ]);
});

import { expect, test } from "vitest";
import { guessProofCommand } from "../../../src/cli/detect/guess/proof.ts";
import { guessRepository } from "../../../src/cli/detect/repository.ts";
import { renderConfig } from "../../../src/cli/init/render.ts";
import { parseFile } from "../../../src/core/config/parse.ts";

function folder(files: Record<string, string>) {
  return {
    path: "",
    files: Object.keys(files),
    has: (path: string) => path in files,
    read: (path: string) => files[path] ?? "",
  };
}

const withScripts = (scripts: object, more = {}) =>
  folder({ "package.json": JSON.stringify({ scripts }), ...more });

test.each([
  ["npm test", { test: "vitest" }, "npx vitest run {files}"],
  [
    "pnpm test",
    { test: "vitest run --coverage --config ci.ts" },
    "pnpm exec vitest run --config ci.ts {files}",
  ],
  ["yarn run test:ci", { "test:ci": "TZ=UTC jest --ci" }, "TZ=UTC yarn jest --runTestsByPath {files}"],
  ["npm test", { test: "mocha --require tsx 'test/**/*.ts'" }, "npx mocha --require tsx {files}"],
  ["npm test", { test: "node --import tsx --test test/" }, "node --import tsx --test {files}"],
  ["npm test", { test: "tsc && jest" }, undefined],
  ["npm test", { pretest: "tsc", test: "jest" }, undefined],
  ["npm test", { test: "cross-env A=1 jest" }, undefined],
  ["npx vitest run", {}, "npx vitest run {files}"],
  ["bun test", {}, "bun test {files}"],
  ["uv run pytest -q tests", {}, "uv run pytest {files}"],
  [".venv/bin/python -m unittest", {}, ".venv/bin/python -m unittest {files}"],
  ["python -m unittest discover -s test", {}, undefined],
  ["go test -race ./...", {}, "go test {folders}"],
  ["bundle exec rspec", {}, "bundle exec rspec {files}"],
  ["vendor/bin/phpunit", {}, "vendor/bin/phpunit {files}"],
  ["cd web && npx jest", {}, undefined],
  ["cargo test", {}, undefined],
])("from %s with the scripts %j, proof.test is %s", (command, scripts, expected) => {
  expect(guessProofCommand(withScripts(scripts), ["npm run lint", command])).toBe(expected);
});

test("init writes the guess, unless a second kind of project has tests that it would not run", () => {
  const proofOf = (more: object) => {
    const file = parseFile(Buffer.from(renderConfig(guessRepository(withScripts({ test: "vitest" }, more)))));
    return file.ok ? file.settings.proof : file.problems;
  };
  expect(proofOf({})).toEqual({ acceptanceTests: true, test: "npx vitest run {files}" });
  expect(proofOf({ "api/pom.xml": "<project/>" })).toEqual({ acceptanceTests: true });
});

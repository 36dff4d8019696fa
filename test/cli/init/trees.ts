import type { Folder } from "../../../src/cli/detect/guess/guess.ts";
import { guessRepository } from "../../../src/cli/detect/repository.ts";

export type Tree = Record<string, string>;

export function guessFrom(tree: Tree) {
  const root: Folder = {
    path: "",
    files: Object.keys(tree),
    has: (path) => path in tree,
    read: (path) => tree[path] ?? "",
  };
  return guessRepository(root);
}

export const manifest = (fields: object = {}) =>
  JSON.stringify({ scripts: { test: "vitest run" }, devDependencies: { vitest: "4" }, ...fields });

const PYTEST = { "tests/test_cart.py": "def test_total(): pass" };
const UNITTEST = "import unittest";
const VENV = "python3 -m venv .venv";
const PIP = ".venv/bin/python -m pip install";
const GO = ["go vet ./...", "go test ./..."];

/** Repositories, each with the `setup` and `verify` that check it. */
export const TREES: [name: string, tree: Tree, setup: string[], verify: string[]][] = [
  ["npm", { "package.json": manifest(), "package-lock.json": "{}" }, ["npm ci"], ["npm test"]],
  ["npm with no lockfile", { "package.json": manifest() }, ["npm install --no-package-lock"], ["npm test"]],
  ["Node.js with no packages", { "package.json": manifest({ devDependencies: {} }) }, [], ["npm test"]],
  [
    "scripts that check, watch or rewrite",
    {
      "package.json": manifest({
        scripts: {
          test: "jest --watchAll",
          "test:unit": "jest --watchAll=false",
          "//": ["A comment."],
          lint: "eslint --fix .",
          "type-check": "tsc",
          build: "vite build",
        },
      }),
      "package-lock.json": "{}",
    },
    ["npm ci"],
    ["npm run build", "npm run type-check", "npm run test:unit"],
  ],
  [
    "the test script of `npm init`",
    { "package.json": JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }) },
    [],
    [],
  ],
  [
    "Node's own runner, with no script",
    { "package.json": "{}", "test/cart.mjs": 'import test from "node:test"' },
    [],
    ["node --test"],
  ],
  [
    "a pnpm workspace",
    {
      "package.json": "{}",
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "pnpm-lock.yaml": "lockfileVersion: '6.0'",
      "packages/cart/package.json": manifest(),
      "packages/cart/cart.test.ts": "",
    },
    ["pnpm install --frozen-lockfile"],
    ["pnpm --recursive test"],
  ],
  [
    "a declared manager, beside another's lockfile",
    {
      "package.json": manifest({ packageManager: "yarn@4.5.1+sha512.abc" }),
      "yarn.lock": "",
      "pnpm-lock.yaml": "",
    },
    ["yarn install --immutable"],
    ["yarn test"],
  ],
  [
    "Yarn 1",
    { "package.json": manifest(), "yarn.lock": "# yarn lockfile v1", ".nvmrc": "22" },
    ["yarn install --frozen-lockfile"],
    ["yarn test"],
  ],
  [
    "Bun",
    { "package.json": manifest(), "bun.lock": "" },
    ["bun install --frozen-lockfile"],
    ["bun run test"],
  ],
  [
    "requirements files",
    { "requirements.txt": "flask # not pytest", "requirements-docs.txt": "sphinx", ...PYTEST },
    [VENV, `${PIP} -r requirements.txt`, `${PIP} pytest`],
    [".venv/bin/python -m pytest"],
  ],
  [
    "a Python package with extras",
    {
      "pyproject.toml":
        '[project]\nrequires-python = ">=3.11"\n[project.optional-dependencies]\ndocs = ["sphinx"]\nci = ["pytest"]',
      ...PYTEST,
    },
    [VENV, `${PIP} -e '.[ci]'`],
    [".venv/bin/python -m pytest"],
  ],
  [
    "uv",
    { "pyproject.toml": '[dependency-groups]\ndev = ["ruff"]\ntest = ["pytest"]', "uv.lock": "", ...PYTEST },
    ["uv sync --locked --group test"],
    ["uv run python -m pytest"],
  ],
  [
    "Poetry",
    {
      "pyproject.toml": '[tool.poetry.group.test]\noptional = true\ndependencies = { pytest = "^8" }',
      ...PYTEST,
    },
    ["poetry install --no-interaction --with test"],
    ["poetry run python -m pytest"],
  ],
  [
    "Django",
    { "manage.py": "", "requirements.txt": "django", "shop/tests.py": "" },
    [VENV, `${PIP} -r requirements.txt`],
    [".venv/bin/python manage.py test"],
  ],
  [
    "unittest, in a package",
    { "setup.py": "", "tests/__init__.py": "", "tests/test_cart.py": UNITTEST },
    [VENV, `${PIP} -e .`],
    [".venv/bin/python -m unittest"],
  ],
  [
    "unittest, where plain discovery would find nothing",
    { "setup.py": "", "tests/test_cart.py": UNITTEST },
    [VENV, `${PIP} -e .`],
    [".venv/bin/python -m unittest discover -s tests"],
  ],
  ["Go", { "go.mod": "module shop" }, ["go mod download"], GO],
  ["vendored Go", { "go.mod": "", "vendor/modules.txt": "", "vendor/x/go.mod": "" }, [], GO],
  [
    "a Rust workspace",
    { "Cargo.toml": "", "Cargo.lock": "", "crates/cart/Cargo.toml": "" },
    ["cargo fetch --locked"],
    ["cargo test --workspace --locked"],
  ],
  [
    "Rust in a folder, with a toolchain file",
    { "core/Cargo.toml": "", "core/rust-toolchain.toml": "" },
    ["cd core && cargo fetch"],
    ["cd core && cargo test --workspace"],
  ],
  [
    "two projects, under a manifest that only formats",
    {
      "package.json": JSON.stringify({ devDependencies: { prettier: "3" } }),
      "web/package.json": manifest(),
      "web/package-lock.json": "{}",
      "api/go.mod": "",
      "docs/requirements.txt": "",
      "examples/basic/go.mod": "",
    },
    ["cd web && npm ci", "cd api && go mod download"],
    ["cd web && npm test", ...GO.map((command) => `cd api && ${command}`)],
  ],
  ["a Makefile", { Makefile: "test := 1\ncheck: all\n" }, [], ["make check"]],
  ["no project", { "README.md": "" }, [], []],
];

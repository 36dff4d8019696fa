import { expect, test } from "vitest";
import { guessFrom, manifest, TREES, type Tree } from "./trees.ts";

test.for(TREES)("the commands for %s", ([, tree, setup, verify]) => {
  expect(guessFrom(tree)).toMatchObject({ setup, verify });
});

const node = (files: Tree = {}, fields = {}) => ({ "package.json": manifest(fields), ...files });

test.for<[Tree, object]>([
  [node(), { with: { "node-version": "24", "package-manager-cache": false } }],
  [node({ ".nvmrc": "22" }, { engines: { node: ">=20" } }), { with: { "node-version-file": ".nvmrc" } }],
  [
    node({ ".nvmrc": "\n" }, { engines: { node: ">=20" } }),
    { with: { "node-version-file": "package.json" } },
  ],
  [node({ ".tool-versions": "ruby 3\nnodejs 22" }), { with: { "node-version-file": ".tool-versions" } }],
  [node({ ".tool-versions": "ruby 3" }), { with: { "node-version": "24" } }],
  [node({ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }), { run: "npm install --global pnpm@8" }],
  [node({}, { packageManager: "pnpm@9.1.0+sha1.0" }), { run: "npm install --global pnpm@9.1.0" }],
  [node({ "yarn.lock": "__metadata:\n  version: 6" }), { run: "npm install --global @yarnpkg/cli-dist@3" }],
  [{ "setup.py": "" }, { with: { "python-version": "3.13" } }],
  [{ "api/setup.py": "", ".python-version": "3.12" }, { with: { "python-version-file": ".python-version" } }],
  [{ "pyproject.toml": "", "uv.lock": "" }, { run: "python -m pip install uv" }],
  [{ "api/go.mod": "" }, { with: { "go-version-file": "api/go.mod", cache: false } }],
  [{ "api/go.mod": "", "go.work": "" }, { with: { "go-version-file": "go.work" } }],
  [{ "Cargo.toml": "" }, { run: "rustup default stable" }],
  [{ "core/Cargo.toml": "", "core/rust-toolchain": "" }, { "working-directory": "core/" }],
])("the last toolchain step for %j", ([tree, step]) => {
  expect(guessFrom(tree).steps.at(-1)).toMatchObject(step);
});

test("projects of one kind share a toolchain step", () => {
  expect(guessFrom({ "a/go.mod": "", "b/go.mod": "" }).steps).toHaveLength(1);
});

test.for([
  ["package.json", "{ scripts: {} }", "package.json is not valid JSON"],
  ["package.json", "null", "package.json is not valid JSON"],
  ["pyproject.toml", "\n[project", "pyproject.toml is not valid TOML at line 2"],
  ["pyproject.toml", 'project.dependencies = "flask"', "wrong kind of value at project.dependencies"],
] as const)("nothing is guessed from a %s of %j, and a note says so", ([path, text, note]) => {
  expect(guessFrom({ [path]: text })).toMatchObject({ verify: [], notes: [expect.stringContaining(note)] });
});

test("no name from the repository can add to a command or to the workflow", () => {
  const guess = guessFrom({
    "a;echo ODD/go.mod": "",
    "${{ ODD }}/go.mod": "",
    "-ODD/go.mod": "",
    "package.json": manifest({ packageManager: "pnpm@9.1.0; echo ODD" }),
    "pyproject.toml": `[project.optional-dependencies]\n"x'; echo ODD" = ["pytest"]`,
    "test_cart.py": "",
  });

  expect(guess.projects).toEqual(["Node.js with pnpm", "Python with pip"]);
  expect(JSON.stringify(guess)).not.toContain("ODD");
});

test("past ten projects of a kind, a note says where the guessing stopped", () => {
  const { projects, notes } = guessFrom(
    Object.fromEntries("abcdefghijkl".split("").map((name) => [`${name}/go.mod`, ""])),
  );

  expect(projects).toHaveLength(10);
  expect(notes).toEqual([expect.stringContaining("Add commands for k/")]);
});

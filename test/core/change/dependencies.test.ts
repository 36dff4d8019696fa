import { describe, expect, test } from "vitest";
import { dependencyChanges } from "../../../src/core/change/dependencies/changes.ts";
import { dependencyLines } from "../../../src/core/messages/dependencies.ts";
import type { DiffFile } from "../../../src/core/model/facts.ts";
import type { PlannedDependency } from "../../../src/core/model/plan.ts";

type Files = Record<string, string | object | null>;

function entryOf(content: Files[string] | undefined) {
  if (content === null || content === undefined) return null;
  const sha = typeof content === "string" ? content : JSON.stringify(content);
  return { mode: sha.startsWith("-> ") ? "120000" : "100644", sha, size: sha.length };
}

/** A blob's id is its text. */
function changesOf(base: Files, edits: Files, accepted: PlannedDependency[] = [], renames = {}) {
  const files = Object.entries(edits).map(([path, content]): DiffFile => {
    const [before, after] = [entryOf(base[path]), entryOf(content)];
    const from = renames[path];
    return { path, before, after, patch: `+${after?.sha}`, lines: 1, renamed: from ? { from } : null };
  });
  const present = Object.entries({ ...base, ...edits }).filter(([, content]) => content !== null);
  const tree = {
    entries: new Map(present.map(([path, text]) => [path, entryOf(text)!])),
    isTruncated: false,
  };
  const fetched: string[] = [];
  const read = (blobs: readonly string[]) => {
    fetched.push(...blobs);
    return new Map(blobs.map((blob) => [blob, blob]));
  };
  const changes = dependencyChanges(files, tree, read, accepted);
  const names = changes.added.map(({ kind, name, source }) =>
    [kind !== "package" && kind, name, source].filter(Boolean).join(" "),
  );
  return { ...changes, names, fetched };
}

type Row = [what: string, after: string | object, added: string[]];

function format(path: string, before: string | object, rows: Row[]) {
  describe(`${path}`, () => {
    test.for(rows)("%s", ([, after, names]) => {
      expect(changesOf({ [path]: before }, { [path]: after })).toMatchObject({ names, unreadable: [] });
    });

    test("saved on Windows, it reads the same", () => {
      for (const [, after, names] of rows) {
        const text = typeof after === "string" ? after : JSON.stringify(after, null, "\t");
        const saved = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
        expect(changesOf({ [path]: before }, { [path]: saved })).toMatchObject({ names, unreadable: [] });
      }
    });
  });
}

const NPM = {
  dependencies: { ms: "^2.0.0", old: "npm:@a/b@1", own: "workspace:^1.0.0" },
  scripts: { prepare: "npm run build", build: "tsc", test: "node --test" },
};
const withPackage = (more: object) => ({ ...NPM, dependencies: { ...NPM.dependencies, ...more } });
const withScript = (more: object) => ({ ...NPM, scripts: { ...NPM.scripts, ...more } });

format("package.json", NPM, [
  ["upgrades", withPackage({ ms: "3", old: "npm:@a/b@^2", own: "workspace:*" }), []],
  ["a move between tables", { ...NPM, dependencies: {}, devDependencies: NPM.dependencies }, []],
  ["a package", withPackage({ "left-pad": "1" }), ["left-pad"]],
  ["a member of the workspace", withPackage({ a: "workspace:*", b: "workspace:../c" }), ["b workspace:../c"]],
  ["a peer, once", { ...NPM, peerDependencies: { a: "1" }, devDependencies: { a: "1" } }, ["a"]],
  ["an alias", withPackage({ ms: "npm:other@2" }), ["ms npm:other@2"]],
  ["an alias taken away", withPackage({ old: "1" }), ["old"]],
  ["a repository", withPackage({ ms: "someone/ms" }), ["ms someone/ms"]],
  ["a tarball", withPackage({ ms: "ms.tgz" }), ["ms ms.tgz"]],
  [
    "a nested override",
    { ...NPM, overrides: { a: { ".": "2", b: "file:b" } } },
    ["override a", "override b file:b"],
  ],
  ["a resolution", { ...NPM, resolutions: { ms: "npm:other@1" } }, ["ms npm:other@1"]],
  ["pnpm's override", { ...NPM, pnpm: { overrides: { a: "link:a" } } }, ["override a link:a"]],
  ["an install script", withScript({ postinstall: "node x.js" }), ["script postinstall node x.js"]],
  ["a script that an install calls", withScript({ build: "sh x" }), ["script build sh x"]],
  ["any other script", withScript({ test: "vitest" }), []],
  ["leave to run a package's script", { ...NPM, trustedDependencies: ["ms"] }, ["script ms"]],
]);

format("requirements-dev.txt", "Flask_Login==1\n", [
  ["another spelling", "# all\n\nflask.login [a] >= 2 ; python_version > '3'  # why\n--pre", []],
  ["hashes", "rich==13 \\\n    --hash=sha256:00\n", ["rich"]],
  [
    "what was compiled in for other packages",
    "a==1 \\\n    --hash=sha256:00\n    # via\n    #   c\n    #   d\nb==1  # via c\n",
    [],
  ],
  [
    "what was compiled in from a file",
    "a==1\n    # via\n    #   -r dev.in\n    #   c\nb==1\n    # via app (pyproject.toml)\nc==1\n# via d",
    ["a", "b", "c"],
  ],
  ["a line after a comment's backslash", "# note \\\nrich", ["rich"]],
  ["a line after a form feed", "flask-login==1\frich", ["rich"]],
  ["a URL", "flask-login @ https://a.test/f.zip", ["flask-login https://a.test/f.zip"]],
  ["an editable", "-e git+https://a.test/r#egg=rich", ["rich git+https://a.test/r#egg=rich"]],
  ["a wheel", "rich-1.whl", ["rich-1.whl rich-1.whl"]],
  ["an index", "--extra-index-url=https://a.test", ["index --extra-index-url https://a.test"]],
  ["another file", "-r more.list", ["index -r more.list"]],
]);

const PROJECT = '[project]\ndependencies = ["rich>=13"]\n';

format("pyproject.toml", PROJECT, [
  ["an upgrade", PROJECT.replace("13", "14"), []],
  ["an extra", `${PROJECT}[project.optional-dependencies]\ncli = ["click"]`, ["click"]],
  ["a group", `${PROJECT}[dependency-groups]\ndev = ["pytest", { include-group = "a" }]`, ["pytest"]],
  [
    "a backend",
    `[build-system]\nrequires = ["flit"]\nbackend-path = ["."]`,
    ["flit", 'script backend-path ["."]'],
  ],
  ["uv's source", `${PROJECT}[tool.uv.sources]\nrich = { git = "https://a.test" }`, ["rich https://a.test"]],
  ["uv's index", `${PROJECT}[[tool.uv.index]]\nurl = "https://a.test"`, ["index index https://a.test"]],
  ["Poetry", '[tool.poetry.dependencies]\npython = "3"\nRich = "1"\na = [{ path = "../a" }]', ["a ../a"]],
  ["Poetry's group", '[tool.poetry.group.dev.dependencies]\nruff = { version = "1" }', ["ruff"]],
  ["PDM's hook", '[tool.pdm.scripts]\npost_install = "sh x"\nlint = "ruff"', ["script post_install sh x"]],
  ["Hatch", '[tool.hatch.envs.default]\ndependencies = ["mypy"]', ["mypy"]],
]);

format("Pipfile", '[packages]\nrich = "*"', [
  ["a category", '[requires]\npython_version = "3"\n[docs]\nsphinx = { git = "g" }', ["sphinx g"]],
]);

const MODULE =
  "module a.test/m\n\ngo 1.22\n\nrequire (\n\ta.test/x v1.0.0\n)\nreplace a.test/y => b.test/y v1.0.0\n";

format("go.mod", MODULE, [
  ["upgrades", MODULE.replaceAll("v1.0.0", "v1.1.0"), []],
  ["a module", `${MODULE}require "a.test/z" v1.0.0 // not indirect`, ["a.test/z"]],
  ["an indirect one", `${MODULE}require(\n\ta.test/z v1.0.0 // indirect\n)\nrequire ()`, []],
  ["a replacement", `${MODULE}replace (\n\ta.test/x v1.0.0 => ../x\n)`, ["a.test/x ../x"]],
  ["another replacement", MODULE.replace("b.test", "c.test"), ["override a.test/y c.test/y v1.0.0"]],
  ["a tool", `${MODULE}tool a.test/t/cmd`, ["a.test/t/cmd"]],
]);

const CRATE = '[dependencies]\nserde_json = "1"\n';

format("Cargo.toml", CRATE, [
  ["features", '[dependencies.serde_json]\nversion = "2"\nfeatures = ["a"]', []],
  ["a target's", `${CRATE}[target.'cfg(unix)'.build-dependencies]\ncc = "1"`, ["cc"]],
  ["a workspace's", `${CRATE}[workspace.dependencies]\nlog = "1"`, ["log"]],
  ["one that the workspace declares", `${CRATE}log.workspace = true`, []],
  ["a rename", '[dependencies]\nserde_json = { package = "other" }', ["serde_json other"]],
  ["a patch", `${CRATE}[patch.crates-io]\nserde_json = { git = "g", rev = "1" }`, ["serde_json g 1"]],
  ["a build script", `[package]\nbuild = "gen.rs"\n${CRATE}`, ["script gen.rs"]],
]);

test("a module that is marked as indirect is named if the change imports it", () => {
  const edits = {
    "go.mod": `${MODULE}require a.test/z v1.0.0 // indirect`,
    "m.go": 'import z "a.test/z/sub"',
  };
  expect(changesOf({ "go.mod": MODULE }, edits).names).toEqual(["a.test/z"]);
  const python = { "requirements.txt": "Left-Pad==1  # via rich", "m.py": "from left_pad import pad" };
  expect(changesOf({}, python).names).toEqual(["Left-Pad"]);
});

test("a package that loses its patch comes from somewhere new", () => {
  const patched = `${CRATE}[patch.crates-io]\nserde_json = { path = "vendor" }`;
  expect(changesOf({ "Cargo.toml": patched }, { "Cargo.toml": CRATE }).names).toEqual(["serde_json"]);
});

test("a move to another manifest adds nothing, and a copy or another registry's namesake does", () => {
  const base = { "requirements.txt": "rich\nms" };
  const edits = { "pyproject.toml": PROJECT, "package.json": { dependencies: { ms: "1" } } };
  expect(changesOf(base, { ...edits, "requirements.txt": null }).names).toEqual(["ms"]);
  expect(changesOf(base, edits).names).toEqual(["rich", "ms"]);
  const moved = { "a/package.json": null, "b/package.json": NPM };
  const renames = { "b/package.json": "a/package.json" };
  expect(changesOf({ "a/package.json": NPM }, moved, [], renames).names).toEqual([]);
});

test("a file that runs on an install is named, and one that only has its name is not", () => {
  const base = { "Cargo.toml": CRATE, "a/Cargo.toml": CRATE, "a/build.rs": "old" };
  expect(changesOf(base, { "build.rs": "new", "src/build.rs": "new", "a/build.rs": "new" })).toMatchObject({
    names: ["script build.rs"],
    others: ["a/build.rs"],
  });
});

const PAD = { kind: "package", manifest: "package.json", name: "pad", source: null, reason: "" } as const;
const HOOK = { ...PAD, kind: "install-script", name: "install", source: "make" } as const;

test.for<[string, PlannedDependency, object, number]>([
  ["the package", PAD, withPackage({ pad: "1" }), 0],
  ["the alias at any version", { ...PAD, source: "npm:a@1" }, withPackage({ pad: "npm:a@2" }), 0],
  ["not its name from elsewhere", PAD, withPackage({ pad: "npm:a@2" }), 1],
  ["not a namesake", { ...PAD, manifest: "Cargo.toml" }, withPackage({ pad: "1" }), 1],
  ["the script", HOOK, withScript({ install: "make" }), 0],
  ["not another command", HOOK, withScript({ install: "make; sh x" }), 1],
  [
    "not another package's script",
    { ...HOOK, manifest: "a/package.json" },
    withScript({ install: "make" }),
    1,
  ],
  ["not a script shown as a package", { ...HOOK, kind: "package" }, withScript({ install: "make" }), 1],
])("a plan's entry covers %s", ([, planned, after, left]) => {
  expect(changesOf({ "package.json": NPM }, { "package.json": after }, [planned]).added).toHaveLength(left);
});

const ROOT = { "package.json": { workspaces: ["./packages/*", "cli/"] }, "tools/Cargo.lock": "" };

test.for<[lockfile: string, manifest: string, isLone: boolean]>([
  ["package-lock.json", "README.md", true],
  ["package-lock.json", "package.json", false],
  ["package-lock.json", "Cargo.toml", true],
  ["yarn.lock", "packages/a/package.json", false],
  ["yarn.lock", "cli/package.json", false],
  ["yarn.lock", "client/package.json", true],
  ["web/pnpm-lock.yaml", "package.json", true],
  ["pnpm-lock.yaml", "pnpm-workspace.yaml", false],
  ["Cargo.lock", "crates/a/Cargo.toml", false],
  ["Cargo.lock", "tools/a/Cargo.toml", true],
  ["uv.lock", "libs/a/pyproject.toml", false],
  ["go.sum", "sub/go.mod", true],
  ["go.work.sum", "sub/go.mod", false],
  ["Gemfile.lock", "a.gemspec", false],
])("%s beside a change to %s is alone: %s", ([lockfile, manifest, isLone]) => {
  const { loneLockfiles } = changesOf(ROOT, { [lockfile]: "new", [manifest]: "{}" });
  expect(loneLockfiles).toEqual(isLone ? [lockfile] : []);
});

test("other formats are named, and never fetched", () => {
  const edits = { Gemfile: "gem 'a'", "app/build.gradle": "a", ".npmrc": "a", Makefile: "a" };
  expect(changesOf({}, edits)).toMatchObject({
    others: ["Gemfile", "app/build.gradle", ".npmrc"],
    fetched: [],
  });
});

test.for([
  ["cut short", "package.json", '{"dependencies": {'],
  ["of the wrong shape", "package.json", '{"dependencies": ["a"]}'],
  ["nested without end", "package.json", `{"overrides": ${'{"a":'.repeat(50_000)}"1"${"}".repeat(50_001)}`],
  ["not TOML", "Cargo.toml", "[dependencies\n"],
  ["one line to Go", "go.mod", "module m\rrequire a.test/x v1.0.0\r"],
  ["left open", "go.mod", "require (\n"],
  ["in UTF-16", "requirements.txt", Buffer.from("\uFEFFrich\r\n", "utf16le").toString()],
  ["a link", "requirements.txt", "-> other"],
])("a manifest that is %s is named as unreadable", ([, path, text]) => {
  expect(changesOf({}, { [path!]: text! })).toMatchObject({ added: [], unreadable: [path] });
});

test("what is too large or too many is named, and never fetched", () => {
  const many = Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`${n}/requirements.txt`, `p${n}`]));
  const { unreadable, fetched } = changesOf({}, { "requirements.txt": "a\n".repeat(300_000), ...many });
  expect([unreadable, fetched.length]).toEqual([["requirements.txt", "50/requirements.txt"], 50]);
});

test("a name stays text, and a long list is counted", () => {
  const names = ["`\n/uat accept <b>", "x".repeat(9000), ...Array.from({ length: 200 }, (_, n) => `p${n}`)];
  const dependencies = Object.fromEntries(names.map((name) => [name, "1"]));
  const [line = ""] = dependencyLines(changesOf({}, { "package.json": { dependencies } }), true);
  expect(line).toContain("`` ` /uat accept <b> ``");
  expect(line).toMatch(/^[^\n]{1,2000}; and 102 more$/);
});

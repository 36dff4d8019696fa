import { expect, test } from "vitest";
import { isGenerated } from "../../../src/core/change/generated.ts";
import { isLockfile } from "../../../src/core/change/manifests.ts";
import { isProtected, protectedPaths } from "../../../src/core/change/protected.ts";
import { isInScope, pathProblem, scopeOverlap, writablePaths } from "../../../src/core/change/scope.ts";

test.each([
  "src/a.js",
  "src/",
  "ro:docs/",
  "app/[id]/page.tsx",
  "a b/ü.txt",
  ".gitignore",
  "a..b",
  "{{name}}/x",
])("a plan may name %j", (path) => {
  expect(pathProblem(path)).toBeNull();
});

test.each([
  ["", "names nothing"],
  ["./", "names nothing"],
  ["/etc/passwd", "is absolute"],
  ["/", "is absolute"],
  ["C:\\code", "is absolute"],
  ["ro:../other", "outside the repository"],
  ["src/../../x", "outside the repository"],
  ["./src/a.js", "`.` part"],
  ["src//", "empty"],
  ["src\\a.js", "backslash"],
  ["a\nb", "control character"],
  ["a\u202Eb", "control character"],
  ["lib/.GIT/config", "git's own"],
  [".g\u200Cit/config", "git's own"],
  [".git. /config", "git's own"],
  ["GIT~1/config", "git's own"],
  ["src/**", "is a glob"],
  ["src/{a,b}.js", "is a glob"],
  ["x".repeat(256), "longer than 255"],
  ["x/".repeat(600), "longer than 1024"],
])("a plan may not name %j", (path, problem) => {
  expect(pathProblem(path)).toContain(problem);
});

const SCOPE = ["src/cart/", "ro:src/cart/api.js", "ro:docs/", "docs/cart.md"];

test.each([
  ["src/cart/deep/a.js", true],
  ["docs/cart.md", true],
  ["src/cart/api.js", false],
  ["docs/other.md", false],
  ["docs/cart.md/x", false],
  ["src/cart", false],
  ["src/cartel/a.js", false],
  ["SRC/cart/a.js", false],
  ["src/cart/../pay.js", false],
  ["ro:docs/x", false],
])("whether %s is in scope: %s", (path, expected) => {
  expect(isInScope(path, SCOPE)).toBe(expected);
});

test("reference paths are not writable", () => {
  expect(writablePaths(SCOPE)).toEqual(["src/cart/", "docs/cart.md"]);
});

test.each([
  ["a.js", "a.js", "a.js"],
  ["src/", "SRC/cart/a.js", "SRC/cart/a.js"],
  ["src/cart", "src/cart/a.js", "src/cart/a.js"],
  ["src/cart/", "src/cartel/", null],
  ["ro:src/", "src/a.js", null],
])("the overlap of %s and %s is %s", (a, b, expected) => {
  expect([scopeOverlap([a], [b]), scopeOverlap([b], [a])]).toEqual([expected, expected]);
});

const config = { protected: ["/infra", "db/schema.sql", "*.pem", "keys/**", "app/[id]/", "pkg/*/dist"] };

test.each([
  ".github/",
  ".github",
  ".GitHub/workflows/ci.yml",
  ".github./x",
  ".git\u200Chub/x",
  "docs/CODEOWNERS",
  ".husky/pre-commit",
  ".gitmodules",
  "web/.claude/settings.json",
  ".codex/config.toml",
  ".mcp.json",
  "a/b/agents.md",
  "AGENT\u017F.md",
  "CLAUDE.md",
  "Infra/main.tf",
  "db/schema.sql",
  "a/.hidden/site.PEM",
  "keys/",
  "keys/a/b",
  "app/[id]/page.tsx",
  "pkg/web/dist/a.js",
])("%s is protected", (path) => {
  expect(isProtected(path, config)).toBe(true);
});

test.each(["src/", "db/", "src/infra/a.js", ".githubx/a", "MY-AGENTS.md", "pem", "pkg/web/src/a.js"])(
  "%s is not protected",
  (path) => {
    expect(isProtected(path, config)).toBe(false);
  },
);

test("the list for agents has the built-in paths and the repository's own", () => {
  expect(protectedPaths(config)).toEqual(expect.arrayContaining([".github/", "**/AGENTS.md", "*.pem"]));
});

test("lockfiles and listed paths are generated", () => {
  const paths = ["web/pnpm-lock.yaml", "api/gen/a.ts", "test/a.snap", "src/lock.ts", "package.json"];
  expect(paths.filter((path) => isGenerated(path, { generated: ["api/gen/", "*.snap"] }))).toEqual(
    paths.slice(0, 3),
  );
  expect(paths.filter(isLockfile)).toEqual(["web/pnpm-lock.yaml"]);
});

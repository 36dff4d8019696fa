import { foldPath, nameOf } from "../model/paths.ts";

/** The files that choose which dependencies are installed, or from where, and the lockfiles that follow from them. */

const MANIFESTS = `
  package.json pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml deno.json deno.jsonc
  pyproject.toml setup.py setup.cfg Pipfile uv.toml environment.yml environment.yaml
  Cargo.toml go.mod go.work Gemfile composer.json mix.exs pubspec.yaml Package.swift Podfile flake.nix
  pom.xml gradle.properties gradle-wrapper.properties gradle-wrapper.jar maven-wrapper.properties
  packages.config nuget.config global.json vcpkg.json conanfile.txt conanfile.py deps.edn project.clj
`;

const NAMES = new Set(MANIFESTS.trim().split(/\s+/).map(foldPath));

/** These patterns, like those of the lockfiles, are matched against a folded path. */
export const REQUIREMENTS =
  /(?:^|\/)(?:[\w.-]*[._-])?(?:requirements|constraints)(?:[._-][\w.-]*|\/[^/]*)?\.(?:txt|in)$/;
const GRADLE = /\.(?:gradle|gradle\.kts|versions\.toml)$/;
const DOTNET = /\.(?:cs|fs|vb)proj$|(?:^|\/)(?:directory\.[\w.]+|packages)\.props$/;
const FAMILIES = [
  REQUIREMENTS,
  GRADLE,
  DOTNET,
  /\.(?:sbt|gemspec|podspec|cabal)$/,
  /(?:^|\/)(?:\.cargo\/config(?:\.toml)?|module\.bazel)$/,
];

export interface Lockfile {
  readonly manifests: RegExp;
  /** Where those may lie, besides its own folder: in any folder below, or in the `workspaces` of `package.json`. */
  readonly reach: "folder" | "below" | "workspaces";
}

function lockOf(reach: Lockfile["reach"], ...names: string[]): Lockfile {
  return { reach, manifests: new RegExp(`(?:^|/)(?:${names.join("|").replaceAll(".", "\\.")})$`) };
}

const NPM = lockOf("workspaces", "package.json");

const LOCKFILES = new Map<string, Lockfile>([
  ["package-lock.json", NPM],
  ["npm-shrinkwrap.json", NPM],
  ["yarn.lock", NPM],
  ["bun.lock", NPM],
  ["bun.lockb", NPM],
  ["pnpm-lock.yaml", lockOf("below", "package.json", "pnpm-workspace.yaml")],
  ["deno.lock", lockOf("below", "deno.json", "deno.jsonc", "package.json")],
  ["Cargo.lock", lockOf("below", "cargo.toml")],
  ["go.sum", lockOf("folder", "go.mod")],
  ["go.work.sum", lockOf("below", "go.work", "go.mod")],
  ["poetry.lock", lockOf("folder", "pyproject.toml")],
  ["uv.lock", lockOf("below", "pyproject.toml")],
  ["pdm.lock", lockOf("folder", "pyproject.toml")],
  ["Pipfile.lock", lockOf("folder", "pipfile")],
  ["Gemfile.lock", { reach: "below", manifests: /(?:^|\/)gemfile$|\.gemspec$/ }],
  ["composer.lock", lockOf("folder", "composer.json")],
  ["mix.lock", lockOf("below", "mix.exs")],
  ["pubspec.lock", lockOf("below", "pubspec.yaml")],
  ["Podfile.lock", lockOf("folder", "podfile")],
  ["Package.resolved", lockOf("folder", "package.swift")],
  ["packages.lock.json", { reach: "folder", manifests: DOTNET }],
  ["gradle.lockfile", { reach: "below", manifests: GRADLE }],
  ["flake.lock", lockOf("folder", "flake.nix")],
  [".terraform.lock.hcl", { reach: "below", manifests: /\.tf$/ }],
]);

export function isManifest(path: string): boolean {
  const folded = foldPath(path);
  return NAMES.has(nameOf(folded)) || FAMILIES.some((family) => family.test(folded));
}

export function lockfileAt(path: string): Lockfile | undefined {
  return LOCKFILES.get(nameOf(path));
}

export function isLockfile(path: string): boolean {
  return lockfileAt(path) !== undefined;
}

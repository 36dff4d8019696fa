import type { Config } from "../config/schema.ts";
import { matchesAny } from "../model/path-patterns.ts";
import { foldPath } from "../model/paths.ts";
import { isLockfile } from "./generated.ts";

/** Files that choose which dependencies are installed, or from where. */
const MANIFESTS = `
  package.json pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml deno.json deno.jsonc
  pyproject.toml setup.cfg Pipfile uv.toml environment.yml environment.yaml
  Cargo.toml go.mod go.work Gemfile composer.json mix.exs pubspec.yaml Package.swift Podfile
  pom.xml gradle.properties gradle-wrapper.properties gradle-wrapper.jar maven-wrapper.properties
  packages.config nuget.config global.json vcpkg.json conanfile.txt conanfile.py deps.edn project.clj
`;

/** Files that run, or decide what runs, when the project is built. */
const BUILD_SCRIPTS = `
  Makefile GNUmakefile Makefile.am Makefile.in configure configure.ac CMakeLists.txt meson.build
  justfile Taskfile.yml Taskfile.yaml Rakefile Jenkinsfile .gitlab-ci.yml
  setup.py tox.ini noxfile.py build.rs build.zig build.xml build.sh binding.gyp gradlew gradlew.bat mvnw mvnw.cmd
  Dockerfile Containerfile flake.nix
`;

const NAMES = new Set(`${MANIFESTS} ${BUILD_SCRIPTS}`.trim().split(/\s+/).map(foldPath));

/** The kinds of manifest and build script whose names vary, matched against a folded path. */
const FAMILIES = [
  /\.(?:gradle|gradle\.kts|versions\.toml|sbt|gemspec|podspec|cabal|(?:cs|fs|vb)proj)$/,
  /\.(?:props|targets|mk|cmake|bazel|bzl|dockerfile)$/,
  /(?:^|\/)(?:[\w.-]*[._-])?(?:requirements|constraints)(?:[._-][\w.-]*|\/[^/]*)?\.(?:txt|in)$/,
  /(?:^|\/)dockerfile\.[^/]+$/,
  /(?:^|\/)(?:(?:webpack|rollup|vite|esbuild|tsup)\.config|gulpfile|gruntfile)\.[cm]?[jt]s$/,
  /(?:^|\/)\.cargo\/config(?:\.toml)?$/,
];

/** Whether a change to this path needs a plan that a person has accepted, and a closer review. */
export function isSensitive(path: string, config: Pick<Config, "sensitive">): boolean {
  const folded = foldPath(path);
  return (
    isLockfile(path) ||
    NAMES.has(folded.slice(folded.lastIndexOf("/") + 1)) ||
    FAMILIES.some((family) => family.test(folded)) ||
    matchesAny(path, config.sensitive)
  );
}

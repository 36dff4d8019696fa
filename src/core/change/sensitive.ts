import type { Config } from "../config/schema.ts";
import { matchesAny } from "../model/path-patterns.ts";
import { foldPath, nameOf } from "../model/paths.ts";
import { isLockfile, isManifest } from "./manifests.ts";

/** Files that run, or decide what runs, when the project is built. */
const BUILD_SCRIPTS = `
  Makefile GNUmakefile Makefile.am Makefile.in configure configure.ac CMakeLists.txt meson.build
  justfile Taskfile.yml Taskfile.yaml Rakefile Jenkinsfile .gitlab-ci.yml
  tox.ini noxfile.py build.rs build.zig build.xml build.sh binding.gyp gradlew gradlew.bat mvnw mvnw.cmd
  Dockerfile Containerfile
`;

const NAMES = new Set(BUILD_SCRIPTS.trim().split(/\s+/).map(foldPath));

/** The kinds of build script whose names vary, matched against a folded path. */
const FAMILIES = [
  /\.(?:props|targets|mk|cmake|bazel|bzl|dockerfile)$/,
  /(?:^|\/)dockerfile\.[^/]+$/,
  /(?:^|\/)(?:(?:webpack|rollup|vite|esbuild|tsup)\.config|gulpfile|gruntfile)\.[cm]?[jt]s$/,
];

/** Whether a change to this path needs a plan that a person has accepted, and a closer review. */
export function isSensitive(path: string, config: Pick<Config, "sensitive">): boolean {
  const folded = foldPath(path);
  return (
    isLockfile(path) ||
    isManifest(path) ||
    NAMES.has(nameOf(folded)) ||
    FAMILIES.some((family) => family.test(folded)) ||
    matchesAny(path, config.sensitive)
  );
}

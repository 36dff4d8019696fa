/** Finds which linters a repository runs, among those that read every file. */

import type { Folder } from "../../detect/guess/guess.ts";
import { ACTION_FOLDER, CONFIG_PATH, WORKFLOW_PATH } from "../../support/installation.ts";

/** These suites run many linters, and need not name any. */
const SUITE = /super-linter|mega-?linter|\.trunk\//i;

const SIGNS = {
  yamllint: /yaml-?lint|ansible-lint/i,
  // Oxfmt, and Vite+ which runs it, obey Prettier's comments.
  prettier: /prettier|oxfmt|vite-plus|\bxo\b/i,
  biome: /biome|ultracite/,
  deno: /deno\.jsonc?|deno fmt/,
  dprint: /pretty_yaml|dprint-plugin-yaml/,
  cspell: /cspell/i,
  editorconfig: /editorconfig-checker|\.ecrc/,
  actionlint: /actionlint/,
  zizmor: /zizmor/,
  reuse: /REUSE\.toml|\.reuse\/|reuse[- ](lint|action|tool)/,
} as const;

export type Linter = keyof typeof SIGNS;

const IN_NO_SUITE: readonly Linter[] = ["dprint", "reuse"];

/** A linter's config is in one of these places. */
const CONFIG_PLACE = /^([^/]+|\.[^/]+\/([^/]+\/){0,2}[^/]+)$/;
/** These files install or start linters. */
const STARTS_TOOLS =
  /^(package\.json|\.?dprint\.jsonc?|pyproject\.toml|tox\.ini|noxfile\.py|pom\.xml|build\.gradle(\.kts)?|(GNU)?makefile|\.?justfile|Taskfile\.ya?ml|\.?mise\.toml|\.tool-versions|flake\.nix|\.?lefthook\.ya?ml|\.pre-commit-config\.ya?ml|prek\.toml|[\w-]*requirements[\w-]*\.txt|\.github\/.*\.ya?ml|(scripts?|hack|ci)\/[^/]*(lint|check|format|verify)[^/]*)$/i;
const MAX_FILES_READ = 200;

export function lintersOf(tree: Folder): Set<Linter> {
  const files = ownFiles(tree);
  const starters = files.filter((path) => STARTS_TOOLS.test(path)).slice(0, MAX_FILES_READ);
  const text = [
    ...files.filter((path) => CONFIG_PLACE.test(path)),
    ...starters.map((path) => tree.read(path)),
  ].join("\n");
  const hasSuite = SUITE.test(text);
  const linters = Object.keys(SIGNS) as Linter[];
  return new Set(
    linters.filter((name) => SIGNS[name].test(text) || (hasSuite && !IN_NO_SUITE.includes(name))),
  );
}

export interface HouseRules {
  readonly linters: ReadonlySet<Linter>;
  /** The header is whole comment lines, or empty. */
  readonly licenceHeader: string;
  /** One level of indentation in the repository's workflows. */
  readonly indent: string;
}

export function houseRulesOf(tree: Folder): HouseRules {
  const workflows = ownFiles(tree)
    .filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path))
    .slice(0, MAX_FILES_READ)
    .map((path) => tree.read(path).replaceAll("\r\n", "\n"));
  const indent = indentOf(workflows[0] ?? "") ?? "  ";
  return { linters: lintersOf(tree), licenceHeader: licenceHeaderIn(workflows), indent };
}

export function indentOf(yaml: string): string | undefined {
  return /^ +(?=[^\s#])/m.exec(yaml)?.[0];
}

/** The licence comment that most of the workflows start with, or else nothing. */
function licenceHeaderIn(workflows: readonly string[]): string {
  const headers = workflows.map((text) => /^(?:---\n)?((?:#.*\n)+)/.exec(text)?.[1] ?? "");
  const licensed = headers.filter((header) => /copyright|SPDX-|licensed (to|under)/i.test(header));
  // Another workflow's description may follow its header, so the shortest is the likeliest to be pure.
  const [shortest = ""] = licensed.toSorted((left, right) => left.length - right.length);
  return licensed.length * 2 > headers.length ? shortest : "";
}

/** Slicewise's own files name linters too, and would change the answer on a second run. */
function ownFiles({ files }: Folder): string[] {
  return files.filter(
    (path) => !path.startsWith(ACTION_FOLDER) && path !== CONFIG_PATH && path !== WORKFLOW_PATH,
  );
}

/** What must change in a command of CI for it to work alone in a new shell, under isolation. */

import { shellQuote } from "../../support/shell-quote.ts";
import { UNKNOWN, type Variables } from "./expressions.ts";

/** A command of CI, with all that its shell held when it ran. */
export interface Shell {
  readonly text: string;
  readonly directory: string;
  readonly env: Variables;
  /** These statements must run first in the same shell, such as `source .venv/bin/activate`. */
  readonly before: readonly string[];
}

const REPLACEMENTS: readonly (readonly [RegExp, string])[] = [
  [/\$\{?GITHUB_STEP_SUMMARY\b\}?/g, "/dev/null"],
  [/\$\{?GITHUB_SHA\b\}?/g, "HEAD"],
  [/\$\{?RUNNER_OS\b\}?/g, "Linux"],
  [/\$\{?RUNNER_TEMP\b\}?/g, "$$HOME"],
  // Installing a browser's libraries needs root, and GitHub's runners have those of Chromium.
  [/ --with-deps\b/g, ""],
  // Without root, these commands install into the workspace's HOME.
  [/^sudo (?:-[EH] )?(?=(npm|gem|pip[3x]?|python3? -m pip) (i|install) |corepack )/g, ""],
  // The runner's own PostgreSQL becomes a service, which trusts everyone.
  [/^sudo (?:-i )?(?:-i?u|--user)[ =]postgres (psql|createdb|createuser)\b/g, "$1 -h 127.0.0.1 -U postgres"],
  // A check that fails must not go on to fix the files.
  [/ \|\| .{0,200}\b(fix|write)\b.*$/g, ""],
  // tox builds the package itself where no other job has.
  [/ --installpkg[= ](`[^`]*`|"?\$\([^)]*\)"?|\S+)/g, ""],
  // uv cannot install beside a read-only Python, while pip falls back to HOME.
  [/\buv pip install(?=.* --system\b)/g, "pip install"],
  [/(?<=pip install.{0,200}) --system\b/g, ""],
  [/^(?=\S+\.ps1\b)/g, "pwsh "],
  // The workspace's HOME already has a link named corepack, which npm must overwrite.
  [/^npm (i|install) (-g|--global) corepack\S*$/g, "$& --force"],
  // A builder runs the checks more than once in its workspace, so the folder may exist.
  [/^mkdir (?!-)/g, "mkdir -p "],
  // Psalm and Gradle would upload their figures.
  [/ --(shepherd|scan)(?!\S)/g, ""],
  // An action that installs Poetry sets this variable.
  [/^source \$VENV$/g, 'source "$(poetry env info --path)/bin/activate"'],
  // One run does the work of all the shards.
  [/ --(shard|partition)[= ]\S*\d+\/\d+\S*/g, ""],
  // An agent's changes are not committed, so a range of commits would miss them.
  [/ --from-ref \S+ --to-ref \S+/g, " --all-files"],
];

const BARE_TOX = /^(?!.*\binstall\b).{0,200}\btox(?: run| r)?(?: -(?![efm])\S+)*$/;

export function adapt(text: string, env: Variables, branch: string): string {
  const named = text.replace(/^"?\$\{?(\w+)\}?"?(?= )/, (all, name: string) => env[name] ?? all);
  const plain = REPLACEMENTS.reduce(
    (result, [pattern, replacement]) => result.replace(pattern, replacement),
    named,
  );
  // If CI names no tox environment, a plugin chooses them, but only if it believes that it is in CI.
  const chosen = env.TOXENV ?? env.TOX_ENV;
  const tox = chosen ? `${plain} -e ${shellQuote(chosen)}` : `GITHUB_ACTIONS=true ${plain}`;
  return (BARE_TOX.test(plain) ? tox : plain)
    .replace(/\$(?:GITHUB_BASE_REF\b|\{GITHUB_BASE_REF(?::?-[^}]{0,200})?\})/g, () => branch)
    .replace(/\$\{?(GITHUB_(?!WORKSPACE|PATH|ENV|OUTPUT)|RUNNER_)\w+\}?/g, UNKNOWN)
    .trim();
}

const CHECKING_FORMS: readonly (readonly [RegExp, string])[] = [
  [/^ *(?:go fmt \S+|gofmt .*-\w*w\b[^&|;]*?)(?= *($|&&))/gm, 'test -z "$(gofmt -l .)"'],
  [/\b(cargo fmt|black|isort|ruff format|deno fmt)\b(?<!install.{0,200})(?!.*--check)/g, "$1 --check"],
  [/\bdotnet format\b(?!.*--verify)/g, "$& --verify-no-changes"],
  [/(?<=\bprettier .{0,200})--write\b/g, "--check"],
];

/** This goal is dropped from a build that formats first, so that the build can be kept. */
const FORMATTING_GOAL =
  /(?<=\b(?:mvn|gradle)w? .{0,200})(?:\S+:format|spotless:apply|spotlessApply|ktlintFormat) (?=.*\b(?:test|verify|package|install|build|check)\b)/g;

/** This goal is dropped from a build that reports to a service afterwards, so that the build can be kept. */
const REPORTING_GOAL =
  /(?<=\b(?:mvn|gradle)w? (?:.{0,200} )?(?:test|verify|package|install|build|check)(?: .{0,200})?) (?:\S{1,80}:sonar|sonar(?:qube)?|coveralls(?::report|Jacoco)?)(?!\S)/g;

/**
 * Drops from a `run` what rewrites files or reports, if no check is lost. A job that `judgesDiff` formats in
 * order to check.
 */
export function withoutRewriting(run: string, judgesDiff: boolean): string {
  const forms = judgesDiff ? CHECKING_FORMS : [];
  return forms.reduce(
    (text, [pattern, form]) => text.replace(pattern, form),
    run.replace(FORMATTING_GOAL, "").replace(REPORTING_GOAL, ""),
  );
}

/** The one command that the config gets. `shared` names the variables that the workflow sets for every command. */
export function assemble({ text, directory, env, before }: Shell, shared: Variables): string {
  const workspace = /\$\{?GITHUB_WORKSPACE\b\}?/g;
  const quote = (value: string): string =>
    /\$(GITHUB_WORKSPACE|RUNNER_TEMP|HOME)\b/.test(value) && !/["`\\]|\$[({]/.test(value)
      ? `"${value.replace(workspace, "$$PWD").replaceAll("$RUNNER_TEMP", "$HOME")}"`
      : shellQuote(value);
  const own = Object.entries(env)
    .filter(([name]) => !Object.hasOwn(shared, name))
    .map(([name, value]) => `${name}=${quote(value)}`);
  const isSimple = !directory && before.length === 0 && !/[$|&;\n(]/.test(text);
  if (isSimple) return [...own, text].join(" ");

  const lines = [
    ...(own.length > 0 ? [`export ${own.join(" ")}`] : []),
    ...(directory ? [`cd ${shellQuote(directory)}`] : []),
    ...[...before, text].map((line) => line.replace(workspace, directory ? "$$OLDPWD" : "$$PWD")),
  ];
  // `&&` would bind to a part of a line that has operators of its own.
  return lines.join(lines.some((line) => /\n|&$|\|\||;/.test(line)) ? "\n" : " && ");
}

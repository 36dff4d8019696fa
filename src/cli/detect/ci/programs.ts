/** What well-known programs do, judged by their command lines. */

/** An `other` check is a program that is not known, but on which a pull request depends. */
export const CHECKS = ["test", "lint", "types", "build", "other"] as const;

/** These are the reasons for which a command is left out. Each completes a sentence about that command. */
export const OBSTACLES = {
  publishes: "deploys, publishes or uploads",
  rewrites: "rewrites files",
  root: "needs root",
  docker: "needs Docker",
  outside: "judges more than the code, such as advisories, links or speed",
  history: "judges commits or uncommitted changes",
  endless: "never ends",
  locks: "makes files read-only, where an agent must write",
} as const;

/** A command that `alters` the dependencies is an install too, but marks a job that tries another combination. */
export type Role =
  (typeof CHECKS)[number] | keyof typeof OBSTACLES | "install" | "alters" | "noise" | "unknown";

const CHECK_FLAG = String.raw` (--check\S*|--diff|--dry-run|--list-different|--verify\S*|--test|--lint|--exit-non-zero\S*|--set-exit-if-changed)\b`;
const MAVEN = String.raw`mvn[wd]?\b.*`;
const GRADLE = String.raw`gradlew?\b.*[ :]`;

/** These programs move files and text about, or report. They serve a check, but are not checks themselves. */
export const HELPER =
  /^(\w+=\S* )*(mkdir|cp|mv|rm|ln|chmod|touch|curl|wget|tar|(un|g)?zip|7z|sleep|git|find|sed|awk|jq|grep|ping|openssl|coverage|lcov|gcovr?|genhtml|grcov|reportgenerator|kill|pkill)\b/;

type Rule = readonly [Role, RegExp];

/** Each line of `patterns` is one way for a command line to start. */
function rule(role: Role, patterns: string): Rule {
  return [role, new RegExp(`^(?:${patterns.trim().replace(/\n */g, "|")})`)];
}

/** The first rule that matches a line decides. */
const RULES: readonly Rule[] = [
  rule(
    "noise",
    String.raw`
    (echo|printf|ls|cat|pwd|env|printenv|which|true|:|tree|df|du|free|nproc|uname|date|head|tail|exit|tee|set|cd|lscpu|whoami|locale|man|file|envinfo)( |$)
    \S+( \S+)? (--version|-version|version|--help)$
    dotnet --(info|list-\w+)$
    (node|npm|pnpm|yarn|php|ruby|python3?|rustc|cargo) -[vV]+$
    (go|bundle|gem) env$
    git (status|log|show|branch)\b
    (uv )?(pip3?|npm|pnpm|poetry|composer|rustup|conda) (list|ls|freeze|show|info)\b
    (cargo|uv) tree
    uv cache
    s?ccache\s`,
  ),
  rule(
    "root",
    String.raw`
    (sudo|apt(-get)?|apk|dnf|yum|brew|choco|snap|systemctl|service|sysctl)\s
    playwright install-deps`,
  ),
  rule(
    "docker",
    String.raw`
    (docker|docker-compose|podman|kind|minikube|cross)\s`,
  ),
  rule(
    "publishes",
    String.raw`
    (npm|pnpm|yarn( npm)?|bun|cargo|poetry|uv|pdm|hatch|flit|jsr|deno|lerna|changeset|pkg-pr-new|vsce) publish
    twine upload
    (gem|git|(dotnet )?nuget|helm) push
    git (commit|tag)\b
    (gh|aws|gcloud|az|kubectl|scp|ssh|rsync|vercel|netlify|flyctl|heroku|firebase|surge|helm (upgrade|install)|gh-pages|chromatic|nx-cloud|semantic-release|release-it|sentry-cli|codecov\S*|(php-|go)?coveralls|goveralls|cc-test-reporter|codacy\S*|ocular\S*|(dotnet[ -])?sonar\S*)( |$)
    goreleaser(?! check| build)
    \S+ (gh-)?deploy\b(?<!(pnpm|migrate) deploy)
    curl .*(codecov|coveralls|codacy| -T | --upload-file)
    curl (?!.*(localhost|127\.0\.0\.1)).*(-X ?|--request )(POST|PUT|PATCH|DELETE)
    ${MAVEN} (deploy|release:\w+|\S+:sonar|coveralls:report)( |$)
    ${GRADLE}(publish(?!\w*Local)|sonar|coveralls|upload|release\b)`,
  ),
  rule(
    "outside",
    String.raw`
    (npm|pnpm|yarn( npm)?|bun|composer|bundler?|cargo)[ -](audit|outdated)
    cargo[ -](deny(?!.*(bans|licenses|sources))|bench|fuzz|mutants|semver-checks|miri|codspeed)
    (govulncheck|pip-audit|safety|snyk|trivy|osv-scanner|lychee|markdown-link-check|asv|hyperfine|infection|stryker|phpbench)\b
    go test (.*-fuzz[= ]|(?=.*-bench[= ]).*-run[= ](?!Test|\.))
    vitest bench
    sphinx-build .*linkcheck`,
  ),
  rule(
    "history",
    String.raw`
    git diff(-index|-files)? .*--(exit-code|quiet)
    (commitlint|gitlint|towncrier check|changeset status|cz check|diff-cover)\b`,
  ),
  rule(
    "locks",
    String.raw`
    chmod (-\S+ )*[ugoa]*-r?w`,
  ),
  rule(
    "endless",
    String.raw`
    .* --watch(All)?( |$)`,
  ),
  rule(
    "lint",
    String.raw`
    (prettier|oxfmt|black|isort|ruff|yapf|autopep8|rustfmt|cargo (fmt|sort)|cargo-sort|(deno|terraform|zig|taplo) (fmt|format)|(dotnet|mix|dart) format|(dotnet[ -])?csharpier|clang-format\S*|php-cs-fixer|pint|rector|stylua|go mod tidy|golangci-lint fmt)\b.*${CHECK_FLAG}
    (prettier|isort) (.* )?-[cl]\b
    (gofmt|gofumpt|goimports|shfmt)(?!.* -\w*w\b)\s
    (dprint|(dotnet[ -])?csharpier|php-cs-fixer) check`,
  ),
  rule(
    "rewrites",
    String.raw`
    (?!git |composer |pre-commit |mvn).* --(fix|write|apply|auto-?correct(-all)?|in-place|update-?[sS]napshots?)(?![\w-]|=false)
    (gofmt|gofumpt|goimports|shfmt) .*-\w*w\b
    (sed|perl|clang-format\S*) (.* )?-p?i
    git (clean|stash|reset --hard)\b
    rubocop .*-[aA]\b
    (jest|vitest) (.* )?-u\b
    (black|isort|oxfmt|rustfmt|ruff format|(cargo|go|deno|dprint|golangci-lint) (fmt|fix)|go mod tidy|(dotnet|mix|dart) format|(dotnet[ -])?csharpier|php-cs-fixer fix|phpcbf|pint|rector|pyupgrade)( |$)
    ${MAVEN}(spotless:apply|:format\b)
    ${GRADLE}(spotlessApply|ktlintFormat|apiDump)`,
  ),
  rule(
    "alters",
    String.raw`
    (pnpm|yarn|bun|poetry|uv|pdm|bundle|cargo) (add|remove|up|upgrade)\b(?!.* (-f?gf?|--global)\b)
    (npm|pnpm) (i|install)(?!.* (-f?gf?|--global)\b) (-\S+ )*[\w@]
    composer (require|remove)
    .*(--prefer-lowest|minimal-versions|--resolution[= ]lowest)
    cargo update
    go get -u`,
  ),
  rule(
    "install",
    String.raw`
    (npm|pnpm|yarn|bun|deno|bundle|composer|poetry|pdm|pipenv|pipx|gem|cargo|go|mix|playwright|cypress|conda|appraisal|uv (tool|python|pip)|pip[\d.]*|dotnet (tool|workload))( -\S+)* (i|ci|install|clean-install|binstall|sync|update|add|inject|restore|fetch|get|config|env|self|global|bin|deps\.get)\b
    (yarn|bundle)( -\S+( \d+)?)*$
    (corepack|venv|virtualenv|rustup|git config|uv (sync|venv)|go mod (download|vendor)|dotnet restore|pre-commit install\S*)( |$)
    (psql|mysql|createdb|createuser|mongosh|sqlcmd)\s
    python\S* setup\.py (install|develop)
    tox\b.* --notest
    nox .*--install-only
    ${MAVEN}dependency:(go-offline|resolve)`,
  ),
  rule(
    "types",
    String.raw`
    (tsc|tsgo|vue-tsc|svelte-check|tsd|tstyche|flow|mypy|(based)?pyright|pytype|pyre(fly)?|ty check|phpstan|psalm|phan|srb|steep|(deno|astro) check|nuxi? typecheck|mix dialyzer)( |$)`,
  ),
  rule(
    "lint",
    String.raw`
    (eslint|jshint|oxlint|tslint|biome|xo|standard|stylelint|knip|publint|attw|markdownlint\S*|cspell|editorconfig-checker|ruff|flake8|pylint|pycodestyle|pydocstyle|bandit|codespell|typos|yamllint|shellcheck|actionlint|(pre-commit|prek) run|golangci-lint|staticcheck|golint|revive|go vet|go mod verify|cargo[ -](clippy|deny|machete|hack clippy)|rubocop|standardrb|brakeman|erb_?lint|phpcs|phpmd|ecs|parallel-lint|php .*-l|composer (validate|normalize.*--dry-run)|(deno|next|buf|ng) lint|(poetry|twine) check|uv lock --(check|locked)|ktlint|cppcheck|clang-tidy|mix credo)( |$)`,
  ),
  rule(
    "build",
    String.raw`
    ${MAVEN}-D(skipTests|maven\.test\.skip)(?!=false)
    ${GRADLE}(-x|--exclude-task) (test|check)\b
    cargo test .*--no-run`,
  ),
  rule(
    "test",
    String.raw`
    (vitest|jest|_?mocha|ava|tap|tape|uvu|jasmine|karma|borp|lab|qunit|bats|pytest|py\.test|unittest|nose2|rspec|cucumber|behave|phpunit|simple-phpunit|paratest|pest|behat|phpspec|codecept|ctest|gotestsum|ginkgo|cypress run|(node|tsx) (.* )?--test|(go|richgo|deno|bun|dotnet|playwright|ng|mix|swift|dart|flutter|meson|bazel(isk)?|hatch|artisan|zig build|react-scripts|(python\S* )?\S*(manage|setup)\.py|django(-admin)?) test|cargo( hack)?( -\S+)* (test|nextest|llvm-cov(?! report| clean)|tarpaulin|insta test))( |$)
    rake$
    dotnet-coverage collect
    ${MAVEN} (test|verify|install|package)( |$)
    ${GRADLE}(build|check|\w*[tT]ests?)( |$)
    mvn[wd]?( -\S+)*$
    sbt .*test`,
  ),
  rule(
    "lint",
    String.raw`
    (mvn[wd]?|gradlew?|sbt) .*([cC]heck|[lL]int|detekt|pmd|spotbugs)`,
  ),
  rule(
    "build",
    String.raw`
    (mvn[wd]?|gradlew?|sbt|cc|gcc|clang|cmake|ninja|meson|configure|autoreconf|autogen\.sh|rollup|webpack|tsup|tsdown|unbuild|esbuild|sphinx-build|build)( |$)
    (go|dotnet|vite|next|nuxt|astro|mkdocs|uv|poetry|hatch|swift|zig|bazel|gem|bun) build
    cargo( hack)? (build|check|doc)
    mix compile`,
  ),
  // Any other program that is told to publish counts as publishing, wherever its options stand.
  rule(
    "publishes",
    String.raw`
    (?!(dotnet|prisma|drizzle-kit|make|just|mkdir|cp|mv|rm|git apply) |pnpm .*deploy|.* (db|migrate) )\S+ (.* )?(publish|deploy|push|apply|upload)( |$)`,
  ),
];

/** Scripts, targets and steps whose insides tell nothing are judged by their names. */
const NAMES: readonly Rule[] = [
  ["test", /^(run )?tests? and upload|\band (run )?tests?$/],
  ["publishes", /\b(deploy|publish|upload|coveralls|codecov)\b|^release\b/],
  ["outside", /\b(bench(marks?)?|perf|fuzz|audit|linkcheck|downstream|external|mutation)\b/],
  ["rewrites", /\b(fix|autofix)\b/],
  [
    "install",
    /^(?!check|verify|validate|lint).*\b(install|deps|dependencies|setup|set up|bootstrap|prepare|db)\b/,
  ],
  ["types", /\b(type ?checks?|types?|typing|mypy|pyright|tsc|phpstan|psalm|steep|sorbet|rbs)\b/],
  [
    "lint",
    /lint|\b(style|cs|phpcs|sniff\w*|vet|rubocop|standard|flake8|pep8|ruff|pre commit|clippy|(fmt|format\w*) check|check (fmt|format\w*))\b/,
  ],
  ["test", /tests?\b|\b(specs?|unit|e2e|distcheck|ci|cov|cover(age)?|py(py)?\d*)\b/],
  ["lint", /\b(checks?|verify|validate)\b/],
  ["build", /\b(build|compile|all|docs?)\b/],
];

export function roleOfLine(line: string): Role {
  return RULES.find(([, pattern]) => pattern.test(line))?.[0] ?? "unknown";
}

export function roleOfName(name: string): Role {
  const spaced = name
    .slice(0, 200)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();
  return NAMES.find(([, pattern]) => pattern.test(spaced))?.[0] ?? "unknown";
}

export function isCheck(role: Role): boolean {
  return CHECKS.some((check) => check === role);
}

export function isObstacle(role: Role): role is keyof typeof OBSTACLES {
  return role in OBSTACLES;
}

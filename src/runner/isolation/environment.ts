import { join } from "node:path";
import { credentialsIn, credentialVariablesIn, MIN_SECRET_LENGTH } from "../proxy/providers.ts";
import type { Job, Variables } from "../support/job.ts";
import { MIN_MASKED_LENGTH } from "../support/spellings.ts";

const BASIC = /^(PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR|USER|LOGNAME)$/;
const NETWORK = /^((HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO)$/i;

/** What runner images and the setup-* actions export. */
const TOOLCHAIN = new RegExp(
  `^(${[
    "JAVA_HOME(_\\d+_[A-Z0-9]+)?|GRAALVM_HOME|GRADLE_HOME|MAVEN_HOME|ANDROID_(HOME|SDK_ROOT|NDK_HOME|NDK_ROOT)",
    // GOTOOLCHAIN is left out, since setup-go would use it to hold every commit to the default branch's
    // version.
    "GOROOT|GOPATH|GOBIN",
    "pythonLocation|Python[23]?_ROOT_DIR|VIRTUAL_ENV|CONDA|CONDA_PREFIX|UV_(PYTHON|PYTHON_INSTALL_DIR|CACHE_DIR)",
    "CARGO_HOME|RUSTUP_HOME|RUSTUP_TOOLCHAIN",
    "PNPM_HOME|COREPACK_HOME|BUN_INSTALL|DENO_INSTALL_ROOT",
    "DOTNET_ROOT|GEM_HOME|GEM_PATH|FLUTTER_ROOT|PUB_CACHE|PKG_CONFIG_PATH|LD_LIBRARY_PATH",
  ].join("|")})$`,
);

/**
 * Variables that move a folder which a tool writes to, and that folder's usual place under HOME. A folder
 * comes before any folder that holds it.
 */
export const MOVED_FOLDERS: Readonly<Record<string, string>> = {
  BUN_INSTALL: ".bun",
  CARGO_HOME: ".cargo",
  COMPOSER_CACHE_DIR: ".cache/composer",
  COREPACK_HOME: ".cache/node/corepack",
  GOBIN: "go/bin",
  GOMODCACHE: "go/pkg/mod",
  GOPATH: "go",
  GRADLE_USER_HOME: ".gradle",
  NPM_CONFIG_CACHE: ".npm",
  NUGET_PACKAGES: ".nuget/packages",
  PIP_CACHE_DIR: ".cache/pip",
  PLAYWRIGHT_BROWSERS_PATH: ".cache/ms-playwright",
  PNPM_HOME: ".local/share/pnpm",
  PUB_CACHE: ".pub-cache",
  UV_CACHE_DIR: ".cache/uv",
  YARN_CACHE_FOLDER: ".cache/yarn",
};

/** The runner's own channels and credentials. No config can hand these out. */
const RESERVED = /^(INPUT_|ACTIONS_|GITHUB_|RUNNER_|STATE_|GH_TOKEN$)/i;

/** The repository's `setup` commands alone see this token. */
export const REGISTRY_TOKEN = "SLICEWISE_REGISTRY_TOKEN";
/** The runner's own git alone sees this token, before any of the repository's code runs. */
export const SUBMODULE_TOKEN = "SLICEWISE_SUBMODULE_TOKEN";
const TOKENS = [REGISTRY_TOKEN, SUBMODULE_TOKEN];

/**
 * Returns the variables for the repository's commands: the allow-list, and the `named` ones that are safe to
 * give. With `writesAtHome`, those that would make a tool write to the machine's folders are left out.
 */
export function commandEnvironment(
  job: Job,
  named: readonly string[],
  home: string,
  writesAtHome = false,
): Variables {
  const isWrittenTo = (name: string): boolean => name === "TMPDIR" || name in MOVED_FOLDERS;
  const wanted = (name: string): boolean =>
    named.includes(name) ||
    ([BASIC, NETWORK, TOOLCHAIN].some((list) => list.test(name)) && !(writesAtHome && isWrittenTo(name)));
  const given = Object.entries(job.env).filter(
    ([name, value]) => value !== undefined && wanted(name) && !isWithheld(name, job.env),
  );
  // rustup looks for its toolchains under HOME, where runner images put them.
  const rustup = job.env.HOME ? { RUSTUP_HOME: join(job.env.HOME, ".rustup") } : {};
  return { ...rustup, ...Object.fromEntries(given), CI: "true", HOME: home };
}

export function isWithheld(name: string, env: Variables = {}): boolean {
  return RESERVED.test(name) || credentialVariablesIn(env).includes(name) || TOKENS.includes(name);
}

/** The means to get an OIDC token counts. The job's own token does not: it can only read, and ends with the job. */
export function holdsSecret(job: Job): boolean {
  if (job.marked?.size) return true;
  return [...credentialVariablesIn(job.env), ...TOKENS].some((name) => job.env[name]?.trim());
}

/** Values that must not leave in a result, which anyone who can read the repository can download. */
export function secretsOf(job: Job): string[] {
  const keys = [job.token, ...credentialsIn(job.env), ...(job.obtained ?? [])].filter(
    (key) => key.length >= MIN_SECRET_LENGTH,
  );
  const tokens = TOKENS.map((name) => job.env[name]?.trim() ?? "");
  return [...keys, ...tokens.filter((token) => token.length >= MIN_MASKED_LENGTH), ...(job.marked ?? [])];
}

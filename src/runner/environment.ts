import { join } from "node:path";
import type { Job, Variables } from "./job.ts";

const BASIC = /^(PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR|USER|LOGNAME)$/;
const NETWORK = /^((HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO)$/i;

/** What runner images and the setup-* actions export. */
const TOOLCHAIN = new RegExp(
  `^(${[
    "JAVA_HOME(_\\d+_[A-Z0-9]+)?|GRADLE_HOME|MAVEN_HOME|ANDROID_(HOME|SDK_ROOT|NDK_HOME|NDK_ROOT)",
    "GOROOT|GOPATH|GOBIN|GOTOOLCHAIN",
    "pythonLocation|Python[23]?_ROOT_DIR|VIRTUAL_ENV|CONDA|CONDA_PREFIX|UV_(PYTHON|PYTHON_INSTALL_DIR|CACHE_DIR)",
    "CARGO_HOME|RUSTUP_HOME|RUSTUP_TOOLCHAIN",
    "PNPM_HOME|COREPACK_HOME|BUN_INSTALL|DENO_INSTALL_ROOT",
    "DOTNET_ROOT|GEM_HOME|GEM_PATH|FLUTTER_ROOT|PUB_CACHE|PKG_CONFIG_PATH|LD_LIBRARY_PATH",
  ].join("|")})$`,
);

/** The runner's own channels and credentials. No config can hand these out. */
const RESERVED = /^(INPUT_|ACTIONS_|GITHUB_|RUNNER_|STATE_|GH_TOKEN$)/i;

const MODEL_KEYS: readonly string[] = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "OPENAI_API_KEY",
  "CODEX_API_KEY",
  "GEMINI_API_KEY",
];

/** For the repository's commands: the allow-list, and the `named` variables that are safe to give. */
export function commandEnvironment(job: Job, named: readonly string[], home: string): Variables {
  const wanted = (name: string): boolean =>
    BASIC.test(name) || NETWORK.test(name) || TOOLCHAIN.test(name) || named.includes(name);
  const given = Object.entries(job.env).filter(
    ([name, value]) => value !== undefined && wanted(name) && !isWithheld(name),
  );
  // rustup looks for its toolchains under HOME, where runner images put them.
  const rustup = job.env.HOME ? { RUSTUP_HOME: join(job.env.HOME, ".rustup") } : {};
  return { ...rustup, ...Object.fromEntries(given), CI: "true", HOME: home };
}

export function isWithheld(name: string): boolean {
  return RESERVED.test(name) || MODEL_KEYS.includes(name);
}

/** What an agent gets beyond the commands' environment. This is the only way that a key reaches a child. */
export function signInEnvironment(job: Job, named: readonly string[]): Variables {
  const names = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    ...MODEL_KEYS.filter((key) => named.includes(key)),
  ];
  // An unset secret or variable arrives as an empty string.
  return Object.fromEntries(names.filter((name) => job.env[name]).map((name) => [name, job.env[name]]));
}

/** Anything shorter is a placeholder, and would match ordinary text. */
const MIN_SECRET_LENGTH = 16;

/** Values that must not leave in a result, which anyone who can read the repository can download. */
export function secretsOf(job: Job): string[] {
  const values = [job.token, ...MODEL_KEYS.map((name) => job.env[name] ?? "")];
  return values.filter((value) => value.length >= MIN_SECRET_LENGTH);
}

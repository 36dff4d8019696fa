/** The machine's toolchains are read-only, so what a command installs "globally" goes under its HOME. */

import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import type { Job, Variables } from "../support/job.ts";
import { findProgram, real } from "../support/paths.ts";

const PROGRAM_FOLDERS = [
  ".local/bin",
  ".gems/bin",
  "go/bin",
  ".cargo/bin",
  ".bun/bin",
  ".dotnet/tools",
  ".composer/vendor/bin",
  ".config/composer/vendor/bin",
];

/** Returns the variables that replace those of `env`. An undefined one is to be unset. */
export async function redirectInstalls(job: Job, home: string, env: Variables): Promise<Variables> {
  return {
    PATH: [...PROGRAM_FOLDERS.map((folder) => join(home, folder)), env.PATH].filter(Boolean).join(delimiter),
    ...(await forNode(job, home)),
    ...forRuby(env, join(home, ".gems")),
    ...(await forRustup(env, join(home, ".rustup"))),
    ...(await forUv(env)),
  };
}

async function forNode(job: Job, home: string): Promise<Variables> {
  const prefix = join(home, ".local");
  // corepack puts its shims beside the first `corepack` on PATH.
  await link(findProgram(job, "corepack"), join(prefix, "bin/corepack"));
  // npm looks for the machine's settings, such as a mirror, under its prefix.
  const [node] = real([findProgram(job, "node")]);
  await link(node && join(node, "../../etc/npmrc"), join(prefix, "etc/npmrc"));
  // Yarn 1, as root, would keep its cache outside HOME.
  return { NPM_CONFIG_PREFIX: prefix, XDG_CACHE_HOME: join(home, ".cache") };
}

function forRuby({ GEM_HOME, GEM_PATH }: Variables, gems: string): Variables {
  // An empty last entry stands for Ruby's own folders.
  return { GEM_HOME: gems, ...(GEM_HOME && { GEM_PATH: [GEM_HOME, GEM_PATH].join(delimiter) }) };
}

/**
 * Gives rustup a writable home with links to the installed toolchains, so that it can add the one a commit
 * asks for.
 */
async function forRustup({ RUSTUP_HOME: installed }: Variables, own: string): Promise<Variables> {
  const toolchains = await entriesOf(installed && join(installed, "toolchains"));
  for (const name of toolchains) {
    await link(installed && join(installed, "toolchains", name), join(own, "toolchains", name));
  }
  if (installed && toolchains.length > 0) {
    const settings = await readFile(join(installed, "settings.toml"), "utf8").catch(() => 'version = "12"\n');
    // rustup cannot replace its own read-only program, and would fail an install for that.
    const rest = settings.replace(/^auto_self_update\b.*$/m, "");
    await writeFile(join(own, "settings.toml"), `auto_self_update = "disable"\n${rest}`);
  }
  return { RUSTUP_HOME: own };
}

/** setup-uv names a folder for Pythons even when it installs none. uv would then have nowhere to put one. */
async function forUv({ UV_PYTHON_INSTALL_DIR: folder }: Variables): Promise<Variables> {
  return (await entriesOf(folder)).length > 0 ? {} : { UV_PYTHON_INSTALL_DIR: undefined };
}

async function entriesOf(folder: string | undefined): Promise<string[]> {
  const names = folder ? await readdir(folder).catch(() => []) : [];
  return names.filter((name) => !name.startsWith("."));
}

async function link(target: string | undefined, path: string): Promise<void> {
  if (!target || !existsSync(target) || existsSync(path)) return;
  await mkdir(dirname(path), { recursive: true });
  await symlink(target, path);
}

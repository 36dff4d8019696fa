/** Guesses `proof.test`. With no guess a proof runs all of `verify`, which is slower but never the wrong command. */

import { z } from "zod";
import type { Folder } from "./guess.ts";

/** Each runner as a command names it, and how it takes some of the tests. */
const RUNNERS: readonly (readonly [named: RegExp, form: string])[] = [
  [/vitest(?: run)?/, "vitest run {files}"],
  [/jest/, "jest --runTestsByPath {files}"],
  [/mocha/, "mocha {files}"],
  [/ava/, "ava {files}"],
  [/node(?: --[\w=./-]+| tsx)* --test/, "$& {files}"],
  [/bun test/, "$& {files}"],
  [/pytest/, "$& {files}"],
  [/unittest(?! discover)/, "$& {files}"],
  [/go test/, "$& {folders}"],
  [/rspec/, "$& {files}"],
  [/rails test/, "$& {files}"],
  [/pest/, "$& {files}"],
  [/phpunit/, "$& {files}"],
];

const FROM_NPM = /^(?:vitest|jest|mocha|ava)\b/;
const LAUNCHERS: Readonly<Record<string, string>> = {
  npm: "npx",
  pnpm: "pnpm exec",
  yarn: "yarn",
  bun: "bunx",
};
const SCRIPT = /^(npm|pnpm|yarn|bun) (?:run )?(test(?::[\w-]+)?)$/;
/** Variables and launchers, such as `TZ=UTC uv run` or `vendor/bin/`. */
const BEFORE = String.raw`(?:[\w=./:-]+ )*?(?:[\w./-]+/)?`;
const INSTALLS = /\b(?:install|add|cd)\b/;
/** The options that say how to load the tests. Others choose tests or ask for coverage, and are left out. */
const LOADING = / (?:--config|-c|--require|--import|--loader|-tags)[ =][\w@./,-]+/g;

const manifest = z.object({ scripts: z.record(z.string(), z.string().catch("")).catch({}) });

/** The one runner that these commands use at the root, with a place for the changed tests. */
export function guessProofCommand(root: Folder, verify: readonly string[]): string | undefined {
  const guesses = new Set(verify.flatMap((command) => fromCommand(root, command.trim()) ?? []));
  return guesses.size === 1 ? [...guesses][0] : undefined;
}

function fromCommand(root: Folder, command: string): string | undefined {
  const [, manager = "", name] = (command !== "bun test" && SCRIPT.exec(command)) || [];
  if (name === undefined) return fromRunner(command, "");
  const scripts = scriptsOf(root);
  // The tests may need whatever a script does first.
  return `pre${name}` in scripts ? undefined : fromRunner(scripts[name] ?? "", `${LAUNCHERS[manager]} `);
}

function fromRunner(command: string, launcher: string): string | undefined {
  if (/[\n;&|]/.test(command)) return undefined;
  for (const [named, form] of RUNNERS) {
    const found = new RegExp(`^(${BEFORE})(${named.source})(?= |$)(.*)`).exec(command);
    const [, before = "", runner = "", after = ""] = found ?? [];
    if (!found || INSTALLS.test(before)) continue;
    // Outside its script, a wrapper such as cross-env is not on PATH.
    if (launcher && !/^(?:\w+=\S* )*$/.test(before)) return undefined;
    const options = after.match(LOADING)?.join("") ?? "";
    const call = runner.replace(named, form).replace(/ (?=\{)/, `${options} `);
    return `${before}${FROM_NPM.test(call) ? launcher : ""}${call}`;
  }
  return undefined;
}

function scriptsOf(root: Folder): Readonly<Record<string, string>> {
  try {
    return manifest.parse(JSON.parse(root.read("package.json"))).scripts;
  } catch {
    return {};
  }
}

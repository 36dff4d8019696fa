/** Whether a statement of CI is a check, and what speaks against taking it. */

import { posix } from "node:path";
import type { Folder } from "../guess/guess.ts";
import { classify, type Verdict } from "./classify.ts";
import { isKnown, SECRET } from "./expressions.ts";
import type { CiStep } from "./jobs.ts";
import { lineOf, unwrap } from "./launchers.ts";
import { HELPER, isCheck, isObstacle, OBSTACLES, type Role, roleOfName } from "./programs.ts";
import type { Statement } from "./shell.ts";

/** Tests run without these tokens, which serve reports, caches and rate limits. */
const OPTIONAL_SECRET =
  /GITHUB|^GH_|CODECOV|COVERALLS|SONAR|TURBO|NX_|GRADLE|DEVELOCITY|CC_TEST|COMPOSER_AUTH|NODE_AUTH|NPM_TOKEN/;

const CHORE =
  /(\b|_)(clean\w*|report\w*|\w*cov|cover(age)?|summary|badges?|comment|notify|start|stop|wait\w*|serve|gen(erate)?|codegen|update|bump|sync|format|fmt|migrat\w+|seed|create|init|download|fetch|config(ure)?|pack(age)?|print|show|display|dump|info|versions?|changelog)(\b|_)/i;

/** The runners or the guessed steps provide these programs, however CI installs them. */
const AT_HAND =
  /^(c?make|ninja|gcc|clang|swift|bazel(isk)?|node|npm|yarn|pnpm|bun|python3?|pip|poetry|uv|go|cargo|php|composer|ruby|bundle|gradle|mvn|dotnet|git|bash|test|build|check|lint)$/;

/** Judges a statement. An unknown program takes its role from its step's name, or is a linter if its job lints. */
export function judge(
  { calls, text }: Statement,
  [step, job]: readonly [string, string],
  directory: string,
  root: Folder,
): Verdict {
  const verdict = classify(calls, directory, root);
  const target = />>? *["']?([\w./-]+)/.exec(text)?.[1];
  if (target && root.has(posix.join(directory, target))) return { ...verdict, role: "rewrites" };
  const isLinting = roleOfName(step) === "unknown" && /lint|types/.test(roleOfName(job));
  const own = roleOfName(lineOf(unwrap(calls[0]?.words ?? [])).replace(/ -.*/, ""));
  const said = own === "outside" || own === "rewrites" ? own : roleOfName(isLinting ? job : step);
  const named = said === "unknown" && / --check\b/.test(text) ? "lint" : said;
  if (verdict.role !== "unknown" || HELPER.test(text) || named === "unknown") return verdict;
  return judgedAs(named, { ...verdict, directory, text });
}

/** The verdict on a program that is not known, which is a suite of its own. */
export function judgedAs(
  role: Role,
  { scripts, directory, text }: { scripts: string; directory: string; text: string },
): Verdict {
  const suite = { role, tool: `${directory || "."} ${text}`, part: "", isNamed: true };
  return { role, suites: isCheck(role) ? [suite] : [], scripts };
}

export function reasonAgainst(
  text: string,
  { role, scripts, suites }: Verdict,
  step: CiStep,
  { mayFail }: Statement,
): string | null {
  if (isObstacle(role)) return OBSTACLES[role];
  const named = new Set(text.match(/(?<=\$\{?)\w+/g));
  const read = new Set(scripts.match(/(?<=\$\{?)\w+/g));
  const used = [
    ...Object.entries(step.env).filter(([name]) => named.has(name)),
    ...secretsOf(step).filter(
      ([name]) =>
        role !== "install" && (role === "unknown" || step.ownNames.includes(name) || read.has(name)),
    ),
  ];
  const all = [text, ...used.map(([, value]) => value)].join("\n");
  if (all.includes(SECRET)) return "needs a secret";
  if (!isKnown(all) || /GITHUB_(ENV|OUTPUT|PATH)/.test(text))
    return "needs a value that only a run of CI has";
  if (step.isUnsure && role !== "install" && suites.every(({ isNamed }) => isNamed))
    return "runs on a condition that only a run of CI can judge";
  return (mayFail || step.mayFail) && isCheck(role) ? "may fail in CI" : null;
}

export function secretsOf({ env }: CiStep): [string, string][] {
  return Object.entries(env).filter(([name, value]) => value.includes(SECRET) && !OPTIONAL_SECRET.test(name));
}

/** A program that is given a token, or facts about the run, most likely talks to GitHub. */
export function mayBeCheck({ text, calls, mayFail }: Statement, step: CiStep): boolean {
  const lines = calls.map(({ words }) => lineOf(unwrap(words)));
  return (
    !mayFail &&
    !step.mayFail &&
    step.ownNames.every((name) => isKnown(step.env[name] ?? "")) &&
    // A search that must find nothing is a check, though its program is a helper.
    (text.startsWith("! ") ||
      lines.every((line) => !HELPER.test(line) && !CHORE.test(line.replace(/ -.*/, "")))) &&
    !CHORE.test(step.name) &&
    !/>(?!&| *\/dev\/)/.test(text)
  );
}

/** A command cannot read what only one that is left out would have written. */
export function missingFile(words: readonly string[], leftOut: readonly { what: string }[]): string | null {
  const written = leftOut.flatMap(({ what }) => what.match(/(?<=(?:\btee|>) ?)\w[\w/-]{0,100}\.\w+/g) ?? []);
  const file = written.find((path) => words.includes(path));
  return file ? `needs ${file}, which only a command that is left out writes` : null;
}

/**
 * Finds a program whose installation was left out. An action or command that installs one is mostly named
 * after it.
 */
export function missingProgram(
  words: readonly string[],
  leftOut: readonly { what: string; check?: Role }[],
): string | null {
  const [program = "", verb] = words;
  const name = program === "cargo" ? `cargo-${verb}` : program;
  if (AT_HAND.test(name)) return null;
  const installer = leftOut.find(({ what, check }) => {
    const names = /^\S+$/.test(what)
      ? [
          posix
            .basename(what)
            .replace(/\b(gha?|github|actions?|setup|install(er)?|get)\b/g, "")
            .replace(/^-+|-+$/g, ""),
        ]
      : /\b(install|mv|cp|tar|unzip)\b/.test(what) && !check
        ? what.split(/[\s/@=]+/)
        : [];
    return names.includes(name) && !what.startsWith(name + " ");
  });
  return installer ? `needs ${name}, which only \`${installer.what}\` installs` : null;
}

import type { CommandRun } from "../../../ticket/result.ts";
import * as say from "../../messages/guarded-tests.ts";
import { nameOf, pathsIn } from "../../model/paths.ts";
import type { Turn } from "../../turn/turn.ts";

/** Which earlier tasks' proofs a red base's own output speaks of. Nothing more is run to find out. */

/** A word or mark of failure, or a place in a file as a stack trace gives it. */
const FAILURE = /\b(?:fail(?:ed|ure|ing|s)?|error|not ok|panicked)\b|[✗✘✖✕×❯●]|\.\w+(?::|", line )\d/i;
const NO_FAILURE = /^\W*(?:ok|pass|std(?:out|err))\b|[✓✔√]|\b(?:PASSED|SKIPPED|XFAIL)\b|warning\b|\b0 fail/i;
const MAX_LINE_LENGTH = 1000;

/** A paragraph for the message about a red base, or none. */
export function failingProofs({ facts }: Turn, head: string, runs: readonly CommandRun[]): string[] {
  const failed = runs.filter(
    ({ stage, exitCode }) => stage === "verify" && exitCode !== 0 && exitCode !== null,
  );
  if (failed.length === 0 || facts.get("guardedPaths", {}).length === 0) return [];
  const { entries } = facts.get("tree", { commit: head });
  const tests = facts.get("guardedTests", { paths: null }).filter(({ path }) => entries.has(path));

  const names = new Set(tests.map(({ path }) => nameOf(path)));
  const mentions = failed
    .flatMap(({ output }) => output.split("\n"))
    .map((line) => line.slice(0, MAX_LINE_LENGTH))
    .filter((line) => FAILURE.test(line) && !NO_FAILURE.test(line))
    .flatMap(pathsIn)
    .filter((path) => names.has(nameOf(path)));
  const paths = [...entries.keys()].filter((path) => names.has(nameOf(path)));
  const blamed = new Set([...new Set(mentions)].map((mention) => fileMeant(mention, paths)));

  const named = tests.filter(({ path }) => blamed.has(path));
  if (named.length > 0) return [say.namedInFailure(named)];
  const sameCommand = tests.filter(({ command }) => failed.some((run) => run.command === command));
  return sameCommand.length > 0 ? [say.sameCommandFails(sameCommand)] : [];
}

/** Runners print a path from the root, in full, or from some folder. Only one file may fit the last kind. */
function fileMeant(mention: string, paths: readonly string[]): string | undefined {
  if (mention.startsWith("/"))
    return paths.filter((path) => mention.endsWith(`/${path}`)).sort((a, b) => b.length - a.length)[0];
  const fitting = paths.filter((path) => path.endsWith(`/${mention}`));
  return paths.find((path) => path === mention) ?? (fitting.length === 1 ? fitting[0] : undefined);
}

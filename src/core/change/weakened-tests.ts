import { hasTestName, isTestPath } from "../../ticket/test-paths.ts";
import type { DiffFile } from "../model/facts.ts";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** Matches skips, focuses, todos and expected failures. */
const MARK = anyOf(
  /\.(?:skip|skipIf|runIf|only|todo|fails|failing|fixme)\b|\btest\.fail\(/,
  /\b(?:skip|only|todo)\s*:\s*(?!false\b)\S/,
  /^(?:[xf](?:it|test|describe|context|specify)|skip|pending)\b(?!\s*=)/,
  /\b(?:skipif|skipUnless|skipTest|SkipTest|importorskip|xfail|expectedFailure|collect_ignore)\b|^@skip/,
  /\.Skip(?:f|Now)?\(|^\/\/\s*(?:go:build|\+build)\b/,
  /#\[.*\b(?:ignore|should_panic)\b/,
  /@(?:Disabled|Ignore|Enabled)|\bassum(?:e(?:True|False|That)|ingThat)\b|\benabled\s*=\s*false/,
  /,\s*(?::(?:skip|focus|pending)\b|(?:focus|pending):)|^exit (?:0|77)\b/,
);

const CASE = anyOf(
  /^(?:await )?(?:t\.)?[xf]?(?:it|test|specify|scenario)(?:\.\w+)*\s*[("'`]/,
  /^(?:async )?def test|^func (?:Test|Fuzz|Example)|\bt\.Run\(/,
  /^#\[(?:\w+::)?(?:test|rstest)\b|^@(?:Test|ParameterizedTest|RepeatedTest|test)\b/,
  /^(?:function )?test\w+\s*\(\)/,
);

const ASSERTION = anyOf(
  /\b(?:assert\w*|refute\w*|expect|is_expected|should|must_\w+|verify)\b/,
  /\brequire\.[A-Z]|\bt\.(?:Error|Fatal|Fail)|\bpytest\.(?:raises|fail)\b|\.to[A-Z]\w+\(|^\[\[? /,
);

const COMMENT = /^(?:\/\/|\/\*|\*|#(?!\[))/;
const IMPORT = /^(?:import|from|use|require|require_relative|package)\s|=\s*require\(/;
const MAX_LINE_LENGTH = 500;

/**
 * The tests that a change may have made easier to pass. The check reads lines, not syntax, so it errs towards
 * listing a file, and leaves the judgement to a reviewer. With `areAllTests`, a file is a test whatever its path.
 */
export function weakenedTests(
  files: readonly DiffFile[],
  { areAllTests = false } = {},
): { path: string; how: string }[] {
  return files.flatMap((file) => {
    const isTest = areAllTests || isTestPath(file.path);
    const ways = file.after ? waysEdited(file, files, isTest) : isTest ? waysRemoved(file) : [];
    return ways.length === 0 ? [] : [{ path: file.path, how: ways.join("; ") }];
  });
}

/** Whether a test's patch adds a skip, a focus, a todo or an expected failure. */
export function addsMark(patch: string): boolean {
  return changedLines(patch).added.some(isMark);
}

function isMark(line: string): boolean {
  return MARK.test(line) && (!COMMENT.test(line) || /^\/\/\s*(?:go:|\+)build/.test(line));
}

function waysRemoved({ path, renamed }: DiffFile): string[] {
  if (!renamed || !("to" in renamed)) return ["deleted"];
  const isStillFound = hasTestName(path) ? hasTestName(renamed.to) : isTestPath(renamed.to);
  return isStillFound ? [] : [`renamed to ${renamed.to}, where the test runner may not find it`];
}

function waysEdited(file: DiffFile, files: readonly DiffFile[], isTest: boolean): string[] {
  const { path, after, patch, renamed } = file;
  // Rust keeps unit tests in the file that they test.
  if (!isTest) return path.endsWith(".rs") && patch !== null ? waysInPatch(patch, false) : [];
  const from = renamed && "from" in renamed ? renamed.from : path;
  const before = files.find((other) => other.path === from)?.before;
  if (before?.sha === after?.sha) return [];
  if (before && after?.size === 0) return ["emptied"];
  if (patch === null) return before ? ["changed, with no diff to check"] : [];
  return waysInPatch(patch, true);
}

function waysInPatch(patch: string, isAllTests: boolean): string[] {
  const { removed, added } = changedLines(patch);
  const count = (lines: readonly string[], pattern: RegExp): number =>
    lines.filter((line) => !COMMENT.test(line) && pattern.test(line)).length;
  const assertion = isAllTests ? ASSERTION : /\bassert\w*!/;

  const marks = added.filter((line) => (isAllTests || line.startsWith("#[")) && isMark(line)).length;
  const lostCases = count(removed, CASE) - count(added, CASE);
  const lostAssertions = count(removed, assertion) - count(added, assertion);
  const rewritten = Math.min(count(removed, assertion), count(added, assertion));
  const ways = [
    ...phrase("gains", marks, "skip, focus, todo or expected-failure mark"),
    ...phrase("loses", lostCases, "test case"),
    ...phrase("loses", lostAssertions, "assertion"),
    ...phrase("rewrites", rewritten, "assertion"),
  ];
  if (ways.length > 0 || !isAllTests) return ways;

  // A row of a table, a snapshot or the tail of a long assertion looks like any other line.
  const others = removed.filter((line) => !IMPORT.test(line) && !MARK.test(line) && !CASE.test(line));
  return phrase("changes", count(others, /[\p{L}\p{N}]/u), "line").map(
    (way) => `${way} that may hold inputs or expected values`,
  );
}

/** The lines that a patch removes and adds, except those that only moved or changed their indent. */
function changedLines(patch: string): { removed: string[]; added: string[] } {
  const balance = new Map<string, number>();
  for (const line of patch.split("\n")) {
    const step = line.startsWith("+") ? 1 : line.startsWith("-") ? -1 : 0;
    const text = line.slice(1).trim();
    balance.set(text, (balance.get(text) ?? 0) + step);
  }
  const side = (sign: number): string[] =>
    [...balance].flatMap(([text, net]) =>
      Array.from({ length: Math.max(0, net * sign) }, () => text.slice(0, MAX_LINE_LENGTH)),
    );
  return { removed: side(-1), added: side(1) };
}

function phrase(verb: string, count: number, noun: string): string[] {
  return count > 0 ? [`${verb} ${count} ${noun}${count === 1 ? "" : "s"}`] : [];
}

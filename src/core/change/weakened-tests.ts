import { hasTestName, isTestPath } from "../../ticket/test-paths.ts";
import type { DiffFile } from "../model/facts.ts";
import { type Edit, editsIn, netLines } from "./edited-lines.ts";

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

/** Matches what lets a test pass without reaching its assertions, or without the code that it is about. */
const BYPASS = anyOf(
  /^(?:if\b.*[ )])?(?:\{ ?)?return(?: None| Ok\(\(\)\))?;?(?: ?\})?$/,
  /^if ?\(?(?:false|False|0)\b|\b(?:process|sys|os)\.[eE]xit\(0?\)/,
  /^(?:\} ?)?(?:catch|except|rescue)\b|^(?:vi|jest)\.mock\(/,
);

const CONTROL = /^(?:\} ?)?(?:if|else|elif|unless|for|while|with|try)\b/;
const FOCUS = /\bonly\b|\bfocus\b|^f(?:it|test|specify)\b/;
const ANNOTATION = /^(?:@|#\[)/;
const COMMENT = /^(?:\/\/|\/\*|\*|#(?!\[))/;
const IMPORT = /^(?:import|from|use|require|require_relative|package|\} from)\s|=\s*require\(/;

/**
 * The tests that a change may have made easier to pass. The check reads lines, not syntax, so it errs towards
 * listing a file, and leaves the judgement to a reviewer. With `areAccepted`, a file is a test whatever its path,
 * and only the cases that it already had matter.
 */
export function weakenedTests(
  files: readonly DiffFile[],
  { areAccepted = false } = {},
): { path: string; how: string }[] {
  return files.flatMap((file) => {
    const isTest = areAccepted || isTestPath(file.path);
    const ways = file.after ? waysEdited(file, files, isTest, areAccepted) : isTest ? waysRemoved(file) : [];
    return ways.length === 0 ? [] : [{ path: file.path, how: ways.join("; ") }];
  });
}

/** Whether a test's patch adds a skip, a focus, a todo or an expected failure. */
export function addsMark(path: string, patch: string): boolean {
  return netLines(path, editsIn(path, patch)).added.some(isMark);
}

function isMark(line: string): boolean {
  return MARK.test(line) && (!COMMENT.test(line) || /^\/\/\s*(?:go:|\+)build/.test(line));
}

/** Whether a test that changed in this way still runs every case and as many assertions. */
export function isOnlyRewritten(how: string): boolean {
  return /^(?:rewrites|changes) \d[^;]*$/.test(how);
}

function waysRemoved({ path, renamed }: DiffFile): string[] {
  if (!renamed || !("to" in renamed)) return ["deleted"];
  const isStillFound = hasTestName(path) ? hasTestName(renamed.to) : isTestPath(renamed.to);
  return isStillFound ? [] : [`renamed to ${renamed.to}, where the test runner may not find it`];
}

function waysEdited(
  { path, after, patch, renamed }: DiffFile,
  files: readonly DiffFile[],
  isTest: boolean,
  isAccepted: boolean,
): string[] {
  // Rust keeps unit tests in the file that they test.
  if (!isTest)
    return path.endsWith(".rs") && patch !== null ? waysIn(netLines(path, editsIn(path, patch)), false) : [];
  const from = renamed && "from" in renamed ? renamed.from : path;
  const before = files.find((other) => other.path === from)?.before;
  if (before?.sha === after?.sha) return [];
  if (before && after?.size === 0) return ["emptied"];
  if (patch === null) return before ? ["changed, with no diff to check"] : [];

  const edits = editsIn(path, patch);
  const changed = netLines(path, edits);
  // Once a case has gone from anywhere, what looks like a new one may be that case, moved and skipped.
  const keepsCases = !edits.some(({ removed }) => removed.some((line) => CASE.test(line.trim())));
  const ofOldCases = keepsCases ? netLines(path, edits.map(withoutGuardsOfNewCode)) : changed;
  const bypasses = count(ofOldCases.added, BYPASS) + edits.filter(opensComment).length;
  return [
    ...waysIn(isAccepted ? ofOldCases : changed, true),
    ...phrase("gains", before ? bypasses : 0, "line").map((way) => `${way} that may bypass assertions`),
  ];
}

function waysIn({ removed, added }: Edit, isAllTests: boolean): string[] {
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
  const isOnlyTitle = (line: string): boolean => CASE.test(line) && !/\.(?:each|for)\b/.test(line);
  const others = removed.filter((line) => !IMPORT.test(line) && !MARK.test(line) && !isOnlyTitle(line));
  return phrase("changes", count(others, /[\p{L}\p{N}]/u), "line").map(
    (way) => `${way} that may hold inputs or expected values`,
  );
}

/** Drops the marks of the cases that an edit adds, and the bypasses inside any function that it adds. */
function withoutGuardsOfNewCode({ removed, added }: Edit): Edit {
  const lines = added
    .filter((line) => line.trim() !== "")
    .map((line) => ({ text: line.trim(), indent: line.search(/\S/), annotatesCase: false }));

  let caseBelow = -1;
  for (const line of lines.toReversed()) {
    if (CASE.test(line.text)) caseBelow = line.indent;
    else if (line.indent <= caseBelow && !/^(?:[@)]|#\[)/.test(line.text)) caseBelow = -1;
    line.annotatesCase = line.indent === caseBelow && ANNOTATION.test(line.text);
  }

  const parents: { indent: number; isInCase: boolean; isInFunction: boolean }[] = [];
  const kept = lines.filter(({ text, indent, annotatesCase }, index) => {
    // This ends a signature that took several lines.
    if (text.startsWith(")")) return true;
    while ((parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
    const { isInCase = false, isInFunction = false } = parents.at(-1) ?? {};
    const isOfCase = isInCase || CASE.test(text);
    parents.push({ indent, isInCase: isOfCase, isInFunction: isInFunction || !CONTROL.test(text) });

    const above = lines[index - 1]?.text ?? "";
    const followsCase = ANNOTATION.test(text) && ANNOTATION.test(above) && CASE.test(above);
    if (MARK.test(text)) return FOCUS.test(text) || !(isOfCase || annotatesCase || followsCase);
    return !isInFunction || !BYPASS.test(text);
  });
  return { removed, added: kept.map(({ text }) => text) };
}

/** Whether an edit leaves a block comment or a Python string open, over the old lines that follow it. */
function opensComment({ removed, added }: Edit): boolean {
  const opened = added.findLastIndex((line) => /^\s*\/\*(?!\*)/.test(line));
  const isLoneQuote = added.length === 1 && /^\s*(?:"""|'{3})\s*$/.test(added.join());
  return removed.length === 0 && (isLoneQuote || opened > added.findLastIndex((line) => line.includes("*/")));
}

function count(lines: readonly string[], pattern: RegExp): number {
  return lines.filter((line) => !COMMENT.test(line) && pattern.test(line)).length;
}

function phrase(verb: string, times: number, noun: string): string[] {
  return times > 0 ? [`${verb} ${times} ${noun}${times === 1 ? "" : "s"}`] : [];
}

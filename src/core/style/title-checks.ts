import type { Check } from "../model/snapshot.ts";
import { headerOf, type Hint } from "./conform.ts";
import { type Case, caseOf, type Header, inCase, parseHeader, printHeader, shortened } from "./header.ts";
import type { Style } from "./style.ts";

/** Recognises a check that judges titles or commit messages, and reads from its failure what title it wants. */

const TITLE_CHECK =
  /\b(?:(?:pr|pull request|check|lint|validate|verify|conventional|semantic) titles?|titles? (?:check|lint|validat|format)[a-z]*|(?:semantic|conventional) (?:prs?|pull requests?))(?: *$| [^a-z]| (?:check|lint|validat|format))|^titles?$/;
const COMMIT_CHECK = /\b(?:dco|gitlint|sign(?:ed)? ?off|commit messages?)\b/;
/** Linters that may be run on titles as well as on commits. */
const SUBJECT_LINTER = /\b(?:commit ?lint|conventional commits?)\b/;

const ERROR_LINE = /^(?:##\[error\]|::error\b|Error: |⧗ )/m;
const NAMES_TITLE = /\b(?:pr|pull[ -]request)(?:'s)? title\b/i;
const ASKS_FOR_TYPE = /semantic|conventional|\btypes?\b|\bfeat\b/i;
const COMMITLINT_INPUT = /⧗ +(?:input: |--- input ---\n)(.*)/g;

export function isNamedForTitles({ name }: Pick<Check, "name">): boolean {
  return TITLE_CHECK.test(wordsOf(name));
}

/** What a failed check objects to. `titles` are the pull request's title and the one before. */
export function targetOf(
  check: Pick<Check, "name" | "isJob">,
  output: string,
  titles: readonly string[],
): "title" | "commits" | "code" {
  if (isNamedForTitles(check)) return "title";
  // A test's own output may speak of titles, so only the error lines of a job's log count.
  const verdicts = output
    .split("\n")
    .filter((line, index) => (check.isJob ? ERROR_LINE.test(line) : index < 3));
  if (verdicts.some((line) => NAMES_TITLE.test(line))) return "title";
  const linted = Array.from(output.matchAll(COMMITLINT_INPUT), ([, input = ""]) => input.trim());
  if (linted.length > 0 && /^✖ +found [1-9]/m.test(output))
    return linted.every((input) => titles.includes(input)) ? "title" : "commits";
  if (COMMIT_CHECK.test(wordsOf(check.name))) return "commits";
  if (!SUBJECT_LINTER.test(wordsOf(check.name))) return "code";
  // If the linter does not say what it read, the title is assumed, since changing that costs nothing.
  return /commit message/i.test(output) ? "commits" : "title";
}

function wordsOf(name: string): string {
  return name.toLowerCase().replace(/[_-]+/g, " ");
}

/** A title that meets what the check's output asks for, or the same title if no rule here sees what to change. */
export function fixTitle(
  title: string,
  { check, output }: { readonly check: Pick<Check, "name">; readonly output: string },
  style: Style,
  hint: Hint,
): string {
  // A log opens with the step's settings, which name rules that were not broken.
  const complaint = output.slice(Math.max(0, output.search(ERROR_LINE))).replaceAll(title, "");
  const wasConventional = style.types.includes(parseHeader(title)?.type ?? "");
  const limit = /(?:longer than|max(?:imum)?(?: length)?(?: of| is)?|exceeds?|at most) (\d{2,3})\b/i.exec(
    complaint,
  );
  if (!wasConventional && !ASKS_FOR_TYPE.test(`${check.name} ${complaint}`)) return title;

  const firstLetter = wasConventional ? null : style.form === "conventional" ? style.firstLetter : "lower";
  const header = headerOf(title, { types: style.types, firstLetter }, hint);
  const fixed = {
    ...header,
    type: allowedType(header, complaint),
    scope: allowedScope(header, complaint),
    description: wasConventional
      ? inCase(header.description, wantedCase(header, complaint))
      : header.description,
  };
  return printHeader(limit ? shortened(fixed, Number(limit[1])) : fixed);
}

function allowedType({ type }: Header, complaint: string): string {
  const [, list = ""] = /Available types:((?:\n +- .*)+)/.exec(complaint) ?? [];
  const allowed = list ? (list.match(/(?<=^ +- )[\w-]+/gm) ?? []) : listedFor("type", complaint);
  if (allowed.length === 0) return type;
  const akin = (wanted: string): string | undefined =>
    allowed.find((other) => other.toLowerCase().includes(wanted.replace(/s$/, "")));
  return allowed.find((other) => other === type) ?? akin(type) ?? akin("chore") ?? type;
}

/** Drops a scope that the check does not know. If it demands one, only a word of the title itself may serve. */
function allowedScope({ scope, description }: Header, complaint: string): string | null {
  if (!/(?:unknown|disallowed|invalid|no) scope|scope (?:must|may not|is required)/i.test(complaint))
    return scope;
  const words = `${scope ?? ""} ${description}`.toLowerCase().split(/[^\w-]+/);
  return listedFor("scope", complaint).find((allowed) => words.includes(allowed.toLowerCase())) ?? null;
}

function listedFor(part: "type" | "scope", complaint: string): string[] {
  const [, list = ""] =
    new RegExp(`${part} must (?:be|match) one of:? \\[?([^\\]\\n]*)`, "i").exec(complaint) ?? [];
  return list.match(/[\w/-]+/g) ?? [];
}

/**
 * The case that a check wants. Checks word this rule in many ways, so it is taken as the opposite of the
 * title's.
 */
function wantedCase({ description }: Header, complaint: string): Case | null {
  if (!/subject-case|(?:upper|lower|sentence)[ -]?case|capital|\[A-Z\]/i.test(complaint)) return null;
  return caseOf(description) === "upper" ? "lower" : "upper";
}

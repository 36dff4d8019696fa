import type { Severity } from "../../model/severity.ts";

export interface Term {
  /** The term's severity, or null for a label that is no finding, such as `praise`. */
  readonly severity: Severity | null;
  /** Where the term counts: `### Issues` is no severity section, and `must` needs its brackets. */
  readonly use: "anywhere" | "label" | "brackets";
}

const WORDS: readonly (readonly [Term["severity"], Term["use"], string])[] = [
  ["BLOCKER", "anywhere", "critical, blocker, blocking, p0, must fix"],
  ["IMPORTANT", "anywhere", "major, high, important, p1, should fix"],
  [
    "MINOR",
    "anywhere",
    "medium, p2, low, minor, nit, nitpick, trivial, p3, suggestion, non blocking, optional",
  ],
  [null, "anywhere", "praise, question, thought, fyi, note, info, pre existing"],
  ["IMPORTANT", "label", "issue, todo, chore"],
  ["MINOR", "label", "consider, quibble, polish, typo"],
  ["BLOCKER", "brackets", "must"],
  ["IMPORTANT", "brackets", "should"],
  ["MINOR", "brackets", "imo, want"],
  [null, "brackets", "ask"],
];

const TERMS = new Map<string, Term>(
  WORDS.flatMap(([severity, use, words]) =>
    words.split(", ").map((word) => [word, { severity, use }] as const),
  ),
);

const JOIN = String.raw`[\s\u2010\u2011-]`;
const SUFFIX = String.raw`(?:${JOIN}+(?:(?:issue|finding|comment|concern)s?|priorit(?:y|ies)|severit(?:y|ies))){0,2}`;
const WORD_END = String.raw`(?![\p{L}\p{N}])`;

function anyOf(words: readonly string[]): string {
  return words.map((word) => word.replace(" ", `${JOIN}*`)).join("|");
}

const BY_LETTERS = new Map([...TERMS].map(([word, term]) => [word.replace(" ", ""), term]));
const LEADING_TERM = new RegExp(`^(${anyOf([...TERMS.keys()])})(?:s|(?<=x|sh)es)?${SUFFIX}${WORD_END}`, "iu");

const ANY_TERM = new RegExp(anyOf([...TERMS.keys()]), "i");

const SEVERITY_WORDS = [...TERMS].filter(([, { severity, use }]) => severity && use === "anywhere");
const SEVERITY_WORD = new RegExp(
  String.raw`\b(?:${anyOf(SEVERITY_WORDS.map(([word]) => word))})(?:e?s)?\b`,
  "iu",
);

/** The term that `text` starts with, and how much of the text it takes. */
export function leadingTerm(text: string): (Term & { readonly length: number }) | undefined {
  const match = LEADING_TERM.exec(text);
  const term = BY_LETTERS.get(match?.[1]?.toLowerCase().replace(/[^a-z\d]/g, "") ?? "");
  return match && term ? { ...term, length: match[0].length } : undefined;
}

export function wholeTerm(text: string): Term | undefined {
  const term = leadingTerm(text);
  return term?.length === text.length ? term : undefined;
}

/** A quick test that spares most lines the slower ones. */
export function mayHoldTerm(text: string): boolean {
  return ANY_TERM.test(text);
}

export function mentionsSeverity(text: string): boolean {
  return SEVERITY_WORD.test(text);
}

/** Applies the words in parentheses after a label. */
export function decorate(severity: Severity | null, decorations: string): Severity | null {
  const words = decorations
    .split(/[,，]/)
    .map((word) => word.toLowerCase().replace(/[\s\u2010\u2011*_-]/g, ""));
  if (words.includes("blocking")) return "BLOCKER";
  const softened = words.some((word) => /^(?:nonblocking|ifminor|nits?|optional)$/.test(word));
  return softened && severity ? "MINOR" : severity;
}

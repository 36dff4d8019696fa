import type { Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";

export interface Term {
  /** The term's severity, or null for a label that is no finding, such as `praise`. */
  readonly severity: Severity | null;
  /** Where the term counts: `### Issues` is no severity section, and `must` needs its brackets. */
  readonly use: "anywhere" | "label" | "brackets";
}

export interface Label extends Term {
  /** The label as it was written, with any decorations such as `(non-blocking)`. */
  readonly typed: string;
  /** The rest of the line. */
  readonly text: string;
}

/** A label as a team or a bot writes it, and what it means. */
export type OwnLabel = readonly [typed: string, severity: Term["severity"]];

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

const TERMS = WORDS.flatMap(([severity, use, words]) =>
  words.split(", ").map((word): [string, Term] => [word, { severity, use }]),
);

const JOIN = String.raw`[\s\u2010\u2011-]`;
const JOINS = new RegExp(`${JOIN}+`, "g");
const SUFFIX = String.raw`(?:${JOIN}+(?:(?:issue|finding|comment|concern)s?|priorit(?:y|ies)|severit(?:y|ies))){0,2}`;
const WORD_END = String.raw`(?![\p{L}\p{N}])`;

/** A pattern that matches this text and nothing else, with or without the mark that colours an emoji. */
export function literal(text: string): string {
  return text
    .replaceAll("\uFE0F", "")
    .replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")
    .replace(/\p{Extended_Pictographic}/gu, "$&\\uFE0F?");
}

function anyOf(words: readonly string[]): string {
  return words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.split(JOINS).map(literal).join(`${JOIN}*`))
    .join("|");
}

function keyOf(word: string): string {
  return word.toLowerCase().replace(JOINS, "").replaceAll("\uFE0F", "");
}

const SEVERITY_WORDS = TERMS.filter(([, { severity, use }]) => severity && use === "anywhere");
const SEVERITY_WORD = new RegExp(
  String.raw`\b(?:${anyOf(SEVERITY_WORDS.map(([word]) => word))})(?:e?s)?\b`,
  "iu",
);

/** People copy a label with its markup, as in `**Must:**`. One in square brackets counts only in them. */
function ownTerm([typed, severity]: OwnLabel): [string, Term] {
  const plain = typed.replace(/^[*_]+(?=[\p{L}\p{N}[])/u, "");
  if (!/^\[?[\p{L}\p{N}]/u.test(plain)) return [typed, { severity, use: "anywhere" }];
  const word = plain.replace(/[*_:：\s-]+$/, "");
  const inside = /^\[(.*[^\s-])[\s-]*\]$/.exec(word)?.[1];
  return [inside ?? word, { severity, use: inside ? "brackets" : "anywhere" }];
}

type Found = Term & { readonly length: number };

/** The words and signs that are labels: the standard ones, and any of a team's or a bot's own. */
export class Vocabulary {
  readonly #terms: ReadonlyMap<string, Term>;
  readonly #own: ReadonlySet<string>;
  readonly #anyTerm: RegExp;
  readonly #leadingWord: RegExp;
  readonly #leadingSign: RegExp | null;

  /** Of two labels that are the same, the later decides. */
  constructor(labels: readonly OwnLabel[] = []) {
    const own = labels.map(ownTerm);
    const all = [...TERMS, ...own];
    const names = all.map(([name]) => name);
    const words = names.filter((name) => /^[\p{L}\p{N}]/u.test(name));
    const signs = names.filter((name) => /^[^\p{L}\p{N}]/u.test(name)).sort((a, b) => b.length - a.length);
    this.#terms = new Map(all.map(([name, term]) => [keyOf(name), term]));
    this.#own = new Set(own.map(([name]) => keyOf(name)));
    this.#anyTerm = new RegExp([anyOf(words), ...signs.map(literal)].join("|"), "iu");
    this.#leadingWord = new RegExp(`^(${anyOf(words)})(?:s|(?<=x|sh)es)?${SUFFIX}${WORD_END}`, "iu");
    this.#leadingSign = signs.length > 0 ? new RegExp(`^(${signs.map(literal).join("|")})`, "iu") : null;
  }

  /** The word that `text` starts with, and how much of the text it takes. */
  leadingTerm(text: string): Found | undefined {
    return this.#termOf(this.#leadingWord.exec(text));
  }

  /** The same for a label that is no word, such as an emoji. */
  leadingSign(text: string): Found | undefined {
    return this.#termOf(this.#leadingSign?.exec(text));
  }

  wholeTerm(text: string): Term | undefined {
    const term = this.leadingTerm(text);
    return term?.length === text.length ? term : undefined;
  }

  /** Whether a label, as it was written, is one of those that were added. */
  isOwn(typed: string): boolean {
    const match = this.#leadingWord.exec(typed) ?? this.#leadingSign?.exec(typed);
    return this.#own.has(keyOf(match?.[1] ?? ""));
  }

  /** A quick test that spares most lines the slower ones. */
  mayHoldTerm(text: string): boolean {
    return this.#anyTerm.test(text);
  }

  #termOf(match: RegExpExecArray | null | undefined): Found | undefined {
    const term = match && (this.#terms.get(match[1] ?? "") ?? this.#terms.get(keyOf(match[1] ?? "")));
    return term ? { severity: term.severity, use: term.use, length: match[0].length } : undefined;
  }
}

/** What one comment is read by. */
export interface Rules {
  readonly words: Vocabulary;
  /**
   * Set for a comment from before the server was upgraded from 0.1.0. It is read as that release read it, so
   * that no open pull request changes colour by itself.
   */
  readonly isLegacy: boolean;
}

/** Remembers what a rule made of each line, since the outline and the sections all ask again. */
export function oncePerLine<Result>(
  rule: (line: Line, rules: Rules) => Result,
): (line: Line, rules: Rules) => Result {
  const results = new WeakMap<Rules, Map<Line, Result>>();
  return (line, rules) => {
    const known = results.get(rules) ?? new Map<Line, Result>();
    if (known.size === 0) results.set(rules, known);
    if (!known.has(line)) known.set(line, rule(line, rules));
    return known.get(line) as Result;
  };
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

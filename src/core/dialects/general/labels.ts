import type { Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
import { finding, type Mark, noFinding } from "../reading.ts";
import { isCount, reportsNone, saysFixed } from "./emptiness.ts";
import { readNack, readNit } from "./idioms.ts";
import { bare, EMOJI_OR_EMPHASIS, leadLength } from "./ornament.ts";
import { readLeadingPhrase, readTrailingPhrase } from "./phrases.ts";
import { decorate, type Label, oncePerLine, type Rules, type Term, type Vocabulary } from "./vocabulary.ts";

const DECORATIONS = /^[*_]{0,3}\s?[(（]([^()（）]{0,120})[)）]/;
const COLON = new RegExp(String.raw`^(?:\s|${EMOJI_OR_EMPHASIS}){0,8}([:：])`, "u");
const DASH = /^[*_]{0,3}\s+(?:--?|[–—])(?:\s|$)/;

interface Name extends Term {
  readonly typed: string;
  readonly end: number;
}

/** A term and its decorations, starting at `start`. */
function nameAt(prose: string, start: number, words: Vocabulary): Name | undefined {
  const term = words.leadingTerm(prose.slice(start));
  if (!term) return undefined;
  const [parentheses = "", decorations = ""] = DECORATIONS.exec(prose.slice(start + term.length)) ?? [];
  const end = start + term.length + parentheses.length;
  return {
    use: term.use,
    severity: decorate(term.severity, decorations),
    typed: prose.slice(start, end),
    end,
  };
}

function labelOf(line: Line, { severity, use, typed }: Name, textStart: number): Label {
  const marks =
    /^[*_]{0,3}(?:\s*[:：]|\s+(?:--?|[–—])(?=\s+\S))?/.exec(line.prose.slice(textStart))?.[0] ?? "";
  return { severity, use, typed, text: line.text.slice(textStart + marks.length).trim() };
}

function withColon(line: Line, start: number, words: Vocabulary): Label | undefined {
  const name = nameAt(line.prose, start, words);
  const colon = name && name.use !== "brackets" && COLON.exec(line.prose.slice(name.end));
  if (!colon) return undefined;
  const end = name.end + colon[0].length;
  // A colon with no space after it is more often part of a name, such as `high::Queue` or `major:minor`.
  const glued = colon[1] === ":" && /^[!-)+-^a-~]/.test(line.prose.slice(end));
  const unmistakable = /^(?:nit|blocker|must.fix)$/i.test(name.typed) || line.bold[0]?.start === start;
  return glued && !(unmistakable && /^[a-z]/i.test(line.prose.slice(end)))
    ? undefined
    : labelOf(line, name, end);
}

function withDash(line: Line, start: number, words: Vocabulary): Label | undefined {
  const name = nameAt(line.prose, start, words);
  const dash = name && name.use !== "brackets" && DASH.exec(line.prose.slice(name.end));
  if (!dash) return undefined;
  const label = labelOf(line, name, name.end + dash[0].length);
  return { ...label, text: label.text || "-" };
}

function inBrackets(line: Line, start: number, words: Vocabulary): Label | undefined {
  const closer = { "[": "]", "(": ")", "（": "）", "【": "】" }[line.prose.charAt(start)];
  const name = closer && nameAt(line.prose, start + 1 + leadLength(line.prose.slice(start + 1)), words);
  if (!name || line.prose.charAt(name.end) !== closer || (name.use === "brackets" && closer !== "]"))
    return undefined;
  const [parentheses = "", decorations = ""] = DECORATIONS.exec(line.prose.slice(name.end + 1)) ?? [];
  const decorated = decorate(name.severity, decorations);
  if (decorated === name.severity) return labelOf(line, name, name.end + 1);
  return labelOf(line, { ...name, severity: decorated }, name.end + 1 + parentheses.length);
}

function aloneInBold(line: Line, start: number, words: Vocabulary): Label | undefined {
  const bold = line.bold.find((range) => range.start <= start && start < range.end);
  const name = bold && nameAt(line.prose.slice(0, bold.end), start, words);
  if (!name || name.use === "brackets" || !/^[.!]*$/.test(bare(line.prose.slice(name.end, bold.end))))
    return undefined;
  return /^[a-z\d'’-]/i.test(line.prose.slice(bold.end)) ? undefined : labelOf(line, name, bold.end);
}

/** A team's label that is no word, such as an emoji, needs no colon. */
function withSign(line: Line, words: Vocabulary): Label | undefined {
  const start = /^(?:#?\d{1,9}[.)]\s|\[ \]\s)?/.exec(line.prose)?.[0].length ?? 0;
  const sign = words.leadingSign(line.prose.slice(start));
  const end = start + (sign?.length ?? 0);
  return sign && labelOf(line, { ...sign, typed: line.prose.slice(start, end), end }, end);
}

/** Any one word is a label if it is marked as blocking: `security (blocking):`. */
function markedBlocking(line: Line): Label | undefined {
  const start = leadLength(line.prose);
  const typed = /^\p{L}{1,20} ?\(blocking\)(?=[:：])/iu.exec(line.prose.slice(start))?.[0];
  const end = start + (typed?.length ?? 0);
  return typed ? labelOf(line, { severity: "BLOCKER", use: "label", typed, end }, end) : undefined;
}

function amongWords(line: Line, words: Vocabulary): Label | undefined {
  const phrase = readLeadingPhrase(line, words) ?? readTrailingPhrase(line, words);
  return phrase && { severity: phrase.severity, use: "anywhere", typed: phrase.typed, text: phrase.text };
}

/** A line's label. A label alone on its line has "" for its text, and acts as a title. */
export const readLabel = oncePerLine((line, { words, isLegacy }): Label | undefined => {
  if (!words.mayHoldTerm(line.prose)) return undefined;
  return (
    readPlainLabel(line, words) ?? (isLegacy ? undefined : (markedBlocking(line) ?? amongWords(line, words)))
  );
});

/** The label that a line starts with, if it has no other words in it. */
export function readPlainLabel(line: Line, words: Vocabulary): Label | undefined {
  const start = leadLength(line.prose);
  const afterCode = start + (/^`+\s+/.exec(line.prose.slice(start))?.[0].length ?? 0);
  return (
    withColon(line, afterCode, words) ??
    withDash(line, start, words) ??
    inBrackets(line, start, words) ??
    aloneInBold(line, start, words) ??
    withSign(line, words)
  );
}

const OPENER =
  /^(?:(?:lgtm|looks good(?: to me)?|looks great|approved?|approving|thanks|thank you|nice|also|otherwise lgtm)[,.!;]|@[\w-]+[,:]?)\s+(?:(?:but |just )?(?:one|a) )?/i;
/** A label that ends a line. `blocking` is left out, since "uses read() (blocking)" only describes the code. */
const CLOSING_LABEL = /\s[([](nit|nitpick|blocker|must[ -]fix|should[ -]fix|non-blocking)[)\]]\.?$/i;

/** Reads a label that does not start its line, as in `LGTM, nit: …` and `… (nit)`. */
export function readAfterthought(line: Line, { words, isLegacy }: Rules): Label | undefined {
  const opener = OPENER.exec(line.prose);
  const label = opener && withColon(line, opener[0].length, words);
  if (label && label.use === "anywhere" && label.text !== "") return label;
  const closing = CLOSING_LABEL.exec(line.prose);
  const name = closing && nameAt(line.prose, closing.index + 2, words);
  if (name) return { ...name, text: line.text.slice(0, closing.index) };
  return isLegacy ? undefined : (readNit(line) ?? readNack(line));
}

/** The severity that a table cell or a `Severity:` field starts with. */
export function readLevel(prose: string, vocabulary: Vocabulary): Severity | undefined {
  const words = bare(prose).replace(/^[[(]/, "");
  const term = vocabulary.leadingTerm(words);
  const standsAlone = term && /^(?:$| ?[.,;|/()\]·–—]| - )/.test(words.slice(term.length));
  return standsAlone && term.use === "anywhere" ? (term.severity ?? undefined) : undefined;
}

export function readField(line: Line, { words, isLegacy }: Rules): Severity | undefined {
  const text = line.prose.slice(leadLength(line.prose));
  // "Priority: High" rates work as often as a fault, but a P level is a reviewer's.
  const field =
    /^severity[*_\s]{0,4}[:：](.*)/i.exec(text) ??
    (isLegacy ? null : /^priority[:：](\W{0,8}p\d.*)/i.exec(text));
  return field?.[1] === undefined ? undefined : readLevel(field[1], words);
}

export function markOf(line: Line, { severity, typed, text }: Label, rules: Rules): Mark {
  if (severity === null) return noFinding(line, `the label "${typed}" raises no finding`);
  const pictured = line.images.length > 0 && text === "";
  if (reportsNone(text, rules) && !pictured && !isCodeOrEmoji(line, text))
    return noFinding(line, "the label has no text, or says that there is nothing");
  if (isCount(text, rules.words) && !line.prose.endsWith("`")) return noFinding(line, "it is a count");
  if (saysFixed(text)) return noFinding(line, "it says that a finding is fixed");
  return finding(line, severity, text, `the label "${typed}"`);
}

/** Whether a label's text is code or a bare emoji. Either counts as content, even the code `None`. */
function isCodeOrEmoji(line: Line, text: string): boolean {
  return (
    text !== "" &&
    (/^`+\.?$/.test(line.prose.slice(-text.length)) || (bare(text) === "" && !/[*_✅✔]/u.test(text)))
  );
}

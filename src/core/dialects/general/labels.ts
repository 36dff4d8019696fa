import type { Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
import { finding, type Mark, noFinding } from "../reading.ts";
import { isCount, saysFixed, saysNothing } from "./emptiness.ts";
import { bare, EMOJI_OR_EMPHASIS, leadLength } from "./ornament.ts";
import { decorate, leadingTerm, mayHoldTerm, type Term } from "./vocabulary.ts";

export interface Label extends Term {
  /** The label as it was written, with any decorations such as `(non-blocking)`. */
  readonly typed: string;
  /** The rest of the line. */
  readonly text: string;
}

const DECORATIONS = /^[*_]{0,3}\s?[(（]([^()（）]{0,120})[)）]/;
const COLON = new RegExp(String.raw`^(?:\s|${EMOJI_OR_EMPHASIS}){0,8}([:：])`, "u");
const DASH = /^[*_]{0,3}\s+(?:--?|[–—])(?:\s|$)/;

interface Name extends Term {
  readonly typed: string;
  readonly end: number;
}

/** A term and its decorations, starting at `start`. */
function nameAt(prose: string, start: number): Name | undefined {
  const term = leadingTerm(prose.slice(start));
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

function withColon(line: Line, start: number): Label | undefined {
  const name = nameAt(line.prose, start);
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

function withDash(line: Line, start: number): Label | undefined {
  const name = nameAt(line.prose, start);
  const dash = name && name.use !== "brackets" && DASH.exec(line.prose.slice(name.end));
  if (!dash) return undefined;
  const label = labelOf(line, name, name.end + dash[0].length);
  return { ...label, text: label.text || "-" };
}

function inBrackets(line: Line, start: number): Label | undefined {
  const closer = { "[": "]", "(": ")", "（": "）", "【": "】" }[line.prose.charAt(start)];
  const name = closer && nameAt(line.prose, start + 1 + leadLength(line.prose.slice(start + 1)));
  if (!name || line.prose.charAt(name.end) !== closer || (name.use === "brackets" && closer !== "]"))
    return undefined;
  const [parentheses = "", decorations = ""] = DECORATIONS.exec(line.prose.slice(name.end + 1)) ?? [];
  const decorated = decorate(name.severity, decorations);
  if (decorated === name.severity) return labelOf(line, name, name.end + 1);
  return labelOf(line, { ...name, severity: decorated }, name.end + 1 + parentheses.length);
}

function aloneInBold(line: Line, start: number): Label | undefined {
  const bold = line.bold.find((range) => range.start <= start && start < range.end);
  const name = bold && nameAt(line.prose.slice(0, bold.end), start);
  if (!name || name.use === "brackets" || !/^[.!]*$/.test(bare(line.prose.slice(name.end, bold.end))))
    return undefined;
  return /^[a-z\d'’-]/i.test(line.prose.slice(bold.end)) ? undefined : labelOf(line, name, bold.end);
}

/** The label that a line starts with. A label alone on its line has "" for its text, and acts as a title. */
export function readLabel(line: Line): Label | undefined {
  if (!mayHoldTerm(line.prose)) return undefined;
  const start = leadLength(line.prose);
  const afterCode = start + (/^`+\s+/.exec(line.prose.slice(start))?.[0].length ?? 0);
  return (
    withColon(line, afterCode) ?? withDash(line, start) ?? inBrackets(line, start) ?? aloneInBold(line, start)
  );
}

const OPENER =
  /^(?:(?:lgtm|looks good(?: to me)?|looks great|approved?|approving|thanks|thank you|nice|also|otherwise lgtm)[,.!;]|@[\w-]+[,:]?)\s+(?:(?:but |just )?(?:one|a) )?/i;
/** A label that ends a line. `blocking` is left out, since "uses read() (blocking)" only describes the code. */
const CLOSING_LABEL = /\s[([](nit|nitpick|blocker|must[ -]fix|should[ -]fix|non-blocking)[)\]]\.?$/i;

/** Reads a label that does not start its line, as in `LGTM, nit: …` and `… (nit)`. */
export function readAfterthought(line: Line): Label | undefined {
  const opener = OPENER.exec(line.prose);
  const label = opener && withColon(line, opener[0].length);
  if (label && label.use === "anywhere" && label.text !== "") return label;
  const closing = CLOSING_LABEL.exec(line.prose);
  const name = closing && nameAt(line.prose, closing.index + 2);
  return name ? { ...name, text: line.text.slice(0, closing.index) } : undefined;
}

/** The severity that a table cell or a `Severity:` field starts with. */
export function readLevel(prose: string): Severity | undefined {
  const words = bare(prose).replace(/^[[(]/, "");
  const term = leadingTerm(words);
  const standsAlone = term && /^(?:$| ?[.,;|/()\]·–—]| - )/.test(words.slice(term.length));
  return standsAlone && term.use === "anywhere" ? (term.severity ?? undefined) : undefined;
}

export function readField(line: Line): Severity | undefined {
  const field = /^severity[*_\s]{0,4}[:：](.*)/i.exec(line.prose.slice(leadLength(line.prose)));
  return field?.[1] === undefined ? undefined : readLevel(field[1]);
}

export function markOf(line: Line, { severity, typed, text }: Label): Mark {
  if (severity === null) return noFinding(line, `the label "${typed}" raises no finding`);
  const pictured = line.images.length > 0 && text === "";
  if (saysNothing(text) && !pictured && !isCodeOrEmoji(line, text))
    return noFinding(line, "the label has no text, or says that there is nothing");
  if (isCount(text) && !line.prose.endsWith("`")) return noFinding(line, "it is a count");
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

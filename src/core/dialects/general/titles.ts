import type { Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
import { isCount, saysFixed, saysNothing } from "./emptiness.ts";
import { readNit } from "./idioms.ts";
import { readLabel } from "./labels.ts";
import { bare, leadLength, withoutLead } from "./ornament.ts";
import { readLeadingPhrase, readTrailingPhrase } from "./phrases.ts";
import { decorate, oncePerLine, type Rules, type Term } from "./vocabulary.ts";

/** What a title makes of the text under it. */
export type Topic =
  | {
      readonly kind: "severity";
      readonly severity: Severity;
      readonly name: string;
      readonly countedZero: boolean;
    }
  /** Nothing under a legend is a finding. */
  | { readonly kind: "legend" }
  /** An aside, such as "Summary", plainly holds something other than faults. */
  | { readonly kind: "aside" }
  | { readonly kind: "unknown" };

const LEGEND = /^(?:(?:severity )?legend|duplicates?|duplicate comments?)$/i;
const ASIDE =
  /^(?:summary|strengths|positives?|highlights|overview|overall|verdict|conclusion|what(?:['’]s| is| looks) good)$/i;

/** A title's words, and those of its trailing parenthesis. */
function wordsOf(line: Line): { name: string; parenthesis: string } {
  const words = bare(withoutLead(line.prose)).replace(/ ?[:：]$/, "");
  const [, name = words, parenthesis = ""] = /^(.+?)[ :：]*[(（]([^()]*)[)）]$/.exec(words) ?? [];
  return { name: name.replace(/^\[(.*)\]$/, "$1"), parenthesis };
}

/** A heading over several findings may say more: `Critical Issues - Fix These First`, `Tests (Minor Issues)`. */
function groupIn(line: Line, { words, isLegacy }: Rules): Term | undefined {
  if (isLegacy || line.role === "text" || !words.mayHoldTerm(line.prose)) return undefined;
  const phrase = readLeadingPhrase(line, words) ?? readTrailingPhrase(line, words);
  if (!phrase?.isGroup || saysNothing(phrase.text, words) || saysFixed(phrase.text)) return undefined;
  return isCount(phrase.text, words) && parseInt(phrase.text) === 0
    ? undefined
    : { severity: phrase.severity, use: "anywhere" };
}

export const topicOf = oncePerLine((line, rules): Topic => {
  const { name, parenthesis } = wordsOf(line);
  if (LEGEND.test(name)) return { kind: "legend" };
  const label = readLabel(line, rules) ?? (rules.isLegacy ? undefined : readNit(line));
  // `### P0: Must fix` names its level twice.
  const isTwice =
    !rules.isLegacy &&
    line.role === "heading" &&
    rules.words.wholeTerm(bare(label?.text ?? ""))?.use === "anywhere";
  const alone = (label?.text === "" || isTwice) && line.struck === "" ? label : undefined;
  const term = rules.words.wholeTerm(name) ?? alone ?? groupIn(line, rules);
  if (!term) return { kind: ASIDE.test(name) ? "aside" : "unknown" };
  const blocking = decorate(null, parenthesis) === "BLOCKER";
  if (!blocking && term.use !== "anywhere") return { kind: "unknown" };
  const severity = blocking ? "BLOCKER" : term.severity;
  return severity
    ? { kind: "severity", severity, name, countedZero: parenthesis === "0" }
    : { kind: "aside" };
});

export function isAllBold(line: Line): boolean {
  const [bold] = line.bold;
  if (!bold || line.bold.length > 1 || bold.start > leadLength(line.prose)) return false;
  return /^[:：]? ?(?:\([^()]*\))? ?[:：]?$/.test(bare(line.prose.slice(bold.end)));
}

/** Whether a plain line names a topic: `Nits:`, `[P1]`, or `BLOCKER` at the top of a paragraph. */
export function namesTopic(line: Line, rules: Rules): boolean {
  const { kind } = topicOf(line, rules);
  if (line.struck !== "" || kind === "unknown") return false;
  if (/[:：]$/.test(bare(line.prose)) || readLabel(line, rules)?.text === "" || isAllBold(line)) return true;
  return line.opensParagraph && !line.item && kind === "severity" && !line.prose.endsWith(")");
}

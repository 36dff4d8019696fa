/** Two things that people write without a label's usual form: a nit with a word in front, and a NACK. */
import type { Line } from "../../markdown/read/line.ts";
import { leadLength } from "./ornament.ts";
import type { Label } from "./vocabulary.ts";

/** A commit's hash, as in `In 1a2b3c4 "Add the cart":`. */
const COMMIT = String.raw`(?:in )?(?:commit )?(?:[\da-f]{7,40}|\x60+|https?:\S{1,200})(?: ["“(][^"”)]{0,120}["”)])?[:,]? +`;
const NIT = new RegExp(
  String.raw`^(?:${COMMIT})?[[(]?(?<typed>(?<before>(?:[\p{L}']{1,20},?[ /-]){0,7}?|micro|nano|[µμ])nit(?:pick)?s?)(?:/\p{L}{1,20})?(?: \([^()]{0,60}\))?(?<pause>[\])]:?|[:,;.]| [–—-]+|)(?:\s+|$)`,
  "iu",
);
/** With one of these, the line speaks of someone's nit, or denies being one. */
const NOT_RAISING =
  /\b(?:not|no|isn't|than|re|your|the|this|that|these|those|all|for|with|fix(?:e[ds])?|address(?:e[ds])?|took|taken|applied|done|resolved|modulo|left|thanks)\b/i;
const ANSWER =
  /^(?:(?:is|are|was|were)\b(?! (?:there|this|it|that|the)\b)|fixed|addressed|taken|applied|done|resolved|aside|only|inline|below)\b/i;

export function readNit(line: Line): Label | undefined {
  const start = leadLength(line.prose);
  const match = NIT.exec(line.prose.slice(start, start + 400));
  const { typed = "", before = "", pause = "" } = match?.groups ?? {};
  if (!match || NOT_RAISING.test(before)) return undefined;
  const text = line.text.slice(start + match[0].length).trim();
  // Without a colon or brackets, several words or a plural make a sentence: "A few nits, otherwise good".
  if (pause !== ":" && before.split(" ").length > 3) return undefined;
  const isLabel =
    /[:\])]/.test(pause) || (!/s$/i.test(typed) && !ANSWER.test(text) && isShort(before, pause));
  return isLabel ? { severity: "MINOR", use: "anywhere", typed, text } : undefined;
}

function isShort(before: string, pause: string): boolean {
  return pause === ""
    ? /^(?:(?:minor|small|tiny|style|micro)[ -])?$/i.test(before)
    : !/\b(?:a|one|just|only)\b/i.test(before);
}

const NACK_KIND =
  "concept|approach|code|implementation|strong|hard|firm|weak|slight|soft|light|mild|tentative|tested|also|still|again|so|re";
const INTENT = "(?:I(?:['’]m| am)? )?(?:(?:tend|lean)(?:ing)?|inclined|have|going)(?: to| towards?)? ";
const NACK = new RegExp(
  String.raw`^\(?(?:\p{L}{1,12}(?: \p{L}{1,12})?, ){0,2}(?:${INTENT})?(?<kind>(?:(?:${NACK_KIND})[ -]){0,3})(?<word>nack)(?<pause>$|[.!,:;)]| [(–—-]| )`,
  "iu",
);
/** With one of these after it, a NACK is a network's or a queue's, or is being talked about. */
const NO_OBJECTION =
  /^(?:(?:the|a|each|this) )?(?:packets?|messages?|frames?|bits?|signals?|responses?|handling|withdrawn|retracted|removed|is|was|means|and|or)\b/i;

/** Some projects object with `NACK` and never request changes. */
export function readNack(line: Line): Label | undefined {
  const prose = line.prose.slice(line.item ? 0 : leadLength(line.prose));
  const match = line.cell ? null : NACK.exec(prose);
  const { kind, word = "", pause } = match?.groups ?? {};
  if (!match) return undefined;
  // In small letters and followed by a word, it is a verb: "nack on failure".
  const isMeant =
    pause !== " " ||
    ((kind !== "" || word.endsWith("ACK")) && !NO_OBJECTION.test(prose.slice(match[0].length)));
  return isMeant ? { severity: "BLOCKER", use: "label", typed: "NACK", text: line.text } : undefined;
}

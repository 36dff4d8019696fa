/** Two things that people write without a label's usual form: a nit with a word in front, and a NACK. */
import type { Line } from "../../markdown/read/line.ts";
import { leadLength } from "./ornament.ts";
import type { Label } from "./vocabulary.ts";

/** A commit's hash, as in `In 1a2b3c4 "Add the cart":`. */
const COMMIT = String.raw`(?:in )?(?:commit )?(?:[\da-f]{7,40}|\x60+|https?:\S{1,200})(?: ["“(][^"”)]{0,120}["”)])?[:,]? +`;
const NIT = new RegExp(
  String.raw`^(?:${COMMIT})?[[(]?(?<typed>(?<before>(?:[\p{L}']{1,20},?[ /-]){0,3}?|micro|nano|[uµμ])nit(?:pick)?s?)(?: \([^()]{0,60}\))?(?<pause>[\])]:?|[:,;.]| [–—-]+|)(?:\s+|$)`,
  "iu",
);
/** With one of these, the line speaks of someone's nit, or denies being one. */
const NOT_RAISING =
  /\b(?:not|no|isn't|than|re|your|the|this|that|these|those|all|for|with|fix(?:e[ds])?|address(?:e[ds])?|took|taken|applied|done|resolved|modulo|left|thanks)\b/i;
const ANSWER = /^(?:is|are|was|were|fixed|addressed|taken|applied|done|resolved|aside|only|inline|below)\b/i;

export function readNit(line: Line): Label | undefined {
  const start = leadLength(line.prose);
  const match = NIT.exec(line.prose.slice(start, start + 400));
  const { typed = "", before = "", pause = "" } = match?.groups ?? {};
  if (!match || NOT_RAISING.test(before)) return undefined;
  const text = line.text.slice(start + match[0].length).trim();
  // Without a colon or brackets, several words or a plural make a sentence: "A few nits, otherwise good".
  const isLabel =
    /[:\])]/.test(pause) || (!/s$/i.test(typed) && !ANSWER.test(text) && isShort(before, pause));
  return isLabel ? { severity: "MINOR", use: "anywhere", typed, text } : undefined;
}

function isShort(before: string, pause: string): boolean {
  return pause === "" ? before === "" : !/\b(?:a|one|just|only)\b/i.test(before);
}

const NACK_KIND =
  "concept|approach|code|implementation|strong|hard|firm|weak|slight|soft|light|mild|tentative|also|still|again|re";
/** "NACK packets" is about networks, and "NACK withdrawn" is no objection. */
const AFTER_NACK =
  "for|from|on|as|to|in|at|of|because|since|until|unless|without|with|given|due|per|but|though|here|this|that|these|the|it|I|we";
const NACK = new RegExp(
  String.raw`^(?:\p{L}{1,12}, )?(?:(?:${NACK_KIND})[ -]){0,3}nack(?:$|[.!,:;]| [(–—-]| (?:[\da-f]{7,40}|\x60+)(?![a-z])| (?:${AFTER_NACK})\b)`,
  "iu",
);

/** Some projects object with `NACK` and never request changes. */
export function readNack(line: Line): Label | undefined {
  const prose = line.prose.slice(line.item ? 0 : leadLength(line.prose));
  if (line.cell || !NACK.test(prose)) return undefined;
  return { severity: "BLOCKER", use: "label", typed: "NACK", text: line.text };
}

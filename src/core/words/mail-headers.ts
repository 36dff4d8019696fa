/** Finds what a mail program and GitHub put around a quoted message, by its form and not by its language. */
import { mentionsSeverity } from "../dialects/general/vocabulary.ts";
import { startsEmailTail } from "../markdown/read/email.ts";

/** Every sign of a header is near the start of its line, though a subject may be long. */
const LONGEST_LINE = 500;

/** GitHub masks the addresses in an e-mail as `***@***.***`. */
const ADDRESS = /[\w*]@[\w*-]+\.[\w*]/;
const BRACKETED_ADDRESS = /[\w*]@[\w*.-]+ ?(?:>|&gt;|\])/;
/** A notification's subject, or the line with which it opens. */
const NOTIFICATION =
  /[:：].{0,20}\[[\w.-]+\/[\w.-]+\] |\([\w.-]+\/[\w.-]+#\d+\)\s*$|^\W*\*\*\*@\*\*\*\.\*\*\* /;
const TIME = /\d[:h.]\d\d/;
const DAY = /(?<!\d)20\d\d(?!\d)|\d[./-]\d\d?[./-]\d/;
const RULE = /^\s*[-_=—]{3}/;
const FIELD = /^[\s*|]*\p{L}[\p{L}\p{M} -]{0,20}\**\s?[:：|]/u;
const INTRODUCES = /[:：]\s*$/;
const FOOTER = /Reply to this email directly|You are receiving this because|Message ID: /;

function isDated(line: string): boolean {
  return TIME.test(line) && DAY.test(line);
}

/** Whether a line may be a command or a finding, which no header starts with. */
function mayBeOwn(line: string): boolean {
  return line.trimStart().startsWith("/") || mentionsSeverity(line.slice(0, 20));
}

/** Whether a line has any sign of a header. One sign alone proves nothing. */
export function hasHeaderSign(whole: string): boolean {
  const line = whole.slice(0, LONGEST_LINE);
  const hasSign = line.includes("[bot]") || [RULE, ADDRESS, NOTIFICATION].some((sign) => sign.test(line));
  return (hasSign || isDated(line)) && !mayBeOwn(line);
}

/** Whether a line that stands straight above a quoted message introduces it. */
export function mayIntroduce(line: string): boolean {
  return hasHeaderSign(line) || (INTRODUCES.test(line.slice(-20)) && !mayBeOwn(line));
}

export function isFooter(line: string): boolean {
  return FOOTER.test(line);
}

function isHeader(block: readonly string[]): boolean {
  const has = (sign: RegExp): boolean => block.some((line) => sign.test(line));
  if (has(BRACKETED_ADDRESS) || has(NOTIFICATION)) return true;
  const hasForm = has(RULE) || has(INTRODUCES) || block.filter((line) => FIELD.test(line)).length > 1;
  return [hasForm, block.some(isDated), has(ADDRESS) || has(/\[bot\]/)].filter(Boolean).length > 1;
}

/** The paragraphs, as lists of line indexes. Fields such as `To:` stay together across blank lines. */
function paragraphsOf(lines: readonly string[]): number[][] {
  const paragraphs: number[][] = [];
  let previous = -2;
  lines.forEach((line, index) => {
    if (line.trim() === "") return;
    const goesOn = previous === index - 1 || (FIELD.test(line) && FIELD.test(lines[previous] ?? ""));
    if (goesOn) paragraphs.at(-1)?.push(index);
    else paragraphs.push([index]);
    previous = index;
  });
  return paragraphs;
}

/** Whether these lines are one paragraph at the top, apart from the line with which a notification opens. */
export function isOneHeader(lines: readonly string[]): boolean {
  return paragraphsOf(lines).every(
    ([first = 0, ...rest]) =>
      first === 0 || (rest.length === 0 && NOTIFICATION.test(lines[first]?.slice(0, LONGEST_LINE) ?? "")),
  );
}

/** For each line, whether it is part of a header. Lines that are known to be quoted are passed as blank. */
export function headerLines(whole: readonly string[]): boolean[] {
  const lines = whole.map((line) => line.trim().slice(0, LONGEST_LINE));
  const isInHeader = lines.map((_, index) => startsEmailTail(lines, index));
  for (const paragraph of paragraphsOf(lines)) {
    const first = paragraph.findIndex((index) => hasHeaderSign(lines[index] ?? ""));
    const rest = first < 0 ? [] : paragraph.slice(first);
    // A command or a finding ends a header, so that it is never dropped unnoticed as one of its lines.
    const end = rest.findIndex((index) => mayBeOwn(lines[index] ?? ""));
    const block = end < 0 ? rest : rest.slice(0, end);
    if (isHeader(block.map((index) => lines[index] ?? "")))
      for (const index of block) isInHeader[index] = true;
  }
  return isInHeader;
}

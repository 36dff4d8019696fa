import { everyPrint, lettersOf, PRINT_LETTERS } from "./prints.ts";

/** A line's start must be repeated for this many letters, since that is where a command or a label stands. */
const HEAD_LETTERS = 6;
/** A repeat that runs on for this many letters beyond a line shows that the line came with its surroundings. */
const CONTEXT_LETTERS = 8;

/** A stretch of a comment's letters. */
interface Span {
  readonly start: number;
  end: number;
}

export function isMarkedQuote(line: string): boolean {
  return /^\s*(?:>|&gt;)/.test(line);
}

/** Joins the lines' letters. No repeat runs across the edge of a quote, since the author drew that edge. */
function joinLetters(lines: readonly string[]): { letters: string; places: Span[] } {
  let letters = "";
  let wasQuote = false;
  let isAfterBlank = false;
  const places = lines.map((line): Span => {
    if (line.trim() === "") isAfterBlank = true;
    else {
      const isQuote = isMarkedQuote(line);
      // Some mail programs wrap a quoted line, and leave the rest of it unmarked.
      if (isQuote !== wasQuote && (isQuote || isAfterBlank)) letters += ">";
      wasQuote = isQuote;
      isAfterBlank = false;
    }
    const start = letters.length;
    letters += lettersOf(line);
    return { start, end: letters.length };
  });
  return { letters, places };
}

function repeatedSpans(letters: string, isPosted: (print: number) => boolean): Span[] {
  const spans: Span[] = [];
  everyPrint(letters).forEach((print, start) => {
    if (!isPosted(print)) return;
    const last = spans.at(-1);
    if (last && start < last.end) last.end = start + PRINT_LETTERS;
    else spans.push({ start, end: start + PRINT_LETTERS });
  });
  return spans;
}

/** For each line, whether it repeats a post. A command that was copied alone is the author's own. */
export function echoedLines(lines: readonly string[], isPosted: (print: number) => boolean): boolean[] {
  const { letters, places } = joinLetters(lines);
  const spans = repeatedSpans(letters, isPosted);
  let next = 0;
  const spanAt = (at: number): Span | undefined => {
    while ((spans[next]?.end ?? Infinity) <= at) next++;
    const span = spans[next];
    return span && span.start <= at ? span : undefined;
  };

  const verdicts = places.map(({ start, end }, index): boolean | null => {
    if (start === end) return null;
    const [first, last] = [spanAt(start), spanAt(end - 1)];
    if (!first || first.end < Math.min(end, start + HEAD_LETTERS)) return false;
    if (start - first.start >= CONTEXT_LETTERS) return true;
    const isCommand = lines[index]?.trimStart().startsWith("/");
    return last !== undefined && (!isCommand || last.end - end >= CONTEXT_LETTERS);
  });
  return withWordlessLines(verdicts);
}

/** A line with no letters, which is null here, is part of an echo if it stands inside one. */
function withWordlessLines(verdicts: readonly (boolean | null)[]): boolean[] {
  const isEcho = verdicts.map((verdict) => verdict === true);
  let previous = -1;
  verdicts.forEach((verdict, index) => {
    if (verdict && verdicts[previous]) isEcho.fill(true, previous, index);
    if (verdict !== null) previous = index;
  });
  return isEcho;
}

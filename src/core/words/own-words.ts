/** Tells an author's own words from the echoes and quoted messages in their comment. */
import { parseCommands } from "../commands/parse/parse.ts";
import { mentionsSeverity } from "../dialects/general/vocabulary.ts";
import { readComment } from "../dialects/read-comment.ts";
import type { ReadFinding } from "../dialects/reading.ts";
import { startsEmailTail, startsSignature } from "../markdown/read/email.ts";
import { blockTokens } from "../markdown/read/tokens.ts";
import type { Comment, Original } from "../model/snapshot.ts";
import { echoedLines, isMarkedQuote } from "./echoes.ts";
import { hasHeaderSign, headerLines, isFooter, isOneHeader, mayIntroduce } from "./mail-headers.ts";
import { lettersOf } from "./prints.ts";

const BARE_LABEL = /^[^\w>]{0,10}\w[\w -]{0,24}\W{0,10}$/;

interface OwnWords extends Omit<Original, "body"> {
  readonly text: string;
}

interface SortedLine {
  readonly text: string;
  readonly kind: "echo" | "quote" | "header" | "footer" | "blank" | "other";
}

/**
 * A comment as the rules should read it. One with nothing borrowed in it is returned as it is. `wasSaid` tells
 * whether a line is in an earlier comment, which an e-mail may be quoting.
 */
export function withOwnWords<Kind extends Comment>(
  comment: Kind,
  isPosted: (print: number) => boolean,
  wasSaid: (line: string) => boolean,
): Kind {
  const { author, body, isByEmail } = comment;
  const source = body.split(/\r\n?|\n/);
  const repeats = withoutAdopted(source, echoedLines(source, isPosted));
  const isEcho = author.isBot ? withFindingsOnly(source, repeats) : repeats;
  if (!isByEmail && !isEcho.includes(true)) return comment;
  const lines = sortLines(source, isEcho);
  const { text, ...reading } = isByEmail ? aboveQuotedMessage(lines, wasSaid) : withEchoesQuoted(lines);
  return { ...comment, body: text, original: { body, ...reading } };
}

/**
 * Keeps the echoes that bring a severity with them. A bot that reviews the same code may well find our words for
 * it, and the severity that it gives them is its own.
 */
function withFindingsOnly(source: readonly string[], isEcho: readonly boolean[]): boolean[] {
  const kept = [...isEcho];
  for (let start = kept.indexOf(true), end = 0; start >= 0; start = kept.indexOf(true, end)) {
    end = start;
    while (kept[end]) end++;
    const echo = source.slice(start, end);
    // A table needs its lines together, but an echo may also start inside a block of code.
    const hasFinding = ["\n", "\n\n"].some((gap) => findingsIn(echo.join(gap)).length > 0);
    kept.fill(hasFinding, start, end);
  }
  return kept;
}

/** Someone who pastes a paragraph under a bare label of their own, such as `### Blockers`, raises it as a finding. */
function withoutAdopted(source: readonly string[], isEcho: readonly boolean[]): boolean[] {
  let place: "elsewhere" | "under-label" | "in-paragraph" = "elsewhere";
  return source.map((text, index) => {
    const isBlank = text.trim() === "";
    if (isBlank) place = place === "under-label" ? place : "elsewhere";
    else if (place !== "elsewhere") place = "in-paragraph";
    if (!isEcho[index] && BARE_LABEL.test(text) && mentionsSeverity(text)) place = "under-label";
    return isEcho[index] === true && (place === "elsewhere" || text.trimStart().startsWith("/"));
  });
}

function sortLines(source: readonly string[], isEcho: readonly boolean[]): SortedLine[] {
  const isHeader = headerLines(
    source.map((text, index) => (isEcho[index] || isMarkedQuote(text) ? "" : text)),
  );
  let isInFooter = false;
  return source.map((text, index): SortedLine => {
    const isBlank = text.trim() === "";
    isInFooter = !isBlank && (isInFooter || isFooter(text));
    if (isMarkedQuote(text)) return { text, kind: "quote" };
    if (isEcho[index]) return { text, kind: "echo" };
    if (isInFooter) return { text, kind: "footer" };
    return { text, kind: isBlank ? "blank" : isHeader[index] ? "header" : "other" };
  });
}

function isWorded(text: string): boolean {
  return lettersOf(text) !== "" || /^[^<]*[\p{N}\p{Emoji_Presentation}]/u.test(text);
}

function hasWords({ text, kind }: SortedLine): boolean {
  return kind === "other" && isWorded(text);
}

function joined(lines: readonly SortedLine[]): string {
  return lines.map(({ text }) => text).join("\n");
}

function findingsIn(body: string): readonly ReadFinding[] {
  return readComment({ author: "", kind: "comment", body }).findings;
}

/** Whether any line is a command or a finding when each is read on its own, and which are BLOCKERs. */
function steering(lines: readonly SortedLine[]): { steers: boolean; blockers: string[] } {
  // A line such as "On Monday, X wrote:" would hide all those under it from the readers.
  const body = lines
    .map(({ text }) => text)
    .filter((text) => isWorded(text) && !startsEmailTail([text], 0))
    .join("\n\n");
  const findings = findingsIn(body);
  return {
    steers: findings.length > 0 || parseCommands(body).length > 0,
    blockers: findings.filter(({ severity }) => severity === "BLOCKER").map(({ title }) => title),
  };
}

/** Where a quoted message starts, once the lines that introduce it are counted in. */
function startOfQuoted(lines: readonly SortedLine[], index: number): number {
  let start = index;
  let mayGuess = lines[index]?.kind !== "header";
  for (let above = index - 1; above >= 0; above--) {
    const { text, kind } = lines[above] ?? { text: "", kind: "blank" };
    if (kind === "blank") continue;
    if (kind !== "header" && !(mayGuess ? mayIntroduce(text) : /^\s*[-_=]{3}/.test(text))) break;
    start = above;
    mayGuess = false;
  }
  return start;
}

/** Marks each echo as a quote. A quote is never a command or a finding, and still shows an agent what is meant. */
function withEchoesQuoted(lines: readonly SortedLine[]): OwnWords {
  const firstEcho = lines.findIndex(isQuoted);
  const start = startOfQuoted(lines, firstEcho);
  // A line that a person wrote to introduce a paste is theirs, but a mail program's header is not.
  const isBorrowed = lines.map(({ kind }, index) =>
    index < firstEcho ? index >= start && kind === "header" : kind === "echo" || kind === "footer",
  );
  const isWhole = lines.some((line, index) => (index < start || index > firstEcho) && hasWords(line));
  // Quoting part of one of these blocks would change where it ends, and nothing in them counts.
  for (const { type, map } of blockTokens(joined(lines)))
    if (map && ["fence", "html_comment", "html_pre"].includes(type)) isBorrowed.fill(false, ...map);

  const quoted = lines.map(({ text }, index) => {
    if (!isBorrowed[index]) return text;
    const runsOn = !isBorrowed[index + 1] && lines[index + 1]?.text.trim();
    return `> ${text}${runsOn ? "\n" : ""}`;
  });
  return { text: quoted.join("\n"), isUnclear: false, isWhole, mayBeCut: false, unclearBlockers: [] };
}

function aboveQuotedMessage(lines: readonly SortedLine[], wasSaid: (line: string) => boolean): OwnWords {
  const first = lines.findIndex(({ kind }) => kind !== "blank" && kind !== "other");
  // GitHub's footer ends a quoted message, and if it comes first then nothing shows where that began.
  const start = first < 0 ? lines.length : lines[first]?.kind === "footer" ? 0 : startOfQuoted(lines, first);
  const own = lines.slice(0, start);
  const below = withSaidAsEchoes(lines.slice(start), wasSaid);
  const added = isQuoteMarked(below) ? addedToQuote(below) : [];
  const lastQuote = below.findLast(({ kind }) => kind === "quote");
  const isInterleaved = added[0] && lastQuote && below.indexOf(added[0]) < below.indexOf(lastQuote);
  const sign = own.findIndex(({ text }) => hasHeaderSign(text));
  const mayBeQuoted = sign >= 0 && parseCommands(joined(own.slice(sign))).length > 0;
  // A header is only ever a guess, so any line that is not known to be quoted may be the author's.
  const unplaced = steering(below.filter((line) => !isQuoted(line)));

  return {
    text: joined(own).trimEnd(),
    isUnclear: mayBeQuoted || unplaced.steers || (Boolean(isInterleaved) && steering(own).steers),
    isWhole: own.some(hasWords) && added.length === 0,
    mayBeCut: below.length > 0 && !isOnlyQuotedMessage(below),
    unclearBlockers: unplaced.blockers,
  };
}

function isQuoted({ kind }: SortedLine): boolean {
  return kind === "quote" || kind === "echo";
}

/** Places the lines of someone else's unmarked message, which stands between a header and GitHub's footer. */
function withSaidAsEchoes(below: readonly SortedLine[], wasSaid: (line: string) => boolean): SortedLine[] {
  const end = below.findIndex(({ kind }) => kind === "footer");
  const start = below.findLastIndex(({ kind }, index) => kind === "header" && index < end);
  return below.map((line, index) =>
    start >= 0 && index > start && index < end && hasWords(line) && wasSaid(line.text)
      ? { ...line, kind: "echo" }
      : line,
  );
}

/** Whether these lines are surely a notification, with nothing else but its header and a signature under it. */
function isOnlyQuotedMessage(below: readonly SortedLine[]): boolean {
  const last = below.findLastIndex((line) => isQuoted(line) || line.kind === "footer");
  const signature = below.findIndex(({ text }, index) => index > last && startsSignature(text));
  const rest = below
    .slice(0, signature < 0 ? undefined : signature)
    .map((line) => (line.kind === "header" || hasWords(line) ? line.text : ""));
  return below.some(({ text, kind }) => kind === "echo" || isFooter(text)) && isOneHeader(rest);
}

/** Whether the mail program put `>` before the quoted message. Two lines of an unknown header may come first. */
function isQuoteMarked(below: readonly SortedLine[]): boolean {
  const opening = below.filter(({ kind }) => kind !== "blank" && kind !== "header").slice(0, 3);
  return opening.find(({ kind }) => kind !== "other")?.kind === "quote";
}

/** The paragraphs that the author wrote inside or under a marked quote, above any signature. */
function addedToQuote(below: readonly SortedLine[]): SortedLine[] {
  const rest = below.slice(below.findIndex(({ kind }) => kind === "quote"));
  const signature = rest.findIndex(({ text }) => startsSignature(text));
  return rest
    .slice(0, signature < 0 ? undefined : signature)
    .filter((line, index) => rest[index - 1]?.kind === "blank" && hasWords(line));
}

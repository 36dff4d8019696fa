/** Tells a person's own words from the echoes and quoted messages in their comment. */
import { parseCommands } from "../commands/parse/parse.ts";
import { mentionsSeverity } from "../dialects/general/vocabulary.ts";
import { readComment } from "../dialects/read-comment.ts";
import { startsSignature } from "../markdown/read/email.ts";
import { blockTokens } from "../markdown/read/tokens.ts";
import type { Comment, Original } from "../model/snapshot.ts";
import { echoedLines, isMarkedQuote } from "./echoes.ts";
import { hasHeaderSign, headerLines, isFooter, mayIntroduce } from "./mail-headers.ts";
import { lettersOf } from "./prints.ts";

const BARE_LABEL = /^[^\w>]{0,10}\w[\w -]{0,24}\W{0,10}$/;

interface OwnWords extends Omit<Original, "body"> {
  readonly text: string;
}

interface SortedLine {
  readonly text: string;
  readonly kind: "echo" | "quote" | "header" | "footer" | "blank" | "other";
}

/** A comment as the rules should read it. One with nothing borrowed in it is returned as it is. */
export function withOwnWords<Kind extends Comment>(
  comment: Kind,
  isPosted: (print: number) => boolean,
): Kind {
  const { body, isByEmail } = comment;
  const source = body.split(/\r\n?|\n/);
  const isEcho = withoutAdopted(source, echoedLines(source, isPosted));
  if (!isByEmail && !isEcho.includes(true)) return comment;
  const lines = sortLines(source, isEcho);
  const { text, ...reading } = isByEmail ? aboveQuotedMessage(lines) : withEchoesQuoted(lines);
  return { ...comment, body: text, original: { body, ...reading } };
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

function hasWords({ text, kind }: SortedLine): boolean {
  return kind === "other" && (lettersOf(text) !== "" || /^[^<]*[\p{N}\p{Emoji_Presentation}]/u.test(text));
}

function joined(lines: readonly SortedLine[], separator = "\n"): string {
  return lines.map(({ text }) => text).join(separator);
}

/** Whether any of these lines is a command or a finding, when each is read on its own. */
function steers(lines: readonly SortedLine[]): boolean {
  const body = joined(lines.filter(hasWords), "\n\n");
  return (
    parseCommands(body).length > 0 || readComment({ author: "", kind: "comment", body }).findings.length > 0
  );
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
  const firstEcho = lines.findIndex(({ kind }) => kind === "echo" || kind === "quote");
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
  return { text: quoted.join("\n"), isUnclear: false, isWhole };
}

function aboveQuotedMessage(lines: readonly SortedLine[]): OwnWords {
  const first = lines.findIndex(({ kind }) => kind !== "blank" && kind !== "other");
  // GitHub's footer ends a quoted message, and here nothing shows where that began.
  if (lines[first]?.kind === "footer") return { text: "", isUnclear: steers(lines), isWhole: false };

  const own = first < 0 ? lines : lines.slice(0, startOfQuoted(lines, first));
  const below = lines.slice(own.length);
  const isMarked = isQuoteMarked(below);
  const added = isMarked ? addedToQuote(below) : [];
  const lastQuote = below.findLast(({ kind }) => kind === "quote");
  const isInterleaved = added[0] && lastQuote && below.indexOf(added[0]) < below.indexOf(lastQuote);
  // Under a header, unknown lines are someone else's message, unless the author would then have said nothing.
  const mayBeTheirs = isMarked || below.some(({ kind }) => kind === "echo") || !own.some(hasWords);
  const sign = own.findIndex(({ text }) => hasHeaderSign(text));
  const mayBeQuoted = sign >= 0 && parseCommands(joined(own.slice(sign))).length > 0;

  const isUnclear = mayBeQuoted || (mayBeTheirs && steers(below)) || (Boolean(isInterleaved) && steers(own));
  return { text: joined(own).trimEnd(), isUnclear, isWhole: own.some(hasWords) && added.length === 0 };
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

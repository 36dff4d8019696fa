import { readDocument } from "../markdown/read/document.ts";
import { dialectOf } from "./bots.ts";
import { withPluginList } from "./bots/claude-plugin.ts";
import { prAgent } from "./bots/pr-agent.ts";
import { isClosingLine, saysThreadIsFixed } from "./fixes.ts";
import { markOf, readLabel } from "./general/labels.ts";
import { readGeneral } from "./general/sections.ts";
import { Vocabulary } from "./general/vocabulary.ts";
import { settingFor } from "./listed.ts";
import { firstText } from "./markers.ts";
import { nearMisses } from "./near-misses.ts";
import { readNotice } from "./notices.ts";
import { type Comment, type CommentKind, type Dialect, finding, type Mark, type Reading } from "./reading.ts";
import { looksLikeReview } from "./reviews.ts";
import { labelsIn, NOTHING_TAUGHT, type Taught, unlabelledSeverity } from "./taught.ts";
import { TaughtMarkers } from "./taught-markers.ts";

export type { Reading } from "./reading.ts";

/** Without `[bot]`, these logins are as likely to belong to a person. */
const COMMON_NAME = /^(?:claude|cursor|sentry)$/i;

export function isBotLogin(author: string): boolean {
  return /\[bot\]$/i.test(author) || (dialectOf(author) !== undefined && !COMMON_NAME.test(author));
}

interface Marked {
  readonly dialect: string;
  readonly marks: readonly Mark[];
  /** Lines that were read as the title of a severity section. */
  readonly titles?: readonly number[];
}

/** Reads a label from a bot that has no such marker, but that a repository has told to write one. */
function instructedLabel({ kind, lines, rules }: Comment): Mark[] {
  const first = kind === "inline" ? firstText(lines) : undefined;
  const label = first && readLabel(first, rules);
  const isInstructed = label && (/blocking|^blocker$/i.test(label.typed) || rules.words.isOwn(label.typed));
  return first && isInstructed ? [markOf(first, label, rules)] : [];
}

function readBot(author: string, dialect: Dialect | undefined, comment: Comment): Marked | null {
  const suggestions = prAgent.read(comment);
  if (suggestions) return { dialect: prAgent.name, marks: suggestions };
  const marks = dialect?.read(comment);
  if (!dialect || !marks || (marks.length === 0 && COMMON_NAME.test(author))) return null;
  return {
    dialect: dialect.name,
    marks: marks.length > 0 || dialect.neverRates ? marks : instructedLabel(comment),
  };
}

function readFreeForm(comment: Comment): Marked {
  const { marks, titles } = readGeneral(comment.allLines, comment.rules);
  return { dialect: "general", marks: withPluginList(comment, marks), titles };
}

/** A team's markers decide an inline comment, and their own lines of a summary. */
function withMarkers(marked: Marked, own: readonly Mark[], kind: CommentKind): Marked {
  if (own.length === 0) return marked;
  const taken = new Set(own.map(({ line }) => line));
  const others = kind === "inline" ? [] : marked.marks.filter(({ line }) => !taken.has(line));
  return { ...marked, dialect: "config's", marks: [...own, ...others] };
}

const vocabularies = new WeakMap<Taught, Map<Dialect["labels"], Vocabulary>>();

function vocabularyOf(taught: Taught, labels: Dialect["labels"]): Vocabulary {
  const known = vocabularies.get(taught) ?? new Map<Dialect["labels"], Vocabulary>();
  const words = known.get(labels) ?? new Vocabulary([...(labels ?? []), ...labelsIn(taught.labels)]);
  vocabularies.set(taught, known.set(labels, words));
  return words;
}

export interface ReadingOptions {
  readonly taught?: Taught | undefined;
  /** See `Rules`. */
  readonly isLegacy?: boolean;
}

/** Reads the open findings out of one comment. `author` is in REST form: `name[bot]` for a bot. */
export function readComment(
  input: { readonly author: string; readonly kind: CommentKind; readonly body: string },
  { taught = NOTHING_TAUGHT, isLegacy = false }: ReadingOptions = {},
): Reading {
  const { author, kind, body } = input;
  const known = dialectOf(author);
  const dialect = isLegacy && known?.isRecent ? undefined : known;
  const isBot = isBotLogin(author);
  const { source, lines: allLines } = readDocument(isLegacy ? body : (dialect?.repair?.(body) ?? body));
  const lines = allLines.filter((line) => line.hidden === null);
  const rules = { words: vocabularyOf(taught, dialect?.labels), isLegacy };
  const comment = { kind, source, allLines, lines, rules };

  const bot = readBot(author, dialect, comment);
  const listed = isBot ? settingFor(taught.markers, author) : undefined;
  const markers = listed && new TaughtMarkers(listed);
  const marked = withMarkers(bot ?? readFreeForm(comment), markers?.read(comment) ?? [], kind);
  const fixedLines = markers?.fixedLines(comment) ?? new Set();
  const mayClose = isBot && kind === "inline" && !isLegacy;
  const isClosed = (kind === "inline" && fixedLines.size > 0) || (mayClose && lines.some(isClosingLine));
  const marks = marked.marks.map((mark) =>
    "severity" in mark && (isClosed || fixedLines.has(mark.line))
      ? { line: mark.line, why: "the bot has marked it as fixed" }
      : mark,
  );

  const findings = marks.filter((mark) => "severity" in mark).toSorted((a, b) => a.line - b.line);
  const repeats = marks.flatMap((mark) => ("repeats" in mark && mark.repeats ? [mark.repeats] : []));
  const explained = new Set([...marks.map((mark) => mark.line), ...(marked.titles ?? [])]);
  const inProse = bot
    ? "only this bot's own markers count"
    : "it is prose, not a label at the start of a line";
  const ignored = [
    ...marks.filter((mark) => !("severity" in mark)),
    ...nearMisses(allLines, explained, inProse),
  ];
  const isSummary = (bot !== null || isBot) && kind !== "inline";
  const banner = isSummary ? readNotice(lines) : null;
  // A bot that edits one comment leaves its last findings under the notice that it is at work again.
  const notice = marks.length === 0 || (banner === "status" && kind === "comment") ? banner : null;
  const saysFixed = findings.length === 0 && (isClosed || (mayClose && saysThreadIsFixed(lines)));
  const severity =
    kind === "inline" && marks.length === 0 && !saysFixed && unlabelledSeverity(taught, author, isBot);
  const opening = firstText(lines) ?? allLines[0];
  return {
    dialect: marked.dialect,
    findings,
    repeats,
    labelled: marks.length > 0,
    unlabelled:
      severity && opening
        ? finding(opening, severity, opening.text, "comments.unlabelled in the config")
        : null,
    saysFixed,
    isReview: isSummary && !notice && (findings.length + repeats.length > 0 || looksLikeReview(lines)),
    notice,
    ignored: ignored.toSorted((a, b) => a.line - b.line),
  };
}

import { readDocument } from "../markdown/read/document.ts";
import { dialectOf, isBotLogin } from "./bots.ts";
import { withoutFixed } from "./fixes.ts";
import { firstText } from "./markers.ts";
import { readMarks } from "./marks.ts";
import { nearMisses } from "./near-misses.ts";
import { readNotice } from "./notices.ts";
import { type Comment, type CommentKind, finding, type Mark, type Reading } from "./reading.ts";
import { looksLikeReview } from "./reviews.ts";
import { NOTHING_TAUGHT, type Taught, unlabelledSeverity, vocabularyOf } from "./taught.ts";
import { markersOf } from "./taught-markers.ts";

export type { Reading } from "./reading.ts";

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
  const isBot = isBotLogin(author);
  const known = dialectOf(author);
  const dialect = isLegacy && known?.isRecent ? undefined : known;
  const { source, lines: allLines } = readDocument(isLegacy ? body : (dialect?.repair?.(body) ?? body));
  const lines = allLines.filter((line) => line.hidden === null);
  const rules = { words: vocabularyOf(taught, dialect?.labels), isLegacy };
  const comment = { kind, source, allLines, lines, rules };

  const markers = isBot ? markersOf(taught, author) : undefined;
  const marked = readMarks(author, comment, dialect, markers);
  const { marks, saysFixed } = isBot
    ? withoutFixed(comment, marked.marks, markers?.fixedLines(comment))
    : { marks: marked.marks, saysFixed: false };
  const isGeneral = marked.dialect === "general";
  const explained = new Set([...marks.map((mark) => mark.line), ...(marked.titles ?? [])]);
  const inProse = isGeneral
    ? "it is prose, not a label at the start of a line"
    : "only this bot's own markers count";
  const ignored = [
    ...marks.filter((mark) => !("severity" in mark)),
    ...nearMisses(allLines, explained, inProse),
  ];

  const isUnlabelled = kind === "inline" && marks.length === 0 && !saysFixed;
  const severity = isUnlabelled ? unlabelledSeverity(taught, author, isBot) : undefined;
  const opening = firstText(lines) ?? allLines[0];
  return {
    dialect: marked.dialect,
    findings: marks.filter((mark) => "severity" in mark).toSorted((a, b) => a.line - b.line),
    repeats: marks.flatMap((mark) => ("repeats" in mark && mark.repeats ? [mark.repeats] : [])),
    labelled: marks.length > 0,
    unlabelled:
      severity && opening
        ? finding(opening, severity, opening.text, "comments.unlabelled in the config")
        : null,
    saysFixed,
    ...(kind !== "inline" && (isBot || !isGeneral)
      ? readSummary(comment, marks)
      : { isReview: false, notice: null }),
    ignored: ignored.toSorted((a, b) => a.line - b.line),
  };
}

/** Whether a bot's summary is a review, a notice or neither. */
function readSummary({ kind, lines }: Comment, marks: readonly Mark[]): Pick<Reading, "isReview" | "notice"> {
  const banner = readNotice(lines);
  // A bot that edits one comment leaves its last findings under the notice that it is at work again.
  const notice = marks.length === 0 || (banner === "status" && kind === "comment") ? banner : null;
  const hasFindings = marks.some((mark) => "severity" in mark || mark.repeats);
  return { isReview: !notice && (hasFindings || looksLikeReview(lines)), notice };
}

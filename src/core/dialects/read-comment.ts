import { readDocument } from "../markdown/read/document.ts";
import { dialectOf } from "./bots.ts";
import { prAgent } from "./bots/pr-agent.ts";
import { markOf, readLabel } from "./general/labels.ts";
import { readGeneral } from "./general/sections.ts";
import { firstText } from "./markers.ts";
import { nearMisses } from "./near-misses.ts";
import { readNotice } from "./notices.ts";
import type { Comment, CommentKind, Mark, Reading } from "./reading.ts";

export type { Reading } from "./reading.ts";

/** Without `[bot]`, these logins are as likely to belong to a person. */
const COMMON_NAME = /^(?:claude|cursor|sentry)$/i;

interface Marked {
  readonly dialect: string;
  readonly marks: readonly Mark[];
  /** Lines that were read as the title of a severity section. */
  readonly titles?: readonly number[];
}

/** Reads a `blocking` label from a bot that has no such marker, but that a repository has told to write one. */
function instructedLabel({ kind, lines }: Comment): Mark[] {
  const first = kind === "inline" ? firstText(lines) : undefined;
  const label = first && readLabel(first);
  return first && label && /blocking|^blocker$/i.test(label.typed) ? [markOf(first, label)] : [];
}

function readBot(author: string, comment: Comment): Marked | null {
  const suggestions = prAgent.read(comment);
  if (suggestions) return { dialect: prAgent.name, marks: suggestions };
  const dialect = dialectOf(author);
  const marks = dialect?.read(comment);
  if (!dialect || !marks || (marks.length === 0 && COMMON_NAME.test(author))) return null;
  return {
    dialect: dialect.name,
    marks: marks.length > 0 || dialect.neverRates ? marks : instructedLabel(comment),
  };
}

/** Reads the open findings out of one comment. `author` is in REST form: `name[bot]` for a bot. */
export function readComment(input: {
  readonly author: string;
  readonly kind: CommentKind;
  readonly body: string;
}): Reading {
  const { author, kind, body } = input;
  const allLines = readDocument(body).lines;
  const comment = { kind, allLines, lines: allLines.filter((line) => line.hidden === null) };
  const bot = readBot(author, comment);
  const { dialect, marks, titles = [] }: Marked = bot ?? { dialect: "general", ...readGeneral(allLines) };

  const findings = marks.filter((mark) => "severity" in mark).toSorted((a, b) => a.line - b.line);
  const explained = new Set([...marks.map((mark) => mark.line), ...titles]);
  const inProse = bot
    ? "only this bot's own markers count"
    : "it is prose, not a label at the start of a line";
  const ignored = [
    ...marks.filter((mark) => !("severity" in mark)),
    ...nearMisses(allLines, explained, inProse),
  ];
  const mayBeNotice = (bot !== null || /\[bot\]$/i.test(author)) && marks.length === 0 && kind !== "inline";
  return {
    dialect,
    findings,
    labelled: marks.length > 0,
    notice: mayBeNotice ? readNotice(comment.lines) : null,
    ignored: ignored.toSorted((a, b) => a.line - b.line),
  };
}

import type { Line } from "../markdown/read/line.ts";
import { head, oneLine } from "../markdown/write/disarm.ts";
import type { Severity } from "../model/severity.ts";
import type { OwnLabel, Rules } from "./general/vocabulary.ts";

export const COMMENT_KINDS = ["inline", "review", "comment"] as const;

export type CommentKind = (typeof COMMENT_KINDS)[number];

export interface ReadFinding {
  readonly severity: Severity;
  /** One plain line, never empty. The comment's author wrote it, so defuse it before posting. */
  readonly title: string;
  /** The rule or marker that decided the severity. */
  readonly why: string;
  /** The line of the comment, counted from 1. */
  readonly line: number;
  /** The file that a summary entry names. */
  readonly path?: string;
  /** The first and last lines that it names in that file. */
  readonly lines?: readonly [number, number];
  /** The inline comment that a summary entry links to. */
  readonly threadCommentId?: string;
}

export interface Ignored {
  readonly line: number;
  readonly why: string;
  /** Set on an entry that lists an earlier finding as still there. */
  readonly repeats?: ReadFinding;
}

/** A bot's banner, which is no review. */
export type Notice = "quota" | "skipped" | "status";

export interface Reading {
  readonly dialect: string;
  readonly findings: readonly ReadFinding[];
  /** The earlier findings that a bot lists as still there. They are not among `findings`. */
  readonly repeats: readonly ReadFinding[];
  /** Whether the comment has any label, even one that is no finding, such as `praise:`. */
  readonly labelled: boolean;
  /** What the config makes of an inline comment with no label, if it is the first in its thread. */
  readonly unlabelled: ReadFinding | null;
  /** Whether a bot says, in a reply or an edit, that the finding of this comment's thread is fixed. */
  readonly saysFixed: boolean;
  /** Whether a bot's summary is a finished review, and no walkthrough, answer or notice. */
  readonly isReview: boolean;
  readonly notice: Notice | null;
  /** Text that looks like a severity and did not count. */
  readonly ignored: readonly Ignored[];
}

/** A label or marker that a dialect saw: a finding, or the reason why it is none. */
export type Mark = ReadFinding | Ignored;

export interface Comment {
  readonly kind: CommentKind;
  /** The author's own words: no code blocks, quotes, closed items or e-mail tail. */
  readonly lines: readonly Line[];
  /** Every line, including the hidden ones. */
  readonly allLines: readonly Line[];
  /** The comment as typed, line by line. */
  readonly source: readonly string[];
  readonly rules: Rules;
}

export interface Dialect {
  readonly name: string;
  /** The bots that write this dialect, as the REST API spells them. Each login is a separate bot. */
  readonly logins: readonly string[];
  /** Set for a bot that never states a severity, whatever it is told. */
  readonly neverRates?: true;
  /** Set for a bot that release 0.1.0 did not know. Its comments from before the upgrade do not count. */
  readonly isRecent?: true;
  /** Set for a bot whose summary says again, in other words, what its threads say. */
  readonly restatesThreads?: true;
  /** The words that only this bot uses as labels. */
  readonly labels?: readonly OwnLabel[];
  /** Mends Markdown that the bot is known to get wrong, and keeps each line's number. */
  readonly repair?: (body: string) => string;
  /** Finds the comment's marks, or returns null to hand it to the general rules. */
  readonly read: (comment: Comment) => Mark[] | null;
}

const LONGEST_TITLE = 120;

function toTitle(text: string | undefined, severity: Severity): string {
  const title = oneLine(head(text ?? "", 1000));
  if (title === "") return `Untitled ${severity} finding`;
  return title.length <= LONGEST_TITLE ? title : `${head(title, LONGEST_TITLE - 1).trimEnd()}…`;
}

export function finding(
  line: Line,
  severity: Severity,
  title: string | undefined,
  why: string,
  path?: string,
): ReadFinding {
  const threadCommentId = line.links.map((link) => /#discussion_r(\d+)$/.exec(link)?.[1]).find(Boolean);
  return {
    severity,
    title: toTitle(title, severity),
    why,
    line: line.number,
    ...(path ? { path } : {}),
    ...(threadCommentId ? { threadCommentId } : {}),
  };
}

/** Adds the lines that a text such as `40-44` or `7` starts with. */
export function atLines(found: ReadFinding, range: string | undefined): ReadFinding {
  const [, first, last = first] = /^L?(\d{1,9})(?:\s?[-–]\s?L?(\d{1,9}))?/.exec(range ?? "") ?? [];
  return first ? { ...found, lines: [Number(first), Number(last)] } : found;
}

export function noFinding(line: Line, why: string): Ignored {
  return { line: line.number, why };
}

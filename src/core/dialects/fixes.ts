/** How bots say that a thread's finding is fixed. They use much the same words, so one reader serves them all. */
import type { Line } from "../markdown/read/line.ts";
import { firstText, hasComment } from "./markers.ts";
import type { Comment, Mark } from "./reading.ts";

const DONE = "(?:addressed|resolved|fixed)";
const HASH = String.raw`(?:[\da-f]{7,40}|\x60{7,40}|https://\S+/commits?/[\da-f]+)`;
/** The whole line must match, since "Fixed in 1a2b3c4, but back again" reports a fault. */
const CLOSING_LINE = new RegExp(
  String.raw`^(?:✅|✔\uFE0F?|:white_check_mark:)? ?(?:${DONE} in (?:commits? )?${HASH}(?:(?: to |\.{2,3})${HASH})?|confirmed as addressed by @[\w[\]-]+)\.?$`,
  "iu",
);
const REPLY = new RegExp(String.raw`^✅ ?${DONE}(?:$|[:.!]| in )`, "iu");

/** The line that a bot adds to its finding once that is fixed. */
export function isClosingLine({ prose }: Line): boolean {
  return CLOSING_LINE.test(prose);
}

function isConfirmingReply(lines: readonly Line[]): boolean {
  return REPLY.test(firstText(lines)?.prose ?? "") || hasComment(lines, /^<review_comment_addressed>$/);
}

/**
 * Takes back the findings that a bot's comment marks as fixed, and tells whether it says so of its thread.
 * `fixedLines` are those that the config's markers close.
 */
export function withoutFixed(
  comment: Comment,
  marks: readonly Mark[],
  fixedLines: ReadonlySet<number> = new Set(),
): { marks: Mark[]; saysFixed: boolean } {
  const { kind, lines, rules } = comment;
  const isClosed =
    kind === "inline" && (fixedLines.size > 0 || (!rules.isLegacy && lines.some(isClosingLine)));
  const left = marks.map((mark) =>
    "severity" in mark && (isClosed || fixedLines.has(mark.line))
      ? { line: mark.line, why: "the bot has marked it as fixed" }
      : mark,
  );
  const isReply = kind === "inline" && !rules.isLegacy && !left.some((mark) => "severity" in mark);
  return { marks: left, saysFixed: isClosed || (isReply && isConfirmingReply(lines)) };
}

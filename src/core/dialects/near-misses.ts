import type { Hidden, Line } from "../markdown/read/line.ts";
import { mentionsSeverity } from "./general/vocabulary.ts";
import type { Ignored } from "./reading.ts";

const HIDDEN: Record<Hidden, string> = {
  code: "it is in code",
  quote: "it is quoted",
  comment: "it is in an HTML comment",
  struck: "it is struck out",
  ticked: "its task is ticked",
  email: "it is in the message that an e-mail replies to",
};

function whyNot(line: Line, inProse: string): string | undefined {
  const shown = [line.text, ...line.images].join(" ");
  if (line.hidden && mentionsSeverity(shown)) return HIDDEN[line.hidden];
  if (mentionsSeverity(line.struck)) return HIDDEN.struck;
  if (line.comments.some(mentionsSeverity)) return HIDDEN.comment;
  if (!mentionsSeverity(shown)) return undefined;
  return mentionsSeverity(line.text) && !mentionsSeverity(line.prose) ? HIDDEN.code : inProse;
}

/** Explains why each line with a severity word raised nothing, unless a rule has already explained it. */
export function nearMisses(
  lines: readonly Line[],
  explained: ReadonlySet<number>,
  inProse: string,
): Ignored[] {
  const reasons = new Map<number, string>();
  for (const line of lines) {
    const why = explained.has(line.number) || reasons.has(line.number) ? undefined : whyNot(line, inProse);
    if (why) reasons.set(line.number, why);
  }
  return [...reasons].map(([line, why]) => ({ line, why }));
}

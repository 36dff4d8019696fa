import type { Line } from "../../markdown/read/line.ts";
import type { Rules } from "../general/vocabulary.ts";
import {
  firstText,
  hasComment,
  HIGH_TO_LOW,
  levelOf,
  linesAfter,
  linesBefore,
  markerLines,
} from "../markers.ts";
import { type Dialect, finding, type Mark } from "../reading.ts";

/** For a time Bugbot hid this line in an HTML comment. */
function levelIn({ bold, prose, comments }: Line, { isLegacy }: Rules): string | undefined {
  const texts = [...(bold.length > 0 ? [prose] : []), ...(isLegacy ? [] : comments)];
  return texts
    .map((text) => /^(?:\*\*)?(\w+) Severity(?:\*\*)?$/i.exec(text)?.[1])
    .find((level) => levelOf(HIGH_TO_LOW, level));
}

function outsideDescriptions(lines: readonly Line[]): Line[] {
  let inside = false;
  return lines.filter((line) => {
    const wasInside = inside;
    if (line.comments.includes("DESCRIPTION START")) inside = true;
    if (line.comments.includes("DESCRIPTION END")) inside = false;
    return !wasInside;
  });
}

/** Before it had severities, Bugbot opened with this heading. */
function readOldHeading(line: Line | undefined): Mark[] {
  if (line?.role !== "heading" || !line.prose.startsWith("Bug: ")) return [];
  return [
    finding(line, "IMPORTANT", line.text.slice("Bug: ".length), "Bugbot's Bug heading, with no severity"),
  ];
}

export const cursor: Dialect = {
  name: "cursor",
  logins: ["cursor[bot]"],
  read(comment) {
    if (hasComment(comment.lines, /^BUGBOT_REVIEW$/)) return [];
    const lines = outsideDescriptions(comment.lines);
    const marked = markerLines({ ...comment, lines }, (line) => levelIn(line, comment.rules) !== undefined);
    if (marked.length === 0) return comment.kind === "inline" ? readOldHeading(firstText(lines)) : [];
    return marked.flatMap(([line, index]) => {
      const level = levelIn(line, comment.rules);
      const severity = levelOf(HIGH_TO_LOW, level);
      const title = firstText(linesBefore(lines, index)) ?? firstText(linesAfter(lines, index));
      return severity ? [finding(line, severity, title?.text, `Bugbot's ${level} Severity line`)] : [];
    });
  },
};

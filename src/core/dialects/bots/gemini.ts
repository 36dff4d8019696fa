import type { Line } from "../../markdown/read/line.ts";
import {
  type Badge,
  badges,
  firstText,
  HIGH_TO_LOW,
  linesAfter,
  linesBefore,
  markerLines,
} from "../markers.ts";
import { type Dialect, finding } from "../reading.ts";

/** A security finding has two badges, of which the plain one decides. */
function badgeOf(line: Line): Badge | undefined {
  return badges(line, HIGH_TO_LOW)[0] ?? badges(line, HIGH_TO_LOW, /^security-/)[0];
}

export const gemini: Dialect = {
  name: "gemini",
  logins: ["gemini-code-assist[bot]"],
  read: (comment) =>
    markerLines(comment, (line) => badgeOf(line) !== undefined).flatMap(([line, index]) => {
      const badge = badgeOf(line);
      const title = firstText([line, ...linesAfter(comment.lines, index)])?.text;
      const heading = linesBefore(comment.lines, index).find(({ role }) => role === "heading");
      const path = /^(.+) \([\d-]+\)$/.exec(heading?.text.slice(0, 300) ?? "")?.[1];
      return badge ? [finding(line, badge.severity, title, `Gemini's ${badge.alt} badge`, path)] : [];
    }),
};

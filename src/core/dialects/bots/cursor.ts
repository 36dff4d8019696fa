import type { Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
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

function severityOf(line: Line): Severity | undefined {
  return line.bold.length > 0 ? levelOf(HIGH_TO_LOW, /^(\w+) Severity$/i.exec(line.prose)?.[1]) : undefined;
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
    const marked = markerLines({ ...comment, lines }, (line) => severityOf(line) !== undefined);
    if (marked.length === 0) return comment.kind === "inline" ? readOldHeading(firstText(lines)) : [];
    return marked.flatMap(([line, index]) => {
      const severity = severityOf(line);
      const title = firstText(linesBefore(lines, index)) ?? firstText(linesAfter(lines, index));
      return severity ? [finding(line, severity, title?.text, `Bugbot's ${line.text} line`)] : [];
    });
  },
};

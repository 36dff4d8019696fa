import { foldTitles, type Line } from "../../markdown/read/line.ts";
import {
  badges,
  firstText,
  levelOf,
  type Levels,
  linesBefore,
  markerLines,
  PRIORITIES,
  titleAt,
} from "../markers.ts";
import { type Dialect, finding, type Mark } from "../reading.ts";

const OUTSIDE_DIFF = /^\P{L}*Comments Outside Diff\b/iu;
const OLD_PREFIXES: Levels = { logic: "IMPORTANT", syntax: "IMPORTANT", style: "MINOR" };

/** A summary's findings outside the diff. The rest of a summary only repeats what is posted inline. */
function outsideDiff(lines: readonly Line[]): Line[] {
  let inside = false;
  return lines.filter((line) => {
    if (line.comments.includes("greptile_failed_comments")) inside = true;
    if (line.comments.includes("/greptile_failed_comments")) inside = false;
    return inside || foldTitles(line).some((title) => OUTSIDE_DIFF.test(title));
  });
}

function readOldPrefix(line: Line | undefined): Mark[] {
  const [prefix = "", word] = /^(\w+): /.exec(line?.prose ?? "") ?? [];
  const severity = levelOf(OLD_PREFIXES, word);
  return line && severity
    ? [finding(line, severity, line.text.slice(prefix.length), `Greptile's ${word} prefix`)]
    : [];
}

export const greptile: Dialect = {
  name: "greptile",
  logins: ["greptile-apps[bot]"],
  read(comment) {
    const lines = comment.kind === "inline" ? comment.lines : outsideDiff(comment.lines);
    const marked = markerLines({ ...comment, lines }, (line) => badges(line, PRIORITIES).length > 0);
    if (marked.length === 0 && comment.kind === "inline") return readOldPrefix(firstText(lines));
    return marked.flatMap(([line, index]) => {
      const path = /^(\S+), lines? \d/.exec(
        firstText(linesBefore(lines, index))?.text.slice(0, 300) ?? "",
      )?.[1];
      return badges(line, PRIORITIES)
        .slice(0, 1)
        .map(({ severity, alt }) =>
          finding(line, severity, titleAt(lines, index), `Greptile's ${alt} badge`, path),
        );
    });
  },
};

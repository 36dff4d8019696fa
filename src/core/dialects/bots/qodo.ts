import type { Line } from "../../markdown/read/line.ts";
import { type Badge, badges, firstText, type Levels, markerLines } from "../markers.ts";
import { type Comment, type Dialect, finding, type Mark, noFinding } from "../reading.ts";

const LEGACY_LEVELS: Levels = {
  "action required": "IMPORTANT",
  "remediation recommended": "MINOR",
  informational: "MINOR",
};
const LEVELS: Levels = { ...LEGACY_LEVELS, "advisory comments": "MINOR" };

/** An entry's title, without its number or the chips, such as `🐞 Bug`, that follow it. */
function titleOf({ text, prose }: Line): string {
  const chip = [...text.matchAll(/ [^\p{L}\p{ASCII}]/gu)].find(({ index }) => prose.startsWith(" `", index));
  return text.slice(0, chip?.index).replace(/^\d+\.\s*/, "");
}

function readEntry(line: Line, badge: Badge): Mark {
  if (line.opensStruck || /✓ Resolved|✗ Dismissed/.test(line.text))
    return noFinding(line, "Qodo has marked it as resolved");
  return finding(line, badge.severity, titleOf(line), `Qodo's "${badge.alt}" badge`);
}

function readInline(comment: Comment, levels: Levels): Mark[] {
  return markerLines(comment, (line) => badges(line, levels).length > 0).flatMap(([line, index]) => {
    const [badge] = badges(line, levels);
    return badge ? [readEntry(firstText(comment.lines.slice(index)) ?? line, badge)] : [];
  });
}

function readSummary(lines: readonly Line[], levels: Levels): Mark[] {
  const marks: Mark[] = [];
  let group: Badge | undefined;
  for (const line of lines) {
    // Everything after this marker repeats earlier rounds.
    if (line.comments.includes("FOLDED_SECTION_START")) break;
    group = badges(line, levels)[0] ?? group;
    if (group && line.role === "summary" && /^\d+\.(?!\d)/.test(line.prose))
      marks.push(readEntry(line, group));
  }
  return marks;
}

export const qodo: Dialect = {
  name: "qodo",
  logins: ["qodo-code-review[bot]", "qodo-free-for-open-source-projects[bot]"],
  read(comment) {
    const levels = comment.rules.isLegacy ? LEGACY_LEVELS : LEVELS;
    return comment.kind === "inline" ? readInline(comment, levels) : readSummary(comment.lines, levels);
  },
};

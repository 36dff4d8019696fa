import type { Line } from "../../markdown/read/line.ts";
import { bare } from "../general/ornament.ts";
import { firstText, HIGH_TO_LOW, levelOf, linesAfter } from "../markers.ts";
import { type Dialect, finding, type Mark } from "../reading.ts";

function readRisk(line: Line, below: readonly Line[], path?: string): Mark[] {
  const level = /^(?:`+ )?(\w+) RISK\b/.exec(bare(line.prose))?.[1];
  const severity = levelOf(HIGH_TO_LOW, level);
  const title = firstText(below)?.text.replace(/^(?:Suggestion|Nitpick): /i, "");
  return severity ? [finding(line, severity, title, `Codacy's ${level} RISK`, path)] : [];
}

/** A review quotes each remark that it could not post inline, in its file's fold. */
function isOutsideDiff({ fold, hidden }: Line): boolean {
  const section = fold?.parent?.summary;
  return (
    hidden !== "code" &&
    section?.hidden === null &&
    /\boutside of the diff\b/i.test(section.text.slice(0, 100))
  );
}

/** Its summary only counts what its own check already judges. */
export const codacy: Dialect = {
  name: "codacy",
  logins: ["codacy-production[bot]"],
  isRecent: true,
  read({ kind, lines, allLines }) {
    if (kind !== "inline") {
      const outside = allLines.filter(isOutsideDiff);
      return outside.flatMap((line, index) =>
        readRisk(line, linesAfter(outside, index), line.fold?.summary?.text),
      );
    }
    const first = firstText(lines);
    const marks = first ? readRisk(first, linesAfter(lines, lines.indexOf(first))) : [];
    return marks.length > 0 ? marks : null;
  },
};

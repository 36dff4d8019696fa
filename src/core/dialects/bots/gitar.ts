import { foldTitles, type Line } from "../../markdown/read/line.ts";
import { firstText, levelOf, type Levels } from "../markers.ts";
import { type Dialect, finding, type Mark, noFinding } from "../reading.ts";

const LEVELS: Levels = { "🚨": "BLOCKER", "⚠": "IMPORTANT", "💡": "MINOR" };
/** The words after the emoji are a category, such as Bug or Quality, and say nothing of the severity. */
const ENTRY = /^(🚨|⚠|💡|✅)\uFE0F? ?[\p{L} /&-]{1,40}: ?/u;
const CLOSED_LIST = /^✅ ?\d+ (?:resolved|closed)/u;

function readEntry(line: Line, below: Line | undefined): Mark[] {
  const [opening, emoji] = (line.bold.length > 0 && ENTRY.exec(line.prose)) || [];
  if (opening === undefined) return [];
  const severity = levelOf(LEVELS, emoji);
  if (!severity || foldTitles(line).some((title) => CLOSED_LIST.test(title)))
    return [noFinding(line, "Gitar has marked it as resolved")];
  const path = /^📄 ?([^\s:]+)/u.exec(below?.text ?? "")?.[1];
  return [finding(line, severity, line.text.slice(opening.length), `Gitar's ${emoji} marker`, path)];
}

export const gitar: Dialect = {
  name: "gitar",
  logins: ["gitar-bot[bot]"],
  isRecent: true,
  read({ kind, lines }) {
    if (kind !== "inline")
      return lines.flatMap((line, index) =>
        line.role === "summary" ? readEntry(line, lines[index + 1]) : [],
      );
    const first = firstText(lines);
    return first ? readEntry(first, undefined) : [];
  },
};

import { firstBold } from "../../markdown/read/line.ts";
import { firstText, hasComment, levelOf, type Levels } from "../markers.ts";
import { type Dialect, finding, noFinding } from "../reading.ts";

const LEVELS: Levels = { "🔴": "IMPORTANT", "🟥": "IMPORTANT", "🟡": "MINOR", "🟨": "MINOR" };
const MARKER = /^devin-review-comment\b/;

export const devin: Dialect = {
  name: "devin",
  logins: ["devin-ai-integration[bot]"],
  read({ kind, lines, rules }) {
    const first = firstText(lines);
    if (!first || (kind !== "inline" && !hasComment(lines, MARKER))) return [];
    const analysis = rules.isLegacy ? /"id": ?"ANALYSIS_/ : /"id": ?"ANALYSIS[_-]/;
    if (lines.some(({ comments }) => comments.some((text) => MARKER.test(text) && analysis.test(text)))) {
      return [noFinding(first, "Devin marks this as analysis, not as a bug")];
    }
    const emoji = first.prose.slice(0, 2);
    const severity = levelOf(LEVELS, emoji);
    const title = firstBold(first) ?? first.text.slice(emoji.length);
    return severity ? [finding(first, severity, title, `Devin's ${emoji} marker`)] : [];
  },
};

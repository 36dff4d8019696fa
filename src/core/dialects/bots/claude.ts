import { readLabel } from "../general/labels.ts";
import { firstText, hasComment } from "../markers.ts";
import { type Dialect, finding, noFinding } from "../reading.ts";

export const claude: Dialect = {
  name: "claude",
  logins: ["claude[bot]"],
  read({ kind, lines, rules }) {
    if (kind !== "inline") return hasComment(lines, /^bhrv:/) ? [] : null;
    const first = firstText(lines);
    const emoji = /^(?:🔴|🟡|🟣)/u.exec(first?.prose ?? "")?.[0];
    if (!first || !emoji) return null;
    if (emoji === "🟣") return [noFinding(first, "🟣 marks a fault that was there before")];
    const title =
      (readLabel(first, rules)?.text ?? first.text.slice(emoji.length)) ||
      lines[lines.indexOf(first) + 1]?.text;
    return [finding(first, emoji === "🔴" ? "IMPORTANT" : "MINOR", title, `Claude's ${emoji} marker`)];
  },
};

import { foldTitles, type Line } from "../../markdown/read/line.ts";
import { badges, firstText, HIGH_TO_LOW } from "../markers.ts";
import { type Dialect, finding, type Mark, noFinding } from "../reading.ts";

const OPEN_LIST = /^[^\p{L}\d]*(?:Open \(\d+\)|\d+ open (?:finding|issue)s?\b|Previously missed\b)/iu;
const CLOSED_LIST = /^\P{L}*(?:Resolved since last review|Comments suppressed|Suppressed comments)/iu;
const NITPICK = /^\[nitpick\]/i;

function readInline(line: Line | undefined): Mark[] {
  if (!line || !NITPICK.test(line.prose)) return [];
  return [finding(line, "MINOR", line.text.replace(NITPICK, ""), "Copilot's [nitpick] prefix")];
}

function isListTitle(line: Line): boolean {
  if (line.item || line.role === "summary") return false;
  const hasIcon = badges(line, HIGH_TO_LOW, / severity$/i).length > 0;
  return (line.role === "heading" && !hasIcon) || OPEN_LIST.test(line.prose) || CLOSED_LIST.test(line.prose);
}

function readOverview(lines: readonly Line[]): Mark[] {
  let listTitle = "";
  return lines.flatMap((line, index) => {
    if (!line.fold && isListTitle(line)) listTitle = line.prose.slice(0, 300);
    const icons = badges(line, HIGH_TO_LOW, / severity$/i);
    const [first] = icons;
    if (!first) return [];
    const list = [listTitle, ...foldTitles(line)].findLast(
      (title) => OPEN_LIST.test(title) || CLOSED_LIST.test(title),
    );
    const isCount = /^Findings:/i.test(line.prose) || (!line.item && OPEN_LIST.test(line.prose));
    if (isCount || !OPEN_LIST.test(list ?? ""))
      return [noFinding(line, "this icon is not in Copilot's list of open findings")];
    const title = line.text.split(" · ")[0];
    const path =
      line.role === "summary"
        ? /^(\S+):\d+/.exec(lines[index + 1]?.text.slice(0, 300) ?? "")?.[1]
        : undefined;
    const found = finding(line, first.severity, title, "", path);
    return icons.map(({ severity, alt }) => ({ ...found, severity, why: `Copilot's ${alt} icon` }));
  });
}

export const copilot: Dialect = {
  name: "copilot",
  logins: ["copilot-pull-request-reviewer[bot]"],
  read: ({ kind, lines }) => (kind === "inline" ? readInline(firstText(lines)) : readOverview(lines)),
};

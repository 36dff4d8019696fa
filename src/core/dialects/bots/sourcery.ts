import { markOf, readLabel } from "../general/labels.ts";
import { firstText } from "../markers.ts";
import type { Dialect } from "../reading.ts";

export const sourcery: Dialect = {
  name: "sourcery",
  logins: ["sourcery-ai[bot]"],
  read({ kind, lines, allLines, rules }) {
    const first = kind === "inline" ? firstText(lines) : undefined;
    const label = first && readLabel(first, rules);
    if (!first || !label) return [];
    const below = firstText(allLines.slice(allLines.indexOf(first) + 1));
    return [markOf(first, { ...label, text: label.text || (below?.text ?? "") }, rules)];
  },
};

/** Bots that open an inline comment with an ordinary label. Whatever follows it is that finding's detail. */
import { markOf, readLabel } from "../general/labels.ts";
import { firstText } from "../markers.ts";
import type { Comment, Dialect, Mark } from "../reading.ts";

/** Returns null for a comment that opens otherwise, which leaves it to the general rules. */
export function openingLabel({ kind, lines, allLines, rules }: Comment): Mark[] | null {
  const first = kind === "inline" ? firstText(lines) : undefined;
  const label = first && readLabel(first, rules);
  if (!first || !label) return null;
  const below = firstText(allLines.slice(allLines.indexOf(first) + 1));
  // Macroscope follows its label with the file alone, which would give all of a file's findings one title.
  const isPlace = /^`+$/.test(first.prose.slice(-label.text.length));
  return [
    markOf(
      first,
      { ...label, text: (isPlace ? below?.text : label.text) || label.text || (below?.text ?? "") },
      rules,
    ),
  ];
}

export const LABELLING_BOTS: readonly Dialect[] = [
  { name: "cubic", logins: ["cubic-dev-ai[bot]"], isRecent: true, read: openingLabel },
  { name: "droid", logins: ["factory-droid[bot]"], isRecent: true, read: openingLabel },
  { name: "macroscope", logins: ["macroscopeapp[bot]"], isRecent: true, read: openingLabel },
];

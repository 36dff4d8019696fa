import type { Line } from "../../markdown/read/line.ts";
import { bare } from "../general/ornament.ts";
import { permalinkPath } from "../markers.ts";
import { type Comment, finding, type Mark } from "../reading.ts";

const FOUND = /^(?:I )?found (\d+) (?:\w+ )?issues?\b/i;

/**
 * Adds the numbered list of Claude's code-review plugin, which keeps only what it is sure of and gives no
 * severity. It is recognised by its layout, since it posts under the login of whoever runs it.
 */
export function withPluginList({ lines, source, rules }: Comment, marks: readonly Mark[]): readonly Mark[] {
  const title = lines.findIndex(
    ({ role, prose }) => role === "heading" && /^code review$/i.test(bare(prose)),
  );
  const count = Number(FOUND.exec(lines[title + 1]?.prose ?? "")?.[1] ?? 0);
  if (rules.isLegacy || title === -1 || count === 0) return marks;

  const entries: { readonly lead: Line; path?: string }[] = [];
  for (const line of lines.slice(title + 2)) {
    if (line.role === "heading" && !/^\d+[.)]/.test(line.prose)) break;
    const isNumbered = /^(?:#+ |\*\*)?\d+[.)]\s/.test(source[line.number - 1] ?? "");
    if (isNumbered && entries.length < count) entries.push({ lead: line });
    const last = entries.at(-1);
    if (last) last.path ??= [line.text, ...line.links].map(permalinkPath).find(Boolean);
  }
  const labelled = new Set(marks.map(({ line }) => line));
  const listed = entries
    .filter(({ lead }) => !labelled.has(lead.number))
    .map(({ lead, path }) =>
      finding(lead, "IMPORTANT", lead.text, "it is in the list of issues found", path),
    );
  return [...marks, ...listed];
}

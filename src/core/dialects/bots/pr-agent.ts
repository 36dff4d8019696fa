import type { Line } from "../../markdown/read/line.ts";
import { firstText } from "../markers.ts";
import { type Dialect, finding, type Mark, noFinding } from "../reading.ts";

const IMPORTANCE = /\[[^[\]]{1,80}, importance: (\d+)\]/i;

/** An importance of 9 or 10 is IMPORTANT, since PR-Agent itself calls those High. */
function rated(line: Line, importance: string, title: string | undefined): Mark {
  return finding(
    line,
    Number(importance) >= 9 ? "IMPORTANT" : "MINOR",
    title,
    `PR-Agent's importance ${importance}`,
  );
}

function readInline(first: Line, lines: readonly Line[]): Mark[] | null {
  if (!first.prose.startsWith("Suggestion:")) return null;
  const importance = lines.map((line) => IMPORTANCE.exec(line.prose)?.[1]).find(Boolean);
  if (importance === undefined) return null;
  return [rated(first, importance, first.text.slice("Suggestion:".length).replace(IMPORTANCE, ""))];
}

/** Each suggestion is a fold named by its title, and holds a fold named by its importance. */
function readTable(lines: readonly Line[]): Mark[] {
  const end = lines.findIndex((line) => line.role !== "text" && /^Previous suggestions/i.test(line.prose));
  return lines.slice(0, end === -1 ? undefined : end).flatMap((line) => {
    const importance = /^Suggestion importance\[1-10\]: (\d+)/.exec(line.prose)?.[1];
    const title = line.fold?.parent?.summary;
    if (importance === undefined || !title) return [];
    const applied = title.opensStruck || title.text.startsWith("✅");
    return [
      applied ? noFinding(line, "PR-Agent has marked it as applied") : rated(line, importance, title.text),
    ];
  });
}

/** PR-Agent is recognised by its layout, since a self-hosted one posts under any login. */
export const prAgent: Dialect = {
  name: "qodo",
  logins: [],
  read({ kind, lines }) {
    const first = firstText(lines);
    if (!first) return null;
    if (kind === "inline") return readInline(first, lines);
    const marks = first.prose.startsWith("PR Code Suggestions") ? readTable(lines) : [];
    return marks.length > 0 ? marks : null;
  },
};

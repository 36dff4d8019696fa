import { firstText } from "../markers.ts";
import { type Comment, type Dialect, finding, type Mark, noFinding } from "../reading.ts";
import { withWholeDiffs } from "./coderabbit/fences.ts";
import { isAddressed, LEVELS, OLD_KINDS, readHeader, titleBelow } from "./coderabbit/headers.ts";
import { readSummary } from "./coderabbit/summary.ts";

function readInline({ lines, rules }: Comment): Mark[] {
  const first = firstText(lines);
  const header =
    first && (readHeader(first.prose, LEVELS, rules) ?? readHeader(first.prose, OLD_KINDS, rules));
  if (!first || !header) return [];
  if (lines.some((line) => isAddressed(line, rules)))
    return [noFinding(first, "CodeRabbit has marked it as addressed")];
  return [
    finding(first, header.severity, titleBelow(first, lines.slice(lines.indexOf(first) + 1)), header.why),
  ];
}

export const coderabbit: Dialect = {
  name: "coderabbit",
  logins: ["coderabbitai[bot]"],
  repair: withWholeDiffs,
  read: (comment) => (comment.kind === "inline" ? readInline(comment) : readSummary(comment)),
};

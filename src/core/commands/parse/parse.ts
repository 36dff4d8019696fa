import { readDocument } from "../../markdown/read/document.ts";
import { startsEmailTail, startsSignature } from "../../markdown/read/email.ts";
import type { Line } from "../../markdown/read/line.ts";
import type { ParsedLine } from "./command.ts";
import { readCommand } from "./grammar.ts";

export type { ParsedLine } from "./command.ts";

function isOwnProse(line: Line): boolean {
  return line.hidden === null && !line.setApart && !line.opensStruck && line.cell === null;
}

/** The commands in a comment, and the near misses, in order. Other bots' commands are left out. */
export function parseCommands(body: string): readonly ParsedLine[] {
  if (!body.includes("/")) return [];
  const { source, lines } = readDocument(body);
  const typedAt = (index: number): string => source[index]?.trim() ?? "";

  const firstLines = lines.filter((line, index) => line.number !== lines[index - 1]?.number);
  const starts = firstLines
    .filter((line) => isOwnProse(line) && line.prose.startsWith("/"))
    .map((line) => line.number - 1)
    .filter((index) => readCommand(typedAt(index), "") !== null);

  const inCode = new Set(lines.filter((line) => line.hidden === "code").map((line) => line.number - 1));
  const hasTail = lines.some((line) => line.hidden === "email");
  const endsText = (index: number): boolean =>
    !inCode.has(index) && (startsSignature(typedAt(index)) || (hasTail && startsEmailTail(source, index)));

  return starts.flatMap((start, position): ParsedLine[] => {
    const next = starts[position + 1] ?? source.length;
    let end = start + 1;
    while (end < next && !endsText(end)) end++;
    const outcome = readCommand(source[start]?.trimStart() ?? "", source.slice(start + 1, end).join("\n"));
    if (outcome === null) return [];
    return [
      "name" in outcome
        ? { kind: "command", command: outcome }
        : { kind: "mistake", typed: typedAt(start), ...outcome },
    ];
  });
}

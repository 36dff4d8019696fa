import { readDocument } from "../../markdown/read/document.ts";
import { startsEmailTail, startsSignature } from "../../markdown/read/email.ts";
import type { Line } from "../../markdown/read/line.ts";
import { visibleMarkdown, visiblePlainText } from "../../markdown/visible/visible.ts";
import type { ParsedLine } from "./command.ts";
import { type Outcome, readCommand } from "./grammar.ts";

export type { ParsedLine } from "./command.ts";

function isOwnProse(line: Line): boolean {
  return line.hidden === null && !line.setApart && !line.opensStruck && line.cell === null;
}

function readLines(text: string): Outcome | null {
  const [line = "", ...below] = text.split("\n");
  return readCommand(line, below.join("\n"));
}

/** The commands in a comment, and the near misses, in order. Other bots' commands are left out. */
export function parseCommands(body: string, { isByEmail = false } = {}): readonly ParsedLine[] {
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
    const typed = source.slice(start, end).join("\n").trimStart();
    const asTyped = readLines(typed);
    const hasText = asTyped !== null && ("text" in asTyped || "reason" in asTyped);
    const visible = hasText ? (isByEmail ? visiblePlainText : visibleMarkdown)(typed) : null;
    const outcome = visible ? readLines(visible.text) : asTyped;
    if (outcome === null) return [];
    return [
      "name" in outcome
        ? { kind: "command", command: outcome, hidden: visible?.hidden ?? [] }
        : { kind: "mistake", typed: typedAt(start), ...outcome },
    ];
  });
}

import { readDocument } from "../../markdown/read/document.ts";
import { startsEmailTail, startsSignature } from "../../markdown/read/email.ts";
import type { Line } from "../../markdown/read/line.ts";
import { visibleMarkdown, visiblePlainText } from "../../markdown/visible/visible.ts";
import type { ParsedLine } from "./command.ts";
import { type Outcome, readCommand } from "./grammar.ts";
import { isQuestion, mentionOf, readMention } from "./mention.ts";

export type { ParsedLine } from "./command.ts";

function isOwnProse(line: Line): boolean {
  return line.hidden === null && !line.setApart && !line.opensStruck && line.cell === null;
}

function readLines(text: string): Outcome | null {
  const [line = "", ...below] = text.split("\n");
  return readCommand(line, below.join("\n"));
}

/**
 * The commands in a comment, and the near misses, in order. Other bots' commands are left out. Given the App's
 * login as `self`, a mention of it counts as `/sw ask`.
 */
export function parseCommands(
  body: string,
  { isByEmail = false, self }: { isByEmail?: boolean; self?: string | undefined } = {},
): readonly ParsedLine[] {
  const mayMention = self !== undefined && mentionOf(self).test(body);
  if (!mayMention && !body.includes("/")) return [];
  const { source, lines } = readDocument(body);
  const typedAt = (index: number): string => source[index]?.trim() ?? "";
  const toVisible = isByEmail ? visiblePlainText : visibleMarkdown;

  const firstLines = lines.filter((line, index) => line.number !== lines[index - 1]?.number);
  const starts = firstLines
    .filter((line) => isOwnProse(line) && line.prose.startsWith("/"))
    .map((line) => line.number - 1)
    .filter((index) => readCommand(typedAt(index), "") !== null);

  const inCode = new Set(lines.filter((line) => line.hidden === "code").map((line) => line.number - 1));
  const hasTail = lines.some((line) => line.hidden === "email");
  const endsText = (index: number): boolean =>
    !inCode.has(index) && (startsSignature(typedAt(index)) || (hasTail && startsEmailTail(source, index)));
  const endOfText = (start: number, limit = source.length): number => {
    let end = start + 1;
    while (end < limit && !endsText(end)) end++;
    return end;
  };

  const isInCommand = source.map(() => false);
  const commands = starts.flatMap((start, position): ParsedLine[] => {
    const end = endOfText(start, starts[position + 1]);
    const typed = source.slice(start, end).join("\n").trimStart();
    const asTyped = readLines(typed);
    const hasText = asTyped !== null && ("text" in asTyped || "reason" in asTyped);
    isInCommand.fill(true, start, hasText ? end : start + 1);
    const visible = hasText ? toVisible(typed) : null;
    const outcome = visible ? readLines(visible.text) : asTyped;
    if (outcome === null) return [];
    return [
      "name" in outcome
        ? { kind: "command", command: outcome, hidden: visible?.hidden ?? [] }
        : { kind: "mistake", typed: typedAt(start), ...outcome },
    ];
  });
  if (!mayMention) return withOneAsk(commands);

  const words = source
    .slice(0, endOfText(0))
    .filter((_, index) => !isInCommand[index])
    .join("\n");
  // Beside a command, a mention that asks nothing is only courtesy.
  const mention = commands.length === 0 || isQuestion(words) ? readMention(words, toVisible, self) : null;
  return withOneAsk(mention ? [mention, ...commands] : commands);
}

/** Joins all that a comment asks, since a comment gets one run. */
function withOneAsk(lines: readonly ParsedLine[]): readonly ParsedLine[] {
  const asks = lines.flatMap((line) =>
    line.kind === "command" && line.command.name === "ask" ? [{ line, text: line.command.text }] : [],
  );
  if (asks.length < 2) return lines;
  const command = { name: "ask", text: asks.map(({ text }) => text).join("\n\n") } as const;
  const hidden = [...new Set(asks.flatMap(({ line }) => line.hidden))];
  return [
    { kind: "command", command, hidden },
    ...lines.filter((other) => !asks.some(({ line }) => line === other)),
  ];
}

/** A mention of the App addresses it, and stands for `/sw ask` with the comment's words. */
import { readDocument } from "../../markdown/read/document.ts";
import type { Visible } from "../../markdown/visible/visible.ts";
import type { ParsedLine } from "./command.ts";
import { type Outcome, readCommand } from "./grammar.ts";

/** The name that people know the App by. Each installation's App has a login of its own, which works too. */
const USUAL_NAME = "slicewise";

const QUESTION_MARK = /\?(?![\p{L}\p{N}.=&])|[？؟]/u;
const OPENS_QUESTION =
  /^(?:what|why|how|which)\b|^(?:can|could|would|should|do|does|is|are) (?:you|we|i|there)\b/i;

const patterns = new Map<string, RegExp>();

/** Matches no longer login, team, package or e-mail address. A login has nothing that needs escaping. */
export function mentionOf(self: string): RegExp {
  const names = `${self.replace(/\[bot\]$/, "")}|${USUAL_NAME}`;
  const source = String.raw`(?<![\p{L}\p{N}@/])@(?:${names})(?:\[bot\])?(?![\p{L}\p{N}/-]|[._][\p{L}\p{N}])`;
  const pattern = patterns.get(self) ?? new RegExp(source, "iu");
  patterns.set(self, pattern);
  return pattern;
}

/** The lines that are the author's own words, with their code blanked out. */
function ownProse(text: string): string[] {
  return readDocument(text)
    .lines.filter(({ hidden, setApart }) => hidden === null && !setApart)
    .map(({ prose }) => prose);
}

export function isQuestion(text: string): boolean {
  return ownProse(text).some((line) => QUESTION_MARK.test(line) || OPENS_QUESTION.test(line));
}

/** What a comment's words ask of the App, or null if they do not mention it. */
export function readMention(
  typed: string,
  toVisible: (text: string) => Visible,
  self: string,
): ParsedLine | null {
  const mention = mentionOf(self);
  const mentions = (text: string): boolean => ownProse(text).some((line) => mention.test(line));
  // Both forms must hold it: a defused mention is whole again once its invisible character is left out.
  const visible = mentions(typed) ? toVisible(typed) : null;
  if (!visible || !mentions(visible.text)) return null;

  const whole = visible.text.trim();
  const rest = whole
    .replace(mention, "")
    .replace(/^[ \t,:]*/, "")
    .trim();
  const outcome = withoutRun(rest) ?? { name: "ask", text: whole.search(mention) === 0 ? rest : whole };
  return "name" in outcome
    ? { kind: "command", command: outcome, hidden: visible.hidden }
    : { kind: "mistake", typed: whole, ...outcome };
}

/** Deals with a mention that says nothing, or is an attempt at a command, so that no run is paid for. */
function withoutRun(words: string): Outcome | null {
  if (!/[\p{L}\p{N}]/u.test(words))
    return { problem: "A mention needs a question or a request beside it.", suggestion: "/sw ask TEXT" };
  const [first = "", ...below] = words.split("\n");
  const word = /^(?:please )?([a-z]+)(?:,? please)?[.!]?$/i.exec(words)?.[1]?.toLowerCase();
  const line = word ? `/sw ${word}` : first;
  const meant = readCommand(line, below.join("\n"));
  if (meant === null || ("name" in meant && (meant.name === "help" || meant.name === "ask"))) return meant;
  const suggestion = "name" in meant ? line : meant.suggestion;
  if (word && suggestion === "/sw help") return null;
  return { problem: "A command starts its own line, with no mention before it.", suggestion };
}

import { oneLine } from "../markdown/write/disarm.ts";
import { type Header, inCase, parseHeader, printHeader, shortened, STANDARD_TYPES } from "./header.ts";
import type { Style } from "./style.ts";

/** Repairing a proposed title or subject, so that it has the repository's style. */

/** What is known of a change, for a proposal that names no type. */
export interface Hint extends Partial<Pick<Header, "type" | "scope" | "isBreaking">> {
  /** The type to fall back on if the proposal's own words suggest none. */
  readonly otherwise?: string;
}

/** commitlint's usual limit is 100, and a merge adds the pull request's number. */
const LONGEST_HEADER = 90;

/** What people and agents write in place of a type. */
const SYNONYMS: readonly (readonly [RegExp, string])[] = [
  [/^(?:feature(?: request)?|enhancement|proposal|request)$/i, "feat"],
  [/^(?:bug(?: ?fix| report)?|hotfix|fixe[sd])$/i, "fix"],
  [/^(?:doc|documentation)$/i, "docs"],
  [/^tests$/i, "test"],
];

const TYPES_BY_WORDING: readonly (readonly [RegExp, string])[] = [
  [/^(?:add|support|allow|implement|introduce)\b/i, "feat"],
  [
    /^(?:fix|mend|repair|correct|prevent|handle|avoid|stop)\b|\b(?:bug|crash(?:es)?|broken|regression)\b/i,
    "fix",
  ],
  [/^document\b/i, "docs"],
  [/^(?:refactor|simplify|extract)\b/i, "refactor"],
  [/^(?:bump|upgrade)\b/i, "chore"],
];

/** An issue form's prefix, such as `[Bug]:` or `Feature request:`. */
const TAG = /^(?:\[([a-z ]{1,20})\]:?|([a-z ]{1,20}):) +(?=\S)/i;

export function conform(proposal: string, style: Style, hint: Hint = {}): string {
  const subject = oneLine(proposal);
  if (style.form === "conventional")
    return printHeader(shortened(headerOf(subject, style, hint), LONGEST_HEADER));
  const header = style.form === "plain" ? typedHeader(subject, STANDARD_TYPES) : null;
  return header
    ? inCase(header.description, style.firstLetter ?? "upper")
    : inCase(subject, style.firstLetter);
}

/** The subject as a conventional header, whatever form it came in. */
export function headerOf(subject: string, style: Pick<Style, "types" | "firstLetter">, hint: Hint): Header {
  const header = typedHeader(subject, style.types) ?? untypedHeader(subject, hint);
  return {
    ...header,
    isBreaking: header.isBreaking || hint.isBreaking === true,
    description: inCase(header.description.replace(/(?<=[^.])\.$/, ""), style.firstLetter),
  };
}

/** The subject as a conventional header, or null unless the subject itself names its type of change. */
export function typedHeader(subject: string, types: readonly string[]): Header | null {
  const typeFor = (word = ""): string | undefined =>
    types.find((type) => type === word.toLowerCase()) ?? firstMatch(SYNONYMS, word);
  const header = parseHeader(subject);
  const type = typeFor(header?.type);
  if (header && type) return { ...header, type };

  const [tag = "", bracketed, bare] = TAG.exec(subject) ?? [];
  const tagged = typeFor(bracketed ?? bare);
  return tagged
    ? { type: tagged, scope: null, isBreaking: false, description: subject.slice(tag.length) }
    : null;
}

/** Guesses a type for a subject that names none. The area in `shop-cli: add a command` becomes the scope. */
function untypedHeader(subject: string, hint: Hint): Header {
  const area = parseHeader(subject);
  const description = area?.description ?? subject;
  return {
    type: hint.type ?? firstMatch(TYPES_BY_WORDING, description) ?? hint.otherwise ?? "feat",
    scope: area ? (area.scope ?? area.type.toLowerCase()) : (hint.scope ?? null),
    isBreaking: area?.isBreaking ?? false,
    description,
  };
}

function firstMatch(table: readonly (readonly [RegExp, string])[], text: string): string | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

/**
 * Several changes that land as one commit take the most significant of their types, and are breaking if any
 * is.
 */
export function hintFromParts(parts: readonly Header[]): Hint {
  const type = STANDARD_TYPES.find((candidate) => parts.some((part) => part.type === candidate));
  return { type, isBreaking: parts.some(({ isBreaking }) => isBreaking) };
}

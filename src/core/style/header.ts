/** The first line of a conventional commit: `type(scope)!: description`. */
export interface Header {
  readonly type: string;
  readonly scope: string | null;
  readonly isBreaking: boolean;
  readonly description: string;
}

export type Case = "upper" | "lower";

/** The commit types that commitlint and the semantic pull request checks accept by default. */
export const STANDARD_TYPES: readonly string[] = [
  "feat",
  "fix",
  "perf",
  "refactor",
  "revert",
  "docs",
  "test",
  "build",
  "ci",
  "style",
  "chore",
];

const HEADER = /^([a-z][\w./-]{0,40}) ?(?:\(([^()]{0,60})\))?(!)? ?:( *)(\S.*)$/i;

/** Any word passes as the type, so `shop-cli: add a command` is read too. */
export function parseHeader(subject: string): Header | null {
  const [, type, scope, mark, space, description] = HEADER.exec(subject) ?? [];
  if (type === undefined || description === undefined) return null;
  // `std::vector` and `https://` have no space after their colon.
  if (!space && !STANDARD_TYPES.includes(type.toLowerCase())) return null;
  return { type, scope: scope?.trim() || null, isBreaking: mark !== undefined, description };
}

export function printHeader({ type, scope, isBreaking, description }: Header): string {
  return `${type}${scope ? `(${scope})` : ""}${isBreaking ? "!" : ""}: ${description}`;
}

/**
 * The case of the first letter, or null if the first word is a name with its own, as `README` or `parseDate`
 * is.
 */
export function caseOf(text: string): Case | null {
  const [, first] = /^(\p{L})\p{Ll}*(?:-\p{Ll}+)*(?: |$)/u.exec(text) ?? [];
  if (first === undefined) return null;
  return first === first.toLowerCase() ? "lower" : "upper";
}

export function inCase(text: string, wanted: Case | null): string {
  if (wanted === null || caseOf(text) === null) return text;
  return text.replace(/^./u, (first) => (wanted === "upper" ? first.toUpperCase() : first.toLowerCase()));
}

/** Drops whole words from the description's end, until the header fits. */
export function shortened(header: Header, maxLength: number): Header {
  const room = maxLength - printHeader({ ...header, description: "" }).length;
  if (header.description.length <= room) return header;
  const words = header.description
    .slice(0, Math.max(0, room + 1))
    .split(" ")
    .slice(0, -1);
  const description = words
    .join(" ")
    .replace(/(?: (?:an?|and|for|in|of|on|or|that|the|to|when|with))*[,;:.]?$/, "");
  return description ? { ...header, description } : header;
}

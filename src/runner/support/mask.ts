import { MIN_MASKED_LENGTH, MIN_REMNANT, spellingsOf } from "./spellings.ts";

/** Where the runner has cut a text, or where a program seems to have. */
const CUT = /(\n?\[… \d+ characters cut …\]\n?)|…|\.{3,}/g;
const BASE64_LINE = /^[A-Za-z\d+/]{4,}={0,2}$/gm;
const MIN_WRAPPED_LINE = 32;

type Range = readonly [start: number, end: number];

/** Hides each secret in every spelling, and what a cut or a wrapped line has left of one. */
export function mask(text: string, secrets: readonly string[]): string {
  const spellings = secrets.map(spellingsOf);
  const all = spellings.flatMap((spelt) => (spelt.ends.test(text) ? spelt.all : []));
  const ranges = [
    ...wholeIn(text, all),
    ...remnantsIn(text, all),
    ...spellings.flatMap(({ base64 }) => [...wrappedIn(text, base64)]),
  ];
  // Secrets may overlap, and replacing one at a time would leave part of the other.
  let [masked, position] = ["", 0];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    if (start >= position) masked += `${text.slice(position, start)}***`;
    position = Math.max(position, end);
  }
  return masked + text.slice(position);
}

/** The spellings in a file that give a secret away. */
export function secretsIn(content: Buffer | string, secrets: readonly string[]): string[] {
  const text = content.toString();
  const unwrapped = text.replace(/\s+/g, "");
  return secrets
    .map(spellingsOf)
    .flatMap(({ telling, base64 }) => [
      ...telling.filter((spelling) => text.includes(spelling)),
      ...base64.filter((spelling) => unwrapped.includes(spelling)),
    ]);
}

/** Rewrites each text in a value that came from JSON, including the names of its fields. */
export function mapTexts(value: unknown, rewrite: (text: string) => string): unknown {
  if (typeof value === "string") return rewrite(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, rewrite));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [rewrite(name), mapTexts(item, rewrite)]),
  );
}

function* wholeIn(text: string, spellings: readonly string[]): Generator<Range> {
  for (const spelling of spellings) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
      yield [at, at + spelling.length];
    }
  }
}

function* remnantsIn(text: string, spellings: readonly string[]): Generator<Range> {
  for (const { 0: cut, 1: ownNote, index: start } of text.matchAll(CUT)) {
    // An ellipsis is common in prose and code, so it takes a longer match to count.
    const least = ownNote ? MIN_REMNANT : MIN_MASKED_LENGTH;
    const end = start + cut.length;
    for (const spelling of spellings) {
      const before = overlap(text.slice(Math.max(start - spelling.length, 0), start), spelling);
      const after = overlap(spelling, text.slice(end, end + spelling.length));
      if (before >= least) yield [start - before, start];
      if (after >= least) yield [end, end + after];
    }
  }
}

/** `base64` and `openssl` break their output into lines, none of which need hold a whole spelling. */
function* wrappedIn(text: string, spellings: readonly string[]): Generator<Range> {
  for (const { 0: line, index } of text.matchAll(BASE64_LINE)) {
    const isPartOf = (spelling: string): boolean =>
      overlap(line, spelling) > 0 ||
      overlap(spelling, line) > 0 ||
      (line.length >= MIN_WRAPPED_LINE && spelling.includes(line));
    if (spellings.some(isPartOf)) yield [index, index + line.length];
  }
}

/** The length of the longest end of `left` with which `right` starts, or 0 if that is too short to count. */
function overlap(left: string, right: string): number {
  if (right.length < MIN_REMNANT) return 0;
  const head = right.slice(0, MIN_REMNANT);
  for (let at = left.indexOf(head, left.length - right.length); at >= 0; at = left.indexOf(head, at + 1)) {
    if (right.startsWith(left.slice(at))) return left.length - at;
  }
  return 0;
}

/**
 * A print is the hash of a short run of a post's letters. Prints find the post again in a comment, whatever
 * has become of its markup, spacing and line breaks. Ledgers store them, so how they are made never changes.
 */
import { decodeEntities } from "../markdown/read/tokens.ts";

/** The number of letters in a print. Every command that Slicewise offers bare is shorter. */
export const PRINT_LETTERS = 20;
const STRIDE = 16;
const BASE = 0x01000193;
const WEIGHT_OF_FIRST = Array.from({ length: PRINT_LETTERS }).reduce<number>(
  (weight) => Math.imul(weight, BASE),
  1,
);

/** What mail programs add, drop or mask: tags, markers, addresses, mentions and a fence's language. */
const UNSTABLE =
  /<\/?[a-z][^<>]*>|<!--[^<>]*-->|slicewise:[\w-]+|(?:https?:\/\/|mailto:)[^\s<>)\]]*|@[\w-]+|```\w+/gi;
const BEFORE_COMMAND = /(?<![\p{L}\p{N}])(?=\/[a-z])/u;

function stable(line: string): string {
  // A mail program may escape the entities that were in the Markdown.
  return decodeEntities(decodeEntities(line.replace(/\p{Cf}/gu, ""))).replace(UNSTABLE, "");
}

function onlyLetters(text: string): string {
  return text.toLowerCase().replace(/\P{L}+/gu, "");
}

export function lettersOf(line: string): string {
  return onlyLetters(stable(line));
}

/** The print of every run of letters, by the position at which it starts. */
export function everyPrint(letters: string): Int32Array {
  const prints = new Int32Array(Math.max(0, letters.length - PRINT_LETTERS + 1));
  let hash = 0;
  for (let at = 0; at < letters.length; at++) {
    const start = at - PRINT_LETTERS + 1;
    const leaving = start > 0 ? Math.imul(letters.charCodeAt(start - 1), WEIGHT_OF_FIRST) : 0;
    hash = (Math.imul(hash, BASE) + letters.charCodeAt(at) - leaving) | 0;
    if (start >= 0) prints[start] = hash;
  }
  return prints;
}

/**
 * Enough prints to cover each line and each command of a post, and to join it to the one before. They start
 * from the lines, so that an edit of a post adds few new ones.
 */
export function printsOf(post: string): number[] {
  const pieces = post
    .split("\n")
    .flatMap((line) => stable(line).split(BEFORE_COMMAND))
    .map(onlyLetters)
    .filter(Boolean);
  const all = everyPrint(pieces.join(""));
  const starts = new Set<number>();
  let start = 0;
  for (const { length } of pieces) {
    const last = start + length - PRINT_LETTERS;
    for (const at of [start - PRINT_LETTERS / 2, start, last]) starts.add(at);
    for (let at = start + STRIDE; at < last; at += STRIDE) starts.add(at);
    start += length;
  }
  return [...starts].flatMap((at) => all[Math.max(0, Math.min(at, all.length - 1))] ?? []);
}

export function packPrints(prints: readonly number[]): string {
  const bytes = Buffer.alloc(prints.length * 4);
  prints.forEach((print, index) => bytes.writeInt32BE(print, index * 4));
  return bytes.toString("base64");
}

export function unpackPrints(packed: string): number[] {
  const bytes = Buffer.from(packed, "base64");
  const prints: number[] = [];
  for (let at = 0; at + 4 <= bytes.length; at += 4) prints.push(bytes.readInt32BE(at));
  return prints;
}

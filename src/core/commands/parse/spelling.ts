import { distance } from "fastest-levenshtein";

function swapsNeighbours(typed: string, word: string): boolean {
  const at = word.split("").findIndex((letter, index) => letter !== typed[index]);
  return typed === word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2);
}

/** The number of typos between two words. Two swapped letters count as one. */
export function slips(typed: string, word: string): number {
  if (typed === word) return 0;
  if (Math.abs(typed.length - word.length) > 3) return Infinity;
  return swapsNeighbours(typed, word) ? 1 : distance(typed, word);
}

/** The word that `typed` was most likely meant to be, if any is close. */
export function nearest(typed: string, words: readonly string[]): string | undefined {
  return words
    .filter((word) => slips(typed, word) <= (word.length > 4 ? 2 : 1))
    .toSorted((a, b) => slips(typed, a) - slips(typed, b))[0];
}

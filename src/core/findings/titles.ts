import { groupBy } from "../model/group-by.ts";

/** Whether two titles name one finding. A wrong "yes" loses a finding, so both tests are strict. */

const MIN_WORDS_TO_CONTAIN = 3;

/** Whether two titles are equal but for case and punctuation, or one holds the other whole. */
export function isSameTitle(a: string, b: string): boolean {
  const [shorter = [], longer = []] = [words(a), words(b)].sort((x, y) => x.length - y.length);
  if (shorter.length === 0) return a === b;
  if (shorter.length < MIN_WORDS_TO_CONTAIN && shorter.length !== longer.length) return false;
  return ` ${longer.join(" ")} `.includes(` ${shorter.join(" ")} `);
}

/** Returns a function that finds the items with a given title, without comparing it to them all. */
export function titleIndex<Item>(
  items: readonly Item[],
  titleOf: (item: Item) => string,
): (title: string) => Item[] {
  const termsOf = (title: string): string[] => {
    const terms = [...new Set(words(title))];
    return terms.length > 0 ? terms : [title];
  };
  const byWord = groupBy(items, (item) => termsOf(titleOf(item)));
  const uses = (word: string): number => byWord.get(word)?.length ?? 0;
  const rarest = (title: string): string => termsOf(title).reduce((a, b) => (uses(b) < uses(a) ? b : a));
  const byRarestWord = groupBy(items, (item) => [rarest(titleOf(item))]);

  // Of two titles that match, the longer has every word of the shorter, and so its rarest.
  return (title) => {
    const longer = byWord.get(rarest(title)) ?? [];
    const shorter = termsOf(title).flatMap((word) => byRarestWord.get(word) ?? []);
    return [...new Set([...longer, ...shorter])].filter((item) => isSameTitle(title, titleOf(item)));
  };
}

/** Whether two titles share most of their words, which is enough for findings that also share a place. */
export function isSimilarTitle(a: string, b: string): boolean {
  const [first, second] = [new Set(words(a)), new Set(words(b))];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared > (first.size + second.size - shared) / 2;
}

export function wordCount(title: string): number {
  return words(title).length;
}

function words(title: string): string[] {
  return title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

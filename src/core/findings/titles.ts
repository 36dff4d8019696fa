import { groupBy } from "../model/group-by.ts";

/**
 * Whether two titles name one finding. The tests on words are strict, since a wrong "yes" there loses a finding. Those
 * on terms know a finding in other words.
 */

const MIN_WORDS_TO_CONTAIN = 3;
/** Fewer shared terms than this are chance. */
const MIN_SHARED_TERMS = 2;
/** A note has no place to confirm a likeness, and two short ones may differ only in the word that matters. */
const MIN_SHARED_BY_NOTES = 6;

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
  const keysOf = (title: string): string[] => {
    const terms = [...new Set(words(title))];
    return terms.length > 0 ? terms : [title];
  };
  const byWord = groupBy(items, (item) => keysOf(titleOf(item)));
  const uses = (word: string): number => byWord.get(word)?.length ?? 0;
  const rarest = (title: string): string => keysOf(title).reduce((a, b) => (uses(b) < uses(a) ? b : a));
  const byRarestWord = groupBy(items, (item) => [rarest(titleOf(item))]);

  // Of two titles that match, the longer has every word of the shorter, and so its rarest.
  return (title) => {
    const longer = byWord.get(rarest(title)) ?? [];
    const shorter = keysOf(title).flatMap((word) => byRarestWord.get(word) ?? []);
    return [...new Set([...longer, ...shorter])].filter((item) => isSameTitle(title, titleOf(item)));
  };
}

/** Whether two titles share most of their words, which is enough for findings that also share a place. */
export function isSimilarTitle(a: string, b: string): boolean {
  const [first, second] = [new Set(words(a)), new Set(words(b))];
  const shared = sharedTerms(first, second);
  return shared > (first.size + second.size - shared) / 2;
}

/** Words that say nothing of which fault is meant. */
const FILLER = new Set(
  `a an and are as at be but by can could does for from has have in is it its may not of on or should so still
  that the this to when will with again remains unresolved issue bug critical fix untitled finding`.split(
    /\s+/,
  ),
);

/** The stems of a text's telling words, by which a finding is known in other words. */
export function termsOf(text: string): ReadonlySet<string> {
  const telling = words(text).filter((word) => !FILLER.has(word));
  return new Set(telling.map((word) => (word.length > 4 ? word.replace(/(?:ing|ed|es|s|e)$/, "") : word)));
}

export function sharedTerms(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((term) => b.has(term)).length;
}

/** How many terms two texts share, or 0 if chance would explain it. */
export function sharedBeyondChance(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = sharedTerms(a, b);
  return shared >= MIN_SHARED_TERMS ? shared : 0;
}

/** Whether most of the shorter title's terms are in the other. */
export function isAlike(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return sharedBeyondChance(a, b) > 0.6 * Math.min(a.size, b.size);
}

/** Of the notes that say nearly the same, keeps the longest. */
export function distinctNotes(notes: readonly string[]): string[] {
  const kept = new Map<string, ReadonlySet<string>>();
  for (const note of notes.toSorted((a, b) => b.length - a.length)) {
    const terms = termsOf(note);
    const isRepeat = [...kept.values()].some(
      (other) => isAlike(terms, other) && sharedTerms(terms, other) >= MIN_SHARED_BY_NOTES,
    );
    if (!isRepeat) kept.set(note, terms);
  }
  return [...new Set(notes)].filter((note) => kept.has(note));
}

/** Pairs each item with at most one other, the highest scores first. A score of 0 makes no pair. */
export function bestPairs<A, B>(
  items: readonly A[],
  othersFor: (item: A) => readonly B[],
  score: (item: A, other: B) => number,
): Map<A, B> {
  const ranked = items
    .flatMap((item) => othersFor(item).map((other) => ({ item, other, value: score(item, other) })))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
  const pairs = new Map<A, B>();
  const taken = new Set<B>();
  for (const { item, other } of ranked) {
    if (pairs.has(item) || taken.has(other)) continue;
    pairs.set(item, other);
    taken.add(other);
  }
  return pairs;
}

export function wordCount(title: string): number {
  return words(title).length;
}

function words(title: string): string[] {
  return title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

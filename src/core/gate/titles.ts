/** Whether two titles name one finding. A wrong "yes" loses a finding, so both tests are strict. */

const MIN_WORDS_TO_CONTAIN = 3;

/** Equal but for case and punctuation, or one holds the other whole. */
export function isSameTitle(a: string, b: string): boolean {
  const [shorter = [], longer = []] = [words(a), words(b)].sort((x, y) => x.length - y.length);
  if (shorter.length === 0) return a === b;
  if (shorter.length < MIN_WORDS_TO_CONTAIN && shorter.length !== longer.length) return false;
  return ` ${longer.join(" ")} `.includes(` ${shorter.join(" ")} `);
}

/** Most of their words are shared: enough for two findings that also share a place. */
export function isSimilarTitle(a: string, b: string): boolean {
  const [first, second] = [new Set(words(a)), new Set(words(b))];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared > (first.size + second.size - shared) / 2;
}

function words(title: string): string[] {
  return title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

import { dialectOf } from "../dialects/bots.ts";
import type { ReadFinding } from "../dialects/reading.ts";
import type { Comment, Thread } from "../model/snapshot.ts";
import { isSameAuthor } from "./authors.ts";

/** Fewer shared words than this are chance. */
const MIN_SHARED_WORDS = 2;
/** Each finding is compared with each thread. Those beyond this stand alone, which only holds the merge longer. */
const MOST_COMPARED = 100;

/**
 * The thread that each of a summary's findings restates, for the bots that say things twice in different words.
 * Resolving the thread then clears both. A thread answers for one finding only, so that none is lost.
 */
export function restatedThreads(
  summary: Comment,
  findings: readonly ReadFinding[],
  threads: readonly Thread[],
): Map<ReadFinding, Thread> {
  const restated = new Map<ReadFinding, Thread>();
  const { login, isBot } = summary.author;
  if (!isBot || findings.length === 0 || !dialectOf(login)?.restatesThreads) return restated;
  const isTheirs = ({ comments: [first] }: Thread): boolean =>
    first !== undefined &&
    isSameAuthor(first.author.login, login) &&
    (summary.kind !== "review" || first.reviewId === summary.id);
  const free = new Map(
    threads
      .filter(isTheirs)
      .slice(-MOST_COMPARED)
      .map((thread) => [thread, wordsOf(thread.comments[0]?.body ?? "")]),
  );
  for (const found of findings.slice(0, MOST_COMPARED)) {
    const words = [...wordsOf(found.title)];
    const [best] = [...free]
      .filter(([thread]) => summary.kind === "review" || isAt(found, thread))
      .map(([thread, theirs]) => ({ thread, shared: words.filter((word) => theirs.has(word)).length }))
      .sort((a, b) => b.shared - a.shared);
    if (!best || best.shared < MIN_SHARED_WORDS) continue;
    restated.set(found, best.thread);
    free.delete(best.thread);
  }
  return restated;
}

/** A summary in the conversation belongs to no review, so it must name the thread's place. */
function isAt({ path, lines }: ReadFinding, { path: file, line }: Thread): boolean {
  return path === file && (!lines || (line !== null && lines[0] <= line && line <= lines[1]));
}

function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .slice(0, 2000)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{5,}/gu),
  );
}

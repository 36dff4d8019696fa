import { dialectOf } from "../dialects/bots.ts";
import type { ReadFinding, Reading } from "../dialects/reading.ts";
import type { Comment, Thread } from "../model/snapshot.ts";
import { isSameAuthor } from "./authors.ts";
import { bestPairs, sharedBeyondChance, termsOf } from "./titles.ts";

/** A free-form review may well hold faults that no thread does, so this share of a title must be in the thread. */
const MIN_SHARE_IN_FREE_FORM = 0.4;
/** Each finding is compared with each thread. Those beyond this stand alone, which only holds the merge longer. */
const MOST_COMPARED = 100;

/**
 * The thread that each of a summary's findings restates, for the bots that say things twice in different words, and
 * for any bot's free-form review. Resolving the thread then clears both. A thread answers for one finding only, so
 * that none is lost.
 */
export function restatedThreads(
  summary: Comment,
  { findings, dialect }: Reading,
  threads: readonly Thread[],
): Map<ReadFinding, Thread> {
  const { login, isBot } = summary.author;
  const isKnownTo = isBot && dialectOf(login)?.restatesThreads;
  if (!isBot || findings.length === 0 || !(isKnownTo || dialect === "general")) return new Map();
  const isTheirs = ({ comments: [first] }: Thread): boolean =>
    first !== undefined &&
    isSameAuthor(first.author.login, login) &&
    (summary.kind !== "review" || first.reviewId === summary.id);
  const own = threads
    .filter(isTheirs)
    .slice(-MOST_COMPARED)
    .map((thread) => ({ thread, terms: termsOf(thread.comments[0]?.body.slice(0, 2000) ?? "") }));
  const pairs = bestPairs(
    findings.slice(0, MOST_COMPARED),
    (found) => own.filter(({ thread }) => summary.kind === "review" || isAt(found, thread)),
    ({ title }, { terms }) => {
      const words = termsOf(title);
      const shared = sharedBeyondChance(words, terms);
      return isKnownTo || shared >= MIN_SHARE_IN_FREE_FORM * words.size ? shared : 0;
    },
  );
  return new Map([...pairs].map(([found, { thread }]) => [found, thread]));
}

/** A summary in the conversation belongs to no review, so it must name the thread's place. */
function isAt({ path, lines }: ReadFinding, { path: file, line }: Thread): boolean {
  return path === file && (!lines || (line !== null && lines[0] <= line && line <= lines[1]));
}

import { seenId } from "../ledger/names.ts";
import type { Finding } from "../ledger/state.ts";
import { groupBy } from "../model/group-by.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import { findingsOn } from "./findings.ts";
import type { ParsedFinding } from "./parsed-comments.ts";

/**
 * Leaves out the parsed findings that are already recorded, since a bot lists a finding that has no thread
 * again in each new summary.
 */
export function dropRepeats(
  turn: Turn,
  pull: Pull,
  comment: Comment,
  parsed: readonly ParsedFinding[],
): readonly ParsedFinding[] {
  if (!comment.author.isBot || parsed.every(({ thread }) => thread !== null)) return parsed;
  const earlier = findingsOn(turn.state, [pull.number]).filter(
    (finding) =>
      finding.threadId === null &&
      finding.comment?.id !== comment.id &&
      isSameAuthor(finding.author, comment.author.login) &&
      coversRepeatIn(turn, finding, comment),
  );
  const unclaimed = groupBy(earlier, (finding) => [wordsOf(finding)]);

  return parsed.filter((found) => {
    const original = found.thread === null ? unclaimed.get(wordsOf(found))?.shift() : undefined;
    if (!original) return true;
    for (const id of [
      seenId.repeatOfFinding(comment.id, original.id),
      seenId.repeatOfWords(comment.id, found),
    ]) {
      if (!turn.state.seen.has(id)) turn.record("item.seen", { id });
    }
    return false;
  });
}

/** Whether a parsed finding was once left out as a repeat, and so may still need an id of its own. */
export function wasRepeat(turn: Turn, comment: Comment, found: ParsedFinding): boolean {
  return turn.state.seen.has(seenId.repeatOfWords(comment.id, found));
}

function coversRepeatIn(turn: Turn, { id, cleared }: Finding, comment: Comment): boolean {
  if (cleared === null || cleared.how === "waived" || cleared.how === "dispute-accepted") return true;
  // A withdrawal or a dismissal takes back one summary, and not what another says.
  if (cleared.how === "withdrawn" || cleared.how === "dismissed") return false;
  // A repeat that is first seen after a fix or an approval means that the fault is back.
  return turn.state.seen.has(seenId.repeatOfFinding(comment.id, id));
}

function wordsOf({ severity, path, title }: Pick<ParsedFinding, "severity" | "path" | "title">): string {
  return JSON.stringify([severity, path, title]);
}

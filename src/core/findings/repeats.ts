import { seenId } from "../ledger/names.ts";
import type { Finding } from "../ledger/state.ts";
import { groupBy } from "../model/group-by.ts";
import { isAtLeast } from "../model/severity.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import { isAsWritten, isBeforeInstallation, isBeforeUpgrade, writtenAt } from "./bot-posts.ts";
import { findingsOn, isOpen } from "./findings.ts";
import type { ParsedComment, ParsedFinding } from "./parsed-comments.ts";
import { lastStatement, restate, wasMended } from "./statements.ts";
import { bestPairs, isAlike, sharedTerms, termsOf } from "./titles.ts";

/** Knows a finding again when its bot repeats it, or the pull request's author retells it. */

/** How far a fault's lines may have moved, and still be the same place. */
const NEARBY_LINES = 3;
/** A longer range takes in too much of a file to be a place. */
const LONGEST_PLACE = 40;

/**
 * Pairs the entries in a bot's comment with the findings that they repeat, and restates those. `listed` are the
 * findings that this comment still gives in their own words, which nothing else in it can repeat.
 */
export function recordRepeats(
  turn: Turn,
  pull: Pull,
  { comment, reviewId }: ParsedComment,
  entries: readonly ParsedFinding[],
  listed: ReadonlySet<Finding>,
): ReadonlyMap<ParsedFinding, Finding> {
  if (!comment.author.isBot || entries.length === 0) return new Map();
  const earlier = findingsOn(turn.state, [pull.number]).filter(
    (finding) =>
      !listed.has(finding) &&
      finding.comment?.requestsChanges === false &&
      isSameAuthor(finding.author, comment.author.login) &&
      (reviewId === null || finding.comment.reviewId !== reviewId) &&
      (isOpen(finding) || wasMended(finding) || isRuledOn(finding)),
  );
  if (comment.kind === "inline") return recordNewThread(turn, pull, comment, entries, earlier);
  const byThread = groupBy(earlier, ({ threadId }) => [threadId]);
  const terms = memoisedTerms();
  const repeats = bestPairs(
    entries,
    ({ thread }) => (thread ? (byThread.get(thread.id) ?? []) : earlier),
    (found, finding) => likeness(found, finding, terms),
  );
  for (const [found, finding] of repeats) {
    const id = seenId.repeatOfWords(comment.id, found);
    if (!found.thread && !turn.state.seen.has(id)) turn.record("item.seen", { id });
    restate(turn, pull, finding, comment, found);
  }
  return repeats;
}

/**
 * A bot may open a new thread for a finding that was cleared, which then moves there. While the first thread's
 * finding is open, the second may be a like fault, and resolving one must not clear both.
 */
function recordNewThread(
  turn: Turn,
  pull: Pull,
  comment: Comment,
  [found]: readonly ParsedFinding[],
  earlier: readonly Finding[],
): ReadonlyMap<ParsedFinding, Finding> {
  const thread = found?.thread;
  if (!found || comment !== thread?.comments[0]) return new Map();
  const markOf = ({ id }: Finding): string => seenId.repeatOfFinding(comment.id, id);
  const known = earlier.find(
    (finding) => turn.state.seen.has(markOf(finding)) && isAtLeast(finding.severity, found.severity),
  );
  if (known) return new Map([[found, known]]);
  // Only a comment that can reopen a finding may go without an id of its own.
  const isOld = isBeforeUpgrade(turn, comment.createdAt) || isBeforeInstallation(turn, comment.createdAt);
  if (isOld || !isAsWritten(comment)) return new Map();

  const entry: ParsedFinding = {
    ...found,
    thread: null,
    lines: thread.line === null ? undefined : [thread.line, thread.line],
  };
  const cleared = earlier.filter(
    (finding) =>
      ![null, thread.id].includes(finding.threadId) &&
      (lastStatement(pull, finding)?.writtenAt ?? Infinity) < comment.createdAt &&
      (wasMended(finding) || (isRuledOn(finding) && isNear(entry, finding.line))),
  );
  const pairs = bestPairs(
    [found],
    () => cleared,
    (_, finding) => likeness(entry, finding, termsOf),
  );
  for (const finding of pairs.values()) {
    turn.record("item.seen", { id: markOf(finding) });
    if (isRuledOn(finding)) continue;
    turn.record("finding.threaded", { id: finding.id, threadId: thread.id, url: comment.url });
    restate(turn, pull, finding, comment, { ...found, isStillThere: true });
  }
  return pairs;
}

/** Whether a parsed finding was once left out as a repeat, and so may still need an id of its own. */
export function wasRepeat(turn: Turn, comment: Comment, found: ParsedFinding): boolean {
  return turn.state.seen.has(seenId.repeatOfWords(comment.id, found));
}

/**
 * The entries by which a pull request's author only retells what others have found, as an answer to a review does.
 * A comment that opens with one plain label is no such answer, nor is a single line that makes a finding worse.
 */
export function recapIn(
  turn: Turn,
  pull: Pull,
  { comment, parsed }: ParsedComment,
): ReadonlySet<ParsedFinding> {
  const isPlainLabel = parsed.length === 1 && /^\s*\p{L}+:/u.test(comment.body);
  if (comment.author.login !== pull.author.login || isPlainLabel || isBeforeUpgrade(turn, writtenAt(comment)))
    return new Set();
  const others = findingsOn(turn.state, [pull.number]).filter(
    (finding) =>
      finding.source !== "slicewise" &&
      finding.author !== comment.author.login &&
      (finding.comment?.createdAt ?? finding.at) <= writtenAt(comment),
  );
  const isOneLine = parsed.length === 1 && !/^#/m.test(comment.body);
  const terms = memoisedTerms();
  const retells = (found: ParsedFinding, { title, severity }: Finding): boolean =>
    isAlike(terms(found.title), terms(title)) && (!isOneLine || isAtLeast(severity, found.severity));
  return new Set(parsed.filter((found) => others.some((finding) => retells(found, finding))));
}

function isNear({ lines }: ParsedFinding, line: number | null): boolean | undefined {
  return lines && line !== null && lines[1] - lines[0] <= LONGEST_PLACE
    ? line >= lines[0] - NEARBY_LINES && line <= lines[1] + NEARBY_LINES
    : undefined;
}

function isRuledOn({ cleared }: Finding): boolean {
  return cleared?.how === "waived" || cleared?.how === "dispute-accepted";
}

/**
 * How surely an entry repeats a finding, or 0 if it does not. A wrong guess about an open or a mended finding only
 * lends the entry its id. One about a waived finding would lose the entry, and so needs more.
 */
function likeness(found: ParsedFinding, finding: Finding, terms: typeof termsOf): number {
  if (!isAtLeast(finding.severity, found.severity)) return 0;
  if (found.path !== null && finding.path !== null && found.path !== finding.path) return 0;
  const titles = [finding.title, finding.statement?.title ?? finding.title];
  const isSameFile = found.path !== null && found.path === finding.path;
  if (titles.includes(found.title) && (found.path === finding.path || !isRuledOn(finding)))
    return finding.severity === found.severity ? 100 : 99;
  if (found.thread) return 50;
  // A milder remark at the same place is more often about the fix. It gets its own id, so nothing is lost.
  if (found.severity !== finding.severity && !found.isStillThere && !isRuledOn(finding)) return 0;

  const own = terms(found.title);
  const shared = Math.max(...titles.map((title) => sharedTerms(own, terms(title))));
  const inWords = titles.some((title) => isAlike(own, terms(title)));
  const inPlace = isSameFile ? isNear(found, finding.line) : undefined;
  const signs = [inWords, inPlace, found.isStillThere && isSameFile].filter(Boolean).length;
  const isRepeat = isRuledOn(finding)
    ? signs >= 2 && shared > 0
    : found.isStillThere
      ? signs > 0
      : (inWords && inPlace !== false) || (inPlace === true && shared > 0);
  return isRepeat ? signs + shared / (own.size + 1) : 0;
}

function memoisedTerms(): typeof termsOf {
  const known = new Map<string, ReadonlySet<string>>();
  return (title) => {
    const terms = known.get(title) ?? termsOf(title);
    known.set(title, terms);
    return terms;
  };
}

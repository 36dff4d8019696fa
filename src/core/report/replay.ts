/** What the gate would have made of one merged pull request. */
import { commandsOf } from "../commands/parse/of-comment.ts";
import { observeChangeRequests } from "../findings/change-requests.ts";
import { endingOf, type Ending } from "../findings/endings.ts";
import { observeFindings } from "../findings/observe.ts";
import { parseComments, type ParsedComment, unratedThreads } from "../findings/parsed-comments.ts";
import { awaitBots } from "../gate/awaited-bots.ts";
import { observeCoverage } from "../gate/coverage.ts";
import type { Coverage } from "../gate/input.ts";
import type { Finding } from "../ledger/state.ts";
import { commentsOn, type Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isLate, type Merge, reviewsAt } from "./merge.ts";
import { mayHaveClearedMore, observeOwnClearances } from "./own-clearances.ts";
import { inTurnAtMerge, type Setting } from "./turn.ts";

export interface ReplayedFinding extends Finding {
  readonly ending: Ending;
  /** Null if the finding has no thread, or one about a whole file. */
  readonly linesChanged: boolean | null;
  readonly isThreadResolved: boolean;
}

export interface Replay {
  readonly merge: Merge;
  /** The findings of writers and of all bots, listed or not. */
  readonly findings: readonly ReplayedFinding[];
  readonly coverage: Coverage;
  /** What the gate would have said, if it was still waiting for a bot in `review.waitFor`. */
  readonly waiting: string | null;
  /** These three have one login for each thread or finding. */
  readonly unlabelledThreads: readonly string[];
  readonly lateFindings: readonly string[];
  readonly strangersFindings: readonly string[];
  /** Whether a writer gave `/sw waive`. Its ids were those of the server's ledger, so it cannot be replayed. */
  readonly hasWaiver: boolean;
  /** Whether Slicewise may have cleared a finding that shows as open. */
  readonly mayHaveOwnClearance: boolean;
}

export function replay(merge: Merge, setting: Setting): Replay {
  const { config, writers } = setting;
  const bots = commentsOn(merge.pull).flatMap(({ author }) => (author.isBot ? [author.login] : []));
  const moreBots = [...new Set([...config.review.moreBots, ...bots])].filter((bot) => bot !== setting.self);
  const withEveryBot = { ...setting, config: { ...config, review: { ...config.review, moreBots } } };

  return inTurnAtMerge(merge, withEveryBot, (turn, pull) => {
    observeEarlierRequests(turn, merge, pull);
    const waiting = turn.settle(() => {
      observeFindings(turn, pull, { isOwn: false });
      observeOwnClearances(turn, pull);
      return awaitBots(turn, pull);
    });
    const counts = (login: string): boolean => writers.has(login) || bots.includes(login);
    const late = parseComments(turn, merge.pull, false).filter(({ comment }) => isLate(merge, comment));
    const inTime = parseComments(turn, pull, false);
    return {
      merge,
      findings: findingsOf(turn, merge),
      coverage: observeCoverage(turn, pull, "none"),
      waiting: waiting?.headline ?? null,
      unlabelledThreads: unlabelledThreads(turn, pull, inTime, writers),
      lateFindings: authorsOf(late).filter(counts),
      strangersFindings: authorsOf(inTime).filter((login) => !counts(login)),
      hasWaiver: commentsOn(pull)
        .filter(({ author }) => writers.has(author.login))
        .flatMap((comment) => commandsOf(comment, turn.situation))
        .some((line) => line.kind === "command" && ["waive", "waive-all"].includes(line.command.name)),
      mayHaveOwnClearance: mayHaveClearedMore(turn, pull),
    };
  });
}

/** The rules see only a person's last stance, so a request for changes that was met is shown to them as it came. */
function observeEarlierRequests(turn: Turn, merge: Merge, pull: Pull): void {
  const stances = pull.reviews.filter(({ state, author }) => state !== "COMMENTED" && !author.isBot);
  for (const { createdAt } of stances)
    observeChangeRequests(turn, { ...pull, reviews: reviewsAt(merge, createdAt) });
}

function findingsOf({ state }: Turn, { pull, linesChanged }: Merge): ReplayedFinding[] {
  const resolved = new Set(pull.threads.filter(({ isResolved }) => isResolved).map(({ id }) => id));
  return [...state.findings.values()].flatMap((finding) => {
    const ending = endingOf(finding);
    const thread = finding.threadId ?? "";
    const ofThread = {
      linesChanged: linesChanged.get(thread) ?? null,
      isThreadResolved: resolved.has(thread),
    };
    return ending ? [{ ...finding, ending, ...ofThread }] : [];
  });
}

/** A summary's entry for a thread is that thread's finding, and so is left out. */
function authorsOf(comments: readonly ParsedComment[]): string[] {
  return comments.flatMap(({ comment, parsed }) =>
    parsed.filter(({ thread }) => !thread || comment.kind === "inline").map(() => comment.author.login),
  );
}

/** The gate names only bots' open threads. Here resolved ones count too, and so do writers'. */
function unlabelledThreads(
  turn: Turn,
  pull: Pull,
  comments: readonly ParsedComment[],
  writers: ReadonlySet<string>,
): string[] {
  const rated = new Set(comments.flatMap(({ parsed }) => parsed.map(({ thread }) => thread)));
  const ofWriters = pull.threads
    .filter((thread) => !rated.has(thread))
    .flatMap((thread) => thread.comments[0]?.author.login ?? [])
    .filter((login) => writers.has(login) && login !== pull.author.login);
  const threads = pull.threads.map((thread) => ({ ...thread, isResolved: false }));
  return [...unratedThreads(turn, { ...pull, threads }), ...ofWriters];
}

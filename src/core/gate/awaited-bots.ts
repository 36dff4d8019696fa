import { sameBot } from "../dialects/bots.ts";
import { type BotPost, botPosts } from "../findings/bot-posts.ts";
import { isSameChange } from "../findings/changes.ts";
import {
  findingsOn,
  isOpen,
  setSystemBlockers,
  type SystemBlocker,
  wasWaived,
} from "../findings/findings.ts";
import { causeKey, isCauseOfKind, occasion, writeName } from "../ledger/names.ts";
import * as say from "../messages/awaited-bots.ts";
import { blockerAdvice } from "../messages/findings.ts";
import type { Pull } from "../model/snapshot.ts";
import { MINUTE } from "../model/time.ts";
import { fingerprint } from "../review/diff.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";
import { isAgainstBase } from "./coverage.ts";

/**
 * Waits for the bots in `review.waitFor` to review the change. One that declines, or is too long about it, becomes a
 * system blocker, which lapses when it does review and which a writer can waive.
 */
export function awaitBots(turn: Turn, pull: Pull): Progress | null {
  const { review, limits } = turn.config;
  const posts = review.waitFor.length > 0 ? botPosts(turn, pull) : [];
  const awaited: string[] = [];
  const blockers: SystemBlocker[] = [];
  for (const bot of new Set(review.waitFor)) {
    const own = posts.filter(({ comment }) => sameBot(bot, comment.author.login));
    if (hasReviewed(turn, pull, own)) continue;
    // The change names the wait and its waiver, so that an update from the base starts neither again.
    const change = fingerprint(turn.facts.diff(pull.baseHead, pull.head), pull.head);
    const key = causeKey.awaitedBot(bot, change);
    if (wasWaived(turn.state, pull.number, "awaited-bot", key)) continue;
    // Most bots leave a draft alone, so the wait starts when it is ready.
    if (pull.isDraft) {
      awaited.push(bot);
      continue;
    }
    const last = own.findLast(({ commit, at }) => commit === pull.head && at >= (pull.readyAt ?? 0));
    const notice = last && last.kind !== "review" && last.kind !== "threads" ? last.kind : null;
    const wait = {
      occasion: occasion.botReview(pull.number, bot, change),
      limit: limits.checkMinutes * MINUTE,
    };
    if (turn.keepWaiting(wait).isOverdue || notice === "quota" || notice === "skipped")
      blockers.push({
        key,
        url: last?.comment.url ?? null,
        ...say.noReview(bot, notice, turn.config),
      });
    else awaited.push(bot);
  }
  setSystemBlockers(turn, pull.number, "awaited-bot", blockers);
  return awaited.length > 0 ? say.waitingFor(awaited) : null;
}

/** Asks a person about each bot that has not come, where there is no task to do so. */
export function askAboutBots(turn: Turn, pull: Pull): Progress | null {
  const blockers = findingsOn(turn.state, [pull.number]).filter(
    (finding) => isCauseOfKind(finding.cause, "awaited-bot") && isOpen(finding),
  );
  const person = turn.state.stop?.by ?? pull.author.login;
  for (const blocker of blockers) {
    const body = say.askAbout(person, blocker);
    turn.tryWrite(writeName.botMissing(blocker.id), () => ({ kind: "comment", issue: pull.number, body }));
  }
  const [first] = blockers;
  if (!first) return null;
  const ask = { occasion: occasion.findingsOfPeople(pull.number, first.seq), advice: blockerAdvice(first) };
  return { headline: first.title, ask };
}

function hasReviewed(turn: Turn, pull: Pull, posts: readonly BotPost[]): boolean {
  // A bot may post its threads one by one while it is still at work.
  const isBusy = posts.some(({ kind, commit }) => kind === "status" && commit === pull.head);
  const reviews = posts.filter(
    (post) =>
      (post.kind === "review" || (post.kind === "threads" && !isBusy)) && isAgainstBase(turn, pull, post),
  );
  if (reviews.some(({ commit }) => commit === pull.head)) return true;
  const reviewed = reviews.at(-1)?.commit;
  return !!reviewed && !isBusy && isSameChange(turn, pull, reviewed, pull.head);
}

import { sameBot } from "../dialects/bots.ts";
import type { Actor } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

export type Standing = "writer" | "bot" | "stranger" | "unlisted-bot";

/** Looks up all of these authors at once, and gives back a way to ask after each. */
export function standingsOf(turn: Turn, authors: readonly Actor[]): (author: Actor) => Standing {
  const people = authors.filter(({ isBot }) => !isBot).map(({ login }) => login);
  const writers = turn.facts.writers(people, { fresh: false });
  return ({ login, isBot }) => {
    if (!isBot) return writers.has(login) ? "writer" : "stranger";
    return turn.config.review.bots.some((listed) => sameBot(listed, login)) ? "bot" : "unlisted-bot";
  };
}

/** A person may hold a bot's bare name, so a bot's aliases count only between bots. */
export function isSameAuthor(a: string, b: string): boolean {
  return a === b || (a.endsWith("[bot]") && b.endsWith("[bot]") && sameBot(a, b));
}

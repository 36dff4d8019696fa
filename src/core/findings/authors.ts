import { sameBot } from "../dialects/bots.ts";
import { isListed } from "../dialects/listed.ts";
import type { Actor } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

export type Standing = "writer" | "bot" | "stranger" | "unlisted-bot";

/** Looks up all these authors at once, and returns a function that gives each one's standing. */
export function standingsOf(turn: Turn, authors: readonly Actor[]): (author: Actor) => Standing {
  const people = authors.filter(({ isBot }) => !isBot).map(({ login }) => login);
  const writers = turn.facts.writers(people, { fresh: false });
  return ({ login, isBot }) => {
    if (!isBot) return writers.has(login) ? "writer" : "stranger";
    return isListed(turn.config, login) ? "bot" : "unlisted-bot";
  };
}

/**
 * Whether two logins are one author. Aliases count only between bots, since a person may hold a bot's bare
 * name.
 */
export function isSameAuthor(a: string, b: string): boolean {
  return a === b || (a.endsWith("[bot]") && b.endsWith("[bot]") && sameBot(a, b));
}

/** Looks a bot up in the config, under any of its names. */
import { sameBot } from "./bots.ts";

interface BotLists {
  readonly review: Readonly<Record<"bots" | "moreBots" | "waitFor", readonly string[]>>;
}

/** Whether a bot's findings count. The caller must know that the login is a bot's. */
export function isListed({ review }: BotLists, login: string): boolean {
  return [...review.bots, ...review.moreBots, ...review.waitFor].some((listed) => sameBot(listed, login));
}

/** A bot's value in a section that is keyed by login. The last wins, since a base config's come first. */
export function settingFor<Value>(
  section: Readonly<Record<string, Value>>,
  login: string,
): Value | undefined {
  return Object.entries(section).findLast(([name]) => sameBot(name, login))?.[1];
}

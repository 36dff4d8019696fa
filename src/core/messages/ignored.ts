/** What the gate says of the bots' comments that it does not count, with the config that would count them. */
import type { GateInput } from "../gate/input.ts";
import { groupBy } from "../model/group-by.ts";
import { blocks, inWords, name, section, some } from "./format.ts";

const MOST_NAMED = 10;

/** A login as a config can hold it without quotes. */
function inConfig(login: string): string {
  return login.replace(/\[bot\]$/i, "").replace(/[^\w-]/g, "");
}

export function lineThatLists(bots: readonly string[]): string {
  return `review: { moreBots: [${bots.map(inConfig).join(", ")}] }`;
}

export function lineThatRates(bots: readonly string[]): string {
  return `comments: { unlabelled: { ${bots.map((bot) => `${inConfig(bot)}: IMPORTANT`).join(", ")} } }`;
}

/** `authors` has one login for each comment. */
function paragraph(
  authors: readonly string[],
  lead: string,
  line: (bots: readonly string[]) => string,
): string {
  if (authors.length === 0) return "";
  const byBot = [...groupBy(authors, (login) => [login])];
  const counts = byBot.map(([login, { length }]) => `${length} by ${name(login)}`);
  const bots = byBot.slice(0, MOST_NAMED).map(([login]) => login);
  return blocks(
    `${lead}: ${inWords(some(counts, MOST_NAMED))}. To count them, add this to \`.github/slicewise.yml\` on the default branch:`,
    `\`\`\`yaml\n${line(bots)}\n\`\`\``,
  );
}

export function ignoredBots({ uncounted, unrated = [] }: GateInput): string {
  const unlisted = uncounted.filter(({ isBot }) => isBot).map(({ author }) => author);
  return section(
    "Not counted",
    blocks(
      paragraph(unlisted, "Findings by bots that the config does not list", lineThatLists),
      paragraph(unrated, "Open threads that give no severity", lineThatRates),
    ),
  );
}

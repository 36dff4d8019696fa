import type { Cost } from "../ledger/events.ts";
import { fenced, inline, prose } from "../markdown/write/defuse.ts";
import { clean } from "../markdown/write/disarm.ts";

/** Small pieces of layout. Unless a function says otherwise, what it is given must be safe already. */

const NUMBERS = new Intl.NumberFormat("en-US");

export const RUN_OUTCOMES = {
  running: "running",
  done: "done",
  failed: "refused",
  doubted: "gave up",
  outage: "outage",
  dropped: "dropped",
} as const;

export type Part = string | false | null | undefined;

/** Paragraphs, leaving out those that do not apply. */
export function blocks(...parts: readonly Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function bullets(items: readonly Part[]): string {
  return items
    .filter(Boolean)
    .map((item) => `- ${item}`)
    .join("\n");
}

/** Untrusted lines as a list. */
export function bulletsOf(texts: readonly string[]): string {
  return bullets(texts.map((text) => inline(text, 1000)));
}

/** A heading and its body, or nothing if the body is empty. */
export function section(heading: string, body: Part): string {
  return body ? `### ${heading}\n\n${body}` : "";
}

/** As `section`, in half the height. */
export function labelled(label: string, body: Part): string {
  return body ? `**${label}:**\n\n${body}` : "";
}

/** Untrusted prose after a label. If it opens with a paragraph, that shares the label's line and the rest is folded. */
export function runIn(label: string, text: string, maxLength: number): string {
  const [, first = text.trim(), rest = ""] = /^([^]*?)\n[ \t\r]*\n([^]*)/.exec(text.trim()) ?? [];
  if (first === "" || !isOneParagraph(first)) return labelled(label, prose(text, maxLength));
  return blocks(`**${label}:** ${inline(first, maxLength)}`, folded("More", prose(rest, maxLength)));
}

/** Whether a text has no second paragraph, list, table, heading, quotation or fence. */
export function isOneParagraph(text: string): boolean {
  return !/^[ \t]*(?:$|```|~~~|[>|#]|[-*+] |\d+[.)] )/m.test(text.trim().replaceAll("\r", ""));
}

/**
 * A collapsed block, or nothing if the body is empty. The summary is HTML, so keep untrusted text out of it.
 */
export function folded(summary: string, body: Part): string {
  return body ? `<details><summary>${summary}</summary>\n\n${body}\n\n</details>` : "";
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  return [headings, headings.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** The first `most` items, and a line that counts the rest. */
export function some(items: readonly string[], most: number): string[] {
  return items.length <= most ? [...items] : [...items.slice(0, most), `… and ${items.length - most} more`];
}

/** One of our own commands, in a block that GitHub gives a copy button. */
export function toCopy(command: string): string {
  return `\`\`\`\n${command}\n\`\`\``;
}

/** Untrusted text, word for word. */
export function verbatim(text: string, maxLength = 4000): string {
  return fenced(text, "text", maxLength);
}

export function link(text: string, url: string | null | undefined): string {
  return url && /^https?:\/\/[^\s<>()]+$/.test(url) ? `[${text}](${url})` : text;
}

/** An untrusted path, as the end of an address that `link` will take. */
export function pathInUrl(path: string): string {
  return clean(path)
    .split("/")
    .map((part) => encodeURIComponent(part).replaceAll("(", "%28").replaceAll(")", "%29"))
    .join("/");
}

/** An @-mention, which notifies the person. Use it only for those who must act. */
export function mention(login: string): string {
  return /^[\w-]+$/.test(login) && login !== "ghost" ? `@${login}` : name(login);
}

/** Names an account without notifying it. */
export function name(login: string): string {
  return inline(login);
}

/** Only none rounds to 0%, and only all to 100%. */
export function percentage(part: number, whole: number): string {
  const percent = Math.round((100 * part) / whole);
  return `${part === 0 || part === whole ? percent : Math.min(Math.max(percent, 1), 99)}%`;
}

export function short(sha: string): string {
  return sha.slice(0, 7);
}

export function count(amount: number, noun: string): string {
  return `${NUMBERS.format(amount)} ${amount === 1 ? noun : `${noun}s`}`;
}

/** Joins items as "a, b and c" or, past `most` items, as "a, b and 3 more". */
export function inWords(items: readonly string[], most = Infinity): string {
  const named = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return named.length < 2 ? named.join("") : `${named.slice(0, -1).join(", ")} and ${named.at(-1)}`;
}

export function usd(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

/** A cost in dollars. An unknown cost is never shown as zero. */
export function spending({ usd: known, isComplete }: Cost): string {
  if (isComplete) return usd(known);
  return known > 0 ? `${usd(known)} plus an unknown amount` : "an unknown amount";
}

/** A shorter form of `spending`, for a table's cell. */
export function price({ usd: known, isComplete }: Pick<Cost, "usd" | "isComplete">): string {
  if (isComplete) return usd(known);
  return known > 0 ? `at least ${usd(known)}` : "unknown";
}

export function costLine(cost: Cost, runs: number): string {
  const tokens = cost.inputTokens + cost.outputTokens;
  const parts = [
    spending(cost),
    tokens > 0 && count(tokens, "token"),
    count(runs, "run"),
    count(cost.minutes, "Actions minute"),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function timestamp(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** Untrusted text's first line, as a title. It is still untrusted. */
export function firstLine(text: string): string {
  const line = text
    .split("\n")
    .find((candidate) => /[\p{L}\p{N}]/u.test(candidate) && !/^\s*(?:```|>)/.test(candidate));
  const characters = Array.from(line?.trim() ?? "See the comment");
  return characters.length > 120 ? `${characters.slice(0, 119).join("")}…` : characters.join("");
}

/** A held pull request, as it is shown. */

import { blockTokens, inlineTokens } from "../markdown/read/tokens.ts";
import type { HeldPull, Hold } from "../model/held-pull.ts";
import { isoTime, presentUrl, type TaskName, webUrl } from "./values.ts";

export interface HeldPullView extends Omit<HeldPull, "holds" | "number">, TaskName {
  /** When its gate stopped being green, if that is known. */
  readonly since: string | null;
  /** Here each `how` is plain text, with commands in backticks. */
  readonly holds: readonly Hold[];
}

export function viewHeldPull(repository: string, pull: HeldPull, since: number | null): HeldPullView {
  const present = (url: string | null): string | null => presentUrl(webUrl(url), pull.url, repository);
  return {
    repository,
    ...pull,
    url: present(pull.url),
    since: since === null ? null : isoTime(since),
    holds: pull.holds.map((hold) => ({ ...hold, url: present(hold.url), how: plainAdvice(hold.how) })),
  };
}

/** The lead of one of our own Markdown texts. Its sections and logs are left to GitHub. */
function plainAdvice(markdown: string): string {
  const lines: string[] = [];
  for (const { type, content } of blockTokens(markdown)) {
    if (["heading_open", "html_block", "table_open"].includes(type)) break;
    if (type === "fence" && /^\/.*\n?$/.test(content)) lines.push(`\`${content.trim()}\``);
    if (type === "inline") lines.push(plainLine(content));
  }
  return lines.join(" ");
}

function plainLine(markdown: string): string {
  const parts = inlineTokens(markdown).map(({ type, content }) => {
    if (type === "code_inline") return `\`${content}\``;
    return type.endsWith("break") ? " " : content;
  });
  return parts.join("");
}

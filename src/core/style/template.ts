import { blockTokens } from "../markdown/read/tokens.ts";
import { clean, head } from "../markdown/write/disarm.ts";
import { blockCloser } from "../markdown/write/fit.ts";
import type { Template } from "../model/facts.ts";

/** Choosing a repository's pull request template, and taking it apart. */

export interface Section {
  /** The heading's lines as the template has them, or "" for the text before the first heading. */
  readonly heading: string;
  readonly text: string;
  /** Whether the next heading is a deeper one, so that this section asks nothing itself. */
  readonly isParent: boolean;
}

const MAX_CHARACTERS = 20_000;

const NAMES_BY_TYPE: Readonly<Record<string, RegExp>> = {
  feat: /feat|enhance/i,
  fix: /bug|fix/i,
  docs: /doc/i,
};

/** Many templates ask their questions in bold, with no `#`. */
const BOLD_HEADING = /^(?:[-*] )?\*\*[^*]+\*\*:?(?: \(.*\))?$/;
const BOLD_LEVEL = 7;
const FRONT_MATTER = /^---\n(?:\w+:.*\n)+---\n/;

/** Chooses the template that GitHub fills in by itself, or else the one named for this `type` of change. */
export function chooseTemplate(templates: readonly Template[], type: string): string | null {
  const [chosen] = [/^pull_request_template\b/i, NAMES_BY_TYPE[type], /default|general/i, /^/].flatMap(
    (pattern) => templates.filter(({ name }) => pattern?.test(name)),
  );
  return head(clean(chosen?.text ?? ""), MAX_CHARACTERS).trim() || null;
}

/** Splits a template at its headings. HTML comments are dropped, since they only advise whoever fills it in. */
export function sectionsOf(template: string): Section[] {
  const text = template
    .replace(FRONT_MATTER, "")
    .replace(/(`+)[^`\n]*\1|<!--[^]*?(?:-->|$)/g, (match) => (match.startsWith("`") ? match : ""));
  const lines = (text + blockCloser(text)).split("\n").map((line) => line.trimEnd());
  const headings = blockTokens(lines.join("\n")).flatMap(({ type, tag, map, level }) => {
    if (!map) return [];
    const [start, end] = map;
    if (type === "heading_open" && level === 0) return [{ start, end, depth: Number(tag.slice(1)) }];
    const isBold = type === "paragraph_open" && BOLD_HEADING.test(lines[start] ?? "");
    return isBold ? [{ start, end: start + 1, depth: BOLD_LEVEL }] : [];
  });
  return [{ start: 0, end: 0, depth: 0 }, ...headings].map(({ start, end, depth }, index) => {
    const next = headings[index];
    const body = lines.slice(end, next?.start).join("\n");
    return {
      heading: lines.slice(start, end).join("\n"),
      text: body.replace(/\n{3,}/g, "\n\n").replace(/^\n+|\n+$/g, ""),
      isParent: next !== undefined && next.depth > depth,
    };
  });
}

/** Finds what a text points to. Give it only what GitHub draws, so that nothing hidden can bring anything in. */
import type { Token } from "markdown-it";
import { type Definitions, parseBlocks, parseInline } from "./parser.ts";

export interface Reference {
  readonly kind: "link" | "image";
  /** A URL or a path, or an issue in short, as `#12` or `owner/name#12`. */
  readonly address: string;
  /** Whether it stands in a quote, where it may be someone else's. */
  readonly isQuoted: boolean;
}

const MAY_REFER = /#\d|gh-\d|:\/\/|\]\(|<img|<a /i;
/** What GitHub makes a link of in plain prose. */
const AUTOLINK =
  /https?:\/\/[^\s<>]{0,300}[\w/]|(?<![\w&/.-])(?:(?:[\w.-]{1,40}\/[\w.-]{1,100})?#|gh-)\d+\b/gi;
const TAG = /<img src="([^"]+)">|<a href="([^"]+)">/g;

type Target = Omit<Reference, "isQuoted">;

/** The references outside code, in order. */
export function referencesIn(visible: string): Reference[] {
  if (!MAY_REFER.test(visible)) return [];
  const definitions: Definitions = {};
  let quotes = 0;
  return parseBlocks(visible, definitions).flatMap(({ type, content, nesting }) => {
    if (type.startsWith("blockquote_")) quotes += nesting;
    const isProse = type === "inline" || type === "footnote";
    const targets = isProse
      ? targetsAmong(parseInline(content, definitions))
      : type === "html_block"
        ? targetsInHtml(content)
        : [];
    return targets.map((target) => ({ ...target, isQuoted: quotes > 0 }));
  });
}

function targetsAmong(tokens: readonly Token[]): Target[] {
  let isInLink = false;
  return tokens
    .flatMap((token): Target[] => {
      const { type, content } = token;
      if (type.startsWith("link_")) isInLink = type === "link_open";
      if (type === "link_open") return [{ kind: "link", address: String(token.attrGet("href") ?? "") }];
      if (type === "image") return [{ kind: "image", address: String(token.attrGet("src") ?? "") }];
      if (type === "html_inline") return targetsInHtml(content);
      if (type !== "text" || isInLink) return [];
      return [...content.matchAll(AUTOLINK)].map(([typed]) => ({
        kind: "link",
        address: typed.replace(/^gh-(?=\d+$)/i, "#"),
      }));
    })
    .filter(({ address }) => address !== "");
}

function targetsInHtml(html: string): Target[] {
  return [...html.matchAll(TAG)].map(([, image, link = ""]) =>
    image === undefined ? { kind: "link", address: link } : { kind: "image", address: image },
  );
}

/** What mail programs, and people who paste, make of a post. */

import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: true });
const escaped = (text: string) => markdown.utils.escapeHtml(text);

function asText(post: string, { cell = " ", link = (_url: string) => "" } = {}): string {
  const text = markdown
    .render(post)
    .replace(/<a href="([^"]*)">(.*?)<\/a>/g, (_, url, words) => words + escaped(link(url)))
    .replace(/<\/t[dh]>\n(?=<t[dh])/g, cell)
    .replace(/<[^>]*>/g, "");
  return text
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&quot;", '"')
    .replaceAll("&amp;", "&");
}

export const FORMATS: Record<string, (post: string) => string> = {
  markdown: (post) => `${post}\n\n<!-- slicewise:k3x9 -->`,
  "markdown with no marks": (post) => post.replace(/```\w*|[`*#]/g, ""),
  html: (post) => markdown.render(post),
  text: (post) => asText(post),
  "text with addresses": (post) => asText(post, { cell: "\t", link: (url) => ` <${url}>` }),
  "text with a line for each cell": (post) => asText(post, { cell: "\n" }),
  "escaped text": (post) => escaped(asText(post, { cell: "" })).replaceAll(". ", ".&nbsp;"),
  "text with no blank lines": (post) => asText(post).replace(/\n+/g, "\n"),
};

export function wrapped(text: string, width: number): string {
  return text.replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) +`, "g"), "$1\n");
}

export const HEADERS = [
  "On Mon, 5 Jan 2026 at 09:14, slicewise[bot] ***@***.***>\nwrote:",
  "---- On Mon, 05 Jan 2026 09:14:00 +0100 slicewise[bot] wrote ----",
  "From: slicewise[bot] ***@***.***>\nSent: Monday, January 5, 2026 9:14 AM\nTo: owner/words\nImportance: High",
  "________________\nVon: slicewise[bot] ***@***.***>\n\nGesendet: Montag, 5. Januar 2026 09:14\n\nPriority: High",
  "Le 5 janv. 2026 à 09:14, slicewise[bot] a écrit :",
  "--------&nbsp;原始邮件&nbsp;--------\n发件人: ***@***.***&gt;;\n发送时间: 2026年1月5日 上午9:14\n主题: Re: [owner/words] More words (PR #8)\n\n\nslicewise[bot] left a comment (owner/words#8)",
  "---- Replied Message ----\n| From | ***@***.***> |\n| Date | 01/05/2026 09:14 |",
  "пн, 5 янв. 2026 г. в 09:14, slicewise[bot] ***@***.***>:",
  "2026年1月5日(月) 9:14 slicewise[bot]:",
];

export const FOOTER =
  "—\nReply to this email directly, view it on GitHub, or unsubscribe.\nMessage ID: ***@***.***>";

import type { HiddenKind } from "../markdown/visible/visible.ts";
import { inWords, link } from "./format.ts";

/** Tells writers what agents were not given. */

export interface HiddenText {
  readonly place: "description" | "comment";
  readonly url: string;
  readonly kinds: readonly (HiddenKind | "email")[];
}

const KINDS: Readonly<Record<HiddenText["kinds"][number], string>> = {
  comment: "HTML comments",
  html: "HTML tags and attributes",
  link: "the hidden parts of links and images",
  markdown: "Markdown that draws nothing",
  characters: "invisible characters",
  email: "what looks like an e-mail's quoted message",
};

/** This is small print in a post that is made anyway, since most often it means only a template's hints. */
export function leftOut(found: readonly HiddenText[]): string {
  if (found.length === 0) return "";
  const kinds = [...new Set(found.flatMap((text) => text.kinds))].map((kind) => KINDS[kind]);
  const places = found.map(({ place, url }) =>
    link(place === "comment" ? "a comment" : "the description", url),
  );
  return `<sub>Agents read only what GitHub shows. Left out of ${inWords(places, 5)}: ${inWords(kinds)}.</sub>`;
}

export function leftOutOfCommand(kinds: readonly HiddenKind[]): string {
  const what = inWords(kinds.map((kind) => KINDS[kind]));
  return `Agents read only what GitHub shows, so your command's text goes on without ${what}. To keep such text, put it in backticks.`;
}

export function leftOutOfSubIssues(numbers: readonly number[]): string {
  return `Agents were not given the text that GitHub does not show in ${inWords(
    numbers.map((number) => `#${number}`),
    10,
  )}.`;
}

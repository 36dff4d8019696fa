import type { Omission } from "../ledger/events.ts";
import type { HiddenKind } from "../markdown/visible/visible.ts";
import { code } from "../markdown/write/defuse.ts";
import { groupBy } from "../model/group-by.ts";
import { bullets, inWords, link } from "./format.ts";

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

const WHY: Readonly<Record<Omission["why"], string>> = {
  "not-a-writer": "written by someone without write access",
  hidden: "GitHub does not show it",
  cut: "the post is too long",
  "no-room": "there was no room",
  "not-vouched": "no writer wrote or linked it. To pass it on, link it in a comment",
  changed: "it changed after it was linked. Read it, and link it in a new comment",
  missing: "there is no such issue",
  "other-repository": "it is in another repository. Copy what matters into a comment",
  "not-attached": "the image is hosted elsewhere. Attach it to a comment",
  "not-an-image": "of attachments, agents get only PNG, JPEG, GIF and WebP images. Paste text into a comment",
  "not-shown": "GitHub draws it too small to read, or draws another in its place",
  "too-large": "the image is over 5 MB. Attach a smaller one",
  unavailable: "the server could not fetch the image from GitHub",
  "old-action": "the installed Action is too old for images. Run `slicewise init`, and commit the result",
};

export function notPassedOn(omitted: readonly Omission[]): string {
  if (omitted.length === 0) return "";
  const lines = [...groupBy(omitted, ({ why }) => [why])].map(
    ([why, all]) => `${inWords(all.map(nameOf), 5)}: ${WHY[why]}.`,
  );
  return `**Not passed on to agents:**\n\n${bullets(lines)}`;
}

/** Anyone may have written an address, so only GitHub's own for a post becomes a link. */
function nameOf({ what, why }: Omission): string {
  if (why === "hidden" || why === "cut") return link("part of a post", what);
  return why !== "not-attached" && /^[a-z ]*(?:#\d+)?$/.test(what) ? what : code(what);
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

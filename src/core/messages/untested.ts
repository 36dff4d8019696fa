import { code } from "../markdown/write/defuse.ts";
import type { Reason, Untested, UntestedLines } from "../model/untested.ts";
import { count, inWords, link, pathInUrl } from "./format.ts";

/** What is said about the lines that no test needs. */

/** How many places a list links to, unless it is the one to read. */
const LINKS = { toRead: 20, other: 4 };

/** One item for each reason, the lines to read first. */
export function untestedItems(untested: Untested | null | undefined): string[] {
  if (!untested) return [];
  const item = (reason: Reason, most: number, lead: (amount: string) => string): string[] => {
    const places = untested.lines.filter((lines) => lines.reason === reason);
    const largestFirst = places.toSorted((a, b) => lengthOf(b) - lengthOf(a));
    const links = (places.length > most ? largestFirst : places).map((lines) => linkTo(lines, untested));
    return places.length === 0 ? [] : [`${lead(amountOf(places))}: ${inWords(links, most)}`];
  };
  return [
    ...item("unneeded", LINKS.toRead, (amount) =>
      amount === "1 line"
        ? "⚠️ **Read this line.** The tests of this change still pass when it is taken back"
        : `⚠️ **Read these ${amount}.** The tests of this change still pass when they are taken back`,
    ),
    ...item(
      "no-time",
      LINKS.other,
      (amount) => `There was no time, under \`limits.hunkSeconds\`, to check whether a test needs ${amount}`,
    ),
    ...item("unclear", LINKS.other, (amount) => `It could not be checked whether a test needs ${amount}`),
  ];
}

export function allNeeded(untested: Untested | null | undefined): string {
  return untested?.lines.length === 0
    ? "**No untested lines:** a test fails when any changed hunk of source is taken back."
    : "";
}

function amountOf(places: readonly UntestedLines[]): string {
  const lines = places.reduce((sum, each) => sum + lengthOf(each), 0);
  const files = places.filter(({ range }) => range === null).length;
  return inWords(
    [lines > 0 && count(lines, "line"), files > 0 && count(files, "large change")].filter(
      (part) => part !== false,
    ),
  );
}

function lengthOf({ range }: UntestedLines): number {
  return range ? range.last - range.first + 1 : 0;
}

function linkTo({ commit, path, range, isRemoved }: UntestedLines, { repositoryUrl }: Untested): string {
  const numbers = range ? [...new Set([range.first, range.last])] : [];
  const anchor = range ? `?plain=1#${numbers.map((number) => `L${number}`).join("-")}` : "";
  const label = code(range ? `${path}:${numbers.join("-")}` : path);
  const url = `${repositoryUrl}/blob/${commit}/${pathInUrl(path)}${anchor}`;
  return `${link(label, url)}${isRemoved ? " (removed)" : ""}`;
}

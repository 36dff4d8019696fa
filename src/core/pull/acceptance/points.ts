import { writersComments } from "../../briefing/comments.ts";
import { linkedIssuesOf, linksIn } from "../../briefing/linked-issues.ts";
import { Omissions } from "../../briefing/omissions.ts";
import { commentSource, descriptionSource, type Source } from "../../briefing/sources.ts";
import { readDocument } from "../../markdown/read/document.ts";
import type { Item, Line } from "../../markdown/read/line.ts";
import { isResolved, theRest } from "../../messages/pull-sheet.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { type Description, visibleDescription } from "../../words/visible-words.ts";

/** The points of a sheet. Code takes them from people's words, so that no model can leave one out. */

const MAX_POINTS = 30;
const LONGEST_POINT = 500;

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|implement(?:s|ed)?):?\s+(\S+)/gi;
const CRITERIA = /acceptance|criteria|done when|definition of done|requirements|expected/i;
/** The parts of a template that say how to see a fault, or what its author has read. */
const NOT_ASKED_FOR =
  /reproduc|\bsteps\b|actual|current|environment|version|system|checklist|before submitting|type of|related|alternative|out of scope|non-goal|context/i;

/**
 * The issues that a pull request closes, or that the command links, and what they ask for. An issue counts only if
 * a writer wrote or linked it. With none, the points are the description's.
 */
export function pointsFor(turn: Turn, pull: Pull, command: Comment): { issues: number[]; points: string[] } {
  const { number } = pull;
  const description = visibleDescription(pull);
  // The sheet tells what was left out from the auditor's brief, which meets the same omissions.
  const omissions = new Omissions();
  const meant = [commentSource(number, command), closedBy(turn, number, pull)];
  const numbers = new Set(
    meant.flatMap((source) => linksIn(turn, source, omissions)).map((link) => link.number),
  );
  const comments = numbers.size > 0 ? writersComments(turn, number, pull.comments, omissions) : [];
  // Other comments may vouch for these issues, but what else they link must not take their room.
  const vouching = comments.toReversed().map((comment) => commentSource(number, comment));
  const issues = linkedIssuesOf(
    turn,
    [...meant, ...vouching],
    command.createdAt,
    omissions,
    numbers,
  ).issues.filter((issue) => issue.kind === "issue");
  // A bug's title says what must no longer hold.
  const texts = issues.map(({ title, body }) => ({ title: isResolved(title), body }));
  const points = [...new Set((texts.length > 0 ? texts : [description]).flatMap(pointsIn))];
  return { issues: issues.map((issue) => issue.number), points: atMost(points) };
}

/**
 * The references that follow a word such as "Fixes", and those in the sidebar. A link there takes write access, but
 * an App may have that, so it counts for no more than the description's.
 */
export function closedBy({ facts }: Turn, pull: number, description: Description): Source {
  const lines = readDocument(visibleDescription(description).body).lines.filter(isOwnWords);
  const named = lines.flatMap(({ prose }) => [...prose.matchAll(CLOSING)].map(([, target]) => target));
  return descriptionSource(pull, [...named, ...facts.get("sidebarIssues", { pull })].join(" "));
}

/** The items of a text's lists, and only those under a heading such as "Done when" if it has one. Or else its title. */
export function pointsIn({ title, body }: Description): string[] {
  let heading = "";
  const listed = readDocument(body)
    .lines.filter(isOwnWords)
    .flatMap((line) => {
      if (isHeading(line)) heading = line.text;
      return line.item
        ? [{ heading, item: outermost(line.item), text: line.text.replace(/^\[[ x]\]\s*/i, "") }]
        : [];
    });
  const criteria = listed.filter((line) => CRITERIA.test(line.heading));
  const chosen = criteria.length > 0 ? criteria : listed.filter((line) => !NOT_ASKED_FOR.test(line.heading));
  const points = [...groupBy(chosen, ({ item }) => [item]).values()]
    .map((lines) => lines.map(({ text }) => text).join(" "))
    .filter((text) =>
      /\p{L}/u.test(text.replace(CLOSING, (all, target: string) => (/#\d|\/\d/.test(target) ? "" : all))),
    );
  return (points.length > 0 ? points : [title]).map(shortened);
}

function isOwnWords({ hidden }: Line): boolean {
  return hidden === null || hidden === "ticked";
}

function isHeading({ role, item, text, bold: [bold] }: Line): boolean {
  return (
    role !== "text" ||
    (item === null && (text.endsWith(":") || (bold?.start === 0 && bold.end === text.length)))
  );
}

function outermost(item: Item): Item {
  return item.parent ? outermost(item.parent) : item;
}

function shortened(text: string): string {
  const characters = Array.from(text.trim());
  return characters.length > LONGEST_POINT
    ? `${characters.slice(0, LONGEST_POINT - 1).join("")}…`
    : text.trim();
}

/** What there is no room for stays on the sheet, as one last point. */
function atMost(points: readonly string[]): string[] {
  if (points.length <= MAX_POINTS) return [...points];
  return [...points.slice(0, MAX_POINTS - 1), theRest(points.length - MAX_POINTS + 1)];
}

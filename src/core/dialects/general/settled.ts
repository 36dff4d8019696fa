/** Takes back the findings that a comment only repeats in order to say what became of them. */
import type { Fold, Line } from "../../markdown/read/line.ts";
import { type Mark, noFinding } from "../reading.ts";
import { bare, withoutLead } from "./ornament.ts";
import { isAllBold } from "./titles.ts";

const STATUS = /^(?:status|resolution|response) ?[:：] ?(.*)/i;
/** "Completed", "Outdated" and "Removed" are left out, since a reviewer says them of a review or a fault. */
const ANSWER =
  /^(?:already |now |fully )?(?:fixed|resolved|addressed|handled|corrected|done|implemented|applied|adopted|acknowledged|accepted|agreed|noted|declined|rejected|disputed|disagreed?|dismissed|deferred|tracked|skipped|w(?:on['’]?t|ill(?: not)?) ?fix|by design|intentional|false positive|invalid|not (?:applicable|an issue|a bug)|n\/a|no (?:action|changes?)(?: needed| required)?|out of scope)(?:$| ?[.,;:!(–—-]| (?:in|by|as|with|via|to|for|and|&) )/i;
/** The work has gone to another issue, which the status names. */
const MOVED =
  /^(?:follow[- ]?up|moved|filed|postponed)(?: (?:issue|pr|filed|opened|in|to|as)){0,3}:? \(?#\d+\)?\.?$/i;
const STILL_OPEN = /\b(?:not|but|still|partial(?:ly)?|unresolved|remaining|new|be|until|once|if)\b|n['’]t\b/i;

const DONE = "(?:fixed|resolved|addressed)";
const SETTLED_TITLE = new RegExp(
  String.raw`^(?:previously )?${DONE}(?:$|:| \(| (?:since|in|from)\b|(?: \w+){0,2} (?:issues|findings|items|comments|bugs)\b)|\b(?:issues?|findings?|concerns?|comments|items|blockers?|bugs?)\W+(?:(\d+)/\1 |(?:\w+ ){0,2})${DONE}(?: \(\d+\))?\W*$`,
  "i",
);
/** In a title, these ask for a fix or admit to a fault. */
const DEMAND = /\b(?:open|known|outstanding|want|like|needs?|needing|must|should|get)\b/i;
/** Only someone who answers a review opens a comment so. */
const ANSWERS_TITLE = new RegExp(
  String.raw`^(?:(?:review )?fixes applied|(?:review |pr )?(?:feedback|comments) ${DONE}|addressed (?:\w+ ){0,2}(?:review|feedback|comments))$`,
  "i",
);
/** After a plain sentence this may be part of it: "a job jumps from queued -> done". */
const OUTCOME = new RegExp(
  String.raw` (?:→|[-=]>|[–—-]) (?:${DONE}|done)(?<commit> in [\da-f]{7,40})?[.!]?$| ✅$`,
  "iu",
);
const MARKED_DONE = new RegExp(
  String.raw`(?:[✅✔]\uFE0F? ?|[([])(?:now )?${DONE}(?: in [\da-f]{7,40})?[)\].! ✅]*$|${DONE} ?✅$`,
  "iu",
);
const COUNT_WITH_REMARK = /^\d+ ?\([^()]*\)\.?$/;
const SETTLED_COUNT = /^0|\b(?:fixed|resolved|addressed|tracked|deferred|acknowledged|declined)\b/i;

/** A plain `status: done` under a plain label is more likely pasted output, and one after a list is not an item's. */
function belongsTo(status: Line, { role, bold, item, number }: Line): boolean {
  if (item && !status.item && status.number > number + 1) return false;
  return role !== "text" || bold.length + status.bold.length > 0;
}

function isAnswer(status: string): boolean {
  return (ANSWER.test(status) || MOVED.test(status)) && !/\b(?:still|partial(?:ly)?)\b/i.test(status);
}

function wordsOf({ prose }: Line): string {
  return withoutLead(bare(prose));
}

function isSettledTitle(title: Line, isInAnswer: boolean): boolean {
  const words = wordsOf(title);
  return (isInAnswer || SETTLED_TITLE.test(words)) && !STILL_OPEN.test(words) && !DEMAND.test(words);
}

function isMarkedDone({ prose, role, bold }: Line): boolean {
  const end = prose.slice(-80);
  const outcome = OUTCOME.exec(end);
  if (!outcome) return MARKED_DONE.test(end);
  const followsTitle = bold.at(-1)?.end === prose.length - outcome[0].length;
  const isTicked = outcome[0] === " ✅" && (role === "heading" || MARKED_DONE.test(end));
  return followsTitle || isTicked || outcome.groups?.["commit"] !== undefined;
}

/** `lines` are the author's own words. */
export function withoutSettled(marks: readonly Mark[], lines: readonly Line[]): Mark[] {
  const raised = new Map(marks.flatMap((mark) => ("severity" in mark ? [[mark.line, mark] as const] : [])));
  if (raised.size === 0) return [...marks];
  const hasCounts = lines.some((line) => line.prose.includes(":") && /^[\p{L} ]+: \d+$/u.test(wordsOf(line)));
  const [first] = lines;
  let answers = first?.role === "heading" && ANSWERS_TITLE.test(wordsOf(first)) ? first : undefined;
  const reasons = new Map<number, Mark>();
  const settle = (line: Line, why: string): unknown => reasons.set(line.number, noFinding(line, why));

  let latest: Line | undefined;
  let statusColumn: Line["cell"] = null;
  let title: { readonly fold: Fold | null; readonly isSettled: boolean } | undefined;
  for (const [index, line] of lines.entries()) {
    const mark = raised.get(line.number);
    const isTitle = line.role !== "text" || (!line.item && !line.cell && isAllBold(line));
    if (line.role === "heading") latest = undefined;
    if (line.role === "heading" && line !== answers && line.level <= (answers?.level ?? 0))
      answers = undefined;
    if (isTitle) title = { fold: line.fold, isSettled: isSettledTitle(line, answers !== undefined) };
    if (mark) {
      latest = line;
      const isListed = (line.item ?? line.cell) !== null && title?.isSettled && title.fold === line.fold;
      // Alone, `Blockers: 1 (the key is logged)` is all that the comment says of that fault.
      const isCount =
        COUNT_WITH_REMARK.test(mark.title) &&
        (hasCounts || raised.size > 1 || SETTLED_COUNT.test(mark.title));
      if (isCount) settle(line, "it is a count");
      else if (isListed && !STILL_OPEN.test(line.prose)) settle(line, "it is listed as fixed");
      else if (isMarkedDone(line)) settle(line, "it is marked as fixed");
    }
    if (!latest && !line.cell) continue;
    const words = wordsOf(line);
    if (line.cell?.row === 0 && STATUS.test(`${words}:`)) statusColumn = line.cell;
    const isStatusCell =
      line.cell?.table === statusColumn?.table && line.cell?.column === statusColumn?.column;
    if (mark && line.cell && isStatusCell && isAnswer(words)) settle(line, "its status answers it");
    const isTickedOff =
      lines[index - 1] === latest && latest?.role === "heading" && !mark && line.prose.startsWith("✅");
    const status = STATUS.exec(words)?.[1] ?? (isTickedOff && !STILL_OPEN.test(words) ? words : "");
    if (latest && isAnswer(status) && belongsTo(line, latest)) settle(latest, "its status answers it");
  }
  return marks.map((mark) => ("severity" in mark && reasons.get(mark.line)) || mark);
}

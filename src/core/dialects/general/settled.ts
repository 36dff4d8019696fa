/** Takes back the findings that a comment only repeats in order to say what became of them. */
import type { Fold, Line } from "../../markdown/read/line.ts";
import { type Mark, noFinding } from "../reading.ts";
import { bare, withoutLead } from "./ornament.ts";
import { isAllBold } from "./titles.ts";

const STATUS = /^(?:status|resolution|response) ?[:：] ?(.*)/i;
const ANSWER =
  /^(?:already |now |fully )?(?:fixed|resolved|addressed|done|implemented|applied|acknowledged|accepted|agreed|noted|declined|rejected|disputed|dismissed|deferred|tracked|skipped|w(?:on['’]?t|ill(?: not)?) ?fix|by design|intentional|false positive|invalid|not (?:applicable|an issue|a bug)|n\/a|no (?:action|changes?)(?: needed| required)?|out of scope)(?:$| ?[.,;:!(–—-]| (?:in|by|as|with|via|to|for|and|&) )/i;
const STILL_OPEN = /\b(?:not|but|still|partial(?:ly)?|unresolved|remaining|new|be|until|once|if)\b|n['’]t\b/i;

const DONE = "(?:fixed|resolved|addressed)";
const SETTLED_TITLE = new RegExp(
  String.raw`^(?:previously )?${DONE}(?:$|:| \(| (?:since|in|from)\b|(?: \w+){0,2} (?:issues|findings|items|comments|bugs)\b)|\b(?:issues?|findings?|concerns?|comments|items|blockers?|bugs?)\W+(?:\w+ ){0,2}${DONE}(?: \(\d+\))?\W*$`,
  "i",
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

function isAnswer({ prose }: Line): boolean {
  const status = STATUS.exec(withoutLead(bare(prose)))?.[1] ?? "";
  return ANSWER.test(status) && !/\b(?:still|partial(?:ly)?)\b/i.test(status);
}

function isSettledTitle(title: Line | null | undefined): boolean {
  const words = withoutLead(bare(title?.prose ?? ""));
  return SETTLED_TITLE.test(words) && !STILL_OPEN.test(words);
}

/** `lines` are the author's own words. */
export function withoutSettled(marks: readonly Mark[], lines: readonly Line[]): Mark[] {
  const raised = new Map(marks.flatMap((mark) => ("severity" in mark ? [[mark.line, mark] as const] : [])));
  if (raised.size === 0) return [...marks];
  const hasCounts = lines.some(({ prose }) => /^[\p{L} ]+: \d+$/u.test(withoutLead(bare(prose))));
  const reasons = new Map<number, Mark>();
  const settle = (line: Line, why: string): unknown => reasons.set(line.number, noFinding(line, why));

  let latest: Line | undefined;
  let title: { readonly fold: Fold | null; readonly isSettled: boolean } | undefined;
  for (const line of lines) {
    const mark = raised.get(line.number);
    const isTitle = line.role !== "text" || (!line.item && !line.cell && isAllBold(line));
    if (line.role === "heading") latest = undefined;
    if (isTitle) title = { fold: line.fold, isSettled: isSettledTitle(line) };
    if (mark) {
      latest = line;
      const isListed = (line.item ?? line.cell) !== null && title?.isSettled && title.fold === line.fold;
      // Alone, `Blockers: 1 (the key is logged)` is all that the comment says of that fault.
      const isCount =
        COUNT_WITH_REMARK.test(mark.title) &&
        (hasCounts || raised.size > 1 || SETTLED_COUNT.test(mark.title));
      if (isCount) settle(line, "it is a count");
      else if (isListed && !STILL_OPEN.test(line.prose)) settle(line, "it is listed as fixed");
      else if (MARKED_DONE.test(line.prose.slice(-80))) settle(line, "it is marked as fixed");
    }
    if (latest && isAnswer(line) && belongsTo(line, latest)) settle(latest, "its status answers it");
  }
  return marks.map((mark) => ("severity" in mark && reasons.get(mark.line)) || mark);
}

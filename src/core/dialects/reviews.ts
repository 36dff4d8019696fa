import type { Line } from "../markdown/read/line.ts";
import { bare } from "./general/ornament.ts";

const REVIEW_TITLE =
  /\b(?:code|pr|pull request|security|codex) review\b(?! effort)|^(?:(?:re|follow-up|final|updated|second|third|incremental)[ -]?){0,2}review(?:$|:| [-–—(#]| (?:round|summary|complete|results?|of|for)\b)|^(?:greptile (?:overview|summary)|pull request overview|pr reviewer guide)/i;
const VERDICT =
  /^(?:lgtm\b|no actionable comments were generated|actionable comments posted|(?:no|\d+) (?:new )?issues? found|found \d+ issues?|review completed?\b|codex review: didn['’]t find)|^(?:\w+ ){1,2}(?:finished reviewing|reviewed your changes)\b/i;
/** A summary's title comes early. Later ones, such as "Review details", belong to something else. */
const OPENING_LINES = 6;

/** Whether a bot's summary is laid out as a finished review, even one that found nothing. */
export function looksLikeReview(lines: readonly Line[]): boolean {
  return lines
    .filter(({ text }) => text !== "")
    .slice(0, OPENING_LINES)
    .some(({ role, prose, bold }) => {
      const words = bare(prose);
      const isTitle = role !== "text" || bold[0]?.end === prose.length;
      return VERDICT.test(words) || (isTitle && REVIEW_TITLE.test(words.replace(/[ `]+$/, "")));
    });
}

import type { Line } from "../markdown/read/line.ts";
import { firstText, hasComment } from "./markers.ts";
import type { Notice } from "./reading.ts";

interface Banner {
  readonly notice: Notice;
  /** Matches an HTML comment anywhere in the body. */
  readonly marker: RegExp;
  /** Each of these is matched against the body's opening lines. */
  readonly words: readonly RegExp[];
}

const BANNERS: readonly Banner[] = [
  {
    notice: "quota",
    marker: /^This is an auto-generated comment: rate limited by|^qodo:billing-blocked$/,
    words: [
      /^\P{L}*(?:\w+ )?(?:(?:rate|review|usage|spend|spending) limits?|quota) (?:ha(?:s|ve) been )?(?:exceeded|reached|hit)\b/iu,
      /^\S+ has (?:reached|exceeded) .{0,60}\blimit\b|^Review rate limited\b|\binsufficient (?:remaining quota|credits)\b/i,
      /\b(?:you|your|user|team|organi[sz]ation|account)\b.{0,80}\b(?:reached|exceeded|hit|used up|used all|run out of|out of)\b.{0,60}\b(?:limits?|quota|credits)\b/i,
      /\b(?:trial|subscription) (?:has )?(?:ended|expired)\b|\b(?:usage|spend) limit reached\b|^Credit balance is too low/i,
    ],
  },
  {
    notice: "skipped",
    marker: /^This is an auto-generated comment: (?:skip review|review paused|failure) by/,
    words: [
      /^\P{L}*(?:(?:\w+ ){0,2}reviews? (?:was |is |are )?(?:skipped|paused|failed|disabled)|Draft PR not reviewed|Skipp(?:ed|ing) (?:\w+ ){0,2}review)\b/iu,
      /\b(?:unable|not able|wasn['’]t able|couldn['’]t|could not) (?:to )?(?:review|generate a review)\b/i,
      /^\P{L}*(?:\w+ ){1,2}(?:encountered an error|couldn['’]t run)\b|^Too many files changed/iu,
      /\btoo large (?:for \w+ )?to review\b|\blarger than the review limit\b|\bGemini\b.{0,40} has been sunset\b/i,
      /^To use Codex here\b|^Codex Review: Something went wrong|^Bugbot is not enabled\b/i,
    ],
  },
  {
    notice: "status",
    marker: /^This is an auto-generated comment: review in progress by/,
    words: [
      /^\P{L}*(?:(?:\w+ ){0,2}review (?:is )?(?:in progress|triggered|started|queued)|Currently processing|Actions? performed|Preparing review)\b/iu,
      /^\P{L}*(?:\w+ ){1,3}is (?:busy working\b|working(?:…|\.{3}| on (?:it|this|your)\b)|(?:reviewing|analy[sz]ing)\b)/iu,
    ],
  },
];

/** A summary may well describe a change about rate limits, so nothing under such a title is a banner. */
const SUMMARY_TITLE = /\b(?:walkthrough|summary|overview)\b|^Code Review$/i;

export function readNotice(lines: readonly Line[]): Notice | null {
  const opening = lines.filter((line) => line.text !== "").slice(0, 2);
  const summary = opening.findIndex((line) => line.role !== "text" && SUMMARY_TITLE.test(line.prose));
  // Qodo sets a whole notice as code.
  const texts = opening
    .slice(0, summary === -1 ? undefined : summary)
    .map(({ prose, text }, index) => (index === 0 && /^`+$/.test(prose) ? text : prose).slice(0, 300));
  const banner =
    BANNERS.find(({ marker }) => hasComment(lines, marker)) ??
    BANNERS.find(({ words }) => words.some((pattern) => texts.some((text) => pattern.test(text))));
  return banner?.notice ?? (isUnfinished(lines) ? "status" : null);
}

/** Gitar shows a spinner as it works. Claude's Action ticks off a checklist, and says when it has finished. */
function isUnfinished(lines: readonly Line[]): boolean {
  const first = firstText(lines);
  if (first?.text === "Reviewing your code") return true;
  const hasTaskLeft = lines.some(({ item, prose }) => item && prose.startsWith("[ ]"));
  const linksToRun = lines.some(({ prose }) => /^View job(?: run)?\b/.test(prose));
  return hasTaskLeft && linksToRun && !/^Claude (?:finished|encountered)/.test(first?.prose ?? "");
}

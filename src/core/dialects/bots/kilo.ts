import { foldTitles, type Line } from "../../markdown/read/line.ts";
import { readGeneral } from "../general/sections.ts";
import type { Dialect } from "../reading.ts";
import { openingLabel } from "./opening-label.ts";

const NOT_FINDINGS = /^(?:Files Reviewed|Previous Review)/i;

/** Kilo edits its one summary, and keeps the earlier ones in it. */
function currentLines(lines: readonly Line[]): Line[] {
  let isHistory = false;
  return lines.filter((line) => {
    if (line.comments.includes("kilo-review-history")) isHistory = true;
    if (line.comments.includes("/kilo-review-history")) isHistory = false;
    return !isHistory && !foldTitles(line).some((title) => NOT_FINDINGS.test(title));
  });
}

export const kilo: Dialect = {
  name: "kilo",
  logins: ["kilo-code-bot[bot]", "kiloconnect[bot]"],
  isRecent: true,
  restatesThreads: true,
  // Kilo advises against merging for a WARNING.
  labels: [["warning", "IMPORTANT"]],
  read: (comment) =>
    comment.kind === "inline"
      ? openingLabel(comment)
      : readGeneral(currentLines(comment.allLines), comment.rules).marks,
};

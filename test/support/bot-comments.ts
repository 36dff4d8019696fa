/** What review bots post, cut down to their markers. */

export const RABBIT = "coderabbitai[bot]";
export const CLAUDE = "claude[bot]";

export const WORKING = "Claude Code is working…";
export const SKIPPED = "Review skipped\n\nToo many files changed.";
export const NO_MORE = "**Actionable comments posted: 0**";

type Level = "🔴 Critical" | "🟠 Major" | "🟡 Minor";

export function inline(title: string, level: Level = "🟠 Major"): string {
  return `_⚠️ Potential issue_ | _${level}_\n\n**${title}**\n\nDetails.`;
}

export function addressed(body: string): string {
  return `${body}\n\n✅ Addressed in commit 1a2b3c4`;
}

export interface Entry {
  title: string;
  path?: string;
  lines?: string;
  level?: Level;
}

function section(name: string, entries: Entry[]): string {
  const files = entries.map(
    ({ title, path = "src/a.ts", lines = "10-12", level = "🟠 Major" }) =>
      `<details><summary>${path} (1)</summary>\n\n\`${lines}\`: _${level}_\n\n**${title}**\n\n</details>`,
  );
  return `${NO_MORE}\n\n<details><summary>${name} (${files.length})</summary>\n${files.join("\n")}</details>`;
}

export function outsideDiff(...entries: Entry[]): string {
  return section("Outside diff range comments", entries);
}

export function duplicates(...entries: Entry[]): string {
  return section("♻️ Duplicate comments", entries);
}

/** A free-form review, with these as its critical issues. */
export function freeForm(...critical: string[]): string {
  const list = critical.map((title) => `- ${title}`).join("\n");
  return `## Code review\n\n${list ? `### Critical Issues\n\n${list}` : "No issues found."}`;
}
